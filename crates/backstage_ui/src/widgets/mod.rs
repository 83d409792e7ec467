//! The widgets that panels share.

mod color;
mod curve;
mod gradient;
mod icon_button;
mod key_marks;
mod list_row;
mod menus;
mod plot;
mod table;
pub mod words;

use egui::{Color32, Response, RichText, Ui, WidgetInfo, WidgetType};

pub use color::color_field;
pub use curve::{curve_field, paint_curve};
pub use gradient::gradient_field;
pub use icon_button::IconButton;
pub use key_marks::KeyMarks;
pub use list_row::ListRow;
pub use menus::{menu_button, menu_scroll, submenu};
pub use plot::Plot;
pub use table::{Column, Sort, Table, TableRow};

use crate::{icons, theme};

/// Names a widget for screen readers and tests, where its text does not.
pub fn label_for_tools(response: &Response, label: &str) {
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, response.enabled(), label));
}

/// Text in the font and colour of titles.
pub fn strong(text: impl Into<String>) -> RichText {
    RichText::new(text)
        .font(theme::strong_font())
        .color(theme::colors().text_strong)
}

/// The button that a dialog suggests.
pub fn primary_button(text: &str) -> egui::Button<'_> {
    egui::Button::new(RichText::new(text).color(theme::colors().text_strong))
        .fill(theme::colors().selected)
}

/// A check box, which is filled while it is on.
pub fn checkbox(ui: &mut Ui, is_on: &mut bool, text: impl Into<egui::WidgetText>) -> Response {
    let shown = ui.scope(|ui| {
        let looks = &mut ui.visuals_mut().widgets;
        for look in [&mut looks.inactive, &mut looks.hovered]
            .into_iter()
            .filter(|_| *is_on)
        {
            look.bg_fill = theme::colors().selected;
        }
        ui.checkbox(is_on, text.into())
    });
    shown.inner
}

/// A number to drag or type, of the size of `Spacing::interact_size`. Also returns whether the user has changed it.
pub fn number_field(
    ui: &mut Ui,
    value: &mut f32,
    speed: f32,
    decimals: usize,
    suffix: &str,
) -> (Response, bool) {
    let mut new = *value;
    let field = egui::DragValue::new(&mut new).speed(speed).suffix(suffix);
    let response = ui.add(
        field
            .min_decimals(0)
            .max_decimals(decimals)
            .update_while_editing(false),
    );
    // When it loses the keyboard, egui reads back the rounded text although nothing was typed.
    let is_rounded = format!("{new:.decimals$}") == format!("{value:.decimals$}");
    let is_changed = new != *value && new.is_finite() && !is_rounded;
    if is_changed {
        *value = new;
    }
    (response, is_changed)
}

/// A box as wide as the room that is left, which opens a list.
pub fn combo_box(ui: &Ui, id: &str, chosen: &str) -> egui::ComboBox {
    egui::ComboBox::from_id_salt(id)
        .selected_text(chosen)
        .width(ui.available_width())
        .truncate()
        .icon(|ui, area, _, _| {
            let (font, color) = (theme::body_font(), theme::colors().text_dim);
            let middle = egui::Align2::CENTER_CENTER;
            ui.painter()
                .text(area.center(), middle, icons::CARET_DOWN, font, color);
        })
}

/// An icon and a few words, in one colour.
pub fn icon_label(ui: &mut Ui, icon: &str, text: &str, color: Color32) -> Response {
    let response = ui.colored_label(color, format!("{icon}  {text}"));
    label_for_tools(&response, text);
    response
}

/// A strip along the top of a panel, for its search field and buttons.
pub fn header<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let (rect, _) = ui.allocate_exact_size(
        egui::vec2(ui.available_width(), theme::BAR + 4.0),
        egui::Sense::hover(),
    );
    ui.painter().rect_filled(rect, 0, theme::colors().panel);
    let inside = egui::Rect::from_center_size(
        rect.center(),
        (rect.size() - egui::vec2(12.0, 0.0)).max(egui::Vec2::ZERO),
    );
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    let mut inner = ui.new_child(egui::UiBuilder::new().max_rect(inside).layout(layout));
    inner.spacing_mut().item_spacing.x = 4.0;
    ui.add_space(-ui.spacing().item_spacing.y);
    contents(&mut inner)
}

/// A field that filters a list. It is as wide as the room that is left, up to `most_width`.
pub fn search_field(ui: &mut Ui, text: &mut String, label: &str, most_width: f32) -> Response {
    let width = (ui.available_width().min(most_width) - 12.0).max(0.0);
    let field = egui::TextEdit::singleline(text)
        .id_salt(label)
        .hint_text(format!("{}  {label}", icons::MAGNIFYING_GLASS))
        .margin(egui::Margin::symmetric(6, 3))
        .desired_width(width);
    let response = ui.add(field);
    label_for_tools(&response, label);
    if response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Escape)) {
        text.clear();
    }
    response
}

