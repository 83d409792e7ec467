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
        let steps = self.current.done.iter().take(self.temporary_steps());
        steps.map(|it| &it.transaction)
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
        let settled = self
            .settled
            .iter()
            .map(|(transaction, sentences)| (transaction, &sentences[..]));
        let undoable = permanent
            .done
            .iter()
            .map(|it| (&it.transaction, &it.applied.unstored[..]));
        settled
            .chain(undoable)
            .filter(|(_, sentences)| !sentences.is_empty())
    }

    fn settle<'a>(&mut self, entries: impl IntoIterator<Item = &'a Entry>) {
        let unstored = entries
            .into_iter()
            .filter(|it| !it.applied.unstored.is_empty());
        self.settled
            .extend(unstored.map(|it| (it.transaction.clone(), it.applied.unstored.clone())));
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
            .settle(done.iter().filter(|it| it.applied.document().is_none()));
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
        history.settle(&dropped);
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
