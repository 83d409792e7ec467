//! The Animation panel: a timeline that keys any reflected field, poses the scene, and records edits.

mod actions;
mod keys;
mod panel;
mod pose;
mod properties;
mod record;
mod session;

use bevy::prelude::*;

/// The Animation panel, and the actions on clips and keys.
#[derive(Debug, Default)]
pub struct AnimationEditorPlugin;

impl Plugin for AnimationEditorPlugin {
    fn build(&self, app: &mut App) {
        // A game without Bevy's `AnimationPlugin` could play no clip.
        if app.world().contains_resource::<Assets<AnimationClip>>() {
            app.add_plugins((
                session::plugin,
                pose::plugin,
                panel::plugin,
                actions::plugin,
            ));
        }
    }
}
