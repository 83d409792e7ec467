//! Where the selected entity comes from, and what can be done about that.

use backstage_core::action::Actions;
use backstage_scene::{PrefabInstance, TWEAKS_FILE, Tweaked};
use backstage_ui::{invoke, theme, widgets};
use backstage_undo::{Documents, Origin, instance_of};
use bevy::prelude::*;
use egui::Ui;

use crate::grid;

/// A row of small buttons, each with its text and the id of its action.
fn action_buttons(ui: &mut Ui, world: &mut World, buttons: &[(&str, &str)]) {
    let margin = egui::Margin {
        left: 10,
        right: 8,
        top: 0,
        bottom: 6,
    };
    egui::Frame::NONE.inner_margin(margin).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = egui::Vec2::splat(4.0);
            for (text, id) in buttons {
                let Some(action) = world.resource::<Actions>().get(id).cloned() else {
                    continue;
                };
                let button = egui::Button::new(*text).min_size(egui::vec2(0.0, theme::FIELD));
                let response = ui.add_enabled(action.offer(world).is_ok(), button);
                widgets::label_for_tools(&response, text);
                if response.on_hover_text(action.help()).clicked() {
                    invoke(world, id);
                }
            }
        });
    });
}

pub(crate) fn show(ui: &mut Ui, world: &mut World, entity: Entity) {
    let instance = instance_of(world, entity);
    if let Some(prefab) = instance.and_then(|it| world.get::<PrefabInstance>(it)) {
        let name = prefab.path().rsplit('/').next().unwrap_or_default();
        let role = if instance == Some(entity) {
            "Instance"
        } else {
            "Part"
        };
        if let Some(problem) = prefab.problem() {
            grid::note(ui, &format!("{name} could not be spawned"))
                .on_hover_text(problem.message());
            return;
        }
        grid::note(ui, &format!("{role} of {name}")).on_hover_text(prefab.path());
        return action_buttons(
            ui,
            world,
            &[("Edit prefab", "prefab.open"), ("Unpack", "prefab.unpack")],
        );
    }
    let (text, buttons): (_, &[_]) = match Origin::of(world, entity) {
        _ if instance.is_some_and(|it| it != entity) => (
            "Part of a model; edits are saved as overrides".to_owned(),
            &[],
        ),
        Origin::Record(document) => (
            format!("In {}", world.resource::<Documents>()[document].title()),
            &[],
        ),
        _ if world.get::<Tweaked>(entity).is_some() => (
            format!("Spawned by code; edits go to {TWEAKS_FILE}"),
            &[
                ("Remove tweak", "tweak.remove"),
                ("Copy as Rust", "entity.copy_as_rust"),
            ],
        ),
        Origin::Model => (
            "Part of a model that code has spawned, so it is in no file".to_owned(),
            &[("Save tweak", "tweak.save")],
        ),
        _ => (
            "Spawned by code, so it is in no file".to_owned(),
            &[
                ("Save tweak", "tweak.save"),
                ("Copy as Rust", "entity.copy_as_rust"),
                ("To scene…", "entity.save_as_scene"),
            ],
        ),
    };
    grid::note(ui, &text);
    if !buttons.is_empty() {
        action_buttons(ui, world, buttons);
    }
}
