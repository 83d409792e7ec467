//! What the UI mode draws over the nodes: their edges, margins, padding and handles.

use backstage_core::selection::Selection;
use backstage_ui::{theme, widgets};
use bevy::prelude::*;
use egui::{Align2, Color32, CursorIcon, FontId, Painter, Pos2, Shape, Stroke, vec2};

use super::{
    canvas::{Canvas, Placed, in_view},
    measure,
};
use crate::{
    game,
    scene::{Sight, picking::is_shown},
};

/// More would slow the frame down.
const MOST_EDGES: usize = 2000;
const MOST_SELECTED: usize = 256;
const HANDLE_PX: f32 = 7.0;
/// How near to an edge the pointer takes hold of it.
const REACH_PX: f32 = 5.0;

/// The game's screen, set off from what is around it.
pub(super) fn screen(painter: &Painter, canvas: &Canvas, sight: &Sight) {
    // These lie on the theme's surface around the screen, and not on the game.
    let colors = theme::colors();
    let screen = egui::Rect::from_min_max(in_view(sight, Vec2::ZERO), in_view(sight, canvas.size));
    game::paint_around(painter, sight.rect(), screen);
    painter.rect_stroke(
        screen,
        0,
        (1.0, colors.control_hovered),
        egui::StrokeKind::Outside,
    );
    let size = format!("{:.0} × {:.0}", canvas.size.x, canvas.size.y);
    painter.text(
        screen.left_top() - vec2(0.0, 4.0),
        Align2::LEFT_BOTTOM,
        size,
        FontId::proportional(11.0),
        colors.text_dim,
    );
}

pub(super) fn nodes(ui: &egui::Ui, world: &mut World, canvas: &Canvas, sight: &Sight) {
    let (painter, colors) = (ui.painter(), theme::scene_colors());
    let shown = canvas
        .nodes(world, sight)
        .filter(|it| is_shown(world, it.entity));
    for node in shown.take(MOST_EDGES) {
        edge(
            painter,
            &node,
            Stroke::new(1.0, colors.text_dim.gamma_multiply(0.3)),
        );
    }
    let selected = Selection::entities(world).rev().take(MOST_SELECTED);
    let selected: Vec<_> = selected
        .filter_map(|it| canvas.place(world, sight, it))
        .collect();
    for (index, node) in selected.iter().enumerate() {
        if index == 0 {
            spacing(ui, world, node);
        }
        edge(painter, node, Stroke::new(1.5, colors.outline));
    }
}

pub(super) fn edge(painter: &Painter, node: &Placed, stroke: Stroke) {
    painter.add(Shape::closed_line(node.corners(node.area()).into(), stroke));
}

fn inset(area: Rect, by: BorderRect, sign: f32) -> Rect {
    Rect {
        min: area.min + sign * by.min_inset,
        max: area.max - sign * by.max_inset,
    }
}

/// The margin and the padding as bands with their widths, in the colours that browsers use.
fn spacing(ui: &egui::Ui, world: &mut World, node: &Placed) {
    let margin = measure::layout(world, node.entity).map_or(BorderRect::ZERO, |(_, it)| it);
    let (computed, colors) = (node.computed, theme::scene_colors());
    let within = inset(node.area(), computed.border, 1.0);
    let mut lowest = f32::MIN;
    for (name, outer, widths, color) in [
        (
            "Margin",
            inset(node.area(), margin, -1.0),
            margin,
            colors.outline,
        ),
        ("Padding", within, computed.padding, colors.axes[1]),
    ] {
        let (from, to) = (node.corners(outer), node.corners(inset(outer, widths, 1.0)));
        lowest = from.iter().fold(lowest, |all, it| all.max(it.y));
        let sides = [
            ("top", widths.min_inset.y),
            ("right", widths.max_inset.x),
            ("bottom", widths.max_inset.y),
            ("left", widths.min_inset.x),
        ];
        for (at, (side, width)) in sides.into_iter().enumerate() {
            let width = (width * computed.inverse_scale_factor).round();
            if width != 0.0 {
                let band = [from[at], from[(at + 1) % 4], to[(at + 1) % 4], to[at]];
                let label = format!("{name} {side} {width}");
                paint_band(ui, band, color, width, &label);
            }
        }
    }
    let size = (computed.unrounded_size * computed.inverse_scale_factor).round();
    let text = format!("{} × {}", size.x, size.y);
    let middle = egui::pos2(node.point(Vec2::ZERO).x, lowest + 16.0);
    tag(
        ui,
        middle,
        &text,
        colors.selected,
        &format!("Node size {text}"),
    );
}

