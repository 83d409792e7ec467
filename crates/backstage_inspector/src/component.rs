//! The section of one component.

use backstage_core::{
    action::ActionWorldExt, entities::is_present, ids::RuntimeId, selection::Selection,
};
use backstage_scene::ComponentType;
use backstage_ui::Drawers;
use bevy::prelude::*;
use egui::Ui;
use serde_json::json;

use crate::{
    editor,
    grid::Look,
    model::{subject::Subject, target::Target},
    overrides::{Overrides, paint_mark},
    section_bar::{Bar, add_menu, explain, show_bar},
    words::sentence,
};

pub(crate) struct Section<'a> {
    pub subject: &'a Subject,
    pub kind: &'a ComponentType,
    pub overrides: &'a Overrides,
    pub has_drifted: bool,
}

impl Section<'_> {
    /// Returns whether the search has found anything of it.
    pub fn show(&self, ui: &mut Ui, world: &mut World, search: &str) -> bool {
        let Self {
            subject,
            kind,
            overrides,
            ..
        } = *self;
        let (title, entity) = (sentence(kind.short_name()), subject.primary);
        let target = Target::Component(kind.clone(), subject.entities.clone());
        let overridden = overrides.fields(kind);
        let look = Look {
            overridden: overrides.inherits(kind).then_some(&overridden[..]),
            mixed: subject.findings.mixed.get(&kind.type_id()),
            ..Look::new((RuntimeId::of(world, entity), kind.type_id()), &title)
        };
        let Some(look) = editor::searched(world, &target, look, search) else {
            return false;
        };
        let is_open = self.show_bar(ui, world, &title, !overridden.is_empty());
        if (!is_open && look.search.is_empty()) || !is_present(world, entity) {
            return true;
        }
        ui.add_space(2.0);
        for mark in editor::show(ui, world, &target, look) {
            overrides.show_mark(ui, world, kind, &mark);
        }
        if subject.is_single() && is_present(world, entity) {
            crate::baked::show(ui, world, entity, kind);
        }
        // A footer's buttons act on the selection.
        if let Some(footer) = Drawers::footer(world, kind.type_id())
            .filter(|_| Selection::contains(world, entity) && is_present(world, entity))
        {
            let margin = egui::Margin {
                left: 22,
                right: 8,
                top: 2,
                bottom: 0,
            };
            egui::Frame::NONE
                .inner_margin(margin)
                .show(ui, |ui| footer(ui, world, entity));
        }
        ui.add_space(4.0);
        true
    }

    fn show_bar(&self, ui: &mut Ui, world: &mut World, title: &str, has_overrides: bool) -> bool {
        let Self {
            kind, overrides, ..
        } = *self;
        let info = world
            .resource::<AppTypeRegistry>()
            .read()
            .get_type_info(kind.value_type_id());
        let is_marker = info.is_some_and(|it| it.as_struct().is_ok_and(|it| it.field_len() == 0))
            && Drawers::inspector(world, kind.type_id()).is_none();
        let note = match overrides.is_added(kind) {
            _ if self.has_drifted && world.contains_resource::<backstage_undo::Diversion>() => {
                "not as saved"
            }
            _ if self.has_drifted => "changed by the game",
            true => "added",
            false => "",
        };
        let bar = Bar {
            key: kind.full_name(),
            note: note.to_owned(),
            starts_open: (!is_marker).then_some(true),
            ..Bar::open(title)
        };
        let (response, is_open) = show_bar(ui, &bar);
        let has_overrides = has_overrides || overrides.is_added(kind);
        if has_overrides {
            paint_mark(ui, response.rect);
        }
        add_menu(
            ui,
            &explain(response, kind.full_name(), info),
            title,
            &mut |ui| {
                if has_overrides {
                    overrides.menu(ui, world, kind, "");
                    ui.separator();
                }
                self.menu(ui, world);
            },
        );
        is_open
    }

    fn menu(&self, ui: &mut Ui, world: &mut World) {
        let (subject, name) = (self.subject, self.kind.full_name());
        let has_default = self.kind.default_value(world).is_some();
        let mut chosen = None;
        if ui
            .add_enabled(has_default, egui::Button::new("Reset to default"))
            .clicked()
        {
            chosen = Some("entity.reset_component");
        }
        if ui.button("Copy component").clicked() {
            world.run_action_or_notify(
                "entity.copy_components",
                json!({ "entity": subject.primary.to_bits(), "component": name }),
            );
        }
        if ui.button("Paste values").clicked() {
            chosen = Some("entity.paste_components");
        }
        if ui
            .button("Paste as new")
            .on_hover_text("Add whichever components were copied")
            .clicked()
        {
            world.run_action_or_notify(
                "entity.paste_components",
                json!({ "entities": subject.bits(world) }),
            );
        }
        if ui.button("Watch").clicked() {
            let target = Target::Component(self.kind.clone(), [subject.primary].into());
            editor::watch(world, &target, "");
        }
        ui.separator();
        if ui.button("Remove component").clicked() {
            chosen = Some("entity.remove_component");
        }
        if let Some(action) = chosen {
            world.run_action_or_notify(
                action,
                json!({ "entities": subject.bits(world), "component": name }),
            );
        }
    }
}
