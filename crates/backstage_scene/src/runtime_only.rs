//! Fields and entities that no file holds.

use bevy::{
    prelude::*,
    reflect::{
        ReflectMut, ReflectRef, TypeInfo, TypeRegistry, VariantInfo, attributes::CustomAttributes,
    },
};

use crate::{
    codec::defaults,
    compare::is_stored_alike,
    engine,
    reflection::{part, part_mut},
};

/// Keeps a field out of every file: `#[reflect(@RuntimeOnly)]`. It loads with its default.
///
/// The inspector still shows and edits it. On the type of a component it keeps the whole component
/// out, which is then shown among the computed ones.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuntimeOnly;

/// The attributes on a type itself.
pub fn type_attributes(info: &TypeInfo) -> Option<&CustomAttributes> {
    match info {
        TypeInfo::Struct(it) => Some(it.custom_attributes()),
        TypeInfo::TupleStruct(it) => Some(it.custom_attributes()),
        TypeInfo::Enum(it) => Some(it.custom_attributes()),
        _ => None,
    }
}

/// Whether the field of `owner` with this index is [`RuntimeOnly`], or is one that Bevy computes.
pub(crate) fn is_marked(owner: &dyn PartialReflect, index: usize) -> bool {
    let attributes = || match owner.get_represented_type_info()? {
        TypeInfo::Struct(it) => Some(it.field_at(index)?.custom_attributes()),
        TypeInfo::TupleStruct(it) => Some(it.field_at(index)?.custom_attributes()),
        TypeInfo::Enum(it) => {
            match it.variant(owner.reflect_ref().as_enum().ok()?.variant_name())? {
                VariantInfo::Struct(it) => Some(it.field_at(index)?.custom_attributes()),
                VariantInfo::Tuple(it) => Some(it.field_at(index)?.custom_attributes()),
                VariantInfo::Unit(_) => None,
            }
        }
        _ => None,
    };
    let is_computed = |info: &TypeInfo| {
        let field = info.as_struct().ok().and_then(|it| it.field_at(index));
        field.is_some_and(|it| engine::computes(info, it.name()))
    };
    attributes().is_some_and(CustomAttributes::contains::<RuntimeOnly>)
        || owner.get_represented_type_info().is_some_and(is_computed)
}

/// Whether a reflection path leads to a [`RuntimeOnly`] field, or through one.
pub fn is_runtime_only(whole: &dyn PartialReflect, path: &str) -> bool {
    let mut owner = whole;
    for step in path.split(['.', '[', ']', '#']).filter(|it| !it.is_empty()) {
        let index = step.parse().ok().or_else(|| match owner.reflect_ref() {
            ReflectRef::Struct(it) => (0..it.field_len()).find(|at| it.name_at(*at) == Some(step)),
            ReflectRef::Enum(it) => it.index_of(step),
            _ => None,
        });
        match index.and_then(|index| Some((index, part(owner, index)?))) {
            Some((index, _)) if is_marked(owner, index) => return true,
            Some((_, inner)) => owner = inner,
            None => return false,
        }
    }
    false
}

/// What a marked field is after loading.
pub(crate) fn initial(
    owner: &dyn PartialReflect,
    index: usize,
    types: &TypeRegistry,
) -> Option<Box<dyn Reflect>> {
    // An enum's default may be of another variant.
    let of_owner = (owner.get_represented_type_info())
        .filter(|it| it.as_enum().is_err())
        .and_then(|it| defaults::declared(it, types))
        .and_then(|it| defaults::copy(part(it.as_partial_reflect(), index)?, types));
    of_owner.or_else(|| {
        let info = part(owner, index)?.get_represented_type_info()?;
        defaults::copy(&*defaults::invent(info, types)?, types)
    })
}

/// Gives every [`RuntimeOnly`] field in a value what it is after loading. Returns whether there is any.
pub fn clear_runtime_only(value: &mut dyn PartialReflect, types: &TypeRegistry) -> bool {
    let mut has_any = false;
    if let ReflectMut::Map(map) = value.reflect_mut() {
        map.retain(&mut |_, item| {
            has_any |= clear_runtime_only(item, types);
            true
        });
    }
    for index in 0.. {
        let fresh = is_marked(value, index).then(|| initial(value, index, types));
        let Some(slot) = part_mut(value, index) else {
            break;
        };
        has_any |= fresh.is_some() || clear_runtime_only(slot, types);
        if let Some((slot, fresh)) = slot.try_as_reflect_mut().zip(fresh.flatten()) {
            // Fails only for another type.
            let _ = slot.set(fresh);
        }
    }
    has_any
}

/// Whether two values that are not equal differ only in [`RuntimeOnly`] fields.
pub fn differ_only_at_run_time(
    a: &dyn PartialReflect,
    b: &dyn PartialReflect,
    types: &TypeRegistry,
) -> bool {
    let cleared = |value| {
        let mut copy = defaults::copy(value, types)?.into_partial_reflect();
        clear_runtime_only(&mut *copy, types).then_some(copy)
    };
    cleared(a).is_some_and(|a| cleared(b).is_some_and(|b| is_stored_alike(&*a, &*b, types)))
}

/// Marks an entity that a plugin makes and removes for its own work. An editor does not list, save
/// or restore it.
#[derive(Component, Clone, Copy, Debug)]
pub struct Scaffolding {
    /// The entity that it works for. A view that leaves out that one leaves out this too.
    pub owner: Entity,
}
