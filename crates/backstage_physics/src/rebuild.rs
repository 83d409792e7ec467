//! Builds the simulation anew from the components that Stop or a rewind has put back.

use backstage_core::{
    capture::CaptureAppExt,
    ids::RuntimeId,
    schedule::{OnCheckpoint, OnRestore, OnRewind},
};
use backstage_play::rewind::keep_with_frames;
use bevy::{
    ecs::{
        entity::{ComponentCloneCtx, SourceComponent},
        entity_disabling::Disabled,
    },
    prelude::*,
};
use bevy_rapier3d::{plugin::systems, prelude::*};

type Handles = (
    RapierRigidBodyHandle,
    RapierColliderHandle,
    RapierImpulseJointHandle,
    RapierMultibodyJointHandle,
);

type HasHandle = Or<(
    With<RapierRigidBodyHandle>,
    With<RapierColliderHandle>,
    With<RapierImpulseJointHandle>,
    With<RapierMultibodyJointHandle>,
)>;

/// How a body was moving that has no `Velocity` to say so.
type Momentum = (RuntimeId, Velocity);

#[derive(Resource, Default)]
struct Momenta {
    at_checkpoint: Vec<Momentum>,
    /// For the simulation that is built next.
    due: Vec<Momentum>,
}

fn moving_bodies(
    bodies: Query<(Entity, &RapierRigidBodyHandle, &RapierContextEntityLink), Without<Velocity>>,
    sets: Query<&RapierRigidBodySet>,
) -> Vec<(Entity, Velocity)> {
    (bodies.iter())
        .filter_map(|(entity, handle, link)| {
            let body = sets.get(link.0).ok()?.bodies.get(handle.0)?;
            let (linear, angular) = (body.linvel(), body.angvel());
            (body.is_dynamic() && body.is_moving())
                .then_some((entity, Velocity { linear, angular }))
        })
        .collect()
}

fn momenta(world: &mut World) -> Vec<Momentum> {
    let moving = world.run_system_cached(moving_bodies).unwrap_or_default();
    let identify = |(entity, velocity)| (RuntimeId::of(world, entity), velocity);
    moving.into_iter().map(identify).collect()
}

fn return_momenta(world: &mut World) {
    for (id, velocity) in std::mem::take(&mut world.resource_mut::<Momenta>().due) {
        if let Some(entity) = id.entity(world)
            && let Some(&RapierRigidBodyHandle(handle)) = world.get(entity)
            && let Some(&RapierContextEntityLink(context)) = world.get(entity)
            && let Some(mut set) = world.get_mut::<RapierRigidBodySet>(context)
            && let Some(body) = set.bodies.get_mut(handle)
        {
            body.set_linvel(velocity.linear, true);
            body.set_angvel(velocity.angular, true);
        }
    }
}

fn clear_simulation(
    mut commands: Commands,
    simulated: Query<Entity, (HasHandle, Allow<Disabled>)>,
    mut contexts: Query<(
        &mut RapierContextSimulation,
        &mut RapierContextColliders,
        &mut RapierContextJoints,
        &mut RapierRigidBodySet,
    )>,
) {
    for entity in &simulated {
        commands.entity(entity).remove::<Handles>();
    }
    for (mut simulation, mut colliders, mut joints, mut bodies) in &mut contexts {
        // Field by field, to keep the game's integration parameters and event handler.
        simulation.islands = default();
        simulation.broad_phase = default();
        simulation.narrow_phase = default();
        simulation.ccd_solver = default();
        (*colliders, *joints, *bodies) = default();
    }
}

/// Rapier does not register these buffers, so nothing else ever empties them.
fn clear_messages(
    mut collisions: ResMut<Messages<CollisionEvent>>,
    mut forces: ResMut<Messages<ContactForceEvent>>,
    mut masses: ResMut<Messages<MassModifiedMessage>>,
) {
    collisions.clear();
    forces.clear();
    masses.clear();
}

/// Rapier's joints do not say that they hold an entity.
macro_rules! copy_joint {
    ($joint:ty) => {
        |source: &SourceComponent, context: &mut ComponentCloneCtx| {
            if let Some(mut joint) = source.read::<$joint>().copied() {
                joint.parent = context.entity_mapper().get_mapped(joint.parent);
                context.write_target_component(joint);
            }
        }
    };
}

pub(crate) fn plugin(app: &mut App) {
    let from_checkpoint = |mut it: ResMut<Momenta>| it.due = std::mem::take(&mut it.at_checkpoint);
    let rebuild = || {
        (
            clear_simulation,
            clear_messages,
            systems::init_rigid_bodies,
            systems::init_colliders,
            systems::init_joints,
            return_momenta,
            crate::follow::update_queries,
        )
            .chain()
    };
    app.treat_as_derived::<RapierRigidBodyHandle>()
        .treat_as_derived::<RapierColliderHandle>()
        .treat_as_derived::<RapierImpulseJointHandle>()
        .treat_as_derived::<RapierMultibodyJointHandle>()
        .never_restore::<RapierContextSimulation>()
        .never_restore::<RapierContextColliders>()
        .never_restore::<RapierContextJoints>()
        .never_restore::<RapierRigidBodySet>()
        .copy_component_with::<ImpulseJoint>(copy_joint!(ImpulseJoint))
        .copy_component_with::<MultibodyJoint>(copy_joint!(MultibodyJoint))
        .restore_by_clone::<TimestepMode>()
        .init_resource::<Momenta>()
        .add_systems(OnCheckpoint, |world: &mut World| {
            world.resource_mut::<Momenta>().at_checkpoint = momenta(world);
        })
        .add_systems(OnRestore, (from_checkpoint, rebuild()).chain())
        .add_systems(OnRewind, rebuild());
    keep_with_frames(app, momenta, |world, kept| {
        world.resource_mut::<Momenta>().due = kept.to_vec();
    });
}
