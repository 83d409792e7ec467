//! Compares reflected values, also where `PartialEq` cannot.

use bevy::{
    prelude::*,
    reflect::{ReflectRef, TypeRegistry},
};

use crate::{
    opaque::compare_ranges,
    reflection::{as_handle, part},
};

/// Whether two values are known to be equal.
pub fn equal(a: &dyn PartialReflect, b: &dyn PartialReflect) -> bool {
    a.reflect_partial_eq(b) == Some(true)
}

/// Whether no difference can be found, which is also so of two NaNs.
pub fn is_same(a: &dyn PartialReflect, b: &dyn PartialReflect) -> bool {
    compare(a, b, None) != Some(false)
}

/// [The same](is_same), where a type that has no other means is compared by what it would store.
pub(crate) fn is_stored_alike(
    a: &dyn PartialReflect,
    b: &dyn PartialReflect,
    types: &TypeRegistry,
) -> bool {
    compare(a, b, Some(types)) != Some(false)
}

/// None if that cannot be told.
fn compare(
    a: &dyn PartialReflect,
    b: &dyn PartialReflect,
    types: Option<&TypeRegistry>,
) -> Option<bool> {
    let verdict = a.reflect_partial_eq(b);
    if verdict == Some(true) {
        return verdict;
    }
    if let Some((a, b)) = as_handle(a).zip(as_handle(b)) {
        return Some(a == b);
    }
    let pairs: Box<dyn Iterator<Item = _>> = match (a.reflect_ref(), b.reflect_ref()) {
        (ReflectRef::Opaque(_), _) => {
            return compare_opaque(a, b, verdict)
                .or_else(|| Some(serialized(a, types?)? == serialized(b, types?)?));
        }
        _ if a.reflect_kind() != b.reflect_kind() => return Some(false),
        (ReflectRef::Enum(a), ReflectRef::Enum(b)) if a.variant_name() != b.variant_name() => {
            return Some(false);
        }
        (ReflectRef::Set(a), ReflectRef::Set(b)) => {
            return Some(a.len() == b.len() && a.iter().all(|it| b.contains(it)));
        }
        (ReflectRef::Map(a), ReflectRef::Map(b)) if a.len() != b.len() => return Some(false),
        (ReflectRef::Map(a), ReflectRef::Map(b)) => {
            Box::new(a.iter().map(|(key, it)| (Some(it), b.get(key))))
        }
        _ => Box::new((0..).map(|it| (part(a, it), part(b, it)))),
    };
    let (mut is_doubtful, mut is_explained) = (false, false);
    for (a, b) in pairs.take_while(|(a, b)| a.is_some() || b.is_some()) {
        match a
            .zip(b)
            .filter(|(a, b)| !equal(*a, *b))
            .map(|(a, b)| compare(a, b, types))
        {
            None if a.is_some() && b.is_some() => {}
            None | Some(Some(false)) => return Some(false),
            Some(Some(true)) => is_explained = true,
            Some(None) => is_doubtful = true,
        }
    }
    // `PartialEq` also sees the fields that reflection does not, so only a part that misled it overrules it.
    if is_explained && !is_doubtful {
        Some(true)
    } else {
        verdict
    }
}

fn compare_opaque(
    a: &dyn PartialReflect,
    b: &dyn PartialReflect,
    verdict: Option<bool>,
) -> Option<bool> {
    if let Some(is_equal) = compare_ranges(a, b).or(verdict.filter(|_| is_finite(a))) {
        return Some(is_equal);
    }
    // `Debug` settles what is left, unless it is Bevy's stand-in, which only names the type.
    let (a, b) = (format!("{a:?}"), format!("{b:?}"));
    (a != b || !a.starts_with("Reflect(")).then_some(a == b)
}

fn serialized(value: &dyn PartialReflect, types: &TypeRegistry) -> Option<String> {
    let value = value.try_as_reflect()?;
    let serde = types.get_type_data::<ReflectSerialize>(value.as_any().type_id())?;
    ron::to_string(&*serde.get_serializable(value)).ok()
}

/// Whether a value's fields mean nothing one by one.
pub fn is_indivisible(value: &dyn PartialReflect) -> bool {
    value.represents::<Quat>()
        || value.represents::<Rot2>()
        || value.represents::<Dir2>()
        || value.represents::<Dir3>()
        || value.represents::<Color>()
        || as_handle(value).is_some()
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_nan_is_the_same_as_itself_wherever_it_is_and_hides_no_difference() {
        let value = |other: f32, items: usize| {
            let list = vec![Some(Vec2::new(f32::NAN, other)); items];
            BTreeMap::from([("key".to_owned(), (list, [f64::NAN]))])
        };
        assert!(is_same(&value(1.0, 2), &value(1.0, 2)));
        assert!(!is_same(&value(1.0, 2), &value(2.0, 2)));
        assert!(!is_same(&value(1.0, 2), &value(1.0, 3)));
        assert!(!is_same(&Some(f32::NAN), &None::<f32>));
    }

    #[test]
    fn ranges_and_ignored_fields_count() {
        #[derive(Reflect, PartialEq)]
        #[reflect(PartialEq)]
        struct Cached(u8, #[reflect(ignore)] u8);

        assert!(is_same(&Some(0.0_f32..1.0), &Some(0.0_f32..1.0)));
        assert!(!is_same(&Some(0.0_f32..1.0), &Some(0.0_f32..2.0)));
        assert!(!is_same(&(0..=1_u32,), &(0..=2_u32,)));
        assert!(!is_same(&Some(0..1_u8), &Some(0..2_u8)));
        assert!(!is_same(&Cached(1, 2), &Cached(1, 3)));
    }
}
