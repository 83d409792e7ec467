//! How much room entities take up.

use backstage_core::entities::{tree, world_from_local};
use bevy::{camera::primitives::Aabb, math::Affine3A, prelude::*};

/// A box along the axes of some space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let boxes = points
            .into_iter()
            .filter(|it| it.is_finite())
            .map(|it| Self { min: it, max: it });
        boxes.reduce(|a, b| Self {
            min: a.min.min(b.min),
            max: a.max.max(b.max),
        })
    }

    /// Corners whose indices differ in one bit share an edge.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| {
            Vec3::select(
                BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0),
                self.max,
                self.min,
            )
        })
    }

    pub fn centre(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }
}

/// The corners of what an entity itself draws, in the space that `space_from_local` leads to.
pub(crate) fn drawn_corners(
    world: &World,
    entity: Entity,
    space_from_local: Affine3A,
) -> impl Iterator<Item = Vec3> {
    let own = world.get::<Aabb>(entity).map(|aabb| Bounds {
        min: aabb.min().into(),
        max: aabb.max().into(),
    });
    own.into_iter()
        .flat_map(Bounds::corners)
        .map(move |it| space_from_local.transform_point3(it))
}

/// The box around all that an entity and its descendants draw, in the entity's own space.
pub(crate) fn local_bounds(world: &World, entity: Entity) -> Option<Bounds> {
    let local_from_world = world_from_local(world, entity).affine().inverse();
    Bounds::around(tree(world, entity).into_iter().flat_map(|part| {
        drawn_corners(
            world,
            part,
            local_from_world * world_from_local(world, part).affine(),
        )
    }))
}

/// The box around entities in the world. One that draws nothing counts as a point.
pub(crate) fn world_bounds(world: &World, entities: &[Entity]) -> Option<Bounds> {
    let placed = entities
        .iter()
        .filter(|it| world.get::<Transform>(**it).is_some());
    Bounds::around(placed.flat_map(|entity| {
        let place = world_from_local(world, *entity);
        let corners = local_bounds(world, *entity).map_or([Vec3::ZERO; 8], Bounds::corners);
        corners.map(|it| place.transform_point(it))
    }))
}
