//! The crash journal: what one run leaves, and what the next does with it.

mod format;
mod process;
mod writing;

use std::{
    fs,
    path::{Path, PathBuf},
};

use backstage_core::session::Session;
use backstage_testing::Harness;
use backstage_undo::Documents;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};
use serde_json::Value;
use tempfile::TempDir;

use crate::{common::*, files::spawn_file};

const COPY: &str = "level.recovered.scene.ron";

/// A game's folder with [`LEVEL`] in it, which outlives the apps that run in it.
fn game_folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("assets")).unwrap();
    fs::write(folder.path().join("assets").join(LEVEL_FILE), LEVEL).unwrap();
    folder
}

/// A run with the editor closed. Dropping it is a crash: nothing is written at that time.
fn launch(folder: impl AsRef<Path>) -> Harness {
    Harness::builder().in_folder(folder.as_ref()).start(game)
}

fn open_scene(editor: &mut Harness) {
    let params = json!({ "path": LEVEL_FILE });
    editor.world_mut().run_action("scene.open", params).unwrap();
}

/// Without a frame, so that only the commit itself can have written the journal.
fn set_z(editor: &mut Harness, entity: &str, z: f32) {
    let params =
        json!({ "entity": entity, "component": "Transform", "path": "translation.z", "value": z });
    editor.world_mut().run_action("entity.set", params).unwrap();
}

fn z(editor: &Harness, entity: &str) -> f32 {
    editor.get::<Transform>(entity).translation.z
}

fn with_door_at(z: f32) -> String {
    LEVEL.replace("(4.0, 0.0, 0.0)", &format!("(4.0, 0.0, {z:?})"))
}

/// A run that has opened the level and moved its door.
fn editing(folder: impl AsRef<Path>, z: f32) -> Harness {
    let mut editor = launch(folder);
    open_scene(&mut editor);
    set_z(&mut editor, "Door", z);
    editor
}

fn journal_folder(folder: impl AsRef<Path>) -> PathBuf {
    folder.as_ref().join(".backstage/journal")
}

fn journals(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = fs::read_dir(journal_folder(folder)).into_iter().flatten();
    entries.map(|it| it.unwrap().path()).collect()
}

fn offers(editor: &mut Harness) -> Vec<Value> {
    let list = editor.world_mut().run_action("recovery.list", Value::Null);
    serde_json::from_value(list.unwrap()).unwrap()
}

fn recover(editor: &mut Harness) -> Value {
    let world = editor.world_mut();
    world.run_action("recovery.recover", Value::Null).unwrap()
}

#[test]
fn after_a_panic_the_editor_offers_the_work_and_it_survives_a_second_crash() {
    let folder = game_folder();
    let mut editor = editing(&folder, 7.0);
    editor.act("create.cube", Value::Null);
    let text = editor.text();
    editor.add_systems(Update, || -> () { panic!("a bug in the game") });
    let frame = std::panic::AssertUnwindSafe(move || editor.frames(1));
    assert!(std::panic::catch_unwind(frame).is_err());

    for _ in 0..2 {
        let mut editor = launch(&folder);
        editor.press(KeyCode::F1);
        editor.frames(3);
        assert!(editor.shows(LEVEL_FILE) && editor.shows("Just now"));
        editor.click("Recover");
        assert_eq!((editor.text(), z(&editor, "Door")), (text.clone(), 7.0));
        assert!(editor.try_entity("Cube").is_some() && editor.shows("Unsaved"));
        assert_eq!(editor.read(LEVEL_FILE), LEVEL);
        assert_eq!((journals(&folder).len(), offers(&mut editor).len()), (1, 0));
    }
    let mut editor = launch(&folder);
    recover(&mut editor);
    editor.act("scene.save", Value::Null);
    assert_eq!(
        (editor.read(LEVEL_FILE), journals(&folder).len()),
        (text, 0)
    );
}

#[test]
fn later_leaves_the_work_in_the_file_menu_and_discard_deletes_it() {
    let folder = game_folder();
    drop(editing(&folder, 7.0));
    let mut editor = launch(&folder);
    editor.press(KeyCode::F1);
    editor.frames(3);
    assert!(editor.shows("Set Transform of Door"));
    editor.click("Later");
    editor.press(KeyCode::F1);
    editor.press(KeyCode::F1);
    assert!(!editor.shows("Recover unsaved work?"));
    assert_eq!(journals(&folder).len(), 1);

    editor.menu("File", "Recover unsaved work…");
    editor.click("Discard");
    assert!(journals(&folder).is_empty() && editor.try_entity("Door").is_none());
}

