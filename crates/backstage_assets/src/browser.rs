//! The panel: one folder at a time, as tiles.

use std::io;

use backstage_core::asset_folder::AssetFolder;
use backstage_ui::{
    icons, open_scene,
    payloads::{DraggedAsset, paint_dragged},
    theme,
    widgets::{self, IconButton},
};
use bevy::prelude::*;
use egui::{Align2, DragAndDrop, Response, Sense, Ui, vec2};

use crate::{
    listing::{Entry, Kind, list},
    place::place_in_view,
};

const TILE: egui::Vec2 = vec2(96.0, 80.0);
/// How soon a file that another program has added shows up.
const REFRESH_SECONDS: f64 = 1.0;

#[derive(Resource, Default)]
pub(crate) struct Browser {
    /// The names of the folders from the asset folder down to the one that is shown.
    trail: Vec<String>,
    /// What it holds, and the time on egui's clock when that was read.
    listing: Option<(io::Result<Vec<Entry>>, f64)>,
    selected: Option<String>,
    scrolls_to_selected: bool,
    search: String,
}

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    world.resource_scope(|world, mut browser: Mut<Browser>| browser.show(ui, world));
}

impl Browser {
    fn go_to(&mut self, trail: Vec<String>) {
        *self = Self { trail, ..default() };
    }

    /// Goes to a folder, and selects a file in it.
    pub fn show_file(&mut self, folder: &str, name: &str) {
        self.go_to(folder.split_terminator('/').map(String::from).collect());
        self.selected = Some(name.to_owned());
        self.scrolls_to_selected = true;
    }

    fn path_of(&self, name: &str) -> String {
        self.trail
            .iter()
            .map(String::as_str)
            .chain([name])
            .collect::<Vec<_>>()
            .join("/")
    }

    fn show(&mut self, ui: &mut Ui, world: &mut World) {
        widgets::header(ui, |ui| self.show_trail(ui));
        let now = ui.input(|input| input.time);
        let folder = world
            .resource::<AssetFolder>()
            .locate(&self.trail.join("/"));
        let fresh = self
            .listing
            .take()
            .filter(|(_, read)| now - read < REFRESH_SECONDS);
        let listing = fresh.unwrap_or_else(|| (list(&folder), now));
        let opened = match &listing.0 {
            Ok(entries) => self.show_tiles(ui, entries),
            Err(error) => {
                let advice = match error.kind() {
                    io::ErrorKind::NotFound => {
                        format!("Put models and images into {}", folder.display())
                    }
                    _ => format!("{} cannot be read: {error}", folder.display()),
                };
                widgets::empty_state(ui, icons::FOLDER_SIMPLE_DASHED, &advice);
                None
            }
        };
        self.listing = Some(listing);
        if let Some(entry) = opened {
            self.open(world, entry);
        }
        if let Some(dragged) = DragAndDrop::payload::<DraggedAsset>(ui.ctx()) {
            let name = dragged.0.rsplit('/').next().unwrap_or_default();
            paint_dragged(ui.ctx(), Kind::of_file(name).icon(), name);
        }
    }

