//! The recorded values of one type of component.

use std::collections::HashMap;

use bevy::{
    ecs::{
        archetype::ArchetypeId,
        change_detection::ComponentTicks,
        component::ComponentInfo,
        entity::{EntityHashMap, EntityHashSet},
    },
    prelude::*,
};

use super::{Kept, Moment, Versions, lineage::Lineage};
use crate::capture::{
    column::{Column, Values, put},
    holders::Holders,
    route::Route,
    snapshot::Group,
    vault::Vault,
    weight,
};

/// A row's ticks, holder and weight, and its place among the versions, which may be half empty.
const BYTES_PER_ROW: usize = size_of::<ComponentTicks>() + size_of::<Entity>() + 4 + 16;
const BYTES_PER_HOLDER: usize = 64;

pub(super) struct Reel {
    /// One column. A row is one version of one entity's value.
    pub group: Group,
    /// The rows of each entity, by its first id.
    pub rows: EntityHashMap<Versions<u32>>,
    /// The entities that the value in a row refers to.
    references: HashMap<u32, Vec<Entity>>,
    weights: Vec<u32>,
    vacant: Vec<u32>,
    bytes: usize,
    /// Whether its values own memory that cannot be seen.
    pub is_unweighed: bool,
    vault: Vault,
}

impl Reel {
    pub fn new(world: &World, vault: &Vault, info: &ComponentInfo, sample: Entity) -> Self {
        Self {
            group: Group {
                archetype: ArchetypeId::EMPTY,
                entities: Vec::new(),
                rows: Vec::new(),
                columns: vec![Column::new(info, Holders::new(world, &[sample]), None)],
            },
            rows: EntityHashMap::new(),
            references: HashMap::new(),
            weights: Vec::new(),
            vacant: Vec::new(),
            bytes: 0,
            is_unweighed: false,
            vault: vault.clone(),
        }
    }

    pub fn column(&self) -> &Column {
        &self.group.columns[0]
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.rows.len() * BYTES_PER_HOLDER
    }

    /// Copies the values of these entities, each once for a moment.
    pub fn record(&mut self, world: &mut World, lineage: &Lineage, live: &[Entity], now: Moment) {
        let column = &mut self.group.columns[0];
        let Some(info) = world.components().get_info(column.id).cloned() else {
            return;
        };
        let mut carrier = matches!(column.values, Values::InVault)
            .then(|| Vault::of(world).carrier(world, &[(column.id, column.route)]));
        for &entity in live {
            let Some(holder) =
                (world.get_entity(entity).ok()).filter(|it| it.contains_id(info.id()))
            else {
                continue;
            };
            let reflected = || world.get_reflect(entity, info.type_id()?).ok();
            self.is_unweighed |=
                info.drop().is_some() && carrier.is_some() && reflected().is_none();
            // An ignored field may sit in a variant or an item that the first value did not have.
            if matches!(column.route, Route::Reflect)
                && column.is_reported
                && reflected().is_some_and(|it| it.reflect_clone().is_err())
            {
                column.route = Route::ReflectedFields;
            }
            let first = lineage.first(entity);
            let versions = self.rows.entry(first).or_default();
            if versions.has_one_from(now) {
                continue;
            }
            let row = (self.vacant.pop()).unwrap_or(self.weights.len() as u32);
            let index = row as usize;
            versions.push(now, row);
            column.write(index, world, holder);
            put(&mut self.group.entities, index, first);
            let mut bytes = BYTES_PER_ROW + weight::bytes_of_component(world, entity, &info);
            let mut targets = Vec::new();
            if let Values::Bytes(values) = &column.values {
                targets.extend(values.related(index));
            } else if let Some(carrier) = &mut carrier {
                let place = self.vault.vacant_row(world);
                put(&mut self.group.rows, index, place);
                self.vault
                    .store(world, carrier, (entity, place), &mut |_, it| {
                        targets.push(it);
                        it
                    });
                bytes += weight::BYTES_PER_ENTITY + size_of_val(&*targets);
            }
            if !targets.is_empty() {
                column.is_opaque = false;
                self.references.insert(row, targets);
            }
            let bytes = u32::try_from(bytes).unwrap_or(u32::MAX);
            put(&mut self.weights, index, bytes);
            self.bytes += bytes as usize;
        }
    }

    /// The entities with a version that refers to one which `is_wanted` accepts.
    pub fn holders_of(&self, is_wanted: impl Fn(Entity) -> bool) -> impl Iterator<Item = Entity> {
        (self.references.iter())
            .filter(move |(_, targets)| targets.iter().any(|it| is_wanted(*it)))
            .map(|(row, _)| self.group.entities[*row as usize])
    }

    /// Drops the versions that no kept moment has, and all of the entities that are `gone`.
    pub fn retain(&mut self, kept: &Kept, gone: &EntityHashSet) {
        let first_vacated = self.vacant.len();
        self.rows.retain(|entity, versions| {
            if gone.contains(entity) {
                self.vacant.extend(versions.values());
                return false;
            }
            versions.retain(kept, |row| self.vacant.push(*row));
            !versions.is_empty()
        });
        let vacated = &self.vacant[first_vacated..];
        for row in vacated {
            self.bytes -= self.weights[*row as usize] as usize;
            self.references.remove(row);
            self.group.columns[0].vacate(*row as usize);
        }
        let places = vacated
            .iter()
            .filter_map(|it| self.group.rows.get(*it as usize));
        self.vault.release(places.copied());
    }
}

impl Drop for Reel {
    fn drop(&mut self) {
        if !self.group.rows.is_empty() {
            let rows = self.rows.values().flat_map(Versions::values);
            (self.vault).release(rows.filter_map(|it| self.group.rows.get(*it as usize).copied()));
        }
    }
}
