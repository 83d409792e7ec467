//! The example game, with and without the editor.

use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};

use crate::{
    common::*,
    game::{self, Level, Screen},
};

pub const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
pub const FIRST_LEVEL: Screen = Screen::Level(Level::Meadow);

pub fn is_in(world: &World, screen: Screen) -> bool {
    *world.resource::<State<Screen>>() == screen
}

pub fn in_the_editor() -> Harness {
    let mut editor = Harness::builder()
        .assets_from(ASSETS)
        .start_without_editor(|app| {
            app.add_plugins((game::plugin, EditorPlugins))
                .open_editor_in(FIRST_LEVEL);
        });
    editor.wait_for("the editor to open", |world| {
        *world.resource::<State<EditorState>>() == EditorState::Open
    });
    editor.frames(3);
    editor
}

pub fn crate_heights(world: &mut World) -> Vec<f32> {
    let mut named = world.query::<(&Name, &GlobalTransform)>();
    named
        .iter(world)
        .filter(|(name, _)| name.starts_with("Crate "))
        .map(|(_, it)| it.translation().y)
        .collect()
}

#[test]
fn without_the_editor_its_crates_land_on_its_floor() {
    let mut game = Harness::builder()
        .assets_from(ASSETS)
        .start_without_editor(|app| {
            app.add_plugins(game::plugin);
        });
    game.wait_for("the menu", |world| is_in(world, Screen::Menu));
    game.frames(2);
    game.press(KeyCode::Enter);
    game.wait_for("the level", |world| {
        is_in(world, FIRST_LEVEL) && crate_heights(world).len() == 8
    });
    game.frames(1);
    assert!(crate_heights(game.world_mut()).iter().any(|it| *it > 2.0));
    game.frames(240);
    let heights = crate_heights(game.world_mut());
    assert!(
        heights.iter().all(|it| (0.45..1.8).contains(it)),
        "{heights:?}"
    );
    assert!(
        heights
            .iter()
            .filter(|it| (**it - 0.5).abs() < 0.02)
            .count()
            >= 5,
        "{heights:?}"
    );
}

#[test]
fn it_opens_on_its_first_level_with_nothing_moved_or_unsaved() {
    let mut editor = in_the_editor();
    assert!(
        is_in(editor.world(), FIRST_LEVEL)
            && editor.shows("meadow.scene.ron")
            && !editor.shows("Unsaved")
    );
    for entity in backstage_core::entities::content(editor.world()).collect::<Vec<_>>() {
        assert_eq!(
            backstage_undo::drifted_components(editor.world_mut(), entity),
            [],
            "{:?}",
            editor.world().get::<Name>(entity)
        );
    }
}

#[test]
fn stop_gives_the_level_back_after_coins_were_taken_and_the_level_was_left() {
    let mut editor = in_the_editor();
    let (before, start) = (contents(editor.world_mut()), editor.position("Player"));
    editor.ctrl(KeyCode::KeyP);
    editor.holding(KeyCode::KeyW, |editor| editor.frames(60));
    assert!(editor.position("Player").z < start.z - 2.0);
    assert!(
        contents(editor.world_mut())
            .keys()
            .filter(|it| it.contains("Coin"))
            .count()
            < before.keys().filter(|it| it.contains("Coin")).count()
    );
    editor.press(KeyCode::Escape);
    editor.wait_for("the menu", |world| is_in(world, Screen::Menu));
    editor.frames(5);

    editor.ctrl(KeyCode::KeyP);
    editor.frames(5);
    assert!(is_in(editor.world(), FIRST_LEVEL) && !editor.shows("could not"));
    assert_same(&contents(editor.world_mut()), &before);
    editor.act("entity.set", json!({ "entity": "Crate 1", "component": "Transform", "path": "translation.x", "value": 3 }));
    assert_eq!(
        editor.act("scene.save", json!({})),
        json!({ "paths": ["levels/meadow.scene.ron"], "unstored": [] })
    );
}

#[test]
fn things_land_on_a_floor_that_was_deleted_restored_saved_and_reopened() {
    let mut editor = in_the_editor();
    editor.act("entity.delete", json!({ "entities": ["Island"] }));
    editor.act("edit.undo", json!({}));
    for _ in 0..2 {
        editor.act("play.start", json!({}));
        editor.frames(120);
        assert!(crate_heights(editor.world_mut()).iter().all(|it| *it > 0.4));
        editor.act("play.stop", json!({}));
        editor.act("scene.save", json!({}));
        editor.act("scene.open", json!({ "path": "levels/meadow.scene.ron" }));
    }
}

#[test]
fn its_gate_opens_for_the_player_and_shuts_again() {
    let mut editor = in_the_editor();
    editor.act("play.start", json!({}));
    for (z, degrees) in [(4.0, 0.0), (-0.6, 95.0_f32), (4.0, 0.0)] {
        set_field(
            &mut editor,
            "Player",
            "Transform.translation",
            json!([1.6, 0.7, z]),
        );
        editor.frames(70);
        let turn = editor.get::<Transform>("Hinge").rotation;
        assert!(
            turn.abs_diff_eq(Quat::from_rotation_y(degrees.to_radians()), 1e-4),
            "{turn}, with the player at {}",
            editor.position("Player")
        );
    }
}

#[test]
fn a_coin_that_is_collected_dissolves_among_sparks() {
    let mut editor = in_the_editor();
    editor.act("play.start", json!({}));
    set_field(
        &mut editor,
        "Player",
        "Transform.translation",
        json!([0.0, 0.7, 1.0]),
    );
    editor.frames(20);
    let amount = |editor: &Harness, coin| {
        let handle = editor.get::<MeshMaterial3d<GraphMaterial>>(coin);
        let material = editor
            .world()
            .resource::<Assets<GraphMaterial>>()
            .get(handle)
            .unwrap();
        material.parameters["Dissolve"].clone()
    };
    assert!(amount(&editor, "Coin 1") != 0.0.into() && amount(&editor, "Coin 2") == 0.0.into());
    assert_eq!(count::<ParticleEmitter>(&mut editor), 1);
    editor.frames(90);
    assert_eq!(
        (
            editor.try_entity("Coin 1"),
            count::<ParticleEmitter>(&mut editor)
        ),
        (None, 0)
    );
}
