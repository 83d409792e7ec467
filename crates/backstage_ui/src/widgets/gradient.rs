//! A gradient, with its stops under it.

use backstage_runtime::curves::{ColorGradient, GradientStop};
use bevy::prelude::*;
use egui::{
    Color32, Mesh, Rect, Sense, Ui, UiBuilder, emath::GuiRounding, pos2, remap, remap_clamp, vec2,
};

use super::{IconButton, KeyMarks, color_field, label_for_tools};
use crate::{icons, theme};

const BAR: f32 = 18.0;
const REACH: f32 = 8.0;

fn to_egui(color: Srgba) -> Color32 {
    let [red, green, blue, alpha] = color.to_u8_array();
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

/// A drag moves a stop and a double click adds one. Under them is the colour of the last that was
/// pressed. Returns whether the user has changed the gradient.
pub fn gradient_field(ui: &mut Ui, value: &mut ColorGradient) -> bool {
    let size = vec2(ui.available_width().max(8.0 * REACH), BAR + 1.5 * REACH);
    let area = Rect::from_min_size(ui.max_rect().min, size).round_ui();
    let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
    label_for_tools(&response, "Gradient");
    let (before, xs) = (value.clone(), area.x_range().shrink(REACH));
    let (mut chosen, mut is_held): (usize, bool) =
        ui.data(|it| it.get_temp(response.id)).unwrap_or_default();
    if let Some(pointer) = response.interact_pointer_pos() {
        if ui.input(|it| it.pointer.any_pressed()) {
            let distances = value
                .stops
                .iter()
                .map(|it| (remap_clamp(it.at, 0.0..=1.0, xs) - pointer.x).abs());
            let nearest = distances
                .enumerate()
                .filter(|it| it.1 <= REACH)
                .min_by(|a, b| a.1.total_cmp(&b.1));
            (chosen, is_held) = nearest.map_or((chosen, false), |it| (it.0, true));
        }
        let at = (remap_clamp(pointer.x, xs, 0.0..=1.0) * 100.0).round() / 100.0;
        if let Some(stop) = value
            .stops
            .get_mut(chosen)
            .filter(|_| is_held && response.dragged())
        {
            stop.at = at;
        } else if response.double_clicked() && !is_held {
            chosen = value.stops.partition_point(|it| it.at <= at);
            value
                .stops
                .insert(chosen, GradientStop::new(at, value.sample(at)));
        }
    }
    chosen = chosen.min(value.stops.len().saturating_sub(1));
    ui.data_mut(|it| it.insert_temp(response.id, (chosen, is_held)));
    paint(ui, area, value, chosen);
    response.on_hover_text("Drag a stop, and double-click to add one");

    let below = Rect::from_min_size(area.left_bottom(), vec2(area.width(), theme::FIELD));
    let mut row = ui.new_child(
        UiBuilder::new()
            .max_rect(below)
            .layout(egui::Layout::left_to_right(egui::Align::Center)),
    );
    ui.expand_to_include_rect(below);
    let delete = row.add_enabled(
        value.stops.len() > 1,
        IconButton::new(icons::TRASH, "Delete stop").small(),
    );
    if let Some(stop) = value.stops.get_mut(chosen) {
        let mut color = stop.color.into();
        if color_field(&mut row, "Stop color", &mut color) {
            stop.color = color.into();
        }
    }
    if delete.on_hover_text("Delete the stop").clicked() {
        value.stops.remove(chosen);
    }
    *value != before
}

/// The upper half leaves out the alpha.
fn paint(ui: &Ui, area: Rect, gradient: &ColorGradient, chosen: usize) {
    let (xs, mut mesh, mut marks) = (
        area.x_range().shrink(REACH),
        Mesh::default(),
        KeyMarks::default(),
    );
    let bar = area.with_max_y(area.top() + BAR);
    mesh.add_colored_rect(bar, theme::colors().chrome);
    for left in (0..(bar.width() / 2.0) as u32).map(|it| bar.left() + 2.0 * it as f32) {
        let color = gradient.sample(remap(left, xs, 0.0..=1.0));
        let (upper, lower) = Rect::from_x_y_ranges(left..=left + 2.0, bar.y_range())
            .split_top_bottom_at_fraction(0.5);
        mesh.add_colored_rect(upper, to_egui(color.with_alpha(1.0)));
        mesh.add_colored_rect(lower, to_egui(color));
    }
    ui.painter().add(mesh);
    for (index, stop) in gradient.stops.iter().enumerate() {
        let place = pos2(
            remap_clamp(stop.at, 0.0..=1.0, xs),
            bar.bottom() + KeyMarks::RADIUS,
        );
        marks.add(place, theme::colors().text, index == chosen);
    }
    marks.paint(ui.painter());
}
