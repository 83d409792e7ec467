//! The rows that stand for open files, and the way back from a prefab.

use backstage_core::{action::ActionWorldExt, state::Mode};
use backstage_ui::{
    close_document, icons, invoke, open_scene, revert_document, theme, widgets::ListRow,
};
use backstage_undo::{Documents, FileKind};
use bevy::prelude::*;
use egui::{Response, Sense, Ui};
use serde_json::json;

use crate::tree::{Group, Row};

pub(crate) fn show_way_back(ui: &mut Ui, world: &mut World) {
    if Documents::isolated(world).is_some() {
        let row =
            ListRow::new(icons::ARROW_LEFT, "Leave prefab").tinted(Some(theme::colors().prefab));
        if row
            .show(ui, ui.id().with("leave"), Sense::click())
            .0
            .clicked()
        {
            invoke(world, "prefab.close");
        }
    }
}

/// Returns the row's response, and whether its arrow was clicked.
pub(crate) fn show_heading(
    ui: &mut Ui,
    world: &mut World,
    row: &Row,
    group: Group,
) -> (Response, bool) {
    let documents = world.resource::<Documents>();
    let show = |look: ListRow, ui: &mut Ui| {
        look.in_tree(0, row.is_open)
            .show(ui, ui.id().with(group), Sense::click())
    };
    let Some((id, document)) = documents.iter().find(|(id, _)| Group::Scene(*id) == group) else {
        return show(ListRow::new(icons::CODE, "Spawned by code").dim(true), ui);
    };
    let (kind, is_active, is_unsaved) = (
        document.kind(),
        id == documents.active(),
        document.is_unsaved(),
    );
    let icon = match kind {
        FileKind::Prefab => icons::CUBE_FOCUS,
        FileKind::World => icons::GLOBE_SIMPLE,
        FileKind::Tweaks => icons::WRENCH,
        _ => icons::FILM_SLATE,
    };
    let mark = if is_unsaved {
        icons::ASTERISK_SIMPLE
    } else {
        ""
    };
    let (response, was_toggled) = show(
        ListRow::new(icon, document.title())
            .strong(is_active)
            .note(mark),
        ui,
    );
    let path = document.path().map(String::from);
    match (kind, &path) {
        (FileKind::Scene, _) if response.clicked() && !is_active => {
            world.run_action_or_notify("scene.activate", json!({ "path": path }));
        }
        (FileKind::Prefab, Some(path)) if response.double_clicked() && !is_active => {
            open_scene(world, path)
        }
        _ => {}
    }
    if let Some(path) = &path {
        response.context_menu(|ui| {
            let is_editing = !Mode::of(world).has_checkpoint;
            let mut item = |label, is_offered| {
                ui.add_enabled(is_offered, egui::Button::new(label))
                    .clicked()
            };
            if item("Save this file", is_unsaved) {
                world.run_action_or_notify("scene.save_one", json!({ "path": path }));
            }
            if item("Revert to saved", is_editing && is_unsaved) {
                revert_document(world, Some(path));
            }
            if item("Close file", is_editing) {
                close_document(world, Some(path));
            }
        });
    }
    (response, was_toggled)
}
