//! Finds where the world has moved away from the checkpoint, without looking at any value.

use backstage_scene::ComponentType;
use bevy::{
    ecs::{change_detection::Tick, component::ComponentId, entity::EntityHashSet},
    prelude::*,
    scene::SceneInstance,
};

use super::{
    Checkpoint,
    column::{Column, Values},
    instances::root_components,
    snapshot::Snapshot,
};
use crate::entities::{Machinery, Shelved};

/// An entity's place in a [`Checkpoint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Saved {
    /// The entity, which may be gone by now.
    pub entity: Entity,
    pub(super) group: usize,
    pub(super) row: usize,
}

/// Where the world may differ from a [`Checkpoint`], going by archetypes and change ticks.
///
/// Writes to derived components are left out. So are the parts of a model that came or went as a
/// whole: their root stands for them.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Differences {
    /// The entities that are still there, with the components that were written, added or removed.
    pub changed: Vec<(Saved, Vec<ComponentId>)>,
    /// Those that were despawned or deleted.
    pub despawned: Vec<Saved>,
    /// Those that are new, in no particular order.
    pub spawned: Vec<Entity>,
    /// Whether putting it all back takes more than overwriting values, and so may run hooks.
    pub(super) is_structural: bool,
    /// The group, column and row of each changed value, derived ones too.
    pub(super) written: Vec<(usize, usize, usize)>,
}

/// What a change in one column means.
struct Watch {
    id: ComponentId,
    since: Tick,
    is_structural: bool,
    /// The engine writes some derived components of every entity in every frame.
    is_listed: bool,
}

impl Watch {
    fn of(world: &World, snapshot: &Snapshot, column: &Column) -> Self {
        let type_id = (world.components().get_info(column.id)).and_then(|it| it.type_id());
        let kind = type_id.and_then(|it| ComponentType::by_id(world, it));
        Self {
            id: column.id,
            since: if column.is_exact() {
                snapshot.seen
            } else {
                snapshot.tick
            },
            is_structural: !column.is_overwritable
                || root_components(world).any(|it| it == column.id),
            is_listed: matches!(column.values, Values::Parents(_))
                || !kind.is_some_and(|it| it.is_derived()),
        }
    }
}

impl Checkpoint {
    /// Compares the world with the checkpoint. No value is looked at.
    pub fn differences(&self, world: &World) -> Differences {
        let mut found = Differences::default();
        // For each archetype, how many of its entities the checkpoint knows.
        let mut known = vec![0; world.archetypes().len()];
        for index in 0..self.snapshot.entities.groups.len() {
            self.compare_group(world, index, &mut known, &mut found);
        }
        let (machinery, now) = (Machinery::of(world), world.read_change_tick());
        let shelved = world.component_id::<Shelved>();
        for (archetype, known) in world.archetypes().iter().zip(known) {
            if archetype.len() == known || machinery.includes(archetype) {
                continue;
            }
            found.is_structural = true;
            if archetype.component_count() > 0 && !shelved.is_some_and(|it| archetype.contains(it))
            {
                let all = archetype.entities().iter().map(|it| it.id());
                let is_new = |it: &Entity| {
                    (world.entity(*it).spawn_tick()).is_newer_than(self.snapshot.tick(), now)
                };
                found.spawned.extend(all.filter(is_new));
            }
        }
        self.leave_out_model_parts(world, &mut found);
        found
    }

    fn compare_group(
        &self,
        world: &World,
        index: usize,
        known: &mut [u32],
        found: &mut Differences,
    ) {
        let snapshot = &self.snapshot.entities;
        let (group, now) = (&snapshot.groups[index], world.read_change_tick());
        let shelved = world.component_id::<Shelved>();
        let was_shelved = shelved.is_some_and(|it| group.column(it).is_some());
        let watches: Vec<_> = (group.columns.iter())
            .map(|it| Watch::of(world, snapshot, it))
            .collect();
        for (row, &entity) in group.entities.iter().enumerate() {
            let saved = Saved {
                entity,
                group: index,
                row,
            };
            let Ok(live) = world.get_entity(entity) else {
                found.is_structural = true;
                found.despawned.extend((!was_shelved).then_some(saved));
                continue;
            };
            let archetype = live.location().archetype_id;
            known[archetype.index()] += 1;
            let mut components = Vec::new();
            if archetype != group.archetype {
                found.is_structural = true;
                if live.contains::<Shelved>() {
                    found.despawned.extend((!was_shelved).then_some(saved));
                    continue;
                }
                let present = live.archetype().iter_components();
                components.extend(
                    present.filter(|it| group.column(*it).is_none() && Self::covers(world, *it)),
                );
            }
            for (column, watch) in watches.iter().enumerate() {
                let ticks = live.get_change_ticks_by_id(watch.id);
                if ticks.is_none_or(|it| it.is_changed(watch.since, now)) {
                    found.is_structural |= watch.is_structural;
                    found.written.push((index, column, row));
                    if watch.is_listed {
                        components.push(watch.id);
                    }
                }
            }
            if !components.is_empty() {
                found.changed.push((saved, components));
            }
        }
    }

    fn leave_out_model_parts(&self, world: &World, found: &mut Differences) {
        if !found.despawned.is_empty() {
            let gone: EntityHashSet = found.despawned.iter().map(|it| it.entity).collect();
            let parts: EntityHashSet = (self.snapshot.entities.instances.iter())
                .map(|it| it.members())
                .filter(|members| members.iter().all(|it| gone.contains(it)))
                .flatten()
                .copied()
                .collect();
            found.despawned.retain(|it| !parts.contains(&it.entity));
        }
        if !found.spawned.is_empty()
            && let Some(spawner) = world.get_resource::<SceneSpawner>()
            && let Some(id) = world.component_id::<SceneInstance>()
        {
            let parts: EntityHashSet = (world.archetypes().iter())
                .filter(|archetype| archetype.contains(id))
                .flat_map(|archetype| archetype.entities())
                .filter_map(|root| world.get::<SceneInstance>(root.id()))
                .flat_map(|instance| spawner.iter_instance_entities(**instance))
                .collect();
            found.spawned.retain(|it| !parts.contains(it));
        }
    }
}
