//! The top-level rows of one open file, in the file's order, and its records that have no entity.

use std::collections::HashMap;

use backstage_scene::{Record, RecordLink, SceneFileInstance, SceneText};
use backstage_undo::{DocumentId, Documents, FileKind};
use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    Item,
    ranked::{RankedSet, index_of},
    tops::{Class, Classes, is_heading},
};

pub(super) struct SceneRows {
    pub id: DocumentId,
    /// What the positions count in.
    text: SceneText,
    root: Option<Entity>,
    /// A prefab that was left is not gone from the world: it was never the game's.
    lists_gone: bool,
    /// The position of each entity's record.
    positions: EntityHashMap<usize>,
    /// The positions of the records that are rows at the top level.
    top: RankedSet,
    /// The top-level entities that are not among those, such as a second copy of the scene.
    strays: RankedSet,
    /// The records further down that have no entity, by their parent's id.
    gone: HashMap<String, Vec<Item>>,
}

impl SceneRows {
    pub fn new(world: &World, classes: &Classes, id: DocumentId) -> Self {
        let (document, root) = (
            &world.resource::<Documents>()[id],
            Documents::live_root(world, id),
        );
        let mut rows = Self {
            id,
            text: document.text().clone(),
            root,
            lists_gone: root.is_some() || document.kind() == FileKind::Scene,
            positions: default(),
            top: default(),
            strays: default(),
            gone: default(),
        };
        for position in 0..rows.text.len() {
            rows.review(world, classes, position);
        }
        rows
    }

    /// None if it has to be built again. Most edits change only values, and leave it right.
    pub fn if_current(mut self, world: &World) -> Option<Self> {
        let text = world.resource::<Documents>()[self.id].text();
        if self.root != Documents::live_root(world, self.id) {
            return None;
        }
        if !self.text.is_same(text) {
            fn shape(it: &Record) -> [Option<&str>; 4] {
                [Some(it.id()), it.parent(), it.instance(), it.prefab()]
            }
            let is_alike = self.text.records().map(shape).eq(text.records().map(shape));
            self.text = is_alike.then(|| text.clone())?;
        }
        Some(self)
    }

    pub fn record(&self, position: usize) -> Option<&Record> {
        self.text.records().nth(position)
    }

    fn entity_of(&self, world: &World, record: &Record) -> Option<Entity> {
        world
            .get::<SceneFileInstance>(self.root?)?
            .entity(record.id())
    }

    /// Looks again at what has become of one record.
    fn review(&mut self, world: &World, classes: &Classes, position: usize) -> Option<()> {
        let record = self
            .record(position)
            .filter(|it| it.instance().is_none())?
            .clone();
        let entity = self.entity_of(world, &record);
        self.positions.extend(entity.map(|it| (it, position)));
        let is_gone = entity.is_none() && self.lists_gone;
        let is_top = entity.is_some_and(|it| classes.of(world, it) == Class::Top);
        self.top
            .set(position, is_top || (is_gone && record.parent().is_none()));

        let (parent, item) = (record.parent()?, Item::Gone(self.id, position));
        let gone = match is_gone {
            true => self.gone.entry(parent.to_owned()).or_default(),
            false => self.gone.get_mut(parent)?,
        };
        match gone.binary_search(&item) {
            Ok(at) if !is_gone => _ = gone.remove(at),
            Err(at) if is_gone => gone.insert(at, item),
            _ => {}
        }
        Some(())
    }

    /// Follows an entity that has come, gone or changed archetype, if it is or was of this scene.
    pub fn note(&mut self, world: &World, classes: &Classes, entity: Entity) {
        let known = self.positions.remove(&entity);
        known.and_then(|it| self.review(world, classes, it));
        let link = world.get::<RecordLink>(entity);
        if let Some(link) = link.filter(|it| Some(it.root()) == self.root)
            && !self.positions.contains_key(&entity)
            && let Some(position) = self.text.position(link.id())
        {
            self.review(world, classes, position);
        }
    }

    /// Notes which top-level entity of this scene has an index, if any has.
    pub fn place(&mut self, index: usize, entity: Option<Entity>) {
        let is_stray = entity.is_some_and(|it| !self.positions.contains_key(&it));
        self.strays.set(index, is_stray);
    }

    pub fn has_heading(&self, world: &World) -> bool {
        let documents = world.resource::<Documents>();
        self.id == documents.active()
            || documents[self.id].is_unsaved()
            || (self.root).is_some_and(|it| is_heading(world, it) || self.len() > 0)
    }

    pub fn len(&self) -> usize {
        self.top.len() + self.strays.len()
    }

    pub fn nth(&self, world: &World, index: usize) -> Option<Item> {
        let Some(position) = self.top.nth(index) else {
            return (self.strays.nth_entity(world, index - self.top.len())).map(Item::Entity);
        };
        let entity = self.entity_of(world, self.record(position)?);
        Some(entity.map_or(Item::Gone(self.id, position), Item::Entity))
    }

    pub fn rank(&self, entity: Entity) -> Option<usize> {
        match self.positions.get(&entity) {
            Some(position) => self.top.rank(*position),
            None => Some(self.top.len() + self.strays.rank(index_of(entity))?),
        }
    }

    pub fn gone_below(&self, link: &RecordLink) -> Option<&Vec<Item>> {
        (self.gone.get(link.id())).filter(|_| Some(link.root()) == self.root)
    }
}
