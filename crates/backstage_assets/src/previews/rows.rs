//! The pieces that previews are laid out with. They line up with the inspector's own rows.

use backstage_ui::{icons, theme, widgets};
use egui::{Align, Layout, Rect, Response, RichText, Sense, Ui, UiBuilder, vec2};

const LEFT: f32 = 22.0;
const LABEL_SHARE: f32 = 0.39;

fn within<R>(ui: &mut Ui, area: Rect, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let mut inner = ui.new_child(
        UiBuilder::new()
            .max_rect(area)
            .layout(Layout::left_to_right(Align::Center)),
    );
    inner.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    inner.spacing_mut().item_spacing.x = 4.0;
    contents(&mut inner)
}

pub(super) fn heading(ui: &mut Ui, icon: &str, name: &str, note: &str) {
    widgets::header(ui, |ui| {
        ui.label(RichText::new(icon).size(16.0));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.weak(note);
            let shown = within(ui, ui.available_rect_before_wrap(), |ui| {
                ui.label(widgets::strong(name))
            });
            widgets::label_for_tools(&shown, &format!("File {name}"));
        });
    });
}

/// A title bar.
pub(crate) fn section(ui: &mut Ui, title: &str) {
    ui.add_space(theme::GAP);
    let (_, bar) = ui.allocate_space(vec2(ui.available_width(), theme::ROW + 2.0));
    ui.painter().rect_filled(bar, 0, theme::colors().raised);
    within(ui, bar.with_min_x(bar.left() + LEFT), |ui| {
        ui.label(widgets::strong(title))
    });
    ui.add_space(2.0);
}

/// A label in the left column, and `contents` in the right one.
pub(crate) fn row<R>(
    ui: &mut Ui,
    label: &str,
    help: &str,
    contents: impl FnOnce(&mut Ui) -> R,
) -> R {
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), theme::FIELD));
    let (left, right) = row.split_left_right_at_fraction(LABEL_SHARE);
    let label = within(ui, left.with_min_x(left.left() + LEFT), |ui| {
        ui.label(label)
    });
    if !help.is_empty() {
        label.on_hover_text(help);
    }
    within(
        ui,
        right
            .with_min_x(right.left() + 2.0)
            .with_max_x(right.right() - theme::GAP),
        contents,
    )
}

pub(super) fn fact(ui: &mut Ui, label: &str, value: impl ToString) {
    let value = value.to_string();
    let shown = row(ui, label, "", |ui| {
        ui.colored_label(theme::colors().text_strong, &value)
    });
    widgets::label_for_tools(&shown, &format!("{label}: {value}"));
}

/// Keeps `contents` clear of the panel's edges.
pub(crate) fn margin<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = egui::Frame::NONE.inner_margin(egui::Margin::symmetric(theme::GAP as i8, 3));
    frame.show(ui, contents).inner
}

/// A row of buttons.
pub(super) fn buttons(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let (_, row) = ui.allocate_space(vec2(ui.available_width(), theme::BAR));
    within(ui, row.shrink2(vec2(theme::GAP, 0.0)), contents);
}

/// The dark ground of a picture, as wide as the panel and at most `most_height` high.
pub(super) fn canvas(ui: &mut Ui, most_height: f32, label: &str, sense: Sense) -> Response {
    let width = ui.available_width().max(3.0 * theme::GAP);
    let (id, area) = ui.allocate_space(vec2(
        width,
        (width * 0.75).clamp(48.0, most_height.max(48.0)),
    ));
    let response = ui.interact(area.shrink2(vec2(theme::GAP, 2.0)), id, sense);
    widgets::label_for_tools(&response, label);
    ui.painter()
        .rect_filled(response.rect, theme::CORNER, theme::colors().chrome);
    response
}

pub(super) const CANVAS_HEIGHT: f32 = 280.0;

/// It takes `height` with its spacing, unless that is zero.
pub(super) fn waiting(ui: &mut Ui, height: f32) {
    let end = ui.cursor().top() + height;
    let most = if height > 0.0 {
        height - ui.spacing().item_spacing.y
    } else {
        CANVAS_HEIGHT
    };
    let area = canvas(
        ui,
        most.min(CANVAS_HEIGHT),
        "Loading the preview",
        Sense::hover(),
    )
    .rect;
    ui.add_space((end - ui.cursor().top()).max(0.0));
    egui::Spinner::new().paint_at(ui, Rect::from_center_size(area.center(), vec2(20.0, 20.0)));
}

pub(super) fn failure(ui: &mut Ui, why: &str) {
    let (area, color) = (
        canvas(ui, 96.0, "No preview", Sense::hover()).rect,
        theme::colors().warning,
    );
    let font = egui::FontId::proportional(32.0);
    ui.painter().text(
        area.center(),
        egui::Align2::CENTER_CENTER,
        icons::IMAGE_BROKEN,
        font,
        color,
    );
    margin(ui, |ui| {
        ui.colored_label(
            color,
            format!("It cannot be shown: {}", widgets::shorten(why, 600)),
        )
    });
}

/// A number with its thousands apart, such as `12,480`.
pub(super) fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
