//! The resources that the active scene sets, shown while nothing is selected.

use backstage_core::action::ActionWorldExt;
use backstage_scene::ResourceType;
use backstage_ui::{icons, invoke, theme, widgets};
use backstage_undo::{Documents, stored_resources};
use bevy::prelude::*;
use egui::Ui;
use serde_json::json;

use crate::{
    editor,
    grid::{self, Look},
    model::{
        catalog::{Role, role_of},
        target::Target,
    },
    section_bar::{Bar, add_menu, show_bar},
    words::sentence,
};

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    let documents = world.resource::<Documents>();
    let scene = &documents[documents.active_scene()];
    let shared = scene.text().world().map(String::from);
    let bar = Bar {
        note: scene.title().to_owned(),
        ..Bar::open("Scene settings")
    };
    let (response, is_open) = show_bar(ui, &bar);
    add_menu(ui, &response, "Scene settings", &mut |ui| {
        if ui
            .button("Use world file…")
            .on_hover_text("Share these settings with other scenes")
            .clicked()
        {
            invoke(world, "scene.set_world");
        }
        if ui
            .add_enabled(shared.is_some(), egui::Button::new("Use no world file"))
            .clicked()
        {
            world.run_action_or_notify("scene.set_world", json!({ "path": null }));
        }
    });
    if !is_open {
        return;
    }
    if let Some(path) = shared {
        grid::note(ui, &format!("Shares {path}"));
    }
    let stored = stored_resources(world);
    for (ty, file) in &stored {
        show_resource(ui, world, ty, file.is_some());
    }
    ui.add_space(4.0);
    ui.vertical_centered(|ui| {
        let button = egui::Button::new(format!("{}  Add setting", icons::PLUS));
        let button = ui.add(button.min_size(egui::vec2(
            ui.available_width().min(180.0),
            theme::ROW + 2.0,
        )));
        widgets::label_for_tools(&button, "Add setting");
        egui::Popup::menu(&button).show(|ui| {
            let mut choices = addable(world);
            choices.retain(|ty| stored.iter().all(|(other, _)| other != ty));
            egui::ScrollArea::vertical()
                .max_height(300.0)
                .show(ui, |ui| {
                    for ty in choices {
                        if ui
                            .button(sentence(ty.short_name()))
                            .on_hover_text(ty.full_name())
                            .clicked()
                        {
                            world.run_action_or_notify(
                                "scene.set_resource",
                                json!({ "resource": ty.full_name() }),
                            );
                        }
                    }
                    ui.weak("The game's own need #[reflect(Resource)]");
                });
        });
    });
}

fn addable(world: &World) -> Vec<ResourceType> {
    let mut types = ResourceType::all(world);
    types.retain(|ty| match role_of(world, ty.type_id(), ty.full_name()) {
        Some(Role::Game) => ty.get(world).or_else(|| ty.default_value(world)).is_some(),
        role => role == Some(Role::Setting) && ty.get(world).is_some(),
    });
    types
}

fn show_resource(ui: &mut Ui, world: &mut World, ty: &ResourceType, is_shared: bool) {
    let title = sentence(ty.short_name());
    let note = if is_shared { "shared" } else { "" }.to_owned();
    let (response, is_open) = show_bar(
        ui,
        &Bar {
            key: ty.full_name(),
            note,
            is_dim: true,
            ..Bar::open(&title)
        },
    );
    add_menu(ui, &response, &title, &mut |ui| {
        if ui.button("Remove setting").clicked() {
            world.run_action_or_notify(
                "scene.remove_resource",
                json!({ "resource": ty.full_name() }),
            );
        }
    });
    if is_open {
        let look = Look::new(("setting", ty.type_id()), &title);
        editor::show(ui, world, &Target::Resource(ty.clone()), look);
    }
}
