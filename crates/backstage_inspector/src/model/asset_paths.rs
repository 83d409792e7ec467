//! Which paths give an asset of a type.

use std::path::Path;

use backstage_core::{
    asset_folder::{AssetFolder, split_label},
    loaders::{loader_for, name_loader},
};
use backstage_scene::{AssetFileType, SharedFiles};
use bevy::{asset::ReflectAsset, prelude::*, reflect::Type, tasks::futures::now_or_never};

fn is_model(file: &str) -> bool {
    let extension = Path::new(file).extension();
    extension.is_some_and(|it| it.eq_ignore_ascii_case("glb") || it.eq_ignore_ascii_case("gltf"))
}

/// Several types can share an extension, as materials do. Such a file says which it holds.
fn holds_another_type(world: &World, asset: Type, file: &str) -> bool {
    let types = world.resource::<AppTypeRegistry>();
    let is_file_asset = types
        .read()
        .get_type_data::<AssetFileType>(asset.id())
        .is_some();
    let held = || AssetFileType::of(world, &SharedFiles::text(world, file).ok()?).ok();
    is_file_asset && held().is_some_and(|it| it.info.type_id() != asset.id())
}

/// Whether a file loads as an asset of this type, if any loader can tell.
fn suits(world: &World, asset: Type, file: &str) -> Option<bool> {
    let server = world.resource::<AssetServer>();
    // A loader that is announced and never registered would be awaited for ever.
    let own =
        now_or_never(server.get_asset_loader_with_asset_type_id(asset.id())).and_then(Result::ok);
    let lowercase = file.to_lowercase();
    let has_extension = |it: &&str| {
        lowercase
            .strip_suffix(it)
            .is_some_and(|it| it.ends_with('.'))
    };
    if own.is_some_and(|it| it.extensions().iter().any(has_extension)) {
        return Some(!holds_another_type(world, asset, file));
    }
    Some(loader_for(world, file)?.asset_type_id() == asset.id())
}

/// The asset path for what the user has typed or dropped, or why it is no such asset.
pub(crate) fn check(world: &World, asset: Type, typed: &str) -> Result<String, String> {
    let folder = world.resource::<AssetFolder>();
    let (file, label) = split_label(typed);
    let file = folder.clean(file).map_err(|it| it.to_string())?;
    if !folder.locate(&file).is_file() {
        return Err(format!("The asset folder has no file `{file}`"));
    }
    if label.is_some() || (asset.is::<Scene>() && is_model(&file)) {
        name_loader(world, &file).map_err(|it| format!("`{file}` needs a `.meta`: {it}"))?;
    }
    match label {
        // A whole glTF file is no scene, but its first scene is what anyone means.
        None if asset.is::<Scene>() && is_model(&file) => Ok(format!("{file}#Scene0")),
        None if suits(world, asset, &file) == Some(false) => Err(format!(
            "`{file}` does not load as the `{}` that this field takes",
            asset.short_path()
        )),
        None => Ok(file),
        Some(label) => Ok(format!("{file}#{label}")),
    }
}

/// The files in the asset folder that load as this type, and the parts of loaded files that are one.
pub(crate) fn all(world: &World, asset: Type) -> Vec<String> {
    let server = world.resource::<AssetServer>();
    let offer = |file: String| match asset.is::<Scene>() && is_model(&file) {
        true => Some(format!("{file}#Scene0")),
        false => (suits(world, asset, &file) == Some(true)).then_some(file),
    };
    let mut paths: Vec<_> = world
        .resource::<AssetFolder>()
        .files()
        .into_iter()
        .filter_map(offer)
        .collect();
    let types = world.resource::<AppTypeRegistry>().read();
    let loaded = (types.get_type_data::<ReflectAsset>(asset.id()))
        .filter(|it| {
            world
                .components()
                .get_valid_resource_id(it.assets_resource_type_id())
                .is_some_and(|it| world.contains_resource_by_id(it))
        })
        .into_iter()
        .flat_map(|it| it.ids(world));
    let of_files = loaded
        .filter_map(|id| server.get_path(id))
        .filter(|it| it.source().as_str().is_none());
    paths.extend(of_files.map(|it| it.to_string().replace('\\', "/")));
    paths.sort_by_cached_key(|it| (it.to_lowercase(), it.clone()));
    paths.dedup();
    paths
}
