//! Shortcuts as text, such as `Ctrl+Shift+Z`.

use bevy::prelude::*;
use egui::{Key, KeyboardShortcut, Modifiers};

/// The key that `Ctrl` stands for in a shortcut. It is Cmd on macOS, and Control elsewhere.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandKey {
    /// The Control key.
    Control,
    /// The Command key, which Bevy calls Super.
    Cmd,
}

impl Default for CommandKey {
    fn default() -> Self {
        match cfg!(target_os = "macos") {
            true => Self::Cmd,
            false => Self::Control,
        }
    }
}

const MODIFIERS: [(&str, Modifiers); 6] = [
    ("Ctrl", Modifiers::COMMAND),
    ("Cmd", Modifiers::COMMAND),
    // The key of that name, which on macOS is not the one that `Ctrl` stands for.
    ("Control", Modifiers::CTRL),
    ("Alt", Modifiers::ALT),
    ("Option", Modifiers::ALT),
    ("Shift", Modifiers::SHIFT),
];

/// Reads a shortcut, in any case and with any spaces.
pub(super) fn parse(text: &str) -> Option<KeyboardShortcut> {
    let text = text.trim();
    let (held, name) = match text.strip_suffix('+') {
        Some(held) if held.is_empty() => (held, "+"),
        Some(held) => (held.trim_end().strip_suffix('+')?, "+"),
        None => text.rsplit_once('+').unwrap_or(("", text)),
    };
    let name = name.trim();
    let by_name = || (Key::ALL.iter().copied()).find(|it| it.name().eq_ignore_ascii_case(name));
    let key = Key::from_name(name).or_else(by_name)?;
    let mut parts = held.split('+').filter(|_| !held.is_empty());
    let modifiers = parts.try_fold(Modifiers::NONE, |all, part| {
        let found = MODIFIERS
            .iter()
            .find(|it| it.0.eq_ignore_ascii_case(part.trim()));
        Some(all | found?.1)
    })?;
    Some(KeyboardShortcut::new(modifiers, key))
}

/// What [`parse`] reads back, on any platform.
pub(super) fn to_text(shortcut: KeyboardShortcut) -> String {
    let held = shortcut.modifiers;
    let names = [
        (held.command, "Ctrl"),
        (held.ctrl, "Control"),
        (held.alt, "Alt"),
        (held.shift, "Shift"),
        (true, shortcut.logical_key.name()),
    ];
    let names: Vec<_> = names.iter().filter(|it| it.0).map(|it| it.1).collect();
    names.join("+")
}

impl CommandKey {
    /// One spelling for each set of keys: Control is the command key where there is no Cmd.
    pub(super) fn normalised(self, mut shortcut: KeyboardShortcut) -> KeyboardShortcut {
        let held = &mut shortcut.modifiers;
        held.mac_cmd = false;
        if self == Self::Control {
            held.command |= std::mem::take(&mut held.ctrl);
        }
        shortcut
    }

    /// The shortcut that these keys are.
    pub(crate) fn pressed(self, key: Key, held: Modifiers) -> KeyboardShortcut {
        self.normalised(KeyboardShortcut::new(held, key))
    }

    /// A shortcut as this platform's keyboards name it.
    pub(crate) fn display(self, shortcut: KeyboardShortcut) -> String {
        let key = shortcut.logical_key;
        let text = shortcut.format(&egui::ModifierNames::NAMES, self == Self::Cmd);
        match (key, text.strip_suffix(key.name())) {
            // `Ctrl++` reads badly, and the arrows are clearer in words.
            (Key::Plus | Key::ArrowUp | Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight, _)
            | (_, None) => text,
            (_, Some(held)) => format!("{held}{}", key.symbol_or_name()),
        }
    }
}
