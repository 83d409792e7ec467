//! Undo and redo.

mod actions;
mod grouping;
mod playing;
mod rewinding;
mod selecting;
mod timeline;
mod unstored;
mod weight;

use std::collections::HashSet;

use backstage_core::{
    action::{ActionError, Caller},
    guard::is_in_action,
    state::Mode,
};
use bevy::prelude::*;

pub(crate) use playing::Whereabouts;
pub(crate) use selecting::{close_edit, overlook_selection};
pub use selecting::{note_selection, set_stroke};
pub use timeline::StepKind;
use timeline::{Entry, Timeline};

use crate::{
    DocumentId, Edit, EditError, Transaction, apply::Applied, documents, finish_gesture,
    gesture::Gesture, journal,
};

/// What the user has done, and has undone.
///
/// Beside edits, its steps are changes of the selection and of what is hidden or locked. A Play has
/// a history of its own. The one from before it is set aside, and returns at Stop.
#[derive(Resource, Default)]
pub struct History {
    current: Timeline,
    before_play: Option<Timeline>,
    /// Steps that can no longer be undone, but whose edits are still in the world and in no file.
    settled: Vec<(Transaction, Vec<String>)>,
    /// The numbers of the steps that a rewind has taken back in this Play.
    rewound: HashSet<u64>,
    /// Those that the user has undone in it, and not redone.
    withdrawn: HashSet<u64>,
    group: Option<grouping::Group>,
    trial: Option<Applied>,
    last_number: u64,
    limit_bytes: Option<usize>,
}

/// A step, as the [`History`] lists it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HistoryStep<'a> {
    /// What the user did.
    pub label: &'a str,
    /// What it changed.
    pub kind: StepKind,
    /// An estimate of the memory that it keeps alive.
    pub bytes: usize,
    /// Who made it.
    pub caller: Caller,
}

impl History {
    /// The memory that the steps may take, unless the user has chosen otherwise.
    pub const DEFAULT_LIMIT_BYTES: usize = 256 << 20;

    /// The label of the step that Undo would take back.
    pub fn undo_label(&self) -> Option<&str> {
        Some(&self.current.done().back()?.transaction.label)
    }

    /// The label of the step that Redo would repeat.
    pub fn redo_label(&self) -> Option<&str> {
        Some(&self.current.undone().last()?.transaction.label)
    }

    pub(crate) fn last_edit_label(&self) -> Option<&str> {
        let last = self.current.done().iter().rfind(|it| it.is_edit())?;
        Some(&last.transaction.label)
    }

