//! Assets without a path, which are stored in the scene file.

use std::any::TypeId;

use backstage_format::{Reference, SceneText, Value};
use bevy::{
    asset::{ReflectAsset, UntypedAssetId},
    platform::collections::HashMap,
    prelude::*,
    reflect::{ReflectFromReflect, TypeInfo, TypeRegistry, Typed},
};

use super::{
    mesh::{VERTICES, Vertices},
    shape::{Shape, add_shape, recipe},
};
use crate::{
    codec::{
        encode::{Namer, encode},
        handle::HandleType,
    },
    engine,
};

/// Which live asset stands for which embedded one, in one spawned scene.
#[derive(Clone, Default)]
pub(crate) struct EmbeddedHandles {
    /// Strong handles, so that a record put back by an undo gets the same asset again.
    by_id: HashMap<String, UntypedHandle>,
    ids: HashMap<UntypedAssetId, String>,
    /// The assets that were built from an earlier text. The history, or an entity that Stop or an
    /// undo has brought back, may still have one.
    former: HashMap<UntypedAssetId, String>,
}

impl EmbeddedHandles {
    pub fn handle(&self, id: &str) -> Option<UntypedHandle> {
        self.by_id.get(id).cloned()
    }

    pub fn id(&self, handle: &UntypedHandle) -> Option<String> {
        self.ids.get(&handle.id()).cloned()
    }

    /// The id that an asset stands for, or once did.
    pub fn origin(&self, handle: &UntypedHandle) -> Option<String> {
        self.id(handle)
            .or_else(|| self.former.get(&handle.id()).cloned())
    }

    pub fn link(&mut self, id: String, handle: UntypedHandle) {
        self.ids.insert(handle.id(), id.clone());
        self.by_id.entry(id).or_insert(handle);
    }

    /// Those that are also right for `new`, a later text of the file `old`.
    pub fn carried_over(&self, old: &SceneText, new: &SceneText) -> Self {
        let mut kept = self.clone();
        kept.by_id.retain(|id, _| is_unchanged(old, new, id, 0));
        // An asset that was built from other text no longer stands for this id.
        let outdated = (kept.ids)
            .extract_if(|_, id| new.asset(id).is_some() && !is_unchanged(old, new, id, 0));
        kept.former.extend(outdated);
        kept
    }

    /// Makes the next spawn build its assets anew, since the game may have changed these. They keep
    /// their ids, as an editor's history may still hold them.
    pub fn release(&mut self) {
        self.by_id.clear();
    }
}

/// Whether an embedded asset, and those that it uses, read the same in both texts.
pub(crate) fn is_unchanged(old: &SceneText, new: &SceneText, id: &str, depth: usize) -> bool {
    let (Some(before), Some(after)) = (old.asset(id), new.asset(id)) else {
        return old.asset(id).is_none() && new.asset(id).is_none();
    };
    (before.type_name(), before.value()) == (after.type_name(), after.value())
        && depth < crate::resolve::MAX_ASSET_CHAIN
        && (Reference::Asset.ids(after.value()).iter())
            .all(|it| is_unchanged(old, new, it, depth + 1))
}

fn reflect_asset<'r>(
    world: &World,
    registry: &'r TypeRegistry,
    ty: HandleType,
) -> Result<(&'r ReflectAsset, &'static TypeInfo), String> {
    let initialised = |asset: &&ReflectAsset| {
        let id = world
            .components()
            .get_valid_resource_id(asset.assets_resource_type_id());
        id.is_some_and(|id| world.contains_resource_by_id(id))
    };
    let asset = registry.get_type_data(ty.asset.id()).filter(initialised);
    asset.zip(registry.get_type_info(ty.asset.id())).ok_or_else(|| {
        let name = ty.asset.short_path();
        format!("a `{name}` is not a reflected asset; load it from a file, or call `app.register_asset_reflect::<{name}>()`")
    })
}

fn is_mesh(ty: HandleType) -> bool {
    ty.asset.id() == TypeId::of::<Mesh>()
}

/// The type to read the text of an embedded asset as.
pub(crate) fn stored_type(
    world: &World,
    registry: &TypeRegistry,
    ty: HandleType,
    value: &Value,
) -> Result<&'static TypeInfo, String> {
    match (is_mesh(ty), value.name()) {
        (true, VERTICES) => Ok(Vertices::type_info()),
        (true, _) => Ok(Shape::type_info()),
        (false, _) => reflect_asset(world, registry, ty).map(|(_, info)| info),
    }
}

/// Adds the asset for a value of its [`stored_type`].
pub(crate) fn add(
    world: &mut World,
    registry: &TypeRegistry,
    ty: HandleType,
    value: Box<dyn Reflect>,
) -> Result<UntypedHandle, String> {
    if !is_mesh(ty) {
        let (asset, _) = reflect_asset(world, registry, ty)?;
        return Ok(asset.add(world, value.as_partial_reflect()));
    }
    let mut meshes = world
        .get_resource_mut::<Assets<Mesh>>()
        .ok_or("this app has no meshes; add `MeshPlugin`")?;
    let handle = match value.take::<Vertices>() {
        Ok(vertices) => Some(meshes.add(vertices.into_mesh()?)),
        Err(value) => value
            .downcast_ref()
            .and_then(|&shape| add_shape(world, shape)),
    };
    Ok(handle
        .ok_or("a shape cannot have a negative size")?
        .untyped())
}

/// The text that stores a live asset.
pub(crate) fn write(
    world: &World,
    registry: &TypeRegistry,
    ty: HandleType,
    handle: &UntypedHandle,
    namer: &mut dyn Namer,
) -> Result<String, String> {
    let name = ty.asset.short_path();
    let missing = || format!("its `{name}` has no path, and is not in `Assets<{name}>`");
    if let Ok(id) = handle.id().try_typed::<Mesh>() {
        let meshes = world.get_resource::<Assets<Mesh>>();
        let mesh = meshes
            .and_then(|meshes| meshes.get(id))
            .ok_or_else(missing)?;
        return match recipe(world, id, mesh) {
            Some(shape) => encode(&shape, registry, namer),
            None => Ok(VERTICES.to_owned() + &encode(&Vertices::of(mesh)?, registry, namer)?),
        };
    }
    if ty.asset.id() == TypeId::of::<Image>() {
        return Err(
            "an image made in code cannot be embedded; save it as a file in the asset folder"
                .to_owned(),
        );
    }
    let (asset, _) = reflect_asset(world, registry, ty)?;
    let value = asset.get(world, handle.id()).ok_or_else(missing)?;
    if engine::owns(ty.asset.path()) && has_hidden_settings(value, registry) {
        return Err(format!(
            "its `{name}` sets a field that Bevy does not reflect, such as `cull_mode`; load it from a file"
        ));
    }
    encode(value.as_partial_reflect(), registry, namer)
        .map_err(|why| format!("in its `{name}`, {why}"))
}

/// Whether a copy made through reflection differs. Only `Debug` shows the fields that it skips.
fn has_hidden_settings(value: &dyn Reflect, registry: &TypeRegistry) -> bool {
    (registry.get_type_data::<ReflectFromReflect>(value.as_any().type_id()))
        .and_then(|from_reflect| from_reflect.from_reflect(value.as_partial_reflect()))
        .is_some_and(|copy| format!("{copy:?}") != format!("{value:?}"))
}
