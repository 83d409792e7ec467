//! The rows of the hierarchy, without their drawing.
//!
//! They are kept from frame to frame, and built again only when the world's shape has changed. A
//! folded branch is never visited.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
};

use backstage_core::entities::{
    ancestors, children, content, content_archetypes, is_content, is_scene_holder,
};
use backstage_core::ids::{RuntimeId, RuntimeIds};
use backstage_scene::{RecordLink, SceneFileInstance};
use backstage_ui::{kinds, widgets::matches_search};
use backstage_undo::{DocumentId, Documents, FileKind, Origin};
use bevy::prelude::*;

/// A heading, under which top-level entities are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Group {
    Scene(DocumentId),
    Code,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Item {
    Group(Group),
    Entity(Entity),
    /// A record whose entity the game has despawned.
    Gone {
        id: String,
        name: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    pub item: Item,
    pub depth: usize,
    /// None for a row with nothing below it.
    pub is_open: Option<bool>,
}

#[derive(Default)]
pub(crate) struct Tree {
    rows: Vec<Row>,
    /// By run-time id, so that they stay unfolded over a Stop.
    unfolded: HashSet<RuntimeId>,
    folded_groups: HashSet<Group>,
    /// The shape that the rows were built for.
    shape: Option<u64>,
}

/// The records that have no entity, by the entity that they would be under.
type GoneChildren = HashMap<Entity, Vec<Item>>;

impl Tree {
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn position(&self, entity: Entity) -> Option<usize> {
        self.rows
            .iter()
            .position(|row| row.item == Item::Entity(entity))
    }

    pub fn set_open(&mut self, world: &mut World, item: &Item, is_open: bool) {
        let is_changed = match item {
            Item::Entity(entity) if is_open => self.unfolded.insert(RuntimeId::of(world, *entity)),
            Item::Entity(entity) => self.unfolded.remove(&RuntimeId::of(world, *entity)),
            Item::Group(group) if is_open => self.folded_groups.remove(group),
            Item::Group(group) => self.folded_groups.insert(*group),
            Item::Gone { .. } => false,
        };
        if is_changed {
            self.shape = None;
        }
    }

    /// Unfolds all that hides an entity.
    pub fn reveal(&mut self, world: &mut World, entity: Entity) {
        let mut top = entity;
        for ancestor in ancestors(world, entity).collect::<Vec<_>>() {
            self.set_open(world, &Item::Entity(ancestor), true);
            top = ancestor;
        }
        let group = group_of(world, top);
        self.set_open(world, &Item::Group(group), true);
    }

    pub fn update(&mut self, world: &World, search: &str) {
        let shape = Some(self.shape_of(world, search));
        if self.shape != shape {
            self.shape = shape;
            self.rows = if search.trim().is_empty() {
                self.build(world)
            } else {
                found(world, search)
            };
        }
    }

    /// Costs a step for each archetype and each unfolded entity, however many entities there are.
    fn shape_of(&self, world: &World, search: &str) -> u64 {
        let mut hasher = DefaultHasher::new();
        search.hash(&mut hasher);
        for archetype in content_archetypes(world) {
            // A new entity is always its archetype's last.
            let last = archetype.entities().last().map(|it| it.id());
            (archetype.id(), archetype.len(), last).hash(&mut hasher);
        }
        for entity in self
            .unfolded
            .iter()
            .filter_map(|it| world.get_entity(it.entity(world)?).ok())
        {
            entity
                .get_change_ticks::<Children>()
                .map(|it| it.changed.get())
                .hash(&mut hasher);
        }
        let documents = world.resource::<Documents>();
        documents.active().hash(&mut hasher);
        for (id, document) in documents.iter() {
            (id, document.version(), document.is_unsaved()).hash(&mut hasher);
        }
        world
            .resource::<backstage_undo::History>()
            .steps()
            .hash(&mut hasher);
        hasher.finish()
    }

    fn build(&self, world: &World) -> Vec<Row> {
        let child_of = world.component_id::<ChildOf>();
        let mut tops: HashMap<Group, Vec<Entity>> = HashMap::new();
        for archetype in
            content_archetypes(world).filter(|it| child_of.is_none_or(|id| !it.contains(id)))
        {
            for entity in archetype
                .entities()
                .iter()
                .map(|it| it.id())
                .filter(|it| !is_heading(world, *it) && Documents::is_in_sight(world, *it))
            {
                tops.entry(group_of(world, entity))
                    .or_default()
                    .push(entity);
            }
        }

        let (mut groups, mut gone) = (Vec::new(), GoneChildren::new());
        let documents = world.resource::<Documents>();
        let isolated = Documents::isolated(world);
        for (id, document) in documents.iter() {
            let own = tops.remove(&Group::Scene(id)).unwrap_or_default();
            let has_heading =
                Documents::live_root(world, id).is_some_and(|it| is_heading(world, it));
            // A prefab that was left is not gone from the world: it was never the game's.
            let has_rows = has_heading || !own.is_empty() || document.kind() == FileKind::Scene;
            let items = if has_rows {
                scene_items(world, id, own, &mut gone)
            } else {
                Vec::new()
            };
            let is_listed = has_heading || document.is_unsaved() || id == documents.active();
            if isolated.map_or(is_listed, |it| it == id) {
                groups.push((Group::Scene(id), items));
            }
        }
        if let Some(mut entities) = tops.remove(&Group::Code).filter(|_| isolated.is_none()) {
            entities.sort_by_key(|it| it.index_u32());
            groups.push((
                Group::Code,
                entities.into_iter().map(Item::Entity).collect(),
            ));
        }

        let mut rows = Vec::new();
        for (group, items) in groups {
            let is_open = !self.folded_groups.contains(&group);
            rows.push(Row {
                item: Item::Group(group),
                depth: 0,
                is_open: (!items.is_empty()).then_some(is_open),
            });
            if is_open {
                self.add_branches(world, items, &mut gone, &mut rows);
            }
        }
        rows
    }

    fn add_branches(
        &self,
        world: &World,
        items: Vec<Item>,
        gone: &mut GoneChildren,
        rows: &mut Vec<Row>,
    ) {
        let mut waiting: Vec<_> = items.into_iter().rev().map(|item| (item, 1)).collect();
        while let Some((item, depth)) = waiting.pop() {
            let mut is_open = None;
            if let Item::Entity(entity) = item
                && (!children(world, entity).is_empty() || gone.contains_key(&entity))
                && *is_open.insert(
                    world
                        .resource::<RuntimeIds>()
                        .get(entity)
                        .is_some_and(|it| self.unfolded.contains(&it)),
                )
            {
                let live = children(world, entity)
                    .iter()
                    .filter(|it| is_content(world, **it));
                let below = live
                    .map(|it| Item::Entity(*it))
                    .chain(gone.remove(&entity).unwrap_or_default());
                waiting.extend(below.rev().map(|item| (item, depth + 1)));
            }
            rows.push(Row {
                item,
                depth,
                is_open,
            });
        }
    }
}

/// Whether a scene's heading stands for this entity.
fn is_heading(world: &World, entity: Entity) -> bool {
    is_scene_holder(world, entity) && Documents::of_root(world, entity).is_some()
}

fn group_of(world: &World, top: Entity) -> Group {
    match Origin::of(world, top) {
        Origin::Record(document) => Group::Scene(document),
        _ => Group::Code,
    }
}

/// A scene's top-level rows, in the file's order. Also notes the records that are gone further down.
fn scene_items(
    world: &World,
    id: DocumentId,
    live: Vec<Entity>,
    gone: &mut GoneChildren,
) -> Vec<Item> {
    let text = world.resource::<Documents>()[id].text();
    let instance =
        Documents::live_root(world, id).and_then(|it| world.get::<SceneFileInstance>(it));
    let entity_of = |record: &str| instance?.entity(record);
    let position = |entity| text.position(world.get::<RecordLink>(entity)?.id());
    let mut items: Vec<_> = live
        .into_iter()
        .map(|it| (position(it), Item::Entity(it)))
        .collect();
    for (position, record) in text
        .records()
        .enumerate()
        .filter(|(_, it)| it.instance().is_none() && entity_of(it.id()).is_none())
    {
        let item = Item::Gone {
            id: record.id().to_owned(),
            name: record.name().unwrap_or(record.id()).to_owned(),
        };
        match record.parent().map(entity_of) {
            None => items.push((Some(position), item)),
            Some(Some(parent)) => gone.entry(parent).or_default().push(item),
            Some(None) => {}
        }
    }
    items.sort_by_key(|(position, _)| *position);
    items.into_iter().map(|(_, item)| item).collect()
}

/// Every entity whose label matches, however deeply it is folded away.
fn found(world: &World, search: &str) -> Vec<Row> {
    let matches = |it: &Entity| {
        !is_heading(world, *it)
            && matches_search(&kinds::label(world, *it), search)
            && Documents::is_in_sight(world, *it)
    };
    let mut entities: Vec<Entity> = content(world).filter(matches).collect();
    entities.sort_by_key(|it| it.index_u32());
    let row = |entity| Row {
        item: Item::Entity(entity),
        depth: 0,
        is_open: None,
    };
    entities.into_iter().map(row).collect()
}
