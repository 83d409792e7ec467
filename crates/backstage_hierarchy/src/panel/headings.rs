//! The rows that stand for open files and for the rest of the world, and the way back from a prefab.

use backstage_core::{action::ActionWorldExt, state::Mode};
use backstage_ui::{
    close_document, icons, invoke, open_scene, revert_document, theme, widgets::ListRow,
};
use backstage_undo::{DocumentId, Documents, FileKind, Place};
use bevy::prelude::*;
use egui::{Response, Sense, Ui};
use serde_json::json;

use super::Hierarchy;
use crate::model::{Group, Row};

pub(super) fn show_way_back(ui: &mut Ui, world: &mut World) {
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

impl Hierarchy {
    /// Returns whether it is to be folded or unfolded.
    pub(super) fn show_heading(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        row: Row,
        group: Group,
    ) -> bool {
        let documents = world.resource::<Documents>();
        let count = self.tree.count(group).to_string();
        let look = match group {
            Group::Code => ListRow::new(icons::CODE, "Spawned by code").dim(true),
            Group::Engine => ListRow::new(icons::GEAR_SIX, "Engine internals")
                .dim(true)
                .note(&count),
            Group::Scene(id) => {
                // An action in an earlier row can have closed it.
                let Some(document) = documents.get(id) else {
                    return false;
                };
                let icon = match document.kind() {
                    FileKind::Prefab => icons::CUBE_FOCUS,
                    FileKind::World => icons::GLOBE_SIMPLE,
                    FileKind::Tweaks => icons::WRENCH,
                    FileKind::Asset => icons::FILE,
                    _ => icons::FILM_SLATE,
                };
                ListRow::new(icon, document.title())
                    .strong(id == documents.active())
                    .note(if document.is_unsaved() {
                        icons::ASTERISK_SIMPLE
                    } else {
                        ""
                    })
            }
        };
        let (response, was_toggled) = (look.in_tree(0, row.is_open))
            .selected(self.has_keyboard && self.cursor == Some(row.item))
            .show(ui, ui.id().with(group), Sense::click());
        let place = match group {
            Group::Scene(id) => {
                let holds_entities =
                    matches!(documents[id].kind(), FileKind::Scene | FileKind::Prefab);
                answer_file(world, id, &response);
                holds_entities.then_some(Place::Top(Some(id)))
            }
            Group::Code => Some(Place::Top(None)),
            Group::Engine => None,
        };
        if let Some(place) = place.filter(|_| response.contains_pointer()) {
            self.offer_drop(ui, world, Some(row), place, response.rect, 0.0);
        }
        was_toggled || response.double_clicked()
    }
}

fn answer_file(world: &mut World, id: DocumentId, response: &Response) {
    let documents = world.resource::<Documents>();
    let (document, is_active) = (&documents[id], id == documents.active());
    let (path, is_unsaved) = (document.path().map(String::from), document.is_unsaved());
    match (document.kind(), &path) {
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
}
