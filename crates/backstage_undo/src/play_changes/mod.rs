//! What a Play has changed, by the user's hand or by gameplay, and keeping any part of it.
//!
//! While there is a checkpoint, [`ChangeList::of`] compares the world with it. Stop only copies the
//! components whose change ticks have moved; their fields are compared when the list is asked for.

mod actions;
mod fields;
mod jobs;
mod keep;
mod list;
mod moved;
mod pairs;
mod played;
mod references;
mod rows;
mod show;

use std::{collections::BTreeMap, sync::Arc};

use backstage_core::{
    capture::{Checkpoint, Differences, StopWitness},
    notices::Notices,
    schedule::{AfterRestore, EditorFrame, EditorSystems, OnCheckpoint, OnCheckpointDropped},
};
use bevy::prelude::*;

pub(crate) use list::target;
pub use list::{Change, ChangeKind, ChangeList};
pub(crate) use moved::Moves;
use played::Played;
pub(crate) use references::{StandIns, stand_ins_for, was_kept_already};

/// What the last Play changed, and what is to be kept of the one that is under way.
#[derive(Resource, Default)]
pub struct PlayChanges {
    /// From Stop until the next Play or a discard.
    stopped: Option<Arc<Played>>,
    /// The ids of what is to be kept at Stop, with the words for each.
    chosen: BTreeMap<String, String>,
}

/// The list of the last Play, while a Play that is not the user's comes and goes.
pub struct ShelvedChanges(Option<Arc<Played>>);

impl PlayChanges {
    /// Takes the list of the last Play out of the way of the next.
    pub fn shelve(&mut self) -> ShelvedChanges {
        ShelvedChanges(self.stopped.take())
    }

    /// Puts that list back, in place of the present one.
    pub fn unshelve(&mut self, shelved: ShelvedChanges) {
        self.stopped = shelved.0;
    }

    /// The ids of the changes that will be kept when Stop comes.
    pub fn chosen(&self) -> impl ExactSizeIterator<Item = &str> {
        self.chosen.keys().map(String::as_str)
    }

    /// How many of those are not steps of the history, which counts these itself.
    pub fn chosen_besides_edits(&self) -> usize {
        self.chosen()
            .filter(|it| !it.starts_with(list::EDIT_PREFIX))
            .count()
    }
}

fn witness(world: &mut World, checkpoint: &Checkpoint, differences: &Differences) {
    let played = Played::copy(world, checkpoint, differences);
    world.resource_mut::<PlayChanges>().stopped = Some(Arc::new(played));
}

fn after_stop(world: &mut World) {
    let mut changes = world.resource_mut::<PlayChanges>();
    let chosen = std::mem::take(&mut changes.chosen);
    if let Some(mut played) = changes.stopped.take().and_then(Arc::into_inner) {
        played.read_old_from_restored(world);
        world.resource_mut::<PlayChanges>().stopped = Some(Arc::new(played));
    }
    if !chosen.is_empty() {
        keep::keep_at_stop(world, &chosen);
    }
}

/// The copies of an earlier Play. Freeing them all at once would take longer than a checkpoint.
#[derive(Resource, Default)]
struct Litter(Vec<played::Subject>);

const FREED_EACH_FRAME: usize = 1024;

fn forget_last_play(mut changes: ResMut<PlayChanges>, mut litter: ResMut<Litter>) {
    if let Some(played) = changes.stopped.take().and_then(Arc::into_inner) {
        litter.0 = played.subjects;
    }
}

fn free_litter(mut litter: ResMut<Litter>) {
    match litter.0.len().checked_sub(FREED_EACH_FRAME) {
        Some(rest) => litter.0.truncate(rest),
        None => litter.0 = Vec::new(),
    }
}

fn edit_here(mut changes: ResMut<PlayChanges>, mut notices: ResMut<Notices>) {
    let chosen = std::mem::take(&mut changes.chosen).into_iter();
    // The user's own edits become permanent by themselves.
    let lost: Vec<_> = chosen
        .filter(|(id, _)| !id.starts_with(list::EDIT_PREFIX))
        .map(|(_, words)| words)
        .collect();
    if !lost.is_empty() {
        notices.warn(format!(
            "Edit here does not write what gameplay changed to the scene. Not kept: {}",
            lost.join(", ")
        ));
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<PlayChanges>()
        .insert_resource(StopWitness(witness))
        .init_resource::<Litter>()
        .init_resource::<Moves>()
        .add_systems(OnCheckpoint, forget_last_play)
        .add_systems(EditorFrame, free_litter.in_set(EditorSystems::Apply))
        .add_systems(AfterRestore, after_stop)
        .add_systems(OnCheckpointDropped, edit_here)
        .add_plugins(actions::plugin);
}
