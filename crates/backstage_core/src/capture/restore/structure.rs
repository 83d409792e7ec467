//! Gives each entity the components that it had, and no others.

use std::collections::HashMap;

use bevy::{
    ecs::entity::EntityHashMap,
    ecs::{
        archetype::Archetype, change_detection::Tick, component::ComponentId,
        entity_disabling::Disabled,
    },
    prelude::*,
};

use super::{Restoration, Scope};
use crate::{
    capture::{
        column::{Column, Values},
        loss::LossKind,
        route::Route,
        rules::{Role, role},
        snapshot::Group,
    },
    entities,
};

/// What one entity needs.
pub(in crate::capture) struct Repair<'a> {
    pub group: &'a Group,
    pub row: usize,
    pub entity: Entity,
    pub insert: Vec<&'a Column>,
    pub remove: Vec<ComponentId>,
}

/// Which of the values that cannot be overwritten are inserted again.
#[derive(Clone, Copy)]
pub(super) enum Replace {
    Changed,
    /// Those of the game's that its hooks and observers have written during this restoration.
    WrittenByHooks,
    Nothing,
}

/// The columns that an archetype lacks, and the components that it has in excess.
fn compare<'a>(
    world: &World,
    group: &'a Group,
    live: &Archetype,
) -> (Vec<&'a Column>, Vec<ComponentId>) {
    let missing = (group.columns.iter())
        .filter(|it| !live.contains(it.id) && !matches!(it.values, Values::Children(_)));
    let is_state = |id: &ComponentId| {
        (world.components().get_info(*id)).is_some_and(|info| role(world, info) == Role::State)
    };
    let excess = (live.iter_components()).filter(|id| group.column(*id).is_none() && is_state(id));
    (missing.collect(), excess.collect())
}

/// How many ancestors an entity has. Without those that are `known`, a long chain would take quadratic time.
fn depth(world: &World, entity: Entity, known: &mut EntityHashMap<usize>) -> usize {
    let line = std::iter::once(entity).chain(entities::ancestors(world, entity));
    let new: Vec<_> = line.take_while(|it| !known.contains_key(it)).collect();
    let above = (new.last()).and_then(|it| known.get(&entities::parent(world, *it)?));
    let first = above.map_or(0, |it| it + 1);
    known.extend(new.into_iter().rev().zip(first..));
    known[&entity]
}

impl<'a> Restoration<'a> {
    /// Returns whether there was anything to do.
    pub(super) fn repair_structure(&mut self, world: &mut World, replace: Replace) -> bool {
        let mut repairs = Vec::new();
        for group in &self.snapshot.groups {
            self.find_repairs(world, group, replace, &mut repairs);
        }
        let found = !repairs.is_empty();
        self.carry_out(world, repairs);
        found
    }

    fn find_repairs(
        &mut self,
        world: &World,
        group: &'a Group,
        replace: Replace,
        repairs: &mut Vec<Repair<'a>>,
    ) {
        let now = world.read_change_tick();
        let is_copy = self.scope == Scope::Copy;
        let is_meant = |column: &Column| match replace {
            Replace::Changed => true,
            Replace::WrittenByHooks => {
                let info = world.components().get_info(column.id);
                // In a copy, a hook may be all that can point an opaque value at the other copies.
                column.is_reported
                    && !(column.is_opaque && is_copy)
                    && info.is_some_and(|it| it.relationship_accessor().is_none())
            }
            Replace::Nothing => false,
        };
        let replaceable: Vec<_> = (group.columns.iter())
            .filter(|column| !column.is_overwritable && is_meant(column))
            .collect();
        let mut differences = HashMap::new();
        for (row, &saved) in group.entities.iter().enumerate() {
            let Some(live) = self.live(world, saved).map(|it| world.entity(it)) else {
                continue;
            };
            let archetype = live.archetype();
            let (mut insert, remove) = if archetype.id() == group.archetype {
                (Vec::new(), Vec::new())
            } else {
                let entry = differences.entry(archetype.id());
                (entry.or_insert_with(|| compare(world, group, archetype))).clone()
            };
            insert.extend(replaceable.iter().filter(|it| match replace {
                Replace::Changed => self.differs(live, saved, it, now),
                _ => self.was_written_by_hook(live, it, now),
            }));
            insert.retain(|column| self.can_insert(world, column, row, live));
            if !(insert.is_empty() && remove.is_empty()) {
                repairs.push(Repair {
                    group,
                    row,
                    entity: live.id(),
                    insert,
                    remove,
                });
            }
        }
    }

    fn was_written_by_hook(&self, live: EntityRef, column: &Column, now: Tick) -> bool {
        let since = self.inserted.get(&live.id()).unwrap_or(&self.started);
        (live.get_change_ticks_by_id(column.id)).is_some_and(|it| it.is_changed(*since, now))
    }