    /// Every step, oldest first: those that are done, and then those that can be redone.
    pub fn list(&self) -> impl Iterator<Item = HistoryStep<'_>> {
        let undone = self.current.undone().iter().rev();
        (self.current.done().iter().chain(undone)).map(|it| HistoryStep {
            label: &it.transaction.label,
            kind: it.kind,
            bytes: it.bytes,
            caller: it.caller,
        })
    }

    /// How many steps of the [list](Self::list) are done.
    pub fn position(&self) -> usize {
        self.current.done().len()
    }

    /// Whether older steps than those listed were dropped: to save memory, or since one of them
    /// had also changed a file that is now closed.
    pub fn has_dropped_steps(&self) -> bool {
        self.current.has_dropped
    }

    /// An estimate of the memory that all steps keep alive.
    pub fn bytes(&self) -> usize {
        self.current.bytes() + self.before_play.as_ref().map_or(0, Timeline::bytes)
    }

    /// The memory beyond which the oldest steps are dropped.
    pub fn limit_bytes(&self) -> usize {
        self.limit_bytes.unwrap_or(Self::DEFAULT_LIMIT_BYTES)
    }

    /// Sets that limit, and drops the steps that no longer fit. The last edit always stays.
    pub fn set_limit(world: &mut World, bytes: usize) {
        world.resource_mut::<Self>().limit_bytes = Some(bytes);
        Self::trim(world);
    }

    /// How many edits can be undone. Steps that only select, hide or lock do not count.
    pub fn steps(&self) -> usize {
        self.current.done_edits()
    }

    /// Drops the steps of a document that is being closed, and those that only undo through them.
    pub(crate) fn forget_document(world: &mut World, id: DocumentId) {
        let mut history = world.resource_mut::<Self>();
        let had_dropped = history.current.has_dropped;
        let (done, undone) = std::mem::take(&mut history.current).into_parts();
        let touches = |entry: &Entry| entry.applied.documents().any(|it| it == id);
        let is_shared =
            |entry: &Entry| touches(entry) && entry.applied.documents().any(|it| it != id);
        let first_kept = done.iter().rposition(is_shared).map_or(0, |it| it + 1);
        history.current.has_dropped = had_dropped || first_kept > 0;
        let mut dropped = Vec::new();
        for (index, entry) in done.into_iter().enumerate() {
            match index < first_kept || touches(&entry) {
                true => dropped.push(entry),
                false => history.current.push_done(entry),
            }
        }
        history.settle_without_scenes(&mut dropped);
        forget(world, dropped.into_iter().chain(undone));
    }

    /// Takes back the last step for good, as when what had to follow it has failed.
    pub(crate) fn retract(world: &mut World) {
        if let Some(entry) = world.resource_mut::<Self>().current.pop_done() {
            entry.applied.roll_back(world);
        }
    }

    /// Says so if undoing down to a position would take back an edit that no remote client made.
    pub fn risk_of_undoing(world: &World, position: usize) -> Option<&'static str> {
        let mut undone = world
            .resource::<Self>()
            .current
            .done()
            .iter()
            .skip(position);
        let is_users = undone.any(|it| it.is_edit() && it.caller == Caller::Local);
        (is_users || world.resource::<Gesture>().is_under_way())
            .then_some("takes back an edit that the user made")
    }

    pub(crate) fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    /// The edits that stand in the world, as far as they are remembered, oldest first.
    pub(crate) fn edits(&self) -> impl Iterator<Item = &Edit> {
        let timelines = self.before_play.iter().chain([&self.current]);
        let undoable = timelines.flat_map(Timeline::done).map(|it| &it.transaction);
        let settled = self.settled.iter().map(|(transaction, _)| transaction);
        settled.chain(undoable).flat_map(|it| &it.edits)
    }

    pub(crate) fn clear(world: &mut World) {
        let mut history = world.resource_mut::<Self>();
        let (mut done, undone) = std::mem::take(&mut history.current).into_parts();
        history.settle_without_scenes(done.make_contiguous());
        forget(world, done.into_iter().chain(undone));
        overlook_selection(world);
    }

    pub(crate) fn undo(world: &mut World) -> Result<(), ActionError> {
        let undone = Self::flip(
            world,
            Timeline::pop_done,
            Timeline::push_undone,
            Timeline::push_done,
        )?;
        let history = world.resource_mut::<Self>().into_inner();
        (history.withdrawn).extend(undone.filter(|_| history.before_play.is_some()));
        Ok(())
    }

    pub(crate) fn redo(world: &mut World) -> Result<(), ActionError> {
        let redone = Self::flip(
            world,
            Timeline::pop_undone,
            Timeline::push_done,
            Timeline::push_undone,
        )?;
        if let Some(number) = redone {
            world.resource_mut::<Self>().withdrawn.remove(&number);
        }
        if !world.resource::<Self>().rewound.is_empty() {
            Self::revive_roots(world);
        }
        Ok(())
    }

    /// Returns the number of the step, if there was one.
    fn flip(
        world: &mut World,
        take: fn(&mut Timeline) -> Option<Entry>,
        put: fn(&mut Timeline, Entry),
        put_back: fn(&mut Timeline, Entry),
    ) -> Result<Option<u64>, ActionError> {
        Self::end_trial(world);
        finish_gesture(world);
        note_selection(world);
        documents::sync(world);
        let Some(mut entry) = take(&mut world.resource_mut::<Self>().current) else {
            return Ok(None);
        };
        // The steps beyond it hold the paths of its other side, so there is no way past it.
        if let Err(error) = entry.applied.flip_files(world) {
            put_back(&mut world.resource_mut::<Self>().current, entry);
            return Err(error);
        }
        let (number, entry) = (entry.number, entry.flipped(world));
        put(&mut world.resource_mut::<Self>().current, entry);
        selecting::accept(world);
        journal::note(world);
        Ok(Some(number))
    }

    pub(crate) fn push(world: &mut World, transaction: Transaction, mut applied: Applied) {
        if applied.is_empty() {
            return;
        }
        applied.propagate(world);
        applied.outlives_play = applied.is_on_asset_files(world);
        if let Some(group) = &mut world.resource_mut::<Self>().group {
            return group.add(transaction, applied);
        }
        if applied.document().is_none() {
            applied.beside_files = Vec::new();
        }
        // All that one action selects is part of its edit, also what it selects beforehand.
        if !is_in_action(world) {
            note_selection(world);
        }
        let number = world.resource_mut::<Self>().next_number();
        let entry = Entry {
            number,
            kind: StepKind::Edit,
            caller: Caller::of(world),
            transaction,
            applied,
            outlook: default(),
            bytes: 0,
        };
        let entry = entry.weighed(world);
        let history = world.resource_mut::<Self>().into_inner();
        // This one builds on all that stands, and what was undone goes for good.
        history.withdrawn.clear();
        let timeline = &mut history.current;
        timeline.push_done(entry);
        let undone = timeline.take_undone();
        forget(world, undone);
        world.resource_mut::<selecting::Watch>().open_edit = Some(number);
        Self::trim(world);
        journal::note(world);
    }

    fn trim(world: &mut World) {
        // Stop may need any entity that an old step holds, so a Play lets go of none.
        if Mode::of(world).has_checkpoint {
            return;
        }
        let mut history = world.resource_mut::<Self>();
        let limit = history.limit_bytes();
        let dropped = history.current.trim(limit);
        history.settle(&dropped);
        forget(world, dropped);
    }
}

