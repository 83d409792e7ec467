//! Copying, comparing and assigning reflected values without the ways in which Bevy's own
//! `apply` and `to_dynamic` can panic or leave a list too long.

use std::collections::VecDeque;

pub use backstage_scene::reflection::equal;
use bevy::{
    prelude::*,
    reflect::{ReflectKind, ReflectMut, ReflectRef, TypeRegistry},
};

pub use backstage_scene::reflection::copy;

pub(crate) use backstage_scene::reflection::{is_finite, visit_leaves};

use crate::EditError;

pub(crate) fn copy_or_refuse(
    value: &dyn PartialReflect,
    types: &TypeRegistry,
) -> Result<Box<dyn Reflect>, EditError> {
    copy(value, types).ok_or_else(|| {
        let name = type_name(value);
        EditError::new(format!(
            "`{name}` is incomplete or cannot be copied; give every field, or add `#[reflect(Clone)]`"
        ))
    })
}

/// The short name of a value's type.
pub fn type_name(value: &dyn PartialReflect) -> &str {
    match value.get_represented_type_info() {
        Some(info) => info.type_path_table().short_path(),
        None => value.reflect_short_type_path(),
    }
}

/// What a file may hold of an edit's value: nothing of a runtime-only field.
pub(crate) fn storable(
    world: &World,
    entity: Entity,
    component: std::any::TypeId,
    path: &str,
    value: &dyn Reflect,
) -> Option<Box<dyn PartialReflect>> {
    use backstage_scene::reflection::{clear_runtime_only, is_runtime_only};
    let whole = world.get_reflect(entity, component);
    if whole.is_ok_and(|it| is_runtime_only(it.as_partial_reflect(), path)) {
        return None;
    }
    let types = world.resource::<AppTypeRegistry>().read();
    let mut value = copy(value.as_partial_reflect(), &types)?.into_partial_reflect();
    clear_runtime_only(&mut *value, &types);
    Some(value)
}

/// The field at a reflection path.
pub(crate) fn field<'a>(
    whole: &'a dyn Reflect,
    path: &str,
) -> Result<&'a dyn PartialReflect, EditError> {
    whole.reflect_path(path).map_err(|_| {
        let name = whole.reflect_short_type_path();
        let known = known_fields(deepest_match(whole, path));
        EditError::new(format!("`{name}` has no field `{path}`{known}"))
    })
}

/// An `authored` value with the field at `path` of the `new` live one, and with no other.
pub(crate) fn graft(
    mut authored: Box<dyn Reflect>,
    new: &dyn Reflect,
    path: &str,
    types: &TypeRegistry,
) -> Option<Box<dyn Reflect>> {
    let path = common_path(&*authored, new, path);
    let value = field(new, path).ok()?.try_as_reflect()?;
    set_field(&mut *authored, path, value, types).ok()?;
    Some(authored)
}

/// As much of `path` as means the same in both values. It ends at an enum that is of another variant
/// in `a` than in `b`, and at a list that lacks the item in `a`.
fn common_path<'p>(a: &dyn Reflect, b: &dyn Reflect, path: &'p str) -> &'p str {
    let variant = |whole: &dyn Reflect, path: &str| {
        Some(
            whole
                .reflect_path(path)
                .ok()?
                .reflect_ref()
                .as_enum()
                .ok()?
                .variant_index(),
        )
    };
    let ends = std::iter::once(0).chain(path.match_indices(['.', '[', '#']).map(|(end, _)| end));
    let mut common = "";
    for start in ends.chain([path.len()]).map(|end| &path[..end]) {
        if a.reflect_path(start).is_err() {
            break;
        }
        common = start;
        if variant(a, start) != variant(b, start) {
            break;
        }
    }
    common
}

/// The value at the longest start of `path` that exists.
fn deepest_match<'a>(whole: &'a dyn Reflect, path: &str) -> &'a dyn PartialReflect {
    (path.rmatch_indices(['.', '[']))
        .find_map(|(end, _)| whole.reflect_path(&path[..end]).ok())
        .unwrap_or(whole.as_partial_reflect())
}

