//! Finds the actions whose keys are pressed.

use std::sync::Arc;

use backstage_core::{
    action::{Action, Actions},
    settings::EditorSettings,
    state::Mode,
};
use bevy::prelude::*;
use egui::{Key, KeyboardShortcut, Modifiers};

use crate::GameInput;

/// Reads a shortcut such as `Ctrl+Shift+Z`.
fn parse(text: &str) -> Option<KeyboardShortcut> {
    let mut parts = text.rsplit('+');
    let key = Key::from_name(parts.next()?)?;
    let modifiers = parts.try_fold(Modifiers::NONE, |all, part| match part {
        "Ctrl" => Some(all | Modifiers::COMMAND),
        "Shift" => Some(all | Modifiers::SHIFT),
        "Alt" => Some(all | Modifiers::ALT),
        _ => None,
    })?;
    Some(KeyboardShortcut::new(modifiers, key))
}

fn of(action: &Action) -> impl Iterator<Item = KeyboardShortcut> {
    action.shortcuts().iter().filter_map(|it| parse(it))
}

pub(crate) fn matches(shortcut: KeyboardShortcut, key: Key, held: Modifiers) -> bool {
    shortcut.logical_key == key && held.matches_exact(shortcut.modifiers)
}

fn controls_play(action: &Action) -> bool {
    action.menu_place().is_some_and(|it| it.menu == "Play")
}

/// The shortcuts that stay the editor's while the game has the keyboard.
pub(crate) fn of_play(world: &World) -> Vec<KeyboardShortcut> {
    let actions = world.resource::<Actions>().iter();
    actions
        .filter(|it| controls_play(it))
        .flat_map(|it| of(it))
        .collect()
}

/// An action's first shortcut, as this platform writes it.
pub(crate) fn hint(context: &egui::Context, world: &World, action: &Action) -> Option<String> {
    if action.id() == "editor.toggle" {
        let key = format!("{:?}", world.resource::<EditorSettings>().toggle_key);
        return Some(key.trim_start_matches("Key").to_owned());
    }
    of(action).next().map(|it| context.format_shortcut(&it))
}

/// Whether a text field has a use of its own for these keys.
fn edits_text(shortcut: KeyboardShortcut) -> bool {
    !shortcut.modifiers.command
        || matches!(
            shortcut.logical_key,
            Key::A | Key::C | Key::V | Key::X | Key::Y | Key::Z
        )
}

/// The actions whose keys were pressed. They are to run after the panels, in which a field that is
/// being typed into confirms its text first.
pub(crate) fn pressed(context: &egui::Context, world: &World) -> Vec<Arc<Action>> {
    let is_busy = context.input(|input| input.pointer.any_down())
        || egui::Popup::is_any_open(context)
        || crate::dialogs::is_open(world);
    if is_busy {
        return Vec::new();
    }
    let pressed: Vec<_> = context.input(|input| {
        let presses = input.events.iter().filter_map(|event| match event {
            egui::Event::Key {
                key,
                pressed: true,
                repeat,
                modifiers,
                ..
            } => Some((*key, *modifiers, *repeat)),
            _ => None,
        });
        presses.collect()
    });
    // egui drops the focus at the start of a frame in which Escape is pressed.
    let is_typing = context.wants_keyboard_input() || was_typing(context);
    let mut actions = Vec::new();
    for (key, held, is_repeat) in pressed {
        let game_has_keys = world.resource::<GameInput>().has_keyboard(Mode::of(world));
        let action = world.resource::<Actions>().iter().find(|action| {
            of(action).any(|it| matches(it, key, held) && !(is_typing && edits_text(it)))
                && (!game_has_keys || controls_play(action))
                && (!is_repeat || repeats(action))
                && action.offer(world).is_ok()
        });
        if let Some(action) = action.cloned() {
            context.input_mut(|input| input.consume_key(held, key));
            context.memory_mut(egui::Memory::stop_text_input);
            actions.push(action);
        }
    }
    actions
}

fn repeats(action: &Action) -> bool {
    matches!(action.id(), "edit.undo" | "edit.redo" | "play.step")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortcut_needs_exactly_its_modifiers() {
        let ctrl = Modifiers::CTRL | Modifiers::COMMAND;
        let undo = parse("Ctrl+Z").unwrap();
        assert!(matches(undo, Key::Z, ctrl));
        assert!(!matches(undo, Key::Z, ctrl | Modifiers::SHIFT));
        assert!(!matches(undo, Key::Z, Modifiers::NONE));
        assert_eq!(parse("Hyper+Z"), None);
    }
}
