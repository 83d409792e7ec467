//! Between the world and the Scene view's pixels.

use bevy::prelude::*;
use egui::{Pos2, Rect, pos2};

/// The vertical field of view in 3D, in radians.
pub(super) const FIELD_OF_VIEW: f32 = std::f32::consts::FRAC_PI_4;
/// Nothing nearer than this is drawn in 3D.
pub(super) const NEAR: f32 = 0.02;
/// How far the 2D view sees along Z, in both directions.
const FLAT_DEPTH: f32 = 10_000.0;
/// How far an orthographic view of 3D sees at least, in both directions.
const LEAST_DEPTH: f32 = 1000.0;

/// What the Scene view shows in one frame. Positions on screen are egui's points, which are
/// the window's logical pixels unless the interface is zoomed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    pub(super) rect: Rect,
    pub(super) eye: Transform,
    /// Without perspective, the world units that a pixel covers.
    pub(super) flat_scale: Option<f32>,
    pub(super) is_2d: bool,
    /// How far ahead the point of interest is.
    pub(super) distance: f32,
}

impl Sight {
    /// Where the view is on screen.
    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// Whether it is the 2D view, which shows sprites and 2D meshes on the XY plane.
    pub fn is_2d(&self) -> bool {
        self.is_2d
    }

    /// Whether it has no perspective: in 2D, and in the orthographic views of 3D.
    pub fn is_orthographic(&self) -> bool {
        self.flat_scale.is_some()
    }

    /// The axis across which the grid lies: Y, or in 2D and the axis views the one that is looked along.
    pub fn grid_normal(&self) -> Dir3 {
        let faces =
            |it: &Dir3| self.is_orthographic() && self.eye.forward().dot(**it).abs() > 0.9999;
        [Dir3::X, Dir3::Z]
            .into_iter()
            .find(faces)
            .unwrap_or(Dir3::Y)
    }

    /// How far it sees behind its own place.
    pub(super) fn reach_behind(&self) -> f32 {
        match self.flat_scale {
            None => 0.0,
            Some(_) if self.is_2d => FLAT_DEPTH,
            Some(_) => (10.0 * self.distance).max(LEAST_DEPTH),
        }
    }

    /// The camera's place in the world. Without perspective it also sees what is behind that.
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
        (self.is_orthographic() || seen.z <= -NEAR)
            .then(|| self.to_screen(seen))
            .filter(|it| it.is_finite())
    }

    /// Where a line appears, without its part behind the camera.
    pub fn project_line(&self, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
        let (mut near, mut far) = (self.to_view(from), self.to_view(to));
        if near.z < far.z {
            (near, far) = (far, near);
        }
        if !self.is_orthographic() && near.z > -NEAR {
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
        if self.is_orthographic() {
            let origin = self.eye.transform_point(across.extend(self.reach_behind()));
            return Ray3d::new(origin, self.eye.forward());
        }
        let direction = Dir3::new(self.eye.rotation * across.extend(-1.0));
        Ray3d::new(self.eye.translation, direction.unwrap_or(Dir3::NEG_Z))
    }

    /// The projection of a camera that draws this.
    pub fn projection(&self) -> Projection {
        let Some(scale) = self.flat_scale else {
            return Projection::Perspective(PerspectiveProjection {
                fov: FIELD_OF_VIEW,
                near: NEAR,
                // The default one would move the near plane, and with it every depth.
                near_clip_plane: Vec4::new(0.0, 0.0, -1.0, -NEAR),
                far: 1e6,
                ..default()
            });
        };
        Projection::Orthographic(OrthographicProjection {
            scaling_mode: bevy::camera::ScalingMode::Fixed {
                width: self.rect.width() * scale,
                height: self.rect.height() * scale,
            },
            near: -self.reach_behind(),
            far: self.reach_behind(),
            ..OrthographicProjection::default_2d()
        })
    }

    pub(super) fn scale_at(&self, depth: f32) -> f32 {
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
            (tilted, Some(0.01)),
            (Transform::from_xyz(3.0, 1.0, 0.0), Some(0.01)),
        ] {
            let distance = 1.0;
            let sight = Sight {
                rect,
                eye,
                flat_scale,
                is_2d: false,
                distance,
            };
            let point = Vec3::new(1.0, -0.5, 2.0);
            let ray = sight.ray(sight.project(point).unwrap());
            assert!((point - ray.origin).reject_from(*ray.direction).length() < 1e-3);
        }
    }
}
