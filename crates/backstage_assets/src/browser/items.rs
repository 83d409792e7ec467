//! The files of the panel under the pointer and the keys. Only those in sight cost time.

use backstage_core::{action::ActionWorldExt, asset_folder::AssetFolder};
use backstage_ui::{AssetKinds, AssetSelection, icons, payloads::DraggedAsset, theme, widgets};
use backstage_undo::Documents;
use bevy::prelude::*;
use egui::{DragAndDrop, Key, Modifiers, Response, Sense, Ui};
use serde_json::json;

use super::{
    Browser, BrowserLook, commands, later,
    tile::{Drawn, Face, tile_size},
    view::Item,
};
use crate::kinds::{self, below, file_of, join, split_path};

/// A name that is being typed.
pub(super) struct Renaming {
    pub path: String,
    /// None until its field is first shown.
    pub typed: Option<String>,
}

/// Lets a widget that stands for a folder take the files that are dragged onto it.
pub(super) fn take_drop(ui: &Ui, world: &mut World, response: &Response, folder: &str) {
    let can_go = |path: &str| {
        file_of(path) == path && split_path(path).0 != folder && below(path, folder).is_none()
    };
    let Some(dragged) = response
        .dnd_hover_payload::<DraggedAsset>()
        .filter(|it| can_go(&it.0))
    else {
        return;
    };
    ui.painter().rect_stroke(
        response.rect,
        theme::CORNER,
        (1.5, theme::colors().accent),
        egui::StrokeKind::Inside,
    );
    if response.dnd_release_payload::<DraggedAsset>().is_some() {
        let selected = world.resource::<AssetSelection>();
        let mut paths = if selected.contains(&dragged.0) {
            selected.to_vec()
        } else {
            vec![dragged.0.clone()]
        };
        paths.retain(|it| can_go(it));
        let params = json!({ "paths": paths, "folder": folder });
        later(world, |world| {
            drop(world.run_action_or_notify("asset.move", params))
        });
    }
}

