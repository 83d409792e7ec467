//! The lines that outline a shape.

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_rapier3d::parry::shape::{ConvexPolyhedron, Shape, TypedShape};

/// The pieces of a full circle.
const SMOOTHNESS: u32 = 32;
/// The pieces of a rounded corner.
const BORDER_SMOOTHNESS: u32 = 6;
/// How far from its origin a half space is drawn, in grid cells of one unit.
const PLANE_REACH: i32 = 10;

pub(crate) type Edge = [Vec3; 2];

/// In the shape's own space.
pub(crate) fn of(shape: &dyn Shape) -> Vec<Edge> {
    match shape.as_typed_shape() {
        TypedShape::Ball(it) => lines(it.to_outline(SMOOTHNESS)),
        TypedShape::Cuboid(it) => lines(it.to_outline()),
        TypedShape::Capsule(it) => lines(it.to_outline(SMOOTHNESS)),
        TypedShape::Cylinder(it) => lines(it.to_outline(SMOOTHNESS)),
        TypedShape::Cone(it) => lines(it.to_outline(SMOOTHNESS)),
        TypedShape::RoundCuboid(it) => lines(it.to_outline(BORDER_SMOOTHNESS)),
        TypedShape::RoundCylinder(it) => lines(it.to_outline(SMOOTHNESS, BORDER_SMOOTHNESS)),
        TypedShape::RoundCone(it) => lines(it.to_outline(SMOOTHNESS, BORDER_SMOOTHNESS)),
        TypedShape::RoundConvexPolyhedron(it) => lines(it.to_outline(BORDER_SMOOTHNESS)),
        TypedShape::RoundTriangle(it) => {
            let inner = it.inner_shape;
            let lift = inner.normal().unwrap_or_default() * it.border_radius;
            let face = |lift| {
                [[inner.a, inner.b], [inner.b, inner.c], [inner.c, inner.a]]
                    .map(|it| it.map(|it| it + lift))
            };
            [face(lift), face(-lift)].concat()
        }
        TypedShape::Voxels(it) => lines(it.to_outline()),
        TypedShape::Segment(it) => vec![[it.a, it.b]],
        TypedShape::Triangle(it) => vec![[it.a, it.b], [it.b, it.c], [it.c, it.a]],
        TypedShape::Polyline(it) => it.segments().map(|it| [it.a, it.b]).collect(),
        TypedShape::TriMesh(it) => wires(it.vertices(), it.indices()),
        TypedShape::HeightField(it) => {
            let (points, triangles) = it.to_trimesh();
            wires(&points, &triangles)
        }
        TypedShape::ConvexPolyhedron(it) => faces(it),
        TypedShape::HalfSpace(it) => plane(it.normal),
        TypedShape::Compound(it) => (it.shapes().iter())
            .flat_map(|(pose, part)| {
                of(&**part)
                    .into_iter()
                    .map(move |edge| edge.map(|it| pose * it))
            })
            .collect(),
        TypedShape::Custom(_) => bounds(shape),
    }
}

/// The box around a shape.
pub(crate) fn bounds(shape: &dyn Shape) -> Vec<Edge> {
    lines(shape.compute_local_aabb().to_outline())
}

fn lines((points, pairs): (Vec<Vec3>, Vec<[u32; 2]>)) -> Vec<Edge> {
    distinct(&points, pairs)
}

fn distinct(points: &[Vec3], pairs: impl IntoIterator<Item = [u32; 2]>) -> Vec<Edge> {
    let mut seen = HashSet::new();
    (pairs.into_iter())
        .filter(|&[a, b]| seen.insert((a.min(b), a.max(b))))
        .filter_map(|[a, b]| Some([*points.get(a as usize)?, *points.get(b as usize)?]))
        .collect()
}

fn wires(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Edge> {
    distinct(
        points,
        triangles
            .iter()
            .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]),
    )
}

/// Without the diagonals of flat faces.
fn faces(hull: &ConvexPolyhedron) -> Vec<Edge> {
    let pairs = hull
        .edges_adj_to_face()
        .iter()
        .map(|it| hull.edges()[*it as usize].vertices);
    distinct(hull.points(), pairs)
}

fn plane(normal: Vec3) -> Vec<Edge> {
    let (across, along) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
    let line = |middle: Vec3, direction: Vec3| {
        [-PLANE_REACH, PLANE_REACH].map(|it| middle + direction * it as f32)
    };
    (-PLANE_REACH..=PLANE_REACH)
        .flat_map(|it| {
            [
                line(across * it as f32, along),
                line(along * it as f32, across),
            ]
        })
        .chain([[Vec3::ZERO, normal]])
        .collect()
}

#[cfg(test)]
mod tests {
    use bevy_rapier3d::{parry::bounding_volume::Aabb, prelude::Collider};

    use super::*;

    #[test]
    fn the_outline_of_every_kind_of_shape_fills_its_bounds() {
        let corners = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
        for collider in [
            Collider::ball(0.7),
            Collider::cuboid(1.0, 2.0, 3.0),
            Collider::capsule_x(1.0, 0.5),
            Collider::cylinder(1.0, 2.0),
            Collider::cone(1.0, 2.0),
            Collider::round_cuboid(1.0, 2.0, 3.0, 0.3),
            Collider::round_cylinder(1.0, 2.0, 0.3),
            Collider::round_cone(1.0, 2.0, 0.05),
            Collider::round_triangle(Vec3::X, Vec3::Y, Vec3::Z, 0.05),
            Collider::round_convex_hull(&corners, 0.05).unwrap(),
            Collider::convex_hull(&corners).unwrap(),
            Collider::segment(Vec3::X, Vec3::Y),
            Collider::triangle(Vec3::X, Vec3::Y, Vec3::Z),
            Collider::polyline(corners.clone(), None),
            Collider::trimesh(corners.clone(), vec![[0, 1, 2], [1, 2, 3]]).unwrap(),
            Collider::heightfield(vec![0.0, 1.0, 2.0, 0.5], 2, 2, Vec3::splat(3.0)),
            Collider::compound(vec![(
                Vec3::X,
                Quat::from_rotation_y(1.0),
                Collider::cuboid(1.0, 1.0, 2.0),
            )]),
        ] {
            let drawn = Aabb::from_points(of(&*collider.raw).into_iter().flatten());
            let real = collider.raw.compute_local_aabb();
            assert!(
                drawn.mins.abs_diff_eq(real.mins, 0.06) && drawn.maxs.abs_diff_eq(real.maxs, 0.06),
                "{collider:?} is drawn within {drawn:?}"
            );
        }
        let voxel = Collider::voxels(Vec3::ONE, &[IVec3::ZERO]);
        assert_eq!(
            Aabb::from_points(of(&*voxel.raw).into_iter().flatten()).extents(),
            Vec3::ONE
        );
    }
}
