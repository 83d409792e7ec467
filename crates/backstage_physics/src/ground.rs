//! "Drop to the ground": lowers entities until they rest on a collider.

use backstage_core::{
    action::ActionError,
    entities::{describe, parent, topmost, tree, world_from_local},
    ids::RuntimeId,
    marks::Mark,
    notices::Notices,
    selection::Targets,
};
use backstage_runtime::{rapier::ColliderShape, scene::ComponentAdapter};
use backstage_undo::{Documents, Edit, Transaction, commit, step_label};
use bevy::{ecs::entity::EntityHashSet, math::Affine3A, prelude::*};
use bevy_rapier3d::parry::{
    bounding_volume::Aabb,
    math::Pose,
    query::{ShapeCastOptions, cast_shapes, contact},
    shape::SharedShape,
};

use crate::solid::{Solid, mesh_points, tidy};

/// Nothing falls farther than this.
const FARTHEST: f32 = 1e5;
/// Shapes that overlap by less than this only touch.
const SLACK: f32 = 1e-3;
/// A surface whose normal points up by less than this is a wall.
const STEEPEST: f32 = 0.05;

pub(crate) fn drop_to_ground(world: &mut World, targets: Targets) -> Result<(), ActionError> {
    let mut entities = targets.find(world)?;
    entities.retain(|it| world.get::<Transform>(*it).is_some() && !Mark::Locked.covers(world, *it));
    let mut entities = topmost(world, &entities);
    if entities.is_empty() {
        return Err(ActionError::failed(
            "Only an entity that has a `Transform` and is not locked can be dropped",
        ));
    }
    // From the lowest up, so that a pile lands as a pile.
    let height = |it: &Entity| world_from_local(world, *it).translation().y;
    entities.sort_by(|a, b| height(a).total_cmp(&height(b)));
    let falling: EntityHashSet = entities.iter().flat_map(|it| tree(world, *it)).collect();
    let mut ground = Solid::all(world);
    ground.retain(|it| {
        it.is_hard(world)
            && !falling.contains(&it.entity)
            && Documents::is_in_sight(world, it.entity)
    });

    let (mut edits, mut dropped, mut left) = (Vec::new(), Vec::new(), Vec::new());
    for entity in entities {
        let mut body = body_of(world, entity);
        let falls = body
            .iter()
            .flat_map(|part| ground.iter().filter_map(move |it| fall(part, it)));
        let distance = falls.min_by(f32::total_cmp);
        match distance.and_then(|it| lowered(world, entity, it)) {
            Some((from, to)) => {
                edits.extend(Edit::transform(RuntimeId::of(world, entity), from, to));
                body.iter_mut()
                    .for_each(|it| it.pose.translation.y -= distance.unwrap_or(0.0));
                dropped.push(entity);
            }
            None => left.push(entity),
        }
        ground.extend(body);
    }
    let complaint = match left[..] {
        [] => None,
        [entity] => Some(format!(
            "There is no collider below {}",
            describe(world, entity)
        )),
        _ => Some(format!(
            "There is no collider below {} of the entities",
            left.len()
        )),
    };
    if let Some(complaint) = complaint.as_ref().filter(|_| dropped.is_empty()) {
        return Err(ActionError::failed(complaint));
    }
    let label = step_label(world, "Drop", &dropped);
    commit(world, Transaction::new(label, edits))?;
    if let Some(complaint) = complaint {
        world.resource_mut::<Notices>().warn(complaint);
    }
    Ok(())
}

/// What has to come to rest: its hard colliders, else the hull of its meshes, else its sensors, else
/// its origin.
fn body_of(world: &World, entity: Entity) -> Vec<Solid> {
    let solids = tree(world, entity)
        .into_iter()
        .filter_map(|it| Solid::of(world, it));
    let (hard, sensors): (Vec<_>, Vec<_>) = solids.partition(|it| it.is_hard(world));
    if !hard.is_empty() {
        return hard;
    }
    let origin = world_from_local(world, entity).translation();
    let mut points = mesh_points(world, entity, Affine3A::from_translation(-origin));
    if points.is_empty() && !sensors.is_empty() {
        return sensors;
    }
    if points.is_empty() {
        points.push(Vec3::ZERO);
    }
    let bounds = Aabb::from_points(points.iter().copied());
    let (centre, shape) = match (ColliderShape::ConvexHull { points }).build() {
        Ok(hull) => (origin, hull.raw),
        Err(_) => {
            let half = bounds.half_extents();
            (
                origin + bounds.center(),
                SharedShape::cuboid(half.x, half.y, half.z),
            )
        }
    };
    vec![Solid {
        entity,
        pose: Pose::from_translation(centre),
        shape,
    }]
}

/// How far `part` falls before it meets `ground`. Negative if it has sunk in, and has to rise.
fn fall(part: &Solid, ground: &Solid) -> Option<f32> {
    let (own, other) = (
        part.shape.compute_aabb(&part.pose),
        ground.shape.compute_aabb(&ground.pose),
    );
    let overlap = own.maxs.min(other.maxs) - own.mins.max(other.mins);
    // A neighbour that only touches its side does not hold it.
    let is_beside =
        |axis: usize| overlap[axis] < SLACK.min(own.extents()[axis]).min(other.extents()[axis]);
    if is_beside(0) || is_beside(2) || other.mins.y > own.maxs.y {
        return None;
    }
    let touch = contact(
        &part.pose,
        &*part.shape,
        &ground.pose,
        &*ground.shape,
        SLACK,
    )
    .ok()
    .flatten();
    let lift = match touch.filter(|it| it.normal2.y > 0.5) {
        Some(touch) if touch.dist.abs() <= SLACK => return Some(0.0),
        Some(touch) => own.extents().y - 2.0 * touch.dist,
        None => 0.0,
    };
    let options = ShapeCastOptions {
        max_time_of_impact: FARTHEST,
        stop_at_penetration: false,
        ..default()
    };
    let mut start = part.pose;
    start.translation.y += lift;
    // The ground rises instead: Parry takes the first velocity in the first shape's own space.
    let hit = cast_shapes(
        &start,
        Vec3::ZERO,
        &*part.shape,
        &ground.pose,
        Vec3::Y,
        &*ground.shape,
        options,
    )
    .ok()??;
    // Stuck in a wall from the start, it slides down that. On a steep slope it has landed.
    let has_landed = lift == 0.0 && (ground.pose.rotation * hit.normal2).y > STEEPEST;
    (hit.time_of_impact > 0.0 || has_landed).then_some(hit.time_of_impact - lift)
}

/// An entity's `Transform` now, and after a fall in the world. None under a parent of zero scale.
fn lowered(world: &World, entity: Entity, distance: f32) -> Option<(Transform, Transform)> {
    let from = *world.get::<Transform>(entity)?;
    let above = parent(world, entity).map(|it| world_from_local(world, it));
    let parent_from_world = above.unwrap_or_default().affine().inverse();
    let shift = parent_from_world.transform_vector3(Vec3::NEG_Y * distance);
    let is_moved = shift.abs().cmpgt(Vec3::splat(1e-5));
    let to = Vec3::select(is_moved, tidy(from.translation + shift), from.translation);
    shift
        .is_finite()
        .then_some((from, from.with_translation(to)))
}
