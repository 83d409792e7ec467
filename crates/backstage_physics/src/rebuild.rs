//! Builds the simulation anew from the components that Stop has put back.

use backstage_core::{
    capture::CaptureAppExt,
    ids::RuntimeId,
    schedule::{OnCheckpoint, OnRestore},
};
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

/// How the bodies were moving at the checkpoint that have no `Velocity` to say so.
#[derive(Resource, Default)]
struct Momenta(Vec<(RuntimeId, Velocity)>);

fn remember_momenta(
    world: &mut World,
    bodies: &mut QueryState<
        (Entity, &RapierRigidBodyHandle, &RapierContextEntityLink),
        Without<Velocity>,
    >,
) {
    let moving: Vec<_> = (bodies.iter(world))
        .filter_map(|(entity, handle, link)| {
            let body = world
                .get::<RapierRigidBodySet>(link.0)?
                .bodies
                .get(handle.0)?;
            let (linear, angular) = (body.linvel(), body.angvel());
            (body.is_dynamic() && body.is_moving())
                .then_some((entity, Velocity { linear, angular }))
        })
        .collect();
    let identify = |(entity, velocity)| (RuntimeId::of(world, entity), velocity);
    let momenta = Momenta(moving.into_iter().map(identify).collect());
    world.insert_resource(momenta);
}

fn return_momenta(world: &mut World) {
    for (id, velocity) in std::mem::take(&mut world.resource_mut::<Momenta>().0) {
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
        .add_systems(OnCheckpoint, remember_momenta)
        .add_systems(
            OnRestore,
            (
                clear_simulation,
                clear_messages,
                systems::init_rigid_bodies,
                systems::init_colliders,
                systems::init_joints,
                return_momenta,
                crate::follow::update_queries,
            )
                .chain(),
        );
}
