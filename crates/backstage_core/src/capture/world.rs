//! A copy of all of the game's entities and resources.

use std::collections::BTreeSet;

use bevy::{
    ecs::{change_detection::Tick, entity::EntityHashMap},
    prelude::*,
};

use super::{
    backdate::Rewritten,
    loss::Loss,
    resources::{self, ResourcesSnapshot},
    restore::{Restoration, Scope, flattened},
    snapshot::Snapshot,
};
use crate::{entities::Machinery, ids::RuntimeIds};

/// The game's entities, resources, states and clocks at one moment.
///
/// It leaves out the editor's own, and the engine's machinery: windows, input, messages, assets,
/// real time and the renderer.
pub struct WorldSnapshot {
    pub(super) entities: Snapshot,
    pub(super) resources: ResourcesSnapshot,
}

/// What [`WorldSnapshot::restore`] did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Restored {
    /// The entity that stands for each one that had been despawned.
    pub respawned: EntityHashMap<Entity>,
    /// The values that it wrote.
    pub rewritten: Rewritten,
    /// What it could not put back.
    pub losses: BTreeSet<Loss>,
}

impl WorldSnapshot {
    /// Copies the world. No hook or observer runs, and no value is marked as changed.
    ///
    /// `last_frame_end` is the change tick up to which the engine has seen the world. Edits made
    /// since are shown to it again after a restoration, as it has to derive from them anew.
    pub fn take(world: &mut World, last_frame_end: Tick) -> Self {
        world.flush();
        let machinery = Machinery::of(world);
        let groups: Vec<_> = (world.archetypes().iter())
            .filter(|archetype| !machinery.includes(archetype))
            .map(|it| (it.id(), it.entities().iter().map(|e| e.id()).collect()))
            .collect();
        let mut entities = Snapshot::of_groups(world, groups, &|_| true, Some(default()));
        entities.seen = last_frame_end;
        Self {
            entities,
            resources: ResourcesSnapshot::take(world),
        }
    }

    /// The world's change tick when the copy was taken. Anything newer has changed since.
    pub fn tick(&self) -> Tick {
        self.entities.tick
    }

    /// Returns the world to that moment in place, writing only what has changed since.
    ///
    /// Run-time ids pass to the entities that have to be respawned.
    pub fn restore(self, world: &mut World) -> Restored {
        self.restore_with(world, EntityHashMap::new())
    }

    /// The same, where some entities have `successors` already.
    pub(super) fn restore_with(
        self,
        world: &mut World,
        successors: EntityHashMap<Entity>,
    ) -> Restored {
        let since = self.tick();
        let earlier = successors.clone();
        let mut restoration = Restoration::new(world, &self.entities, Scope::World, successors);
        let restore_resources = |world: &mut World, it: &mut Restoration| {
            let (rewritten, losses) = (&mut it.rewritten, &mut it.losses);
            (self.resources).restore(world, since, &flattened(&it.successors), rewritten, losses);
        };
        // Before the entities, whose hooks may need a resource that the game has removed, and
        // after them, to undo what those hooks have counted and to follow respawned entities.
        restore_resources(world, &mut restoration);
        restoration.run(world);
        restore_resources(world, &mut restoration);
        self.resources.remove_others(world);

        let Restoration {
            successors,
            abandoned,
            rewritten,
            mut losses,
            ..
        } = restoration;
        losses.extend(resources::changed_non_send(world, since));
        let mut respawned = flattened(&successors);
        // A scene that is spawned again replaces the successors that its entities had.
        for (first, successor) in earlier {
            if let Some(&last) = respawned.get(&first).filter(|it| **it != successor) {
                respawned.insert(successor, last);
            }
        }
        respawned.retain(|old, _| !abandoned.contains(old));
        let mut ids = world.resource_mut::<RuntimeIds>();
        for (old, new) in &respawned {
            ids.respawned(*old, *new);
        }
        reclaim_ids(world, &self.entities);
        refresh_cameras(world, since);
        Restored {
            respawned,
            rewritten,
            losses,
        }
    }
}

/// Returns to each entity an id that has since been lent to one that is now gone.
fn reclaim_ids(world: &mut World, snapshot: &Snapshot) {
    world.resource_scope(|world, mut ids: Mut<RuntimeIds>| {
        let exists = |entity| world.entities().contains_spawned(entity);
        for entity in snapshot.entities() {
            if let Some(id) = ids.get(entity)
                && !ids.bound_to(id).is_some_and(exists)
            {
                ids.bind(id, entity);
            }
        }
    });
}

/// A camera remembers the size of its window, which may be another by now. The engine only looks
/// again when the projection changes.
pub(super) fn refresh_cameras(world: &mut World, since: Tick) {
    let now = world.change_tick();
    let mut cameras = world.query::<(Ref<Camera>, &mut Projection)>();
    for (camera, mut projection) in cameras.iter_mut(world) {
        if camera.last_changed().is_newer_than(since, now) {
            projection.set_changed();
        }
    }
}
