//! New files: from a template, as a duplicate, or from outside the asset folder. None replaces another.

use std::{
    collections::BTreeSet,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use backstage_core::{action::ActionError, asset_folder::AssetFolder, notices::Notices};
use backstage_ui::AssetKinds;
use backstage_undo::Documents;
use bevy::prelude::*;
use percent_encoding::percent_decode_str;

use super::moving::meta_of;
use crate::{
    index::AssetIndex,
    kinds::{self, join, label_of},
    parts,
};

/// `wanted`, or if that is taken, the first free path with a number after its stem.
pub(crate) fn free_name(world: &World, wanted: &str) -> Result<String, ActionError> {
    let wanted = world
        .resource::<AssetFolder>()
        .clean(wanted)
        .map_err(ActionError::failed)?;
    let (stem, ending) = world.resource::<AssetKinds>().split(&wanted);
    let numbered = stem
        .rsplit_once(' ')
        .filter(|(_, number)| number.parse::<u16>().is_ok());
    let stem = numbered.map_or(stem, |(stem, _)| stem);
    Documents::free_path(world, &wanted).or_else(|_| Documents::free_path_like(world, stem, ending))
}

/// The file is there whole or not at all.
pub(super) fn write_new(file: &Path, mut contents: impl Read) -> io::Result<()> {
    let folder = file.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut temporary = tempfile::Builder::new()
        .prefix(".saving-")
        .make_in(folder, |it| fs::File::create_new(it))?;
    io::copy(&mut contents, temporary.as_file_mut())?;
    temporary.as_file().sync_all()?;
    temporary
        .persist_noclobber(file)
        .map(drop)
        .map_err(|it| it.error)
}

/// Copies a file, or a folder without the links to folders in it.
fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return write_new(to, fs::File::open(from)?);
    }
    let items = fs::read_dir(from)?.collect::<Result<Vec<_>, _>>()?;
    fs::create_dir_all(to)?;
    for item in items {
        if item.file_type()?.is_dir() || item.path().is_file() {
            copy_tree(&item.path(), &to.join(item.file_name()))?;
        }
    }
    Ok(())
}

/// Copies a file with its `.meta`, or a folder, to a free path like `wanted`, and returns that.
pub(super) fn copy(world: &mut World, from: &Path, wanted: &str) -> Result<String, ActionError> {
    let (folder, path) = (world.resource::<AssetFolder>(), free_name(world, wanted)?);
    let (to, meta) = (folder.locate(&path), from.with_added_extension("meta"));
    let refuse =
        |why: String| ActionError::failed(format!("cannot copy `{}`: {why}", from.display()));
    let real = from.canonicalize().map_err(|it| refuse(it.to_string()))?;
    if to
        .ancestors()
        .filter_map(|it| it.canonicalize().ok())
        .any(|it| it == real)
    {
        return Err(refuse("a folder cannot go into itself".into()));
    }
    if let Err(error) = copy_tree(from, &to) {
        // It was free, so all that is in it is from this copy.
        let _ = real.is_dir().then(|| fs::remove_dir_all(&to));
        return Err(refuse(error.to_string()));
    }
    let _ = meta
        .is_file()
        .then(|| copy_tree(&meta, &folder.locate(&meta_of(&path))));
    AssetIndex::touch(world, &path);
    backstage_scene::SharedFiles::renew(world, &path);
    Ok(path)
}

/// Copies a file or a folder from anywhere into a folder. A glTF that needs files beside it gets a
/// folder of its own with those.
pub(super) fn import(world: &mut World, from: &Path, into: &str) -> Result<String, ActionError> {
    let name = from
        .file_name()
        .map(|it| it.to_string_lossy().replace(['#', ':'], "_"));
    let name =
        name.ok_or_else(|| ActionError::failed(format!("`{}` names no file", from.display())))?;
    let json = (label_of(world, &name) == kinds::MODEL)
        .then(|| parts::read_json(from).ok())
        .flatten()
        .unwrap_or_default();
    let is_beside = |it: &PathBuf| {
        it.components().all(|it| {
            matches!(
                it,
                std::path::Component::Normal(_) | std::path::Component::CurDir
            )
        })
    };
    let needed =
        parts::uris_of(&json).map(|it| PathBuf::from(&*percent_decode_str(it).decode_utf8_lossy()));
    // An address that leads elsewhere could bring any of the user's files into the game.
    let (needed, left): (BTreeSet<_>, _) =
        needed.partition(|it| is_beside(it) && from.with_file_name(it).is_file());
    if !left.is_empty() {
        let names = Vec::from_iter(left.iter().map(|it| it.to_string_lossy())).join("\n");
        world.resource_mut::<Notices>().warn(format!(
            "`{name}` needs files that are not in its folder, and do not come with it. Import a folder that holds them all.\n{names}"
        ));
    }
    if needed.is_empty() {
        return copy(world, from, &join(into, &name));
    }
    let own = free_name(
        world,
        &join(into, world.resource::<AssetKinds>().split(&name).0),
    )?;
    for file in needed {
        copy(
            world,
            &from.with_file_name(&file),
            &join(&own, &file.to_string_lossy()),
        )?;
    }
    copy(world, from, &join(&own, &name))
}
