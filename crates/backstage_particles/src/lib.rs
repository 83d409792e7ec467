//! The Particles panel: a system's settings, beside a preview that plays and scrubs.

mod panel;
mod stage;
mod transport;

use backstage_core::capture::CaptureAppExt;
use backstage_runtime::particles::{ParticleEffects, ParticlePreview, hanabi};
use bevy::prelude::*;

/// The Particles panel, and the actions of its preview.
#[derive(Debug, Default)]
pub struct ParticleEditorPlugin;

impl Plugin for ParticleEditorPlugin {
    fn build(&self, app: &mut App) {
        // Caches, which are no part of a Play.
        app.never_restore::<ParticleEffects>()
            .never_restore::<ParticlePreview>()
            .never_restore::<hanabi::ShaderCache>()
            .never_restore::<hanabi::Random>()
            .add_plugins((transport::plugin, stage::plugin, panel::plugin));
    }
}
