//! The two columns.

use backstage_ui::{theme, widgets};
use egui::{Align2, Painter, Pos2, Rect, Response, Sense, Ui, pos2, vec2};

use super::Place;

/// Where labels start, which lines them up with the titles of sections.
const LEFT: f32 = 22.0;
const LABEL_SHARE: f32 = 0.36;

/// Adds a row and paints its label. Returns the label's area and the value's.
fn columns(ui: &mut Ui, place: &Place) -> (Rect, Rect) {
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), theme::FIELD));
    let split = row.left() + row.width() * LABEL_SHARE;
    let left = (row.left() + LEFT + place.depth.saturating_sub(1) as f32 * 10.0).min(split);
    let label = Rect::from_x_y_ranges(left..=split, row.y_range());
    if ui.is_rect_visible(row) && paint_text(ui, label, &place.label, theme::colors().text) {
        ui.interact(label, place.id.with("label"), Sense::hover())
            .on_hover_text(&place.label);
    }
    let left = split + 4.0;
    (
        label,
        Rect::from_x_y_ranges(left..=(row.right() - theme::GAP).max(left), row.y_range()),
    )
}

/// Adds a row, and returns the area for its value.
pub(super) fn row(ui: &mut Ui, place: &Place) -> Rect {
    columns(ui, place).1
}

pub(super) struct Foldable {
    pub value: Rect,
    pub is_open: bool,
}

/// Adds a row whose label unfolds more rows.
pub(super) fn foldable_row(ui: &mut Ui, place: &Place, starts_open: bool) -> Foldable {
    let (label, value) = columns(ui, place);
    let id = place.id.with("fold");
    // Also while read-only, when the rows that it unfolds are all there is to do.
    let mut enabled = Ui::new(
        ui.ctx().clone(),
        id.with("ui"),
        egui::UiBuilder::new()
            .layer_id(ui.layer_id())
            .max_rect(label),
    );
    enabled.set_clip_rect(ui.clip_rect());
    let response = enabled.interact(label.with_min_x(label.left() - 16.0), id, Sense::CLICK);
    widgets::label_for_tools(&response, &format!("Unfold {}", place.full_label));
    let is_open = is_unfolded(ui, id, starts_open, response.clicked());
    paint_arrow(ui.painter(), label.left_center() - vec2(9.0, 0.0), is_open);
    Foldable { value, is_open }
}

/// Whether something is unfolded, after switching that if it `is_toggled`.
pub(crate) fn is_unfolded(ui: &Ui, id: egui::Id, starts_open: bool, is_toggled: bool) -> bool {
    let is_open = ui.data(|data| data.get_temp(id)).unwrap_or(starts_open) != is_toggled;
    if is_toggled {
        ui.data_mut(|data| data.insert_temp(id, is_open));
    }
    is_open
}

pub(crate) fn paint_arrow(painter: &Painter, centre: Pos2, is_open: bool) {
    use backstage_ui::icons::{CARET_DOWN, CARET_RIGHT};
    let icon = if is_open { CARET_DOWN } else { CARET_RIGHT };
    painter.text(
        centre,
        Align2::CENTER_CENTER,
        icon,
        egui::FontId::proportional(11.0),
        theme::colors().text_dim,
    );
}

/// One line of text in an area. Returns whether it had to be cut short.
pub(super) fn paint_text(ui: &Ui, rect: Rect, text: &str, color: egui::Color32) -> bool {
    let mut job = egui::text::LayoutJob::simple_singleline(
        widgets::shorten(text, 200),
        theme::body_font(),
        color,
    );
    job.wrap = egui::text::TextWrapping::truncate_at_width(rect.width().max(1.0));
    let galley = ui.painter().layout_job(job);
    let is_cut = galley.elided;
    ui.painter().galley(
        pos2(rect.left(), rect.center().y - galley.size().y / 2.0),
        galley,
        color,
    );
    is_cut
}

/// A row of dim text across both columns.
pub(crate) fn note(ui: &mut Ui, text: &str) -> Response {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), theme::FIELD), Sense::hover());
    paint_text(
        ui,
        rect.with_min_x(rect.left() + 10.0),
        text,
        theme::colors().text_dim,
    );
    widgets::label_for_tools(&response, text);
    response
}

/// A `Ui` for one widget, which fills an area, is cut off at its edge, and keeps its id.
pub(super) fn cell(ui: &mut Ui, rect: Rect, id: egui::Id) -> Ui {
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    let mut cell = ui.new_child(egui::UiBuilder::new().id(id).max_rect(rect).layout(layout));
    cell.shrink_clip_rect(rect.expand(1.0));
    cell.spacing_mut().interact_size = rect.size();
    cell.spacing_mut().button_padding = vec2(4.0, 0.0);
    cell
}

/// Takes `width` off the left of an area. Returns that, and the rest.
pub(super) fn split(rect: Rect, width: f32) -> (Rect, Rect) {
    let at = (rect.left() + width.max(0.0)).min(rect.right());
    (
        rect.with_max_x(at),
        rect.with_min_x((at + 4.0).min(rect.right())),
    )
}
