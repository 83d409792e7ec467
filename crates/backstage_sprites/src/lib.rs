//! The Sprites panel: cutting a sheet into frames, making clips of them, and packing images into an atlas.

mod actions;
mod packing;
mod panel;
mod sheet;
mod slicing;

use bevy::prelude::*;

/// The Sprites panel, and the actions on sprite sheets.
#[derive(Debug, Default)]
pub struct SpriteEditorPlugin;

impl Plugin for SpriteEditorPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((panel::plugin, actions::plugin));
    }
}
