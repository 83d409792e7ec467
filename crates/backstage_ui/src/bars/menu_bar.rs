//! The menus: a view of the action registry, and of the rows that plugins draw themselves.

use backstage_core::action::Actions;
use backstage_undo::{Documents, recent_scenes};
use bevy::prelude::*;

use crate::{
    action_menu_item,
    guarded::{self, Draw},
    open_scene, theme, widgets,
};

/// These come first, in this order. Menus that a game adds follow, and then [`LAST`].
const STANDARD: [&str; 9] = [
    "File", "Edit", "Create", "Arrange", "Prefab", "Assets", "View", "Play", "Project",
];
const LAST: [&str; 2] = ["Window", "Help"];

/// What plugins draw into menus, each with its menu and its order.
#[derive(Resource, Default)]
pub(crate) struct MenuRows(pub Vec<(String, u32, Draw)>);

enum Item {
    Action(String),
    Rows(usize),
    Submenu(String),
}

/// Everything that is in any menu, with the menu's path and its order there.
fn places(world: &World) -> impl Iterator<Item = (&str, u32, impl FnOnce() -> Item)> {
    let actions = world.resource::<Actions>().iter().filter_map(|action| {
        let place = action.menu_place()?;
        Some((place.menu.as_str(), place.order, Ok(action.id())))
    });
    let rows = world.resource::<MenuRows>().0.iter().enumerate();
    let rows = rows.map(|(index, (menu, order, _))| (menu.as_str(), *order, Err(index)));
    actions.chain(rows).map(|(menu, order, what)| {
        let item = move || what.map_or_else(Item::Rows, |id: &str| Item::Action(id.to_owned()));
        (menu, order, item)
    })
}

fn first_part(path: &str) -> &str {
    path.split_once('/').map_or(path, |(first, _)| first)
}

fn titles(world: &World) -> Vec<String> {
    let mut titles: Vec<String> = Vec::new();
    for (menu, ..) in places(world) {
        if !titles.iter().any(|it| it == first_part(menu)) {
            titles.push(first_part(menu).to_owned());
        }
    }
    titles.sort_by_key(|title| {
        let among = |list: &[&str]| list.iter().position(|it| it == title);
        (among(&LAST), among(&STANDARD).unwrap_or(usize::MAX))
    });
    titles
}

/// A submenu stands where the first of its items would.
fn items(world: &World, path: &str) -> Vec<(u32, Item)> {
    let mut places: Vec<_> = places(world).filter(|it| it.0.starts_with(path)).collect();
    places.sort_by_key(|(_, order, _)| *order);
    let mut items = Vec::new();
    for (menu, order, item) in places {
        let below = menu[path.len()..].strip_prefix('/').map(first_part);
        let is_listed = |title| {
            (items.iter()).any(|(_, it)| matches!(it, Item::Submenu(other) if other == title))
        };
        match below {
            None if menu == path => items.push((order, item())),
            Some(title) if !is_listed(title) => items.push((order, Item::Submenu(title.into()))),
            _ => {}
        }
    }
    items
}

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let whole = ui.max_rect();
    let mut used = 0.0;
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = theme::GAP;
        for title in titles(world) {
            let menu = ui.menu_button(&title, |ui| {
                let (id, name) = (egui::Id::new(("menu", &title)), format!("The {title} menu"));
                guarded::strip(ui, world, (id, &name), |ui, world| {
                    widgets::menu_scroll(ui, |ui| menu_items(ui, world, &title));
                });
            });
            used = menu.response.rect.right();
        }
    });

    let documents = world.resource::<Documents>();
    let document = &documents[documents.active()];
    let title = document.path().unwrap_or(document.title()).to_owned();
    let color = theme::colors().text_dim;
    let galley = ui
        .painter()
        .layout_no_wrap(title, theme::body_font(), color);
    let mut corner = whole.center() - galley.size() / 2.0;
    corner.x = corner.x.max(used + 3.0 * theme::GAP);
    if corner.x + galley.size().x < whole.right() {
        ui.painter().galley(corner, galley, color);
    }
}

/// The items of one of the menu bar's menus, which a context menu can show too.
pub fn menu_items(ui: &mut egui::Ui, world: &mut World, path: &str) {
    menu_items_with(ui, world, path, &action_menu_item);
}

/// The same, with another way to show and run each action.
pub(crate) fn menu_items_with(
    ui: &mut egui::Ui,
    world: &mut World,
    path: &str,
    show_action: &dyn Fn(&mut egui::Ui, &mut World, &str),
) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().button_padding.x = theme::GAP;
    let items = items(world, path);
    for (index, group) in items.chunk_by(|a, b| a.0 / 100 == b.0 / 100).enumerate() {
        if index > 0 {
            ui.separator();
        }
        for (_, item) in group {
            match item {
                Item::Action(id) => {
                    show_action(ui, world, id);
                    if id == "scene.open" {
                        recent_menu(ui, world);
                    }
                }
                Item::Rows(index) => {
                    let draw = world.resource::<MenuRows>().0[*index].2.clone();
                    let part = (egui::Id::new(("menu rows", index)), "An item of a menu");
                    guarded::strip(ui, world, part, |ui, world| draw.call(ui, world));
                }
                Item::Submenu(title) => widgets::submenu(ui, title, |ui| {
                    menu_items_with(ui, world, &format!("{path}/{title}"), show_action);
                }),
            }
        }
    }
}

fn recent_menu(ui: &mut egui::Ui, world: &mut World) {
    let open = world.resource::<Actions>().get("scene.open").cloned();
    ui.add_enabled_ui(open.is_some_and(|it| it.offer(world).is_ok()), |ui| {
        widgets::submenu(ui, "Open recent", |ui| {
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
    });
}
