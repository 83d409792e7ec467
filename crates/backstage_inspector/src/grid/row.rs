//! A property's row: its label and tooltip, the reset, the mixed mark and the menu.

use backstage_scene::reflection::is_same;
use backstage_ui::{icons, theme, widgets};
use bevy::prelude::*;
use egui::{Rect, Sense, Ui};

use super::{Grid, Mark, Place, Request, layout, lists, tooltip_text};
use crate::model::{change::Intent, target::Ending};

/// The room for the reset, at the end of the label's column.
const RESET: f32 = 16.0;

pub(super) struct Row {
    /// The area for the value.
    pub value: Rect,
    pub is_open: bool,
}

impl Grid<'_> {
    /// Adds a row. With `starts_open`, its label unfolds more rows.
    pub(super) fn row(
        &mut self,
        ui: &mut Ui,
        place: &Place,
        value: &dyn PartialReflect,
        starts_open: Option<bool>,
    ) -> Row {
        let (mut label, rect) = layout::columns(ui, place);
        let id = place.id.with("label");
        let response = ui.interact(label.with_min_x(label.left() - 14.0), id, Sense::CLICK);
        let is_open = starts_open.is_some_and(|starts_open| {
            let is_open =
                layout::is_unfolded(ui, id, starts_open, response.clicked()) || !place.is_found;
            layout::paint_arrow(
                ui.painter(),
                label.left_center() - egui::vec2(9.0, 0.0),
                is_open,
            );
            is_open
        });
        let name = &place.full_label;
        widgets::label_for_tools(
            &response,
            &match starts_open {
                Some(_) => format!("Unfold {name}"),
                None => format!("{name} label"),
            },
        );

        let is_mixed = self.is_mixed(place);
        let differs = |default| !place.hints.is_read_only && (is_mixed || !is_same(value, default));
        let default = place.default.filter(|it| differs(*it));
        let is_overridden = self.mark_of(label).is_some();
        let is_marked = is_overridden || (default.is_some() && self.look.overridden.is_none());
        if is_marked {
            let button = label.with_min_x((label.right() - RESET).max(label.left()));
            label.max.x = button.left();
            if reset_button(ui, button, place, is_overridden) {
                match self.mark_of(label) {
                    Some(mark) => mark.action = Some("prefab.revert"),
                    None => self.reset(place),
                }
            }
        }
        if is_mixed {
            let bar = layout::paint_mixed_mark(ui, label);
            let mark = ui.interact(bar, id.with("mixed"), Sense::hover());
            widgets::label_for_tools(&mark, &format!("{name} is mixed"));
            mark.on_hover_text("Differs between the selected entities");
        }
        let color = match () {
            _ if place.hints.is_read_only => theme::colors().text_dim,
            _ if is_marked => theme::colors().text_strong,
            _ => theme::colors().text,
        };
        let is_cut =
            ui.is_rect_visible(label) && layout::paint_label(ui, label, &place.label, color);
        let response = match place.tooltip.is_some() || is_cut {
            true => response.on_hover_ui(|ui| explain(ui, place)),
            false => response,
        };
        if !place.is_enclosed || place.item_of.is_some_and(|(_, is_list)| is_list) {
            response.context_menu(|ui| self.row_menu(ui, place, label, default.is_some()));
        }
        Row {
            value: rect,
            is_open,
        }
    }

    fn mark_of(&mut self, label: Rect) -> Option<&mut Mark> {
        self.outcome
            .marks
            .last_mut()
            .filter(|it| it.row.y_range().contains(label.center().y))
    }

    fn reset(&mut self, place: &Place) {
        if let Some(default) = place.default {
            self.emit(place.path.clone(), &place.full_label, default, &Intent::Set);
            self.outcome.ending = Some(Ending::Confirmed);
        }
    }

    fn row_menu(&mut self, ui: &mut Ui, place: &Place, label: Rect, can_reset: bool) {
        let is_editable = !place.hints.is_read_only;
        if let Some(mark) = self.mark_of(label) {
            for (text, action) in [
                ("Revert override", "prefab.revert"),
                ("Apply to prefab", "prefab.apply"),
            ] {
                if ui.button(text).clicked() {
                    mark.action = Some(action);
                }
            }
            ui.separator();
        }
        if let Some((list, true)) = place.item_of.filter(|_| is_editable) {
            lists::item_menu(ui, list, &place.label);
        }
        if place.is_enclosed {
            return;
        }
        let path = place.path.clone();
        if ui
            .add_enabled(can_reset, egui::Button::new("Reset to default"))
            .clicked()
        {
            self.reset(place);
        } else if ui.button("Copy value").clicked() {
            self.outcome.requests.push(Request::Copy { path });
        } else if ui
            .add_enabled(is_editable, egui::Button::new("Paste value"))
            .clicked()
        {
            let label = place.full_label.clone();
            self.outcome.requests.push(Request::Paste { path, label });
        } else if self.look.can_watch && ui.button("Watch").clicked() {
            self.outcome.requests.push(Request::Watch { path });
        }
    }
}

fn explain(ui: &mut Ui, place: &Place) {
    ui.set_max_width(300.0);
    ui.label(widgets::strong(&place.label));
    if let Some(text) = place.tooltip.map(tooltip_text).filter(|it| !it.is_empty()) {
        ui.label(text);
    }
}

fn reset_button(ui: &Ui, rect: Rect, place: &Place, is_overridden: bool) -> bool {
    // Not focusable, so that Tab goes from one value to the next.
    let response = ui.interact(rect, place.id.with("reset"), Sense::CLICK);
    widgets::label_for_tools(&response, &format!("Reset {}", place.full_label));
    let color = match () {
        _ if response.hovered() => theme::colors().text_strong,
        _ if is_overridden => theme::colors().prefab,
        _ => theme::colors().text_dim,
    };
    let font = egui::FontId::proportional(12.0);
    ui.painter().text(
        rect.center(),
        egui::Align2::CENTER_CENTER,
        icons::ARROW_COUNTER_CLOCKWISE,
        font,
        color,
    );
    let help = if is_overridden {
        "Revert the override"
    } else {
        "Reset to the default"
    };
    response.on_hover_text(help).clicked()
}
