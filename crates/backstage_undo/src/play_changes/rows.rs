//! Compares the copies of a Play, and makes the rows of its list.

use std::{
    any::TypeId,
    collections::{HashMap, HashSet},
    sync::Arc,
};

use backstage_core::{
    entities::{self, describe},
    ids::{RuntimeId, RuntimeIds},
};
use backstage_scene::ComponentType;
use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    Change, ChangeKind, fields,
    list::{EDIT_PREFIX, target},
    played::{Fate, Part, Played, Subject},
};
use crate::{History, PlayEdits, Value, edit::without_rounding, values};

/// The rows, and the names of their entities.
pub(super) fn build(
    world: &World,
    played: &Played,
    is_stopped: bool,
) -> (Vec<Change>, EntityHashMap<String>) {
    let mut builder = Builder {
        world,
        played,
        is_stopped,
        edited: HashSet::new(),
        rows: Vec::new(),
        names: EntityHashMap::new(),
    };
    builder.add_edits();
    builder.add_entities();
    (builder.rows, builder.names)
}

struct Builder<'a> {
    world: &'a World,
    played: &'a Played,
    is_stopped: bool,
    /// Each edited entity, alone and with each edited component.
    edited: HashSet<(RuntimeId, Option<TypeId>)>,
    rows: Vec<Change>,
    names: EntityHashMap<String>,
}

