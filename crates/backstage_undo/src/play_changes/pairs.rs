//! Recognises a scene that was spawned anew in a Play, as when the player dies and the level
//! restarts. Its entities are compared with the old ones, and do not count as gone and new.

use std::{any::TypeId, collections::HashMap};

use backstage_core::{
    capture::{Checkpoint, Differences},
    entities::{is_present, is_scene_holder},
};
use backstage_scene::{ComponentType, RecordLink, SceneFile};
use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};

use crate::{DocumentId, Documents};

/// A record of a document, or else its root.
type Key = (DocumentId, Option<String>);

#[derive(Default)]
pub(super) struct Pairs {
    successors: EntityHashMap<Entity>,
    paired: EntityHashSet,
    /// The roots of the other scene files that the game has spawned, or gone on to.
    other_scenes: EntityHashSet,
}

fn key(
    entity: Entity,
    link: Option<&RecordLink>,
    document_of: impl Fn(Entity) -> Option<DocumentId>,
) -> Option<Key> {
    let root = link.map_or(entity, RecordLink::root);
    Some((document_of(root)?, link.map(|it| it.id().to_owned())))
}

/// The entities that are alone with their key.
fn unique(keyed: impl Iterator<Item = (Key, Entity)>) -> HashMap<Key, Entity> {
    let mut all = HashMap::new();
    for (key, entity) in keyed {
        (all.entry(key).and_modify(|it| *it = None)).or_insert(Some(entity));
    }
    (all.into_iter())
        .filter_map(|(key, entity)| Some((key, entity?)))
        .collect()
}

impl Pairs {
    pub fn find(world: &World, checkpoint: &Checkpoint, differences: &Differences) -> Self {
        let mut pairs = Self::default();
        let spawned = differences.spawned.iter().copied();
        let now = |root| Documents::of_root(world, root);
        let then = |root| Documents::of_root_at_checkpoint(world, root);
        let new =
            unique((spawned.clone()).filter_map(|it| Some((key(it, world.get(it), now)?, it))));
        if !new.is_empty()
            && let Some(kind) = ComponentType::by_id(world, TypeId::of::<RecordLink>())
        {
            let old = unique(differences.despawned.iter().filter_map(|saved| {
                let link = checkpoint.value(world, *saved, &kind);
                let link = link.as_deref().and_then(|it| it.downcast_ref());
                Some((key(saved.entity, link, then)?, saved.entity))
            }));
            let both = old
                .iter()
                .filter_map(|(key, old)| Some((*old, *new.get(key)?)));
            pairs.successors.extend(both);
        }
        // A rewind knows which entity it has brought back.
        let gone = differences.despawned.iter().map(|it| it.entity);
        let rewound = gone.filter_map(|it| Some((it, checkpoint.successor(world, it)?)));
        (pairs.successors).extend(rewound.filter(|it| is_present(world, it.1)));
        pairs.paired.extend(pairs.successors.values().copied());
        let roots = (spawned.clone()).filter_map(|it| Some(world.get::<RecordLink>(it)?.root()));
        let roots = EntityHashSet::from_iter(roots);
        (pairs.other_scenes).extend(roots.into_iter().filter(|it| now(*it) != then(*it)));
        pairs.other_scenes.extend(
            spawned
                .filter(|it| world.get::<SceneFile>(*it).is_some() && !pairs.paired.contains(it)),
        );
        pairs
    }

    /// The entity that has taken the place of a despawned one.
    pub fn successor(&self, entity: Entity) -> Option<Entity> {
        self.successors.get(&entity).copied()
    }

    /// Whether a spawned entity is news: it replaces none, and is not in a file already.
    pub fn is_new(&self, world: &World, entity: Entity) -> bool {
        let link = world.get::<RecordLink>(entity);
        !self.paired.contains(&entity)
            && !is_scene_holder(world, entity)
            && !backstage_scene::is_baked(world, entity)
            && !link.is_some_and(|it| self.other_scenes.contains(&it.root()))
    }
}
