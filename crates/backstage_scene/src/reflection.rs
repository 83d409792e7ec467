//! What a tool needs to edit the values inside components: copies, fresh values, and asset handles.

use bevy::{
    prelude::*,
    reflect::{ReflectMut, ReflectRef, TypeInfo, TypeRegistry},
};

pub use crate::compare::{
    FieldPair, equal, is_finite, is_indivisible, is_same, paired_fields, visit_leaves,
};
pub use crate::runtime_only::{
    clear_runtime_only, differ_only_at_run_time, is_runtime_only, type_attributes,
};
use crate::{
    Problem, assets,
    codec::{
        defaults,
        handle::{self, HandleType},
    },
};

/// A concrete copy of a value, which may be a dynamic stand-in for its type.
pub fn copy(value: &dyn PartialReflect, types: &TypeRegistry) -> Option<Box<dyn Reflect>> {
    defaults::copy(value, types)
}

/// A field of a struct, a tuple or a variant, or an item of a list or an array.
pub fn part(value: &dyn PartialReflect, index: usize) -> Option<&dyn PartialReflect> {
    match value.reflect_ref() {
        ReflectRef::Struct(it) => it.field_at(index),
        ReflectRef::Enum(it) => it.field_at(index),
        ReflectRef::TupleStruct(it) => it.field(index),
        ReflectRef::Tuple(it) => it.field(index),
        ReflectRef::List(it) => it.get(index),
        ReflectRef::Array(it) => it.get(index),
        _ => None,
    }
}

/// The reflection path of the field `name` of the value at `path`. Bevy's paths cannot spell
/// `r#type`, so such a field goes by its index.
pub fn field_path(path: &str, owner: &dyn PartialReflect, name: &str) -> String {
    let name_at = |index| match owner.reflect_ref() {
        ReflectRef::Struct(it) => it.name_at(index),
        ReflectRef::Enum(it) => it.name_at(index),
        _ => None,
    };
    let plain = Some(name.trim_start_matches("r#"));
    match (0..)
        .map_while(name_at)
        .position(|it| it.strip_prefix("r#") == plain)
    {
        Some(index) => format!("{path}#{index}"),
        None if path.is_empty() => name.to_owned(),
        None => format!("{path}.{name}"),
    }
}

/// A [part], to be changed.
pub fn part_mut(value: &mut dyn PartialReflect, index: usize) -> Option<&mut dyn PartialReflect> {
    match value.reflect_mut() {
        ReflectMut::Struct(it) => it.field_at_mut(index),
        ReflectMut::Enum(it) => it.field_at_mut(index),
        ReflectMut::TupleStruct(it) => it.field_mut(index),
        ReflectMut::Tuple(it) => it.field_mut(index),
        ReflectMut::List(it) => it.get_mut(index),
        ReflectMut::Array(it) => it.get_mut(index),
        _ => None,
    }
}

/// A value of any reflected type to start editing from: its default, or one built from the
/// defaults of its fields.
pub fn invent(world: &World, info: &'static TypeInfo) -> Option<Box<dyn PartialReflect>> {
    defaults::invent(info, &world.get_resource::<AppTypeRegistry>()?.read())
}

/// Whether a type is a `Handle` of some asset.
pub fn is_handle(info: &'static TypeInfo) -> bool {
    HandleType::of(info).is_some()
}

/// The handle that a reflected value is, if it is one.
pub fn as_handle(value: &dyn PartialReflect) -> Option<UntypedHandle> {
    HandleType::of(value.get_represented_type_info()?)?.untyped(value)
}

/// Starts loading an asset, and returns a stand-in for a handle of the type `info`.
pub fn load_handle(
    world: &World,
    info: &'static TypeInfo,
    path: &str,
) -> Result<Box<dyn PartialReflect>, Problem> {
    let ty = HandleType::of(info)
        .ok_or_else(|| Problem::new(format!("`{}` is not a handle", info.type_path())))?;
    let path = handle::checked_path(path).map_err(Problem::new)?;
    let registry = world.resource::<AppTypeRegistry>().read();
    let loaded = assets::load::load(world, &registry, ty, path).map_err(Problem::new)?;
    let mut value = handle::reflected(loaded);
    value.set_represented_type(Some(info));
    Ok(Box::new(value))
}

/// A handle as a value of the type `info`, unless that is no handle for its kind of asset.
pub fn typed_handle(
    world: &World,
    info: &'static TypeInfo,
    handle: UntypedHandle,
) -> Option<Box<dyn Reflect>> {
    HandleType::of(info).filter(|it| it.asset.id() == handle.type_id())?;
    let mut value = handle::reflected(handle);
    value.set_represented_type(Some(info));
    copy(&value, &world.resource::<AppTypeRegistry>().read())
}
