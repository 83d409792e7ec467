//! The manual's Rust that names actions and widgets in text, which no compiler checks.

use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};

mod my_game {
    use bevy::prelude::*;

    #[derive(Resource, Reflect)]
    #[reflect(Resource)]
    struct Score(u32);

    pub fn plugin(app: &mut App) {
        app.insert_resource(Score(0));
        for name in ["Crate", "Door", "Player"] {
            app.world_mut().spawn((Name::new(name), Transform::default()));
        }
    }
}

#[test]
fn actions() -> Result<(), ActionError> {
    let mut editor = Harness::new(my_game::plugin);
    let world = editor.world_mut();

    use bevy_backstage::{json, prelude::*};

    let made = world.run_action("entity.spawn", json!({
        "name": "Lamp",
        "components": { "PointLight": { "range": 5.0 }, "Transform": { "translation": [0, 2, 0] } },
    }))?;
    world.run_action("entity.set", json!({
        "entity": made["id"], "component": "Transform", "path": "translation.x", "value": 3.0,
    }))?;

    assert_eq!(editor.get::<Transform>("Lamp").translation, Vec3::new(3.0, 2.0, 0.0));
    Ok(())
}

#[test]
fn play() -> Result<(), ActionError> {
    let mut editor = Harness::new(my_game::plugin);
    editor.press(KeyCode::F1);
    editor.act("play.start", json!({}));
    editor.act("entity.set", json!({ "entity": "Door", "component": "Transform", "path": "scale.x", "value": 2 }));
    let moved = editor.entity("Crate");
    editor.world_mut().entity_mut(moved).insert(Transform::from_xyz(1.0, 2.0, 3.0));
    editor.act("play.stop", json!({}));
    let world = editor.world_mut();

    let list = world.run_action("play.changes", json!({}))?;
    world.run_action("play.keep_changes", json!({ "changes": [
        list["changes"][0]["id"],
        { "entity": "Crate", "component": "Transform", "path": "translation.x" },
    ] }))?;

    assert_eq!(editor.get::<Transform>("Door").scale.x, 2.0);
    assert_eq!(editor.get::<Transform>("Crate").translation, Vec3::X);
    Ok(())
}

#[test]
fn rewind() -> Result<(), ActionError> {
    let mut editor = Harness::new(my_game::plugin);
    let world = editor.world_mut();

    world.run_action("watch.add", json!({
        "entity": "Player", "component": "Transform", "path": "translation.y", "pause": { "below": -10.0 },
    }))?;
    world.run_action("watch.add", json!({ "resource": "Score", "pause": "changes" }))?;
    let watches = world.run_action("watch.list", json!({}))?;

    assert_eq!(watches.as_array().unwrap().len(), 2);
    Ok(())
}

#[test]
fn testing() {
    let mut editor = Harness::builder().assets_from("assets").start(my_game::plugin);
    editor.press(KeyCode::F1);
    editor.click("Door");
    editor.fill("Translation X", "3");
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(editor.get::<Transform>("Door").translation.x, 0.0);
}
