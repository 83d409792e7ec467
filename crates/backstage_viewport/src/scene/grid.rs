//! The grid of the 2D view. Its spacing is a power of ten that suits the zoom, and the finer lines
//! fade away. That of the 3D view is in [`super::render`], since things stand in front of it.

use backstage_ui::theme;
use bevy::prelude::*;
use egui::{Color32, Stroke};

use super::Sight;

const LINE_OPACITY: f32 = 0.45;
/// Lighter than a dark background, and darker than a sky.
const LINE_COLOR: Color32 = Color32::from_gray(125);
const AXIS_OPACITY: f32 = 0.7;

/// The spacing of the finest lines that are at least `least` apart, and how strongly they show.
fn spacing_for(least: f32) -> (f32, f32) {
    let exponent = least.max(1e-6).log10();
    (10_f32.powf(exponent.ceil()), exponent.ceil() - exponent)
}

/// Every multiple of `spacing` in a range, and the opacity of its line. None is for the axis.
fn lines(from: f32, to: f32, spacing: f32, fine: f32) -> impl Iterator<Item = (f32, Option<f32>)> {
    let indices = (from / spacing).ceil() as i64..=(to / spacing).floor() as i64;
    indices.take(400).map(move |index| {
        let strength = if index % 10 == 0 { 1.0 } else { fine };
        (
            index as f32 * spacing,
            (index != 0).then_some(strength * LINE_OPACITY),
        )
    })
}

fn color(opacity: Option<f32>, axis: usize) -> Color32 {
    match opacity {
        Some(opacity) => LINE_COLOR.gamma_multiply(opacity),
        None => theme::scene_colors().axes[axis].gamma_multiply(AXIS_OPACITY),
    }
}

pub(super) fn paint_flat(painter: &egui::Painter, sight: &Sight) {
    let rect = sight.rect();
    let (min, max) = (
        sight.ray(rect.left_bottom()).origin,
        sight.ray(rect.right_top()).origin,
    );
    let (spacing, fine) = spacing_for(10.0 * sight.units_per_px(Vec3::ZERO));
    let stroke = |opacity, axis| Stroke::new(1.0, color(opacity, axis));
    for (x, opacity) in lines(min.x, max.x, spacing, fine * 0.7) {
        if let Some(at) = sight.project(Vec3::X * x) {
            painter.vline(at.x, rect.y_range(), stroke(opacity, 1));
        }
    }
    for (y, opacity) in lines(min.y, max.y, spacing, fine * 0.7) {
        if let Some(at) = sight.project(Vec3::Y * y) {
            painter.hline(rect.x_range(), at.y, stroke(opacity, 0));
        }
    }
}
