//! The two columns.

use backstage_ui::{theme, widgets};
use egui::{Align2, Painter, Pos2, Rect, Response, Sense, Ui, pos2, vec2};

use super::Place;

/// Where labels start, which lines them up with the titles of sections.
pub(super) const LEFT: f32 = 22.0;
const LABEL_SHARE: f32 = 0.39;
const INDENT: f32 = 10.0;

fn label_left(row: Rect, depth: usize) -> f32 {
    row.left() + LEFT + depth.saturating_sub(1) as f32 * INDENT
}

/// Adds a row. Returns the label's area and the value's.
pub(super) fn columns(ui: &mut Ui, place: &Place) -> (Rect, Rect) {
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), theme::FIELD));
    let split = row.left() + row.width() * LABEL_SHARE;
    let label = Rect::from_x_y_ranges(
        label_left(row, place.depth).min(split)..=split,
        row.y_range(),
    );
    // An item leaves room for the button that removes it.
    let inset = if place.item_of.is_some() {
        theme::FIELD
    } else {
        0.0
    };
    let (left, right) = (split + 2.0, row.right() - theme::GAP - inset);
    (
        label,
        Rect::from_x_y_ranges(left..=right.max(left), row.y_range()),
    )
}

/// A heading above a field.
pub(super) fn header(ui: &mut Ui, place: &Place, text: &str) {
    let (row, response) = ui.allocate_exact_size(
        vec2(ui.available_width(), theme::FIELD + 2.0),
        Sense::hover(),
    );
    widgets::label_for_tools(&response, text);
    let at = pos2(label_left(row, place.depth), row.center().y + 2.0);
    let title = ui.painter().text(
        at,
        Align2::LEFT_CENTER,
        text,
        theme::strong_font(),
        theme::colors().text,
    );
    let line =
        (title.right() + theme::GAP)..=(row.right() - theme::GAP).max(title.right() + theme::GAP);
    ui.painter()
        .hline(line, at.y, (1.0, theme::colors().control));
}

/// The title of a folding section among the fields of the value at `place`. Returns whether it is open.
pub(super) fn section(ui: &mut Ui, place: &Place, title: &str) -> bool {
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), theme::FIELD));
    let id = place.id.with(("section", title));
    let response = ui.interact(row, id, Sense::CLICK);
    widgets::label_for_tools(&response, &format!("Unfold {title}"));
    let is_open = is_unfolded(ui, id, false, response.clicked());
    let at = pos2(label_left(row, place.depth + 1), row.center().y);
    paint_arrow(
        ui.painter(),
        at - vec2(9.0, 0.0),
        is_open || !place.is_found,
    );
    let color = if response.hovered() {
        theme::colors().text_strong
    } else {
        theme::colors().text
    };
    ui.painter()
        .text(at, Align2::LEFT_CENTER, title, theme::strong_font(), color);
    is_open
}

/// Marks the row of a label as differing between the selected entities. Returns the mark's area.
pub(super) fn paint_mixed_mark(ui: &Ui, label: Rect) -> Rect {
    let area = Rect::from_min_size(
        pos2(ui.max_rect().left(), label.top()),
        vec2(6.0, label.height()),
    );
    ui.painter()
        .rect_filled(area.shrink2(vec2(1.5, 3.0)), 1, theme::colors().warning);
    area
}

/// A button with an icon at the right end of an area.
pub(super) fn end_button(ui: &mut Ui, area: Rect, icon: &str, label: &str) -> Response {
    let rect = Align2::RIGHT_TOP.align_size_within_rect(egui::Vec2::splat(theme::FIELD), area);
    ui.place(rect, widgets::IconButton::new(icon, label).small())
        .on_hover_text(label)
}

/// A box with a text, which opens a list.
pub(super) fn chooser(ui: &Ui, rect: Rect, place: &Place, text: &str, is_dim: bool) -> Response {
    let sense = if place.hints.is_read_only {
        Sense::hover()
    } else {
        Sense::click()
    };
    let response = ui.interact(rect, place.id.with("choice"), sense);
    describe(&response, egui::WidgetType::ComboBox, place, text);
    let look = ui.style().interact(&response);
    let fill = if place.hints.is_read_only {
        theme::colors().raised
    } else {
        look.bg_fill
    };
    ui.painter().rect(
        rect,
        theme::CORNER,
        fill,
        look.bg_stroke,
        egui::StrokeKind::Inside,
    );
    let (words, arrow) = split(
        rect.with_min_x((rect.left() + 6.0).min(rect.right())),
        rect.width() - 26.0,
    );
    paint_text(
        ui,
        words,
        text,
        if is_dim {
            theme::colors().text_dim
        } else {
            look.text_color()
        },
    );
    paint_text(
        ui,
        arrow,
        backstage_ui::icons::CARET_DOWN,
        theme::colors().text_dim,
    );
    response
}

/// Gives a widget its name and its value, for screen readers and tests.
pub(super) fn describe(response: &Response, kind: egui::WidgetType, place: &Place, value: &str) {
    response.widget_info(|| egui::WidgetInfo {
        current_text_value: Some(value.to_owned()),
        ..egui::WidgetInfo::labeled(kind, !place.hints.is_read_only, &place.full_label)
    });
}

/// Outlines a field while something is dragged over it, and returns that on release.
pub(super) fn dropped<T: Send + Sync + 'static>(
    ui: &Ui,
    place: &Place,
    response: &Response,
) -> Option<std::sync::Arc<T>> {
    response
        .dnd_hover_payload::<T>()
        .filter(|_| !place.hints.is_read_only)?;
    let outline = (1.5, theme::colors().accent);
    ui.painter().rect_stroke(
        response.rect,
        theme::CORNER,
        outline,
        egui::StrokeKind::Inside,
    );
    response.dnd_release_payload()
}

/// What a widget has kept from its last frame. It is gone if the widget was not drawn in between.
pub(super) fn recall<T: Clone + Send + Sync + 'static>(ui: &Ui, id: egui::Id) -> Option<T> {
    let (pass, value) = ui.data(|data| data.get_temp::<(u64, T)>(id))?;
    ui.data_mut(|data| data.remove::<(u64, T)>(id));
    (ui.ctx().cumulative_pass_nr() <= pass + 1).then_some(value)
}

/// Keeps a value for [`recall`].
pub(super) fn keep<T: Clone + Send + Sync + 'static>(ui: &Ui, id: egui::Id, value: T) {
    let pass = ui.ctx().cumulative_pass_nr();
    ui.data_mut(|data| data.insert_temp(id, (pass, value)));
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

/// The same for a field's name. One that is too long keeps its last word, which is often all that
/// tells it from the next: "Base c… channel" and "Base c… texture".
pub(super) fn paint_label(ui: &Ui, rect: Rect, text: &str, color: egui::Color32) -> bool {
    let width = |text: &str| {
        let galley = (ui.painter()).layout_no_wrap(text.to_owned(), theme::body_font(), color);
        galley.size().x.ceil()
    };
    let words = text.rsplit_once(' ').filter(|(_, last)| {
        text.len() < 200 && width(text) > rect.width() && width(last) < rect.width() / 2.0
    });
    let Some((first, last)) = words else {
        return paint_text(ui, rect, text, color);
    };
    let cut = rect.right() - width(last) - 1.0;
    paint_text(ui, rect.with_max_x(cut - 3.0), first, color);
    paint_text(ui, rect.with_min_x(cut), last, color);
    true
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