fn paint_band(ui: &egui::Ui, band: [Pos2; 4], color: Color32, width: f32, label: &str) {
    // Not a polygon, whose smoothed edge would spike at the sharp corners.
    let mut mesh = egui::Mesh::default();
    band.iter()
        .for_each(|it| mesh.colored_vertex(*it, color.gamma_multiply(0.35)));
    mesh.indices = vec![0, 1, 2, 0, 2, 3];
    ui.painter().add(mesh);
    let area = egui::Rect::from_points(&band);
    if area.size().min_elem() >= 12.0 {
        tag(
            ui,
            area.center(),
            &width.to_string(),
            theme::scene_colors().chrome.gamma_multiply(0.6),
            label,
        );
    }
}

fn tag(ui: &egui::Ui, middle: Pos2, text: &str, fill: Color32, label: &str) {
    let color = theme::scene_colors().text_strong;
    let galley = ui
        .painter()
        .layout_no_wrap(text.into(), FontId::proportional(10.5), color);
    let place = Align2::CENTER_CENTER.anchor_size(middle, galley.size());
    ui.painter()
        .rect_filled(place.expand2(vec2(4.0, 1.0)), theme::CORNER, fill);
    ui.painter().galley(place.min, galley, color);
    widgets::label_for_tools(
        &ui.interact(place, ui.id().with(label), egui::Sense::hover()),
        label,
    );
}

/// Draws the eight handles, and returns the edges that a press would take hold of.
pub(super) fn handles(ui: &egui::Ui, node: &Placed, view: &egui::Response) -> Option<IVec2> {
    let (half, colors) = (node.area().half_size(), theme::scene_colors());
    for (x, across) in [(-1.0, " left"), (0.0, ""), (1.0, " right")] {
        for (y, down) in [(-1.0, " top"), (0.0, ""), (1.0, " bottom")] {
            if (x, y) != (0.0, 0.0) {
                let spot = egui::Rect::from_center_size(
                    node.point(half * Vec2::new(x, y)),
                    egui::Vec2::splat(HANDLE_PX),
                );
                ui.painter().rect(
                    spot,
                    1,
                    colors.text_strong,
                    (1.0, colors.outline),
                    egui::StrokeKind::Inside,
                );
                let label = format!("Resize{down}{across}");
                widgets::label_for_tools(
                    &ui.interact(spot, ui.id().with(&label), egui::Sense::hover()),
                    &label,
                );
            }
        }
    }
    let pointer = ui
        .input(|it| it.pointer.latest_pos())
        .filter(|_| view.contains_pointer())?;
    let to_view = node.view_from_local();
    let local = to_view
        .inverse()
        .transform_point2(Vec2::new(pointer.x, pointer.y));
    let reach = REACH_PX
        / Vec2::new(
            to_view.matrix2.x_axis.length(),
            to_view.matrix2.y_axis.length(),
        );
    let beyond = local.abs() - half;
    // A small node keeps a middle by which to move it.
    let is_on = beyond.cmpge(-reach.min(half / 2.0));
    let edges = Vec2::select(is_on, local.signum(), Vec2::ZERO).as_ivec2();
    if edges == IVec2::ZERO || !beyond.cmple(reach).all() {
        return None;
    }
    ui.ctx().set_cursor_icon(match (edges.x, edges.y) {
        (_, 0) => CursorIcon::ResizeHorizontal,
        (0, _) => CursorIcon::ResizeVertical,
        (x, y) if x == y => CursorIcon::ResizeNwSe,
        _ => CursorIcon::ResizeNeSw,
    });
    Some(edges)
}
