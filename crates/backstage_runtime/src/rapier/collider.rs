//! A reflected description of Rapier's `Collider`, which has no reflection of its own.

use backstage_scene::ComponentAdapter;
use bevy::prelude::*;
use bevy_rapier3d::{geometry::shape_views::ColliderView, prelude::Collider};

use super::{
    checks::{point, size, unit_rotation},
    hull,
};

const NO_DESCRIPTION: &str =
    "made from a mesh or other bulk data, so it has no fields to edit or save";

/// The shape of a [`Collider`], before the entity's scale is applied. Files store it as `"Collider"`.
///
/// Meshes, height fields and voxels have no description. Such a collider is
/// reported when it is read, and is never overwritten. A [`MeshCollider`](super::MeshCollider) saves
/// how to make one from a mesh.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq, no_field_bounds)]
#[non_exhaustive]
pub enum ColliderShape {
    /// A box.
    Cuboid {
        /// Half the length of each side.
        half_extents: Vec3,
    },
    /// A sphere.
    Ball {
        /// The radius.
        radius: f32,
    },
    /// Everything within `radius` of a line.
    Capsule {
        /// One end of the line.
        start: Vec3,
        /// The other end.
        end: Vec3,
        /// The radius.
        radius: f32,
    },
    /// A cylinder along Y.
    Cylinder {
        /// Half the height.
        half_height: f32,
        /// The radius.
        radius: f32,
    },
    /// A cone that points up Y.
    Cone {
        /// Half the height.
        half_height: f32,
        /// The radius of the base.
        radius: f32,
    },
    /// A box with a rounded border around it.
    RoundCuboid {
        /// Half the length of each side, without the border.
        half_extents: Vec3,
        /// The thickness of the border.
        border_radius: f32,
    },
    /// A cylinder along Y with a rounded border around it.
    RoundCylinder {
        /// Half the height, without the border.
        half_height: f32,
        /// The radius, without the border.
        radius: f32,
        /// The thickness of the border.
        border_radius: f32,
    },
    /// A cone that points up Y, with a rounded border around it.
    RoundCone {
        /// Half the height, without the border.
        half_height: f32,
        /// The radius of the base, without the border.
        radius: f32,
        /// The thickness of the border.
        border_radius: f32,
    },
    /// A line.
    Segment {
        /// One end.
        start: Vec3,
        /// The other end.
        end: Vec3,
    },
    /// A triangle.
    Triangle {
        /// The corners.
        corners: [Vec3; 3],
    },
    /// Everything behind a plane through the origin.
    HalfSpace {
        /// The direction that points out of it.
        normal: Vec3,
    },
    /// The smallest convex shape around some points.
    ConvexHull {
        /// At least four, not all in one plane. None at all stand for the corners of a unit cube.
        points: Vec<Vec3>,
    },
    /// Several shapes as one.
    Compound {
        /// At least one, and none of them a compound or a half space.
        parts: Vec<ColliderPart>,
    },
}

/// One shape of a [`ColliderShape::Compound`].
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
pub struct ColliderPart {
    /// Its position in the compound.
    pub translation: Vec3,
    /// Its rotation in the compound.
    pub rotation: Quat,
    /// Its shape.
    pub shape: ColliderShape,
}

impl Default for ColliderShape {
    fn default() -> Self {
        Self::Cuboid {
            half_extents: Vec3::splat(0.5),
        }
    }
}

impl ComponentAdapter for ColliderShape {
    type Component = Collider;

    const COMPONENT_PATH: &'static str = "bevy_rapier3d::geometry::Collider";

    fn describe(collider: &Collider) -> Result<Self, String> {
        describe(collider.as_unscaled_typed_shape())
    }

