//! Finds the fields in which two values of one type differ.

use backstage_scene::reflection::{self, FieldPair, field_path, is_same, paired_fields};
use bevy::{prelude::*, reflect::ReflectRef};

/// Whether a value is listed as one change.
fn is_indivisible(value: &dyn PartialReflect) -> bool {
    let is_option = value.reflect_type_path().starts_with("core::option::");
    let is_wrapper = match value.reflect_ref() {
        ReflectRef::TupleStruct(it) if it.field_len() == 1 => {
            (it.field(0)).is_some_and(|it| is_indivisible(it) || paired_fields(it, it).is_none())
        }
        _ => false,
    };
    is_option
        || is_wrapper
        || value.represents::<Name>()
        || value.represents::<Val>()
        || reflection::is_indivisible(value)
}

/// The smallest parts that differ, each with its reflection path. That is empty for the whole.
pub(super) fn differences<'a>(
    old: &'a dyn PartialReflect,
    new: &'a dyn PartialReflect,
) -> Vec<FieldPair<'a>> {
    if is_same(old, new) {
        return Vec::new();
    }
    let Some(parts) = paired_fields(old, new).filter(|_| !is_indivisible(old)) else {
        return vec![(String::new(), old, new)];
    };
    let mut found = Vec::new();
    let owner = old;
    for (name, old, new) in parts {
        let name = field_path("", owner, &name);
        found.extend(differences(old, new).into_iter().map(|(below, old, new)| {
            let dot = if below.is_empty() || below.starts_with('#') {
                ""
            } else {
                "."
            };
            (format!("{name}{dot}{below}"), old, new)
        }));
    }
    found
}