fn forget(world: &mut World, entries: impl IntoIterator<Item = Entry>) {
    for entry in entries {
        entry.applied.forget(world);
    }
}

/// Applies a transaction as one step of the history. If one edit fails, none has happened.
///
/// A transaction that changes nothing leaves no step. In a Play, its edits to asset files are a
/// step of their own, since Stop leaves those standing.
pub fn commit(world: &mut World, transaction: Transaction) -> Result<(), EditError> {
    History::end_trial(world);
    finish_gesture(world);
    crate::diversion::pass(world, transaction, |world, mut transaction| {
        documents::sync(world);
        let lasting = playing::take_lasting(world, &mut transaction);
        let applied = Applied::default().all(world, &transaction.edits)?;
        let on_files = match Applied::default().all(world, &lasting.edits) {
            Ok(on_files) => on_files,
            Err(error) => {
                applied.roll_back(world);
                return Err(error);
            }
        };
        History::push(world, transaction, applied);
        History::push(world, lasting, on_files);
        Ok(())
    })
}

/// Does work on files that no [`Edit`] describes, as one step. It could not be repeated after a
/// Stop, so it is not for a Play.
pub(crate) fn commit_work(
    world: &mut World,
    label: String,
    work: impl FnOnce(&mut Applied, &mut World) -> Result<(), EditError>,
) -> Result<(), EditError> {
    History::end_trial(world);
    finish_gesture(world);
    documents::sync(world);
    let applied = Applied::default().attempt(world, work)?;
    History::push(world, Transaction::new(label, []), applied);
    Ok(())
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<History>()
        .add_plugins((selecting::plugin, actions::plugin));
}
