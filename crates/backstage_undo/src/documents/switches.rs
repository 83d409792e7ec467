//! Follows a root that is given another scene file, as when a game goes on to its next level.

use std::collections::HashMap;

use backstage_core::ids::{RuntimeId, RuntimeIds};
use backstage_scene::{SceneFile, SceneFileInstance};
use bevy::prelude::*;

use super::{DocumentId, Documents};

#[derive(Default)]
pub(super) struct Switches {
    /// The [load](SceneFileInstance::load_number) that each of the game's roots showed at the last look.
    seen: HashMap<RuntimeId, u64>,
    /// What stood in place of each load that Stop or a rewind may bring back. That need not be its file.
    left: HashMap<u64, DocumentId>,
    /// What the roots that have loaded anew in this Play stood for at its checkpoint.
    at_checkpoint: HashMap<RuntimeId, DocumentId>,
}

/// Takes each root that has loaded anew from its document, and returns all the game's roots that have none.
pub(super) fn follow(world: &mut World) -> Vec<Entity> {
    let mut roots = world.query_filtered::<(Entity, &SceneFileInstance), With<SceneFile>>();
    let mut loads = Vec::from_iter(roots.iter(world).map(|(root, it)| (root, it.load_number())));
    loads.sort_by_key(|(root, _)| root.index_u32());
    let is_new = |(root, load): &(Entity, u64)| {
        note_load(world, *root, *load);
        Documents::of_root(world, *root).is_none()
    };
    loads.into_iter().filter(is_new).map(|it| it.0).collect()
}

fn note_load(world: &mut World, entity: Entity, load: u64) {
    let root = RuntimeId::of(world, entity);
    let seen = &world.resource::<Documents>().switches.seen;
    if seen.get(&root) == Some(&load) {
        return;
    }
    let document = Documents::of_root(world, entity);
    let documents = world.resource_mut::<Documents>().into_inner();
    documents.unopened.remove(&entity);
    if let Some((seen, id)) = documents.switches.seen.insert(root, load).zip(document) {
        documents.switches.left.insert(seen, id);
        documents.switches.at_checkpoint.entry(root).or_insert(id);
        documents.get_mut(id).map(|it| it.roots.remove(&root));
    }
    let former = documents.switches.left.remove(&load);
    if let Some(document) = former.and_then(|it| documents.get_mut(it)) {
        document.roots.insert(root);
    }
}

impl Documents {
    /// The document that was spawned under this root when the Play began.
    pub(crate) fn of_root_at_checkpoint(world: &World, root: Entity) -> Option<DocumentId> {
        let switched = &world.resource::<Self>().switches.at_checkpoint;
        (world.resource::<RuntimeIds>().get(root))
            .and_then(|it| switched.get(&it).copied())
            .or_else(|| Self::of_root(world, root))
    }
}

impl Switches {
    /// For when no Stop can bring anything back.
    pub fn forget(&mut self, exists: impl Fn(&RuntimeId) -> bool) {
        self.seen.retain(|root, _| exists(root));
        self.left.clear();
        self.at_checkpoint.clear();
    }
}

/// The name of the document that a root of the game's stands for.
pub(super) fn shown_under(world: &World, root: Entity) -> Option<String> {
    let documents = world.get_resource::<Documents>()?;
    let seen = documents
        .switches
        .seen
        .get(&world.resource::<RuntimeIds>().get(root)?)?;
    let is_current = *seen == world.get::<SceneFileInstance>(root)?.load_number();
    let document = &documents[Documents::of_root(world, root).filter(|_| is_current)?];
    Some(document.path().unwrap_or(document.title()).to_owned())
}