#[test]
fn a_scene_of_the_game_gets_its_edits_in_place_or_when_it_is_spawned() {
    let folder = game_folder();
    let mut editor = launch(&folder);
    spawn_file(&mut editor, LEVEL_FILE);
    set_z(&mut editor, "Door", 7.0);
    drop(editor);

    let mut editor = launch(&folder);
    let root = spawn_file(&mut editor, LEVEL_FILE);
    recover(&mut editor);
    assert_eq!(z(&editor, "Door"), 7.0);
    editor.world_mut().despawn(root);
    editor.frames(1);
    assert!(editor.try_entity("Door").is_none());
    drop(editor);

    let mut editor = launch(&folder);
    assert_eq!(recover(&mut editor)["scenes"], json!([LEVEL_FILE]));
    assert!(editor.try_entity("Door").is_none());
    spawn_file(&mut editor, LEVEL_FILE);
    assert_eq!(z(&editor, "Door"), 7.0);
    editor.act("scene.save", Value::Null);
    assert_eq!(editor.read(LEVEL_FILE), with_door_at(7.0));
}

#[test]
fn an_untitled_scene_returns_in_place_of_the_scene_that_it_had_replaced() {
    let folder = game_folder();
    let mut editor = launch(&folder);
    spawn_file(&mut editor, LEVEL_FILE);
    editor.act("scene.new", Value::Null);
    editor.act("create.cube", Value::Null);
    let text = editor.text();
    drop(editor);

    let mut editor = launch(&folder);
    spawn_file(&mut editor, LEVEL_FILE);
    assert_eq!(recover(&mut editor)["scenes"], json!(["Untitled"]));
    assert!(editor.try_entity("Cube").is_some() && editor.try_entity("Door").is_none());
    assert_eq!(editor.text(), text);
    drop(editor);

    // But never in place of new work.
    let mut editor = editing(&folder, 2.0);
    recover(&mut editor);
    assert_eq!((editor.text(), z(&editor, "Door")), (text, 2.0));
}

#[test]
fn work_on_a_file_that_has_changed_goes_to_a_copy_that_replaces_nothing() {
    let folder = game_folder();
    drop(editing(&folder, 7.0));
    let mut editor = launch(&folder);
    let theirs = LEVEL.replace("80.0", "99.0");
    editor.write(LEVEL_FILE, &theirs);
    editor.write(COPY, "precious");
    editor.press(KeyCode::F1);
    editor.frames(3);
    assert!(editor.shows("the edits go to a copy"));
    editor.click("Recover");
    assert!(editor.shows("recovered to level.recovered-2.scene.ron"));
    let files = [LEVEL_FILE, COPY, "level.recovered-2.scene.ron"].map(|it| editor.read(it));
    assert_eq!(files, [theirs, "precious".into(), with_door_at(7.0)]);
    assert!(journals(&folder).is_empty());
}

#[test]
fn a_file_that_changed_before_the_first_edit_or_was_deleted_counts_as_changed() {
    let folder = game_folder();
    let mut editor = launch(&folder);
    open_scene(&mut editor);
    editor.write(LEVEL_FILE, &with_door_at(1.0));
    set_z(&mut editor, "Door", 7.0);
    drop(editor);
    let mut editor = launch(&folder);
    assert_eq!(offers(&mut editor)[0]["changed"], json!([LEVEL_FILE]));
    fs::remove_dir_all(editor.assets()).unwrap();
    assert_eq!(recover(&mut editor)["copies"], json!([COPY]));
    assert_eq!(editor.read(COPY), with_door_at(7.0));
}

