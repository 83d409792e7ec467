//! The strip above the files: the way to the folder, the search, and how files are shown.

use backstage_ui::{
    AssetKinds, icons,
    widgets::{self, IconButton},
};
use bevy::prelude::*;
use egui::{Align, Layout, Popup, Ui};

use super::{Browser, BrowserLook, commands, items::take_drop, tile::SIZES};
use crate::kinds::split_path;

impl Browser {
    pub(super) fn show_header(&mut self, ui: &mut Ui, world: &mut World) {
        let create = ui
            .add(IconButton::new(icons::PLUS, "Create asset").small())
            .on_hover_text("Create a folder or a file");
        Popup::menu(&create).show(|ui| commands::create_menu(ui, world));
        let up = IconButton::new(icons::ARROW_UP, "Parent folder").small();
        if ui.add_enabled(!self.query.folder.is_empty(), up).clicked() {
            self.go_up();
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            show_look(ui, world);
            self.show_filter(ui, world.resource());
            widgets::search_field(
                ui,
                &mut self.query.search,
                "Search assets",
                (ui.available_width() / 2.0).min(200.0),
            );
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.shrink_clip_rect(ui.max_rect());
                self.show_trail(ui, world);
            });
        });
    }

    fn show_trail(&mut self, ui: &mut Ui, world: &mut World) {
        if self.query.spans_folders() {
            let kind = self
                .query
                .category
                .and_then(|it| world.resource::<AssetKinds>().get(it));
            let found = widgets::count(self.items.len(), "item", "items");
            ui.weak(kind.map_or(format!("{found} in all folders"), |it| {
                format!("{}: {found} in all folders", it.label())
            }));
            return;
        }
        ui.spacing_mut().button_padding.x = 4.0;
        let folder = self.query.folder.clone();
        let ends = folder
            .match_indices('/')
            .map(|(end, _)| end)
            .chain((!folder.is_empty()).then_some(folder.len()));
        for path in std::iter::once(0).chain(ends).map(|end| &folder[..end]) {
            if !path.is_empty() {
                ui.weak(icons::CARET_RIGHT);
            }
            let name = if path.is_empty() {
                "Asset folder"
            } else {
                split_path(path).1
            };
            let response = ui.add(egui::Button::new(name).frame_when_inactive(false));
            take_drop(ui, world, &response, path);
            if response.clicked() {
                self.go_to(path);
            }
        }
    }

    fn show_filter(&mut self, ui: &mut Ui, kinds: &AssetKinds) {
        let button = IconButton::new(icons::FUNNEL, "Filter by kind")
            .small()
            .lit(self.query.filter.is_some());
        let chosen = self.query.filter.and_then(|it| kinds.get(it));
        let response = ui
            .add(button)
            .on_hover_text(chosen.map_or("Filter by kind".into(), |it| {
                format!("Showing only: {}", it.label())
            }));
        Popup::menu(&response).show(|ui| {
            ui.selectable_value(&mut self.query.filter, None, "All kinds");
            for (index, kind) in kinds.iter().enumerate() {
                let response = ui.selectable_value(
                    &mut self.query.filter,
                    Some(index),
                    format!("{}  {}", kind.icon(), kind.label()),
                );
                widgets::label_for_tools(&response, &format!("Only {}", kind.label()));
            }
        });
    }
}

fn show_look(ui: &mut Ui, world: &mut World) {
    let mut look = *world.resource::<BrowserLook>();
    for (icon, label, as_list) in [
        (icons::LIST_BULLETS, "Show as a list", true),
        (icons::SQUARES_FOUR, "Show as tiles", false),
    ] {
        if ui
            .add(
                IconButton::new(icon, label)
                    .small()
                    .lit(look.as_list == as_list),
            )
            .on_hover_text(label)
            .clicked()
        {
            look.as_list = as_list;
        }
    }
    if !look.as_list && ui.available_width() > 520.0 {
        ui.spacing_mut().slider_width = 64.0;
        let response = ui
            .add(egui::Slider::new(&mut look.tile_size, SIZES).show_value(false))
            .on_hover_text("The size of tiles");
        widgets::label_for_tools(&response, "Tile size");
    }
    world.resource_mut::<BrowserLook>().set_if_neq(look);
}
