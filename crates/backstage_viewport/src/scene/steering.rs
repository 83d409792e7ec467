//! Orbit, pan, zoom and fly.

use bevy::prelude::*;
use egui::{Key, PointerButton};

use super::navigation::{Flat, Orbit};

const ZOOM_PER_PX: f32 = 0.003;

/// What the mouse asks of the view in one frame.
pub(super) struct Steering {
    input: egui::InputState,
    is_alt_drag: bool,
    is_right: bool,
    is_middle: bool,
    drag_px: Vec2,
    zoom: f32,
    /// From the middle of the view to the pointer, with Y up.
    offset_px: Vec2,
}

impl Steering {
    pub fn read(ui: &egui::Ui, view: &egui::Response) -> Self {
        let input = ui.input(Clone::clone);
        let holds = |button| view.is_pointer_button_down_on() && input.pointer.button_down(button);
        let wheel = if view.contains_pointer() {
            input.raw_scroll_delta.y
        } else {
            0.0
        };
        let offset = input.pointer.hover_pos().unwrap_or(view.rect.center()) - view.rect.center();
        if holds(PointerButton::Secondary) {
            // Flying goes on while the mouse is still.
            ui.ctx().request_repaint();
        }
        Self {
            is_alt_drag: input.modifiers.alt && holds(PointerButton::Primary),
            is_right: holds(PointerButton::Secondary),
            is_middle: holds(PointerButton::Middle),
            drag_px: Vec2::new(input.pointer.delta().x, input.pointer.delta().y),
            zoom: (-wheel * ZOOM_PER_PX).exp(),
            offset_px: Vec2::new(offset.x, -offset.y),
            input,
        }
    }

    pub fn has_pointer(&self) -> bool {
        self.is_alt_drag || self.is_right || self.is_middle
    }

    fn pan_px(&self) -> Vec2 {
        Vec2::new(-self.drag_px.x, self.drag_px.y)
    }

    pub fn steer_flat(&self, flat: &mut Flat) {
        if self.has_pointer() {
            flat.centre += self.pan_px() * flat.units_per_px;
        }
        if self.zoom != 1.0 {
            flat.zoom(self.zoom, self.offset_px);
        }
    }

    pub fn steer_orbit(&self, orbit: &mut Orbit, rect: egui::Rect) {
        let scale = orbit.height() / rect.height();
        // Without perspective, flying forward would change nothing.
        let pans = self.is_middle
            || (self.is_alt_drag && self.input.modifiers.shift)
            || (self.is_right && orbit.is_orthographic());
        if pans {
            orbit.focus += orbit.rotation() * self.pan_px().extend(0.0) * scale;
        } else if self.is_alt_drag {
            orbit.orbit(self.drag_px);
        } else if self.is_right {
            orbit.look_around(self.drag_px);
            fly(orbit, &self.input);
        }
        if self.zoom != 1.0 {
            orbit.zoom(self.zoom);
            if orbit.is_orthographic() {
                let change = scale - orbit.height() / rect.height();
                orbit.focus += orbit.rotation() * self.offset_px.extend(0.0) * change;
            }
        }
    }
}

/// On egui's clock, which is real time: the game's may be paused or scaled.
fn fly(orbit: &mut Orbit, input: &egui::InputState) {
    let axis = |plus, minus| f32::from(input.key_down(plus)) - f32::from(input.key_down(minus));
    let level = orbit.rotation() * Vec3::new(axis(Key::D, Key::A), 0.0, axis(Key::S, Key::W));
    let direction = (level + Vec3::Y * axis(Key::E, Key::Q)).normalize_or_zero();
    let speed = orbit.distance.clamp(2.0, 200.0) * if input.modifiers.shift { 3.0 } else { 0.8 };
    orbit.focus += direction * speed * input.unstable_dt.min(0.25);
}
