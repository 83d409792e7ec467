//! The asset browser: the game's asset folder, its files, and putting them into the scene.

mod browser;
mod dropping;
mod files;
mod hazards;
mod import;
pub mod index;
mod job;
mod kinds;
mod misfits;
mod palette;
mod parts;
mod place;
mod previews;
mod reload;
mod stage;
mod thumbnails;
mod usage;
mod versions;

use bevy::prelude::*;

pub use files::Trash;

/// The Assets panel, and the actions on files.
#[derive(Debug, Default)]
pub struct AssetBrowserPlugin;

impl Plugin for AssetBrowserPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((
            kinds::plugin,
            index::plugin,
            reload::plugin,
            browser::plugin,
            dropping::plugin,
            files::plugin,
            (hazards::plugin, misfits::plugin),
            palette::plugin,
            place::plugin,
            import::plugin,
            previews::plugin,
            thumbnails::plugin,
            usage::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        kinds::add_asset_files(app.world_mut());
    }
}
