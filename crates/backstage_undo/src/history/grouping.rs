//! Makes one step of several commits, or keeps them out of the history for a while.

use backstage_core::{action::ActionError, guard, marks::Marks, selection::Selection};
use bevy::prelude::*;

use super::History;
use crate::{Edit, Transaction, apply::Applied, documents, finish_gesture};

/// What has been committed since a group began.
#[derive(Default)]
pub(super) struct Group {
    applied: Applied,
    edits: Vec<Edit>,
    /// Whether it has a commit that Stop would take back, and one that it would leave.
    kinds: [bool; 2],
}

impl Group {
    pub fn add(&mut self, transaction: Transaction, applied: Applied) {
        self.kinds[usize::from(applied.outlives_play)] = true;
        self.edits.extend(transaction.edits);
        self.applied.append_commit(applied);
    }
}

fn gather<R>(
    world: &mut World,
    work: impl FnOnce(&mut World) -> Result<R, ActionError>,
) -> Result<(R, Group), ActionError> {
    History::end_trial(world);
    finish_gesture(world);
    documents::sync(world);
    let outlook: (Selection, Marks) = (
        world.resource::<Selection>().clone(),
        world.resource::<Marks>().clone(),
    );
    let outer = world.resource_mut::<History>().group.replace(default());
    let result = guard::contain(world, work).unwrap_or_else(|it| Err(ActionError::failed(it)));
    let group = std::mem::replace(&mut world.resource_mut::<History>().group, outer);
    let group = group.unwrap_or_default();
    match result {
        Ok(value) => Ok((value, group)),
        Err(error) => {
            group.applied.roll_back(world);
            world.insert_resource(outlook.0);
            world.insert_resource(outlook.1);
            Err(error)
        }
    }
}

impl History {
    /// Makes one step of all that `work` commits. If it fails, none of that has happened, and the
    /// selection and what can be redone are as they were.
    pub fn group<R>(
        world: &mut World,
        label: impl Into<String>,
        work: impl FnOnce(&mut World) -> Result<R, ActionError>,
    ) -> Result<R, ActionError> {
        let (value, group) = gather(world, |world| {
            let value = work(world)?;
            let history = world.resource::<Self>();
            match history.group.as_ref().map(|it| it.kinds) {
                Some([true, true]) if history.before_play.is_some() => Err(ActionError::failed(
                    "in a Play, one step cannot hold both edits that Stop takes back and edits to asset files, which stay; make them apart",
                )),
                _ => Ok(value),
            }
        })?;
        Self::push(world, Transaction::new(label, group.edits), group.applied);
        Ok(value)
    }

    /// The same within a Play, but no step is made and nothing is selected. The edits stand until
    /// [`Self::end_trial`], which any other edit, an undo, a rewind and the end of the Play begin with.
    pub fn begin_trial<R>(
        world: &mut World,
        work: impl FnOnce(&mut World) -> Result<R, ActionError>,
    ) -> Result<R, ActionError> {
        let selection = world.resource::<Selection>().clone();
        let (value, group) = gather(world, work)?;
        world.insert_resource(selection);
        world.resource_mut::<Self>().trial = Some(group.applied);
        Ok(value)
    }

    /// Whether the edits of [`Self::begin_trial`] still stand.
    pub fn has_trial(&self) -> bool {
        self.trial.is_some()
    }

    /// Takes back the edits of [`Self::begin_trial`].
    pub fn end_trial(world: &mut World) {
        let history = world.get_resource_mut::<Self>().filter(|it| it.has_trial());
        if let Some(applied) = history.and_then(|mut it| it.trial.take()) {
            applied.roll_back(world);
        }
    }
}
