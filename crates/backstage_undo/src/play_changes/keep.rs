//! Applies chosen changes to the stopped world, as one step.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use backstage_core::{
    entities::{self, describe},
    ids::{RuntimeId, RuntimeIds},
    notices::Notices,
};
use backstage_scene::ComponentType;
use backstage_scene::reflection::is_same;
use bevy::prelude::*;
use serde::Serialize;

use super::{
    ChangeList, StandIns,
    jobs::{self, Job, Work},
    played::Fate,
    target, was_kept_already,
};
use crate::{
    Documents, Edit, EditError, History, PlayEdits, Transaction, apply::Applied, documents,
    finish_gesture, limits,
};

/// How many refusals a notice spells out.
const MOST_TOLD: usize = 8;

/// What became of the chosen changes.
#[derive(Default, Serialize)]
pub(super) struct Outcome {
    pub kept: Vec<String>,
    /// Those that wait for Stop.
    pub chosen: Vec<String>,
    pub not_kept: Vec<Refusal>,
    /// A sentence for what is in the world now, but can be in no file.
    pub unsaved: BTreeSet<String>,
}

#[derive(Serialize)]
pub(super) struct Refusal {
    id: String,
    label: String,
    reason: String,
}

impl Outcome {
    fn refuse(&mut self, list: &ChangeList, row: usize, reason: impl ToString) {
        self.not_kept.push(Refusal {
            id: list.rows()[row].id.clone(),
            label: list.describe(row),
            reason: reason.to_string(),
        });
    }

    pub fn note_obstacles(&mut self, list: &ChangeList, chosen: &[bool]) {
        for (index, row) in list.rows().iter().enumerate() {
            if let Some(obstacle) = row.obstacle.filter(|_| chosen[index]) {
                self.refuse(list, index, obstacle);
            }
        }
    }

