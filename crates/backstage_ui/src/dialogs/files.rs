//! Choosing a file, or a name for a new one. `show` returns whether that is done.

use backstage_core::{action::ActionError, asset_folder::AssetFolder};
use bevy::prelude::*;
use egui::Key;

use super::buttons;
use crate::{icons, theme, widgets};

/// The words of a dialog, and the kind of file that it is for.
#[derive(Clone, Copy)]
pub(super) struct Wording {
    pub title: &'static str,
    pub confirm: &'static str,
    /// As in "scenes".
    pub plural: &'static str,
    pub extension: &'static str,
    pub icon: &'static str,
}

pub(super) struct ChooseDialog {
    wording: Wording,
    /// The `recent` ones first.
    files: Vec<String>,
    recent: usize,
    search: String,
    chosen: usize,
    then: Box<dyn Fn(&mut World, &str) + Send + Sync>,
}

impl ChooseDialog {
    pub fn new(
        world: &World,
        wording: Wording,
        mut recent: Vec<String>,
        then: impl Fn(&mut World, &str) + Send + Sync + 'static,
    ) -> Self {
        let mut others = world.resource::<AssetFolder>().files();
        others.retain(|it| it.to_lowercase().ends_with(wording.extension) && !recent.contains(it));
        others.sort();
        let count = recent.len();
        recent.append(&mut others);
        Self {
            wording,
            files: recent,
            recent: count,
            search: String::new(),
            chosen: 0,
            then: Box::new(then),
        }
    }

    pub fn show(&mut self, ui: &mut egui::Ui, world: &mut World) -> bool {
        let Wording {
            title,
            confirm,
            plural,
            icon,
            ..
        } = self.wording;
        ui.heading(title);
        widgets::search_field(
            ui,
            &mut self.search,
            &format!("Search {plural}"),
            f32::INFINITY,
        )
        .request_focus();
        let shown: Vec<_> = self
            .files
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
            .fill(theme::colors().panel)
            .corner_radius(theme::CORNER)
            .inner_margin(egui::Margin::symmetric(0, 4))
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let list = egui::ScrollArea::vertical()
                    .auto_shrink(false)
                    .min_scrolled_height(200.0)
                    .max_height(200.0);
                list.show(ui, |ui| {
                    if self.files.is_empty() {
                        widgets::empty_state(
                            ui,
                            icon,
                            &format!("The asset folder has no {plural} yet."),
                        );
                    }
                    for (index, path) in shown.iter().enumerate() {
                        let is_recent = self.files[..self.recent].contains(path);
                        let row = widgets::ListRow::new(icon, path)
                            .note(if is_recent {
                                icons::CLOCK_COUNTER_CLOCKWISE
                            } else {
                                ""
                            })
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
        let choice = buttons(ui, &[confirm]);
        if let Some(path) = shown
            .get(self.chosen)
            .filter(|_| is_confirmed || choice == Some(confirm))
        {
            (self.then)(world, path);
            return true;
        }
        choice == Some("Cancel")
    }
}

/// Gets the path, and whether a file is there.
type Save = Box<dyn Fn(&mut World, &str, bool) -> Result<(), ActionError> + Send + Sync>;

/// What a [`NameDialog`] does about a file that is there already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IfExists {
    Replace,
    Use,
    Refuse,
}

pub(super) struct NameDialog {
    wording: Wording,
    if_exists: IfExists,
    /// The path without its extension, as far as it is typed.
    typed: String,
    error: Option<String>,
    is_new: bool,
    then: Save,
}

impl NameDialog {
    pub fn new(
        wording: Wording,
        suggested: &str,
        if_exists: IfExists,
        then: impl Fn(&mut World, &str, bool) -> Result<(), ActionError> + Send + Sync + 'static,
    ) -> Self {
        Self {
            wording,
            if_exists,
            typed: suggested.trim_end_matches(wording.extension).to_owned(),
            error: None,
            is_new: true,
            then: Box::new(then),
        }
    }

    pub fn show(&mut self, ui: &mut egui::Ui, world: &mut World) -> bool {
        let Wording {
            title,
            confirm,
            extension,
            ..
        } = self.wording;
        ui.heading(title);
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
            ui.weak(extension);
        });
        // A modal's first pass only measures it, and cannot take the focus.
        if self.is_new && ui.is_visible() && !ui.is_sizing_pass() {
            self.is_new = false;
            widgets::focus_and_select(ui, id, self.typed.chars().count());
        }

        let stem = self.typed.trim().trim_end_matches(extension);
        let has_name = !stem.is_empty() && !stem.ends_with(['/', '\\']);
        let path = format!("{stem}{extension}");
        let folder = world.resource::<AssetFolder>();
        let exists = folder
            .clean(&path)
            .is_ok_and(|it| folder.locate(&it).exists());
        let replaces = exists && self.if_exists == IfExists::Replace;
        match (&self.error, self.if_exists) {
            (Some(error), _) => ui.colored_label(theme::colors().error, error),
            (None, _) if !exists => ui.label(""),
            (None, IfExists::Replace) => ui.colored_label(
                theme::colors().warning,
                "This file exists, and would be replaced.",
            ),
            (None, IfExists::Use) => ui.label("This file exists, and is used as it is."),
            (None, IfExists::Refuse) => ui.colored_label(
                theme::colors().warning,
                "This file exists. Choose another name.",
            ),
        };
        // Replacing a file takes a click, so that it is not done by an Enter out of habit.
        let is_confirmed = !replaces && ui.input(|input| input.key_pressed(Key::Enter));
        let choice = buttons(ui, &[if replaces { "Replace" } else { confirm }]);
        if choice == Some("Cancel") || (choice.is_none() && !is_confirmed) {
            return choice.is_some();
        }
        if !has_name {
            self.error = Some("Give the file a name.".into());
            return false;
        }
        self.error = (self.then)(world, &path, exists)
            .err()
            .map(|it| it.to_string());
        self.error.is_none()
    }
}
