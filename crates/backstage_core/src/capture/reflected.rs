//! The reflection route: exact copies, and a search of them for every `Entity`.

use std::any::TypeId;

use bevy::{
    ecs::reflect::ReflectMapEntities,
    prelude::*,
    reflect::{ReflectMut, ReflectRef, TypeInfo, TypeRegistry, VariantInfo},
};

/// A copy of a value: exact if its type allows, or else with defaults in its ignored fields.
pub(super) fn copy(value: &dyn Reflect, registry: &TypeRegistry) -> Option<Box<dyn Reflect>> {
    backstage_scene::reflection::copy(value.as_partial_reflect(), registry)
}

/// Writes the reflected fields of `saved` over those of `live`, and leaves its ignored ones.
pub(super) fn overwrite_fields(live: &mut dyn PartialReflect, saved: &dyn PartialReflect) {
    // `apply` would never shorten a list, so whatever can be replaced whole is.
    if let (Ok(exact), Some(live)) = (saved.reflect_clone(), live.try_as_reflect_mut())
        && live.set(exact).is_ok()
    {
        return;
    }
    match (live.reflect_mut(), saved.reflect_ref()) {
        (ReflectMut::Struct(live), ReflectRef::Struct(saved)) => {
            for (index, field) in saved.iter_fields().enumerate() {
                if let Some(live) = live.field_at_mut(index) {
                    overwrite_fields(live, field);
                }
            }
        }
        (ReflectMut::TupleStruct(live), ReflectRef::TupleStruct(saved)) => {
            for (index, field) in saved.iter_fields().enumerate() {
                if let Some(live) = live.field_mut(index) {
                    overwrite_fields(live, field);
                }
            }
        }
        // The type is reported as only partly restored whether or not this works.
        _ => drop(live.try_apply(saved)),
    }
}

/// Passes every `Entity` in a value through `mapper`, which must leave a mapped one as it is.
pub fn map_entities(
    value: &mut dyn Reflect,
    registry: &TypeRegistry,
    mapper: &mut dyn EntityMapper,
) {
    // These two reach ignored fields and opaque types, but only where the type asks for it.
    if let Some(registration) = registry.get(value.as_any().type_id()) {
        if let Some(component) = registration.data::<ReflectComponent>() {
            component.map_entities(value, mapper);
        } else if let Some(mapping) = registration.data::<ReflectMapEntities>() {
            mapping.map_entities(value.as_partial_reflect_mut(), mapper);
        }
    }
    walk(value.as_partial_reflect_mut(), mapper);
}

fn walk(value: &mut dyn PartialReflect, mapper: &mut dyn EntityMapper) {
    if let Some(entity) = value.try_downcast_mut::<Entity>() {
        *entity = mapper.get_mapped(*entity);
        return;
    }
    let info = value.get_represented_type_info();
    let is_worth_a_look = || may_hold_entity(info, &mut Vec::new());
    macro_rules! walk_parts {
        ($whole:ident, $count:ident, $part:ident) => {
            for index in 0..$whole.$count() {
                if let Some(part) = $whole.$part(index) {
                    walk(part, mapper);
                }
            }
        };
    }
    match value.reflect_mut() {
        ReflectMut::Struct(it) => walk_parts!(it, field_len, field_at_mut),
        ReflectMut::TupleStruct(it) => walk_parts!(it, field_len, field_mut),
        ReflectMut::Tuple(it) => walk_parts!(it, field_len, field_mut),
        ReflectMut::Enum(it) => walk_parts!(it, field_len, field_at_mut),
        ReflectMut::List(it) if is_worth_a_look() => walk_parts!(it, len, get_mut),
        ReflectMut::Array(it) if is_worth_a_look() => walk_parts!(it, len, get_mut),
        ReflectMut::Map(map) if is_worth_a_look() => {
            for (mut key, mut item) in map.drain() {
                walk(&mut *key, mapper);
                walk(&mut *item, mapper);
                map.insert_boxed(key, item);
            }
        }
        ReflectMut::Set(set) if is_worth_a_look() => {
            for mut item in set.drain() {
                walk(&mut *item, mapper);
                set.insert_boxed(item);
            }
        }
        _ => {}
    }
}

/// Spares the walk over a height map or a list of names.
fn may_hold_entity(info: Option<&TypeInfo>, seen: &mut Vec<TypeId>) -> bool {
    let Some(info) = info else {
        return true;
    };
    if info.is::<Entity>() {
        return true;
    }
    if seen.contains(&info.type_id()) {
        return false;
    }
    seen.push(info.type_id());
    let mut holds = |part| may_hold_entity(part, seen);
    match info {
        TypeInfo::Struct(it) => it.iter().any(|field| holds(field.type_info())),
        TypeInfo::TupleStruct(it) => it.iter().any(|field| holds(field.type_info())),
        TypeInfo::Tuple(it) => it.iter().any(|field| holds(field.type_info())),
        TypeInfo::Enum(it) => it.iter().any(|variant| match variant {
            VariantInfo::Struct(it) => it.iter().any(|field| holds(field.type_info())),
            VariantInfo::Tuple(it) => it.iter().any(|field| holds(field.type_info())),
            VariantInfo::Unit(_) => false,
        }),
        TypeInfo::List(it) => holds(it.item_info()),
        TypeInfo::Array(it) => holds(it.item_info()),
        TypeInfo::Map(it) => holds(it.key_info()) || holds(it.value_info()),
        // Bevy does not describe the items of a set.
        TypeInfo::Set(_) => true,
        TypeInfo::Opaque(_) => false,
    }
}