/// What an empty panel shows: what to do next.
pub fn empty_state(ui: &Ui, icon: &str, advice: &str) {
    let room = ui.available_rect_before_wrap();
    let width = (room.width() - 4.0 * f32::from(theme::PADDING)).max(1.0);
    let mut job = egui::text::LayoutJob::simple(
        advice.to_owned(),
        theme::body_font(),
        theme::colors().text_dim,
        width,
    );
    job.halign = egui::Align::Center;
    let (painter, centre) = (ui.painter(), room.center());
    let icon_font = egui::FontId::proportional(28.0);
    painter.text(
        centre,
        egui::Align2::CENTER_BOTTOM,
        icon,
        icon_font,
        theme::colors().control_hovered,
    );
    let (top, galley) = (
        centre + egui::vec2(0.0, theme::GAP),
        painter.layout_job(job),
    );
    // For screen readers.
    ui.interact(
        galley.rect.translate(top.to_vec2()),
        ui.id().with(advice),
        egui::Sense::hover(),
    )
    .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Label, true, advice));
    painter.galley(top, galley, theme::colors().text_dim);
}

/// A number with its noun, as in "1 entity" and "3 entities".
pub fn count(number: usize, one: &str, several: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { several })
}

/// An amount of memory, as in "12 KiB" and "3.5 MiB".
pub fn memory(bytes: usize) -> String {
    match bytes {
        0..0x10_0000 => format!("{} KiB", bytes.div_ceil(1 << 10)),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
    }
}

/// Paints one line of text at the left or the right of an area, cut to fit. Returns where it is.
pub fn paint_line(
    painter: &egui::Painter,
    (area, side): (egui::Rect, egui::Align2),
    text: &str,
    font: egui::FontId,
    color: Color32,
) -> egui::Rect {
    let mut job = egui::text::LayoutJob::simple_singleline(shorten(text, 400), font, color);
    job.wrap = egui::text::TextWrapping::truncate_at_width(area.width().max(1.0));
    let galley = painter.layout_job(job);
    let place = side.align_size_within_rect(galley.size(), area);
    if area.width() > theme::GAP {
        painter.galley(place.min, galley, color);
    }
    place
}

/// A flat button with words, which is filled while it is on.
pub fn toggle(ui: &mut Ui, is_on: bool, text: impl Into<egui::WidgetText>) -> Response {
    let button = egui::Button::new(text.into()).frame_when_inactive(is_on);
    ui.add(
        button
            .fill(theme::colors().control)
            .sense(egui::Sense::CLICK),
    )
}

/// Buttons of which one is on. Returns whether another has been chosen.
pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, chosen: &mut T, all: &[(T, &str)]) -> bool {
    let before = *chosen;
    for &(value, title) in all {
        let text = if value == before {
            strong(title)
        } else {
            RichText::new(title)
        };
        if toggle(ui, value == before, text).clicked() {
            *chosen = value;
        }
    }
    *chosen != before
}

/// Divides the room that is left. The second part is on the right if there is `width` for it
/// twice over, and else below.
pub fn split(ui: &mut Ui, width: f32, height: f32) -> [Ui; 2] {
    let room = ui.available_rect_before_wrap();
    let (first, second) = match room.width() > 2.0 * width {
        true => room.split_left_right_at_x(room.right() - width),
        false => room.split_top_bottom_at_y(room.bottom() - height.min(room.height() / 2.0)),
    };
    let edge = [second.left_top(), first.right_bottom()];
    ui.painter()
        .line_segment(edge, (1.0, theme::colors().chrome));
    [("first", first), ("second", second)].map(|(name, area)| part(ui, name, area))
}

/// A part of a panel that nothing is drawn outside of.
pub fn part(ui: &mut Ui, name: &str, area: egui::Rect) -> Ui {
    let builder = egui::UiBuilder::new().id_salt(name).max_rect(area);
    let mut part = ui.new_child(builder.layout(egui::Layout::top_down(egui::Align::Min)));
    part.shrink_clip_rect(area);
    part
}

/// A pane of details that scrolls, whose text can be selected.
pub fn details(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let area = egui::ScrollArea::vertical().auto_shrink(false);
    area.min_scrolled_height(0.0).show(ui, |ui| {
        ui.style_mut().interaction.selectable_labels = true;
        ui.spacing_mut().interact_size.y = theme::FIELD - 4.0;
        egui::Frame::NONE
            .inner_margin(theme::GAP)
            .show(ui, contents);
    });
}

/// A dim name and a value that wraps, in a pane of [`details`].
pub fn fact(ui: &mut Ui, name: &str, value: impl Into<egui::WidgetText>) {
    ui.horizontal_top(|ui| {
        let (_, area) = ui.allocate_space(egui::vec2(72.0, 15.0));
        let (place, color) = ((area, egui::Align2::LEFT_CENTER), theme::colors().text_dim);
        paint_line(ui.painter(), place, name, theme::body_font(), color);
        ui.add(egui::Label::new(value).wrap());
    });
}

/// At most `most` characters of a text, with an ellipsis for the rest.
pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Whether a text has every word of a search, in any case.
pub fn matches_search(text: &str, search: &str) -> bool {
    let text = text.to_lowercase();
    search
        .to_lowercase()
        .split_whitespace()
        .all(|word| text.contains(word))
}

/// Gives a text field the keyboard, with all of its text selected.
pub fn focus_and_select(ui: &Ui, id: egui::Id, characters: usize) {
    use egui::text::{CCursor, CCursorRange};
    let mut state = egui::TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(
        CCursor::new(0),
        CCursor::new(characters),
    )));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
}
