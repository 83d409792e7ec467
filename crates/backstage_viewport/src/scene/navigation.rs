//! Orbit, pan, zoom and fly.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use egui::{Key, PointerButton};
use serde::{Deserialize, Serialize};

use super::{
    SceneView,
    sight::{FIELD_OF_VIEW, Sight},
};
use crate::bounds::Bounds;

const RADIANS_PER_PX: f32 = 0.005;
const ZOOM_PER_PX: f32 = 0.003;
/// How much room framing leaves around its subject.
const MARGIN: f32 = 1.4;

/// A 3D view, as the point that it turns around.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Orbit {
    focus: Vec3,
    yaw: f32,
    pitch: f32,
    distance: f32,
}

impl Default for Orbit {
    fn default() -> Self {
        Self::from_eye(Transform::from_xyz(6.0, 5.0, 9.0).looking_at(Vec3::ZERO, Vec3::Y))
    }
}

impl Orbit {
    /// The view from a camera's place, turning around where that looks at the ground.
    pub fn from_eye(eye: Transform) -> Self {
        let (yaw, pitch, _) = eye.rotation.to_euler(EulerRot::YXZ);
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
        }
    }

    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    fn position(&self) -> Vec3 {
        self.focus + self.rotation() * Vec3::Z * self.distance
    }

    pub fn sight(&self, rect: egui::Rect) -> Sight {
        Sight {
            rect,
            eye: Transform::from_translation(self.position()).with_rotation(self.rotation()),
            flat_scale: None,
            is_2d: false,
            distance: self.distance,
        }
    }

    fn orbit(&mut self, drag_px: Vec2) {
        self.yaw -= drag_px.x * RADIANS_PER_PX;
        self.pitch = (self.pitch - drag_px.y * RADIANS_PER_PX).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    fn look_around(&mut self, drag_px: Vec2) {
        let position = self.position();
        self.orbit(drag_px);
        self.focus += position - self.position();
    }

    fn zoom(&mut self, factor: f32) {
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

/// Moves the view by this frame's input. Returns whether that has the pointer.
pub(super) fn navigate(ui: &egui::Ui, response: &egui::Response, view: &mut SceneView) -> bool {
    let before = (view.orbit, view.flat);
    let input = ui.input(Clone::clone);
    let holds = |button| response.is_pointer_button_down_on() && input.pointer.button_down(button);
    let is_alt_drag = input.modifiers.alt && holds(PointerButton::Primary);
    let (is_right, is_middle) = (
        holds(PointerButton::Secondary),
        holds(PointerButton::Middle),
    );
    let drag = Vec2::new(input.pointer.delta().x, input.pointer.delta().y);
    let pan = Vec2::new(-drag.x, drag.y);
    let wheel = if response.contains_pointer() {
        input.raw_scroll_delta.y
    } else {
        0.0
    };
    let zoom = (-wheel * ZOOM_PER_PX).exp();

    if view.is_2d {
        if is_right || is_middle || is_alt_drag {
            view.flat.centre += pan * view.flat.units_per_px;
        }
        if let Some(pointer) = input.pointer.hover_pos().filter(|_| wheel != 0.0) {
            let offset = pointer - response.rect.center();
            view.flat.zoom(zoom, Vec2::new(offset.x, -offset.y));
        }
    } else {
        let orbit = &mut view.orbit;
        if is_middle || (is_alt_drag && input.modifiers.shift) {
            let scale = orbit.sight(response.rect).units_per_px(orbit.focus);
            orbit.focus += orbit.rotation() * pan.extend(0.0) * scale;
        } else if is_alt_drag {
            orbit.orbit(drag);
        } else if is_right {
            orbit.look_around(drag);
            fly(orbit, &input);
            ui.ctx().request_repaint();
        }
        if wheel != 0.0 {
            orbit.zoom(zoom);
        }
    }
    view.was_moved |= before != (view.orbit, view.flat);
    is_alt_drag || is_right || is_middle
}

/// On egui's clock, which is real time: the game's may be paused or scaled.
fn fly(orbit: &mut Orbit, input: &egui::InputState) {
    let axis = |plus, minus| f32::from(input.key_down(plus)) - f32::from(input.key_down(minus));
    let level = orbit.rotation() * Vec3::new(axis(Key::D, Key::A), 0.0, axis(Key::S, Key::W));
    let direction = (level + Vec3::Y * axis(Key::E, Key::Q)).normalize_or_zero();
    let speed = orbit.distance.clamp(2.0, 200.0) * if input.modifiers.shift { 3.0 } else { 0.8 };
    orbit.focus += direction * speed * input.unstable_dt.min(0.25);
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