impl Browser {
    pub(super) fn show_items(&mut self, ui: &mut Ui, world: &mut World) {
        let (look, items) = (*world.resource::<BrowserLook>(), self.items.clone());
        let background = ui.interact(
            ui.available_rect_before_wrap(),
            ui.id().with("files"),
            Sense::CLICK,
        );
        widgets::label_for_tools(&background, "Files");
        if background.clicked() || background.secondary_clicked() {
            AssetSelection::set(world, []);
        }
        commands::context_menu(&background, world);
        if items.is_empty() {
            self.follow_keys(ui, world, 1);
            return widgets::empty_state(ui, icons::FOLDER_OPEN, &self.advice(world));
        }
        let tile = (!look.as_list).then(|| tile_size(look.tile_size));
        let columns = tile.map_or(1, |it| {
            (((ui.available_width() - 2.0 * theme::GAP) / it.x) as usize).max(1)
        });
        let height = tile.map_or(theme::ROW, |it| it.y);
        self.follow_keys(ui, world, columns);
        let sought = self
            .sought
            .as_ref()
            .and_then(|path| items.iter().position(|it| it.path() == *path));

        ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
        let salt = (&self.query.folder, self.query.category, &self.query.search);
        let area = egui::ScrollArea::vertical()
            .id_salt(salt)
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        area.show_rows(ui, height, items.len().div_ceil(columns), |ui, rows| {
            if let Some(index) = sought {
                let top =
                    ui.max_rect().top() + height * ((index / columns) as f32 - rows.start as f32);
                let row = egui::Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + height);
                ui.scroll_to_rect_animation(row, None, egui::style::ScrollAnimation::none());
                self.sought = None;
            }
            for row in items.chunks(columns).skip(rows.start).take(rows.len()) {
                match tile {
                    None => self.show_item(ui, world, &row[0], None),
                    Some(_) => {
                        _ = ui.horizontal(|ui| {
                            ui.add_space(theme::GAP);
                            row.iter()
                                .for_each(|item| self.show_item(ui, world, item, tile));
                        })
                    }
                }
            }
        });
    }

    fn advice(&self, world: &World) -> String {
        let root = world.resource::<AssetFolder>().root();
        if self.query.spans_folders() || self.query.filter.is_some() {
            "No file matches".into()
        } else if self.query.folder.is_empty() {
            format!(
                "Drop models and images here, or put them into {}",
                root.display()
            )
        } else {
            "This folder is empty. Drop files here, or right-click to create one".into()
        }
    }

    fn show_item(&mut self, ui: &mut Ui, world: &mut World, item: &Item, tile: Option<egui::Vec2>) {
        let (path, documents) = (item.path(), world.resource::<Documents>());
        let has_parts = item.part().is_none() && item.kind(world.resource()).0 == kinds::MODEL;
        let face = Face {
            item,
            path: &path,
            is_selected: world.resource::<AssetSelection>().contains(&path),
            is_unsaved: documents
                .with_path(&path)
                .is_some_and(|it| documents[it].is_unsaved()),
            is_unfolded: has_parts.then(|| self.unfolded.contains_key(&path)),
            shows_folder: self.query.spans_folders(),
        };
        let Drawn {
            response,
            toggles_parts,
            name,
        } = match tile {
            Some(size) => face.show_tile(ui, world, size),
            None => face.show_row(ui, world),
        };
        if toggles_parts {
            self.toggle_parts(world, &path);
        }
        if item.entry().is_folder {
            take_drop(ui, world, &response, &path);
        }
        // Not on the press, or dragging a file to a field would take away the inspector that has it.
        if response.clicked() || (response.secondary_clicked() && !face.is_selected) {
            self.select(world, &path, ui.input(|it| it.modifiers));
        }
        if response.double_clicked() {
            self.open(world, item);
        }
        if response.drag_started_by(egui::PointerButton::Primary) {
            DragAndDrop::set_payload(ui.ctx(), DraggedAsset(path.clone()));
        }
        commands::context_menu(&response, world);
        if self.renaming.as_ref().is_some_and(|it| it.path == path) {
            self.show_name_field(ui, world, item, name);
        } else {
            response.on_hover_ui(|ui| face.explain(ui, world));
        }
    }

    fn position_of(&self, path: &str) -> Option<usize> {
        self.items.iter().position(|it| {
            path.ends_with(it.part().map_or(it.name(), |it| &it.label)) && it.path() == path
        })
    }

    fn select(&mut self, world: &mut World, path: &str, keys: Modifiers) {
        let mut selected = world.resource::<AssetSelection>().to_vec();
        let ends = self
            .anchor
            .as_ref()
            .filter(|_| keys.shift)
            .and_then(|it| self.position_of(it).zip(self.position_of(path)));
        if let Some((from, to)) = ends {
            selected = self.items[from.min(to)..=from.max(to)]
                .iter()
                .map(Item::path)
                .collect();
            if to < from {
                selected.reverse();
            }
        } else {
            let was_selected = selected.iter().any(|it| it == path);
            selected.retain(|it| keys.command && it != path);
            selected.extend((!keys.command || !was_selected).then(|| path.to_owned()));
            self.anchor = Some(path.to_owned());
        }
        AssetSelection::set(world, selected);
    }

    fn open(&mut self, world: &mut World, item: &Item) {
        let path = item.path();
        if item.entry().is_folder {
            return self.go_to(&path);
        }
        let kind = world
            .resource::<AssetKinds>()
            .of(&item.entry().name)
            .cloned();
        later(world, move |world| _ = kind.map(|it| it.open(world, &path)));
    }

    fn follow_keys(&mut self, ui: &Ui, world: &mut World, columns: usize) {
        if !self.has_keys
            || ui.ctx().wants_keyboard_input()
            || self.deleting.is_some()
            || ui.memory(|it| it.top_modal_layer().is_some())
        {
            return;
        }
        let pressed = |key| ui.input(|it| it.key_pressed(key));
        let step = |less, more| isize::from(pressed(more)) - isize::from(pressed(less));
        let step = step(Key::ArrowLeft, Key::ArrowRight)
            + step(Key::ArrowUp, Key::ArrowDown) * columns as isize;
        let current = |world: &World| self.position_of(world.resource::<AssetSelection>().last()?);
        if step != 0 && !self.items.is_empty() {
            let next = current(world).map_or(0, |it| {
                it.saturating_add_signed(step).min(self.items.len() - 1)
            });
            let path = self.items[next].path();
            self.select(
                world,
                &path,
                Modifiers {
                    command: false,
                    ..ui.input(|it| it.modifiers)
                },
            );
            self.sought = Some(path);
        } else if pressed(Key::Enter)
            && self.renaming.is_none()
            && let Some(index) = current(world)
        {
            self.open(world, &self.items[index].clone());
        } else if pressed(Key::Backspace) {
            self.go_up();
        }
    }

    fn show_name_field(&mut self, ui: &mut Ui, world: &mut World, item: &Item, place: egui::Rect) {
        let Some(Renaming { path, typed }) = &mut self.renaming else {
            return;
        };
        let (stem, ending) = match item.entry().is_folder {
            true => (item.name(), ""),
            false => world.resource::<AssetKinds>().split(item.name()),
        };
        let id = egui::Id::new("asset name");
        let typed = typed.get_or_insert_with(|| {
            widgets::focus_and_select(ui, id, stem.chars().count());
            stem.to_owned()
        });
        let response = ui.place(place, egui::TextEdit::singleline(typed).id(id));
        widgets::label_for_tools(&response, "Asset name");
        if response.has_focus() {
            return;
        }
        // Someone who types the extension does not mean to have it twice.
        let stem = typed.trim().strip_suffix(ending).unwrap_or(typed.trim());
        if !stem.is_empty() && !ui.input(|it| it.key_pressed(Key::Escape)) {
            let to = join(item.folder(), &format!("{stem}{ending}"));
            self.sought = Some(to.clone());
            let params = json!({ "path": path, "to": to });
            later(world, |world| {
                drop(world.run_action_or_notify("asset.rename", params))
            });
        }
        self.renaming = None;
    }
}
