//! The overlay as a whole.

use backstage_testing::Harness;
use bevy::{app::PluginGroupBuilder, prelude::*};
use bevy_backstage::{json, prelude::*};

use crate::common::*;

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
    for (disable, missing) in without {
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

    editor.menu("View", "Reset layout");
    editor.fill("Current", "1");
    assert_eq!(editor.get::<Health>("Hero").current, 1.0);
}
