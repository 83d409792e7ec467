//! What the entities were at each moment. Whatever has no version is as the checkpoint has it.

use std::collections::HashMap;

use bevy::{
    ecs::{
        archetype::ArchetypeId,
        change_detection::Tick,
        component::ComponentId,
        entity::{EntityHashMap, EntityHashSet},
    },
    prelude::*,
};

use super::{
    Kept, Moment, Versions,
    census::{Census, Shape},
    lineage::Lineage,
    reel::Reel,
};
use crate::capture::{
    column::{Column, Values},
    instances::Instance,
    snapshot::{Group, Reference, Snapshot},
};

const BYTES_PER_SHAPED_ENTITY: usize = 160;

/// Where one recorded value is.
#[derive(Clone, Copy)]
pub(in crate::capture) struct Source<'a> {
    pub group: &'a Group,
    pub column: &'a Column,
    pub row: usize,
}

/// All entities are known by their first ids.
pub(super) struct Tape {
    /// For each entity index, its group and row in the checkpoint.
    places: Vec<(u32, u32)>,
    /// None while an entity does not exist.
    pub shapes: EntityHashMap<Versions<Option<Shape>>>,
    pub reels: HashMap<ComponentId, Reel>,
    pub instances: EntityHashMap<Versions<Instance>>,
    first_instances: EntityHashMap<usize>,
}

impl Tape {
    pub fn new(start: &Snapshot) -> Self {
        let indices = start.entities().map(|it| it.index_u32() as usize + 1);
        let mut places = vec![(u32::MAX, 0); indices.max().unwrap_or(0)];
        for (index, group) in (0..).zip(&start.groups) {
            for (row, entity) in (0..).zip(&group.entities) {
                places[entity.index_u32() as usize] = (index, row);
            }
        }
        let roots = start.instances.iter().map(Instance::root);
        Self {
            places,
            shapes: EntityHashMap::new(),
            reels: HashMap::new(),
            instances: EntityHashMap::new(),
            first_instances: roots.zip(0..).collect(),
        }
    }

    /// The group and row of an entity that is in the checkpoint.
    pub fn place<'a>(&self, start: &'a Snapshot, entity: Entity) -> Option<(&'a Group, usize)> {
        let &(group, row) = self.places.get(entity.index_u32() as usize)?;
        let group = start.groups.get(group as usize)?;
        (group.entities[row as usize] == entity).then_some((group, row as usize))
    }

    pub fn shape<'a>(
        &'a self,
        (start, census): (&Snapshot, &'a Census),
        entity: Entity,
        moment: Moment,
    ) -> Option<&'a Shape> {
        match self.shapes.get(&entity).and_then(|it| it.at(moment)) {
            Some(shape) => shape.as_ref(),
            None => census.shape_of_archetype(self.place(start, entity)?.0.archetype),
        }
    }

    pub fn value<'a>(
        &'a self,
        start: &'a Snapshot,
        (entity, component): (Entity, ComponentId),
        moment: Moment,
    ) -> Option<Source<'a>> {
        let reel = self.reels.get(&component);
        let recorded = reel.and_then(|it| Some((&it.group, *it.rows.get(&entity)?.at(moment)?)));
        let (group, row) = match recorded {
            Some((group, row)) => (group, row as usize),
            None => self.place(start, entity)?,
        };
        let column = group.column(component)?;
        Some(Source { group, column, row })
    }

    pub fn instance<'a>(
        &'a self,
        start: &'a Snapshot,
        root: Entity,
        moment: Moment,
    ) -> Option<&'a Instance> {
        (self.instances.get(&root).and_then(|it| it.at(moment)))
            .or_else(|| start.instances.get(*self.first_instances.get(&root)?))
    }

    /// Some entities as they were at a moment. It takes them to be untouched since `synced`.
    pub fn gather(
        &self,
        world: &World,
        (start, census): (&Snapshot, &Census),
        entities: &[Entity],
        (moment, synced): (Moment, Tick),
    ) -> Snapshot {
        let mut snapshot = Snapshot::empty(start.vault.clone(), synced);
        for &entity in entities {
            let Some(shape) = self.shape((start, census), entity, moment) else {
                continue;
            };
            let mut group = Group {
                // No live one, so that every entity's components are compared.
                archetype: ArchetypeId::new(u32::MAX as usize),
                entities: vec![entity],
                rows: Vec::new(),
                columns: Vec::new(),
            };
            for source in (shape.iter()).filter_map(|id| self.value(start, (entity, *id), moment)) {
                let column = source.column.one_row(source.row);
                if let Values::InVault = column.values {
                    if group.rows.is_empty() {
                        group.rows.push(start.vault.vacant_row(world));
                    }
                    let rows = (source.group.rows[source.row], group.rows[0]);
                    let mut note = |component, target| {
                        snapshot.references.push(Reference {
                            holder: entity,
                            component,
                            target,
                        });
                        target
                    };
                    (start.vault).copy_within((column.id, column.route), rows, &mut note);
                }
                group.columns.push(column);
            }
            let instance = self.instance(start, entity, moment);
            (snapshot.instances).extend(instance.and_then(|it| it.alone_in(&group)));
            snapshot.references.extend(group.plain_relationships());
            snapshot.groups.push(group);
        }
        snapshot
    }

    pub fn bytes(&self) -> usize {
        let instances = self.instances.values().flat_map(Versions::values);
        self.reels.values().map(Reel::bytes).sum::<usize>()
            + self.shapes.len() * BYTES_PER_SHAPED_ENTITY
            + instances.map(|it| size_of_val(it.members())).sum::<usize>()
    }

    pub fn retain(&mut self, start: &Snapshot, lineage: &mut Lineage, kept: &Kept) {
        let mut shapes = std::mem::take(&mut self.shapes);
        let mut gone = EntityHashSet::new();
        shapes.retain(|entity, versions| {
            versions.retain(kept, |_| ());
            let is_in_start = self.place(start, *entity).is_some();
            let was_there = versions.values().any(Option::is_some)
                || (is_in_start && versions.starts_after_any(kept));
            if !was_there {
                gone.insert(*entity);
            }
            !versions.is_empty() && (was_there || is_in_start)
        });
        self.shapes = shapes;
        (self.reels.values_mut()).for_each(|it| it.retain(kept, &gone));
        self.instances.retain(|root, versions| {
            versions.retain(kept, |_| ());
            !versions.is_empty() && !gone.contains(root)
        });
        lineage.retain(|it| self.shapes.contains_key(&it) || self.place(start, it).is_some());
    }
}
