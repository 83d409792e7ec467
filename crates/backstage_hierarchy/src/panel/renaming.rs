//! Typing a name in place of a row's label.

use backstage_core::{action::ActionWorldExt, entities::is_present, selection::Selection};
use backstage_ui::{kinds, widgets};
use bevy::prelude::*;
use egui::Ui;
use serde_json::json;

use super::Hierarchy;
use crate::model::Item;

pub(super) struct Renaming {
    pub entity: Entity,
    text: String,
    /// The label that it began with.
    original: String,
    has_begun: bool,
    /// Whether its row has been drawn in this frame.
    is_drawn: bool,
}

impl Hierarchy {
    pub(super) fn begin_renaming(&mut self, world: &World) {
        let Some(entity) = Selection::primary(world) else {
            return;
        };
        if self.tree.position(world, Item::Entity(entity)).is_none() {
            self.search.clear();
        }
        let text = kinds::label(world, entity).into_owned();
        self.renaming = Some(Renaming {
            entity,
            original: text.clone(),
            text,
            has_begun: false,
            is_drawn: false,
        });
        (self.seen, self.has_keyboard) = (None, true);
    }

    pub(super) fn show_name_field(&mut self, ui: &mut Ui, world: &mut World, rect: egui::Rect) {
        let Some(renaming) = &mut self.renaming else {
            return;
        };
        let id = egui::Id::new("hierarchy name");
        if !std::mem::replace(&mut renaming.has_begun, true) {
            widgets::focus_and_select(ui, id, renaming.text.chars().count());
        }
        let response = ui.place(rect, egui::TextEdit::singleline(&mut renaming.text).id(id));
        widgets::label_for_tools(&response, "New name");
        renaming.is_drawn = true;
        if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            self.renaming = None;
        } else if !response.has_focus() {
            self.confirm_name(world);
        }
    }

    /// A field that has been scrolled out of sight is confirmed, as by a click elsewhere.
    pub(super) fn end_unseen_renaming(&mut self, world: &mut World) {
        if (self.renaming.as_mut()).is_some_and(|it| !std::mem::take(&mut it.is_drawn)) {
            self.confirm_name(world);
        }
    }

    fn confirm_name(&mut self, world: &mut World) {
        let Some(Renaming {
            entity,
            text,
            original,
            ..
        }) = self.renaming.take()
        else {
            return;
        };
        if text != original && !text.trim().is_empty() && is_present(world, entity) {
            let params = json!({ "entity": entity.to_bits(), "name": text.trim() });
            world.run_action_or_notify("entity.rename", params);
        }
    }
}
