//! Undo and redo.

use std::collections::VecDeque;

use backstage_core::state::Mode;
use bevy::prelude::*;

use crate::{
    DocumentId, Edit, EditError, Transaction, apply::Applied, documents, finish_gesture, journal,
};

/// How many steps can be undone.
const DEPTH: usize = 1000;

struct Entry {
    /// No other step of this process has it.
    number: u64,
    transaction: Transaction,
    applied: Applied,
}

impl Entry {
    /// Whether this step has put into a file all that an earlier one did to entities of the code.
    fn absorbs(&self, earlier: &Transaction) -> bool {
        let absorbed = &self.applied.absorbed;
        !absorbed.is_empty()
            && earlier.edits.iter().all(|edit| match edit {
                Edit::Set { entity, .. }
                | Edit::Insert { entity, .. }
                | Edit::Remove { entity, .. } => absorbed.contains_key(entity),
                Edit::Reparent { entity, .. } => absorbed.get(entity) == Some(&true),
                _ => false,
            })
    }
}

/// The steps that can be undone and redone in one stretch of time.
#[derive(Default)]
struct Timeline {
    done: VecDeque<Entry>,
    undone: Vec<Entry>,
}

/// What the user has done, and has undone.
///
/// A Play has a history of its own. The one from before it is set aside, and returns at Stop.
#[derive(Resource, Default)]
pub struct History {
    current: Timeline,
    before_play: Option<Timeline>,
    /// Steps that can no longer be undone, but whose edits are still in the world and in no file.
    settled: Vec<(Transaction, Vec<String>)>,
    last_number: u64,
}

impl History {
    /// The label of the step that Undo would take back.
    pub fn undo_label(&self) -> Option<&str> {
        Some(&self.current.done.back()?.transaction.label)
    }

    /// The label of the step that Redo would repeat.
    pub fn redo_label(&self) -> Option<&str> {
        Some(&self.current.undone.last()?.transaction.label)
    }

    /// How many steps can be undone.
    pub fn steps(&self) -> usize {
        self.current.done.len()
    }

    /// How many of them were made in this Play, and would go at Stop.
    pub fn temporary_steps(&self) -> usize {
        self.before_play.as_ref().map_or(0, |_| self.steps())
    }

    /// Those steps, oldest first.
    pub(crate) fn temporary_transactions(&self) -> impl Iterator<Item = &Transaction> {
        self.temporary().map(|(_, transaction)| transaction)
    }

    /// A sentence for each permanent edit that no file can hold. Some may repeat.
    pub fn unstored(&self) -> impl Iterator<Item = &str> {
        self.unstored_steps()
            .flat_map(|(_, sentences)| sentences)
            .map(String::as_str)
    }

