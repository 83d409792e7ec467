//! The scenes that were last opened or saved, kept in `.backstage/recent.ron`.

use std::fs;

use backstage_core::{asset_folder::AssetFolder, state::Mode};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{FileKind, files::write_atomically};

const FILE: &str = "recent.ron";
const VERSION: u32 = 1;
const MOST_KEPT: usize = 10;

#[derive(Default, Serialize, Deserialize)]
struct Recent {
    version: u32,
    scenes: Vec<String>,
}

/// The list is only a convenience, so a file that is damaged counts as empty.
fn read(world: &World) -> Recent {
    let assets = world.resource::<AssetFolder>().root();
    let file = assets
        .parent()
        .unwrap_or(assets)
        .join(".backstage")
        .join(FILE);
    let text = fs::read_to_string(file).unwrap_or_default();
    ron::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

/// The paths of the scenes that were last opened or saved and still exist, the latest first.
pub fn recent_scenes(world: &World) -> Vec<String> {
    let folder = world.resource::<AssetFolder>();
    let scenes = read(world).scenes.into_iter().take(MOST_KEPT);
    let paths = scenes.filter_map(|it| FileKind::Scene.path(world, &it).ok());
    paths.filter(|it| folder.locate(it).is_file()).collect()
}

pub(super) fn note(world: &World, path: &str) {
    let mut recent = read(world);
    // An editor that was never opened writes nothing, and a later release's file is left alone.
    if !Mode::of(world).is_open()
        || recent.version > VERSION
        || recent.scenes.first().is_some_and(|it| it == path)
    {
        return;
    }
    recent.version = VERSION;
    recent.scenes.retain(|it| it != path);
    recent.scenes.insert(0, path.to_owned());
    recent.scenes.truncate(MOST_KEPT);
    let text = ron::ser::to_string_pretty(&recent, default()).unwrap_or_default();
    let folder = world.resource::<AssetFolder>().state_folder();
    if let Err(error) = folder.and_then(|it| write_atomically(&it.join(FILE), text.as_bytes())) {
        warn!("The list of recent scenes could not be written: {error}");
    }
}
