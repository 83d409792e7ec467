//! Takes the checkpoint, and puts it back or drops it.

use backstage_core::{
    capture::{Checkpoint, WorldSnapshot},
    schedule::{AfterRestore, OnCheckpoint, OnCheckpointDropped, OnRestore},
    state::{Mode, PlayState},
};
use bevy::prelude::*;

use crate::{
    assets::SavedAssets,
    frame::Transport,
    freeze, messages, observers,
    probe::{self, Probes},
    report,
    rewind::{self, Rewind},
};

/// Takes a checkpoint, unless there is one.
pub(crate) fn ensure(world: &mut World) {
    if world.contains_resource::<Checkpoint>() {
        return;
    }
    probe::begin_play(world);
    let last_frame_end = world.resource::<Transport>().last_frame_end;
    let snapshot = Transport::as_if_settled(world, |it| WorldSnapshot::take(it, last_frame_end));
    let assets = SavedAssets::take(world, snapshot.tick());
    observers::watch(world, snapshot.tick());
    freeze::remember_last_runs(world);
    world.insert_resource(assets);
    let checkpoint = Checkpoint::new(snapshot);
    let start = checkpoint.start();
    world.insert_resource(checkpoint);
    Mode::change(world, |mode| mode.has_checkpoint = true);
    world.run_schedule(OnCheckpoint);
    rewind::begin(world, start);
}

/// Returns to the checkpoint.
pub(crate) fn restore(world: &mut World) {
    backstage_undo::History::end_trial(world);
    let Some(checkpoint) = world.remove_resource::<Checkpoint>() else {
        return;
    };
    world.remove_resource::<Rewind>();
    let restored = checkpoint.restore(world);
    let mut losses = restored.losses;
    losses.extend(observers::restore(world, &restored.respawned));
    if let Some(assets) = world.remove_resource::<SavedAssets>() {
        losses.extend(assets.restore(world));
    }
    freeze::rewind_last_runs(world);
    messages::flush(world);
    return_to_editing(world);
    world.run_schedule(OnRestore);
    Transport::settle(world, restored.rewritten);
    report::publish(world, losses);
    world.run_schedule(AfterRestore);
}

/// Forgets the checkpoint, and leaves the world as it is.
pub(crate) fn abandon(world: &mut World) {
    rewind::resume(world);
    world.remove_resource::<Rewind>();
    world.remove_resource::<Checkpoint>();
    world.remove_resource::<SavedAssets>();
    observers::stop_watching(world);
    return_to_editing(world);
    world.run_schedule(OnCheckpointDropped);
}

fn return_to_editing(world: &mut World) {
    world.resource::<Probes>().hold_transitions(false);
    world.resource_mut::<Transport>().steps = 0;
    Mode::change(world, |mode| {
        mode.has_checkpoint = false;
        mode.play = PlayState::Editing;
    });
}
