//! The context menu of entities: a view of the action registry.

use backstage_core::{
    action::{Action, ActionWorldExt, Actions},
    entities::is_content,
    selection::Selection,
};
use bevy::prelude::*;
use egui::Ui;
use serde_json::json;

use crate::{action_menu_item, bars, commands, dialogs, invoke, theme, widgets};

fn takes_parent(action: &Action) -> bool {
    !action.parameters().as_value()["properties"]["parent"].is_null()
}

fn create_under(world: &mut World, action: &Action, parent: Option<Entity>) {
    match parent.filter(|_| takes_parent(action)) {
        None => invoke(world, action.id()),
        Some(_) if action.id() == "create.prefab" => dialogs::create_instance(world, parent),
        Some(parent) => {
            world.run_action_or_notify(action.id(), json!({ "parent": parent.to_bits() }));
        }
    }
}

/// The items of the context menu for what is selected.
///
/// First comes the Create menu, whose actions get the selected entity if they take a `parent`.
/// Then come the actions that are [in the context menu](Action::in_context_menu) and are offered.
pub fn context_menu_items(ui: &mut Ui, world: &mut World) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().button_padding.x = theme::GAP;
    let parent = Selection::primary(world).filter(|it| is_content(world, *it));
    let show_creation = |ui: &mut Ui, world: &mut World, id: &str| {
        let action = world.resource::<Actions>().get(id).cloned();
        if let Some(action) = action.filter(|it| commands::is_item_chosen(ui, world, it)) {
            create_under(world, &action, parent);
        }
    };
    let offered = world.resource::<Actions>().iter().filter_map(|action| {
        let order = action
            .context_order()
            .filter(|_| action.offer(world).is_ok())?;
        Some((order, action.id().to_owned()))
    });
    let mut items: Vec<_> = offered.collect();
    items.sort();
    widgets::menu_scroll(ui, |ui| {
        widgets::submenu(ui, parent.map_or("Create here", |_| "Create child"), |ui| {
            bars::menu_items_with(ui, world, "Create", &show_creation);
        });
        for group in items.chunk_by(|a, b| a.0 / 100 == b.0 / 100) {
            ui.separator();
            for (_, id) in group {
                action_menu_item(ui, world, id);
            }
        }
    });
}