    pub fn complaint(&self) -> Option<String> {
        let lines = self.not_kept.iter().take(MOST_TOLD);
        let mut lines: Vec<_> = lines
            .map(|it| format!("Could not keep \"{}\": {}", it.label, it.reason))
            .collect();
        if self.not_kept.len() > MOST_TOLD {
            lines.push(format!("and {} more", self.not_kept.len() - MOST_TOLD));
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    pub fn tell(&self, world: &mut World) {
        let mut notices = world.resource_mut::<Notices>();
        if let Some(complaint) = self.complaint() {
            notices.warn(complaint);
        }
        if !self.unsaved.is_empty() {
            let lines: Vec<_> = self.unsaved.iter().take(MOST_TOLD).cloned().collect();
            notices.warn(format!(
                "Kept, but Save cannot hold all of it\n{}",
                lines.join("\n")
            ));
        }
    }
}

/// The list, in a world that is ready for edits.
pub(super) fn settled_list(world: &mut World) -> ChangeList {
    finish_gesture(world);
    documents::sync(world);
    ChangeList::of(world)
}

pub(super) fn keep_at_stop(world: &mut World, chosen: &BTreeMap<String, String>) {
    let list = settled_list(world);
    let mut outcome = keep(world, &list, list.covered(|id| chosen.contains_key(id)));
    let listed: HashSet<_> = list
        .rows()
        .iter()
        .flat_map(|it| it.covering_ids())
        .collect();
    for (id, label) in chosen.iter().filter(|it| !listed.contains(it.0.as_str())) {
        outcome.not_kept.push(Refusal {
            id: id.clone(),
            label: label.clone(),
            reason: "at Stop it did not differ from the checkpoint".into(),
        });
    }
    outcome.tell(world);
}

/// What cannot be kept at present stays in the list.
pub(super) fn keep(world: &mut World, list: &ChangeList, mut chosen: Vec<bool>) -> Outcome {
    jobs::complete(world, list, &mut chosen);
    let subjects = list.played.subjects.iter();
    let mut keeper = Keeper {
        list,
        moved: subjects
            .filter(|it| matches!(it.fate, Fate::Reparented { .. }))
            .map(|it| it.id)
            .collect(),
        made: HashSet::new(),
        applied: Applied::default(),
        edits: Vec::new(),
        waiting: Vec::new(),
        outcome: Outcome::default(),
    };
    keeper.outcome.note_obstacles(list, &chosen);
    // Not into a prefab that is open, which was no part of the Play.
    let scene = world.resource::<Documents>().active_scene();
    Documents::while_active(world, scene, |world| {
        keeper.run(world, jobs::plan(world, list, &chosen))
    });

    let Keeper {
        applied,
        edits,
        mut outcome,
        ..
    } = keeper;
    forget_edits_that_hold(world, &edits);
    outcome.unsaved.extend(applied.unstored.iter().cloned());
    History::push(world, Transaction::new("Keep play changes", edits), applied);
    outcome
}

/// An edit of the user's whose fields have been kept need not be asked about any more.
fn forget_edits_that_hold(world: &mut World, made: &[Edit]) {
    let touched: HashSet<_> = made.iter().filter_map(target).map(|it| it.0).collect();
    let mut waiting = std::mem::take(&mut world.resource_mut::<PlayEdits>().0);
    waiting.retain(|it| {
        let edits = &it.transaction.edits;
        let is_touched = edits
            .iter()
            .filter_map(target)
            .any(|it| touched.contains(&it.0));
        !(is_touched && edits.iter().all(|edit| holds(world, edit)))
    });
    world.resource_mut::<PlayEdits>().0 = waiting;
}

/// Whether the world is as an edit would leave it.
fn holds(world: &World, edit: &Edit) -> bool {
    let has = |entity: &RuntimeId, component, path: &str, value: &dyn Reflect| {
        let kind = ComponentType::by_id(world, component);
        let live = kind.and_then(|it| it.get(world, entity.entity(world)?));
        let field = live.as_deref().and_then(|it| it.reflect_path(path).ok());
        field.is_some_and(|it| is_same(it, value.as_partial_reflect()))
    };
    match edit {
        Edit::Set {
            entity,
            component,
            path,
            value,
        } => has(entity, *component, path, &**value),
        Edit::Insert {
            entity,
            component,
            value,
        } => has(entity, *component, "", &**value),
        // With an index it may have been about the order, which the list does not show.
        Edit::Reparent {
            entity,
            parent,
            index: None,
        } => (entity.entity(world)).is_some_and(|it| {
            entities::parent(world, it) == parent.and_then(|it| it.entity(world))
        }),
        _ => was_kept_already(world, edit),
    }
}

struct Keeper<'a> {
    list: &'a ChangeList,
    /// The entities that had another parent in the Play.
    moved: HashSet<RuntimeId>,
    /// Those that this step has spawned.
    made: HashSet<RuntimeId>,
    applied: Applied,
    edits: Vec<Edit>,
    /// The jobs for the next round.
    waiting: Vec<Job>,
    outcome: Outcome,
}

impl Keeper<'_> {
    /// One change may need another, as a reference needs its target. So those that fail are tried
    /// again for as long as others succeed.
    fn run(&mut self, world: &mut World, mut jobs: Vec<Job>) {
        loop {
            let (kept, mut failed) = (self.outcome.kept.len(), Vec::new());
            for job in jobs {
                match self.attempt(world, &job.work) {
                    Ok(()) => self.note_kept(job.row),
                    Err(error) => failed.push((job, error)),
                }
            }
            if self.outcome.kept.len() == kept {
                for (job, error) in failed {
                    self.outcome.refuse(self.list, job.row, error);
                }
                return;
            }
            jobs = std::mem::take(&mut self.waiting);
            jobs.extend(failed.into_iter().map(|(job, _)| job));
        }
    }

    fn note_kept(&mut self, row: usize) {
        self.outcome.kept.push(self.list.rows()[row].id.clone());
    }

    fn attempt(&mut self, world: &mut World, work: &Work) -> Result<(), EditError> {
        match work {
            Work::Redo(edit) => {
                let (applied, made) = edit.apply(world)?;
                self.applied.append(applied);
                self.edits.extend(made);
                let waiting = &mut world.resource_mut::<PlayEdits>().into_inner().0;
                waiting.retain(|it| it.number != edit.number);
                Ok(())
            }
            Work::Spawn {
                entity,
                parent,
                inserts,
            } => self.spawn(world, *entity, *parent, inserts),
            Work::Edits(edits) => {
                let edits = edits.iter().map(|it| followed(world, it));
                let mut edits: Vec<_> = edits.collect::<Result<_, _>>()?;
                // A component may have come along with one that requires it. A field is set in any
                // case, since its record may differ from its live value.
                edits.retain(|it| matches!(it, Edit::Set { .. }) || !holds(world, it));
                self.apply(world, edits)
            }
            Work::Despawn(id) => self.despawn(world, *id),
        }
    }

