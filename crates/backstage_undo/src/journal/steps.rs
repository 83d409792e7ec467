//! The steps that are in no scene's records, as calls of `entity.set` that another process can repeat.

use std::sync::Arc;

use backstage_core::entities::{EntityRef, ancestors, content};
use backstage_scene::RecordLink;
use bevy::{platform::collections::HashMap, prelude::*};

use super::entry::{Step, Steps};
use crate::{Documents, Edit, Origin, Transaction, Value, repeat};

/// How many entities one call tells from their namesakes. Each takes a search of the whole world.
const SEARCHES: usize = 16;

/// What the journal holds of a list of steps.
#[derive(Default)]
pub(super) struct KnownSteps(Vec<(Step, Option<Value>)>);

/// Whether the records hold what a step did to their entities.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Permanent,
    Played,
}

/// Tells a step from others with its label: a copy of a transaction shares its values.
fn first_value(transaction: &Transaction) -> Option<&Value> {
    transaction.edits.iter().find_map(|edit| match edit {
        Edit::Set { value, .. } => Some(value),
        _ => None,
    })
}

impl KnownSteps {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The whole list, for a new journal.
    pub fn all(&self) -> Option<Steps> {
        let add = self.0.iter().map(|(step, _)| step.clone()).collect();
        (!self.is_empty()).then_some(Steps { keep: 0, add })
    }

    /// What has changed since the last call, if anything has.
    pub fn catch_up<'a>(
        &mut self,
        world: &World,
        kind: Kind,
        steps: impl Iterator<Item = &'a Transaction>,
    ) -> Option<Steps> {
        let mut steps = steps.peekable();
        let is_next = |(known, value): &&(Step, Option<Value>)| {
            let address = |it: Option<&Value>| it.map(|it| Arc::as_ptr(it).cast::<()>());
            let is_same = |it: &&Transaction| {
                it.label == known.label && address(first_value(it)) == address(value.as_ref())
            };
            steps.next_if(is_same).is_some()
        };
        let keep = self.0.iter().take_while(is_next).count();
        let new: Vec<_> = steps.collect();
        if keep == self.0.len() && new.is_empty() {
            return None;
        }
        let names = name_targets(world, &new);
        let add: Vec<_> = (new.iter())
            .map(|it| describe(world, kind, &names, it))
            .collect();
        let values = new.iter().map(|it| first_value(it).cloned());
        self.0.truncate(keep);
        self.0.extend(add.iter().cloned().zip(values));
        Some(Steps { keep, add })
    }
}

fn target(world: &World, edit: &Edit) -> Option<Entity> {
    match edit {
        Edit::Set { entity, .. } => entity.entity(world),
        _ => None,
    }
}

/// A name that holds in another process for each entity whose fields the steps set, if it has one.
fn name_targets(world: &World, steps: &[&Transaction]) -> HashMap<Entity, EntityRef> {
    let (mut names, mut by_name) = (HashMap::new(), HashMap::<Entity, &str>::new());
    let edits = steps.iter().flat_map(|it| &it.edits);
    for entity in edits.filter_map(|it| target(world, it)) {
        if let Origin::Record(document) = Origin::of(world, entity) {
            // A record that was made in the Play will not be there.
            let text = world.resource::<Documents>()[document].permanent().0;
            let id = world.get::<RecordLink>(entity).map(RecordLink::id);
            let id = id.filter(|it| text.contains(it));
            names.extend(id.map(|it| (entity, EntityRef::Text(it.to_owned()))));
        } else if let Some(name) = world.get::<Name>(entity) {
            by_name.insert(entity, name.as_str());
        }
    }
    if by_name.is_empty() {
        return names;
    }
    // One pass for all, since a drag can move thousands.
    let mut bearers: HashMap<&str, usize> = by_name.values().map(|it| (*it, 0)).collect();
    for name in content(world).filter_map(|it| world.get::<Name>(it)) {
        if let Some(count) = bearers.get_mut(name.as_str()) {
            *count += 1;
        }
    }
    let mut searches = 0..SEARCHES;
    for (entity, name) in by_name {
        let found = if bearers.get(name) == Some(&1) && !name.is_empty() {
            let above = ancestors(world, entity).map_while(|it| world.get::<Name>(it));
            let above = above.take_while(|it| !it.is_empty());
            let path = above.fold(name.to_owned(), |below, it| format!("{it}/{below}"));
            Some(EntityRef::Text(path))
        } else {
            (searches.next()).and_then(|_| EntityRef::lasting(world, entity))
        };
        names.extend(found.map(|it| (entity, it)));
    }
    names
}

fn describe(
    world: &World,
    kind: Kind,
    names: &HashMap<Entity, EntityRef>,
    transaction: &Transaction,
) -> Step {
    let is_in_record = |edit: &&Edit| {
        let origin = target(world, edit).map(|it| Origin::of(world, it));
        kind == Kind::Permanent && matches!(origin, Some(Origin::Record(_)))
    };
    let edits = transaction.edits.iter().filter(|it| !is_in_record(it));
    let sets: Vec<_> = edits
        .map(|edit| {
            let mut set = repeat::parameters(world, edit, |it| names.get(&it).cloned())?;
            // A copy of a scene has the same ids.
            if let Origin::Record(document) = Origin::of(world, target(world, edit)?)
                && let Some(path) = world.resource::<Documents>()[document].path()
            {
                set["scene"] = path.into();
            }
            Some(set.to_string())
        })
        .collect();
    Step {
        label: transaction.label.clone(),
        // With none, it is listed for a value that a record could not hold.
        complete: !sets.is_empty() && sets.iter().all(Option::is_some),
        sets: sets.into_iter().flatten().collect(),
    }
}
