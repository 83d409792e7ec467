//! New, Open, Add, Close, Save, Revert and Reset.

use std::collections::HashSet;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, NoParams},
    asset_folder::AssetFolder,
    notices::Notices,
    state::Mode,
};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Document, DocumentId, Documents, FileKind, History,
    documents::{self, files},
    finish_gesture,
};

/// Brings the documents up to date with the world and with a drag that is under way.
pub(super) fn settle(world: &mut World) {
    finish_gesture(world);
    documents::sync(world);
}

fn drops_edits(world: &World, _: &serde_json::Value) -> Option<&'static str> {
    let mut open = world.resource::<Documents>().iter();
    open.any(|(_, it)| it.is_unsaved() && it.kind() != FileKind::Asset)
        .then_some("may drop unsaved edits, which `scene.save` would write")
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FileParams {
    /// The scene's file, relative to the asset folder.
    path: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SaveParams {
    /// The file to save as, relative to the asset folder. Left out, the scene's own.
    path: Option<String>,
    /// Whether to replace another file at `path`, or changes that were made outside the editor.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SaveAsParams {
    /// The file to save as, relative to the asset folder.
    path: String,
    /// Whether to replace a file that is already there.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Serialize)]
struct Saved {
    /// The files that were written.
    paths: Vec<String>,
    /// The edits that no file can hold, and the other files that could not be written.
    unstored: Vec<String>,
}

/// Saves the active scene, and every other unsaved one that has a file: Ctrl+S leaves nothing out.
fn save(world: &mut World, params: SaveParams) -> Result<Saved, ActionError> {
    settle(world);
    let documents = world.resource::<Documents>();
    let active = documents.active();
    let others: Vec<DocumentId> = (documents.iter())
        .filter(|(id, it)| *id != active && it.is_unsaved() && it.path().is_some())
        .map(|(id, _)| id)
        .collect();
    let (mut paths, mut failures) = (Vec::new(), Vec::new());
    if params.path.is_some() || others.is_empty() || documents[active].is_unsaved() {
        match files::save(world, active, params.path.as_deref(), params.overwrite) {
            Ok(path) => paths.push(path),
            Err(error) if params.path.is_some() => return Err(error),
            Err(error) => failures.push(error),
        }
    }
    let has_active_failed = !failures.is_empty();
    // One file that cannot be written does not hold the others back.
    for id in others {
        // Leave to replace the file that was named is no leave to replace others.
        match files::save(world, id, None, params.overwrite && params.path.is_none()) {
            Ok(path) => paths.push(path),
            Err(error) => failures.push(error),
        }
    }
    if has_active_failed || paths.is_empty() {
        let (first, mut notices) = (failures.remove(0), world.resource_mut::<Notices>());
        if !paths.is_empty() {
            notices.info(format!("Saved {}", paths.join(", ")));
        }
        failures.into_iter().for_each(|it| notices.error(it));
        return Err(first);
    }
    let failures = Vec::from_iter(failures.iter().map(ToString::to_string));

    let mut seen = HashSet::new();
    let untitled = world
        .resource::<Documents>()
        .iter()
        .filter(|(_, it)| it.is_unsaved() && it.path().is_none());
    let untitled = untitled.map(|_| "An untitled scene has no file yet");
    let unstored = world.resource::<History>().unstored().chain(untitled);
    let unstored = failures.iter().map(String::as_str).chain(unstored);
    let unstored: Vec<String> = unstored
        .filter(|it| seen.insert(*it))
        .map(String::from)
        .collect();
    let (files, mut notices) = (paths.join(", "), world.resource_mut::<Notices>());
    if unstored.is_empty() {
        notices.info(format!("Saved {files}"));
    } else {
        notices.warn(format!(
            "Saved {files}, but not everything:\n{}",
            unstored.join("\n")
        ));
    }
    Ok(Saved { paths, unstored })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ActivateParams {
    /// The file of an open scene, or null for the untitled one.
    path: Option<String>,
}

fn activate(world: &mut World, params: ActivateParams) -> Result<(), ActionError> {
    settle(world);
    let path = params.path.as_deref();
    let documents = world.resource::<Documents>().iter();
    let is_there = |id, it: &Document| {
        it.kind() == FileKind::Scene
            && (Documents::live_root(world, id).is_some() || it.is_homeless())
    };
    let candidates = documents.filter(|(id, it)| it.path() == path && is_there(*id, it));
    let id = candidates
        .min_by_key(|(_, it)| !it.is_unsaved())
        .map(|(id, _)| id);
    let name = path.unwrap_or("Untitled");
    let id = id.ok_or_else(|| ActionError::failed(format!("`{name}` is not in the world")))?;
    documents::stage::leave_all(world);
    world.resource_mut::<Documents>().activate(id);
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DocumentParams {
    /// The file of an open scene, prefab or world. Left out, the active one.
    path: Option<String>,
}

impl DocumentParams {
    fn find(&self, world: &mut World) -> Result<DocumentId, ActionError> {
        settle(world);
        let documents = world.resource::<Documents>();
        let Some(typed) = &self.path else {
            return Ok(documents.active());
        };
        let path = world
            .resource::<AssetFolder>()
            .clean(typed)
            .map_err(ActionError::failed)?;
        (documents.with_path(&path))
            .ok_or_else(|| ActionError::failed(format!("`{path}` is not open")))
    }
}

fn save_one(world: &mut World, params: DocumentParams) -> Result<Saved, ActionError> {
    let id = params.find(world)?;
    let path = files::save(world, id, None, false)?;
    world
        .resource_mut::<Notices>()
        .info(format!("Saved {path}"));
    Ok(Saved {
        paths: vec![path],
        unstored: Vec::new(),
    })
}

fn has_file(world: &World) -> Availability {
    let documents = world.resource::<Documents>();
    documents[documents.active()]
        .path()
        .map(drop)
        .ok_or("the scene has no file yet")
}

fn add_file_actions(app: &mut App) {
    app.add_action(
        Action::new("scene.add", "Add scene…", |world, params: FileParams| {
            settle(world);
            files::add(world, &params.path)
        })
        .description("Opens a scene beside the others, and makes it the active one")
        .shortcut("Ctrl+Shift+O")
        .menu("File", 103)
        .available_if(Mode::is_not_playing),
    )
    .add_action(
        Action::new("scene.close", "Close scene", |world, params: DocumentParams| {
            let id = params.find(world)?;
            files::close(world, id)
        })
        .risky_if(drops_edits)
        .description("Takes an open scene out of the world, and drops its unsaved edits")
        .menu("File", 104)
        .available_if(Mode::is_not_playing),
    )
    .add_action(
        Action::new("scene.save_one", "Save this scene", save_one)
            .description("Writes one open scene or prefab to its file, and no other")
            .menu("File", 201)
            .offered_if(has_file),
    )
    .add_action(
        Action::new("scene.revert", "Revert scene", |world, params: DocumentParams| {
            let id = params.find(world)?;
            documents::watch::reload(world, id, "Revert")
        })
        .risky_if(drops_edits)
        .description("Reads a scene's file again and changes the world to match, as a step that can be undone")
        .menu("File", 301)
        .available_if(Mode::is_not_playing)
        .offered_if(has_file),
    );
}

pub(super) fn plugin(app: &mut App) {
    add_file_actions(app);
    app.add_action(
        Action::new("scene.new", "New scene", |world, _: NoParams| {
            settle(world);
            files::new_scene(world);
            Ok(())
        })
        .risky_if(drops_edits)
        .description("Replaces the active scene by an empty one")
        .shortcut("Ctrl+N")
        .menu("File", 100)
        .available_if(Mode::is_not_playing),
    )
    .add_action(
        Action::new(
            "scene.open",
            "Open scene…",
            |world, params: FileParams| {
                settle(world);
                files::open(world, &params.path)
            },
        )
        .risky_if(drops_edits)
        .description("Replaces the active scene by one from a file")
        .shortcut("Ctrl+O")
        .menu("File", 101)
        .available_if(Mode::is_not_playing),
    )
    .add_action(
        Action::new("scene.save", "Save all", save)
            .risky_if(Action::overwrites)
            .description(
                "Writes the open scenes and prefabs to their files, and lists the edits that no file can hold",
            )
            .shortcut("Ctrl+S")
            .menu("File", 200),
    )
    .add_action(
        Action::new(
            "scene.save_as",
            "Save as…",
            |world, params: SaveAsParams| {
                let (path, overwrite) = (Some(params.path), params.overwrite);
                save(world, SaveParams { path, overwrite })
            },
        )
        .risky_if(Action::overwrites)
        .description("Writes the active scene to another file, which becomes its own")
        .shortcut("Ctrl+Shift+S")
        .menu("File", 202),
    )
    .add_action(
        Action::new("scene.reset", "Reset scene", |world, _: NoParams| {
            settle(world);
            files::reset(world);
            Ok(())
        })
        .description("Respawns the open scenes from their records, unsaved edits included")
        .menu("File", 300),
    )
    .add_action(
        Action::new("scene.activate", "Make active", activate)
            .description("Chooses the open scene that new entities join").for_programs(),
    );
}