#[test]
fn a_living_process_keeps_its_journal_and_new_edits_are_not_replaced() {
    let folder = game_folder();
    let (first, mut second) = (editing(&folder, 1.0), editing(&folder, 2.0));
    assert_eq!((journals(&folder).len(), offers(&mut second).len()), (2, 0));
    let world = second.world_mut();
    assert!(world.run_action("recovery.discard", Value::Null).is_err());

    drop(first);
    assert_eq!(recover(&mut second)["copies"], json!([COPY]));
    assert_eq!(
        (second.text(), second.read(COPY)),
        (with_door_at(2.0), with_door_at(1.0))
    );
}

#[test]
fn several_dead_journals_are_all_recovered_and_equal_work_only_once() {
    let folder = game_folder();
    drop([1.0, 2.0].map(|z| editing(&folder, z)));
    for journal in journals(&folder) {
        fs::copy(&journal, journal.with_extension("twin.journal")).unwrap();
    }
    let mut editor = launch(&folder);
    assert_eq!(offers(&mut editor).len(), 4);
    recover(&mut editor);
    let mut texts = [editor.text(), editor.read(COPY)];
    texts.sort();
    assert_eq!(texts, [with_door_at(1.0), with_door_at(2.0)]);
    assert_eq!(editor.assets().read_dir().unwrap().count(), 2);
    assert!(offers(&mut editor).is_empty());
}

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Target(Entity);

#[test]
fn fields_of_entities_of_the_code_are_set_again_once_they_exist() {
    let spawn_props = |editor: &mut Harness| {
        let camera = editor.entity("Camera");
        let world = editor.world_mut();
        world.spawn((Name::new("Prop"), Transform::default(), Target(camera)));
        world.spawn(Name::new("Mark"));
    };
    let folder = game_folder();
    let mut editor = launch(&folder);
    spawn_props(&mut editor);
    set_z(&mut editor, "Camera", 3.0);
    set_z(&mut editor, "Prop", 4.0);
    let aim = json!({ "entity": "Prop", "component": "Target", "path": "0", "value": "Mark" });
    editor.act("entity.set", aim);
    editor.act("entity.delete", json!({ "entities": ["Mark"] }));
    set_z(&mut editor, "Camera", 99.0);
    editor.act("edit.undo", Value::Null);
    drop(editor);

    let mut editor = launch(&folder);
    let first = recover(&mut editor);
    assert_eq!(first["lost"], json!(["Delete Mark"]));
    assert_eq!(first["left"].as_array().unwrap().len(), 2);
    assert_eq!(z(&editor, "Camera"), 3.0);

    // So that no entity has the bits that it had before.
    editor.world_mut().spawn_batch([(); 5]);
    spawn_props(&mut editor);
    assert_eq!(recover(&mut editor)["lost"], json!([]));
    assert_eq!(editor.get::<Target>("Prop").0, editor.entity("Mark"));
    assert_eq!((z(&editor, "Prop"), editor.steps()), (4.0, 3));
    assert!(offers(&mut editor).is_empty());
}

#[test]
fn steps_that_cannot_be_made_again_are_named_once_without_a_question() {
    let folder = game_folder();
    launch(&folder).act("entity.delete", json!({ "entities": ["Camera"] }));
    let mut editor = launch(&folder);
    editor.press(KeyCode::F1);
    editor.frames(3);
    assert!(editor.shows("Delete Camera") && !editor.shows("Recover unsaved work?"));
    assert!(journals(&folder).is_empty());
}

#[test]
fn edits_made_in_a_play_return_as_steps_of_their_own_if_they_are_wanted() {
    for is_wanted in [true, false] {
        let folder = game_folder();
        let mut editor = editing(&folder, 7.0);
        editor.act("play.start", Value::Null);
        set_z(&mut editor, "Hero", 5.0);
        editor.act("play.stop", Value::Null);
        editor.act("play.start", Value::Null);
        set_z(&mut editor, "Door", 8.0);
        editor.act("entity.delete", json!({ "entities": ["Lamp"] }));
        drop(editor);

        let mut editor = launch(&folder);
        editor.press(KeyCode::F1);
        editor.frames(3);
        assert!(editor.shows("2 edits made while playing") && editor.shows("Delete Lamp"));
        if !is_wanted {
            editor.click("Keep the edits made while playing");
        }
        editor.click("Recover");
        if is_wanted {
            assert_eq!((z(&editor, "Hero"), z(&editor, "Door")), (5.0, 8.0));
            editor.act("edit.undo", Value::Null);
            editor.act("edit.undo", Value::Null);
        }
        assert_eq!((editor.text(), editor.steps()), (with_door_at(7.0), 0));
    }
}

