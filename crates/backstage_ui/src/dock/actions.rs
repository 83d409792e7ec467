//! The actions on layouts, and the places where the user meets the named ones.

use std::path::PathBuf;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Effect, NoParams},
    asset_folder::{AssetFolder, write_atomically},
    notices::Notices,
    settings_file::{SettingsFile, read_from},
};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    Dock, DockSlot, LAYOUT_EXTENSION, Layout, Layouts, files::ExportedLayout, toggle_maximised,
};
use crate::{
    UiAppExt, icons,
    palette::{PaletteItem, PaletteItems, PaletteSource},
    widgets,
};

const MOST_NAME_CHARACTERS: usize = 60;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MaximiseParams {
    /// The panel's id, as in its action `panel.<id>`. Left out, the one that is maximised, or else
    /// the one under the pointer, or else the one that was clicked last.
    panel: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NameParams {
    /// The layout's name.
    name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ExportParams {
    /// A `*.layout.ron`, relative to the asset folder.
    path: String,
    /// Whether a file that is there may be replaced.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ImportParams {
    /// A `*.layout.ron`, relative to the asset folder.
    path: String,
}

fn maximise(world: &mut World, params: MaximiseParams) -> Result<(), ActionError> {
    let dock = world.resource::<Dock>();
    let central = || {
        let mut central = dock.panels.iter().filter(|it| it.slot == DockSlot::Centre);
        central
            .find(|it| it.is_open_at_first)
            .map(|it| it.id.clone())
    };
    let implied = [&dock.maximised, &dock.hovered, &dock.last_clicked];
    let id = (params.panel)
        .or_else(|| implied.into_iter().find_map(Clone::clone))
        .or_else(central)
        .ok_or_else(|| ActionError::failed("point at a panel, or name one"))?;
    if !dock.has(&id) {
        let ids: Vec<_> = dock.panels.iter().map(|it| it.id.as_str()).collect();
        let known = ids.join(", ");
        return Err(ActionError::failed(format!(
            "no panel has the id `{id}`; there are {known}"
        )));
    }
    toggle_maximised(world, &id);
    Ok(())
}

fn switch_to(world: &mut World, layout: Option<Layout>) {
    world.resource_mut::<Dock>().replace(layout.clone());
    world.resource_mut::<Layouts>().set_current(layout);
}

fn save(world: &mut World, params: NameParams) -> Result<(), ActionError> {
    let name = params.name.trim();
    if !(1..=MOST_NAME_CHARACTERS).contains(&name.chars().count())
        || name.contains(char::is_control)
    {
        return Err(ActionError::failed(format!(
            "a layout's name is one line of 1 to {MOST_NAME_CHARACTERS} characters"
        )));
    }
    let layout = Dock::current(world);
    world.resource_mut::<Layouts>().set(name, Some(layout));
    Ok(())
}

fn named(world: &World, name: &str) -> Result<Layout, ActionError> {
    let layouts = world.resource::<Layouts>();
    layouts.get(name).cloned().ok_or_else(|| {
        let names: Vec<_> = layouts.names().collect();
        ActionError::failed(format!("no layout is named `{name}`; there are {names:?}"))
    })
}

fn locate(world: &World, typed: &str) -> Result<(String, PathBuf), ActionError> {
    let folder = world.resource::<AssetFolder>();
    let path = folder.clean(typed).map_err(ActionError::failed)?;
    if !path.ends_with(LAYOUT_EXTENSION) {
        return Err(ActionError::failed(format!(
            "`{path}` must end in `{LAYOUT_EXTENSION}`"
        )));
    }
    let file = folder.locate(&path);
    Ok((path, file))
}

fn export(world: &mut World, params: ExportParams) -> Result<(), ActionError> {
    let (path, file) = locate(world, &params.path)?;
    if file.exists() && !params.overwrite {
        return Err(ActionError::failed(format!(
            "`{path}` exists; pass `overwrite` to replace it"
        )));
    }
    let text = ExportedLayout::new(Dock::current(world)).to_text();
    write_atomically(&file, text.as_bytes())
        .map_err(|error| ActionError::failed(format!("cannot write `{path}`: {error}")))?;
    (world.resource_mut::<Notices>()).info(format!("Exported the layout to {path}"));
    Ok(())
}

fn import(world: &mut World, params: ImportParams) -> Result<(), ActionError> {
    let (path, file) = locate(world, &params.path)?;
    let read: ExportedLayout = read_from(&file)
        .map_err(|error| ActionError::failed(format!("cannot import `{path}`: {error}")))?;
    switch_to(world, Some(read.layout));
    Ok(())
}

/// The named layouts as items of the Window menu.
fn menu_rows(ui: &mut egui::Ui, world: &mut World) {
    let names: Vec<_> = world
        .resource::<Layouts>()
        .names()
        .map(String::from)
        .collect();
    for (title, action) in [
        ("Switch to layout", "layout.load"),
        ("Delete layout", "layout.delete"),
    ] {
        widgets::submenu(ui, title, |ui| {
            if names.is_empty() {
                ui.weak("No layout has been saved yet");
            }
            for name in &names {
                if ui.add(widgets::menu_button(name)).clicked() {
                    world.run_action_or_notify(action, json!({ "name": name }));
                }
            }
        });
    }
}

struct NamedLayouts;

impl PaletteSource for NamedLayouts {
    fn title(&self) -> &str {
        "Layouts"
    }

    fn list(&self, world: &World) -> PaletteItems {
        let names = world.resource::<Layouts>().names();
        PaletteItems::all(names.map(|it| PaletteItem::new(icons::LAYOUT, it).detail("Layout")))
    }

    fn choose(&self, world: &mut World, item: &PaletteItem, _: bool) {
        world.run_action_or_notify("layout.load", json!({ "name": item.label() }));
    }
}

pub(super) fn plugin(app: &mut App) {
    let load = |world: &mut World, params: NameParams| {
        let layout = named(world, &params.name)?;
        switch_to(world, Some(layout));
        Ok(())
    };
    let delete = |world: &mut World, params: NameParams| {
        named(world, &params.name)?;
        world.resource_mut::<Layouts>().set(&params.name, None);
        Ok(())
    };
    let reset = |world: &mut World, _: NoParams| {
        switch_to(world, None);
        Ok(())
    };
    for action in [
        Action::new("layout.maximise", "Maximise panel", maximise)
            .description("Has the panel under the pointer fill the editor, or restores the layout")
            .shortcut("Shift+Space")
            .menu("Window", 100)
            .checked_if(|world| super::maximised_panel(world).is_some()),
        Action::new("layout.save", "Save layout…", save)
            .effect(Effect::Risky("may replace a layout"))
            .description("Keeps the arrangement of the panels under a name, in place of any other with that name")
            .menu("Window", 200),
        Action::new("layout.load", "Switch to layout", load)
            .description("Arranges the panels as a named layout has them"),
        Action::new("layout.delete", "Delete layout", delete)
            .effect(Effect::Risky("deletes a layout"))
            .description("Forgets a named layout"),
        Action::new("layout.export", "Export layout…", export)
            .risky_if(Action::overwrites)
            .description("Writes the arrangement of the panels to a file that others can import")
            .menu("Window", 210),
        Action::new("layout.import", "Import layout…", import)
            .description("Arranges the panels as an exported file has them")
            .menu("Window", 211),
        Action::new("layout.reset", "Reset layout", reset)
            .description("Puts every panel back where it was at first")
            .menu("Window", 212),
    ] {
        app.add_action(action);
    }
    app.add_menu_rows("Window", 201, menu_rows)
        .add_palette_source(NamedLayouts);
}
