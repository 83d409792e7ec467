//! The Resources panel: the game's states and resources, and the engine's.

use std::sync::Arc;

use backstage_core::action::ActionWorldExt;
use backstage_scene::ResourceType;
use backstage_ui::{icons, widgets};
use backstage_undo::stored_resources;
use bevy::{ecs::component::ComponentId, prelude::*};
use egui::Ui;
use serde_json::json;

use crate::{
    add_component::{copy_fix, show_fix},
    editor,
    grid::{self, Look},
    model::{
        catalog::{self, Entry, Role},
        target::Target,
    },
    section_bar::{Bar, add_menu, explain, show_bar},
    states,
};

type Listed = Arc<[(Role, Entry<ResourceType>)]>;

/// Listing them reads every registered type, so it is done again only when the world has others.
fn listed(ui: &Ui, world: &World) -> Listed {
    let (id, key) = (
        egui::Id::new("resources"),
        Vec::from_iter(world.iter_resources().map(|(it, _)| it.id())),
    );
    let known: Option<(Vec<ComponentId>, Listed)> = ui.data(|data| data.get_temp(id));
    let list = known
        .filter(|it| it.0 == key)
        .map_or_else(|| catalog::resources(world).into(), |it| it.1);
    ui.data_mut(|data| data.insert_temp(id, (key, list.clone())));
    list
}

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    let search = &editor::search_bar(ui, "Search resources");
    let (list, stored) = (listed(ui, world), stored_resources(world));
    editor::scrolling(ui, "resources", |ui| {
        let mut has_any = states::show(ui, world, "resources", search);
        for (role, heading) in [
            (Role::Game, None),
            (Role::Setting, Some("Engine settings")),
            (Role::Library, Some("Libraries")),
            (Role::Internal, Some("Kept by the engine")),
        ] {
            let entries: Vec<_> = list
                .iter()
                .filter(|it| it.0 == role)
                .map(|it| &it.1)
                .collect();
            let heading = heading.filter(|_| search.is_empty() && !entries.is_empty());
            if heading.is_some_and(|it| !show_bar(ui, &Bar::folded(it, entries.len())).1) {
                continue;
            }
            for entry in entries {
                has_any |= match &entry.kind {
                    Ok(ty) => show_resource(
                        ui,
                        world,
                        (ty, &entry.title),
                        role,
                        stored.iter().any(|it| it.0 == *ty),
                        search,
                    ),
                    Err(fix) => show_unreflected(ui, world, entry, fix, search),
                };
            }
        }
        match (has_any, search.is_empty()) {
            (false, true) => widgets::empty_state(
                ui,
                icons::DATABASE,
                "A resource of the game shows here with #[derive(Reflect)] and #[reflect(Resource)]",
            ),
            (false, false) => widgets::empty_state(
                ui,
                icons::MAGNIFYING_GLASS,
                "No state, resource or field has that name",
            ),
            _ => {}
        }
    });
}

fn show_unreflected(
    ui: &mut Ui,
    world: &mut World,
    entry: &Entry<ResourceType>,
    fix: &str,
    search: &str,
) -> bool {
    let is_found = widgets::matches_search(&entry.title.replace(' ', ""), search);
    if is_found {
        let note = grid::note(ui, &format!("{} is not reflected", entry.title))
            .interact(egui::Sense::CLICK);
        if note
            .on_hover_ui(|ui| show_fix(ui, fix, &entry.full_name))
            .clicked()
        {
            copy_fix(ui, world, fix, &entry.full_name);
        }
    }
    is_found
}

/// Returns whether the search has found anything of it.
fn show_resource(
    ui: &mut Ui,
    world: &mut World,
    (ty, title): (&ResourceType, &str),
    role: Role,
    is_stored: bool,
    search: &str,
) -> bool {
    let (target, is_internal) = (Target::Resource(ty.clone()), role == Role::Internal);
    let look = Look {
        is_read_only: is_internal,
        is_row: is_internal,
        ..Look::new(("listed", ty.type_id()), title)
    };
    let Some(look) = editor::searched(world, &target, look, search) else {
        return false;
    };
    if is_internal {
        editor::show(ui, world, &target, look);
        return true;
    }
    let key = format!("listed {}", ty.full_name());
    let note = if is_stored {
        "saved with the scene"
    } else {
        ""
    }
    .to_owned();
    let (response, is_open) = show_bar(
        ui,
        &Bar {
            key: &key,
            note,
            ..Bar::open(title)
        },
    );
    let info = world
        .resource::<AppTypeRegistry>()
        .read()
        .get_type_info(ty.type_id());
    add_menu(
        ui,
        &explain(response, ty.full_name(), info),
        title,
        &mut |ui| {
            let saving = match is_stored {
                true => ("No longer save with the scene", "scene.remove_resource"),
                false => ("Save with the scene", "scene.set_resource"),
            };
            for (text, action) in [("Reset to default", "resource.reset"), saving] {
                if ui.button(text).clicked() {
                    world.run_action_or_notify(action, json!({ "resource": ty.full_name() }));
                }
            }
        },
    );
    if is_open || !look.search.is_empty() {
        ui.add_space(2.0);
        editor::show(ui, world, &target, look);
        ui.add_space(4.0);
    }
    true
}
