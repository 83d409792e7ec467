//! Estimates how much memory a copy keeps alive.

use std::{borrow::Cow, path::PathBuf, sync::Arc};

use backstage_scene::reflection::as_handle;
use bevy::{
    asset::UntypedAssetId,
    ecs::{
        change_detection::ComponentTicks,
        component::{ComponentId, ComponentInfo},
    },
    mesh::Indices,
    prelude::*,
    reflect::ReflectRef,
};

/// An entity's place in the world's tables, in the vault's, and in the table of ids.
pub(super) const BYTES_PER_ENTITY: usize = 128;

/// The bytes of a value, with its lists and strings, and its share of the meshes and images that
/// its handles keep loaded. What reflection cannot see behind a pointer is left out.
pub fn bytes_of(world: &World, value: &dyn PartialReflect) -> usize {
    size_of_val(value) + bytes_behind(world, value)
}

fn bytes_behind(world: &World, value: &dyn PartialReflect) -> usize {
    let behind = |it| bytes_behind(world, it);
    let whole = |it| bytes_of(world, it);
    match value.reflect_ref() {
        ReflectRef::Struct(it) => it.iter_fields().map(behind).sum(),
        ReflectRef::TupleStruct(it) => it.iter_fields().map(behind).sum(),
        ReflectRef::Tuple(it) => it.iter_fields().map(behind).sum(),
        ReflectRef::Array(it) => it.iter().map(behind).sum(),
        ReflectRef::Enum(it) => match as_handle(value) {
            Some(handle) => share_of_asset(world, &handle).unwrap_or(0),
            None => it.iter_fields().map(|it| behind(it.value())).sum(),
        },
        ReflectRef::List(list) => match list.get(0) {
            // Pixels and heights come by the million.
            Some(it) if it.reflect_ref().as_opaque().is_ok() && text_bytes(it).is_none() => {
                list.len() * size_of_val(it)
            }
            _ => list.iter().map(whole).sum(),
        },
        ReflectRef::Map(it) => it.iter().map(|(key, it)| whole(key) + whole(it)).sum(),
        ReflectRef::Set(it) => it.iter().map(whole).sum(),
        _ => text_bytes(value).unwrap_or(0),
    }
}

fn text_bytes(value: &dyn PartialReflect) -> Option<usize> {
    (value.try_downcast_ref().map(String::len))
        .or_else(|| Some(value.try_downcast_ref::<Cow<'static, str>>()?.len()))
        .or_else(|| Some(value.try_downcast_ref::<PathBuf>()?.as_os_str().len()))
}

/// An asset's size, divided among the handles to it.
fn share_of_asset(world: &World, handle: &UntypedHandle) -> Option<usize> {
    let UntypedHandle::Strong(shared) = handle else {
        return None;
    };
    // `handle` is a clone, made to look at it.
    Some(bytes_of_bulk(world, handle.id())? / (Arc::strong_count(shared) - 1).max(1))
}

/// The bytes of an image's pixels or a mesh's vertices, if they are in main memory.
pub fn bytes_of_bulk(world: &World, id: UntypedAssetId) -> Option<usize> {
    if let Ok(id) = id.try_typed::<Image>() {
        let image = world.get_resource::<Assets<Image>>()?.get(id)?;
        return Some(image.data.as_ref()?.len());
    }
    let mesh = (world.get_resource::<Assets<Mesh>>()?).get(id.try_typed::<Mesh>().ok()?)?;
    let attributes = mesh.try_attributes().ok()?;
    let vertices: usize = attributes.map(|(_, it)| it.get_bytes().len()).sum();
    Some(vertices + mesh.try_indices().map_or(0, Indices::len) * size_of::<u32>())
}

/// The bytes that a copy of the `wanted` components of these entities would hold.
pub(super) fn bytes_of_entities(
    world: &World,
    entities: &[Entity],
    wanted: impl Fn(ComponentId) -> bool,
) -> usize {
    let mut bytes = entities.len() * BYTES_PER_ENTITY;
    for &entity in entities {
        let components = world.inspect_entity(entity).into_iter().flatten();
        for info in components.filter(|it| wanted(it.id())) {
            bytes += size_of::<ComponentTicks>() + bytes_of_component(world, entity, info);
        }
    }
    bytes
}

pub(super) fn bytes_of_component(world: &World, entity: Entity, info: &ComponentInfo) -> usize {
    // Without drop glue it owns nothing beyond itself.
    let type_id = info.type_id().filter(|_| info.drop().is_some());
    let value = type_id.and_then(|it| world.get_reflect(entity, it).ok());
    info.layout().size() + value.map_or(0, |it| bytes_behind(world, it.as_partial_reflect()))
}