#[test]
fn only_the_users_own_dont_save_discards_the_work_at_quit() {
    let folder = game_folder();
    let mut editor = editing(&folder, 7.0);
    editor.request_close();
    editor.frames(3);
    editor.click("Don't save");
    editor.frames(3);
    assert!(journals(&folder).is_empty());

    // As in a game that has a question of its own, and goes on.
    set_z(&mut editor, "Hero", 5.0);
    editor.act("editor.quit", Value::Null);
    drop(editor);
    let mut editor = launch(&folder);
    recover(&mut editor);
    assert_eq!((z(&editor, "Hero"), z(&editor, "Door")), (5.0, 7.0));
}

#[test]
fn a_restart_that_never_gets_to_the_editor_leaves_the_work_on_offer() {
    let folder = game_folder();
    let session = Session::write(editing(&folder, 7.0).world_mut()).unwrap();
    let mut loading = Harness::builder().in_folder(folder.path()).start(|app| {
        app.insert_resource(Session::read(&session).unwrap());
    });
    assert!(Documents::has_unsaved_edits(loading.world()) && offers(&mut loading).is_empty());
    drop(loading);

    let mut editor = launch(&folder);
    recover(&mut editor);
    assert_eq!(editor.text(), with_door_at(7.0));
}

#[test]
fn edits_to_an_entity_that_is_not_there_after_a_restart_stay_on_offer() {
    let spawn_player = |editor: &mut Harness| {
        let player = (Name::new("Player"), Transform::default());
        editor.world_mut().spawn(player);
    };
    let folder = game_folder();
    let mut first = editing(&folder, 7.0);
    first.press(KeyCode::F1);
    spawn_player(&mut first);
    set_z(&mut first, "Player", 3.0);
    set_z(&mut first, "Camera", 4.0);
    let session = Session::write(first.world_mut()).unwrap();
    drop(first);

    let mut editor = Harness::builder().in_folder(folder.path()).start(|app| {
        app.add_plugins(game)
            .insert_resource(Session::read(&session).unwrap());
    });
    editor.wait_for("the editor", |world| {
        backstage_core::state::Mode::of(world).is_open()
    });
    editor.frames(3);
    assert_eq!((z(&editor, "Door"), z(&editor, "Camera")), (7.0, 4.0));
    assert_eq!(offers(&mut editor)[0]["scenes"], json!([]));

    set_z(&mut editor, "Camera", 5.0);
    spawn_player(&mut editor);
    recover(&mut editor);
    assert_eq!((z(&editor, "Player"), z(&editor, "Camera")), (3.0, 5.0));
    assert!(offers(&mut editor).is_empty());
}

#[test]
fn edits_of_a_play_wait_for_their_own_scene_and_not_for_a_copy_of_it() {
    let folder = game_folder();
    let copy = json!({ "path": "two.scene.ron" });
    let mut editor = launch(&folder);
    editor.write("two.scene.ron", LEVEL);
    editor.act("scene.open", copy.clone());
    editor.act("editor.toggle", Value::Null);
    editor.act("play.start", Value::Null);
    set_z(&mut editor, "Door", 8.0);
    drop(editor);

    let mut editor = launch(&folder);
    open_scene(&mut editor);
    _ = editor
        .world_mut()
        .run_action("recovery.recover", Value::Null);
    assert_eq!(
        (editor.text().as_str(), offers(&mut editor).len()),
        (LEVEL, 1)
    );
    editor.act("scene.open", copy);
    recover(&mut editor);
    assert_eq!(editor.text(), with_door_at(8.0));
}

#[test]
fn the_settings_of_an_untitled_scene_without_entities_are_recovered() {
    let folder = game_folder();
    let mut editor = launch(&folder);
    let brighter = json!({ "resource": "GlobalAmbientLight", "path": "brightness", "value": 7.0 });
    editor.act("scene.set_resource", brighter);
    drop(editor);

    let mut editor = launch(&folder);
    recover(&mut editor);
    editor.frames(2);
    assert_eq!(
        editor.world().resource::<GlobalAmbientLight>().brightness,
        7.0
    );
}
