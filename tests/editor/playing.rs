//! The play controls, and edits made while playing.

use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};

use crate::{common::*, files::spawn_file};

#[test]
fn the_toolbar_plays_pauses_steps_and_stops() {
    let mut editor = open_level();
    let before = contents(editor.world_mut());
    editor.click_at(editor.find_all("Play")[1].rect.center());
    assert_eq!(editor.mode(), (EditorState::Open, PlayState::Playing));
    assert!(editor.shows("Game view") && editor.shows("Playing"));

    editor.click("Pause");
    let paused_at = editor.position("Hero").x;
    assert!(paused_at > 0.0 && editor.shows("Paused"));
    editor.click("Step");
    assert_eq!(editor.position("Hero").x, paused_at + 1.0);

    editor.click("Stop");
    assert_eq!(editor.mode(), (EditorState::Open, PlayState::Editing));
    assert!(editor.shows_scene_view());
    assert_same(&contents(editor.world_mut()), &before);
}

#[test]
fn f1_follows_the_table_of_states() {
    let mut editor = open_level();
    let mut after = |press: fn(&mut backstage_testing::Harness)| {
        press(&mut editor);
        editor.mode()
    };
    assert_eq!(
        after(|it| it.press(KeyCode::F1)),
        (EditorState::Closed, PlayState::Playing)
    );
    assert_eq!(
        after(|it| it.press(KeyCode::F1)),
        (EditorState::Open, PlayState::Editing)
    );
    assert_eq!(
        after(|it| it.ctrl(KeyCode::KeyP)),
        (EditorState::Open, PlayState::Playing)
    );
    assert_eq!(
        after(|it| it.press(KeyCode::F1)),
        (EditorState::Closed, PlayState::Playing)
    );
    assert_eq!(
        after(|it| it.press(KeyCode::F1)),
        (EditorState::Open, PlayState::Paused)
    );
    assert_eq!(
        after(|it| it.holding(KeyCode::ShiftLeft, |it| it.ctrl(KeyCode::KeyP))),
        (EditorState::Open, PlayState::Playing)
    );
    assert_eq!(
        after(|it| it.ctrl(KeyCode::KeyP)),
        (EditorState::Open, PlayState::Editing)
    );
}

#[test]
fn the_time_scale_field_changes_the_games_clock() {
    let mut editor = open_level();
    editor.fill("Time scale", "0.5");
    editor.ctrl(KeyCode::KeyP);
    assert!((editor.world().resource::<Time>().delta_secs() - 0.5 / 60.0).abs() < 1e-6);
}

fn edit_in_play() -> backstage_testing::Harness {
    let mut editor = open_level();
    editor.click("Door");
    editor.fill("Translation Y", "1");
    editor.ctrl(KeyCode::KeyP);
    editor.click("Hero");
    editor.fill("Current", "5");
    editor.menu("Create", "Cube");
    assert!(editor.shows("2 temporary edits"));
    editor
}

#[test]
fn stop_takes_back_play_edits_and_then_offers_them() {
    let mut editor = edit_in_play();
    editor.ctrl(KeyCode::KeyP);
    assert_eq!(
        (
            editor.get::<Health>("Hero").current,
            editor.try_entity("Cube")
        ),
        (80.0, None)
    );
    assert_eq!(
        (editor.selected(), editor.steps()),
        (vec!["Door".to_owned()], 1)
    );
    assert_eq!(
        editor.text(),
        LEVEL.replace("(4.0, 0.0, 0.0)", "(4.0, 1.0, 0.0)")
    );

    editor.click("Keep");
    assert_eq!(
        (editor.get::<Health>("Hero").current, editor.steps()),
        (5.0, 2)
    );
    assert!(
        editor.text().contains("current: 5.0")
            && editor.text().contains("Cube")
            && !editor.shows("Stop took back")
    );
    editor.ctrl(KeyCode::KeyZ);
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(editor.text(), LEVEL);
}

#[test]
fn saving_in_a_play_asks_about_its_edits() {
    let mut editor = edit_in_play();
    editor.ctrl(KeyCode::KeyS);
    editor.click("Go on without");
    assert_eq!(
        editor.read(LEVEL_FILE),
        LEVEL.replace("(4.0, 0.0, 0.0)", "(4.0, 1.0, 0.0)")
    );
    assert_eq!(editor.mode().1, PlayState::Playing);

    editor.ctrl(KeyCode::KeyS);
    editor.click("Stop and keep");
    assert!(editor.read(LEVEL_FILE).contains("current: 5.0") && !editor.shows("Unsaved"));
    assert_eq!(editor.position("Hero").x, 0.0);
}

