//! The question before files go to the trash, with what uses them.

use std::collections::BTreeSet;

use backstage_core::action::{ActionError, ActionWorldExt};
use backstage_ui::{reveal_panel, theme, widgets};
use bevy::prelude::*;
use serde_json::json;

use super::{Browser, PANEL};
use crate::{
    files::{Paths, References},
    kinds::split_path,
};

pub(super) struct Question {
    paths: Vec<String>,
    users: BTreeSet<String>,
}

pub(super) fn ask(world: &mut World, paths: Paths) -> Result<(), ActionError> {
    let paths = paths.find(world)?;
    let users = References::find(world).users_of(&paths);
    world.resource_mut::<Browser>().deleting = Some(Question { paths, users });
    reveal_panel(world, PANEL);
    Ok(())
}

pub(super) fn show(context: &egui::Context, world: &mut World) {
    let Some(question) = &world.resource::<Browser>().deleting else {
        return;
    };
    let frame = egui::Frame::popup(&context.style()).inner_margin(16);
    let modal = egui::Modal::new("delete assets".into())
        .frame(frame)
        .show(context, |ui| question.show(ui));
    let Some(is_wanted) = modal.inner.or(modal.should_close().then_some(false)) else {
        return;
    };
    if let Some(question) = world
        .resource_mut::<Browser>()
        .deleting
        .take()
        .filter(|_| is_wanted)
    {
        world.run_action_or_notify("asset.delete", json!({ "paths": question.paths }));
    }
}

impl Question {
    /// Returns the answer, once there is one.
    fn show(&self, ui: &mut egui::Ui) -> Option<bool> {
        ui.set_width(420.0);
        ui.spacing_mut().item_spacing.y = theme::GAP;
        let (what, pronoun) = match &self.paths[..] {
            [only] => (split_path(only).1.to_owned(), "it"),
            all => (format!("{} files", all.len()), "them"),
        };
        ui.heading(format!(
            "Move {} to the trash?",
            widgets::shorten(&what, 40)
        ));
        if self.users.is_empty() {
            ui.label(format!("No other file names {pronoun}."));
        } else {
            let users = widgets::count(self.users.len(), "file uses", "files use");
            ui.colored_label(
                theme::colors().warning,
                format!("{users} {pronoun}, and would miss {pronoun}."),
            );
            egui::ScrollArea::vertical()
                .max_height(160.0)
                .show(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 2.0;
                    self.users.iter().for_each(|it| _ = ui.label(it));
                });
        }
        ui.weak("Undo does not bring files back. The system's trash does.");
        let (size, button) = (
            egui::vec2(ui.available_width(), theme::BAR),
            egui::vec2(76.0, theme::BAR - 2.0),
        );
        let answer = ui.allocate_ui_with_layout(
            size,
            egui::Layout::right_to_left(egui::Align::Center),
            |ui| {
                let yes = ui
                    .add(widgets::primary_button("Move to trash").min_size(button))
                    .clicked();
                let no = ui
                    .add(egui::Button::new("Cancel").min_size(button))
                    .clicked();
                (yes || no).then_some(yes)
            },
        );
        answer.inner
    }
}
