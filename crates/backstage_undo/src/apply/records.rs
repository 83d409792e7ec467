//! The side of an edit that goes to the scene's records.

use std::collections::{HashMap, HashSet};

use backstage_core::{
    entities::{ancestors, describe},
    ids::RuntimeId,
};
use backstage_format::{Record, SceneText};
use backstage_scene::{ComponentType, Problem, RecordLink, write_component};
use bevy::prelude::*;

use super::{
    Applied, Step,
    components::{component_id, required_by},
};
use crate::{
    documents::{DocumentId, Documents, Origin},
    values,
};

/// A document, and the root under which it is spawned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Home {
    pub document: DocumentId,
    pub root: Entity,
}

/// The home and the record id of an entity that has a record.
pub(super) fn record_of(world: &World, entity: Entity) -> Option<(Home, String)> {
    let link = world.get::<RecordLink>(entity)?;
    let Origin::Record(document) = Origin::of(world, entity) else {
        return None;
    };
    let root = link.root();
    Some((Home { document, root }, link.id().to_owned()))
}

/// The record that a child of `parent` names as its parent: that of the nearest one in `home`.
pub(super) fn nearest_record(world: &World, home: Home, parent: Option<Entity>) -> Option<String> {
    let mut line = parent
        .into_iter()
        .flat_map(|it| std::iter::once(it).chain(ancestors(world, it)));
    line.find_map(|it| record_of(world, it).filter(|(found, _)| *found == home))
        .map(|(_, id)| id)
}

pub(super) fn text(world: &World, home: Home) -> &SceneText {
    world.resource::<Documents>()[home.document].text()
}

/// A record and all below it, in file order.
pub(super) fn record_tree(text: &SceneText, top: &str) -> Vec<Record> {
    if text.records().all(|it| it.parent() != Some(top)) {
        return text.get(top).cloned().into_iter().collect();
    }
    let mut children: HashMap<&str, Vec<&str>> = HashMap::new();
    for record in text.records() {
        if let Some(parent) = record.parent() {
            children.entry(parent).or_default().push(record.id());
        }
    }
    let (mut inside, mut waiting) = (HashSet::new(), vec![top]);
    while let Some(id) = waiting.pop() {
        inside.insert(id);
        waiting.extend(children.remove(id).unwrap_or_default());
    }
    text.records()
        .filter(|it| inside.contains(it.id()))
        .cloned()
        .collect()
}

impl Applied {
    /// Lets `change` rewrite the record of an entity. What cannot be stored is noted, not refused:
    /// the live edit still stands.
    pub(super) fn rewrite_record(
        &mut self,
        world: &mut World,
        entity: Entity,
        change: impl FnOnce(&mut World, Entity, &mut SceneText, &str) -> Result<(), Problem>,
    ) {
        if self.live_only {
            return;
        }
        let Some((home, id)) = record_of(world, entity) else {
            return self.note_without_record(world, entity);
        };
        let old = text(world, home)
            .position(&id)
            .zip(text(world, home).get(&id).cloned());
        let result = Documents::lend_text(world, home.document, |world, text| {
            change(world, home.root, text, &id)
        });
        if let Err(problem) = result {
            self.unstored
                .push(format!("{}: {problem}", describe(world, entity)));
        } else if text(world, home).get(&id) != old.as_ref().map(|(_, record)| record) {
            let document = home.document;
            self.inverse.push(Step::Record {
                document,
                id,
                record: old,
            });
            self.mark_changed(world, document);
        }
    }

    pub(super) fn note_without_record(&mut self, world: &World, entity: Entity) {
        if world.get_entity(entity).is_ok() {
            let why = Origin::of(world, entity).why_unsaved();
            self.unstored
                .push(format!("{} {why}", describe(world, entity)));
        }
    }

    /// Inserts records one after the other, from `position` on.
    pub(super) fn insert_records(
        &mut self,
        world: &mut World,
        home: Home,
        position: usize,
        records: impl IntoIterator<Item = Record>,
    ) {
        self.mark_changed(world, home.document);
        for (offset, record) in records.into_iter().enumerate() {
            let step = Step::Record {
                document: home.document,
                id: record.id().to_owned(),
                record: Some((position + offset, record)),
            };
            self.take(world, step);
        }
    }

    /// Removes a record and all below it, and returns them.
    pub(super) fn remove_records(
        &mut self,
        world: &mut World,
        home: Home,
        top: &str,
    ) -> Vec<Record> {
        self.mark_changed(world, home.document);
        let records = record_tree(text(world, home), top);
        for record in records.iter().rev() {
            let step = Step::Record {
                document: home.document,
                id: record.id().to_owned(),
                record: None,
            };
            self.take(world, step);
        }
        records
    }

    /// Gives an entity an empty record, as the last child of `parent`.
    pub(super) fn add_record(
        &mut self,
        world: &mut World,
        home: Home,
        entity: Entity,
        parent: Option<&str>,
    ) {
        let mut record = Record::new(fresh_id(text(world, home)));
        record.set_parent(parent);
        let id = record.id().to_owned();
        let position = text(world, home).position_for(parent, None);
        self.insert_records(world, home, position, [record]);
        link(world, home, entity, &id);
    }

    /// Writes a component into a new record, unless loading would add the same value anyway.
    pub(super) fn record_component(
        &mut self,
        world: &mut World,
        entity: Entity,
        kind: &ComponentType,
        value: &dyn Reflect,
    ) {
        let is_implied = kind.full_name().starts_with("bevy_")
            && component_id(world, kind).is_some_and(|it| required_by(world, entity, it).is_some())
            && (kind.default_value(world)).is_some_and(|it| {
                values::equal(it.as_partial_reflect(), value.as_partial_reflect())
            });
        if !is_implied {
            self.rewrite_record(world, entity, |world, root, text, record| {
                write_component(world, root, text, record, kind, value)
            });
        }
    }

    fn mark_changed(&mut self, world: &mut World, document: DocumentId) {
        let revision = world.resource_mut::<Documents>().next_revision();
        self.take(world, Step::Revision { document, revision });
    }
}

pub(super) fn fresh_id(text: &SceneText) -> String {
    loop {
        let id = backstage_format::new_id();
        if !text.contains(&id) {
            return id;
        }
    }
}

pub(super) fn link(world: &mut World, home: Home, entity: Entity, record: &str) {
    if let Ok(mut live) = world.get_entity_mut(entity) {
        live.insert(RecordLink::new(home.root, record));
        remember(world, entity);
    }
}

/// Lets the history find this record's entity again after the scene has been respawned.
pub(super) fn remember(world: &mut World, entity: Entity) {
    let Some((home, record)) = record_of(world, entity) else {
        return;
    };
    let id = RuntimeId::of(world, entity);
    if let Some(document) = world.resource_mut::<Documents>().get_mut(home.document) {
        document.known.insert(id, record);
    }
}
