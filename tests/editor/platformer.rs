//! The 2D example game.

use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::json;

use crate::{
    common::*,
    platformer_game::{Progress, game},
    playground::ASSETS,
};

#[test]
fn it_is_played_stopped_edited_and_saved() {
    let mut editor = Harness::builder().assets_from(ASSETS).start(game);
    editor.wait_for("the level", |world| {
        let (mut sprites, server) = (
            world.query::<&Sprite>(),
            world.resource::<AssetServer>().clone(),
        );
        sprites.iter(world).len() > 30 && sprites.iter(world).all(|it| server.is_loaded(&it.image))
    });
    editor.frames(3);
    editor.press(KeyCode::F1);
    assert_eq!(problems(&mut editor), [""; 0]);
    let score = |editor: &Harness| editor.world().resource::<Progress>().score;

    editor.ctrl(KeyCode::KeyP);
    editor.holding(KeyCode::KeyD, |editor| {
        editor.frames(45);
        let shown = editor.get::<Sprite>("Fox").texture_atlas.as_ref().unwrap();
        assert!(shown.index >= 2, "it plays the frames of running");
    });
    assert_eq!(score(&editor), 2);
    assert_near(editor.position("Fox"), Vec3::new(145.0, 32.0, 2.0), 10.0);
    editor.holding(KeyCode::KeyD, |editor| editor.frames(35));
    assert!(editor.position("Fox").x < 60.0, "the spikes send it back");
    editor.ctrl(KeyCode::KeyP);
    assert_eq!((score(&editor), editor.position("Coin 1").x), (0, 70.0));

    set_field(&mut editor, "Flag", "Transform.translation.x", json!(40));
    assert_eq!(
        editor.act("scene.save", json!({}))["paths"],
        json!(["platformer/level.scene.ron"])
    );
    editor.ctrl(KeyCode::KeyP);
    editor.holding(KeyCode::KeyD, |editor| editor.frames(10));
    assert!(editor.world().resource::<Progress>().has_won);
}
