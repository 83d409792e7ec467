//! The Shader panel, and the canvas of nodes that a game can use for graphs of its own.

mod actions;
mod canvas;
mod fields;
mod file;
mod inspector;
mod panel;

use backstage_core::capture::CaptureAppExt;
use backstage_runtime::shader::ShaderPrograms;
use bevy::prelude::*;

pub use canvas::{NodeCanvas, NodeCatalog};

/// The Shader panel, the parameters of its materials in the inspector, and the keys of every [`NodeCanvas`].
#[derive(Debug, Default)]
pub struct ShaderEditorPlugin;

impl Plugin for ShaderEditorPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(canvas::plugin);
        // A game without Bevy's `PbrPlugin` could draw with no graph.
        if app.world().contains_resource::<Assets<StandardMaterial>>() {
            app.never_restore::<ShaderPrograms>().add_plugins((
                panel::plugin,
                actions::plugin,
                inspector::plugin,
            ));
        }
    }
}
