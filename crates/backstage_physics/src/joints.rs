//! Has Rapier make a joint again, where it cannot follow an edit or a body's return from deletion.

use backstage_core::schedule::{EditorFrame, EditorSystems};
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

/// Rapier copies a changed joint's settings, but not which body it leads to.
fn forget_redirected_joints(
    mut commands: Commands,
    contexts: Query<(&RapierContextJoints, &RapierRigidBodySet)>,
    changed: Query<
        (
            Entity,
            &ImpulseJoint,
            &RapierContextEntityLink,
            &RapierImpulseJointHandle,
        ),
        Changed<ImpulseJoint>,
    >,
) {
    for (entity, joint, link, handle) in &changed {
        if let Ok((joints, bodies)) = contexts.get(link.0)
            && let Some(made) = joints.impulse_joints.get(handle.0)
            && bodies.rigid_body_entity(made.body1) != Some(joint.parent)
        {
            commands.entity(entity).remove::<RapierImpulseJointHandle>();
        }
    }
}

/// Rapier cannot change the body or the kind of a multibody's joint, and panics in a later step if
/// one is taken out. So any such edit empties the set, before Rapier has seen it.
fn forget_edited_multibodies(
    mut commands: Commands,
    mut contexts: Query<(Entity, &mut RapierContextJoints, &RapierRigidBodySet)>,
    holders: Query<(
        Entity,
        Option<&MultibodyJoint>,
        &RapierContextEntityLink,
        &RapierMultibodyJointHandle,
    )>,
    is_body: Query<(), With<RigidBody>>,
) {
    for (context, mut joints, bodies) in &mut contexts {
        let own = || holders.iter().filter(|(_, _, link, _)| link.0 == context);
        let is_as_made = |entity, joint: &MultibodyJoint, handle: &RapierMultibodyJointHandle| {
            let (multibody, index) = joints.multibody_joints.get(handle.0)?;
            let made = multibody.link(index)?;
            let above = multibody.link(made.parent_id()?)?;
            Some(
                bodies.rigid_body_entity(above.rigid_body_handle()) == Some(joint.parent)
                    && made.joint.data.locked_axes == joint.data.as_ref().locked_axes()
                    && is_body.contains(entity)
                    && is_body.contains(joint.parent),
            )
        };
        let is_intact = own().count() == joints.entity2multibody_joint().len()
            && own().all(|(entity, joint, _, handle)| {
                joint.and_then(|it| is_as_made(entity, it, handle)) == Some(true)
            });
        if !is_intact {
            joints.multibody_joints = default();
            for (entity, ..) in own() {
                commands
                    .entity(entity)
                    .remove::<RapierMultibodyJointHandle>();
            }
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Last, forget_dropped_joints.run_if(crate::is_in_use))
        .add_systems(
            EditorFrame,
            (forget_redirected_joints, forget_edited_multibodies)
                .chain()
                .run_if(crate::is_in_use)
                .after(EditorSystems::Freeze),
        );
}
