//! How much room entities take up.

use backstage_core::entities::{tree, world_from_local};
use bevy::{camera::primitives::Aabb, math::Affine3A, prelude::*};

/// A box along the axes of some space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest.
    pub max: Vec3,
}

impl Bounds {
    pub(crate) fn of_aabb(aabb: &Aabb) -> Self {
        Self {
            min: aabb.min().into(),
            max: aabb.max().into(),
        }
    }

    /// The box around those of the points that are finite, if any is.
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

    /// Its middle.
    pub fn centre(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// Its length along each axis.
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
    let own = world.get::<Aabb>(entity).map(Bounds::of_aabb);
    own.into_iter()
        .flat_map(Bounds::corners)
        .map(move |it| space_from_local.transform_point3(it))
}

/// The box around all that entities and their descendants draw, along the world's axes.
///
/// An entity with nothing drawn in or below it counts as a point, and one without a `Transform` not
/// at all. It follows an edit at once, where `GlobalTransform` lags a frame.
pub fn world_bounds(world: &World, entities: &[Entity]) -> Option<Bounds> {
    let placed = entities
        .iter()
        .filter(|it| world.get::<Transform>(**it).is_some());
    let boxes = placed.filter_map(|entity| {
        let corners = |it| drawn_corners(world, it, world_from_local(world, it).affine());
        Bounds::around(tree(world, *entity).into_iter().flat_map(corners))
            .or_else(|| Bounds::around([world_from_local(world, *entity).translation()]))
    });
    Bounds::around(boxes.flat_map(|it| [it.min, it.max]))
}
