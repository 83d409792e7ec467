//! The names of keys, and what each means on a US keyboard.

use bevy::{
    input::keyboard::{Key, NativeKey, NativeKeyCode},
    prelude::*,
    reflect::{DynamicEnum, DynamicVariant, Enum, TypeInfo, Typed},
};

fn variant<T: FromReflect>(name: &str) -> Option<T> {
    T::from_reflect(&DynamicEnum::new(name, DynamicVariant::Unit))
}

fn has_variant<T: Typed>(name: &str) -> bool {
    T::type_info()
        .as_enum()
        .is_ok_and(|it| it.contains_variant(name))
}

/// What a key means, with Shift or without.
pub fn meaning(code: KeyCode, is_shifted: bool) -> Key {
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

/// The text that a key with this meaning types.
pub fn text_of(meaning: &Key) -> Option<&str> {
    match meaning {
        Key::Character(text) => Some(text),
        Key::Space => Some(" "),
        _ => None,
    }
}

/// The key that types a character, and its meaning. Only a letter, a digit or a space has a known key.
pub fn typing(character: char) -> (KeyCode, Key) {
    let code = match character {
        ' ' => return (KeyCode::Space, Key::Space),
        _ if character.is_ascii_digit() => variant(&format!("Digit{character}")),
        _ if character.is_ascii_alphabetic() => {
            variant(&format!("Key{}", character.to_ascii_uppercase()))
        }
        _ => None,
    };
    let code = code.unwrap_or(KeyCode::Unidentified(NativeKeyCode::Unidentified));
    (code, Key::Character(character.to_string().into()))
}

/// The key with a name such as `KeyW`, `w`, `7` or `F12`, in any case.
pub fn key_named(name: &str) -> Option<KeyCode> {
    let TypeInfo::Enum(keys) = KeyCode::type_info() else {
        return None;
    };
    let spellings = [
        name.to_owned(),
        format!("Key{name}"),
        format!("Digit{name}"),
    ];
    let variant = keys
        .variant_names()
        .iter()
        .find(|variant| spellings.iter().any(|it| it.eq_ignore_ascii_case(variant)))
        .filter(|variant| **variant != "Unidentified")?;
    KeyCode::from_reflect(&DynamicEnum::new(*variant, DynamicVariant::Unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_found_as_people_type_them() {
        assert_eq!(key_named("f12"), Some(KeyCode::F12));
        assert_eq!(key_named("Backquote"), Some(KeyCode::Backquote));
        assert_eq!(key_named("e"), Some(KeyCode::KeyE));
        assert_eq!(key_named("7"), Some(KeyCode::Digit7));
        assert_eq!(key_named("Unidentified"), None);
    }
}