    fn build(&self) -> Result<Collider, String> {
        Ok(match *self {
            Self::Cuboid { half_extents: half } => {
                Collider::cuboid(size(half.x)?, size(half.y)?, size(half.z)?)
            }
            Self::Ball { radius } => Collider::ball(size(radius)?),
            Self::Capsule { start, end, radius } => {
                Collider::capsule(point(start)?, point(end)?, size(radius)?)
            }
            Self::Cylinder {
                half_height,
                radius,
            } => Collider::cylinder(size(half_height)?, size(radius)?),
            Self::Cone {
                half_height,
                radius,
            } => Collider::cone(size(half_height)?, size(radius)?),
            Self::RoundCuboid {
                half_extents: half,
                border_radius,
            } => Collider::round_cuboid(
                size(half.x)?,
                size(half.y)?,
                size(half.z)?,
                size(border_radius)?,
            ),
            Self::RoundCylinder {
                half_height,
                radius,
                border_radius,
            } => Collider::round_cylinder(size(half_height)?, size(radius)?, size(border_radius)?),
            Self::RoundCone {
                half_height,
                radius,
                border_radius,
            } => Collider::round_cone(size(half_height)?, size(radius)?, size(border_radius)?),
            Self::Segment { start, end } => Collider::segment(point(start)?, point(end)?),
            Self::Triangle { corners: [a, b, c] } => {
                Collider::triangle(point(a)?, point(b)?, point(c)?)
            }
            Self::HalfSpace { normal } => normal
                .try_normalize()
                .and_then(Collider::halfspace)
                .ok_or("the normal cannot be zero")?,
            // What the inspector starts from when this variant is chosen.
            Self::ConvexHull { ref points } if points.is_empty() => {
                let corner = |bits: usize| {
                    Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }))
                };
                hull::keeping(&std::array::from_fn::<_, 8, _>(corner))?
            }
            Self::ConvexHull { ref points } => hull::keeping(points)?,
            Self::Compound { ref parts } if parts.is_empty() => {
                return Err("a compound needs at least one part".to_owned());
            }
            Self::Compound { ref parts } => {
                Collider::compound(parts.iter().map(build_part).collect::<Result<_, _>>()?)
            }
        })
    }
}

fn describe(view: ColliderView) -> Result<ColliderShape, String> {
    Ok(match view {
        ColliderView::Cuboid(cuboid) => ColliderShape::Cuboid {
            half_extents: cuboid.half_extents(),
        },
        ColliderView::Ball(ball) => ColliderShape::Ball {
            radius: ball.radius(),
        },
        ColliderView::Capsule(capsule) => ColliderShape::Capsule {
            start: capsule.segment().a(),
            end: capsule.segment().b(),
            radius: capsule.radius(),
        },
        ColliderView::Cylinder(cylinder) => ColliderShape::Cylinder {
            half_height: cylinder.half_height(),
            radius: cylinder.radius(),
        },
        ColliderView::Cone(cone) => ColliderShape::Cone {
            half_height: cone.half_height(),
            radius: cone.radius(),
        },
        ColliderView::RoundCuboid(round) => ColliderShape::RoundCuboid {
            half_extents: round.inner_shape().half_extents(),
            border_radius: round.border_radius(),
        },
        ColliderView::RoundCylinder(round) => ColliderShape::RoundCylinder {
            half_height: round.inner_shape().half_height(),
            radius: round.inner_shape().radius(),
            border_radius: round.border_radius(),
        },
        ColliderView::RoundCone(round) => ColliderShape::RoundCone {
            half_height: round.inner_shape().half_height(),
            radius: round.inner_shape().radius(),
            border_radius: round.border_radius(),
        },
        ColliderView::Segment(segment) => ColliderShape::Segment {
            start: segment.a(),
            end: segment.b(),
        },
        ColliderView::Triangle(triangle) => ColliderShape::Triangle {
            corners: [triangle.a(), triangle.b(), triangle.c()],
        },
        ColliderView::HalfSpace(half_space) => ColliderShape::HalfSpace {
            normal: half_space.normal(),
        },
        ColliderView::ConvexPolyhedron(hull) => ColliderShape::ConvexHull {
            points: hull.raw.points().to_vec(),
        },
        ColliderView::Compound(compound) => ColliderShape::Compound {
            parts: compound
                .shapes()
                .map(describe_part)
                .collect::<Result<_, _>>()?,
        },
        _ => return Err(NO_DESCRIPTION.to_owned()),
    })
}

fn describe_part(
    (translation, rotation, view): (Vec3, Quat, ColliderView),
) -> Result<ColliderPart, String> {
    Ok(ColliderPart {
        translation,
        rotation,
        shape: describe(view)?,
    })
}

/// Rapier panics on nested compounds.
fn build_part(part: &ColliderPart) -> Result<(Vec3, Quat, Collider), String> {
    if matches!(
        part.shape,
        ColliderShape::Compound { .. } | ColliderShape::HalfSpace { .. }
    ) {
        return Err("a part of a compound cannot be a compound or a half space".to_owned());
    }
    Ok((
        point(part.translation)?,
        unit_rotation(part.rotation)?,
        part.shape.build()?,
    ))
}
