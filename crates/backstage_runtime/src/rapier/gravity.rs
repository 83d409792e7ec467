//! Rapier's gravity as a resource of a scene. Rapier itself keeps it on an entity.

use backstage_scene::ResourceAdapter;
use bevy::prelude::*;
use bevy_rapier3d::{plugin::context::DefaultRapierContext, prelude::RapierConfiguration};

/// The gravity of Rapier's default context, as a scene stores it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
pub struct Gravity {
    /// In units per second squared.
    pub acceleration: Vec3,
}

impl Default for Gravity {
    fn default() -> Self {
        let acceleration = RapierConfiguration::new(1.0).gravity;
        Self { acceleration }
    }
}

impl ResourceAdapter for Gravity {
    fn read(world: &World) -> Option<Self> {
        let mut contexts =
            world.try_query_filtered::<&RapierConfiguration, With<DefaultRapierContext>>()?;
        let acceleration = contexts.single(world).ok()?.gravity;
        Some(Self { acceleration })
    }

    fn write(&self, world: &mut World) -> Result<(), String> {
        let mut contexts =
            world.query_filtered::<&mut RapierConfiguration, With<DefaultRapierContext>>();
        let mut context = (contexts.single_mut(world))
            .map_err(|_| "the game has no default Rapier context; add `RapierPhysicsPlugin`")?;
        context.gravity = self.acceleration;
        Ok(())
    }
}