    pub(super) fn can_insert(
        &mut self,
        world: &World,
        column: &Column,
        row: usize,
        live: EntityRef,
    ) -> bool {
        match (&column.values, column.route) {
            (Values::Parents(parents), _) => {
                let parent = self.mapped(parents[row]);
                world.entities().contains_spawned(parent)
                    && live.get::<ChildOf>().is_none_or(|it| it.parent() != parent)
            }
            (Values::None, _) => {
                self.report(world, column, LossKind::Component);
                false
            }
            (_, Route::ReflectedFields) => {
                self.report(world, column, LossKind::IgnoredFields);
                true
            }
            _ => true,
        }
    }

    /// Whether a column goes onto the root of a scene before that scene is spawned again.
    pub(in crate::capture) fn is_needed_to_spawn(
        &self,
        world: &World,
        root: Entity,
        column: &Column,
        scene: ComponentId,
    ) -> bool {
        let is_missing = !world.entity(root).contains_id(column.id);
        // The spawner passes over a disabled root, and the parent may not exist yet.
        let must_wait = Some(column.id) == world.component_id::<Disabled>()
            || matches!(column.values, Values::Parents(_) | Values::Children(_));
        column.id == scene || (is_missing && column.is_exact() && !must_wait)
    }

    /// The order is for the game's hooks and observers. They find the whole hierarchy in place, the
    /// rest of their entity's components beside the one that they watch, and nothing disabled.
    pub(in crate::capture) fn carry_out(&mut self, world: &mut World, mut repairs: Vec<Repair>) {
        let disabled = world.register_component::<Disabled>();
        for repair in repairs.iter().filter(|it| !it.remove.is_empty()) {
            if let Ok(mut entity) = world.get_entity_mut(repair.entity) {
                entity.remove_by_ids(&repair.remove);
            }
        }
        for repair in &repairs {
            insert_typed(world, repair, |id| id != disabled);
        }
        for repair in &repairs {
            self.insert_parent(world, repair);
        }
        let mut depths = EntityHashMap::new();
        repairs.sort_by_cached_key(|it| depth(world, it.entity, &mut depths));
        for repair in &repairs {
            if repair.insert.iter().any(|it| !it.is_overwritable) {
                // A tick of its own tells this insertion from what hooks write afterwards.
                world.increment_change_tick();
                self.inserted.insert(repair.entity, world.change_tick());
            }
            self.insert_bundle(world, repair);
        }
        for repair in &repairs {
            insert_typed(world, repair, |id| id == disabled);
            for column in &repair.insert {
                let ticks = column.ticks[repair.row];
                self.rewritten.push(Some(repair.entity), column.id, ticks);
            }
        }
        world.flush();
    }

    fn insert_parent(&self, world: &mut World, repair: &Repair) {
        for column in &repair.insert {
            if let Values::Parents(parents) = &column.values
                && let Ok(mut entity) = world.get_entity_mut(repair.entity)
            {
                entity.insert(ChildOf(self.mapped(parents[repair.row])));
            }
        }
    }

    /// Plain values join the others in the vault for a moment, so that all arrive together.
    fn insert_bundle(&self, world: &mut World, repair: &Repair) {
        let vault = &self.snapshot.vault;
        let saved_row = repair.group.rows.get(repair.row).copied();
        let bundle: Vec<_> = (repair.insert.iter())
            .filter(|column| match (&column.values, saved_row) {
                (Values::Bytes(_), _) => true,
                // A hand-written clone behaviour may have declined to copy it.
                (Values::InVault, Some(row)) => vault.with_row(row, |it| it.contains_id(column.id)),
                _ => false,
            })
            .collect();
        if bundle.is_empty() || !world.entities().contains_spawned(repair.entity) {
            return;
        }
        let routes: Vec<_> = bundle.iter().map(|it| (it.id, it.route)).collect();
        let mut carrier = vault.carrier(world, &routes);
        let row = saved_row.unwrap_or_else(|| vault.vacant_row(world));
        for column in bundle {
            if let Values::Bytes(bytes) = &column.values {
                vault.with_row(row, |it| bytes.insert(repair.row, it, &|e| self.mapped(e)));
            }
        }
        let mut remap = |_, entity| self.mapped(entity);
        vault.fetch(world, &mut carrier, (row, repair.entity), &mut remap);
        if saved_row.is_none() {
            vault.release([row]);
        }
    }
}

fn insert_typed(world: &mut World, repair: &Repair, wanted: impl Fn(ComponentId) -> bool) {
    for column in repair.insert.iter().filter(|column| wanted(column.id)) {
        if let Values::Typed(values) = &column.values
            && let Ok(mut entity) = world.get_entity_mut(repair.entity)
        {
            values.insert(repair.row, &mut entity);
        }
    }
}
