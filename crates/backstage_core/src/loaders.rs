//! Which of Bevy's loaders reads a file, and the `.meta` files without which it would load otherwise.

use std::{io, path::Path, sync::Arc};

use bevy::{
    asset::{AssetPath, ErasedAssetLoader},
    prelude::*,
    tasks::futures::now_or_never,
};

use crate::asset_folder::{AssetFolder, write_atomically};

/// The loader that Bevy takes for a file without a `.meta`, if its extension is in lower case.
pub fn loader_for(world: &World, path: &str) -> Option<Arc<dyn ErasedAssetLoader>> {
    let path = AssetPath::from_path_buf(path.to_lowercase().into());
    now_or_never(world.resource::<AssetServer>().get_path_asset_loader(path))?.ok()
}

/// The default `.meta` of a file such as `SHIP.GLB`, of which Bevy loads no part without one.
pub fn needed_meta(world: &World, path: &str) -> Option<Vec<u8>> {
    let extension = Path::new(path).extension()?.to_str()?;
    let loader = loader_for(world, path).filter(|_| extension != extension.to_lowercase())?;
    Some([&loader.default_meta().serialize()[..], b"\n"].concat())
}

/// Lets the parts of a file load, by writing its [`needed_meta`] if it has no `.meta`.
pub fn name_loader(world: &World, path: &str) -> io::Result<()> {
    let file = (world.resource::<AssetFolder>()).locate(&format!("{path}.meta"));
    match needed_meta(world, path).filter(|_| file.symlink_metadata().is_err()) {
        Some(meta) => write_atomically(&file, &meta),
        None => Ok(()),
    }
}

/// Writes the settings that an asset was loaded with into its `.meta`, if it has none and they are
/// not the defaults. Otherwise a file that names it would get those. Returns whether it did.
pub fn keep_settings(world: &World, asset: &UntypedHandle) -> io::Result<bool> {
    let changed = || {
        let path = asset
            .path()
            .filter(|it| it.label().is_none() && it.source().as_str().is_none())?;
        let path = path.path().to_str()?;
        let file = world
            .resource::<AssetFolder>()
            .locate(&format!("{path}.meta"));
        let mut meta = loader_for(world, path)?.default_meta();
        let usual = meta.serialize();
        asset.meta_transform()?(&mut *meta);
        let text = meta.serialize();
        (text != usual && file.symlink_metadata().is_err()).then_some((file, text))
    };
    match changed() {
        Some((file, text)) => write_atomically(&file, &[&text[..], b"\n"].concat()).map(|()| true),
        None => Ok(false),
    }
}
