//! Gives a document the unsaved records that it had in a process which has died.

use backstage_format::SceneText;
use backstage_scene::SceneFile;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Document, DocumentId, Documents, FileKind, files, hashing::hash, respawn, roots::file_of, stage,
};
use crate::History;

/// Who had put a document into the world.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Placement {
    /// The editor, under a root of its own.
    Own,
    /// The editor, in place of a scene of the game.
    Instead,
    /// The game, or nobody. The game will spawn it again when it needs it.
    #[serde(other)]
    Game,
}

impl Placement {
    pub fn of(world: &World, id: DocumentId) -> Self {
        let document = &world.resource::<Documents>()[id];
        let root = Documents::live_root(world, id);
        let file = root.and_then(|it| world.get::<SceneFile>(it));
        match (
            file.map(|it| it.0.path().and_then(file_of)),
            document.path(),
        ) {
            _ if document.kind() != FileKind::Scene => Self::Game,
            (Some(Some(file)), Some(path)) if file == path => Self::Game,
            (Some(_), _) => Self::Instead,
            (None, Some(_)) if root.is_none() => Self::Game,
            (None, _) => Self::Own,
        }
    }
}

/// Makes `text` the unsaved records of a file, given with its bytes, or of a new untitled scene.
/// An open document of that file must have no unsaved edits.
pub(crate) fn restore(
    world: &mut World,
    file: Option<(&str, &[u8])>,
    text: SceneText,
    placement: Placement,
) -> DocumentId {
    stage::leave_all(world);
    let documents = world.resource::<Documents>();
    let open = file.and_then(|(path, _)| documents.with_path(path));
    // Its steps would put back records that belong to other text.
    if open.is_some_and(|it| documents[it].was_edited) {
        History::clear(world);
    }
    let mut documents = world.resource_mut::<Documents>();
    let (path, file_hash) = file.map(|(path, it)| (path.to_owned(), hash(it))).unzip();
    let mut new = Document::unsaved(path, text, documents.next_revision(), file_hash);
    let id = match open.and_then(|id| documents.open.remove_entry(&id)) {
        Some((id, old)) => {
            (new.roots, new.own_root, new.known) = (old.roots, old.own_root, old.known);
            documents.open.insert(id, new);
            id
        }
        None => documents.add(new),
    };
    let roots: Vec<_> = world.resource::<Documents>()[id]
        .live_roots(world)
        .collect();
    super::show_all(world);
    if roots.is_empty() {
        return show(world, id, placement);
    }
    for root in roots {
        respawn(world, id, root);
    }
    id
}

/// Spawns a document that is not in the world, unless that is for the game to do.
fn show(world: &mut World, id: DocumentId, placement: Placement) -> DocumentId {
    let mut documents = world.resource_mut::<Documents>();
    let active = documents.active;
    match placement {
        Placement::Game if documents[id].path().is_some() => id,
        Placement::Instead if !documents[active].is_unsaved() => {
            let document = documents.open.remove(&id);
            document.map_or(id, |it| files::replace(world, active, it))
        }
        _ => {
            documents.activate(id);
            Documents::spawned_active(world).0
        }
    }
}
