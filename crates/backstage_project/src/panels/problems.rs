//! The Problems panel.

use backstage_check::Finding;
use backstage_core::selection::Selection;
use backstage_scene::SceneFileInstance;
use backstage_ui::{icons, open_scene, widgets};
use backstage_undo::{Documents, FileKind};
use bevy::prelude::*;
use egui::Ui;

use crate::{
    messages::{MessageList, tally},
    problems::Problems,
};

fn live_entity(world: &World, finding: &Finding) -> Option<Entity> {
    let document = world.resource::<Documents>().with_path(&finding.file)?;
    world
        .get::<SceneFileInstance>(Documents::live_root(world, document)?)?
        .entity(finding.record.as_ref()?)
}

fn show_way_there(ui: &mut Ui, world: &mut World, finding: &Finding) {
    let is_scene = matches!(
        FileKind::of(&finding.file),
        Some(FileKind::Scene | FileKind::Prefab)
    );
    match live_entity(world, finding) {
        Some(entity) if ui.button("Select entity").clicked() => Selection::set(world, [entity]),
        None if is_scene && finding.record.is_some() && ui.button("Open scene").clicked() => {
            open_scene(world, &finding.file)
        }
        _ => {}
    }
}

pub(super) fn show(ui: &mut Ui, world: &mut World, list: &mut MessageList) {
    match Problems::report(world) {
        None => widgets::empty_state(ui, icons::HOURGLASS, "Checking the files"),
        Some(report) if report.messages.is_empty() => {
            widgets::empty_state(
                ui,
                icons::CHECK_CIRCLE,
                "No problems in the scenes, prefabs and asset references",
            );
        }
        Some(report) => {
            widgets::header(ui, |ui| ui.label(tally(&report.messages)));
            list.show(ui, world, &report.messages, |ui, world, index| {
                show_way_there(ui, world, &report.findings[index])
            });
        }
    }
}
