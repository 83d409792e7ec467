//! The rows of the hierarchy, without their drawing.
//!
//! A frame costs a step for each archetype, each unfolded entity, each entity that has come or gone
//! since the last, and each row that is asked for. The other entities cost nothing.

mod census;
mod layout;
mod ranked;
mod scene;
mod search;
mod terms;
mod tops;

use std::collections::HashSet;

use backstage_core::{
    entities::{self, ancestors},
    ids::{RuntimeId, RuntimeIds},
};
use backstage_undo::DocumentId;
use bevy::prelude::*;

use self::{census::Census, layout::Layout, ranked::index_of, search::Search, tops::Tops};

/// A heading, under which top-level entities are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Group {
    Scene(DocumentId),
    Code,
    /// Windows, devices, observers and the like.
    Engine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Item {
    Group(Group),
    Entity(Entity),
    /// The record at this position, whose entity the game has despawned.
    Gone(DocumentId, usize),
}

impl Item {
    pub fn entity(self) -> Option<Entity> {
        match self {
            Self::Entity(entity) => Some(entity),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    pub item: Item,
    pub depth: usize,
    /// None for a row with nothing below it.
    pub is_open: Option<bool>,
}

#[derive(Default)]
struct Folds {
    /// The unfolded ones, by run-time id so that they stay so over a Stop.
    entities: HashSet<RuntimeId>,
    /// Those that are not as they were at first.
    groups: HashSet<Group>,
    is_changed: bool,
}

impl Folds {
    fn is_open(&self, group: Group) -> bool {
        self.groups.contains(&group) == (group == Group::Engine)
    }
}

#[derive(Default)]
pub(crate) struct Tree {
    census: Census,
    tops: Tops,
    folds: Folds,
    layout: Layout,
    search: Option<Search>,
}

impl Tree {
    /// Catches up with the world. With a search, the rows are a flat list of what it finds.
    pub fn update(&mut self, world: &World, search: &str) {
        let changed = self.census.changes(world);
        self.folds.is_changed |= self.tops.update(world, &changed);
        let search = search.trim();
        self.search.take_if(|it| it.text != search);
        if search.is_empty() {
            self.lay_out(world);
        } else {
            let search = self.search.get_or_insert_with(|| Search::new(search));
            search.update(world, &self.tops.classes, &changed);
        }
    }

    /// Brings the rows up to date after some have been folded or unfolded.
    pub fn lay_out(&mut self, world: &World) {
        let groups = self.tops.groups(world);
        if std::mem::take(&mut self.folds.is_changed)
            || groups != self.layout.groups
            || self.layout.is_stale(world)
        {
            self.layout = Layout::new(world, &self.tops, &self.folds, groups, &self.layout);
        }
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Whether a search has yet to reach some of the world.
    pub fn is_busy(&self) -> bool {
        self.search.as_ref().is_some_and(|it| !it.is_complete)
    }

    pub fn len(&self) -> usize {
        (self.search.as_ref()).map_or(self.layout.len, |it| it.found.len())
    }

    pub fn count(&self, group: Group) -> usize {
        self.tops.len(group)
    }

    pub fn row(&self, world: &World, index: usize) -> Option<Row> {
        if let Some(search) = &self.search {
            let item = Item::Entity(search.found.nth_entity(world, index)?);
            return Some(Row {
                item,
                depth: 0,
                is_open: None,
            });
        }
        let (item, depth) = self.layout.item(world, &self.tops, index)?;
        let is_open = match item {
            Item::Group(group) => (self.tops.len(group) > 0).then(|| self.folds.is_open(group)),
            Item::Entity(it) => self.layout.has_rows_below(world, &self.tops, it).then(|| {
                let id = world.resource::<RuntimeIds>().get(it);
                id.is_some_and(|id| self.folds.entities.contains(&id))
            }),
            Item::Gone(..) => None,
        };
        Some(Row {
            item,
            depth,
            is_open,
        })
    }

    /// The entities in these rows.
    pub fn entities(&self, world: &World, rows: impl Iterator<Item = usize>) -> Vec<Entity> {
        rows.filter_map(|it| self.row(world, it)?.item.entity())
            .collect()
    }

    pub fn position(&self, world: &World, item: Item) -> Option<usize> {
        match &self.search {
            Some(search) => search.found.rank(index_of(item.entity()?)),
            None => self.layout.position(world, &self.tops, item),
        }
    }

    /// The row that an item is right below.
    pub fn above(&self, world: &World, item: Item) -> Option<Item> {
        let entity = item.entity()?;
        let group = self.tops.group_of(world, entity).map(Item::Group);
        group.or_else(|| entities::parent(world, entity).map(Item::Entity))
    }

    pub fn name_of_gone(&self, scene: DocumentId, position: usize) -> &str {
        let record = self.tops.scene(scene).and_then(|it| it.record(position));
        record.map_or("", |it| it.name().unwrap_or(it.id()))
    }

    pub fn set_open(&mut self, world: &mut World, item: Item, is_open: bool) {
        let folds = &mut self.folds;
        folds.is_changed |= match item {
            Item::Entity(entity) if is_open => folds.entities.insert(RuntimeId::of(world, entity)),
            Item::Entity(entity) => folds.entities.remove(&RuntimeId::of(world, entity)),
            Item::Group(group) if is_open == (group == Group::Engine) => folds.groups.insert(group),
            Item::Group(group) => folds.groups.remove(&group),
            Item::Gone(..) => false,
        };
    }

    /// Folds or unfolds an item and all that is below it.
    pub fn set_all_open(&mut self, world: &mut World, item: Item, is_open: bool) {
        self.set_open(world, item, is_open);
        let tops: Vec<_> = match item {
            Item::Group(group) => (0..self.tops.len(group))
                .filter_map(|it| self.tops.nth(world, group, it)?.entity())
                .collect(),
            _ => item.entity().into_iter().collect(),
        };
        let below = tops.into_iter().flat_map(|it| entities::tree(world, it));
        let branches = below.filter(|it| self.layout.has_rows_below(world, &self.tops, *it));
        for entity in branches.collect::<Vec<_>>() {
            self.set_open(world, Item::Entity(entity), is_open);
        }
    }

    pub fn unfold_everything(&mut self, world: &mut World) {
        for group in self.tops.groups(world) {
            if group != Group::Engine {
                self.set_all_open(world, Item::Group(group), true);
            }
        }
    }

    /// Leaves the headings as they were at first.
    pub fn fold_everything(&mut self) {
        self.folds = Folds {
            is_changed: true,
            ..default()
        };
    }

    /// Unfolds all that hides an entity.
    pub fn reveal(&mut self, world: &mut World, entity: Entity) {
        let line = std::iter::once(entity).chain(ancestors(world, entity));
        let mut hiding: Vec<_> =
            (line.filter_map(|it| self.above(world, Item::Entity(it)))).collect();
        let heading = hiding.iter().position(|it| it.entity().is_none());
        hiding.truncate(heading.map_or(0, |it| it + 1));
        for item in hiding {
            self.set_open(world, item, true);
        }
    }
}
