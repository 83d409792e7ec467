//! Copies of a set of entities, kept in columns by archetype.

use std::collections::BTreeMap;

use bevy::{
    ecs::{
        archetype::ArchetypeId,
        change_detection::Tick,
        component::{ComponentId, ComponentInfo},
        entity::EntityHashMap,
    },
    prelude::*,
};

use super::{
    column::{Column, Values},
    holders::Holders,
    instances::Instance,
    orders::Order,
    rules::{Role, role},
    typed::TableCopies,
    vault::Vault,
};
use crate::{
    entities,
    ids::{RuntimeId, RuntimeIds},
};

pub(super) struct Snapshot {
    pub groups: Vec<Group>,
    /// Whatever has a newer tick changed after the snapshot.
    pub tick: Tick,
    /// Values with a newer tick are written back even if they have not changed since: the engine had
    /// yet to see them, so what it derives from them was copied out of date.
    pub seen: Tick,
    pub references: Vec<Reference>,
    pub instances: Vec<Instance>,
    pub orders: Vec<Order>,
    pub vault: Vault,
    /// The group, column and row of each changed value, if it is known that nothing else differs.
    pub written: Option<Vec<(usize, usize, usize)>>,
}

/// The entities that were in one archetype.
pub(super) struct Group {
    pub archetype: ArchetypeId,
    pub entities: Vec<Entity>,
    /// Each entity's row in the vault, if any column is kept there.
    pub rows: Vec<Entity>,
    pub columns: Vec<Column>,
}

/// An `Entity` found in a component.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub holder: Entity,
    pub component: ComponentId,
    pub target: Entity,
}

impl Snapshot {
    pub fn empty(vault: Vault, tick: Tick) -> Self {
        Self {
            groups: Vec::new(),
            vault,
            tick,
            seen: tick,
            references: Vec::new(),
            instances: Vec::new(),
            orders: Vec::new(),
            written: None,
        }
    }

    /// Copies those components of these entities that `wanted` accepts.
    pub fn of_entities(
        world: &mut World,
        entities: &[Entity],
        wanted: &dyn Fn(&ComponentInfo) -> bool,
    ) -> Self {
        world.flush();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for entity in entities {
            if let Ok(location) = world.entities().get_spawned(*entity) {
                let group = groups.entry(location.archetype_id).or_default();
                group.push(*entity);
            }
        }
        Self::of_groups(world, groups, wanted, None)
    }

    /// The same, for entities that are already sorted by archetype.
    pub fn of_groups(
        world: &mut World,
        groups: impl IntoIterator<Item = (ArchetypeId, Vec<Entity>)>,
        wanted: &dyn Fn(&ComponentInfo) -> bool,
        mut tables: Option<TableCopies>,
    ) -> Self {
        let vault = Vault::of(world);
        let tick = world.increment_change_tick();
        let mut snapshot = Self::empty(vault, tick);
        for (archetype, entities) in groups.into_iter().filter(|it| !it.1.is_empty()) {
            let mut group = Group::new(world, archetype, entities, wanted, tables.as_mut());
            snapshot.fill_vault(world, &mut group);
            snapshot.references.extend(group.plain_relationships());
            snapshot.instances.extend(Instance::all_in(world, &group));
            snapshot.groups.push(group);
        }
        snapshot.orders = Order::all(world, &snapshot);
        snapshot
    }

    fn fill_vault(&mut self, world: &mut World, group: &mut Group) {
        let kept: Vec<_> = (group.columns.iter())
            .filter(|column| matches!(column.values, Values::InVault))
            .map(|column| (column.id, column.route))
            .collect();
        if kept.is_empty() {
            return;
        }
        let mut carrier = self.vault.carrier(world, &kept);
        let first_reference = self.references.len();
        for &holder in &group.entities {
            let row = self.vault.vacant_row(world);
            group.rows.push(row);
            let mut note = |component, target| {
                self.references.push(Reference {
                    holder,
                    component,
                    target,
                });
                target
            };
            (self.vault).store(world, &mut carrier, (holder, row), &mut note);
        }
        for column in &mut group.columns {
            // A type that marks its `#[entities]` has shown that it is not opaque.
            let found = &self.references[first_reference..];
            column.is_opaque = column.is_opaque && found.iter().all(|it| it.component != column.id);
        }
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.groups.iter().flat_map(|it| &it.entities).copied()
    }

    /// Gives ids to the entities in the snapshot and to those that it refers to, so that they can
    /// be found again if they are respawned before it is used.
    pub fn identify(&self, world: &mut World) -> Identities {
        let parents = self.entities().filter_map(|it| entities::parent(world, it));
        let targets = self.references.iter().map(|it| it.target);
        let all: Vec<_> = (self.entities().chain(parents).chain(targets))
            .filter(|entity| world.entities().contains_spawned(*entity))
            .collect();
        let identify = |entity| (entity, RuntimeId::of(world, entity));
        Identities(all.into_iter().map(identify).collect())
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        (self.vault).release(self.groups.drain(..).flat_map(|group| group.rows));
    }
}

pub(super) struct Identities(EntityHashMap<RuntimeId>);

impl Identities {
    /// The entities that have been respawned since, each with its successor.
    pub fn successors(&self, world: &World) -> EntityHashMap<Entity> {
        let ids = world.resource::<RuntimeIds>();
        let exists = |entity| world.entities().contains_spawned(entity);
        (self.0.iter())
            .filter(|(old, _)| !exists(**old))
            .filter_map(|(old, id)| Some((*old, ids.bound_to(*id).filter(|it| exists(*it))?)))
            .collect()
    }

    /// Makes each id name the entity that now stands for its original.
    pub fn hand_over(&self, world: &mut World, successors: &EntityHashMap<Entity>) {
        let mut ids = world.resource_mut::<RuntimeIds>();
        for (old, new) in successors {
            if let Some(id) = self.0.get(old) {
                ids.bind(*id, *new);
            }
        }
    }
}

impl Group {
    fn new(
        world: &World,
        archetype: ArchetypeId,
        entities: Vec<Entity>,
        wanted: &dyn Fn(&ComponentInfo) -> bool,
        mut tables: Option<&mut TableCopies>,
    ) -> Self {
        let holders = Holders::new(world, &entities);
        let children = world.component_id::<Children>();
        let columns = (world.archetypes()[archetype].iter_components())
            .filter_map(|id| world.components().get_info(id))
            .filter(|info| Some(info.id()) == children || role(world, info) == Role::State)
            .filter(|info| wanted(info))
            .map(|info| Column::new(info, holders, tables.as_deref_mut()))
            .collect();
        Self {
            archetype,
            entities,
            rows: Vec::new(),
            columns,
        }
    }

    pub fn plain_relationships(&self) -> Vec<Reference> {
        let mut found = Vec::new();
        for column in &self.columns {
            if let Values::Bytes(values) = &column.values {
                found.extend(self.entities.iter().enumerate().map_while(|(row, holder)| {
                    Some(Reference {
                        holder: *holder,
                        component: column.id,
                        target: values.related(row)?,
                    })
                }));
            }
        }
        found
    }

    pub fn column(&self, id: ComponentId) -> Option<&Column> {
        self.columns.iter().find(|column| column.id == id)
    }
}
