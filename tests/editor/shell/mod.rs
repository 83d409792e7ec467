//! The overlay as a whole.

mod appearance;
mod layouts;
mod notices;
mod palette;
mod panics;
mod preferences;
mod shortcuts;
mod steps;

use std::{fs, path::PathBuf};

use backstage_core::notices::Notices;
use backstage_testing::Harness;
use bevy::{app::PluginGroupBuilder, prelude::*};
use bevy_backstage::{json, prelude::*};
use tempfile::TempDir;

use crate::common::*;

/// The small game and more, in a folder that outlives it. The editor is closed.
fn launch(folder: &TempDir, more: impl FnOnce(&mut App)) -> Harness {
    Harness::builder().in_folder(folder.path()).start(|app| {
        game(app);
        more(app);
    })
}

fn opened(folder: &TempDir, more: impl FnOnce(&mut App)) -> Harness {
    let mut editor = launch(folder, more);
    editor.press(KeyCode::F1);
    editor.frames(4);
    editor
}

fn state_file(folder: &TempDir, name: &str) -> PathBuf {
    folder.path().join(".backstage").join(name)
}

/// A game's folder with these files in `.backstage`.
fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(state_file(&folder, "")).unwrap();
    for (name, bytes) in files {
        fs::write(state_file(&folder, name), bytes).unwrap();
    }
    folder
}

fn sample(name: &str) -> Vec<u8> {
    fs::read(format!("{VERSION_1}/{name}")).unwrap()
}

fn past_notices(editor: &Harness) -> Vec<String> {
    let past = editor.world().resource::<Notices>().past();
    past.map(|it| it.notice.text.clone()).collect()
}

/// The text that the editor has put on the clipboard in this frame.
fn copied(editor: &Harness) -> Option<String> {
    let output = editor.world().resource::<backstage_ui::Overlay>().output();
    output.commands.iter().find_map(|it| match it {
        egui::OutputCommand::CopyText(text) => Some(text.clone()),
        _ => None,
    })
}

/// Clicks a button, and returns what that has copied.
fn click_to_copy(editor: &mut Harness, label: &str) -> String {
    use bevy::input::ButtonState::{Pressed, Released};
    editor.move_to(editor.find(label).rect.center());
    editor.mouse(MouseButton::Left, Pressed);
    editor.mouse(MouseButton::Left, Released);
    copied(editor).expect("something is copied")
}

#[test]
fn the_editor_works_with_any_one_panel_disabled() {
    let without: [(fn(PluginGroupBuilder) -> PluginGroupBuilder, &str); 7] = [
        (
            PluginGroupBuilder::disable::<HierarchyPlugin>,
            "Hierarchy tab",
        ),
        (
            PluginGroupBuilder::disable::<InspectorPlugin>,
            "Inspector tab",
        ),
        (
            PluginGroupBuilder::disable::<AssetBrowserPlugin>,
            "Assets tab",
        ),
        (
            PluginGroupBuilder::disable::<PlayChangesPlugin>,
            "Play changes tab",
        ),
        (PluginGroupBuilder::disable::<SceneViewPlugin>, "Scene tab"),
        (PluginGroupBuilder::disable::<GameViewPlugin>, "Game tab"),
        (PluginGroupBuilder::disable::<GizmosPlugin>, "Rotate"),
    ];
    let without_default_features: fn(PluginGroupBuilder) -> PluginGroupBuilder = |all| {
        all.disable::<AnimationEditorPlugin>()
            .disable::<ProfilerPlugin>()
            .disable::<SystemsPanelPlugin>()
            .disable::<ProjectPlugin>()
            .disable::<ShaderEditorPlugin>()
            .disable::<SpriteEditorPlugin>()
    };
    for (disable, missing) in without.into_iter().chain([(without_default_features, "")]) {
        let mut editor = Harness::builder().start_without_editor(|app| {
            app.add_plugins((game, disable(EditorPlugins.build())));
        });
        editor.press(KeyCode::F1);
        for (_, label) in without {
            assert_eq!(
                editor.shows(label),
                label != missing,
                "{label} without {missing}"
            );
        }
        editor.act(
            "entity.spawn",
            json!({ "name": "Box", "components": { "Walker": {} } }),
        );
        editor.act("selection.set", json!({ "entities": ["Box"] }));
        editor.ctrl(KeyCode::KeyD);
        editor.ctrl(KeyCode::KeyP);
        assert!(editor.position("Box 2").x > 0.0);
        editor.ctrl(KeyCode::KeyP);
        editor.ctrl(KeyCode::KeyZ);
        assert_eq!(
            (editor.position("Box").x, editor.try_entity("Box 2")),
            (0.0, None)
        );
    }
}

#[test]
#[should_panic(expected = "must be added after `DefaultPlugins`")]
fn adding_the_editor_too_early_says_what_to_change() {
    App::new().add_plugins(EditorPlugins);
}

#[test]
fn the_status_bar_counts_entities_and_shows_the_frame_rate_and_memory() {
    let mut editor = open_level();
    editor.frames(70);
    assert!(
        editor.shows("Editing")
            && editor.shows("5 entities")
            && editor.shows("60 fps")
            && editor.shows(" MiB")
    );
}

#[test]
fn a_closed_panel_comes_back_from_the_view_menu() {
    let mut editor = open_level();
    editor.click_with(
        MouseButton::Right,
        editor.find("Inspector tab").rect.center(),
    );
    editor.click("Close");
    assert!(!editor.shows("Inspector tab"));
    editor.menu("View", "Inspector");
    assert!(editor.shows("Inspector tab"));
}

#[test]
fn it_recovers_from_a_tiny_window_a_splitter_at_the_edge_and_a_second_window() {
    let mut editor = open_level();
    editor.click("Hero");
    for view in ["panel.scene", "panel.game"] {
        editor.act(view, json!({}));
        for (width, height) in [
            (0.0, 0.0),
            (50.0, 50.0),
            (3000.0, 150.0),
            (90.0, 900.0),
            (1280.0, 720.0),
        ] {
            editor.resize(width, height);
        }
    }
    let splitter = editor.find("Game view").rect.min + Vec2::new(-1.0, 100.0);
    editor.drag(splitter, splitter.with_x(1279.0));
    assert!(editor.find("Game view").rect.width() < 100.0);
    let second = editor.world_mut().spawn(Window::default()).id();
    editor.frames(2);
    editor.world_mut().despawn(second);

    editor.menu("Window", "Reset layout");
    editor.fill("Current", "1");
    assert_eq!(editor.get::<Health>("Hero").current, 1.0);
}
