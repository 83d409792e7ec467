//! A Restart can start a build with a later editor, which has to read what this one handed over.

use backstage_core::{session::Session, state::Mode};
use backstage_testing::Harness;
use backstage_viewport::SceneView;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};

use crate::common::*;

/// Written by version 0.1.0. Never change it: add a sample for each new version.
fn version_1() -> String {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/editor/samples/restart-v1.ron"
    );
    std::fs::read_to_string(path).unwrap()
}

#[derive(States, Reflect, Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Chapter {
    #[default]
    First,
    Second,
}

fn story(app: &mut App) {
    app.init_state::<Chapter>()
        .register_type_mutable_state::<Chapter>();
}

fn restarted_with(text: &str) -> Harness {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(LEVEL_FILE), LEVEL).unwrap();
    let mut editor = Harness::builder().assets_from(folder.path()).start(|app| {
        app.add_plugins((game, story))
            .insert_resource(Session::read(text).unwrap());
    });
    editor.wait_for("the editor", |world| Mode::of(world).is_open());
    editor.frames(3);
    editor
}

#[test]
fn a_version_1_hand_over_opens_whole() {
    let mut editor = restarted_with(&version_1());
    assert!(!editor.world().resource::<Session>().has_lost_a_part());
    let edited = LEVEL.replace("(4.0, 0.0, 0.0)", "(4.0, 0.0, -7.0)");
    assert_eq!(editor.text(), edited);
    assert!(editor.shows("Unsaved"));
    assert_eq!(editor.position("Door"), Vec3::new(4.0, 0.0, -7.0));
    assert_eq!(editor.position("Camera").x, 2.0);
    assert_eq!(editor.selected(), ["Hero", "Door"]);
    assert_eq!(
        **editor.world().resource::<State<Chapter>>(),
        Chapter::Second
    );
    let sight = editor.world().resource::<SceneView>().sight().unwrap();
    assert_near(sight.eye().translation, Vec3::new(2.0, 6.354, 10.159), 1e-2);
    let splitter = editor.find("Scene view").rect.min.x;
    assert!((splitter - 359.0).abs() < 4.0, "{splitter}");

    editor.ctrl(KeyCode::KeyS);
    assert_eq!(editor.read(LEVEL_FILE), edited);
}

#[test]
fn a_damaged_part_is_reported_and_the_others_arrive() {
    let editor = restarted_with(&version_1().replace(r#""camera": ""#, r#""camera": "?"#));
    assert!(editor.world().resource::<Session>().has_lost_a_part());
    assert!(editor.shows("The restart lost the camera"));
    assert_eq!(editor.selected(), ["Hero", "Door"]);
}

#[test]
fn a_restart_from_a_play_returns_to_the_scene_view_as_stop_does() {
    let mut editor = open(story);
    editor.ctrl(KeyCode::KeyP);
    assert!(!editor.shows_scene_view());
    let world = editor.world_mut();
    world.run_action("play.stop", json!({})).unwrap();
    assert!(restarted_with(&Session::write(world).unwrap()).shows_scene_view());
}

#[test]
fn a_field_that_was_set_on_an_entity_of_the_code_lasts_over_any_number_of_restarts() {
    let mut editor = open(story);
    editor.click("Camera");
    editor.fill("Translation X", "3");
    for _ in 0..2 {
        assert!(backstage_undo::lost_at_restart(editor.world()).is_empty());
        editor = restarted_with(&Session::write(editor.world_mut()).unwrap());
        assert_eq!(editor.position("Camera").x, 3.0);
    }
}
