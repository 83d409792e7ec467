//! The Notices panel: what the editor has said, the latest first.

use std::time::Duration;

use backstage_core::notices::{Notice, Notices, PastNotice, Severity};
use bevy::prelude::*;
use egui::{Align, Layout, RichText, Sense, Ui};

use super::look;
use crate::{
    commands::action_button,
    icons, theme,
    widgets::{self, IconButton},
};

const KINDS: [(Severity, &str); 3] = [
    (Severity::Error, "List errors"),
    (Severity::Warning, "List warnings"),
    (Severity::Info, "List successes"),
];
/// A copy has the rest.
const MOST_CHARACTERS: usize = 4000;

#[derive(Default)]
pub(super) struct View {
    search: String,
    left_out: Vec<Severity>,
    /// The one whose further lines are shown.
    unfolded: Option<Notice>,
}

fn age(time: Duration) -> String {
    match time.as_secs() / 60 {
        0 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes => format!("{} h ago", minutes / 60),
    }
}

impl View {
    pub fn show(&mut self, ui: &mut Ui, world: &mut World) {
        world.resource_mut::<Notices>().mark_read();
        // They would cover the list, which says the same.
        super::toasts::dismiss(world);
        widgets::header(ui, |ui| self.show_header(ui, world));
        let all = world.resource::<Notices>().past().rev();
        let advice = match all.len() {
            0 => "What the editor tells you is kept here",
            _ => "No notice matches",
        };
        let shown = all.filter(|it| {
            !self.left_out.contains(&it.notice.severity)
                && (self.search.is_empty()
                    || widgets::matches_search(&it.notice.text, &self.search))
        });
        let shown: Vec<_> = shown.collect();
        if shown.is_empty() {
            return widgets::empty_state(ui, icons::BELL, advice);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = egui::ScrollArea::vertical().auto_shrink(false);
        area.min_scrolled_height(0.0).show(ui, |ui| {
            shown.into_iter().for_each(|it| self.show_notice(ui, it));
        });
    }

    fn show_header(&mut self, ui: &mut Ui, world: &mut World) {
        for (severity, label) in KINDS {
            let is_listed = !self.left_out.contains(&severity);
            let button = IconButton::new(look(severity).0, label).small();
            if ui.add(button.lit(is_listed)).on_hover_text(label).clicked() {
                self.left_out.retain(|it| *it != severity);
                self.left_out.extend(is_listed.then_some(severity));
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            action_button(ui, world, "notices.clear", icons::BROOM);
            action_button(ui, world, "notices.copy", icons::COPY);
            widgets::search_field(ui, &mut self.search, "Search notices", 200.0);
        });
    }

    fn show_notice(&mut self, ui: &mut Ui, past: &PastNotice) {
        let (_, rect) = ui.allocate_space(egui::vec2(ui.available_width(), theme::ROW));
        let text = &past.notice.text;
        let is_unfolded = self.unfolded.as_ref() == Some(&past.notice);
        if ui.is_rect_visible(rect) {
            let row = ui.interact(
                rect,
                ui.id().with((text, past.notice.severity as u8)),
                Sense::CLICK,
            );
            if row.contains_pointer() || is_unfolded {
                let back = rect.shrink2(egui::vec2(4.0, 0.0));
                (ui.painter()).rect_filled(back, theme::CORNER, theme::colors().raised);
            }
            let inside = rect.shrink2(egui::vec2(10.0_f32.min(rect.width() / 2.0), 0.0));
            let builder = egui::UiBuilder::new().id_salt(row.id).max_rect(inside);
            let builder = builder.layout(Layout::right_to_left(Align::Center));
            show_summary(&mut ui.new_child(builder), past);
            if row.clicked() {
                self.unfolded = (!is_unfolded).then(|| past.notice.clone());
            }
        }
        if is_unfolded {
            let frame = egui::Frame::NONE.inner_margin(egui::Margin::symmetric(32, 4));
            let whole = RichText::new(widgets::shorten(text, MOST_CHARACTERS)).monospace();
            frame.show(ui, |ui| ui.add(egui::Label::new(whole).selectable(true)));
        }
    }
}

fn show_summary(ui: &mut Ui, past: &PastNotice) {
    let text = &past.notice.text;
    let copy = ui.add(IconButton::new(icons::COPY, "Copy notice").small());
    if copy.on_hover_text("Copy notice").clicked() {
        ui.ctx().copy_text(text.clone());
    }
    ui.weak(age(past.time.elapsed()));
    if past.count > 1 {
        ui.label(widgets::strong(format!("×{}", past.count)));
    }
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        let (icon, color) = look(past.notice.severity);
        ui.label(RichText::new(icon).color(color).size(14.0));
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        let line = |text: &str| RichText::new(widgets::shorten(text, 300).replace('\n', "  "));
        for part in [line(first), line(rest).weak()] {
            if !part.is_empty() && ui.available_width() > theme::ROW {
                ui.add(
                    egui::Label::new(part)
                        .truncate()
                        .show_tooltip_when_elided(false),
                );
            }
        }
    });
}
