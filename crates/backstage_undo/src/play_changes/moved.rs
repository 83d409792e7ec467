//! Makes the asset paths in played values follow the files that have moved since the Play.

use backstage_core::asset_folder::{AssetFolder, split_label};
use backstage_scene::reflection::{as_handle, load_handle, part_mut};
use bevy::prelude::*;

use super::PlayChanges;
use crate::PlayEdits;

type Rename = Box<dyn Fn(&str) -> Option<String> + Send + Sync>;

/// The moves that were made while something of a Play could still be kept, oldest first.
#[derive(Resource, Default)]
pub(crate) struct Moves(Vec<Rename>);

impl Moves {
    pub fn note(
        world: &mut World,
        rename: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
    ) {
        let is_needed = world.resource::<PlayChanges>().stopped.is_some()
            || world.resource::<PlayEdits>().labels().len() > 0;
        let moves = &mut world.resource_mut::<Self>().into_inner().0;
        match is_needed {
            true => moves.push(Box::new(rename)),
            false => moves.clear(),
        }
    }
}

/// Where a file is now, if it is gone from this path.
pub(super) fn new_path(world: &World, path: &str) -> Option<String> {
    let mut now: Option<String> = None;
    for rename in &world.resource::<Moves>().0 {
        now = rename(now.as_deref().unwrap_or(path)).or(now);
    }
    let folder = world.resource::<AssetFolder>();
    now.filter(|_| !folder.locate(split_label(path).0).exists())
}

/// Has each handle in a value load its file from there.
pub(super) fn follow(world: &World, value: &mut dyn PartialReflect) -> Option<()> {
    world.resource::<Moves>().0.first()?;
    if let Some(handle) = as_handle(value) {
        let path = new_path(world, &handle.path()?.to_string())?;
        let moved = load_handle(world, value.get_represented_type_info()?, &path).ok()?;
        return value.try_apply(&*moved).ok();
    }
    for index in 0.. {
        follow(world, part_mut(value, index)?);
    }
    None
}
