//! Opening and saving documents.

use std::fs;

pub(crate) use backstage_core::asset_folder::write_atomically;
use backstage_core::{action::ActionError, asset_folder::AssetFolder, selection::Selection};
use backstage_format::{FormatErrorKind, MAX_FILE_BYTES, SceneText};
use backstage_scene::SharedFiles;
use bevy::prelude::*;

use super::{
    Document, DocumentId, Documents, FileKind, hashing, recent, respawn, roots::add_own_root, stage,
};
use crate::{History, PlayEdits, journal};

/// Replaces the active document by an empty one.
pub(crate) fn new_scene(world: &mut World) {
    stage::leave_all(world);
    let active = world.resource::<Documents>().active;
    replace(world, active, Document::untitled());
}

pub(crate) fn read(world: &World, path: &str) -> Result<SceneText, ActionError> {
    let refuse = |why: String| ActionError::failed(format!("cannot open `{path}`: {why}"));
    let file = world.resource::<AssetFolder>().locate(path);
    if (file.metadata()).is_ok_and(|it| it.len() > MAX_FILE_BYTES as u64) {
        return Err(refuse(FormatErrorKind::TooLarge.to_string()));
    }
    let bytes = fs::read(file).map_err(|it| refuse(it.to_string()))?;
    SceneText::from_bytes(&bytes).map_err(|it| refuse(it.to_string()))
}

/// Reads a file, and spawns it in place of [another](Documents::replaced_by_opening).
pub(crate) fn open(world: &mut World, typed: &str) -> Result<(), ActionError> {
    if FileKind::of(typed) == Some(FileKind::Prefab) {
        return stage::enter(world, typed);
    }
    let path = FileKind::Scene.path(world, typed)?;
    let text = read(world, &path)?;
    stage::leave_all(world);
    recent::note(world, &path);
    let same = world.resource::<Documents>().with_path(&path);
    let replaced = Documents::replaced_by_opening(world, &path);
    // A scene that the game despawned comes back with the unsaved edits that it had.
    let waiting = same.filter(|it| *it != replaced);
    let waiting = waiting.and_then(|it| world.resource_mut::<Documents>().open.remove(&it));
    let document = match waiting {
        Some(unsaved) if unsaved.is_unsaved() => unsaved,
        // Edits from a Play in this scene may be waiting to be kept.
        saved => Document::from_file(path, text).knowing(saved),
    };
    replace(world, replaced, document);
    Ok(())
}

/// Reads a scene, and spawns it beside those that are open.
pub(crate) fn add(world: &mut World, typed: &str) -> Result<(), ActionError> {
    let path = FileKind::Scene.path(world, typed)?;
    let id = load(world, &path, None)?;
    stage::leave_all(world);
    recent::note(world, &path);
    world.resource_mut::<Documents>().active = id;
    Documents::spawned_active(world);
    Ok(())
}

/// The document of a file, which is read if it is not open. If it is not there, it starts as `empty`.
pub(crate) fn load(
    world: &mut World,
    path: &str,
    empty: Option<SceneText>,
) -> Result<DocumentId, ActionError> {
    let known = world.resource::<Documents>().with_path(path);
    let is_current = |id: &DocumentId| {
        world.resource::<Documents>()[*id].was_edited || Documents::live_root(world, *id).is_some()
    };
    if let Some(id) = known.filter(is_current) {
        return Ok(id);
    }
    let folder = world.resource::<AssetFolder>();
    let file = folder.locate(&folder.clean(path).map_err(ActionError::failed)?);
    let document = match empty.filter(|_| !file.exists()) {
        Some(empty) => Document::new_file(path.to_owned(), empty),
        None => Document::from_file(path.to_owned(), read(world, path)?),
    };
    let mut documents = world.resource_mut::<Documents>();
    let Some(known) = known else {
        return Ok(documents.add(document));
    };
    if let Some(stale) = documents.get_mut(known) {
        stale.refresh(document.text().clone());
    }
    Ok(known)
}

