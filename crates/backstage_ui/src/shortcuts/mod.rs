//! Finds the actions whose keys are pressed.

mod bindings;
mod keys;
mod panel;
mod toggle;

use std::sync::Arc;

use backstage_core::{
    action::{Action, Actions},
    state::Mode,
};
use bevy::prelude::*;
use egui::{Key, KeyboardShortcut};

use bindings::Keymap;
pub(crate) use bindings::save;
pub use keys::CommandKey;
pub(crate) use panel::record;
pub use toggle::toggle_key;

use crate::GameInput;

fn controls_play(action: &Action) -> bool {
    action.menu_place().is_some_and(|it| it.menu == "Play")
}

/// The shortcuts that stay the editor's while the game has the keyboard.
pub(crate) fn of_play(world: &World) -> Vec<KeyboardShortcut> {
    let actions = world.resource::<Actions>().iter();
    actions
        .filter(|it| controls_play(it))
        .flat_map(|it| bindings::of(world, it))
        .collect()
}

/// An action's first shortcut, with the user's changes, as this platform writes it.
pub fn shortcut_hint(world: &World, id: &str) -> Option<String> {
    if id == toggle::TOGGLE {
        let key = format!("{:?}", toggle_key(world));
        return Some(key.trim_start_matches("Key").to_owned());
    }
    let first = *bindings::of(world, world.resource::<Actions>().get(id)?).first()?;
    Some(world.resource::<CommandKey>().display(first))
}

/// Whether a text field has a use of its own for these keys.
fn edits_text(shortcut: KeyboardShortcut) -> bool {
    use Key::*;
    // Windows reports AltGr as Ctrl and Alt.
    !shortcut.modifiers.command
        || shortcut.modifiers.alt
        || matches!(shortcut.logical_key, A | C | V | X | Y | Z)
        || matches!(shortcut.logical_key, Backspace | Delete | Home | End)
        || matches!(
            shortcut.logical_key,
            ArrowLeft | ArrowRight | ArrowUp | ArrowDown
        )
}

/// The keys that went down in this pass, each with whether it only repeats.
pub(crate) fn presses(context: &egui::Context, world: &World) -> Vec<(KeyboardShortcut, bool)> {
    let command = *world.resource::<CommandKey>();
    context.input(|input| {
        let presses = input.events.iter().filter_map(|event| match event {
            egui::Event::Key {
                key,
                pressed: true,
                repeat,
                modifiers,
                ..
            } => Some((command.pressed(*key, *modifiers), *repeat)),
            _ => None,
        });
        presses.collect()
    })
}

/// The actions whose keys were pressed. They are to run after the panels, in which a field that is
/// being typed into confirms its text first.
pub(crate) fn pressed(context: &egui::Context, world: &World) -> Vec<Arc<Action>> {
    let is_busy = context.input(|input| input.pointer.any_down())
        || egui::Popup::is_any_open(context)
        || crate::dialogs::is_open(world)
        || crate::palette::is_open(world);
    let presses = presses(context, world);
    if is_busy || presses.is_empty() {
        return Vec::new();
    }
    // egui drops the focus at the start of a frame in which Escape is pressed.
    let is_typing = context.wants_keyboard_input() || was_typing(context);
    let game_has_keys = world.resource::<GameInput>().has_keyboard(Mode::of(world));
    let (keymap, mut actions) = (Keymap::of(world), Vec::new());
    for (keys, is_repeat) in presses {
        let action = keymap.actions(keys).find(|action| {
            !(is_typing && edits_text(keys))
                && (!game_has_keys || controls_play(action))
                && (!is_repeat || action.repeats())
                && action.offer(world).is_ok()
        });
        if let Some(action) = action.cloned() {
            context.input_mut(|input| input.consume_shortcut(&keys));
            context.memory_mut(egui::Memory::stop_text_input);
            actions.push(action);
        }
    }
    actions
}

fn was_typing(context: &egui::Context) -> bool {
    context
        .data(|data| data.get_temp(egui::Id::new("was typing")))
        .unwrap_or(false)
}

/// Called at the end of a pass.
pub(crate) fn remember_focus(context: &egui::Context) {
    let is_typing = context.wants_keyboard_input();
    context.data_mut(|data| data.insert_temp(egui::Id::new("was typing"), is_typing));
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<CommandKey>()
        .add_plugins((bindings::plugin, panel::plugin));
}
