//! The components of `bevy_rapier3d` in scene files.

mod collider;
#[cfg(test)]
mod tests;

pub use collider::{ColliderPart, ColliderShape};

use backstage_scene::SceneFileAppExt;
use bevy::prelude::*;
use bevy_rapier3d::{plugin::context::RapierContextEntityLink, prelude::*};

/// Lets scene files hold Rapier's components. It does not add Rapier's own plugin, which the game
/// configures. Adding it more than once does no harm.
#[derive(Default)]
pub struct RapierScenePlugin;

impl Plugin for RapierScenePlugin {
    // Each of these is a registration, which can be repeated.
    fn build(&self, app: &mut App) {
        app.register_component_adapter::<ColliderShape>()
            // Rapier registers only some, and a game may have automatic registration off.
            .register_type::<(
                ActiveCollisionTypes,
                ActiveEvents,
                ActiveHooks,
                ColliderDisabled,
                ColliderMassProperties,
            )>()
            .register_type::<(
                CollisionGroups,
                ContactForceEventThreshold,
                ContactSkin,
                Friction,
                Restitution,
                Sensor,
                SolverGroups,
            )>()
            .register_type::<(
                AdditionalMassProperties,
                AdditionalSolverIterations,
                Ccd,
                Damping,
                Dominance,
                ExternalForce,
                ExternalImpulse,
            )>()
            .register_type::<(
                GravityScale,
                LockedAxes,
                RigidBody,
                RigidBodyDisabled,
                Sleeping,
                SoftCcd,
                Velocity,
            )>()
            // It is reflected, but not as a component.
            .register_type::<ColliderScale>()
            .register_type_data::<ColliderScale, ReflectComponent>()
            .mark_component_derived::<KinematicCharacterControllerOutput>()
            .mark_component_derived::<RapierColliderHandle>()
            .mark_component_derived::<RapierContextEntityLink>()
            .mark_component_derived::<RapierImpulseJointHandle>()
            .mark_component_derived::<RapierMultibodyJointHandle>()
            .mark_component_derived::<RapierRigidBodyHandle>();
    }

    fn is_unique(&self) -> bool {
        false
    }
}
