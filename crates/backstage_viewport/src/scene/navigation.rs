//! Where the 3D and the 2D view look.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::sight::{FIELD_OF_VIEW, Sight};
use crate::bounds::Bounds;

const RADIANS_PER_PX: f32 = 0.005;
/// How much room framing leaves around its subject.
const MARGIN: f32 = 1.4;

/// A direction from which the view looks along an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Side {
    pub action: &'static str,
    pub name: &'static str,
    pub key: &'static str,
    yaw: f32,
    pitch: f32,
}

impl Side {
    /// From +X, -X, +Y, -Y, +Z and -Z. The keys are Blender's.
    pub const ALL: [Self; 6] = [
        Self::new("view.right", "Right", "3", FRAC_PI_2, 0.0),
        Self::new("view.left", "Left", "Ctrl+3", -FRAC_PI_2, 0.0),
        Self::new("view.top", "Top", "7", 0.0, -FRAC_PI_2),
        Self::new("view.bottom", "Bottom", "Ctrl+7", 0.0, FRAC_PI_2),
        Self::new("view.front", "Front", "1", 0.0, 0.0),
        Self::new("view.back", "Back", "Ctrl+1", PI, 0.0),
    ];

    const fn new(
        action: &'static str,
        name: &'static str,
        key: &'static str,
        yaw: f32,
        pitch: f32,
    ) -> Self {
        Self {
            action,
            name,
            key,
            yaw,
            pitch,
        }
    }

    /// From what is looked at to the eye.
    pub fn direction(self) -> Vec3 {
        (Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0) * Vec3::Z).round()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Lens {
    #[default]
    Perspective,
    Orthographic,
    /// Orthographic for the sake of an axis view, until the view is turned away from that.
    AlongAxis,
}

/// A 3D view, as the point that it turns around.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Orbit {
    pub focus: Vec3,
    yaw: f32,
    pitch: f32,
    pub distance: f32,
    /// Only a camera that the view was aligned to gives it one.
    #[serde(default)]
    roll: f32,
    #[serde(default)]
    lens: Lens,
}

impl Default for Orbit {
    fn default() -> Self {
        Self::from_eye(Transform::from_xyz(6.0, 5.0, 9.0).looking_at(Vec3::ZERO, Vec3::Y))
    }
}

impl Orbit {
    /// The view from a camera's place, turning around where that looks at the ground.
    pub fn from_eye(eye: Transform) -> Self {
        let (yaw, pitch, roll) = eye.rotation.to_euler(EulerRot::YXZ);
        let forward = eye.rotation * Vec3::NEG_Z;
        let to_ground = -eye.translation.y / forward.y;
        let distance = if (1.0..100.0).contains(&to_ground) {
            to_ground
        } else {
            10.0
        };
        Self {
            focus: eye.translation + forward * distance,
            yaw,
            pitch,
            distance,
            roll,
            lens: Lens::Perspective,
        }
    }

    /// The same view without perspective, and this many units high.
    pub fn flattened(mut self, height: f32) -> Self {
        self.lens = Lens::Orthographic;
        self.zoom(height / self.height());
        self
    }

    /// How much the view shows at the focus. It is the same with either lens.
    pub fn height(&self) -> f32 {
        2.0 * self.distance * (FIELD_OF_VIEW / 2.0).tan()
    }

    pub fn is_orthographic(&self) -> bool {
        self.lens != Lens::Perspective
    }

    pub fn toggle_lens(&mut self) {
        self.lens = if self.is_orthographic() {
            Lens::Perspective
        } else {
            Lens::Orthographic
        };
    }

    pub fn look_from(&mut self, side: Side) {
        (self.yaw, self.pitch, self.roll) = (side.yaw, side.pitch, 0.0);
        if self.lens == Lens::Perspective {
            self.lens = Lens::AlongAxis;
        }
    }

    /// The side from which it looks straight along an axis, if it does.
    pub fn side(&self) -> Option<Side> {
        let back = self.rotation() * Vec3::Z;
        Side::ALL
            .into_iter()
            .find(|it| it.direction().dot(back) > 0.9999)
    }

    pub fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, self.roll)
    }

    fn position(&self) -> Vec3 {
        self.focus + self.rotation() * Vec3::Z * self.distance
    }

    pub fn sight(&self, rect: egui::Rect) -> Sight {
        Sight {
            rect,
            eye: Transform::from_translation(self.position()).with_rotation(self.rotation()),
            flat_scale: self
                .is_orthographic()
                .then(|| self.height() / rect.height()),
            is_2d: false,
            distance: self.distance,
        }
    }

    pub fn orbit(&mut self, drag_px: Vec2) {
        if drag_px == Vec2::ZERO {
            return;
        }
        if self.lens == Lens::AlongAxis {
            self.lens = Lens::Perspective;
        }
        self.roll = 0.0;
        self.yaw -= drag_px.x * RADIANS_PER_PX;
        self.pitch = (self.pitch - drag_px.y * RADIANS_PER_PX).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    pub fn look_around(&mut self, drag_px: Vec2) {
        let position = self.position();
        self.orbit(drag_px);
        self.focus += position - self.position();
    }

    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance * factor).clamp(0.05, 1e5);
    }

    pub fn frame(&mut self, bounds: Bounds, aspect: f32) {
        let radius = Some(bounds.size().length() / 2.0)
            .filter(|it| *it > 1e-4)
            .unwrap_or(1.5);
        let half_angle = ((FIELD_OF_VIEW / 2.0).tan() * aspect.min(1.0)).atan();
        self.focus = bounds.centre();
        self.distance = 1.0;
        self.zoom(MARGIN * radius / half_angle.sin());
    }
}

/// A 2D view.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Flat {
    pub centre: Vec2,
    pub units_per_px: f32,
}

impl Default for Flat {
    fn default() -> Self {
        Self {
            centre: Vec2::ZERO,
            units_per_px: 1.0,
        }
    }
}

impl Flat {
    pub fn sight(&self, rect: egui::Rect) -> Sight {
        Sight {
            rect,
            eye: Transform::from_translation(self.centre.extend(0.0)),
            flat_scale: Some(self.units_per_px),
            is_2d: true,
            distance: 0.0,
        }
    }

    /// Keeps the point that is `offset_px` from the middle where it is.
    pub fn zoom(&mut self, factor: f32, offset_px: Vec2) {
        let zoomed = (self.units_per_px * factor).clamp(1e-4, 1e4);
        self.centre += offset_px * (self.units_per_px - zoomed);
        self.units_per_px = zoomed;
    }

    pub fn frame(&mut self, bounds: Bounds, size_px: Vec2) {
        let needed = MARGIN * (bounds.size().truncate() / size_px).max_element();
        self.centre = bounds.centre().truncate();
        if needed > 0.0 {
            self.zoom(needed / self.units_per_px, Vec2::ZERO);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looking_around_keeps_the_position_and_orbiting_the_focus() {
        let (start, drag) = (Orbit::default(), Vec2::new(120.0, -40.0));
        let (mut looked, mut orbited) = (start, start);
        looked.look_around(drag);
        orbited.orbit(drag);
        assert!(looked.position().abs_diff_eq(start.position(), 1e-4));
        assert_eq!(orbited.focus, start.focus);
        assert!(orbited.position().distance(start.position()) > 1.0);
    }
}
