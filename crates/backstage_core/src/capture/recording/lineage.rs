//! Follows entities that a rewind has brought back under new ids.

use std::collections::HashMap;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
    scene::InstanceId,
};

/// A recording knows each entity by its first id.
#[derive(Default)]
pub(super) struct Lineage {
    first: EntityHashMap<Entity>,
    latest: EntityHashMap<Entity>,
    /// Ids that no recorded value can hold, so that scrubbing to and fro leaves nothing behind.
    unrecorded: EntityHashSet,
    /// For a recorded instance of a scene, its root and the instance that was last spawned for it.
    pub instances: HashMap<InstanceId, (Entity, InstanceId)>,
}

impl Lineage {
    pub fn first(&self, entity: Entity) -> Entity {
        self.first.get(&entity).copied().unwrap_or(entity)
    }

    pub fn latest(&self, first: Entity) -> Entity {
        self.latest.get(&first).copied().unwrap_or(first)
    }

    pub fn note_respawn(&mut self, first: Entity, new: Entity) {
        if let Some(old) = self.latest.insert(first, new)
            && self.unrecorded.remove(&old)
        {
            self.first.remove(&old);
        }
        self.first.insert(new, first);
        self.unrecorded.insert(new);
    }

    pub fn note_recording(&mut self) {
        self.unrecorded.clear();
    }

    /// Leads from each dead id to the first, and from that to the live one if there is one.
    pub fn successors(&self, world: &World) -> EntityHashMap<Entity> {
        let link = |(&later, &first)| match world.entities().contains_spawned(later) {
            true => (first, later),
            false => (later, first),
        };
        self.first.iter().map(link).collect()
    }

    pub fn retain(&mut self, keeps: impl Fn(Entity) -> bool) {
        self.first.retain(|_, first| keeps(*first));
        self.latest.retain(|first, _| keeps(*first));
        self.instances.retain(|_, (root, _)| keeps(*root));
        self.unrecorded.retain(|it| self.first.contains_key(it));
    }
}
