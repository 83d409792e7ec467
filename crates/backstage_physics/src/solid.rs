//! Colliders and meshes as they stand in the world.

use backstage_core::entities::{tree, world_from_local};
use bevy::{camera::primitives::Aabb, math::Affine3A, prelude::*};
use bevy_rapier3d::{
    parry::{math::Pose, shape::SharedShape},
    plugin::context::RapierContextEntityLink,
    prelude::*,
};

/// Where Rapier puts an entity's collider and how it scales it, worked out now: its own copy lags
/// a frame behind an edit. None at a scale of zero.
pub(crate) fn placement(world: &World, entity: Entity) -> Option<Transform> {
    let place = world_from_local(world, entity);
    if !place.affine().matrix3.determinant().is_normal() {
        return None;
    }
    let mut place = place.compute_transform();
    place.rotation = place.rotation.normalize();
    place.scale = match world.get(entity) {
        Some(ColliderScale::Absolute(scale)) => *scale,
        Some(ColliderScale::Relative(scale)) => *scale * place.scale,
        None => place.scale,
    };
    (place.is_finite() && place.scale.abs().min_element() >= 1e-4).then_some(place)
}

/// A shape at its true size, in its place.
#[derive(Clone)]
pub(crate) struct Solid {
    pub entity: Entity,
    pub pose: Pose,
    pub shape: SharedShape,
}

impl Solid {
    /// An entity's own collider.
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let mut collider = world.get::<Collider>(entity)?.clone();
        let place = placement(world, entity)?;
        let configuration = (world.get::<RapierContextEntityLink>(entity))
            .and_then(|link| world.get::<RapierConfiguration>(link.0).copied())
            .unwrap_or_else(|| RapierConfiguration::new(1.0));
        collider.set_scale(place.scale, configuration.scaled_shape_subdivision);
        Some(Self {
            entity,
            pose: Pose::from_parts(place.translation, place.rotation),
            shape: collider.raw,
        })
    }

    /// Every collider of the game.
    pub fn all(world: &mut World) -> Vec<Self> {
        let mut colliders = world.query_filtered::<Entity, With<Collider>>();
        (colliders.iter(world).filter_map(|it| Self::of(world, it))).collect()
    }

    /// Whether things bump into it.
    pub fn is_hard(&self, world: &World) -> bool {
        world.get::<Sensor>(self.entity).is_none()
            && world.get::<ColliderDisabled>(self.entity).is_none()
    }
}

/// The points of the meshes of an entity and its descendants, in the space that `space_from_world`
/// leads to. A mesh that is only on the GPU counts as the corners of its box.
pub(crate) fn mesh_points(world: &World, entity: Entity, space_from_world: Affine3A) -> Vec<Vec3> {
    let mut points = Vec::new();
    for part in tree(world, entity) {
        let (Some(mesh), Some(meshes)) = (
            world.get::<Mesh3d>(part),
            world.get_resource::<Assets<Mesh>>(),
        ) else {
            continue;
        };
        let place = space_from_world * world_from_local(world, part).affine();
        let positions = (meshes.get(mesh))
            .and_then(|it| it.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3());
        if let Some(positions) = positions {
            points.extend(
                positions
                    .iter()
                    .map(|it| place.transform_point3((*it).into())),
            );
        } else if let Some(bounds) = world.get::<Aabb>(part) {
            let bounds = bevy_rapier3d::parry::bounding_volume::Aabb::new(
                bounds.min().into(),
                bounds.max().into(),
            );
            points.extend(bounds.vertices().map(|it| place.transform_point3(it)));
        }
    }
    points.retain(|it| it.is_finite());
    points
}

/// A number without the noise of the maths that led to it, for the file. Adding zero clears a minus.
pub(crate) fn tidy(point: Vec3) -> Vec3 {
    (point * 1e4).round() / 1e4 + Vec3::ZERO
}
