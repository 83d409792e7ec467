//! What a camera sees and a light reaches, as lines in the world.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::Sight;

const CIRCLE_STEPS: u8 = 48;
/// How long the shapes are that have no length of their own.
const LENGTH_PX: f32 = 90.0;

#[derive(Default)]
pub(super) struct Lines {
    pub strong: Vec<[Vec3; 2]>,
    pub faint: Vec<[Vec3; 2]>,
}

fn on_circle(centre: Vec3, across: Vec3, up: Vec3, turn: f32) -> Vec3 {
    centre + across * (TAU * turn).cos() + up * (TAU * turn).sin()
}

fn circle(centre: Vec3, across: Vec3, up: Vec3) -> impl Iterator<Item = [Vec3; 2]> {
    let point = move |step| {
        on_circle(
            centre,
            across,
            up,
            f32::from(step) / f32::from(CIRCLE_STEPS),
        )
    };
    (0..CIRCLE_STEPS).map(move |step| [point(step), point(step + 1)])
}

fn ring(corners: &[Vec3]) -> impl Iterator<Item = [Vec3; 2]> {
    (0..corners.len()).map(|at| [corners[at], corners[(at + 1) % corners.len()]])
}

impl Lines {
    /// A circle around each axis, or in 2D around Z alone.
    pub fn sphere(&mut self, centre: Vec3, radii: Vec3, sight: &Sight, is_strong: bool) {
        let [x, y, z] = Vec3::AXES.map(|it| it * radii);
        let lines = if is_strong {
            &mut self.strong
        } else {
            &mut self.faint
        };
        lines.extend(circle(centre, x, y));
        if !sight.is_2d() {
            lines.extend(circle(centre, y, z).chain(circle(centre, z, x)));
        }
    }
}

/// Strong near the camera, where its shape can be made out, and faint on to its far plane.
pub(super) fn frustum(projection: &Projection, place: GlobalTransform, sight: &Sight) -> Lines {
    let section = |depth: f32| -> [Vec3; 4] {
        let corners = projection.get_frustum_corners(-depth, -depth);
        std::array::from_fn(|at| place.transform_point(corners[at].into()))
    };
    let mut lines = Lines::default();
    if sight.is_2d() {
        lines.strong.extend(ring(&section(0.0)));
        return lines;
    }
    let near = match projection {
        Projection::Perspective(it) => it.near,
        Projection::Orthographic(it) => it.near,
        Projection::Custom(_) => 0.0,
    };
    let length = LENGTH_PX * sight.units_per_px(place.translation()).abs()
        / place.affine().matrix3.z_axis.length();
    let far = projection.far();
    let [near, middle, far] = [near, (near + length).min(far), far].map(section);
    let sides = |from: [Vec3; 4], to: [Vec3; 4]| (0..4).map(move |at| [from[at], to[at]]);
    lines
        .strong
        .extend(ring(&near).chain(ring(&middle)).chain(sides(near, middle)));
    lines.faint.extend(sides(middle, far).chain(ring(&far)));
    // A roof says which way is up.
    let [low, right, left, _] = middle;
    let peak = left.midpoint(right) + (right - low) * 0.3;
    lines
        .strong
        .extend([[left.lerp(right, 0.3), peak], [peak, left.lerp(right, 0.7)]]);
    lines
}

pub(super) fn cone(light: &SpotLight, place: GlobalTransform) -> Lines {
    let tip = place.translation();
    let rim = |angle: f32| {
        let (radius, depth) = (light.range * angle.sin(), light.range * angle.cos());
        (
            tip + place.forward() * depth,
            place.right() * radius,
            place.up() * radius,
        )
    };
    let mut lines = Lines::default();
    let (centre, across, up) = rim(light.outer_angle);
    lines.strong.extend(circle(centre, across, up));
    lines
        .strong
        .extend([0.0, 0.25, 0.5, 0.75].map(|it| [tip, on_circle(centre, across, up, it)]));
    let (centre, across, up) = rim(light.inner_angle);
    lines
        .faint
        .extend(circle(centre, across, up).chain([[tip, tip + place.forward() * light.range]]));
    lines
}

pub(super) fn rays(place: GlobalTransform, sight: &Sight) -> Lines {
    let (centre, length) = (
        place.translation(),
        LENGTH_PX * sight.units_per_px(place.translation()),
    );
    let (across, up) = (place.right() * length / 4.0, place.up() * length / 4.0);
    let mut lines = Lines::default();
    lines.strong.extend(circle(centre, across, up));
    let starts = (0..8_u8).map(|it| on_circle(centre, across, up, f32::from(it) / 8.0));
    lines
        .strong
        .extend(starts.map(|it| [it, it + place.forward() * length]));
    lines
}
