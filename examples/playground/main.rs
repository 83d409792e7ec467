//! A small 3D game to try the editor on: collect every coin on two islands.
//!
//! `cargo run --example playground` opens the first level in the editor. Add `-- --no-editor` to
//! get the game as it would ship. WASD moves, Space jumps, and Escape returns to the menu.

mod game;

use bevy::prelude::*;
use bevy_backstage::prelude::*;

fn main() -> AppExit {
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(WindowPlugin {
        primary_window: Some(Window {
            title: "Playground".to_owned(),
            ..default()
        }),
        ..default()
    }))
    .add_plugins(game::plugin);

    if !std::env::args().any(|argument| argument == "--no-editor") {
        app.add_plugins(EditorPlugins)
            .open_editor_in(game::Screen::Level(game::Level::Meadow));
    }
    app.run()
}
