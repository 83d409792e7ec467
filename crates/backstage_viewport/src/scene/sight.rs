//! Between the world and the Scene view's pixels.

use bevy::prelude::*;
use egui::{Pos2, Rect, pos2};

/// The vertical field of view in 3D, in radians.
pub(super) const FIELD_OF_VIEW: f32 = std::f32::consts::FRAC_PI_4;
/// Nothing nearer than this is drawn in 3D.
pub(super) const NEAR: f32 = 0.02;
/// How far the 2D view sees along Z, in both directions.
pub(super) const FLAT_DEPTH: f32 = 10_000.0;

/// What the Scene view shows in one frame. Positions on screen are the window's logical pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    pub(super) rect: Rect,
    pub(super) eye: Transform,
    /// In 2D, the world units that a pixel covers.
    pub(super) flat_scale: Option<f32>,
    /// How far ahead the point of interest is.
    pub(super) distance: f32,
}

impl Sight {
    /// Where the view is on screen.
    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// Whether it looks straight at the XY plane, without perspective.
    pub fn is_2d(&self) -> bool {
        self.flat_scale.is_some()
    }

    /// The camera's place in the world.
    pub fn eye(&self) -> Transform {
        self.eye
    }

    /// The vertical field of view in 3D, in radians.
    pub fn field_of_view(&self) -> f32 {
        FIELD_OF_VIEW
    }

    /// How many world units a pixel covers at a point.
    pub fn units_per_px(&self, point: Vec3) -> f32 {
        self.scale_at(-self.to_view(point).z)
    }

    /// Where a point appears, unless it is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let seen = self.to_view(point);
        (self.is_2d() || seen.z <= -NEAR)
            .then(|| self.to_screen(seen))
            .filter(|it| it.is_finite())
    }

    /// Where a line appears, without its part behind the camera.
    pub fn project_line(&self, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
        let (mut near, mut far) = (self.to_view(from), self.to_view(to));
        if near.z < far.z {
            (near, far) = (far, near);
        }
        if !self.is_2d() && near.z > -NEAR {
            if far.z > -NEAR {
                return None;
            }
            near = far.lerp(near, (-NEAR - far.z) / (near.z - far.z));
        }
        Some([self.to_screen(near), self.to_screen(far)])
            .filter(|ends| ends.iter().all(|it| it.is_finite()))
    }

    /// The ray that a position on screen stands for.
    pub fn ray(&self, position: Pos2) -> Ray3d {
        let offset = position - self.rect.center();
        let across = Vec2::new(offset.x, -offset.y) * self.scale_at(1.0);
        if self.is_2d() {
            return Ray3d::new(
                self.eye.translation + across.extend(FLAT_DEPTH),
                Dir3::NEG_Z,
            );
        }
        let direction = Dir3::new(self.eye.rotation * across.extend(-1.0));
        Ray3d::new(self.eye.translation, direction.unwrap_or(Dir3::NEG_Z))
    }

    fn scale_at(&self, depth: f32) -> f32 {
        (self.flat_scale)
            .unwrap_or_else(|| 2.0 * depth * (FIELD_OF_VIEW / 2.0).tan() / self.rect.height())
    }

    fn to_view(self, point: Vec3) -> Vec3 {
        self.eye.rotation.inverse() * (point - self.eye.translation)
    }

    fn to_screen(self, seen: Vec3) -> Pos2 {
        let (centre, scale) = (self.rect.center(), self.scale_at(-seen.z));
        pos2(centre.x + seen.x / scale, centre.y - seen.y / scale)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ray_passes_through_what_is_projected_there() {
        let rect = Rect::from_min_max(pos2(200.0, 60.0), pos2(900.0, 500.0));
        let tilted = Transform::from_xyz(4.0, 5.0, 9.0).looking_at(Vec3::ZERO, Vec3::Y);
        for (eye, flat_scale) in [
            (tilted, None),
            (Transform::from_xyz(3.0, 1.0, 0.0), Some(0.01)),
        ] {
            let distance = 1.0;
            let sight = Sight {
                rect,
                eye,
                flat_scale,
                distance,
            };
            let point = Vec3::new(1.0, -0.5, 2.0);
            let ray = sight.ray(sight.project(point).unwrap());
            assert!((point - ray.origin).reject_from(*ray.direction).length() < 1e-3);
        }
    }
}
