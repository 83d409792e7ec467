//! Actions as the user meets them: menu items and buttons, which may ask before they act.

use std::sync::Arc;

use backstage_core::action::{Action, ActionWorldExt, Actions};
use backstage_undo::History;
use bevy::prelude::*;

use crate::{dialogs, icons, shortcut_hint, widgets};

/// Runs an action for the user. One that needs a file name, or would lose work, asks first.
pub fn invoke(world: &mut World, id: &str) {
    backstage_undo::finish_gesture(world);
    if !dialogs::intercept(world, id) {
        world.run_action_or_notify(id, serde_json::Value::Null);
    }
}

fn find(world: &World, id: &str) -> Option<Arc<Action>> {
    world.resource::<Actions>().get(id).cloned()
}

/// What kind of action it is: its menu, or else the area that its id names.
pub(crate) fn category(action: &Action) -> String {
    let area = action.id().split('.').next().unwrap_or_default();
    match action.menu_place().filter(|_| area != "panel") {
        Some(place) => place.menu.replace('/', " / "),
        None => widgets::words::sentence(area),
    }
}

/// Undo and Redo say what they would do.
fn current_label(world: &World, action: &Action) -> String {
    let history = world.get_resource::<History>();
    let step = match action.id() {
        "edit.undo" => history.and_then(History::undo_label),
        "edit.redo" => history.and_then(History::redo_label),
        _ => None,
    };
    match step {
        Some(step) => format!("{} {}", action.label(), widgets::shorten(step, 32)),
        None => action.label().to_owned(),
    }
}

/// A menu item for an action, if there is one with this id.
pub fn action_menu_item(ui: &mut egui::Ui, world: &mut World, id: &str) {
    if find(world, id).is_some_and(|it| is_item_chosen(ui, world, &it)) {
        invoke(world, id);
    }
}

/// Draws an action's menu item, and closes the menu if it is clicked.
pub(crate) fn is_item_chosen(ui: &mut egui::Ui, world: &World, action: &Action) -> bool {
    let offer = action.offer(world);
    let hint = match action.is_checked(world) {
        Some(true) => Some(icons::CHECK.to_owned()),
        _ => None,
    };
    let keys = shortcut_hint(world, action.id());
    let right: Vec<String> = keys.into_iter().chain(hint).collect();
    let button = widgets::menu_button(current_label(world, action)).shortcut_text(right.join("  "));
    let response = ui.add_enabled(offer.is_ok(), button);
    widgets::label_for_tools(&response, action.label());
    let is_chosen = explain(response, world, action, false).clicked();
    if is_chosen {
        ui.close();
    }
    is_chosen
}

/// An icon button for an action, if there is one with this id.
pub fn action_button(ui: &mut egui::Ui, world: &mut World, id: &str, icon: &str) {
    let Some(action) = find(world, id) else {
        return;
    };
    let is_lit = action.is_checked(world).unwrap_or(false);
    let button = widgets::IconButton::new(icon, action.label()).lit(is_lit);
    let response = ui.add_enabled(action.offer(world).is_ok(), button);
    if explain(response, world, &action, true).clicked() {
        invoke(world, id);
    }
}

/// The tooltip: what the action does, its keys, and why it is switched off.
fn explain(
    response: egui::Response,
    world: &World,
    action: &Action,
    with_title: bool,
) -> egui::Response {
    let contents = |ui: &mut egui::Ui| {
        ui.set_max_width(280.0);
        if with_title {
            ui.horizontal(|ui| {
                ui.label(widgets::strong(current_label(world, action)));
                ui.weak(shortcut_hint(world, action.id()).unwrap_or_default());
            });
        }
        ui.label(action.help());
        if let Err(reason) = action.offer(world) {
            ui.weak(format!("Not now: {reason}"));
        }
    };
    response
        .on_hover_ui(contents)
        .on_disabled_hover_ui(contents)
}
