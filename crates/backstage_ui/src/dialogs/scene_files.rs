//! Choosing a scene file to open, or a name to save under. `show` returns whether that is done.

use std::{fs, path::Path};

use backstage_core::{action::ActionWorldExt, asset_folder::AssetFolder};
use backstage_undo::{Documents, SCENE_EXTENSION};
use bevy::prelude::*;
use egui::Key;
use serde_json::json;

use super::{Goal, after_saving, buttons, open_scene};
use crate::{icons, theme, widgets};

/// Collects the scenes below a folder. Links are not followed, so it ends.
fn find_scenes(folder: &Path, prefix: &str, found: &mut Vec<String>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else {
            continue;
        };
        match name.to_str().filter(|name| !name.starts_with('.')) {
            Some(name) if kind.is_dir() => {
                find_scenes(&entry.path(), &format!("{prefix}{name}/"), found)
            }
            Some(name) if name.ends_with(SCENE_EXTENSION) => found.push(format!("{prefix}{name}")),
            _ => {}
        }
    }
}

pub(super) struct OpenDialog {
    scenes: Vec<String>,
    search: String,
    chosen: usize,
}

impl OpenDialog {
    pub fn new(world: &World) -> Self {
        let mut scenes = Vec::new();
        find_scenes(world.resource::<AssetFolder>().root(), "", &mut scenes);
        scenes.sort();
        Self {
            scenes,
            search: String::new(),
            chosen: 0,
        }
    }

    pub fn show(&mut self, ui: &mut egui::Ui, world: &mut World) -> bool {
        ui.heading("Open scene");
        widgets::search_field(ui, &mut self.search, "Search scenes", f32::INFINITY).request_focus();
        let shown: Vec<_> = self
            .scenes
            .iter()
            .filter(|it| widgets::matches_search(it, &self.search))
            .collect();
        let pressed = |key| ui.input(|input| input.key_pressed(key));
        let step = isize::from(pressed(Key::ArrowDown)) - isize::from(pressed(Key::ArrowUp));
        let mut is_confirmed = pressed(Key::Enter);
        self.chosen = self
            .chosen
            .saturating_add_signed(step)
            .min(shown.len().saturating_sub(1));

        egui::Frame::NONE
            .fill(theme::PANEL)
            .corner_radius(theme::CORNER)
            .inner_margin(egui::Margin::symmetric(0, 4))
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let list = egui::ScrollArea::vertical()
                    .auto_shrink(false)
                    .min_scrolled_height(200.0)
                    .max_height(200.0);
                list.show(ui, |ui| {
                    if self.scenes.is_empty() {
                        widgets::empty_state(
                            ui,
                            icons::FILM_SLATE,
                            "The asset folder has no scenes yet. Save one first.",
                        );
                    }
                    for (index, path) in shown.iter().enumerate() {
                        let row = widgets::ListRow::new(icons::FILM_SLATE, path)
                            .selected(index == self.chosen);
                        let (response, _) = row.show(ui, ui.id().with(path), egui::Sense::click());
                        if response.clicked() {
                            self.chosen = index;
                        }
                        is_confirmed |= response.double_clicked();
                        if step != 0 && index == self.chosen {
                            response.scroll_to_me(None);
                        }
                    }
                });
            });
        let choice = buttons(ui, &["Open"]);
        if let Some(path) = shown
            .get(self.chosen)
            .filter(|_| is_confirmed || choice == Some("Open"))
        {
            open_scene(world, path);
            return true;
        }
        choice == Some("Cancel")
    }
}

pub(super) struct SaveAsDialog {
    /// The path without its extension, as far as it is typed.
    typed: String,
    error: Option<String>,
    is_new: bool,
}

impl SaveAsDialog {
    pub fn new(world: &World) -> Self {
        let documents = world.resource::<Documents>();
        let path = documents[documents.active()]
            .path()
            .unwrap_or("scenes/untitled");
        Self {
            typed: path.trim_end_matches(SCENE_EXTENSION).to_owned(),
            error: None,
            is_new: true,
        }
    }

    pub fn show(&mut self, ui: &mut egui::Ui, world: &mut World, goal: &Goal) -> bool {
        ui.heading("Save scene as");
        ui.weak("A path in the asset folder. Missing folders are made.");
        let id = ui.id().with("file name");
        ui.horizontal(|ui| {
            let field = egui::TextEdit::singleline(&mut self.typed)
                .id(id)
                .desired_width(336.0)
                .margin(4);
            let response = ui.add(field);
            widgets::label_for_tools(&response, "File name");
            if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                response.request_focus();
            }
            if response.changed() {
                self.error = None;
            }
            ui.weak(SCENE_EXTENSION);
        });
        // A modal's first pass only measures it, and cannot take the focus.
        if self.is_new && ui.is_visible() && !ui.is_sizing_pass() {
            self.is_new = false;
            widgets::focus_and_select(ui, id, self.typed.chars().count());
        }

        let stem = self.typed.trim().trim_end_matches(SCENE_EXTENSION);
        let has_name = !stem.is_empty() && !stem.ends_with(['/', '\\']);
        let path = format!("{stem}{SCENE_EXTENSION}");
        let folder = world.resource::<AssetFolder>();
        let exists = folder
            .clean(&path)
            .is_ok_and(|it| folder.locate(&it).exists());
        match &self.error {
            Some(error) => ui.colored_label(theme::ERROR, error),
            None if exists => {
                ui.colored_label(theme::WARNING, "This file exists, and would be replaced.")
            }
            None => ui.label(""),
        };
        // Replacing a file takes a click, so that it is not done by an Enter out of habit.
        let is_confirmed = !exists && ui.input(|input| input.key_pressed(Key::Enter));
        let choice = buttons(ui, &[if exists { "Replace" } else { "Save scene" }]);
        if choice == Some("Cancel") || (choice.is_none() && !is_confirmed) {
            return choice.is_some();
        }
        if !has_name {
            self.error = Some("Give the file a name.".into());
            return false;
        }
        match world.run_action("scene.save", json!({ "path": path, "overwrite": exists })) {
            Ok(_) => after_saving(world, goal.clone()),
            Err(error) => self.error = Some(error.to_string()),
        }
        self.error.is_none()
    }
}