#[test]
fn edit_here_makes_play_edits_permanent_but_not_gameplay() {
    let mut editor = edit_in_play();
    editor.menu("Play", "Edit here");
    assert_eq!((editor.mode().1, editor.steps()), (PlayState::Editing, 3));
    assert!(editor.position("Hero").x > 0.0);
    assert!(editor.text().contains("current: 5.0") && editor.text().contains("(0.0, 1.0, 0.0)"));
}

#[test]
fn a_delete_from_before_a_play_can_be_undone_after_it() {
    let mut editor = open_level();
    editor.act("entity.delete", json!({ "entities": ["Lamp"] }));
    editor.ctrl(KeyCode::KeyP);
    let hero = editor.entity("Hero");
    editor.world_mut().despawn(hero);
    editor.ctrl(KeyCode::KeyP);
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(
        (editor.children("Hero"), editor.text().as_str()),
        (vec!["Lamp".to_owned()], LEVEL)
    );
}

#[test]
fn play_edits_are_kept_in_the_scene_that_they_were_made_in() {
    let mut editor = open(|_| {});
    editor.write(LEVEL_FILE, LEVEL);
    editor.write(
        "next.scene.ron",
        r#"(version: 1, entities: [(id: "a", name: "Gate")])"#,
    );
    let first = spawn_file(&mut editor, LEVEL_FILE);
    editor.act("play.start", json!({}));
    editor.world_mut().despawn(first);
    let second = spawn_file(&mut editor, LEVEL_FILE);
    editor.act(
        "entity.rename",
        json!({ "entity": "Door", "name": "Hatch" }),
    );
    editor.world_mut().despawn(second);
    spawn_file(&mut editor, "next.scene.ron");
    editor.act("entity.rename", json!({ "entity": "Gate", "name": "Arch" }));
    editor.act("entity.spawn", json!({ "name": "Torch" }));
    editor.act("play.stop", json!({}));

    editor.click("Keep");
    assert_eq!(editor.text(), LEVEL.replace("Door", "Hatch"));
    assert!(editor.shows("open that scene") && editor.shows("Stop took back 2 edits"));
    editor.act("scene.open", json!({ "path": "next.scene.ron" }));
    editor.click("Keep");
    assert!(
        editor.text().contains("Arch")
            && editor.text().contains("Torch")
            && !editor.shows("Stop took back")
    );
}

#[test]
fn a_stop_in_mid_gesture_restores_the_world_and_offers_the_value() {
    let mut editor = open_level();
    editor.click("Hero");
    editor.ctrl(KeyCode::KeyP);
    editor.click("Pause");
    editor.click("Translation X");
    editor.type_text("-5");
    editor.act("play.stop", json!({}));
    assert_eq!(editor.position("Hero").x, 0.0);
    assert!(editor.shows("Stop took back 1 edit"));
}

#[test]
fn a_state_changed_by_hand_runs_its_transitions_while_frozen() {
    #[derive(States, Reflect, Clone, Debug, Default, PartialEq, Eq, Hash)]
    enum Weather {
        #[default]
        Sunny,
        Stormy,
    }
    #[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
    struct Round(u8);
    let mut editor = open(|app| {
        app.init_state::<Weather>()
            .register_type_mutable_state::<Weather>()
            .init_state::<Round>();
        app.add_systems(OnEnter(Weather::Stormy), |mut commands: Commands| {
            commands.spawn(Name::new("Cloud"));
        });
    });
    editor.click("Weather");
    editor.click("Stormy");
    assert!(editor.shows("Cloud") && editor.shows("Round is not reflected"));
    assert_eq!(editor.mode().1, PlayState::Editing);
    for (state, value) in [
        ("Weather", json!("Foggy")),
        ("Round", json!([1])),
        ("PlayState", json!("Paused")),
    ] {
        assert!(
            editor
                .world_mut()
                .run_action("state.set", json!({ "state": state, "value": value }))
                .is_err()
        );
    }
}
