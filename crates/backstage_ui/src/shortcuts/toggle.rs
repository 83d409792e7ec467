//! The key that opens and closes the editor.
//!
//! It is read before egui and also while the editor is closed, so it is one physical key, with any
//! modifiers. The game chooses the default.

use backstage_core::settings::EditorSettings;
use bevy::prelude::*;
use bevy_egui::helpers::bevy_to_egui_physical_key;

use super::{bindings::Bindings, keys::parse};

pub(super) const TOGGLE: &str = "editor.toggle";

/// Any other would close the editor while the user types, or moves about.
const SPARE_KEYS: [KeyCode; 14] = {
    use KeyCode::*;
    [
        F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12, Insert, Backquote,
    ]
};

pub(super) fn of_game(world: &World) -> KeyCode {
    world.resource::<EditorSettings>().toggle_key
}

/// The key that a list of shortcuts chooses, or why it cannot be the editor's.
pub(super) fn read(world: &World, texts: &[String]) -> Result<KeyCode, &'static str> {
    let plain = match texts {
        [only] => parse(only).filter(|it| it.modifiers.is_none()),
        _ => None,
    };
    let found = plain.and_then(|plain| {
        let mut keys = SPARE_KEYS.into_iter().chain([of_game(world)]);
        keys.find(|it| bevy_to_egui_physical_key(it) == Some(plain.logical_key))
    });
    found.ok_or("the editor opens with one key, without modifiers: F1 to F12, Insert or Backtick")
}

/// Whether `BACKSTAGE_KEY` has chosen the key, which wins over the user's file.
pub(super) fn is_set_by_environment() -> bool {
    std::env::var("BACKSTAGE_KEY").is_ok_and(|it| !it.trim().is_empty())
}

/// The key that opens the editor: the user's choice, or else the game's.
pub fn toggle_key(world: &World) -> KeyCode {
    let chosen = world.resource::<Bindings>().chosen(TOGGLE);
    (chosen.and_then(|it| read(world, it).ok())).unwrap_or_else(|| of_game(world))
}
