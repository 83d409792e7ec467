//! The parts of a reflected value by their index, whatever its kind.

pub(crate) use backstage_scene::reflection::{part, part_mut};
use backstage_undo::values;
use bevy::{
    prelude::*,
    reflect::{ReflectRef, TypeRegistry},
};

/// The name of a part, if it has more than a number.
pub(crate) fn part_name(value: &dyn PartialReflect, index: usize) -> Option<&str> {
    match value.reflect_ref() {
        ReflectRef::Struct(it) => it.name_at(index),
        ReflectRef::Enum(it) => it.name_at(index),
        _ => None,
    }
}

/// Makes the reflection path of a value that of one of its parts.
pub(crate) fn extend_path(path: &mut String, value: &dyn PartialReflect, index: usize) {
    use std::fmt::Write;
    let dot = if path.is_empty() { "" } else { "." };
    // Writing to a string cannot fail.
    let _ = match (value.reflect_ref(), part_name(value, index)) {
        (ReflectRef::List(_) | ReflectRef::Array(_), _) => write!(path, "[{index}]"),
        // Bevy's paths cannot spell `r#type`.
        (_, Some(name)) if name.starts_with("r#") => write!(path, "#{index}"),
        (_, Some(name)) => write!(path, "{dot}{name}"),
        (_, None) => write!(path, "{dot}{index}"),
    };
}

/// Whether `path` is `above`, or leads into it.
pub(crate) fn is_within(path: &str, above: &str) -> bool {
    let is_step =
        |rest: &str| rest.is_empty() || above.is_empty() || rest.starts_with(['.', '[', '#']);
    path.strip_prefix(above).is_some_and(is_step)
}

pub(crate) fn variant_of(value: &dyn PartialReflect) -> Option<usize> {
    Some(value.reflect_ref().as_enum().ok()?.variant_index())
}

/// Replaces a value by another of its type, which may be a dynamic stand-in.
pub(crate) fn assign(
    slot: &mut dyn PartialReflect,
    new: &dyn PartialReflect,
    types: &TypeRegistry,
) -> Option<()> {
    slot.try_as_reflect_mut()?
        .set(values::copy(new, types)?)
        .ok()
}