    /// The permanent steps with such edits, oldest first.
    pub(crate) fn unstored_steps(&self) -> impl Iterator<Item = (&Transaction, &[String])> {
        let permanent = self.before_play.as_ref().unwrap_or(&self.current);
        let absorbing = permanent
            .done
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.applied.absorbed.is_empty());
        let absorbing: Vec<_> = absorbing.collect();
        let settled = self
            .settled
            .iter()
            .map(|(transaction, sentences)| (0, transaction, &sentences[..]));
        let undoable = permanent.done.iter().enumerate();
        settled
            .chain(
                undoable.map(|(index, it)| (index + 1, &it.transaction, &it.applied.unstored[..])),
            )
            .filter(move |(next, transaction, sentences)| {
                let mut later = absorbing.iter().filter(|(index, _)| index >= next);
                !sentences.is_empty() && !later.any(|(_, it)| it.absorbs(transaction))
            })
            .map(|(_, transaction, sentences)| (transaction, sentences))
    }

    /// Takes note of steps that can no longer be undone. The edits of those that `stay` go on.
    fn settle<'a>(
        &mut self,
        entries: impl IntoIterator<Item = &'a Entry>,
        stays: impl Fn(&Entry) -> bool,
    ) {
        for entry in entries {
            self.settled
                .retain(|(transaction, _)| !entry.absorbs(transaction));
            if stays(entry) && !entry.applied.unstored.is_empty() {
                self.settled
                    .push((entry.transaction.clone(), entry.applied.unstored.clone()));
            }
        }
    }

    /// Drops the steps of a document that is being closed, and those that only undo through them.
    pub(crate) fn forget_document(world: &mut World, id: DocumentId) {
        let mut history = world.resource_mut::<Self>();
        let Timeline { done, undone } = std::mem::take(&mut history.current);
        let touches = |entry: &Entry| entry.applied.documents().any(|it| it == id);
        let is_shared =
            |entry: &Entry| touches(entry) && entry.applied.documents().any(|it| it != id);
        let first_kept = done.iter().rposition(is_shared).map_or(0, |it| it + 1);
        let mut dropped = Vec::new();
        for (index, entry) in done.into_iter().enumerate() {
            match index < first_kept || touches(&entry) {
                true => dropped.push(entry),
                false => history.current.done.push_back(entry),
            }
        }
        history.settle(&dropped, |it| !touches(it));
        forget(world, dropped.into_iter().chain(undone));
    }

    /// Takes back the last step for good, as when what had to follow it has failed.
    pub(crate) fn retract(world: &mut World) {
        if let Some(entry) = world.resource_mut::<Self>().current.done.pop_back() {
            entry.applied.roll_back(world);
        }
    }

    pub(crate) fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    /// The steps made in this Play, oldest first, each with its number.
    pub(crate) fn temporary(&self) -> impl Iterator<Item = (u64, &Transaction)> {
        let steps = self.current.done.iter().take(self.temporary_steps());
        steps.map(|it| (it.number, &it.transaction))
    }

    /// The edits that stand in the world, as far as they are remembered, oldest first.
    pub(crate) fn edits(&self) -> impl Iterator<Item = &Edit> {
        let timelines = self.before_play.iter().chain([&self.current]);
        let undoable = timelines.flat_map(|it| &it.done).map(|it| &it.transaction);
        let settled = self.settled.iter().map(|(transaction, _)| transaction);
        settled.chain(undoable).flat_map(|it| &it.edits)
    }

    pub(crate) fn begin_play(&mut self) {
        self.before_play = Some(std::mem::take(&mut self.current));
    }

    /// Goes back to the history from before the Play, and returns what was done in it, and where.
    ///
    /// Stop has already put the world right, deleted entities included, so nothing is undone.
    pub(crate) fn stop_play(&mut self) -> Vec<(u64, Transaction, Option<DocumentId>)> {
        let before = self.before_play.take().unwrap_or_default();
        let played = std::mem::replace(&mut self.current, before);
        played
            .done
            .into_iter()
            .map(|entry| (entry.number, entry.transaction, entry.applied.document()))
            .collect()
    }

    /// Makes what was done in the Play permanent.
    pub(crate) fn keep_play(world: &mut World) {
        let mut history = world.resource_mut::<Self>();
        let Some(mut before) = history.before_play.take() else {
            return;
        };
        before.done.append(&mut history.current.done);
        history.current.done = before.done;
        forget(world, before.undone);
    }

    pub(crate) fn clear(world: &mut World) {
        let Timeline { done, undone } = std::mem::take(&mut world.resource_mut::<Self>().current);
        // What was done to a scene goes with it, but the entities of the code stay as they were edited.
        world
            .resource_mut::<Self>()
            .settle(&done, |it| it.applied.document().is_none());
        forget(world, done.into_iter().chain(undone));
    }

    pub(crate) fn undo(world: &mut World) {
        finish_gesture(world);
        documents::sync(world);
        if let Some(mut entry) = world.resource_mut::<Self>().current.done.pop_back() {
            entry.applied.flip(world);
            world.resource_mut::<Self>().current.undone.push(entry);
            journal::note(world);
        }
    }

    pub(crate) fn redo(world: &mut World) {
        finish_gesture(world);
        documents::sync(world);
        if let Some(mut entry) = world.resource_mut::<Self>().current.undone.pop() {
            entry.applied.flip(world);
            world.resource_mut::<Self>().current.done.push_back(entry);
            journal::note(world);
        }
    }

    pub(crate) fn push(world: &mut World, transaction: Transaction, applied: Applied) {
        if applied.is_empty() {
            return;
        }
        applied.propagate(world);
        // Stop may need any entity that an old step holds, so a Play lets go of none.
        let depth = if Mode::of(world).has_checkpoint {
            usize::MAX
        } else {
            DEPTH
        };
        let mut history = world.resource_mut::<Self>();
        let number = history.next_number();
        let done = &mut history.current.done;
        done.push_back(Entry {
            number,
            transaction,
            applied,
        });
        let mut dropped: Vec<_> = done.drain(..done.len().saturating_sub(depth)).collect();
        history.settle(&dropped, |_| true);
        dropped.append(&mut history.current.undone);
        forget(world, dropped);
        journal::note(world);
    }
}

fn forget(world: &mut World, entries: impl IntoIterator<Item = Entry>) {
    for entry in entries {
        entry.applied.forget(world);
    }
}

/// Applies a transaction as one step of the history. If one edit fails, none has happened.
///
/// A transaction that changes nothing leaves no step.
pub fn commit(world: &mut World, transaction: Transaction) -> Result<(), EditError> {
    finish_gesture(world);
    documents::sync(world);
    let applied = Applied::default().all(world, &transaction.edits)?;
    History::push(world, transaction, applied);
    Ok(())
}

/// Does work on files that no [`Edit`] describes, as one step. It could not be repeated after a
/// Stop, so it is not for a Play.
pub(crate) fn commit_work(
    world: &mut World,
    label: String,
    work: impl FnOnce(&mut Applied, &mut World) -> Result<(), EditError>,
) -> Result<(), EditError> {
    finish_gesture(world);
    documents::sync(world);
    let applied = Applied::default().attempt(world, work)?;
    History::push(world, Transaction::new(label, []), applied);
    Ok(())
}
