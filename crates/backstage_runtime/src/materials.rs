//! `*.material.ron` files for Bevy's own materials.

pub use backstage_format::files::MATERIAL_EXTENSION;
use bevy::prelude::*;

pub(crate) struct MaterialFilesPlugin;

impl MaterialFilesPlugin {
    #[cfg(any(feature = "2d", feature = "3d"))]
    fn register<M: backstage_scene::FileAsset>(app: &mut App) {
        // A headless server has no renderer, and should not get half of one.
        if app.world().contains_resource::<Assets<M>>() {
            backstage_scene::SceneFileAppExt::register_asset_file::<M>(app, MATERIAL_EXTENSION);
        }
    }
}

impl Plugin for MaterialFilesPlugin {
    fn build(&self, _app: &mut App) {
        #[cfg(feature = "2d")]
        Self::register::<ColorMaterial>(_app);
        // Last, so that it is the one for a load that names no type.
        #[cfg(feature = "3d")]
        Self::register::<StandardMaterial>(_app);
    }

    fn is_unique(&self) -> bool {
        false
    }
}
