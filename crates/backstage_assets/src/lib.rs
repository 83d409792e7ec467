//! The asset browser: the game's asset folder, from which models and images go into the scene.

mod browser;
mod listing;
mod palette;
mod place;

use backstage_ui::{DockSlot, Panel, UiAppExt, icons};
use bevy::prelude::*;

/// The Assets panel, and the action `asset.place`.
#[derive(Debug, Default)]
pub struct AssetBrowserPlugin;

impl Plugin for AssetBrowserPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<browser::Browser>()
            .add_panel(Panel::new(
                "assets",
                "Assets",
                icons::FOLDER_SIMPLE,
                DockSlot::Bottom,
                browser::show,
            ))
            .add_palette_source(palette::AssetSource)
            .add_plugins(place::plugin);
    }
}
