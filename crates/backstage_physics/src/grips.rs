//! Where a collider can be taken hold of, and what pulling there does to it.

use backstage_runtime::rapier::ColliderShape;
use bevy::{math::Affine3A, prelude::*};

/// A size never reaches zero by a drag, where Rapier finds no mass.
const SMALLEST: f32 = 0.001;
const AXIS_NAMES: [&str; 3] = ["X", "Y", "Z"];

/// One handle of a collider.
#[derive(Clone, Debug)]
pub(crate) struct Grip {
    pub name: String,
    /// The field of the [`ColliderShape`] that it changes.
    pub path: String,
    pub effect: Effect,
    /// In the space of its shape, before scaling.
    at: Vec3,
    world_from_shape: Affine3A,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Effect {
    /// Grows a size by as much as it is pulled outwards.
    Resize { size: f32, outwards: Vec3 },
    /// Moves a point.
    Move,
}

impl Grip {
    pub fn position(&self) -> Vec3 {
        self.world_from_shape.transform_point3(self.at)
    }

    /// The size after a pull from where one ray passes its line to where another does.
    pub fn size_after(&self, from: Ray3d, to: Ray3d, step: f32) -> Option<f32> {
        let Effect::Resize { size, outwards } = self.effect else {
            return None;
        };
        let line = self.world_from_shape.transform_vector3(outwards);
        let along = |ray: Ray3d| {
            let across = line.reject_from_normalized(*ray.direction);
            // Seen end on, a pixel would be worth any distance.
            (across.length() > 0.02 * line.length())
                .then(|| (ray.origin - self.position()).dot(across) / across.length_squared())
        };
        let size = size + along(to)? - along(from)?;
        Some(snap(size, step).max(SMALLEST))
    }

    /// The point after a pull across the plane that faces the camera, or with `is_straight` along
    /// the one axis that it mostly follows.
    pub fn point_after(
        &self,
        from: Ray3d,
        to: Ray3d,
        facing: Dir3,
        is_straight: bool,
        step: f32,
    ) -> Option<Vec3> {
        let plane = InfinitePlane3d { normal: facing };
        let on_plane =
            |ray: Ray3d| Some(ray.get_point(ray.intersect_plane(self.position(), plane)?));
        let pull = on_plane(to)? - on_plane(from)?;
        if !is_straight {
            let point = self.at + self.world_from_shape.inverse().transform_vector3(pull);
            return Some(point.map(|it| snap(it, step)));
        }
        let seen = Vec3::AXES.map(|it| {
            self.world_from_shape
                .transform_vector3(it)
                .reject_from_normalized(*facing)
        });
        let likeness = |axis: &usize| seen[*axis].normalize_or_zero().dot(pull).abs();
        let axis = (0..3).max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
        let mut point = self.at;
        point[axis] = snap(
            point[axis] + pull.dot(seen[axis]) / seen[axis].length_squared(),
            step,
        );
        point.is_finite().then_some(point)
    }
}

/// By the inverse of the step, which gives 0.3 where a product would give 0.30000001.
fn snap(value: f32, step: f32) -> f32 {
    let per_unit = step.recip().round();
    (value * per_unit).round() / per_unit + 0.0
}

/// The handles of a shape that is placed and scaled like this.
pub(crate) fn of(shape: &ColliderShape, place: Transform) -> Vec<Grip> {
    let mut grips = Grips {
        all: Vec::new(),
        world_from_shape: place.compute_affine(),
    };
    match *shape {
        ColliderShape::Cuboid { half_extents } => grips.cuboid(half_extents, 0.0),
        ColliderShape::RoundCuboid {
            half_extents,
            border_radius,
        } => grips.cuboid(half_extents, border_radius),
        ColliderShape::Ball { radius } => {
            (0..3).for_each(|axis| grips.sides(axis, "radius", radius, Vec3::ZERO, 0.0));
        }
        ColliderShape::Cylinder {
            half_height,
            radius,
        } => grips.upright(half_height, radius, 0.0, 0.0),
        ColliderShape::RoundCylinder {
            half_height,
            radius,
            border_radius,
        } => {
            grips.upright(half_height, radius, 0.0, border_radius);
        }
        ColliderShape::Cone {
            half_height,
            radius,
        } => grips.upright(half_height, radius, -half_height, 0.0),
        ColliderShape::RoundCone {
            half_height,
            radius,
            border_radius,
        } => {
            grips.upright(half_height, radius, -half_height, border_radius);
        }
        ColliderShape::Capsule { start, end, radius } => {
            grips.ends(start, end);
            let length = (end - start).normalize_or(Vec3::Y);
            for axis in (0..3).filter(|it| *it != length.abs().max_position()) {
                let outwards = Vec3::AXES[axis].reject_from_normalized(length).normalize();
                grips.sides_along(axis, outwards, "radius", radius, start.midpoint(end), 0.0);
            }
        }
        ColliderShape::Segment { start, end } => grips.ends(start, end),
        ColliderShape::Triangle { ref corners } => grips.points("corners", corners),
        ColliderShape::ConvexHull { ref points } => grips.points("points", points),
        ColliderShape::Compound { ref parts } => {
            for (index, part) in parts.iter().enumerate() {
                let (name, path) = (format!("part {index}"), format!("parts[{index}]"));
                grips.point(
                    name.clone(),
                    format!("{path}.translation"),
                    part.translation,
                );
                // Rapier scales each part along its own axes, as `Transform`'s product does.
                let own =
                    Transform::from_translation(part.translation).with_rotation(part.rotation);
                grips
                    .all
                    .extend(of(&part.shape, place * own).into_iter().map(|grip| Grip {
                        name: format!("{name} {}", grip.name),
                        path: format!("{path}.shape.{}", grip.path),
                        ..grip
                    }));
            }
        }
        _ => {}
    }
    grips.all
}

struct Grips {
    all: Vec<Grip>,
    world_from_shape: Affine3A,
}

impl Grips {
    fn add(&mut self, name: String, path: String, at: Vec3, effect: Effect) {
        let world_from_shape = self.world_from_shape;
        self.all.push(Grip {
            name,
            path,
            effect,
            at,
            world_from_shape,
        });
    }

