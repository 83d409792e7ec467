//! The components of `bevy_rapier3d` in scene files.

mod checks;
mod collider;
mod gravity;
mod grid;
mod hull;
mod joint;
mod joint_kind;
mod layers;
mod merging;
mod mesh_collider;
#[cfg(test)]
mod tests;

pub use collider::{ColliderPart, ColliderShape};
pub use gravity::Gravity;
pub use grid::GridCollider;
pub use joint::{ImpulseJointDescription, MultibodyJointDescription};
pub use joint_kind::{JointDrive, JointKind, JointRange, JointTurn};
pub use layers::CollisionLayerNames;
pub use merging::MergedColliders;
pub use mesh_collider::MeshCollider;

use backstage_scene::SceneFileAppExt;
use bevy::prelude::*;
use bevy_rapier3d::{
    plugin::{RapierTransformPropagateSet, context::RapierContextEntityLink},
    prelude::*,
};

/// Lets scene files hold Rapier's components. It does not add Rapier's own plugin, which the game
/// configures. Adding it more than once does no harm.
#[derive(Default)]
pub struct RapierScenePlugin;

impl Plugin for RapierScenePlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<SystemsPlugin>() {
            app.add_plugins(SystemsPlugin);
        }
        // Each of these is a registration, which can be repeated.
        app.register_component_adapter::<ColliderShape>()
            .register_component_adapter::<ImpulseJointDescription>()
            .register_component_adapter::<MultibodyJointDescription>()
            .register_resource_adapter::<Gravity>()
            .register_type::<(GridCollider, MergedColliders, MeshCollider)>()
            .mark_component_derived_if::<Collider>(mesh_collider::has_made_collider)
            .register_baker::<GridCollider>()
            .register_baker::<MergedColliders>()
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

/// The part that must be added only once.
struct SystemsPlugin;

impl Plugin for SystemsPlugin {
    fn build(&self, _: &mut App) {}

    /// Late, when it is known whether the game uses Rapier at all.
    fn finish(&self, app: &mut App) {
        if !app
            .world()
            .contains_resource::<bevy_rapier3d::plugin::RapierContextInitialization>()
        {
            return;
        }
        let before_rapier = (
            joint::undo_self_joints,
            mesh_collider::take_back_colliders,
            mesh_collider::build_colliders.run_if(resource_exists::<Assets<Mesh>>),
            // Rapier propagates transforms without this step, and so would miss and then undo the
            // move of a resting body that has a parent, as every body in a scene does.
            bevy::transform::systems::mark_dirty_trees,
        );
        app.add_systems(FixedFirst, joint::undo_self_joints)
            .add_systems(
                PostUpdate,
                before_rapier
                    .chain()
                    // Not `PhysicsSet::SyncBackend`: the editor tells by that set where Rapier runs.
                    .before(RapierTransformPropagateSet)
                    .before(bevy::asset::AssetEventSystems),
            );
    }
}
