//! Particle systems, and the component that emits them.
//!
//! Where a particle is follows from its number and the emitter's time, and from no earlier frame. So
//! an emitter can be paused, scrubbed, rewound and restored, although its particles are on the GPU.

mod drawing;
mod effect;
mod emitter;
mod plan;
mod system;

use backstage_scene::SceneFileAppExt;
use bevy::{prelude::*, render::RenderApp};
use bevy_hanabi::HanabiPlugin;

pub use bevy_hanabi as hanabi;
#[doc(hidden)]
pub use drawing::ParticleEffects;
pub use emitter::{ParticleEmitter, ParticlePreview};
pub use system::{Burst, EmitterShape, PARTICLES_EXTENSION, ParticleBlending, ParticleSystem};

pub(crate) struct ParticlesPlugin;

impl Plugin for ParticlesPlugin {
    fn build(&self, app: &mut App) {
        if !app.world().contains_resource::<Assets<ParticleSystem>>() {
            app.register_asset_file::<ParticleSystem>(PARTICLES_EXTENSION)
                .register_type::<ParticleEmitter>()
                .add_systems(
                    SpawnScene,
                    emitter::advance.after(backstage_scene::SceneFileSystems),
                );
        }
    }

    /// Late, and without claiming the plugin's name, so that the game can still add it itself.
    fn finish(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_none()
            || app.world().contains_resource::<ParticleEffects>()
        {
            return;
        }
        if !app.is_plugin_added::<HanabiPlugin>() {
            HanabiPlugin.build(app);
            HanabiPlugin.finish(app);
        }
        drawing::add_to(app);
    }

    fn is_unique(&self) -> bool {
        false
    }
}