/// The end of an error message that lists a struct's fields.
pub(crate) fn known_fields(value: &dyn PartialReflect) -> String {
    let ReflectRef::Struct(fields) = value.reflect_ref() else {
        return String::new();
    };
    let names: Vec<&str> = (0..fields.field_len())
        .filter_map(|i| fields.name_at(i))
        .collect();
    format!(
        "; the fields of `{}` are: {}",
        type_name(value),
        names.join(", ")
    )
}

/// Sets the field at a reflection path. On an error nothing has changed.
pub fn set_field(
    whole: &mut dyn Reflect,
    path: &str,
    value: &dyn Reflect,
    types: &TypeRegistry,
) -> Result<(), EditError> {
    let old = field(whole, path)?;
    if old.try_as_reflect().map(|it| it.as_any().type_id()) != Some(value.as_any().type_id()) {
        let (wanted, given) = (type_name(old), value.reflect_short_type_path());
        return Err(EditError::new(format!(
            "`{path}` is a `{wanted}`, not a `{given}`"
        )));
    }
    let value = copy_or_refuse(value.as_partial_reflect(), types)?;
    if let Ok(target) = whole.reflect_path_mut(path) {
        assign(target, value, types);
    }
    Ok(())
}

/// Sets a field of a component. Returns the path of all that this has changed, which may be more.
pub(crate) fn set_in_component<'p>(
    whole: &mut dyn Reflect,
    path: &'p str,
    value: &dyn Reflect,
    types: &TypeRegistry,
) -> Result<&'p str, EditError> {
    set_field(whole, path, value, types)?;
    let widened = keep_invariants(whole)?;
    Ok(widened.filter(|it| path.starts_with(it)).unwrap_or(path))
}

/// Structs are assigned field by field, which spares their `#[reflect(ignore)]` fields.
fn assign(target: &mut dyn PartialReflect, value: Box<dyn Reflect>, types: &TypeRegistry) {
    if assign_items(target, &*value, types).is_some() {
        return;
    }
    let copy_field = |field| copy(field, types);
    let fields: Option<Vec<_>> = match value.reflect_ref() {
        ReflectRef::Struct(value) => value.iter_fields().map(copy_field).collect(),
        ReflectRef::TupleStruct(value) => value.iter_fields().map(copy_field).collect(),
        _ => None,
    };
    let Some(fields) = fields else {
        if let Some(target) = target.try_as_reflect_mut() {
            // Fails only for another type, and the caller has compared them.
            let _ = target.set(value);
        }
        return;
    };
    for (index, field) in fields.into_iter().enumerate() {
        let slot = match target.reflect_mut() {
            ReflectMut::Struct(target) => target.field_at_mut(index),
            ReflectMut::TupleStruct(target) => target.field_mut(index),
            _ => None,
        };
        if let Some(slot) = slot {
            assign(slot, field, types);
        }
    }
}

/// A copy of a list or a map may lack the ignored fields of its items, so this keeps the items that
/// stay. None for any other value, and where a copy lacks nothing.
fn assign_items(
    target: &mut dyn PartialReflect,
    value: &dyn Reflect,
    types: &TypeRegistry,
) -> Option<()> {
    let is_collection = matches!(value.reflect_kind(), ReflectKind::List | ReflectKind::Map);
    if !is_collection || target.reflect_clone().is_ok() {
        return None;
    }
    match (target.reflect_mut(), value.reflect_ref()) {
        (ReflectMut::List(list), ReflectRef::List(new)) => {
            let new: Vec<_> = new
                .iter()
                .map(|it| copy(it, types))
                .collect::<Option<_>>()?;
            let mut old = VecDeque::from(list.drain());
            for item in new.into_iter().map(PartialReflect::into_partial_reflect) {
                let kept = old.iter().position(|it| equal(&**it, &*item));
                list.push(kept.and_then(|it| old.remove(it)).unwrap_or(item));
            }
        }
        (ReflectMut::Map(map), ReflectRef::Map(new)) => {
            let copied = |(key, item)| copy(key, types).zip(copy(item, types));
            let entries: Vec<_> = new.iter().map(copied).collect::<Option<_>>()?;
            map.retain(&mut |key, _| new.get(key).is_some());
            for (key, item) in entries {
                match map.get_mut(key.as_partial_reflect()) {
                    Some(slot) => assign(slot, item, types),
                    None => {
                        _ = map
                            .insert_boxed(key.into_partial_reflect(), item.into_partial_reflect())
                    }
                }
            }
        }
        _ => return None,
    }
    Some(())
}

