//! The title bar of a section.

use backstage_ui::{
    icons, theme,
    widgets::{self, IconButton},
};
use egui::{Align2, Sense, Ui, vec2};

use crate::grid;

pub(crate) struct Bar<'a> {
    pub title: &'a str,
    /// Tells sections with one title apart.
    pub key: &'a str,
    pub note: String,
    /// None for a section with nothing in it.
    pub starts_open: Option<bool>,
    pub is_dim: bool,
}

impl<'a> Bar<'a> {
    pub fn open(title: &'a str) -> Self {
        Self {
            title,
            key: title,
            note: String::new(),
            starts_open: Some(true),
            is_dim: false,
        }
    }

    pub fn folded(title: &'a str, count: usize) -> Self {
        Self {
            title,
            key: title,
            note: count.to_string(),
            starts_open: Some(false),
            is_dim: true,
        }
    }
}

/// Returns its response, and whether the section is open. That is remembered for each type.
pub(crate) fn show_bar(ui: &mut Ui, bar: &Bar) -> (egui::Response, bool) {
    let id = egui::Id::new(("section", bar.key));
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW + 2.0));
    let response = ui.interact(rect, id, Sense::CLICK);
    widgets::label_for_tools(&response, &format!("{} section", bar.title));
    let is_open = bar
        .starts_open
        .map(|starts_open| grid::is_unfolded(ui, id, starts_open, response.clicked()));

    let painter = ui.painter().with_clip_rect(rect.intersect(ui.clip_rect()));
    let (font, color) = if bar.is_dim {
        (theme::body_font(), theme::colors().text_dim)
    } else {
        (theme::strong_font(), theme::colors().text_strong)
    };
    if !bar.is_dim || response.hovered() {
        painter.rect_filled(
            rect,
            0,
            if response.hovered() {
                theme::colors().control
            } else {
                theme::colors().raised
            },
        );
    }
    if let Some(is_open) = is_open {
        grid::paint_arrow(&painter, rect.left_center() + vec2(12.0, 0.0), is_open);
    }
    let title = painter.text(
        rect.left_center() + vec2(22.0, 0.0),
        Align2::LEFT_CENTER,
        bar.title,
        font,
        color,
    );
    let note_font = egui::FontId::proportional(11.0);
    painter.text(
        title.right_center() + vec2(theme::GAP, 0.5),
        Align2::LEFT_CENTER,
        &bar.note,
        note_font,
        theme::colors().text_dim,
    );
    (response, is_open == Some(true))
}

/// Gives a bar a menu, behind a button at its end and behind the right mouse button.
pub(crate) fn add_menu(
    ui: &mut Ui,
    bar: &egui::Response,
    title: &str,
    items: &mut dyn FnMut(&mut Ui),
) {
    let corner = Align2::RIGHT_CENTER.align_size_within_rect(
        egui::Vec2::splat(theme::FIELD),
        bar.rect.shrink2(vec2(theme::GAP, 0.0)),
    );
    let more = ui.place(
        corner,
        IconButton::new(icons::DOTS_THREE, &format!("{title} menu")).small(),
    );
    egui::Popup::menu(&more).show(&mut *items);
    bar.context_menu(items);
}

/// Gives a bar a tooltip with the full name of a type, and its doc comment.
pub(crate) fn explain(
    bar: egui::Response,
    name: &str,
    info: Option<&bevy::reflect::TypeInfo>,
) -> egui::Response {
    bar.on_hover_ui(|ui| {
        ui.set_max_width(320.0);
        ui.weak(name);
        if let Some(docs) = info.and_then(|it| it.docs()) {
            ui.label(grid::tooltip_text(docs));
        }
    })
}
