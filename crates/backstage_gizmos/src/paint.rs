//! Paints the handles, and what a drag has done.

use backstage_ui::{theme, widgets};
use backstage_viewport::Sight;
use bevy::prelude::*;
use transform_gizmo::Gizmo;

use crate::{space::SIZE_PX, tools::Tool};

pub(crate) fn gizmo(ui: &egui::Ui, gizmo: &Gizmo) {
    let drawn = gizmo.draw();
    let vertex = |([x, y], [r, g, b, a]): ([f32; 2], [f32; 4])| egui::epaint::Vertex {
        pos: egui::pos2(x, y),
        uv: egui::epaint::WHITE_UV,
        color: egui::Rgba::from_rgba_premultiplied(r, g, b, a).into(),
    };
    let mesh = egui::Mesh {
        vertices: drawn
            .vertices
            .into_iter()
            .zip(drawn.colors)
            .map(vertex)
            .collect(),
        indices: drawn.indices,
        ..default()
    };
    // A dark rim, so that the green handle shows on grass and the blue one against the sky.
    for offset in [(-1.0, 0.0), (1.0, 0.0), (0.0, -1.0), (0.0, 1.0)] {
        let mut rim = mesh.clone();
        rim.translate(offset.into());
        for vertex in &mut rim.vertices {
            vertex.color = egui::Color32::from_black_alpha(vertex.color.a() / 3);
        }
        ui.painter().add(rim);
    }
    ui.painter().add(mesh);
}

/// Names the axes, for those who cannot tell them by colour, and for tests.
pub(crate) fn letters(ui: &egui::Ui, sight: &Sight, pivot: Isometry3d, tool: Tool) {
    let centre = Vec3::from(pivot.translation);
    let length = SIZE_PX * sight.units_per_px(centre);
    let count = match tool {
        Tool::Rotate => 0,
        _ if sight.is_2d() => 2,
        _ => 3,
    };
    for (index, letter) in ["X", "Y", "Z"].into_iter().enumerate().take(count) {
        let along =
            |part: f32| sight.project(centre + pivot.rotation * Vec3::AXES[index] * length * part);
        let (Some(base), Some(grip), Some(tip)) = (along(0.0), along(0.75), along(1.0)) else {
            continue;
        };
        // An axis that points at the camera has no handle.
        if base.distance(tip) > 0.25 * SIZE_PX {
            let at = tip + (tip - base).normalized() * 10.0;
            for (offset, color) in [
                (1.0, theme::scene_colors().chrome),
                (0.0, theme::scene_colors().axes[index]),
            ] {
                let at = at + egui::Vec2::splat(offset);
                ui.painter().text(
                    at,
                    egui::Align2::CENTER_CENTER,
                    letter,
                    theme::strong_font(),
                    color,
                );
            }
            let spot = egui::Rect::from_center_size(grip, egui::Vec2::splat(2.0));
            let response = ui.interact(spot, ui.id().with(letter), egui::Sense::hover());
            widgets::label_for_tools(&response, &format!("{letter} handle"));
        }
    }
}

/// A line from where a move began to where it has got.
pub(crate) fn trail(ui: &egui::Ui, sight: &Sight, from: Vec3, to: Vec3) {
    let (colors, painter) = (theme::scene_colors(), ui.painter());
    let along = (to - from).normalize_or_zero().abs();
    let color = (0..3)
        .find(|it| along[*it] > 0.999)
        .map_or(colors.outline, |it| colors.axes[it]);
    if let Some(line) = sight.project_line(from, to) {
        painter.line_segment(line, (4.0, egui::Color32::from_black_alpha(110)));
        painter.line_segment(line, (2.0, color));
    }
    for (point, radius) in [(from, 3.0), (to, 5.0)] {
        if let Some(at) = sight.project(point) {
            painter.circle(at, radius, color, (1.0, egui::Color32::BLACK));
        }
    }
}

/// A label beside the pointer, inside the view.
pub(crate) fn readout(ui: &egui::Ui, sight: &Sight, pointer: egui::Pos2, text: String) {
    let font = egui::TextStyle::Monospace.resolve(ui.style());
    let galley = ui
        .painter()
        .layout_no_wrap(text.clone(), font, theme::scene_colors().text_strong);
    let margin = egui::vec2(theme::GAP, 4.0);
    let size = galley.size() + 2.0 * margin;
    let corner = (pointer + egui::vec2(16.0, 18.0))
        .min(sight.rect().max - size)
        .max(sight.rect().min);
    let place = egui::Rect::from_min_size(corner, size);
    ui.painter()
        .rect_filled(place, theme::CORNER, theme::scene_colors().raised);
    ui.painter()
        .galley(corner + margin, galley, theme::scene_colors().text_strong);
    let response = ui.interact(place, ui.id().with("readout"), egui::Sense::hover());
    widgets::label_for_tools(&response, &text);
}
