//! The actions that need the path of a file, and the dialog that asks for each.

use backstage_core::{action::ActionWorldExt, selection::Selection};
use backstage_undo::{Documents, FileKind, SCENE_EXTENSION, recent_scenes};
use bevy::prelude::*;
use serde_json::json;

use super::{
    Dialog, Goal, after_saving, ask,
    files::{ChooseDialog, IfExists, NameDialog, Wording},
    open_scene,
};
use crate::{icons, kinds};

/// How the name of one of Bevy's own scene files ends.
const BEVY_EXTENSION: &str = ".scn.ron";

fn scenes(title: &'static str, confirm: &'static str) -> Wording {
    Wording {
        title,
        confirm,
        plural: "scenes",
        extension: SCENE_EXTENSION,
        icon: icons::FILM_SLATE,
    }
}

fn prefabs(title: &'static str, confirm: &'static str) -> Wording {
    Wording {
        title,
        confirm,
        plural: "prefabs",
        extension: FileKind::Prefab.extension(),
        icon: icons::CUBE_FOCUS,
    }
}

fn bevy_scenes(title: &'static str, confirm: &'static str) -> Wording {
    Wording {
        plural: "Bevy scenes",
        extension: BEVY_EXTENSION,
        ..scenes(title, confirm)
    }
}

fn layouts(title: &'static str, confirm: &'static str) -> Wording {
    Wording {
        title,
        confirm,
        plural: "layouts",
        extension: crate::dock::LAYOUT_EXTENSION,
        icon: icons::LAYOUT,
    }
}

fn active_path(world: &World) -> &str {
    let documents = world.resource::<Documents>();
    documents[documents.active()]
        .path()
        .unwrap_or("scenes/untitled")
}

/// A file in `folder` that is named after the selected entity.
fn named_after_selection(world: &World, folder: &str) -> String {
    let label = Selection::primary(world)
        .map(|it| kinds::label(world, it).to_lowercase())
        .unwrap_or_default();
    let words: Vec<_> = label
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .collect();
    format!(
        "{folder}/{}",
        if words.is_empty() {
            "untitled".to_owned()
        } else {
            words.join("_")
        }
    )
}

pub(super) fn save_as(world: &mut World, goal: Goal) {
    let save = move |world: &mut World, path: &str, exists| {
        world.run_action("scene.save", json!({ "path": path, "overwrite": exists }))?;
        after_saving(world, goal.clone());
        Ok(())
    };
    let dialog = NameDialog::new(
        scenes("Save scene as", "Save scene"),
        active_path(world),
        IfExists::Replace,
        save,
    );
    ask(world, Dialog::Name(dialog));
}

/// Asks for a prefab, and makes an instance of it under `parent`.
pub(crate) fn create_instance(world: &mut World, parent: Option<Entity>) {
    let create = move |world: &mut World, path: &str| {
        let params = json!({ "path": path, "parent": parent.map(Entity::to_bits) });
        world.run_action_or_notify("create.prefab", params);
    };
    let dialog = ChooseDialog::new(world, prefabs("Place prefab", "Place"), Vec::new(), create);
    ask(world, Dialog::Choose(dialog));
}

/// Returns whether the action is one of those.
pub(super) fn ask_for_file(world: &mut World, action: &str) -> bool {
    let choose = |wording, recent, then: fn(&mut World, &str)| {
        Dialog::Choose(ChooseDialog::new(world, wording, recent, then))
    };
    let running = |action: &'static str| {
        move |world: &mut World, path: &str, _| {
            world.run_action(action, json!({ "path": path })).map(drop)
        }
    };
    let dialog = match action {
        "scene.save_as" => {
            save_as(world, Goal::Save);
            return true;
        }
        "create.prefab" => {
            create_instance(world, None);
            return true;
        }
        "scene.open" => choose(
            scenes("Open scene", "Open"),
            recent_scenes(world),
            open_scene,
        ),
        "scene.add" => choose(
            scenes("Add scene", "Add"),
            recent_scenes(world),
            |world, path| {
                world.run_action_or_notify("scene.add", json!({ "path": path }));
            },
        ),
        "scene.import" => choose(
            bevy_scenes("Import a Bevy scene", "Import"),
            Vec::new(),
            |world, path| {
                world.run_action_or_notify("scene.import", json!({ "path": path }));
            },
        ),
        "prefab.place" => choose(
            prefabs("Place prefab", "Place"),
            Vec::new(),
            |world, path| {
                world.run_action_or_notify("prefab.place", json!({ "path": path }));
            },
        ),
        "scene.export" => Dialog::Name(NameDialog::new(
            bevy_scenes("Export as a Bevy scene", "Export"),
            active_path(world).trim_end_matches(SCENE_EXTENSION),
            IfExists::Replace,
            |world, path, exists| {
                world
                    .run_action("scene.export", json!({ "path": path, "overwrite": exists }))
                    .map(drop)
            },
        )),
        "layout.import" => choose(
            layouts("Import layout", "Import"),
            Vec::new(),
            |world, path| {
                world.run_action_or_notify("layout.import", json!({ "path": path }));
            },
        ),
        "layout.export" => Dialog::Name(NameDialog::new(
            layouts("Export layout", "Export"),
            "layouts/untitled",
            IfExists::Replace,
            |world, path, exists| {
                let params = json!({ "path": path, "overwrite": exists });
                world.run_action("layout.export", params).map(drop)
            },
        )),
        "prefab.create" => Dialog::Name(NameDialog::new(
            prefabs("Create prefab", "Save prefab"),
            &named_after_selection(world, "prefabs"),
            IfExists::Refuse,
            running("prefab.create"),
        )),
        "prefab.bake" => Dialog::Name(NameDialog::new(
            prefabs("Bake to prefab", "Save prefab"),
            &named_after_selection(world, "baked"),
            IfExists::Refuse,
            running("prefab.bake"),
        )),
        "material.save_as" => Dialog::Name(NameDialog::new(
            Wording {
                extension: ".material.ron",
                ..scenes("Save material as", "Save material")
            },
            &named_after_selection(world, "materials"),
            IfExists::Refuse,
            running("material.save_as"),
        )),
        "scene.set_world" => Dialog::Name(NameDialog::new(
            Wording {
                extension: FileKind::World.extension(),
                ..scenes("Share settings through a world file", "Use file")
            },
            "main",
            IfExists::Use,
            running("scene.set_world"),
        )),
        "entity.save_as_scene" => Dialog::Name(NameDialog::new(
            scenes("Save as scene", "Save scene"),
            &named_after_selection(world, "scenes"),
            IfExists::Refuse,
            |world, path, _| {
                let saved = world.run_action("entity.save_as_scene", json!({ "path": path }))?;
                let code = saved["code"].as_str().unwrap_or_default().to_owned();
                let left_out =
                    serde_json::from_value(saved["left_out"].clone()).unwrap_or_default();
                ask(world, Dialog::SpawnLine(code, left_out));
                Ok(())
            },
        )),
        _ => return false,
    };
    ask(world, dialog);
    true
}
