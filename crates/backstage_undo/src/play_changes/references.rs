//! Makes the `Entity`s in played values mean the same after Stop.

use std::any::TypeId;

use backstage_core::{
    capture::replace_entities,
    entities::Shelved,
    ids::{RuntimeId, RuntimeIds},
};
use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{PlayChanges, moved};
use crate::{Edit, Transaction, Value, values};

/// The ids of entities that the table of ids may forget, or know under another.
#[derive(Clone, Debug, Default)]
pub(crate) struct StandIns(EntityHashMap<RuntimeId>);

impl StandIns {
    pub(super) fn insert(&mut self, entity: Entity, id: RuntimeId) {
        self.0.insert(entity, id);
    }

    pub(super) fn get(&self, entity: Entity) -> Option<RuntimeId> {
        self.0.get(&entity).copied()
    }

    /// The entity that now stands for this one. It may not exist.
    pub(super) fn current(&self, world: &World, entity: Entity) -> Entity {
        let ids = world.resource::<RuntimeIds>();
        let id = self.get(entity).or_else(|| ids.get(entity));
        id.and_then(|it| ids.bound_to(it)).unwrap_or(entity)
    }

    /// A copy of a value with its references brought up to date, and whether all lead somewhere.
    pub(super) fn follow(&self, world: &World, value: &dyn Reflect) -> Option<(Value, bool)> {
        let types = world.resource::<AppTypeRegistry>();
        let mut copy = values::copy(value.as_partial_reflect(), &types.read())?;
        let mut is_whole = true;
        replace_entities(world, &mut *copy, |entity| {
            let entity = self.current(world, entity);
            let exists = (world.get_entity(entity)).is_ok_and(|it| !it.contains::<Shelved>());
            is_whole &= exists || entity == Entity::PLACEHOLDER;
            entity
        });
        moved::follow(world, copy.as_partial_reflect_mut());
        Some((copy.into(), is_whole))
    }

    /// The same for the values of an edit.
    pub(crate) fn rewrite(&self, world: &World, edit: &Edit) -> (Edit, bool) {
        let (mut edit, mut are_whole) = (edit.clone(), true);
        for value in values_of(&mut edit) {
            if let Some((followed, is_whole)) = self.follow(world, &**value) {
                *value = followed;
                are_whole &= is_whole;
            }
        }
        match &mut edit {
            Edit::Instantiate { prefab, .. } => {
                *prefab = moved::new_path(world, prefab).unwrap_or_else(|| prefab.clone());
            }
            Edit::Paste { text, .. } => _ = text.rename_paths(|it| moved::new_path(world, it)),
            _ => {}
        }
        (edit, are_whole)
    }
}

fn values_of(edit: &mut Edit) -> Vec<&mut Value> {
    match edit {
        Edit::Set { value, .. }
        | Edit::Insert { value, .. }
        | Edit::SetResource { value, .. }
        | Edit::SetAsset { value, .. } => {
            vec![value]
        }
        Edit::Spawn { components, .. } => components.iter_mut().map(|(_, it)| it).collect(),
        _ => Vec::new(),
    }
}

/// At Stop: ids for all that a transaction refers to, which later Stops may respawn again.
pub(crate) fn stand_ins_for(world: &mut World, transaction: &Transaction) -> StandIns {
    let mut found = Vec::new();
    let types = world.resource::<AppTypeRegistry>();
    for mut edit in transaction.edits.iter().cloned() {
        for value in values_of(&mut edit) {
            let copy = values::copy((**value).as_partial_reflect(), &types.read());
            if let Some(mut copy) = copy {
                replace_entities(world, &mut *copy, |entity| {
                    found.push(entity);
                    entity
                });
            }
        }
    }
    let played = world.resource::<PlayChanges>().stopped.clone();
    let identify = |entity| {
        let known = played.as_ref().and_then(|it| it.stand_ins.get(entity));
        (
            entity,
            known.unwrap_or_else(|| RuntimeId::of(world, entity)),
        )
    };
    StandIns(found.into_iter().map(identify).collect())
}

/// Whether an edit from a Play would fail, or make a twin, because its effect is there already.
pub(crate) fn was_kept_already(world: &World, edit: &Edit) -> bool {
    match edit {
        Edit::Spawn { entity, .. }
        | Edit::Instantiate { entity, .. }
        | Edit::Duplicate { copy: entity, .. } => entity.entity(world).is_some(),
        Edit::Paste { entities, .. } => entities.iter().any(|it| it.entity(world).is_some()),
        Edit::Despawn { entity } => (world.resource::<RuntimeIds>().bound_to(*entity))
            .is_some_and(|it| world.get::<Shelved>(it).is_some()),
        Edit::Remove { entity, component } => lacks(world, *entity, *component),
        _ => false,
    }
}

fn lacks(world: &World, entity: RuntimeId, component: TypeId) -> bool {
    (entity.entity(world)).is_some_and(|it| !world.entity(it).contains_type_id(component))
}
