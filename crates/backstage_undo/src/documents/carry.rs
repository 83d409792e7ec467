//! Carries the open documents, and what can be of the edits that no file holds, over a Restart.

use std::collections::HashSet;

use backstage_core::{
    action::ActionWorldExt,
    entities::EntityRef,
    notices::Notices,
    schedule::{LaunchedSystems, OnLaunched},
    session,
};
use backstage_format::SceneText;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Document, DocumentId, Documents, FileKind, Origin, files, respawn, roots::add_own_root, sync,
};
use crate::{Edit, History, finish_gesture, repeat};

#[derive(Serialize, Deserialize)]
struct Carried {
    path: Option<String>,
    /// The records, unless the file has them. UTF-16 does not fit into a string.
    unsaved: Option<Result<String, Vec<u8>>>,
    file_hash: Option<u64>,
    place: Place,
    is_active: bool,
}

/// Where a document was in the world.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Place {
    Nowhere,
    UnderOwnRoot,
    UnderRootOfGame,
}

/// The documents that have been read, and wait for the game to finish loading.
#[derive(Resource)]
struct Waiting(Vec<(DocumentId, Place, bool)>);

fn describe(world: &mut World) -> Vec<Carried> {
    finish_gesture(world);
    sync(world);
    let documents = world.resource::<Documents>();
    let describe = |(id, document): (DocumentId, &Document)| {
        let place = match document.own_root.and_then(|it| it.entity(world)) {
            _ if document.kind() != FileKind::Scene => Place::Nowhere,
            Some(_) => Place::UnderOwnRoot,
            None if Documents::live_root(world, id).is_some() => Place::UnderRootOfGame,
            None => Place::Nowhere,
        };
        let text = || String::from_utf8(document.text().to_bytes()).map_err(|it| it.into_bytes());
        (place != Place::Nowhere || document.is_unsaved()).then(|| Carried {
            path: document.path().map(String::from),
            unsaved: document.is_unsaved().then(text),
            file_hash: document.file_hash,
            place,
            is_active: id == documents.active_scene(),
        })
    };
    documents.iter().filter_map(describe).collect()
}

fn read(world: &mut World, carried: &Carried) -> Result<Document, String> {
    let Some(unsaved) = &carried.unsaved else {
        let read = |path: &String| {
            files::read(world, path).map(|text| Document::from_file(path.clone(), text))
        };
        return carried
            .path
            .as_ref()
            .map_or(Ok(Document::untitled()), read)
            .map_err(|it| it.to_string());
    };
    let bytes = unsaved
        .as_ref()
        .map_or_else(Vec::as_slice, String::as_bytes);
    let text = SceneText::from_bytes(bytes).map_err(|it| it.to_string())?;
    let revision = world.resource_mut::<Documents>().next_revision();
    Ok(Document::unsaved(
        carried.path.clone(),
        text,
        revision,
        carried.file_hash,
    ))
}

/// Before the game spawns anything, so that its scenes come with their unsaved edits.
fn read_documents(world: &mut World) {
    let mut waiting = Vec::new();
    for carried in session::take::<Vec<Carried>>(world, "open scenes").unwrap_or_default() {
        match read(world, &carried) {
            Ok(document) => waiting.push((
                world.resource_mut::<Documents>().add(document),
                carried.place,
                carried.is_active,
            )),
            Err(error) => world.resource_mut::<Notices>().error(error),
        }
    }
    super::show_all(world);
    world.insert_resource(Waiting(waiting));
}

/// Spawns those that the game has not.
fn spawn_documents(world: &mut World) {
    let Some(Waiting(waiting)) = world
        .remove_resource()
        .filter(|it: &Waiting| !it.0.is_empty())
    else {
        return;
    };
    sync(world);
    let mut active = world.resource::<Documents>().active;
    for &(mut id, place, is_active) in &waiting {
        let is_missing = place != Place::Nowhere && Documents::live_root(world, id).is_none();
        let documents = world.resource::<Documents>();
        let is_uninvited = |it: &DocumentId| {
            !waiting
                .iter()
                .any(|(carried, place, _)| carried == it && *place != Place::Nowhere)
        };
        let displaced = documents
            .iter()
            .map(|(id, _)| id)
            .filter(is_uninvited)
            .find(|it| Documents::live_root(world, *it).is_some());
        match displaced.filter(|it| place == Place::UnderRootOfGame && !documents[*it].is_unsaved())
        {
            _ if !is_missing => {}
            // It had been opened in place of a scene that the game spawns.
            Some(displaced) => {
                if let Some(document) = world.resource_mut::<Documents>().open.remove(&id) {
                    id = files::replace(world, displaced, document);
                }
            }
            None => {
                let root = add_own_root(world, id);
                respawn(world, id, root);
            }
        }
        if is_active {
            active = id;
        }
    }
    let mut documents = world.resource_mut::<Documents>();
    if documents.open.contains_key(&active) {
        documents.active = active;
    }
}

/// The parameters of `entity.set` that repeat an edit, if its entity can be found again by name.
fn repeatable(world: &World, edit: &Edit) -> Option<String> {
    repeat::parameters(world, edit, |entity| match Origin::of(world, entity) {
        Origin::Record(_) => None,
        _ => EntityRef::lasting(world, entity),
    })
    .map(|it| it.to_string())
}

/// The labels of the steps that a Restart would lose: those that no file holds, unless they only
/// set fields of entities that have a name of their own.
pub fn lost_at_restart(world: &World) -> Vec<String> {
    let steps = world
        .resource::<History>()
        .unstored_steps()
        .map(|(it, _)| it);
    steps
        .filter(|it| {
            it.edits
                .iter()
                .any(|edit| repeatable(world, edit).is_none())
        })
        .map(|it| it.label.clone())
        .collect()
}

fn describe_unstored(world: &mut World) -> Vec<String> {
    let edits = world
        .resource::<History>()
        .unstored_steps()
        .flat_map(|(it, _)| &it.edits);
    edits.filter_map(|edit| repeatable(world, edit)).collect()
}

/// The edits that were repeated after a Restart. It is only there if others could not be.
#[derive(Resource)]
pub(crate) struct PartlyRepeated(pub HashSet<String>);

fn repeat_unstored(world: &mut World) {
    let all: Vec<String> =
        session::take(world, "edits to entities of the code").unwrap_or_default();
    let (made, failed): (HashSet<_>, HashSet<_>) = all.into_iter().partition(|params| {
        let params = serde_json::from_str(params).unwrap_or_default();
        world.run_action_or_notify("entity.set", params).is_some()
    });
    if !failed.is_empty() {
        world.insert_resource(PartlyRepeated(made));
    }
}

pub(super) fn plugin(app: &mut App) {
    session::keep(app, "open scenes", describe);
    session::keep(app, "edits to entities of the code", describe_unstored);
    app.add_systems(Startup, read_documents).add_systems(
        OnLaunched,
        (spawn_documents, repeat_unstored)
            .chain()
            .in_set(LaunchedSystems::Spawn),
    );
}
