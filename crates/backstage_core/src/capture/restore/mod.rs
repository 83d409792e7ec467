//! Brings entities back to what a [`Snapshot`] holds, touching only what differs.
//!
//! First the structure is put right: which entities exist, and which components they have. That
//! runs the game's hooks and observers, which may spawn and insert things of their own, so it is
//! repeated until nothing is left to do. Then changed values are overwritten, which runs nothing.

mod structure;
mod values;

use std::collections::{BTreeSet, HashSet};

use bevy::{
    ecs::{
        change_detection::Tick,
        component::ComponentId,
        entity::{EntityHashMap, EntityHashSet},
    },
    prelude::*,
};

use super::{
    backdate::Rewritten,
    column::Column,
    instances,
    loss::{Loss, LossKind},
    snapshot::Snapshot,
};
use crate::entities::{self, Machinery};

pub(super) use structure::Repair;
use structure::Replace;

/// Hooks that undo each repair would otherwise keep a restoration going for ever.
pub(super) const MAX_ROUNDS: usize = 5;

/// What a snapshot stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// All content: any other is despawned.
    World,
    /// Some entities of a recorded moment. Any content that is newer than the snapshot is despawned.
    Part,
    /// One tree, to be put back.
    Tree,
    /// One tree, to be made anew while the original stays.
    Copy,
}

impl Scope {
    fn is_whole(self) -> bool {
        matches!(self, Self::World | Self::Part)
    }
}

pub(super) struct Restoration<'a> {
    pub snapshot: &'a Snapshot,
    pub scope: Scope,
    /// The entity that stands for each one that could not keep its id. That may have one in turn.
    pub successors: EntityHashMap<Entity>,
    /// Saved entities that are not to come back.
    pub abandoned: EntityHashSet,
    /// Entities that are not in the snapshot, and stay nonetheless.
    pub adopted: EntityHashSet,
    pub rewritten: Rewritten,
    pub losses: BTreeSet<Loss>,
    /// The components that refer to an entity with a successor.
    outdated: HashSet<(Entity, ComponentId)>,
    started: Tick,
    /// When each entity was last given values that cannot be overwritten.
    inserted: EntityHashMap<Tick>,
}

impl<'a> Restoration<'a> {
    pub fn new(
        world: &mut World,
        snapshot: &'a Snapshot,
        scope: Scope,
        successors: EntityHashMap<Entity>,
    ) -> Self {
        world.flush();
        Self {
            snapshot,
            scope,
            successors,
            abandoned: EntityHashSet::new(),
            adopted: EntityHashSet::new(),
            rewritten: Rewritten::default(),
            losses: BTreeSet::new(),
            outdated: HashSet::new(),
            inserted: EntityHashMap::new(),
            started: world.increment_change_tick(),
        }
    }

    pub fn run(&mut self, world: &mut World) {
        if let Some(written) = &self.snapshot.written {
            return self.overwrite_only(world, written);
        }
        if self.scope == Scope::World {
            instances::adopt_reloaded(self, world);
        }
        if self.scope.is_whole() {
            self.despawn_strays(world);
        }
        let rebuilt = instances::rebuild(self, world);
        for round in 0..MAX_ROUNDS {
            let respawned = self.respawn(world);
            if round == 0 || respawned {
                self.outdated = (self.snapshot.references.iter())
                    .filter(|it| self.successors.contains_key(&it.target))
                    .map(|it| (it.holder, it.component))
                    .collect();
            }
            let replace = match round {
                _ if round == 0 || respawned => Replace::Changed,
                1 => Replace::WrittenByHooks,
                _ => Replace::Nothing,
            };
            let repaired = self.repair_structure(world, replace);
            if !(repaired || respawned || (round == 0 && rebuilt)) {
                break;
            }
            self.despawn_strays(world);
        }
        self.overwrite_values(world);
        for order in &self.snapshot.orders {
            order.restore(self, world);
        }
        instances::settle(self, world);
        self.report_opaque_types(world);
    }

    /// The id that a reference to `saved` should hold.
    pub fn mapped(&self, saved: Entity) -> Entity {
        last_successor(&self.successors, saved)
    }

    /// The live entity that stands for a saved one, if there is one yet.
    pub fn live(&self, world: &World, saved: Entity) -> Option<Entity> {
        let entity = match self.successors.get(&saved) {
            _ if self.abandoned.contains(&saved) => return None,
            Some(_) => self.mapped(saved),
            None if self.scope == Scope::Copy => return None,
            None => saved,
        };
        world.entities().contains_spawned(entity).then_some(entity)
    }

