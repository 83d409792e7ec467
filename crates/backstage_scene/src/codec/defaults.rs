//! Default values and copies of reflected types.

use std::any::TypeId;

use bevy::{
    prelude::*,
    reflect::{
        DynamicArray, DynamicEnum, DynamicList, DynamicMap, DynamicSet, DynamicStruct,
        DynamicTuple, DynamicTupleStruct, DynamicVariant, NamedField, ReflectFromReflect, TypeInfo,
        TypeRegistry, UnnamedField, VariantInfo,
    },
};

use super::is_option;

/// The type's own `Default`.
pub(crate) fn declared(info: &TypeInfo, registry: &TypeRegistry) -> Option<Box<dyn Reflect>> {
    Some(
        registry
            .get_type_data::<ReflectDefault>(info.type_id())?
            .default(),
    )
}

/// A default that leaves no doubt: the type's own, or an empty option or collection.
pub(super) fn evident(
    info: &'static TypeInfo,
    registry: &TypeRegistry,
) -> Option<Box<dyn PartialReflect>> {
    if let Some(value) = declared(info, registry) {
        return Some(value.into_partial_reflect());
    }
    let empty: Box<dyn PartialReflect> = match info {
        TypeInfo::Enum(_) if is_option(info) => Box::new(DynamicEnum::new("None", ())),
        TypeInfo::List(_) => Box::new(DynamicList::default()),
        TypeInfo::Map(_) => Box::new(DynamicMap::default()),
        TypeInfo::Set(_) => Box::new(DynamicSet::default()),
        _ => return None,
    };
    Some(concrete(empty, info, registry))
}

/// Any value of the type, for somebody to edit.
pub(crate) fn invent(
    info: &'static TypeInfo,
    registry: &TypeRegistry,
) -> Option<Box<dyn PartialReflect>> {
    if let Some(value) = evident(info, registry) {
        return Some(value);
    }
    let named = |fields: std::slice::Iter<NamedField>| -> Option<DynamicStruct> {
        fields
            .map(|field| Some((field.name(), invent(field.type_info()?, registry)?)))
            .collect()
    };
    let unnamed = |fields: std::slice::Iter<UnnamedField>| -> Option<DynamicTuple> {
        fields
            .map(|field| invent(field.type_info()?, registry))
            .collect()
    };
    let value: Box<dyn PartialReflect> = match info {
        TypeInfo::Struct(info) => Box::new(named(info.iter())?),
        TypeInfo::TupleStruct(info) => Box::new(DynamicTupleStruct::from(unnamed(info.iter())?)),
        TypeInfo::Tuple(info) => Box::new(unnamed(info.iter())?),
        TypeInfo::Array(info) => {
            let items = (0..info.capacity()).map(|_| invent(info.item_info()?, registry));
            Box::new(items.collect::<Option<DynamicArray>>()?)
        }
        TypeInfo::Enum(info) => {
            let first = info.variant_at(0)?;
            let fields = match first {
                VariantInfo::Unit(_) => DynamicVariant::Unit,
                VariantInfo::Tuple(variant) => unnamed(variant.iter())?.into(),
                VariantInfo::Struct(variant) => named(variant.iter())?.into(),
            };
            Box::new(DynamicEnum::new(first.name(), fields))
        }
        _ if info.type_id() == TypeId::of::<Entity>() => Box::new(Entity::PLACEHOLDER),
        _ => return None,
    };
    Some(concrete(value, info, registry))
}

/// Turns a dynamic value into the type itself, if the registry knows how. Tuples and arrays stay
/// dynamic, and are converted with the value that holds them.
pub(super) fn concrete(
    value: Box<dyn PartialReflect>,
    info: &TypeInfo,
    registry: &TypeRegistry,
) -> Box<dyn PartialReflect> {
    convert(&*value, info.type_id(), registry).map_or(value, PartialReflect::into_partial_reflect)
}

fn convert(
    value: &dyn PartialReflect,
    id: TypeId,
    registry: &TypeRegistry,
) -> Option<Box<dyn Reflect>> {
    let registration = registry.get(id)?;
    if let Some(from_reflect) = registration.data::<ReflectFromReflect>() {
        return from_reflect.from_reflect(value);
    }
    let mut made = registration.data::<ReflectDefault>()?.default();
    made.try_apply(value).ok().map(|()| made)
}

pub(crate) fn copy(
    value: &dyn PartialReflect,
    registry: &TypeRegistry,
) -> Option<Box<dyn Reflect>> {
    let converted = || {
        convert(
            value,
            value.get_represented_type_info()?.type_id(),
            registry,
        )
    };
    value.reflect_clone().ok().or_else(converted)
}
