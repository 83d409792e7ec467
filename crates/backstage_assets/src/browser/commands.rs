//! The panel's menus, the actions that ask for something in it, and files from the desktop.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Effect},
    notices::Notices,
    schedule::{EditorFrame, EditorSystems},
    state::Mode,
};
use backstage_ui::{AssetKinds, AssetSelection, GameInput, icons, menu_items, theme, widgets};
use bevy::{ecs::message::MessageCursor, prelude::*};
use egui::{Response, Ui};
use serde_json::json;

use super::{Browser, deleting, items::Renaming, later, show_in_browser};
use crate::{
    files::{Paths, free_name},
    kinds::join,
};

pub(super) fn context_menu(response: &Response, world: &mut World) {
    if response.secondary_clicked() || response.context_menu_opened() {
        let response = response.clone();
        later(world, move |world| {
            response.context_menu(|ui| {
                ui.spacing_mut().button_padding.x = theme::GAP;
                widgets::submenu(ui, "New", |ui| create_menu(ui, world));
                ui.separator();
                menu_items(ui, world, "Assets");
            });
        });
    }
}

pub(super) fn create_menu(ui: &mut Ui, world: &mut World) {
    let kinds = world.resource::<AssetKinds>().clone();
    let templates = kinds.iter().flat_map(|kind| {
        kind.templates()
            .map(move |name| (name, kind.icon(), kind.extensions().first()))
    });
    for (name, icon, extension) in
        std::iter::once(("Folder", icons::FOLDER_SIMPLE, None)).chain(templates)
    {
        let response = ui.button(format!("{icon}  {name}"));
        widgets::label_for_tools(&response, &format!("New {}", name.to_lowercase()));
        if response.clicked() {
            let stem = format!("new_{}", name.to_lowercase().replace(' ', "_"));
            let (kind, file) = (
                name.to_owned(),
                extension.map_or(stem.clone(), |it| format!("{stem}.{it}")),
            );
            later(world, move |world| {
                if let Err(error) = create(world, &kind, &file) {
                    world.resource_mut::<Notices>().error(error);
                }
            });
        }
    }
}

/// Makes a file in the folder that is shown, and has the user name it.
fn create(world: &mut World, kind: &str, file: &str) -> Result<(), ActionError> {
    let path = free_name(
        world,
        &join(&world.resource::<Browser>().query.folder, file),
    )?;
    world.run_action("asset.create", json!({ "kind": kind, "path": path }))?;
    begin_renaming(world, path);
    Ok(())
}

fn begin_renaming(world: &mut World, path: String) {
    if world
        .resource::<Browser>()
        .items
        .iter()
        .all(|it| it.path() != path)
    {
        show_in_browser(world, &path);
    }
    backstage_ui::reveal_panel(world, super::PANEL);
    let mut browser = world.resource_mut::<Browser>();
    browser.sought = Some(path.clone());
    browser.renaming = Some(Renaming { path, typed: None });
}

fn import_dropped(world: &mut World, mut cursor: Local<MessageCursor<FileDragAndDrop>>) {
    let Some(messages) = world.get_resource::<Messages<FileDragAndDrop>>() else {
        return;
    };
    let dropped = cursor.read(messages).filter_map(|it| match it {
        FileDragAndDrop::DroppedFile { path_buf, .. } => {
            Some(path_buf.to_string_lossy().into_owned())
        }
        _ => None,
    });
    let files = Vec::from_iter(dropped);
    // The game may take drops itself.
    if files.is_empty() || !Mode::of(world).is_open() || world.resource::<GameInput>().has_focus() {
        return;
    }
    let params = json!({ "files": files, "folder": world.resource::<Browser>().query.folder });
    let imported = world
        .run_action_or_notify("asset.import", params)
        .unwrap_or_default();
    if let Some(last) = imported["paths"]
        .as_array()
        .and_then(|it| it.last()?.as_str())
    {
        show_in_browser(world, last);
        world.resource_mut::<Notices>().info(format!(
            "Imported {}",
            widgets::count(files.len(), "file", "files")
        ));
    }
}

pub(super) fn plugin(app: &mut App) {
    let rename = |world: &mut World, paths: Paths| {
        let last = paths.find(world)?.pop();
        last.into_iter().for_each(|it| begin_renaming(world, it));
        Ok(())
    };
    let show = |world: &mut World, paths: Paths| {
        paths
            .find(world)?
            .last()
            .inspect(|it| show_in_browser(world, it));
        Ok(())
    };
    app.add_systems(EditorFrame, import_dropped.in_set(EditorSystems::Ui))
        .add_action(Action::new("asset.show", "Show in Assets", show).description("Selects a file in the Assets panel"))
        .add_action(
            Action::new("asset.ask_name", "Rename asset…", rename)
                .description("Lets you type a new name for the selected file")
                .shortcut("F2")
                .menu("Assets", 100)
                .available_if(Mode::is_not_playing)
                .offered_if(AssetSelection::is_not_empty),
        )
        .add_action(
            Action::new("asset.ask_delete", "Delete asset…", deleting::ask)
                .effect(Effect::Risky("deletes files"))
                .description("Shows what uses the selected files, and asks whether to move them to the trash")
                .shortcut("Delete")
                .menu("Assets", 102)
                .offered_if(AssetSelection::is_not_empty),
        );
}