    fn apply(&mut self, world: &mut World, edits: Vec<Edit>) -> Result<(), EditError> {
        for edit in &edits {
            if let Edit::Spawn {
                parent: Some(parent),
                ..
            }
            | Edit::Reparent {
                parent: Some(parent),
                ..
            } = edit
                && parent.entity(world).is_none()
            {
                return Err(EditError::new(
                    "its parent does not exist after Stop; keep that too",
                ));
            }
        }
        self.applied.append(Applied::default().all(world, &edits)?);
        self.edits.extend(edits);
        Ok(())
    }

    fn spawn(
        &mut self,
        world: &mut World,
        entity: RuntimeId,
        parent: Option<RuntimeId>,
        inserts: &[(usize, Edit)],
    ) -> Result<(), EditError> {
        // One of the user's edits may have made it by now, and has then set its components.
        let mut later: Vec<_> = inserts.iter().collect();
        if entity.entity(world).is_none() {
            if let Some(twin) = self.made_by_hook(world, parent, inserts) {
                world.resource_mut::<RuntimeIds>().bind(entity, twin);
            } else {
                let mut components = Vec::new();
                later.retain(|(_, edit)| match followed(world, edit) {
                    Ok(Edit::Insert {
                        component, value, ..
                    }) if limits::check(world, None, &*value).is_ok() => {
                        components.push((component, value));
                        false
                    }
                    _ => true,
                });
                self.apply(
                    world,
                    vec![Edit::Spawn {
                        entity,
                        parent,
                        components,
                    }],
                )?;
            }
            self.made.insert(entity);
        }
        for (row, edit) in inserts {
            if later.iter().any(|it| it.0 == *row) {
                let work = Work::Edits(vec![edit.clone()]);
                self.waiting.push(Job { row: *row, work });
            } else {
                self.note_kept(*row);
            }
        }
        Ok(())
    }

    /// The child of this name that the game's hooks or observers have just given to a new parent,
    /// as they will whenever it is loaded.
    fn made_by_hook(
        &self,
        world: &World,
        parent: Option<RuntimeId>,
        inserts: &[(usize, Edit)],
    ) -> Option<Entity> {
        let parent = parent.filter(|it| self.made.contains(it))?.entity(world)?;
        let name = inserts.iter().find_map(|(_, edit)| match edit {
            Edit::Insert { value, .. } => value.downcast_ref::<Name>(),
            _ => None,
        });
        let ids = world.resource::<RuntimeIds>();
        (entities::children(world, parent).iter().copied())
            .find(|it| ids.get(*it).is_none() && world.get::<Name>(*it) == name)
    }

    fn despawn(&mut self, world: &mut World, id: RuntimeId) -> Result<(), EditError> {
        // It may have gone with its parent.
        let Some(entity) = id.entity(world) else {
            return Ok(());
        };
        let ids = world.resource::<RuntimeIds>();
        let has_moved = |it: &Entity| ids.get(*it).is_some_and(|it| self.moved.contains(&it));
        if let Some(survivor) = entities::tree(world, entity).into_iter().find(has_moved) {
            let who = describe(world, survivor);
            return Err(EditError::new(format!(
                "{who} outlived it, and would go with it; keep the new parent of {who} too"
            )));
        }
        self.apply(world, vec![Edit::Despawn { entity: id }])
    }
}

/// The list's values have been brought up to date already, except for what this step spawns.
fn followed(world: &World, edit: &Edit) -> Result<Edit, EditError> {
    let (edit, is_whole) = StandIns::default().rewrite(world, edit);
    is_whole.then_some(edit).ok_or_else(|| {
        EditError::new("it refers to an entity that does not exist after Stop; keep that too")
    })
}
