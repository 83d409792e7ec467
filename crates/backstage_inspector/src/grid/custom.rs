//! A game's own inspector for a component. It edits the copy, and the difference becomes changes.

use backstage_ui::{ComponentInspector, GridHost, theme};
use backstage_undo::values;
use bevy::prelude::*;
use egui::Ui;

use super::{Grid, Place, Request, layout};
use crate::model::{change::Intent, compare::changed_paths};

struct Host<'g, 'a> {
    grid: &'g mut Grid<'a>,
    /// The copy, as far as its changes have been noted.
    noted: Option<Box<dyn Reflect>>,
    /// The panel's full width, which rows take although the game's widgets are inset.
    width: egui::Rangef,
}

impl Host<'_, '_> {
    /// Notes what the game's own widgets have changed since the last call.
    fn catch_up(&mut self, value: &dyn Reflect) {
        let Some(noted) = &self.noted else {
            return;
        };
        let paths = changed_paths(noted.as_partial_reflect(), value.as_partial_reflect());
        let label = self.grid.look.title;
        self.grid.changed.extend(
            paths
                .into_iter()
                .map(|path| (path, label.to_owned(), Intent::MergeOrSet)),
        );
        self.grid.collect(value);
    }

    fn across(&mut self, ui: &mut Ui, rows: impl FnOnce(&mut Grid, &mut Ui)) {
        let room = ui.available_rect_before_wrap();
        let is_at_edge = room.left() <= self.width.min + layout::LEFT + 0.5;
        let area = if is_at_edge {
            egui::Rect::from_x_y_ranges(self.width, room.y_range())
        } else {
            room
        };
        let mut wide = ui.new_child(
            egui::UiBuilder::new()
                .max_rect(area)
                .layout(egui::Layout::top_down(egui::Align::Min)),
        );
        rows(self.grid, &mut wide);
        ui.allocate_space(egui::vec2(room.width(), wide.min_rect().height()));
    }
}

impl GridHost for Host<'_, '_> {
    fn show(&mut self, ui: &mut Ui, value: &mut dyn Reflect, path: Option<&str>) {
        self.catch_up(value);
        self.across(ui, |grid, ui| grid.whole(ui, value, path));
        self.noted = values::copy(value.as_partial_reflect(), self.grid.types);
    }

    fn row(&mut self, ui: &mut Ui, label: &str, contents: &mut dyn FnMut(&mut Ui)) {
        self.across(ui, |grid, ui| {
            let place = Place::top(grid.look.id, "").entry(label);
            let place = Place {
                item_of: None,
                ..place
            };
            let rect = grid.row(ui, &place, &(), None).value;
            let mut cell = grid.foreign_cell(ui, rect, &place);
            contents(&mut cell);
            ui.expand_to_include_y(cell.min_rect().bottom());
        });
    }

    fn is_mixed(&self, path: &str) -> bool {
        self.grid.is_mixed_at(path)
    }

    fn entities(&self) -> &[Entity] {
        self.grid.entities
    }

    fn run_action(&mut self, id: &str, params: serde_json::Value) {
        self.grid
            .outcome
            .requests
            .push(Request::Action(id.to_owned(), params));
    }
}

impl Grid<'_> {
    pub(super) fn custom(
        &mut self,
        ui: &mut Ui,
        value: &mut dyn Reflect,
        inspector: &ComponentInspector,
    ) {
        let (world, id) = (self.world, self.look.id);
        let noted = values::copy(value.as_partial_reflect(), self.types);
        let mut host = Host {
            grid: self,
            noted,
            width: ui.available_rect_before_wrap().x_range(),
        };
        let margin = egui::Margin {
            left: layout::LEFT as i8,
            right: theme::GAP as i8,
            top: 0,
            bottom: 0,
        };
        ui.push_id(id, |ui| {
            egui::Frame::NONE
                .inner_margin(margin)
                .show(ui, |ui| inspector(ui, world, value, &mut host));
        });
        host.catch_up(value);
    }
}