impl Builder<'_> {
    fn push(&mut self, mut row: Change, part_of: Option<usize>) -> usize {
        let index = self.rows.len();
        (row.part_of, row.below) = (part_of, index + 1..index + 1);
        self.rows.push(row);
        index
    }

    /// Ends the rows below one. A mere heading with nothing below it goes.
    fn close(&mut self, index: usize, is_heading: bool) {
        self.rows[index].below.end = self.rows.len();
        if is_heading && self.rows[index].below.is_empty() {
            self.rows.pop();
        }
    }

    fn add_edits(&mut self) {
        let world = self.world;
        let waiting = world.resource::<PlayEdits>().0.iter();
        let waiting = waiting.map(|it| (it.number, &it.transaction));
        for (number, step) in waiting.chain(world.resource::<History>().temporary()) {
            for (entity, component) in step.edits.iter().filter_map(target) {
                self.edited.extend([(entity, None), (entity, component)]);
            }
            let id = format!("{EDIT_PREFIX}{number}");
            let mut row = Change::new(id, ChangeKind::Edit, step.label.clone(), None);
            row.is_edited = true;
            self.push(row, None);
        }
    }

    fn add_entities(&mut self) {
        let subjects = &self.played.subjects;
        let fates: HashMap<_, _> = subjects.iter().map(|it| (it.id, it.fate)).collect();
        let mut children: HashMap<Option<RuntimeId>, Vec<&Subject>> = HashMap::new();
        for subject in subjects {
            let name = self.name(subject);
            let entity = self.played.stand_ins.current(self.world, subject.entity);
            self.names.insert(entity, name);
            // What came or went together is listed together.
            let above = match subject.fate {
                Fate::Spawned { parent, .. } => {
                    parent.filter(|it| matches!(fates.get(it), Some(Fate::Spawned { .. })))
                }
                Fate::Despawned { parent } => {
                    parent.filter(|it| matches!(fates.get(it), Some(Fate::Despawned { .. })))
                }
                _ => None,
            };
            children.entry(above).or_default().push(subject);
        }
        for (above, siblings) in &mut children {
            siblings.sort_by_cached_key(|it| {
                let (rank, place) = match it.fate {
                    Fate::Spawned { place, .. } => (1, place),
                    Fate::Despawned { .. } => (2, 0),
                    _ => (0, 0),
                };
                let is_later = above.is_none() && !self.edited.contains(&(it.id, None));
                // The children of a new entity are made in the order of their rows.
                let name = (rank != 1 || above.is_none()).then(|| self.name(it));
                (is_later, rank, name, place, it.entity.index_u32())
            });
        }

        // Without recursion, as a game's hierarchy can be of any depth.
        let mut below = |id| children.remove(&id).unwrap_or_default().into_iter();
        let mut open = vec![(None, false, below(None))];
        while let Some((above, is_heading, rest)) = open.last_mut() {
            if let Some(subject) = rest.next() {
                let (index, is_heading) = self.add_entity(subject, *above);
                open.push((Some(index), is_heading, below(Some(subject.id))));
            } else {
                if let Some(index) = *above {
                    self.close(index, *is_heading);
                }
                open.pop();
            }
        }
    }

    fn name(&self, subject: &Subject) -> String {
        let part = subject.part::<Name>();
        let copied = part.and_then(|it| it.old.as_deref().or(it.new.as_deref()));
        let entity = subject.id.entity(self.world).unwrap_or(subject.entity);
        match (
            copied.and_then(|it| it.downcast_ref::<Name>()),
            &subject.hallmark,
        ) {
            (Some(name), _) if !name.is_empty() => name.to_string(),
            (_, Some(hallmark)) => format!("{} {}", hallmark.short_name, subject.entity),
            _ => describe(self.world, entity),
        }
    }

    /// Returns its row, and whether that is only a heading for what follows.
    fn add_entity(&mut self, subject: &Subject, above: Option<usize>) -> (usize, bool) {
        let restored = subject.id.entity(self.world).filter(|_| self.is_stopped);
        let is_gone = self.is_stopped && restored.is_none();
        let (kind, is_heading) = match subject.fate {
            Fate::Spawned { .. } => (ChangeKind::Spawned, restored.is_some()),
            Fate::Despawned { .. } => (ChangeKind::Despawned, is_gone),
            _ => (ChangeKind::Entity, true),
        };
        let id = subject.id;
        let mut row = Change::new(id.to_string(), kind, self.name(subject), Some(id));
        row.is_edited = self.edited.contains(&(id, None));
        row.obstacle = subject.is_scene.then_some("it is a whole scene");
        let index = self.push(row, above);
        let has_parts = kind == ChangeKind::Spawned || (kind == ChangeKind::Entity && !is_gone);
        if !has_parts || subject.is_scene {
            return (index, is_heading);
        }
        if let Fate::Reparented { from, to } = subject.fate {
            self.add_move(id, (from, to), restored, index);
        }
        let mut parts: Vec<_> = subject.parts.iter().collect();
        parts.sort_by_key(|part| {
            let name = part.sort.kind.as_ref().map_or("", ComponentType::full_name);
            let is_engine = name.starts_with("bevy_");
            let is_transform = is_engine && part.sort.short_name == "Transform";
            (!is_transform, is_engine, &part.sort.short_name)
        });
        for part in parts {
            self.add_component(subject, part, restored, index);
        }
        (index, is_heading)
    }

    fn add_move(
        &mut self,
        id: RuntimeId,
        (from, to): (Option<RuntimeId>, Option<RuntimeId>),
        restored: Option<Entity>,
        above: usize,
    ) {
        let ids = self.world.resource::<RuntimeIds>();
        let [from, to] = [from, to].map(|it| ids.bound_to(it?));
        if restored.is_none_or(|it| entities::parent(self.world, it) != to) {
            let kind = ChangeKind::Reparented;
            let mut row = Change::new(format!("{id}/ChildOf"), kind, "Parent".into(), Some(id));
            [row.old, row.new] = [from, to].map(|it| Some(Arc::new(it?) as Value));
            self.push(row, Some(above));
        }
    }

    fn add_component(
        &mut self,
        subject: &Subject,
        part: &Part,
        restored: Option<Entity>,
        above: usize,
    ) {
        let (world, sort) = (self.world, &*part.sort);
        let kind = match (part.was_there, part.is_there) {
            (true, true) => ChangeKind::Component,
            (false, true) => ChangeKind::Added,
            (true, false) => ChangeKind::Removed,
            (false, false) => return,
        };
        let live = sort.kind.as_ref().zip(restored);
        let is_there_again = live.map(|(kind, entity)| kind.contains(world, entity));
        // An entity that was kept without what cannot be kept has been told about.
        let was_kept = matches!(subject.fate, Fate::Spawned { .. }) && restored.is_some();
        let obstacle = obstacle(part, kind);
        if (kind != ChangeKind::Component && is_there_again == Some(part.is_there))
            || (was_kept && obstacle.is_some())
        {
            return;
        }
        let twins = (subject.parts.iter()).filter(|it| it.sort.short_name == sort.short_name);
        let name = match &sort.kind {
            Some(kind) if twins.count() > 1 => kind.full_name(),
            _ => &sort.short_name,
        };
        let id = subject.id;
        let mut row = Change::new(format!("{id}/{name}"), kind, name.to_owned(), Some(id));
        let follow = |value: &dyn Reflect| Some(self.played.stand_ins.follow(world, value)?.0);
        row.old = part.old.as_deref().and_then(follow);
        row.new = part.new.as_deref().and_then(follow);
        row.is_edited =
            (sort.kind.as_ref()).is_some_and(|it| self.edited.contains(&(id, Some(it.type_id()))));
        (row.component, row.obstacle) = (sort.kind.clone(), obstacle);
        match (row.old.take(), row.new.take()) {
            (Some(old), Some(new)) => {
                let live = live.and_then(|(kind, entity)| kind.get(world, entity));
                self.add_fields(row, (&*old, &*new), live.as_deref(), above);
            }
            values => {
                (row.old, row.new) = values;
                self.push(row, Some(above));
            }
        }
    }

    fn add_fields(
        &mut self,
        component: Change,
        (old, new): (&dyn Reflect, &dyn Reflect),
        live: Option<&dyn Reflect>,
        above: usize,
    ) {
        // Physics writes a resting body's transform back with its own rounding.
        let rounded = (old.downcast_ref().zip(new.downcast_ref()))
            .map(|(old, new)| without_rounding(*old, *new));
        let new = rounded.as_ref().map_or(new, |it| it as &dyn Reflect);
        let mut found = fields::differences(old.as_partial_reflect(), new.as_partial_reflect());
        found.retain(|(path, ..)| {
            !backstage_scene::reflection::is_runtime_only(new.as_partial_reflect(), path)
        });
        found.retain(|(path, _, new)| {
            let live = live.and_then(|it| it.reflect_path(path.as_str()).ok());
            live.is_none_or(|it| !backstage_scene::reflection::is_same(it, *new))
        });
        let types = self.world.resource::<AppTypeRegistry>().clone();
        let copy = |value| values::copy(value, &types.read()).map(Value::from);
        let index = self.push(component.clone(), Some(above));
        for (path, old, new) in found {
            let mut row = component.clone();
            (row.old, row.new) = (copy(old), copy(new));
            if row.new.is_none() {
                row.obstacle = Some(UNREADABLE);
            }
            if path.is_empty() {
                self.rows.pop();
                self.push(row, Some(above));
                return;
            }
            row.id = format!("{}/{path}", row.id);
            (row.kind, row.label) = (ChangeKind::Field, path);
            self.push(row, Some(index));
        }
        self.close(index, true);
    }
}

const UNREADABLE: &str = "its value cannot be read or copied";

fn obstacle(part: &Part, change: ChangeKind) -> Option<&'static str> {
    match &part.sort.kind {
        None => Some("it needs `#[derive(Reflect)]` and `#[reflect(Component)]`"),
        Some(_) if part.is_there && part.new.is_none() => Some(UNREADABLE),
        Some(kind) if change == ChangeKind::Added && !kind.is_insertable() => {
            Some("it needs `#[reflect(Component)]`")
        }
        Some(_) => None,
    }
}
