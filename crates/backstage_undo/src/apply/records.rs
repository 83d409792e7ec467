//! The side of an edit that goes to the scene's records.

use backstage_core::{
    entities::{ancestors, describe},
    ids::RuntimeId,
};
use backstage_format::{Record, SceneText};
use backstage_scene::{
    ComponentType, Problem, RecordLink, implied_value, model_nodes, model_of, read_component,
    write_component,
};
use bevy::prelude::*;

use super::{Applied, IN_NO_FILE, Step};
use crate::{
    documents::{DocumentId, Documents, Origin},
    values,
};

/// A document, and the root under which it is spawned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Home {
    pub document: DocumentId,
    pub root: Entity,
}

/// The home and the record id of an entity that has a record.
pub(crate) fn record_of(world: &World, entity: Entity) -> Option<(Home, String)> {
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
        let changed = self.change_record(world, entity, home.document, &id, |world, text| {
            change(world, home.root, text, &id)
        });
        if changed {
            self.mark_changed(world, home);
        }
    }

    /// Returns whether the record has changed.
    pub(super) fn change_record(
        &mut self,
        world: &mut World,
        entity: Entity,
        document: DocumentId,
        id: &str,
        change: impl FnOnce(&mut World, &mut SceneText) -> Result<(), Problem>,
    ) -> bool {
        let text = world.resource::<Documents>()[document].text();
        let record = text.position(id).zip(text.get(id).cloned());
        if let Err(problem) = Documents::lend_text(world, document, change) {
            self.unstored
                .push(format!("{}: {problem}", describe(world, entity)));
        }
        let text = world.resource::<Documents>()[document].text();
        let changed = text.get(id) != record.as_ref().map(|(_, record)| record);
        let id = id.to_owned();
        self.inverse.extend(changed.then_some(Step::Record {
            document,
            id,
            record,
        }));
        changed
    }

    /// Gives the node of a model a record, so that it can have overrides, children and referrers.
    pub(super) fn record_node(&mut self, world: &mut World, entity: Entity) {
        let is_bare = !self.live_only && world.get::<RecordLink>(entity).is_none();
        let Some(model) = is_bare.then(|| model_of(world, entity)).flatten() else {
            return;
        };
        self.record_node(world, model);
        let node = model_nodes(world, model)
            .into_iter()
            .find(|(_, it)| *it == entity);
        let Some(((home, model), (path, _))) = record_of(world, model).zip(node) else {
            return;
        };
        let mut record = Record::new(fresh_id(text(world, home)));
        record.set_instance(Some(&model));
        record.set_node(Some(&path));
        let (id, position) = (
            record.id().to_owned(),
            text(world, home).position_for(Some(&model), None),
        );
        self.insert_records(world, home, position, [record]);
        self.relink(world, home, entity, id);
    }

    /// Makes an entity stand for another record, in a way that undo takes back.
    pub(super) fn relink(&mut self, world: &mut World, home: Home, entity: Entity, id: String) {
        let (document, linked) = (home.document, RuntimeId::of(world, entity));
        self.take(
            world,
            Step::Link {
                entity: linked,
                document,
                id: Some(id.clone()),
            },
        );
        // The document may be spawned on several roots.
        if world
            .get::<RecordLink>(entity)
            .is_some_and(|it| it.root() != home.root)
        {
            link(world, home, entity, &id);
        }
    }

    pub(super) fn note_without_record(&mut self, world: &World, entity: Entity) {
        if world.get_entity(entity).is_ok() {
            let why = match model_of(world, entity) {
                Some(_) => "is part of a model, so this edit is",
                None => "was spawned by code, so its edits are",
            };
            self.unstored
                .push(format!("{} {why} {IN_NO_FILE}", describe(world, entity)));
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
        self.mark_changed(world, home);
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
        self.mark_changed(world, home);
        let records = text(world, home).tree(top);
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
        self.relink(world, home, entity, id);
    }

    /// Gives a record a whole component. A text that does not read is left for the user to mend.
    pub(super) fn record_whole(
        &mut self,
        world: &mut World,
        entity: Entity,
        kind: &ComponentType,
        value: &dyn Reflect,
    ) {
        self.rewrite_record(world, entity, |world, root, text, record| {
            read_component(world, root, text, record, kind)?;
            write_component(world, root, text, record, kind, value)
        });
    }

    /// Writes a component into a new record, unless loading would add the same value anyway.
    pub(super) fn record_component(
        &mut self,
        world: &mut World,
        entity: Entity,
        kind: &ComponentType,
        value: &dyn Reflect,
    ) {
        let is_implied = implied_value(world, entity, kind)
            .is_some_and(|it| values::equal(it.as_partial_reflect(), value.as_partial_reflect()));
        if !is_implied {
            self.record_whole(world, entity, kind, value);
        }
    }

    /// For a change that has gone to the entities on the root as well.
    pub(super) fn mark_changed(&mut self, world: &mut World, home: Home) {
        self.note_edited(RuntimeId::of(world, home.root));
        self.revise(world, home.document);
    }

    pub(super) fn revise(&mut self, world: &mut World, document: DocumentId) {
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
