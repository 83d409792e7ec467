//! Loading by path for an asset type that is known only at run time.
//!
//! Outside an asset loader, Bevy gives a handle at once only to a caller that names the type.

use bevy::{
    asset::{AssetPath, ReflectHandle},
    image::TextureAtlasLayout,
    prelude::*,
    reflect::{FromType, TypeRegistry},
};

use crate::{SceneDocument, codec::handle::HandleType};

/// Type data of a `Handle<A>`, present only if `A` has been initialised as an asset.
#[derive(Clone)]
pub(crate) struct ReflectLoad(fn(&AssetServer, AssetPath<'static>) -> UntypedHandle);

impl<A: Asset> FromType<Handle<A>> for ReflectLoad {
    fn from_type() -> Self {
        Self(|server, path| server.load::<A>(path).untyped())
    }
}

pub(crate) fn register_loadable<A: Asset>(app: &mut App) {
    // Bevy panics when asked to load a type that was not initialised.
    if app.world().contains_resource::<Assets<A>>() {
        app.register_type::<Handle<A>>()
            .register_type_data::<Handle<A>, ReflectLoad>();
    }
}

/// Bevy panics on loading a type that is not initialised as an asset. These two prove that it is.
pub(crate) fn is_initialised(registry: &TypeRegistry, ty: HandleType) -> bool {
    (registry.get(ty.handle))
        .is_some_and(|it| it.contains::<ReflectLoad>() || it.contains::<ReflectHandle>())
}

pub(crate) fn register_engine_assets(app: &mut App) {
    register_loadable::<DynamicScene>(app);
    register_loadable::<Image>(app);
    register_loadable::<Mesh>(app);
    register_loadable::<Scene>(app);
    register_loadable::<SceneDocument>(app);
    register_loadable::<TextureAtlasLayout>(app);
}

pub(crate) fn load(
    world: &World,
    registry: &TypeRegistry,
    ty: HandleType,
    path: AssetPath<'static>,
) -> Result<UntypedHandle, String> {
    let server = world
        .get_resource::<AssetServer>()
        .ok_or("there is no `AssetServer` to load it")?;
    if let Some(ReflectLoad(load)) = registry.get_type_data(ty.handle) {
        return Ok(load(server, path));
    }
    // The document's loader has asked for it, unless the text did not come through the loader.
    if let Some(handle) = server.get_path_and_type_id_handle(&path, ty.asset.id()) {
        return Ok(handle);
    }
    let name = ty.asset.short_path();
    if cfg!(target_family = "wasm") {
        return Err(format!(
            "`{path}` is not loaded; call `app.register_scene_asset::<{name}>()`"
        ));
    }
    match bevy::tasks::block_on(server.load_untyped_async(&path)) {
        Ok(handle) if handle.type_id() == ty.asset.id() => Ok(handle),
        Ok(_) => Err(format!("`{path}` is not a `{name}`")),
        Err(error) => Err(format!("`{path}` cannot be loaded: {error}")),
    }
}
