//! Convex hulls.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_rapier3d::{parry::transformation::try_convex_hull, prelude::Collider};

use super::checks::point;

const FLAT: &str = "a convex hull needs at least four points that are not in one plane";

/// The smallest convex shape around some points.
pub(super) fn around(points: &[Vec3]) -> Result<Collider, String> {
    let (corners, faces) = corners_and_faces(points)?;
    Collider::convex_mesh(corners, &faces).ok_or_else(|| FLAT.to_owned())
}

/// The same shape, holding all the points in their order. Rapier's own hull shuffles them and drops
/// the inner ones, after which an edit of "the third point" would change another.
pub(super) fn keeping(points: &[Vec3]) -> Result<Collider, String> {
    let (corners, faces) = corners_and_faces(points)?;
    let bits = |point: &Vec3| point.to_array().map(f32::to_bits);
    // Backwards, so that of equal points the first is the corner: Rapier's searches find that one.
    let places: HashMap<_, _> = (points.iter().enumerate().rev())
        .map(|(index, point)| (bits(point), index as u32))
        .collect();
    let places: Option<Vec<u32>> = corners
        .iter()
        .map(|it| places.get(&bits(it)).copied())
        .collect();
    let places = places.ok_or(FLAT)?;
    let faces: Vec<_> = faces
        .iter()
        .map(|face| face.map(|it| places[it as usize]))
        .collect();
    Collider::convex_mesh(points.to_vec(), &faces).ok_or_else(|| FLAT.to_owned())
}

fn corners_and_faces(points: &[Vec3]) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), String> {
    points.iter().try_for_each(|it| point(*it).map(drop))?;
    if !has_volume(points) {
        return Err(FLAT.to_owned());
    }
    try_convex_hull(points).map_err(|error| format!("no convex hull fits these points: {error}"))
}

/// Whether points leave every plane. Parry panics on some that do not.
pub(super) fn has_volume(points: &[Vec3]) -> bool {
    let Some(&origin) = points.first() else {
        return false;
    };
    let farthest = |distance: &dyn Fn(Vec3) -> f32| {
        let arms = points.iter().map(|it| *it - origin);
        arms.max_by(|a, b| distance(*a).total_cmp(&distance(*b)))
            .unwrap_or_default()
    };
    let length = farthest(&Vec3::length_squared);
    let normal = length
        .cross(farthest(&|it| it.cross(length).length_squared()))
        .normalize_or_zero();
    let thickness = farthest(&|it| it.dot(normal).abs()).dot(normal).abs();
    thickness > 1e-4 * length.length()
}