    fn show_trail(&mut self, ui: &mut Ui) {
        let up = IconButton::new(icons::ARROW_UP, "Parent folder").small();
        let mut depth = ui
            .add_enabled(!self.trail.is_empty(), up)
            .clicked()
            .then(|| self.trail.len() - 1);
        ui.spacing_mut().button_padding.x = 4.0;
        for (index, name) in std::iter::once("Asset folder")
            .chain(self.trail.iter().map(String::as_str))
            .enumerate()
        {
            if index > 0 {
                ui.weak(icons::CARET_RIGHT);
            }
            if ui
                .add(egui::Button::new(name).frame_when_inactive(false))
                .clicked()
            {
                depth = Some(index);
            }
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            widgets::search_field(ui, &mut self.search, "Search this folder", 200.0);
        });
        if let Some(depth) = depth {
            self.go_to(self.trail[..depth].to_vec());
        }
    }

    /// Returns the entry that was double-clicked.
    fn show_tiles(&mut self, ui: &mut Ui, entries: &[Entry]) -> Option<Entry> {
        let matches =
            |it: &&Entry| self.search.is_empty() || widgets::matches_search(&it.name, &self.search);
        let shown: Vec<&Entry> = entries.iter().filter(matches).collect();
        if shown.is_empty() {
            let advice = if entries.is_empty() {
                "This folder is empty"
            } else {
                "No file here has that name"
            };
            widgets::empty_state(ui, icons::FOLDER_OPEN, advice);
        }
        let columns = (((ui.available_width() - 2.0 * theme::GAP) / TILE.x) as usize).max(1);
        let mut opened = None;
        ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
        let mut area = egui::ScrollArea::vertical()
            .id_salt(&self.trail)
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        if std::mem::take(&mut self.scrolls_to_selected) {
            let index = shown
                .iter()
                .position(|it| Some(&it.name) == self.selected.as_ref());
            area = area.vertical_scroll_offset((index.unwrap_or(0) / columns) as f32 * TILE.y);
        }
        area.show_rows(ui, TILE.y, shown.len().div_ceil(columns), |ui, rows| {
            for row in shown.chunks(columns).skip(rows.start).take(rows.len()) {
                ui.horizontal(|ui| {
                    ui.add_space(theme::GAP);
                    for entry in row {
                        if self.show_tile(ui, entry).double_clicked() {
                            opened = Some((*entry).clone());
                        }
                    }
                });
            }
        });
        opened
    }

    fn show_tile(&mut self, ui: &mut Ui, entry: &Entry) -> Response {
        let (_, rect) = ui.allocate_space(TILE);
        let path = self.path_of(&entry.name);
        let response = ui.interact(
            rect,
            egui::Id::new(("asset", &path)),
            Sense::CLICK | Sense::DRAG,
        );
        widgets::label_for_tools(&response, &entry.name);
        if response.is_pointer_button_down_on() {
            self.selected = Some(entry.name.clone());
        }
        if entry.kind != Kind::Folder && response.drag_started_by(egui::PointerButton::Primary) {
            DragAndDrop::set_payload(ui.ctx(), DraggedAsset(path.clone()));
        }

        let (painter, is_selected) = (ui.painter(), self.selected.as_ref() == Some(&entry.name));
        if is_selected || response.hovered() {
            painter.rect_filled(
                rect.shrink(2.0),
                theme::CORNER,
                if is_selected {
                    theme::colors().selected
                } else {
                    theme::colors().raised
                },
            );
        }
        let color = if is_selected {
            theme::colors().text_strong
        } else {
            theme::colors().text
        };
        let icon_font = egui::FontId::proportional(34.0);
        painter.text(
            rect.center_top() + vec2(0.0, 8.0),
            Align2::CENTER_TOP,
            entry.kind.icon(),
            icon_font,
            color,
        );
        let name = entry
            .name
            .trim_end_matches(backstage_undo::SCENE_EXTENSION)
            .trim_end_matches(backstage_undo::FileKind::Prefab.extension())
            .to_owned();
        let mut job = egui::text::LayoutJob::simple(
            name,
            egui::FontId::proportional(11.5),
            color,
            TILE.x - 10.0,
        );
        (job.halign, job.wrap.max_rows) = (egui::Align::Center, 2);
        painter.galley(
            rect.center_top() + vec2(0.0, 46.0),
            painter.layout_job(job),
            color,
        );

        response.on_hover_ui(|ui| {
            ui.label(path);
            match entry.kind {
                Kind::Folder | Kind::Scene => drop(ui.weak("Double-click to open")),
                Kind::Prefab => drop(ui.weak("Drag into the Scene view, or double-click to edit")),
                Kind::Model | Kind::Image => {
                    drop(ui.weak("Drag into the Scene view, or double-click"))
                }
                _ => {}
            }
        })
    }

    fn open(&mut self, world: &mut World, entry: Entry) {
        let path = self.path_of(&entry.name);
        match entry.kind {
            Kind::Folder => self.go_to(self.trail.iter().cloned().chain([entry.name]).collect()),
            Kind::Scene | Kind::Prefab => open_scene(world, &path),
            kind if kind.can_be_placed() => place_in_view(world, &path, None),
            _ => {}
        }
    }
}
