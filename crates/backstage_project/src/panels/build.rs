//! The Build panel, and the progress in the toolbar.

use backstage_build::{BuildError, Platform};
use backstage_core::{action::ActionWorldExt, notices::Notices};
use backstage_ui::{icons, invoke, reveal_panel, theme, widgets};
use bevy::prelude::*;
use egui::{RichText, Ui};
use serde_json::json;

use crate::{
    building::{Building, Outcome, Progress},
    messages::{MessageList, tally},
    project::Project,
};

pub(super) struct BuildPanel {
    platform: Platform,
    profile: String,
    list: MessageList,
}

impl Default for BuildPanel {
    fn default() -> Self {
        Self {
            platform: Platform::host(),
            profile: "release".to_owned(),
            list: default(),
        }
    }
}

fn bar(progress: &Progress, width: f32) -> egui::ProgressBar {
    let text = match progress.total {
        0 => progress.stage.to_owned(),
        total => format!("{} {}/{total}", progress.stage, progress.done),
    };
    let bar = egui::ProgressBar::new(progress.done as f32 / progress.total.max(1) as f32);
    bar.text(text)
        .desired_width(width)
        .desired_height(theme::FIELD)
        .corner_radius(theme::CORNER)
}

pub(super) fn show_in_toolbar(ui: &mut Ui, world: &mut World) {
    let building = world.resource::<Building>();
    if building.is_running() {
        let response = ui
            .add(bar(&building.progress(), 130.0))
            .interact(egui::Sense::CLICK);
        if response.on_hover_text("Show the Build panel").clicked() {
            reveal_panel(world, "build");
        }
    }
}

fn line(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let margin = egui::Margin::symmetric(theme::GAP as i8, 4);
    egui::Frame::NONE
        .inner_margin(margin)
        .show(ui, |ui| ui.horizontal_wrapped(contents));
}

impl BuildPanel {
    fn show_controls(&mut self, ui: &mut Ui, world: &mut World, can_build: bool) {
        ui.spacing_mut().item_spacing.x = theme::GAP;
        if ui.button("Rebuild and relaunch").clicked() {
            invoke(world, "project.rebuild");
        }
        ui.separator();
        let chosen = egui::ComboBox::from_id_salt("target")
            .selected_text(self.platform.to_string())
            .width(90.0);
        let chosen = chosen.show_ui(ui, |ui| {
            Platform::ALL.map(|it| ui.selectable_value(&mut self.platform, it, it.to_string()))
        });
        widgets::label_for_tools(&chosen.response, "Target");
        ui.weak("Profile");
        let profile = ui.add(egui::TextEdit::singleline(&mut self.profile).desired_width(70.0));
        widgets::label_for_tools(&profile, "Build profile");
        profile.on_hover_text("release, dev, or one that Cargo.toml defines");
        if ui
            .add_enabled(can_build, widgets::primary_button("Build game"))
            .clicked()
        {
            world.run_action_or_notify(
                "project.build",
                json!({ "target": self.platform.id(), "profile": self.profile.trim() }),
            );
        }
    }

    fn show_result(ui: &mut Ui, world: &mut World, result: &Result<Outcome, BuildError>) {
        match result {
            Ok(Outcome::Rebuilt) => _ = ui.label("The game is built, and runs at the next Restart"),
            Ok(Outcome::Packaged(built)) => {
                ui.label(format!(
                    "Built {} ({})",
                    built.archive.display(),
                    widgets::memory(built.archive_bytes as usize)
                ));
                if ui.button("Show folder").clicked()
                    && let Err(error) = opener::open(&built.folder)
                {
                    world
                        .resource_mut::<Notices>()
                        .error(format!("The folder cannot be shown: {error}"));
                }
            }
            Err(BuildError::Cancelled) => _ = ui.weak("The build was cancelled"),
            Err(error) => {
                _ = ui.label(
                    RichText::new(format!("Not built: {error}")).color(theme::colors().error),
                )
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, world: &mut World) {
        let (project, building) = (Project::of(world), world.resource::<Building>());
        let (progress, is_running, result) = (
            building.progress(),
            building.is_running(),
            building.result.clone(),
        );
        let facts = project.peek();
        let missing = facts
            .and_then(Result::ok)
            .and_then(|it| it.missing.iter().find(|it| it.0 == self.platform));
        widgets::header(ui, |ui| {
            if is_running {
                ui.spacing_mut().item_spacing.x = theme::GAP;
                ui.add(bar(&progress, 220.0));
                if ui.button("Cancel").clicked() {
                    invoke(world, "project.cancel");
                }
                ui.add(egui::Label::new(RichText::new(&progress.detail).weak()).truncate());
            } else {
                self.show_controls(ui, world, missing.is_none());
                if !progress.messages.is_empty() {
                    ui.weak(tally(&progress.messages));
                }
            }
        });
        if let Some((platform, command)) = missing.filter(|_| !is_running) {
            line(ui, |ui| {
                ui.label(format!("The target for {platform} is not installed. Run"));
                ui.label(RichText::new(command).monospace().strong());
                if ui.button("Copy command").clicked() {
                    ui.ctx().copy_text(command.clone());
                }
                if ui.button("Look again").clicked() {
                    Project::refresh(world);
                }
            });
        }
        if let Some(result) = &result {
            line(ui, |ui| Self::show_result(ui, world, result));
        }
        match facts {
            _ if !progress.messages.is_empty() => {
                self.list.show(ui, world, &progress.messages, |_, _, _| {})
            }
            _ if is_running || result.is_some() || missing.is_some() => {}
            Some(Err(why)) => widgets::empty_state(
                ui,
                icons::HAMMER,
                &format!("The game cannot be built here: {why}"),
            ),
            _ => widgets::empty_state(
                ui,
                icons::HAMMER,
                "Build game writes a folder and an archive without the editor",
            ),
        }
    }
}
