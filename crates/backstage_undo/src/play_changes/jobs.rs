//! Turns chosen rows into the edits that keep them.

use std::{any::TypeId, cmp::Reverse, collections::HashMap};

use backstage_core::ids::RuntimeId;
use bevy::prelude::*;

use super::{
    Change, ChangeKind, ChangeList,
    list::EDIT_PREFIX,
    played::{Fate, Subject},
};
use crate::{Edit, PlayEdits, play_edits::PlayEdit};

/// The keeping of one row, which succeeds or fails by itself.
pub(super) struct Job {
    pub row: usize,
    pub work: Work,
}

pub(super) enum Work {
    Redo(PlayEdit),
    /// An entity and its components, each with its row.
    Spawn {
        entity: RuntimeId,
        parent: Option<RuntimeId>,
        inserts: Vec<(usize, Edit)>,
    },
    Edits(Vec<Edit>),
    Despawn(RuntimeId),
}

/// Adds what a chosen part of a new entity cannot do without: that entity with its name and place,
/// and the new entities above it with all of their components.
pub(super) fn complete(world: &World, list: &ChangeList, chosen: &mut [bool]) {
    let rows = list.rows();
    // Backwards, so that each row has heard from all below it.
    let (mut has_part, mut has_child) = (vec![false; rows.len()], vec![false; rows.len()]);
    for (index, row) in rows.iter().enumerate().rev() {
        let is_missing = row.kind == ChangeKind::Spawned
            && row.entity.is_some_and(|it| it.entity(world).is_none());
        if is_missing && (has_part[index] || has_child[index]) {
            chosen[index] = true;
            let own = row
                .below
                .clone()
                .take_while(|it| rows[*it].entity == row.entity);
            for part in own {
                chosen[part] |= !has_part[index] || rank(&rows[part]) < BASICS.len();
            }
        }
        match row.part_of.filter(|_| chosen[index]) {
            Some(above) if row.kind == ChangeKind::Spawned => has_child[above] = true,
            Some(above) => has_part[above] = true,
            None => {}
        }
    }
}

/// These go onto a new entity first, since a game's hooks and observers tend to look for them.
const BASICS: [TypeId; 3] = [
    TypeId::of::<Name>(),
    TypeId::of::<Transform>(),
    TypeId::of::<Visibility>(),
];

fn rank(row: &Change) -> usize {
    let id = row.component.as_ref().map(|it| it.type_id());
    (BASICS.iter().position(|it| Some(*it) == id)).unwrap_or(BASICS.len())
}

/// A component has more requirements than any that it requires.
fn requirements(world: &World, row: &Change) -> usize {
    let id = (row.component.as_ref()).and_then(|it| world.components().get_valid_id(it.type_id()));
    let info = id.and_then(|it| world.components().get_info(it));
    info.map_or(0, |it| it.required_components().iter_ids().count())
}

/// The jobs for the chosen rows, in the order in which they are best done.
pub(super) fn plan(world: &World, list: &ChangeList, chosen: &[bool]) -> Vec<Job> {
    let rows = list.rows();
    let subjects: HashMap<_, _> = list.played.subjects.iter().map(|it| (it.id, it)).collect();
    let edits: HashMap<_, _> = (world.resource::<PlayEdits>().0.iter())
        .map(|it| (format!("{EDIT_PREFIX}{}", it.number), it))
        .collect();
    let is_wanted = |index: &usize| chosen[*index] && rows[*index].obstacle.is_none();
    let job = |index: usize| {
        let row = &rows[index];
        let Some(entity) = row.entity else {
            return Some(Work::Redo((*edits.get(&row.id)?).clone()));
        };
        let subject = subjects.get(&entity)?;
        let exists = entity.entity(world).is_some();
        match (row.kind, subject.fate) {
            (ChangeKind::Spawned, Fate::Spawned { parent, .. }) if !exists => {
                let own = row
                    .below
                    .clone()
                    .take_while(|it| rows[*it].entity == row.entity);
                let mut own: Vec<_> = own.filter(is_wanted).collect();
                own.sort_by_key(|it| (rank(&rows[*it]), Reverse(requirements(world, &rows[*it]))));
                let insert = |it: usize| Some((it, component_edit(&rows[it])?));
                Some(Work::Spawn {
                    entity,
                    parent,
                    inserts: own.into_iter().filter_map(insert).collect(),
                })
            }
            (_, Fate::Spawned { .. }) if !exists => None,
            (ChangeKind::Despawned, _) => Some(Work::Despawn(entity)),
            (ChangeKind::Reparented, Fate::Reparented { to, .. }) => {
                Some(Work::Edits(reparenting(subject, to)))
            }
            _ => Some(Work::Edits(vec![component_edit(row)?])),
        }
    };
    let mut jobs: Vec<_> = ((0..rows.len()).filter(is_wanted))
        .filter_map(|row| {
            Some(Job {
                row,
                work: job(row)?,
            })
        })
        .collect();
    jobs.sort_by_cached_key(|job| {
        let row = &rows[job.row];
        match row.kind {
            ChangeKind::Edit => (0, Reverse(0)),
            ChangeKind::Spawned => (1, Reverse(0)),
            ChangeKind::Reparented => (2, Reverse(0)),
            ChangeKind::Added | ChangeKind::Removed => (3, Reverse(requirements(world, row))),
            ChangeKind::Despawned => (5, Reverse(0)),
            _ => (4, Reverse(0)),
        }
    });
    jobs
}

fn reparenting(subject: &Subject, parent: Option<RuntimeId>) -> Vec<Edit> {
    let (entity, index) = (subject.id, None);
    let part = subject.part::<Transform>().filter(|it| it.was_there);
    let place = part.and_then(|it| it.new.as_deref()?.downcast_ref::<Transform>());
    let place = place.map(|it| Edit::set::<Transform>(entity, "", *it));
    let edit = Edit::Reparent {
        entity,
        parent,
        index,
    };
    [edit].into_iter().chain(place).collect()
}

fn component_edit(row: &Change) -> Option<Edit> {
    let (entity, component) = (row.entity?, row.component.as_ref()?.type_id());
    Some(match row.kind {
        ChangeKind::Removed => Edit::Remove { entity, component },
        ChangeKind::Added => Edit::Insert {
            entity,
            component,
            value: row.new.clone()?,
        },
        kind => Edit::Set {
            entity,
            component,
            path: if kind == ChangeKind::Field {
                row.label.clone()
            } else {
                String::new()
            },
            value: row.new.clone()?,
        },
    })
}