/// Fails unless a new file can be made at a clean path without replacing anything.
pub(crate) fn check_free(world: &World, path: &str) -> Result<(), ActionError> {
    let documents = world.resource::<Documents>();
    let is_open = documents
        .with_path(path)
        .is_some_and(|it| documents[it].was_edited || documents[it].is_unsaved());
    if is_open || world.resource::<AssetFolder>().locate(path).exists() {
        return Err(ActionError::failed(format!(
            "`{path}` exists already; choose another name"
        )));
    }
    Ok(())
}

/// Writes a new prefab or world file, for the scenes that are about to use it.
pub(crate) fn create(world: &mut World, path: &str, text: &SceneText) -> Result<(), ActionError> {
    check_free(world, path)?;
    write_atomically(
        &world.resource::<AssetFolder>().locate(path),
        &text.to_bytes(),
    )
    .map_err(|error| ActionError::failed(format!("cannot save `{path}`: {error}")))?;
    SharedFiles::replace(world, path, text);
    Ok(())
}

/// Opens a new scene for entities that are in the world already, and returns it with its root.
pub(crate) fn add_empty(
    world: &mut World,
    path: &str,
) -> Result<(DocumentId, Entity), ActionError> {
    check_free(world, path)?;
    let id = load(world, path, Some(SceneText::default()))?;
    Ok((id, Documents::spawned(world, id)))
}

/// Takes a document out of the editor with its unsaved edits, and a scene out of the world.
pub(crate) fn close(world: &mut World, id: DocumentId) -> Result<(), ActionError> {
    let document = &world.resource::<Documents>()[id];
    let own = document.own_root.and_then(|it| it.entity(world));
    if document.live_roots(world).any(|it| Some(it) != own) {
        return Err(ActionError::failed(format!(
            "the game has spawned `{}`, so it stays open; Revert drops its unsaved edits",
            document.title()
        )));
    }
    // Those that use it go back to what is on disk.
    let on_disk = (document
        .path()
        .filter(|_| document.was_edited && document.kind() != FileKind::Scene))
    .map(|path| (path.to_owned(), read(world, path).unwrap_or_default()));
    if Documents::isolated(world) == Some(id) {
        stage::leave(world);
    }
    History::forget_document(world, id);
    own.map(|it| world.try_despawn(it));
    let mut documents = world.resource_mut::<Documents>();
    documents.open.remove(&id);
    if documents.active == id {
        let blank = documents
            .iter()
            .find(|(_, it)| it.is_blank())
            .map(|(id, _)| id);
        documents.active = blank.unwrap_or_else(|| documents.add(Document::untitled()));
    }
    if let Some((path, text)) = on_disk {
        SharedFiles::replace(world, &path, &text);
        super::refresh_instances(world, true);
    }
    super::sync(world);
    journal::note(world);
    Ok(())
}

/// Spawns `new` under the roots of `old`, so that the game's own clean-up goes on working.
pub(super) fn replace(world: &mut World, old: DocumentId, mut new: Document) -> DocumentId {
    History::clear(world);
    Selection::set(world, []);
    let mut documents = world.resource_mut::<Documents>();
    if let Some(old) = documents.open.remove(&old) {
        (new.roots, new.own_root) = (old.roots, old.own_root);
    }
    let id = documents.add(new);
    documents.active = id;
    let mut roots: Vec<_> = world.resource::<Documents>()[id]
        .live_roots(world)
        .collect();
    if roots.is_empty() {
        roots.push(add_own_root(world, id));
    }
    for root in roots {
        respawn(world, id, root);
    }
    journal::note(world);
    id
}

