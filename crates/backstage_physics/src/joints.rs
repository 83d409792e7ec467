//! Gives joints back to a body that returns from being deleted.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

/// Rapier drops a body's joints with it, but leaves their handles on the entities at the other
/// end. Without a handle, it makes the joint again as soon as both bodies exist.
fn forget_dropped_joints(
    mut commands: Commands,
    new_bodies: Query<(), Added<RapierRigidBodyHandle>>,
    contexts: Query<&RapierContextJoints>,
    impulse: Query<(Entity, &RapierContextEntityLink, &RapierImpulseJointHandle)>,
    multibody: Query<(
        Entity,
        &RapierContextEntityLink,
        &RapierMultibodyJointHandle,
    )>,
) {
    if new_bodies.is_empty() {
        return;
    }
    for (entity, link, handle) in &impulse {
        if (contexts.get(link.0)).is_ok_and(|it| !it.impulse_joints.contains(handle.0)) {
            commands.entity(entity).remove::<RapierImpulseJointHandle>();
        }
    }
    for (entity, link, handle) in &multibody {
        if (contexts.get(link.0)).is_ok_and(|it| it.multibody_joints.get(handle.0).is_none()) {
            commands
                .entity(entity)
                .remove::<RapierMultibodyJointHandle>();
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Last, forget_dropped_joints.run_if(crate::is_in_use));
}
