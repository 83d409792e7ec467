//! Finds the fields in which two values of one type differ.

use backstage_scene::reflection::as_handle;
use bevy::{prelude::*, reflect::ReflectRef};

/// Whether no difference can be found, which is also so of two NaNs.
pub(crate) fn is_same(a: &dyn PartialReflect, b: &dyn PartialReflect) -> bool {
    // `Debug` settles what `PartialEq` cannot: those NaNs, and opaque types without it.
    match a.reflect_partial_eq(b) {
        Some(true) => true,
        Some(false) if crate::values::is_finite(a) => false,
        _ => match parts(a, b) {
            Some(parts) => parts.into_iter().all(|(_, a, b)| is_same(a, b)),
            None => format!("{a:?}") == format!("{b:?}"),
        },
    }
}

type Pair<'a> = (String, &'a dyn PartialReflect, &'a dyn PartialReflect);

/// The fields of two values side by side, if they have the same ones.
fn parts<'a>(a: &'a dyn PartialReflect, b: &'a dyn PartialReflect) -> Option<Vec<Pair<'a>>> {
    let name = |name: Option<&str>, index: usize| name.map_or(index.to_string(), String::from);
    match (a.reflect_ref(), b.reflect_ref()) {
        (ReflectRef::Struct(a), ReflectRef::Struct(b)) => (0..a.field_len())
            .map(|it| Some((name(a.name_at(it), it), a.field_at(it)?, b.field_at(it)?)))
            .collect(),
        (ReflectRef::TupleStruct(a), ReflectRef::TupleStruct(b)) => (0..a.field_len())
            .map(|it| Some((it.to_string(), a.field(it)?, b.field(it)?)))
            .collect(),
        (ReflectRef::Tuple(a), ReflectRef::Tuple(b)) => (0..a.field_len())
            .map(|it| Some((it.to_string(), a.field(it)?, b.field(it)?)))
            .collect(),
        (ReflectRef::Enum(a), ReflectRef::Enum(b)) if a.variant_index() == b.variant_index() => (0
            ..a.field_len())
            .map(|it| Some((name(a.name_at(it), it), a.field_at(it)?, b.field_at(it)?)))
            .collect(),
        _ => None,
    }
}

/// Values whose fields mean nothing one by one.
fn is_indivisible(value: &dyn PartialReflect) -> bool {
    let is_option = value.reflect_type_path().starts_with("core::option::");
    let is_wrapper = match value.reflect_ref() {
        ReflectRef::TupleStruct(it) if it.field_len() == 1 => {
            (it.field(0)).is_some_and(|it| is_indivisible(it) || parts(it, it).is_none())
        }
        _ => false,
    };
    is_option
        || is_wrapper
        || value.represents::<Name>()
        || value.represents::<Quat>()
        || value.represents::<Rot2>()
        || value.represents::<Dir2>()
        || value.represents::<Dir3>()
        || value.represents::<Color>()
        || value.represents::<Val>()
        || as_handle(value).is_some()
}

/// The smallest parts that differ, each with its reflection path. That is empty for the whole.
pub(super) fn differences<'a>(
    old: &'a dyn PartialReflect,
    new: &'a dyn PartialReflect,
) -> Vec<Pair<'a>> {
    if is_same(old, new) {
        return Vec::new();
    }
    let Some(parts) = parts(old, new).filter(|_| !is_indivisible(old)) else {
        return vec![(String::new(), old, new)];
    };
    let mut found = Vec::new();
    for (name, old, new) in parts {
        found.extend(differences(old, new).into_iter().map(|(below, old, new)| {
            let dot = if below.is_empty() { "" } else { "." };
            (format!("{name}{dot}{below}"), old, new)
        }));
    }
    found
}