/// Respawns every scene in the world from its records.
pub(crate) fn reset(world: &mut World) {
    let documents = world.resource::<Documents>().iter();
    let spawned: Vec<_> = documents
        .flat_map(|(id, document)| document.live_roots(world).map(move |root| (id, root)))
        .collect();
    for (id, root) in spawned {
        // Respawning one scene can despawn another that was inside it.
        if world.get_entity(root).is_ok() {
            respawn(world, id, root);
        }
    }
    let documents = world.resource::<Documents>();
    if !documents[documents.active].is_blank() {
        Documents::spawned_active(world);
    }
}

/// Writes a document's permanent records to its file, or to `typed`, and returns the path.
pub(crate) fn save(
    world: &mut World,
    id: DocumentId,
    typed: Option<&str>,
    overwrite: bool,
) -> Result<String, ActionError> {
    // What an experiment is trying out in an asset's file is not the user's.
    History::end_trial(world);
    let documents = world.resource::<Documents>();
    let document = &documents[id];
    let path = typed.or(document.path()).ok_or_else(|| {
        ActionError::failed("this scene has no file yet; give a `path`, or use Save as")
    })?;
    let path = match document.path().filter(|own| *own == path) {
        Some(own) => world
            .resource::<AssetFolder>()
            .clean(own)
            .map_err(ActionError::failed)?,
        None if document.kind() == FileKind::Scene => FileKind::Scene.path(world, path)?,
        None => {
            return Err(ActionError::failed(format!(
                "only a scene can be saved under another name; other files name `{}`",
                document.title()
            )));
        }
    };
    let other = documents.with_path(&path).filter(|it| *it != id);
    if other
        .is_some_and(|it| documents[it].is_unsaved() || Documents::live_root(world, it).is_some())
    {
        return Err(ActionError::failed(format!(
            "`{path}` is open as another scene"
        )));
    }
    let (file, own) = (
        world.resource::<AssetFolder>().locate(&path),
        document.path().map(String::from),
    );
    if !overwrite && own.as_ref() != Some(&path) && file.is_file() {
        return Err(ActionError::failed(format!(
            "`{path}` exists already; save under another name, or with `overwrite`"
        )));
    }
    if !overwrite && document.path() == Some(&path) && Documents::changed_on_disk(world, id) {
        // With nothing of its own to save, the newer file is the one to keep.
        if !document.is_unsaved() {
            return Ok(path);
        }
        return Err(ActionError::failed(format!(
            "`{path}` was changed outside the editor; save under another name, or with `overwrite`"
        )));
    }
    let file_hash = hashing::write_and_hash(&file, document.permanent().0)
        .map_err(|error| ActionError::failed(format!("cannot save `{path}`: {error}")))?;

    let rename = |old: &str| (Some(old) == own.as_deref()).then(|| path.clone());
    world.resource_mut::<PlayEdits>().follow_scenes(rename);
    let mut documents = world.resource_mut::<Documents>();
    if let Some(other) = other {
        documents.open.remove(&other);
    }
    if let Some(document) = documents.get_mut(id) {
        document.mark_saved(path.clone(), file_hash);
    }
    if documents[id].kind() == FileKind::Scene {
        recent::note(world, &path);
    }
    journal::note(world);
    // For games without a file watcher. It does nothing to an asset that is not loaded.
    world.resource::<AssetServer>().reload(path.clone());
    Ok(path)
}

impl Documents {
    /// The document that opening a file replaces: its own if that is in the world, else the active one.
    pub fn replaced_by_opening(world: &World, path: &str) -> DocumentId {
        let documents = world.resource::<Self>();
        documents
            .with_path(path)
            .filter(|it| Self::live_root(world, *it).is_some())
            .unwrap_or(documents.active_scene())
    }

    /// Whether a document's file has other contents than when it was last read or written.
    pub fn changed_on_disk(world: &World, id: DocumentId) -> bool {
        let document = &world.resource::<Self>()[id];
        let file = document
            .path()
            .map(|it| world.resource::<AssetFolder>().locate(it));
        file.and_then(|it| hashing::hash_file(&it).ok())
            .is_some_and(|hash| document.file_hash != Some(hash))
    }
}
