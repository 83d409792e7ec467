//! A US keyboard: what each key means.

use bevy::{
    input::keyboard::{Key, NativeKey, NativeKeyCode},
    prelude::*,
    reflect::{DynamicEnum, DynamicVariant, Enum},
};

fn variant<T: FromReflect>(name: &str) -> Option<T> {
    T::from_reflect(&DynamicEnum::new(name, DynamicVariant::Unit))
}

fn has_variant<T: bevy::reflect::Typed>(name: &str) -> bool {
    T::type_info()
        .as_enum()
        .is_ok_and(|it| it.contains_variant(name))
}

pub(crate) fn meaning(code: KeyCode, is_shifted: bool) -> Key {
    let name = code.variant_name();
    if let Some(character) = name.strip_prefix("Key").or(name.strip_prefix("Digit")) {
        return Key::Character(if is_shifted {
            character.into()
        } else {
            character.to_lowercase().into()
        });
    }
    // `ShiftLeft` means `Shift`, but `ArrowLeft` means itself.
    let names = [
        name,
        name.trim_end_matches("Left"),
        name.trim_end_matches("Right"),
    ];
    let known = names
        .into_iter()
        .find(|it| *it != "Unidentified" && has_variant::<Key>(it));
    known
        .and_then(variant)
        .unwrap_or(Key::Unidentified(NativeKey::Unidentified))
}

/// The key that types a character, if it is a letter, a digit or a space.
pub(crate) fn code_of(character: char) -> KeyCode {
    let code = match character {
        ' ' => Some(KeyCode::Space),
        _ if character.is_ascii_digit() => variant(&format!("Digit{character}")),
        _ if character.is_ascii_alphabetic() => {
            variant(&format!("Key{}", character.to_ascii_uppercase()))
        }
        _ => None,
    };
    code.unwrap_or(KeyCode::Unidentified(NativeKeyCode::Unidentified))
}
