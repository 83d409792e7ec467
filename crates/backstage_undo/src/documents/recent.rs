//! The scenes that were last opened or saved, kept in `.backstage/recent.ron`.

use backstage_core::{
    asset_folder::AssetFolder,
    settings_file::{self, SettingsFile},
    state::Mode,
};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::FileKind;

const MOST_KEPT: usize = 10;

#[derive(Default, Serialize, Deserialize)]
struct Recent {
    version: u32,
    scenes: Vec<String>,
}

impl SettingsFile for Recent {
    const NAME: &str = "recent.ron";
    const VERSION: u32 = 1;

    fn parse(text: &str) -> Result<Self, String> {
        ron::from_str(text).map_err(|it| it.to_string())
    }

    fn to_text(&self) -> String {
        settings_file::pretty(self)
    }
}

/// A file that is of no use counts as empty here. Opening the editor tells the user of it.
fn read(world: &World) -> Vec<String> {
    let file = world
        .resource::<AssetFolder>()
        .state_path()
        .join(Recent::NAME);
    settings_file::read_from::<Recent>(&file)
        .unwrap_or_default()
        .scenes
}

/// The paths of the scenes that were last opened or saved and still exist, the latest first.
pub fn recent_scenes(world: &World) -> Vec<String> {
    let folder = world.resource::<AssetFolder>();
    let scenes = read(world).into_iter().take(MOST_KEPT);
    let paths = scenes.filter_map(|it| FileKind::Scene.path(world, &it).ok());
    paths.filter(|it| folder.locate(it).is_file()).collect()
}

pub(super) fn note(world: &mut World, path: &str) {
    // An editor that was never opened writes nothing.
    if !Mode::of(world).is_open() || read(world).first().is_some_and(|it| it == path) {
        return;
    }
    settings_file::update(world, |recent: &mut Recent| {
        recent.version = Recent::VERSION;
        recent.scenes.retain(|it| it != path);
        recent.scenes.insert(0, path.to_owned());
        recent.scenes.truncate(MOST_KEPT);
    });
}

pub(super) fn plugin(app: &mut App) {
    settings_file::check_on_opening::<Recent>(app);
}