/// Mends what setting one field of an engine type can break. Returns the path that now differs,
/// where that is more than the one that was set.
pub(crate) fn keep_invariants(whole: &mut dyn Reflect) -> Result<Option<&'static str>, EditError> {
    if let Some(name) = whole.downcast_mut::<Name>() {
        // It caches a hash of its text.
        *name = Name::new(name.as_str().to_owned());
        return Ok(Some(""));
    }
    if let Some(Transform { rotation, .. }) = whole.downcast_mut()
        && !rotation.is_normalized()
    {
        // `Transform::forward` and the like panic on any other in a debug build.
        let unit = Vec4::from(*rotation).try_normalize();
        *rotation =
            Quat::from_vec4(unit.ok_or_else(|| EditError::new("a rotation cannot be zero"))?);
        return Ok(Some("rotation"));
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[derive(Reflect, Default, Debug, PartialEq)]
    struct Bag {
        items: Vec<u32>,
        #[reflect(ignore)]
        cache: u32,
    }

    #[test]
    fn setting_a_whole_value_shortens_lists_and_spares_ignored_fields() {
        let mut types = TypeRegistry::new();
        types.register::<Bag>();
        let (items, cache) = (vec![1, 2, 3], 7);
        let mut bag = Bag { items, cache };
        let (items, cache) = (vec![9], 0);
        set_field(&mut bag, "", &Bag { items, cache }, &types).unwrap();
        assert_eq!((bag.items, bag.cache), (vec![9], 7));
    }

    #[test]
    fn the_items_that_stay_in_a_list_or_a_map_keep_their_ignored_fields() {
        let mut types = TypeRegistry::new();
        types.register::<Vec<Bag>>();
        types.register::<BTreeMap<u8, Bag>>();
        let bag = |item, cache| Bag {
            items: vec![item],
            cache,
        };
        let mut list = vec![bag(1, 11), bag(2, 22), bag(3, 33)];
        set_field(
            &mut list,
            "",
            &vec![bag(3, 0), bag(1, 0), bag(4, 0)],
            &types,
        )
        .unwrap();
        assert_eq!(list, [bag(3, 33), bag(1, 11), bag(4, 0)]);

        let mut map = BTreeMap::from([(1_u8, bag(1, 11)), (2, bag(2, 22))]);
        let new = BTreeMap::from([(2_u8, bag(5, 0)), (3, bag(3, 0))]);
        set_field(&mut map, "", &new, &types).unwrap();
        assert_eq!(Vec::from_iter(map), [(2, bag(5, 22)), (3, bag(3, 0))]);
    }

    #[test]
    fn a_wrong_path_or_type_is_explained() {
        let (types, mut transform) = (TypeRegistry::new(), Transform::IDENTITY);
        let mut error = |path, value: &dyn Reflect| {
            let error = set_field(&mut transform, path, value, &types).unwrap_err();
            error.to_string()
        };
        assert!(error("translation.w", &1.0_f32).ends_with("`Vec3` are: x, y, z"));
        assert_eq!(error("scale", &true), "`scale` is a `Vec3`, not a `bool`");
    }
}
