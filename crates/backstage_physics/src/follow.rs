//! Makes colliders follow edits while the simulation stands still.
//!
//! Rapier moves kinematic bodies and attached colliders, and updates the tree that ray casts
//! search, only when it steps.

use backstage_play::game_runs_this_frame;
use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
use bevy_rapier3d::prelude::*;

/// Rapier's own systems that carry components over into the simulation, for games that have put
/// them in a schedule that stops with the game.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SyncWhileFrozen;

type Edited = Or<(
    Changed<GlobalTransform>,
    Changed<Collider>,
    Changed<RapierColliderHandle>,
)>;

pub(crate) fn follow_edits(world: &mut World) {
    if game_runs_this_frame(world) {
        return;
    }
    if !crate::runs_in_post_update(world) {
        world.run_schedule(SyncWhileFrozen);
    }
    update_queries(world);
}

/// Lets ray casts and other queries find each edited collider where it now is.
pub(crate) fn update_queries(world: &mut World) {
    if let Err(error) = world.run_system_cached(place_colliders) {
        error!("colliders cannot follow edits: {error}");
    }
}

fn place_colliders(
    mut contexts: Query<(
        &mut RapierContextSimulation,
        &mut RapierContextColliders,
        &mut RapierRigidBodySet,
    )>,
    simulated: Query<(&RapierContextEntityLink, &RapierColliderHandle)>,
    edited: Query<Entity, (Edited, With<RapierColliderHandle>)>,
    mut edited_before: Local<Vec<Entity>>,
) {
    // Rapier hears of a move within a hierarchy one frame after the engine has made it.
    let earlier = std::mem::replace(&mut *edited_before, edited.iter().collect());
    for (link, handle) in simulated.iter_many(earlier.iter().chain(&*edited_before)) {
        let Ok((simulation, mut colliders, mut bodies)) = contexts.get_mut(link.0) else {
            continue;
        };
        let Some(collider) = colliders.colliders.get(handle.0) else {
            continue;
        };
        let mut pose = *collider.position();
        if let (Some(parent), Some(offset)) = (collider.parent(), collider.position_wrt_parent())
            && let Some(body) = bodies.bodies.get(parent)
        {
            let target = *body.next_position();
            // Left as a target, the edit would be a shove at great speed on Play.
            if body.is_kinematic() && target != *body.position() {
                bodies.bodies[parent].set_position(target, false);
            }
            pose = *bodies.bodies[parent].position() * *offset;
        }
        let bounds = collider.shape().compute_aabb(&pose);
        if pose != *collider.position() {
            colliders.colliders[handle.0].set_position(pose);
        }
        let simulation = simulation.into_inner();
        (simulation.broad_phase).set_aabb(&simulation.integration_parameters, handle.0, bounds);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let sync = RapierPhysicsPlugin::<NoUserData>::get_systems(PhysicsSet::SyncBackend);
    app.add_systems(SyncWhileFrozen, sync)
        .add_systems(Last, follow_edits);
}
