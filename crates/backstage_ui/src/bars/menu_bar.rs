//! The menus: a view of the action registry.

use backstage_core::action::Actions;
use backstage_undo::{Documents, recent_scenes};
use bevy::prelude::*;

use crate::{action_menu_item, icons, open_scene, theme, widgets};

/// These come first, in this order. Menus that a game adds follow.
const STANDARD: [&str; 6] = ["File", "Edit", "Create", "Prefab", "View", "Play"];

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let whole = ui.max_rect();
    let mut titles: Vec<String> = STANDARD.map(String::from).into();
    let places = || {
        world
            .resource::<Actions>()
            .iter()
            .filter_map(|it| it.menu_place())
    };
    for place in places() {
        if !titles.contains(&place.menu) {
            titles.push(place.menu.clone());
        }
    }
    titles.retain(|title| places().any(|place| place.menu == *title));

    let mut used = 0.0;
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = theme::GAP;
        for title in titles {
            used = ui
                .menu_button(&title, |ui| menu_items(ui, world, &title))
                .response
                .rect
                .right();
        }
    });

    let documents = world.resource::<Documents>();
    let document = &documents[documents.active()];
    let title = document.path().unwrap_or(document.title()).to_owned();
    let galley = ui
        .painter()
        .layout_no_wrap(title, theme::body_font(), theme::colors().text_dim);
    let corner = whole.center() - galley.size() / 2.0;
    if corner.x > used + theme::GAP {
        ui.painter()
            .galley(corner, galley, theme::colors().text_dim);
    }
}

/// The items of one of the menu bar's menus, which a context menu can show too.
pub fn menu_items(ui: &mut egui::Ui, world: &mut World, title: &str) {
    let actions = world.resource::<Actions>().iter();
    let mut items: Vec<(u32, String)> = actions
        .filter_map(|it| {
            Some((
                it.menu_place().filter(|place| place.menu == title)?.order,
                it.id().to_owned(),
            ))
        })
        .collect();
    items.sort();
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().button_padding.x = theme::GAP;
    for (index, group) in items.chunk_by(|a, b| a.0 / 100 == b.0 / 100).enumerate() {
        if index > 0 {
            ui.separator();
        }
        for (_, id) in group {
            action_menu_item(ui, world, id);
            if id == "scene.open" {
                recent_menu(ui, world);
            }
        }
    }
}

fn recent_menu(ui: &mut egui::Ui, world: &mut World) {
    let open = world.resource::<Actions>().get("scene.open").cloned();
    ui.add_enabled_ui(open.is_some_and(|it| it.offer(world).is_ok()), |ui| {
        let button = egui::Button::new("Open recent")
            .right_text(icons::CARET_RIGHT)
            .min_size(egui::vec2(200.0, theme::ROW));
        let (response, _) =
            egui::containers::menu::SubMenuButton::from_button(button).ui(ui, |ui| {
                let recent = recent_scenes(world);
                if recent.is_empty() {
                    ui.weak("No scene has been opened yet");
                }
                for path in recent {
                    if ui.button(&path).clicked() {
                        open_scene(world, &path);
                    }
                }
            });
        widgets::label_for_tools(&response, "Open recent");
    });
}
