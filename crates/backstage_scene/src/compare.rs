//! Compares reflected values, also where `PartialEq` cannot.

use bevy::{prelude::*, reflect::ReflectRef};

/// Whether no difference can be found, which is also so of two NaNs.
pub fn is_same(a: &dyn PartialReflect, b: &dyn PartialReflect) -> bool {
    // `Debug` settles what `PartialEq` cannot: those NaNs, and opaque types without it.
    match a.reflect_partial_eq(b) {
        Some(true) => true,
        Some(false) if is_finite(a) => false,
        _ => match paired_fields(a, b) {
            Some(parts) => parts.into_iter().all(|(_, a, b)| is_same(a, b)),
            None => format!("{a:?}") == format!("{b:?}"),
        },
    }
}

/// A field's name, and its value on both sides.
pub type FieldPair<'a> = (String, &'a dyn PartialReflect, &'a dyn PartialReflect);

/// The fields of two values side by side, if they have the same ones.
pub fn paired_fields<'a>(
    a: &'a dyn PartialReflect,
    b: &'a dyn PartialReflect,
) -> Option<Vec<FieldPair<'a>>> {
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

/// Visits the parts of a value that reflection cannot look into.
pub fn visit_leaves(value: &dyn PartialReflect, visit: &mut dyn FnMut(&dyn PartialReflect)) {
    let below = |part| visit_leaves(part, visit);
    match value.reflect_ref() {
        ReflectRef::Struct(it) => it.iter_fields().for_each(below),
        ReflectRef::TupleStruct(it) => it.iter_fields().for_each(below),
        ReflectRef::Tuple(it) => it.iter_fields().for_each(below),
        ReflectRef::List(it) => it.iter().for_each(below),
        ReflectRef::Array(it) => it.iter().for_each(below),
        ReflectRef::Map(it) => it.iter().map(|(_, value)| value).for_each(below),
        ReflectRef::Enum(it) => it.iter_fields().map(|field| field.value()).for_each(below),
        _ => visit(value),
    }
}

/// Whether every number in a value is finite.
pub fn is_finite(value: &dyn PartialReflect) -> bool {
    let mut is_finite = true;
    visit_leaves(value, &mut |leaf| {
        is_finite &= leaf
            .try_downcast_ref::<f32>()
            .is_none_or(|it| it.is_finite())
            && leaf
                .try_downcast_ref::<f64>()
                .is_none_or(|it| it.is_finite());
    });
    is_finite
}
