//! Changing shortcuts.

use backstage_ui::{CommandKey, shortcut_hint};

use super::*;

fn find_command(editor: &mut Harness, words: &str) {
    editor.fill("Search commands and keys", words);
}

#[test]
fn keys_are_recorded_conflicts_shown_and_the_result_kept() {
    let folder = TempDir::new().unwrap();
    let mut editor = opened(&folder, |_| {});
    editor.click("Camera");
    editor.menu("View", "Shortcuts");
    assert!(!editor.shows("in conflict"), "Play and Stop take turns");
    find_command(&mut editor, "create.sphere");
    editor.click("Add a shortcut to Sphere");
    editor.press(KeyCode::Escape);
    assert_eq!(shortcut_hint(editor.world(), "create.sphere"), None);
    editor.click("Add a shortcut to Sphere");
    editor.ctrl(KeyCode::KeyG);
    assert_eq!(
        (editor.selected(), editor.steps()),
        (vec!["Camera".to_owned()], 0)
    );
    assert!(editor.shows("Also Group") && editor.shows("2 in conflict"));
    editor.ctrl(KeyCode::KeyG);
    assert_eq!(editor.selected(), ["Sphere"], "the user's choice wins");
    let keys = shortcut_hint(editor.world(), "create.sphere").unwrap();
    editor.click(&format!("Take {keys} from Group"));
    assert!(!editor.shows("in conflict"));
    editor.click(&format!("{keys} of Sphere"));
    editor.holding(KeyCode::ShiftLeft, |it| it.press(KeyCode::KeyB));
    drop(editor);

    let mut editor = opened(&folder, |_| {});
    editor.click("Discard");
    editor.holding(KeyCode::ShiftLeft, |it| it.press(KeyCode::KeyB));
    editor.ctrl(KeyCode::KeyG);
    assert_eq!(
        (editor.selected(), editor.steps()),
        (vec!["Sphere".to_owned()], 1)
    );
    editor.act("panel.shortcuts", json!({}));
    find_command(&mut editor, "shift+b");
    editor.click_with(
        MouseButton::Right,
        editor.find("Shift+B of Sphere").rect.center(),
    );
    editor.click("Remove shortcut");
    assert_eq!(shortcut_hint(editor.world(), "create.sphere"), None);
    editor.click("Reset all…");
    editor.click("Give every command its default keys");
    editor.ctrl(KeyCode::KeyG);
    assert_eq!(editor.selected(), ["Group"]);
}

#[test]
fn a_rebound_stop_is_kept_from_the_game_and_bad_bindings_are_refused() {
    let mut editor = open(|_| {});
    let bound = editor.act(
        "shortcuts.bind",
        json!({ "action": "play.stop", "keys": [" shift + f5"] }),
    );
    assert_eq!(bound["conflicts"], json!([]));
    editor.ctrl(KeyCode::KeyP);
    editor.hold(KeyCode::ShiftLeft);
    editor.hold(KeyCode::F5);
    assert!(
        !editor
            .world()
            .resource::<ButtonInput<KeyCode>>()
            .pressed(KeyCode::F5)
    );
    editor.frames(2);
    assert_eq!(editor.mode().1, PlayState::Editing);
    for (action, key, expected) in [
        ("edit.undo", "Hyper+Z", "no shortcut"),
        ("edit.undo", "Ctrl+", "no shortcut"),
        ("edit.undo", "Ctrl+F1", "close the editor"),
        ("entity.set", "F7", "for programs"),
        ("editor.toggle", "E", "F1 to F12"),
        ("editor.toggle", "Ctrl+F7", "without modifiers"),
        ("editor.toggle", "F2", "Rename has F2"),
        ("edit.redoo", "F7", "no action"),
    ] {
        let refused = refusal(
            &mut editor,
            "shortcuts.bind",
            json!({ "action": action, "keys": [key] }),
        );
        assert!(refused.contains(expected), "{refused}");
    }
    assert_eq!(
        past_notices(&editor),
        [""; 0],
        "every default shortcut can be read"
    );
}

#[test]
fn the_key_that_opens_the_editor_is_rebound_kept_and_reset() {
    let folder = folder_with(&[(
        "shortcuts.ron",
        br#"(version: 1, keys: {"editor.toggle": ["E"]})"#,
    )]);
    let is_open_after = |editor: &mut Harness, key| {
        editor.press(key);
        editor.mode().0 == EditorState::Open
    };
    let mut editor = opened(&folder, |_| {});
    assert!(editor.shows("`editor.toggle` in shortcuts.ron cannot be used"));
    editor.menu("View", "Shortcuts");
    find_command(&mut editor, "editor f1");
    editor.click("F1 of Close editor");
    let keys = [KeyCode::F8, KeyCode::F1, KeyCode::F8];
    assert_eq!(
        keys.map(|it| is_open_after(&mut editor, it)),
        [true, true, false]
    );
    drop(editor);

    let mut editor = launch(&folder, |_| {});
    editor.hold(KeyCode::F1);
    let of_game = editor.world().resource::<ButtonInput<KeyCode>>();
    assert!(of_game.pressed(KeyCode::F1));
    editor.release(KeyCode::F1);
    assert!(is_open_after(&mut editor, KeyCode::F8));
    editor.frames(4);
    find_command(&mut editor, "editor f8");
    editor.click("Reset the keys of Close editor");
    assert!(is_open_after(&mut editor, KeyCode::F8) && !is_open_after(&mut editor, KeyCode::F1));
}

#[test]
fn on_macos_ctrl_stands_for_cmd() {
    let mut editor = open(|app| _ = app.insert_resource(CommandKey::Cmd));
    editor.act("create.cube", json!({}));
    assert_eq!(shortcut_hint(editor.world(), "edit.undo").unwrap(), "Cmd+Z");
    editor.holding(KeyCode::ControlLeft, |it| it.press(KeyCode::KeyZ));
    assert_eq!(editor.steps(), 1);
    editor.holding(KeyCode::SuperLeft, |it| it.press(KeyCode::KeyZ));
    assert_eq!(editor.steps(), 0);
    editor.act(
        "shortcuts.bind",
        json!({ "action": "edit.redo", "keys": ["Control+Z"] }),
    );
    editor.holding(KeyCode::ControlLeft, |it| it.press(KeyCode::KeyZ));
    assert_eq!(editor.steps(), 1);
}