    /// The live entity that stands for a saved one, spawned empty if need be.
    pub fn revive(&mut self, world: &mut World, saved: Entity) -> Entity {
        self.live(world, saved).unwrap_or_else(|| {
            let successor = world.spawn_empty().id();
            self.successors.insert(saved, successor);
            successor
        })
    }

    fn respawn(&mut self, world: &mut World) -> bool {
        let missing: Vec<_> = (self.snapshot.entities())
            .filter(|it| self.live(world, *it).is_none() && !self.abandoned.contains(it))
            .collect();
        for saved in &missing {
            self.revive(world, *saved);
        }
        !missing.is_empty()
    }

    /// Despawns what the snapshot knows nothing of. That includes what hooks spawn for a returning
    /// entity, since what they spawned the first time comes back with it.
    fn despawn_strays(&mut self, world: &mut World) {
        let now = world.change_tick();
        let is_new = |entity: &Entity, since: Tick| {
            (world.get_entity(*entity)).is_ok_and(|it| it.spawn_tick().is_newer_than(since, now))
        };
        let machinery = Machinery::of(world);
        let mut strays: Vec<Entity> = match self.scope {
            Scope::World | Scope::Part => (world.archetypes().iter())
                .filter(|archetype| !machinery.includes(archetype))
                .flat_map(|archetype| archetype.entities().iter().map(|it| it.id()))
                .filter(|entity| is_new(entity, self.snapshot.tick))
                .collect(),
            Scope::Tree | Scope::Copy => (self.snapshot.entities())
                .filter_map(|saved| self.live(world, saved))
                .flat_map(|parent| entities::children(world, parent).iter().copied())
                .filter(|entity| is_new(entity, self.started))
                .collect(),
        };
        if strays.is_empty() {
            return;
        }
        let successors: EntityHashSet = self.successors.values().copied().collect();
        strays.retain(|it| !successors.contains(it) && !self.adopted.contains(it));
        let doomed: EntityHashSet = strays.iter().copied().collect();
        if self.scope.is_whole() {
            despawn_sparing_others(world, &strays, &doomed);
        } else {
            for stray in strays {
                let _ = world.try_despawn(stray);
            }
        }
    }

    fn report_opaque_types(&mut self, world: &World) {
        if self.successors.is_empty() {
            return;
        }
        let columns = self.snapshot.groups.iter().flat_map(|it| &it.columns);
        let opaque = columns.filter(|column| column.is_opaque);
        (self.losses).extend(opaque.map(|it| Loss::of(LossKind::StaleEntity, world, it.id)));
    }

    fn report(&mut self, world: &World, column: &Column, kind: LossKind) {
        if column.is_reported {
            self.losses.insert(Loss::of(kind, world, column.id));
        }
    }

    /// Whether the live value may differ from the saved one.
    fn differs(&self, live: EntityRef, saved: Entity, column: &Column, now: Tick) -> bool {
        let Some(ticks) = live.get_change_ticks_by_id(column.id) else {
            return false;
        };
        let Snapshot { seen, tick, .. } = *self.snapshot;
        ticks.is_changed(if column.is_exact() { seen } else { tick }, now)
            || (!self.outdated.is_empty() && self.outdated.contains(&(saved, column.id)))
    }
}

fn last_successor(successors: &EntityHashMap<Entity>, entity: Entity) -> Entity {
    let line = std::iter::successors(Some(entity), |it| successors.get(it).copied());
    line.take(4 * MAX_ROUNDS).last().unwrap_or(entity)
}

/// Has each entity lead straight to its last successor.
pub(super) fn flattened(successors: &EntityHashMap<Entity>) -> EntityHashMap<Entity> {
    let last = |old: &Entity| (*old, last_successor(successors, *old));
    successors.keys().map(last).collect()
}

/// Despawns `entities`, after detaching those of their children that are not `doomed` too.
pub(super) fn despawn_sparing_others(
    world: &mut World,
    entities: &[Entity],
    doomed: &EntityHashSet,
) {
    let spared: Vec<_> = (entities.iter())
        .flat_map(|entity| entities::children(world, *entity).iter().copied())
        .filter(|child| !doomed.contains(child))
        .collect();
    for child in spared {
        if let Ok(mut child) = world.get_entity_mut(child) {
            child.remove::<ChildOf>();
        }
    }
    for entity in entities {
        // An earlier one may have taken it along.
        let _ = world.try_despawn(*entity);
    }
}
