//! Which row has which number.
//!
//! The rows are never listed. Siblings that follow one another are one run, however many they are,
//! so laying the tree out costs a step for each unfolded entity.

use backstage_core::entities::{children, parent};
use bevy::{
    ecs::{change_detection::Tick, entity::EntityHashMap},
    platform::collections::HashMap,
    prelude::*,
};

use super::{
    Folds, Group, Item,
    tops::{Class, Tops},
};

/// Where a run takes its items from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum List {
    Heading(Group),
    Top(Group),
    /// An entity's children, and then the records below it that are gone.
    Below(Entity),
}

#[derive(Debug)]
struct Run {
    first_row: usize,
    depth: usize,
    list: List,
    items: std::ops::Range<usize>,
}

/// What ends a run at some index of a list.
#[derive(Clone, Copy)]
enum Break {
    Unfolded(Entity),
    /// A child that is listed elsewhere, or nowhere.
    Skipped,
}

/// Differs when an entity's children have changed.
type Stamp = Option<(Tick, usize)>;

fn stamp(world: &World, entity: Entity) -> Stamp {
    let children = world.get_entity(entity).ok()?.get_ref::<Children>()?;
    Some((children.last_changed(), children.len()))
}

#[derive(Default)]
pub(super) struct Layout {
    pub len: usize,
    pub groups: Vec<Group>,
    runs: Vec<Run>,
    open: Vec<(Entity, Stamp)>,
    /// How many of each entity's children are skipped.
    skipped: EntityHashMap<usize>,
    /// Where each child that ends a run was among its siblings, to save searching for it again.
    hints: EntityHashMap<usize>,
}

impl Layout {
    pub fn new(world: &World, tops: &Tops, folds: &Folds, groups: Vec<Group>, old: &Self) -> Self {
        let mut layout = Self::default();
        let mut breaks: HashMap<List, Vec<(usize, Break)>> = HashMap::new();
        let is_apart = |class| class != Class::Child;
        for child in tops.classes.with::<ChildOf>(world, is_apart) {
            if let Some((above, index)) = old.among_siblings(world, child) {
                let skip = (index, Break::Skipped);
                breaks.entry(List::Below(above)).or_default().push(skip);
                *layout.skipped.entry(above).or_default() += 1;
                layout.hints.insert(child, index);
            }
        }
        for entity in folds.entities.iter().filter_map(|it| it.entity(world)) {
            if let Some((list, index)) = old.locate(world, tops, entity) {
                (breaks.entry(list).or_default()).push((index, Break::Unfolded(entity)));
                layout.hints.entry(entity).or_insert(index);
            }
        }
        for list in breaks.values_mut() {
            list.sort_by_key(|(index, _)| std::cmp::Reverse(*index));
        }
        for &group in &groups {
            layout.push(List::Heading(group), 0..1, 0);
            // The lists that have been begun, each with the index at which it goes on.
            let mut begun = Vec::from_iter(folds.is_open(group).then_some((List::Top(group), 0)));
            while let Some((list, start)) = begun.pop() {
                let depth = begun.len() + 1;
                match breaks.get_mut(&list).and_then(Vec::pop) {
                    None => layout.push(list, start..list.len(world, tops), depth),
                    Some((index, Break::Skipped)) => {
                        layout.push(list, start..index, depth);
                        begun.push((list, index + 1));
                    }
                    Some((index, Break::Unfolded(entity))) => {
                        layout.push(list, start..index + 1, depth);
                        layout.open.push((entity, stamp(world, entity)));
                        begun.extend([(list, index + 1), (List::Below(entity), 0)]);
                    }
                }
            }
        }
        Self { groups, ..layout }
    }

    fn push(&mut self, list: List, items: std::ops::Range<usize>, depth: usize) {
        if !items.is_empty() {
            let first_row = self.len;
            self.len += items.len();
            self.runs.push(Run {
                first_row,
                depth,
                list,
                items,
            });
        }
    }

    /// Children can be reordered, or move between parents, without changing archetype.
    pub fn is_stale(&self, world: &World) -> bool {
        (self.open.iter()).any(|(entity, then)| stamp(world, *entity) != *then)
    }

    fn among_siblings(&self, world: &World, child: Entity) -> Option<(Entity, usize)> {
        let above = parent(world, child)?;
        let siblings = children(world, above);
        let hint = self.hints.get(&child).copied();
        let hint = hint.filter(|it| siblings.get(*it) == Some(&child));
        Some((
            above,
            hint.or_else(|| siblings.iter().position(|it| *it == child))?,
        ))
    }

    fn locate(&self, world: &World, tops: &Tops, entity: Entity) -> Option<(List, usize)> {
        match tops.group_of(world, entity) {
            Some(group) => Some((List::Top(group), tops.rank(group, entity)?)),
            None if tops.classes.of(world, entity) != Class::Child => None,
            None => (self.among_siblings(world, entity)).map(|(it, at)| (List::Below(it), at)),
        }
    }

    /// The item in a row, and its depth.
    pub fn item(&self, world: &World, tops: &Tops, row: usize) -> Option<(Item, usize)> {
        let at = self.runs.partition_point(|it| it.first_row <= row);
        let run = &self.runs[at.checked_sub(1)?];
        let index = run.items.clone().nth(row - run.first_row)?;
        let item = match run.list {
            List::Heading(group) => Item::Group(group),
            List::Top(group) => tops.nth(world, group, index)?,
            List::Below(entity) => match children(world, entity) {
                live if index < live.len() => Item::Entity(live[index]),
                live => tops.gone_below(world, entity).nth(index - live.len())?,
            },
        };
        Some((item, run.depth))
    }

    pub fn position(&self, world: &World, tops: &Tops, item: Item) -> Option<usize> {
        let (list, index) = match item {
            Item::Group(group) => (List::Heading(group), 0),
            Item::Entity(entity) => self.locate(world, tops, entity)?,
            Item::Gone(..) => return None,
        };
        let mut runs = self.runs.iter();
        let run = runs.find(|it| it.list == list && it.items.contains(&index))?;
        Some(run.first_row + index - run.items.start)
    }

    pub fn has_rows_below(&self, world: &World, tops: &Tops, entity: Entity) -> bool {
        List::Below(entity).len(world, tops) > self.skipped.get(&entity).copied().unwrap_or(0)
    }
}

impl List {
    fn len(self, world: &World, tops: &Tops) -> usize {
        match self {
            Self::Heading(_) => 1,
            Self::Top(group) => tops.len(group),
            Self::Below(it) => children(world, it).len() + tops.gone_below(world, it).len(),
        }
    }
}
