//! Edits made while there is a checkpoint: Stop takes them back, and then they can be kept.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, NoParams},
    notices::Notices,
    schedule::{OnCheckpoint, OnCheckpointDropped, OnRestore},
    state::Mode,
};
use bevy::prelude::*;

use crate::{
    Documents, History, Transaction, apply::Applied, cancel_gesture, documents, finish_gesture,
};

/// The edits that Stop took back, and that the user has neither kept nor discarded yet.
#[derive(Resource, Debug, Default)]
pub struct PlayEdits(Vec<Transaction>);

impl PlayEdits {
    /// Their labels, oldest first.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(|it| it.label.as_str())
    }
}

fn begin(world: &mut World) {
    // A drag that is under way began before the Play, so it is permanent.
    finish_gesture(world);
    documents::sync(world);
    world.resource_mut::<History>().begin_play();
    world.resource_mut::<Documents>().begin_play();
}

fn stop(world: &mut World) {
    cancel_gesture(world);
    let edits = world.resource_mut::<History>().stop_play();
    world.resource_mut::<PlayEdits>().0.extend(edits);
    world.resource_mut::<Documents>().end_play(true);
    documents::sync(world);
}

fn edit_here(world: &mut World) {
    History::keep_play(world);
    world.resource_mut::<Documents>().end_play(false);
}

fn keep(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    finish_gesture(world);
    documents::sync(world);
    let (mut kept, mut edits) = (Applied::default(), Vec::new());
    for transaction in std::mem::take(&mut world.resource_mut::<PlayEdits>().0) {
        match Applied::default().all(world, &transaction.edits) {
            Ok(applied) => {
                kept.append(applied);
                edits.extend(transaction.edits);
            }
            Err(error) => world
                .resource_mut::<Notices>()
                .warn(format!("Could not keep \"{}\": {error}", transaction.label)),
        }
    }
    History::push(world, Transaction::new("Keep play edits", edits), kept);
    Ok(())
}

fn has_edits(world: &World) -> Availability {
    if Mode::of(world).has_checkpoint {
        return Err("stop playing first");
    }
    if world.resource::<PlayEdits>().0.is_empty() {
        return Err("Stop has taken back no edits");
    }
    Ok(())
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<PlayEdits>()
        .add_systems(OnCheckpoint, begin)
        .add_systems(OnRestore, stop)
        .add_systems(OnCheckpointDropped, edit_here)
        .add_action(
            Action::new("play.keep_edits", "Keep play edits", keep)
                .description("Applies the edits that Stop took back again, as one step")
                .menu("Play", 800)
                .available_if(has_edits),
        )
        .add_action(
            Action::new(
                "play.discard_edits",
                "Discard play edits",
                |world, _: NoParams| {
                    world.resource_mut::<PlayEdits>().0.clear();
                    Ok(())
                },
            )
            .description("Forgets the edits that Stop took back")
            .menu("Play", 801)
            .available_if(has_edits),
        );
}