    fn point(&mut self, name: String, path: String, at: Vec3) {
        self.add(name, path, at, Effect::Move);
    }

    fn points(&mut self, field: &str, points: &[Vec3]) {
        for (index, point) in points.iter().enumerate() {
            self.point(
                format!("point {index}"),
                format!("{field}[{index}]"),
                *point,
            );
        }
    }

    fn ends(&mut self, start: Vec3, end: Vec3) {
        for (field, point) in [("start", start), ("end", end)] {
            self.point(field.to_owned(), field.to_owned(), point);
        }
    }

    /// A handle on each side of `centre`.
    fn sides(&mut self, axis: usize, path: &str, size: f32, centre: Vec3, border: f32) {
        self.sides_along(axis, Vec3::AXES[axis], path, size, centre, border);
    }

    fn sides_along(
        &mut self,
        axis: usize,
        line: Vec3,
        path: &str,
        size: f32,
        centre: Vec3,
        border: f32,
    ) {
        for (sign, outwards) in [('+', line), ('-', -line)] {
            // Rapier does not scale a border.
            let border = border / self.world_from_shape.transform_vector3(line).length();
            let at = centre + outwards * (size + border);
            self.add(
                format!("{sign}{}", AXIS_NAMES[axis]),
                path.to_owned(),
                at,
                Effect::Resize { size, outwards },
            );
        }
    }

    fn cuboid(&mut self, half_extents: Vec3, border: f32) {
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            self.sides(
                axis,
                &format!("half_extents.{name}"),
                half_extents[axis],
                Vec3::ZERO,
                border,
            );
        }
    }

    fn upright(&mut self, half_height: f32, radius: f32, widest_at: f32, border: f32) {
        self.sides(1, "half_height", half_height, Vec3::ZERO, border);
        for axis in [0, 2] {
            self.sides(axis, "radius", radius, Vec3::Y * widest_at, border);
        }
    }
}
