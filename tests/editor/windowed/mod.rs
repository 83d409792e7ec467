//! The playground in a real window, under real key and mouse events.
//!
//! Run with `cargo test --test editor -- --ignored`. It needs `Xvfb`, `xdotool` and a Vulkan
//! driver, and uses a display of its own.

mod animation;
mod desktop;
mod display;
mod particles;
mod probe;
mod scene_view;
mod shader;

use backstage_ui::theme;
use bevy::prelude::*;

use crate::{
    common::{assert_near, assert_same},
    playground::ASSETS,
};
use desktop::Desktop;

const CRATE: &str = "Crate 1";
const FALLING_CRATE: &str = "Crate 7";

fn game_folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    backstage_testing::copy_folder(ASSETS.as_ref(), &folder.path().join("assets")).unwrap();
    folder
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn a_level_is_edited_played_stopped_saved_and_reopened() {
    if probe::is_the_game_process() {
        return probe::run_game();
    }
    let folder = game_folder();
    let level =
        || std::fs::read_to_string(folder.path().join("assets/levels/meadow.scene.ron")).unwrap();
    let (desktop, first_text) = (Desktop::start(), level());

    let mut game = desktop.launch("playground", folder.path());
    let start = game
        .wait("the editor", |it| it.widgets.contains_key("Scene view"))
        .things[CRATE]
        .clone();
    game.click_at(start.on_screen.unwrap());
    let grip = game
        .wait("the selection", |it| it.selected == [CRATE])
        .widgets["X handle"];

    game.drag(grip, grip + Vec2::X * 60.0);
    let dragged = game.wait("the drag", |it| it.steps == 1).things[CRATE].position;
    assert!(dragged.x > start.position.x + 0.5);
    assert_near(dragged.with_x(start.position.x), start.position, 1e-4);

    game.click("Translation Z");
    game.xdotool(&["type", "2.25"]);
    game.key("Return");
    let edited = dragged.with_z(2.25);
    assert_near(
        game.wait("the typed value", |it| it.steps == 2).things[CRATE].position,
        edited,
        1e-4,
    );
    game.key("ctrl+z");
    assert_near(
        game.wait("the undo", |it| it.steps == 1).things[CRATE].position,
        dragged,
        1e-4,
    );
    game.key("ctrl+y");
    assert_near(
        game.wait("the redo", |it| it.steps == 2).things[CRATE].position,
        edited,
        1e-4,
    );

    let before = game.settle();
    game.key("ctrl+p");
    let height = before.things[FALLING_CRATE].position.y;
    game.wait("a crate to fall", |it| {
        it.things[FALLING_CRATE].position.y < height - 0.3
    });
    game.key("ctrl+p");
    game.wait("Stop", |it| it.widgets.contains_key("Editing"));
    assert_same(&game.settle().contents, &before.contents);

    game.key("ctrl+s");
    game.wait("the save", |it| !it.widgets.contains_key("Unsaved"));
    let changed = level()
        .lines()
        .zip(first_text.lines())
        .filter(|(new, old)| new != old)
        .count();
    assert_eq!(
        (changed, level().lines().count()),
        (1, first_text.lines().count())
    );
    game.quit();

    let mut game = desktop.launch("playground", folder.path());
    let reopened = game.wait("the editor", |it| it.widgets.contains_key("Scene view"));
    assert_near(reopened.things[CRATE].position, edited, 1e-4);
    game.quit();
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn a_restart_keeps_the_state_unsaved_edits_selection_camera_and_layout() {
    let (folder, desktop) = (game_folder(), Desktop::start());
    let mut game = desktop.launch("playground", folder.path());
    game.click("Screen value");
    game.click("Ruins");
    game.wait("the second level", |it| {
        it.widgets.contains_key("ruins.scene.ron")
    });
    game.click("Player");
    game.click("Translation X");
    game.xdotool(&["type", "1.5"]);
    game.key("Return");
    game.key("f");
    let splitter = game.settle().widgets["Scene tab"] + Vec2::new(-43.0, 100.0);
    game.drag(splitter, splitter + Vec2::X * 80.0);
    let before = game.wait("the layout", |it| {
        it.widgets["Scene tab"].x > splitter.x + 100.0
    });
    // Selecting was a step too.
    assert_eq!((before.things["Player"].position.x, before.steps), (1.5, 2));

    game.key("ctrl+shift+r");
    // The history is the one thing that does not come along.
    let after = game.wait("the new process", |it| {
        it.steps == 0 && it.widgets.contains_key("X handle")
    });
    assert_eq!(
        (&after.selected, after.things["Player"].position.x),
        (&before.selected, 1.5)
    );
    for label in ["Unsaved", "ruins.scene.ron", "Scene tab"] {
        assert_eq!(
            after.widgets.get(label),
            Some(&before.widgets[label]),
            "{label}"
        );
    }
    assert!(after.widgets["X handle"].distance(before.widgets["X handle"]) < 1.0);
    // The hand-over is gone, and so is the journal of the first process.
    let state = folder.path().join(".backstage");
    let mut left: Vec<_> = state
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().file_name())
        .collect();
    // Whether a thumbnail is done by now depends on the machine.
    left.retain(|it| it != "thumbnails");
    left.sort();
    assert_eq!(left, [".gitignore", "journal", "layouts.ron"]);
    assert_eq!(state.join("journal").read_dir().unwrap().count(), 1);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn scene_game_and_panels_are_all_drawn_without_trails_with_any_camera() {
    let (folder, desktop) = (game_folder(), Desktop::start());
    let is_red = |[red, green, blue]: [u8; 3]| red > 150 && green < 100 && blue < 100;
    // Where the Assets menu hangs over the views, clear of the grid, and an empty spot of a panel.
    let (in_view, in_panel) = (Vec2::new(300.0, 125.0), Vec2::new(100.0, 450.0));
    let is_panel = |pixel: [u8; 3]| {
        pixel
            .iter()
            .zip(theme::colors().panel.to_array())
            .all(|(a, b)| a.abs_diff(b) <= 2)
    };
    for camera in ["2d msaa", "2d hdr", "3d hdr msaa", "3d"] {
        let mut game = desktop.launch(camera, folder.path());
        for tab in ["Scene tab", "Game tab"] {
            game.click(tab);
            game.wait(&format!("the {tab} with {camera}"), |_| {
                is_red(desktop.pixel(in_view)) && is_panel(desktop.pixel(in_panel))
            });
            game.click("Assets");
            game.wait("the menu", |_| !is_red(desktop.pixel(in_view)));
            game.key("Escape");
            game.wait("the menu to go", |_| is_red(desktop.pixel(in_view)));
        }
        game.key("F1");
        game.wait("the whole window", |_| is_red(desktop.pixel(in_panel)));
        game.key("F1");
        game.wait("the editor", |it| it.widgets.contains_key("Editing"));
        game.quit();
    }
}
