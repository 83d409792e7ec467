//! When the journal is written, how large it gets, and what happens if it cannot be.

use std::{fmt::Write, time::Instant};

use backstage_core::{ids::RuntimeId, notices::Notices};
use backstage_undo::{Edit, Transaction, commit};

use super::*;

fn size(folder: &TempDir) -> u64 {
    journals(folder)[0].metadata().unwrap().len()
}

#[test]
fn there_is_a_journal_just_while_something_is_unsaved() {
    let folder = game_folder();
    let mut editor = launch(&folder);
    open_scene(&mut editor);
    editor.frames(3);
    assert!(offers(&mut editor).is_empty() && !folder.path().join(".backstage").exists());

    set_z(&mut editor, "Door", 7.0);
    for (action, count) in [
        ("edit.undo", 0),
        ("edit.redo", 1),
        ("scene.save", 0),
        ("edit.undo", 1),
        ("scene.new", 0),
        ("play.start", 0),
        ("create.cube", 1),
        ("play.stop", 1),
        ("play.discard_edits", 0),
    ] {
        editor.world_mut().run_action(action, Value::Null).unwrap();
        assert_eq!(journals(&folder).len(), count, "after {action}");
    }
}

#[test]
fn edit_here_puts_what_was_done_in_the_play_into_the_scene() {
    let folder = game_folder();
    let mut editor = editing(&folder, 7.0);
    for action in ["play.start", "create.cube", "play.edit_here"] {
        editor.world_mut().run_action(action, Value::Null).unwrap();
    }
    let text = editor.text();
    drop(editor);
    let mut editor = launch(&folder);
    assert_eq!(recover(&mut editor)["lost"], json!([]));
    assert_eq!(editor.text(), text);
}

#[test]
fn a_file_keeps_its_encoding_and_a_second_scene_is_saved_apart() {
    let utf16 = |text: &str| -> Vec<u8> {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let folder = game_folder();
    let file = folder.path().join("assets").join(LEVEL_FILE);
    fs::write(&file, utf16(LEVEL)).unwrap();
    let mut editor = editing(&folder, 6.0);
    let other = r#"(version: 1, entities: [(id: "gate", components: {"Transform": ()})])"#;
    editor.write("other.scene.ron", other);
    spawn_file(&mut editor, "other.scene.ron");
    set_z(&mut editor, "gate", 1.0);
    set_z(&mut editor, "Door", 7.0);
    // Only the other scene can be saved.
    fs::write(&file, "theirs").unwrap();
    editor.act("scene.activate", json!({ "path": "other.scene.ron" }));
    editor.act("scene.save", Value::Null);
    fs::write(&file, utf16(LEVEL)).unwrap();
    drop(editor);

    let mut editor = launch(&folder);
    assert_eq!(recover(&mut editor)["scenes"], json!([LEVEL_FILE]));
    editor.act("scene.save", Value::Null);
    assert_eq!(fs::read(file).unwrap(), utf16(&with_door_at(7.0)));
}

#[test]
fn a_journal_that_grows_or_is_deleted_is_written_anew() {
    let folder = game_folder();
    let mut editor = editing(&folder, 7.0);
    set_z(&mut editor, "Camera", 3.0);
    fs::remove_dir_all(folder.path().join(".backstage")).unwrap();
    for round in 0..60 {
        let name = format!("{round}{}", "x".repeat(20_000));
        let params = json!({ "entity": "hero0001", "name": name });
        let world = editor.world_mut();
        world.run_action("entity.rename", params).unwrap();
        assert!(size(&folder) < 1_300_000, "round {round}");
    }
    let text = editor.text();
    assert!(size(&folder) < 60 * 20_000);
    assert!(
        offers(&mut launch(&folder)).is_empty(),
        "it is still locked"
    );
    drop(editor);
    let mut editor = launch(&folder);
    recover(&mut editor);
    assert_eq!((editor.text(), z(&editor, "Camera")), (text, 3.0));
}

#[test]
fn a_journal_that_cannot_be_written_is_reported_once_and_catches_up() {
    let folder = game_folder();
    fs::create_dir(folder.path().join(".backstage")).unwrap();
    fs::write(journal_folder(&folder), "a file where the folder goes").unwrap();
    let mut editor = editing(&folder, 1.0);
    set_z(&mut editor, "Door", 2.0);
    std::thread::sleep(std::time::Duration::from_millis(1100));
    set_z(&mut editor, "Door", 3.0);
    let mut notices = editor.world_mut().resource_mut::<Notices>();
    let complaints = notices.drain().filter(|it| it.text.contains("journal"));
    assert_eq!(complaints.count(), 1);

    fs::remove_file(journal_folder(&folder)).unwrap();
    editor.press(KeyCode::F1);
    editor.wait_for("another attempt", |_| !journals(&folder).is_empty());
    drop(editor);
    let mut editor = launch(&folder);
    recover(&mut editor);
    assert_eq!(editor.text(), with_door_at(3.0));
}

#[test]
fn the_old_journal_stays_until_the_new_one_has_its_work() {
    let folder = game_folder();
    drop(editing(&folder, 7.0));
    let mut editor = launch(&folder);
    // Writing this file is the first thing that a new journal does.
    let ignore = folder.path().join(".backstage/.gitignore");
    fs::remove_file(&ignore).unwrap();
    fs::create_dir(&ignore).unwrap();
    recover(&mut editor);
    assert_eq!((z(&editor, "Door"), offers(&mut editor).len()), (7.0, 1));
}

/// Prints the times with `--nocapture`. `BACKSTAGE_JOURNAL_RECORDS` sets the size of the scene.
#[test]
fn a_commit_in_a_large_scene_writes_only_its_own_records() {
    let count = std::env::var("BACKSTAGE_JOURNAL_RECORDS").map_or(2000, |it| it.parse().unwrap());
    let mut text = "(\n    version: 1,\n    entities: [\n".to_owned();
    for at in 0..count {
        let transform = format!("\"Transform\": (translation: ({at}.0, 0.0, 0.0))");
        let record = format!("(id: \"r{at}\", name: \"Crate {at}\", components: {{{transform}}})");
        writeln!(text, "        {record},").unwrap();
    }
    let folder = game_folder();
    let mut editor = launch(&folder);
    editor.write(LEVEL_FILE, &(text + "    ],\n)\n"));
    open_scene(&mut editor);
    let ends = [0, count - 1].map(|at: usize| editor.entity(&format!("r{at}")));
    let ends = ends.map(|it| RuntimeId::of(editor.world_mut(), it));
    let mut move_ends = |z: f32| {
        let edits = ends.map(|it| Edit::set::<Transform>(it, "translation.z", z));
        let start = Instant::now();
        commit(editor.world_mut(), Transaction::new("Move", edits)).unwrap();
        start.elapsed()
    };
    let (first, whole) = (move_ends(1.0), size(&folder));
    let mut times: Vec<_> = (2..23u8).map(|z| move_ends(z.into())).collect();
    times.sort();
    println!(
        "{count} records: first commit {first:?}, median {:?}",
        times[10]
    );
    assert!(size(&folder) - whole < 21 * 500);
}
