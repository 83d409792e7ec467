//! The steps of one stretch of time, and what they add up to.

use std::collections::VecDeque;

use backstage_core::action::Caller;
use bevy::prelude::*;

use super::{selecting::Outlook, weight};
use crate::{Edit, Transaction, apply::Applied};

/// What a step of the [`History`](crate::History) changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// The game's world or its files.
    Edit,
    /// Only what is selected.
    Selection,
    /// Which entities are hidden or locked.
    Marks,
}

pub(super) struct Entry {
    /// No other step of this process has it.
    pub number: u64,
    pub kind: StepKind,
    pub caller: Caller,
    pub transaction: Transaction,
    pub applied: Applied,
    /// What it changed of the selection and the marks, as they were on its other side.
    pub outlook: Outlook,
    /// The estimate of its memory, as of when it was last [weighed](Self::weighed).
    pub bytes: usize,
}

impl Entry {
    pub fn is_edit(&self) -> bool {
        self.kind == StepKind::Edit
    }

    /// Whether it has a say in which edits no file holds.
    fn bears_on_unstored(&self) -> bool {
        !self.applied.unstored.is_empty() || !self.applied.absorbed.is_empty()
    }

    /// Whether this step has put into a file all that an earlier one did to entities of the code.
    pub fn absorbs(&self, earlier: &Transaction) -> bool {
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

    pub fn weighed(mut self, world: &World) -> Self {
        self.bytes = size_of::<Self>()
            + self.outlook.bytes()
            + weight::of_transaction(world, &self.transaction)
            + weight::of_applied(world, &self.applied);
        self
    }

    /// Undoes it, or redoes it. An undone spawn holds what a done one does not, so it is weighed anew.
    pub fn flipped(mut self, world: &mut World) -> Self {
        if self.is_edit() {
            self.applied.flip(world);
        }
        self.outlook.swap(world);
        self.weighed(world)
    }
}

/// The steps that can be undone and redone. It keeps its sums, which are asked for in every frame.
#[derive(Default)]
pub(super) struct Timeline {
    done: VecDeque<Entry>,
    undone: Vec<Entry>,
    done_edits: usize,
    done_bearing_on_unstored: usize,
    bytes: usize,
    pub has_dropped: bool,
}

impl Timeline {
    /// Oldest first.
    pub fn done(&self) -> &VecDeque<Entry> {
        &self.done
    }

    /// The next to be redone is last.
    pub fn undone(&self) -> &[Entry] {
        &self.undone
    }

    pub fn done_edits(&self) -> usize {
        self.done_edits
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The done steps that made edits which no file holds, or put such edits into one.
    pub fn bearing_on_unstored(&self) -> impl Iterator<Item = &Entry> {
        let bearing = self.done.iter().filter(|it| it.bears_on_unstored());
        bearing.take(self.done_bearing_on_unstored)
    }

    pub fn push_done(&mut self, entry: Entry) {
        self.done_edits += usize::from(entry.is_edit());
        self.done_bearing_on_unstored += usize::from(entry.bears_on_unstored());
        self.bytes += entry.bytes;
        self.done.push_back(entry);
    }

    fn remove_done(&mut self, index: usize) -> Option<Entry> {
        let entry = self.done.remove(index)?;
        self.done_edits -= usize::from(entry.is_edit());
        self.done_bearing_on_unstored -= usize::from(entry.bears_on_unstored());
        self.bytes -= entry.bytes;
        Some(entry)
    }

    pub fn pop_done(&mut self) -> Option<Entry> {
        self.remove_done(self.done.len().checked_sub(1)?)
    }

    pub fn push_undone(&mut self, entry: Entry) {
        self.bytes += entry.bytes;
        self.undone.push(entry);
    }

    pub fn pop_undone(&mut self) -> Option<Entry> {
        self.undone.pop().inspect(|it| self.bytes -= it.bytes)
    }

    pub fn take_undone(&mut self) -> Vec<Entry> {
        std::iter::from_fn(|| self.pop_undone()).collect()
    }

    /// The done steps and the undone ones.
    pub fn into_parts(self) -> (VecDeque<Entry>, Vec<Entry>) {
        (self.done, self.undone)
    }

    /// Takes out the oldest steps until the rest fits, and returns them in order. The last edit and
    /// the last step stay whatever they weigh, and so does all that can be redone.
    pub fn trim(&mut self, most_bytes: usize) -> Vec<Entry> {
        let mut dropped = Vec::new();
        while self.bytes > most_bytes {
            let is_last_edit =
                self.done_edits == 1 && self.done.front().is_some_and(Entry::is_edit);
            let index = usize::from(is_last_edit);
            if index + 1 >= self.done.len() {
                break;
            }
            dropped.extend(self.remove_done(index));
            self.has_dropped = true;
        }
        dropped
    }
}
