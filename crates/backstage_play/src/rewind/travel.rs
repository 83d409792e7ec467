//! Goes to another frame, and on from there.

use backstage_core::{
    capture::{Checkpoint, Loss},
    notices::Notices,
    schedule::OnRewind,
};
use bevy::prelude::*;

use super::{Frame, Mark, Rewind};
use crate::{frame::Transport, freeze, messages, observers, probe::Probes, report};

impl Rewind {
    /// What the user has changed in the latest frame is part of it.
    fn amend_latest(&mut self, world: &mut World, checkpoint: &mut Checkpoint) {
        if self.position == self.range().1 {
            let moment = self.record_moment(world, checkpoint);
            if let Some(latest) = self.frames.back_mut() {
                latest.moment = moment;
            }
        }
    }

    fn go_to(
        &mut self,
        world: &mut World,
        checkpoint: &mut Checkpoint,
        frame: &Frame,
    ) -> Vec<Loss> {
        let restored = checkpoint.seek(world, frame.moment);
        let mut losses = restored.losses;
        losses.extend(observers::reattach(world, &restored.respawned));
        losses.extend(self.assets.seek(world, self.at, frame.moment));
        (self.at, self.position, self.is_parked) = (frame.moment, frame.number, true);
        // The frame may have asked for another state, which is for the next one to enter.
        world.resource::<Probes>().hold_transitions(true);
        messages::flush(world);
        freeze::skip_rest_of_frame(world);
        Transport::settle(world, restored.rewritten);
        if !losses.is_subset(&self.losses) {
            let losses = Vec::from_iter(losses.iter().cloned());
            world
                .resource_mut::<Notices>()
                .warn(report::text("Rewind", &losses));
        }
        self.losses.extend(losses.iter().cloned());
        losses.into_iter().collect()
    }
}

/// Takes the world to the frame that `choose` picks, and returns what could not be put back.
fn travel(
    world: &mut World,
    choose: impl FnOnce(&mut Rewind, &mut World, &mut Checkpoint) -> Option<Frame>,
) -> Option<Vec<Loss>> {
    Transport::finish_settling(world);
    let (frame, losses) = Rewind::work(world, |rewind, world, checkpoint| {
        let frame = choose(rewind, world, checkpoint)?;
        let losses = rewind.go_to(world, checkpoint, &frame);
        Some((frame, losses))
    })??;
    frame.keepsakes.put_back(world);
    world.run_schedule(OnRewind);
    world.resource_mut::<Rewind>().is_retrying = false;
    // What has just been written for the frame's sake is no edit of the user's.
    Transport::settle(world, default());
    Some(losses)
}

pub(super) fn seek(world: &mut World, number: u32) -> Option<Vec<Loss>> {
    travel(world, |rewind, world, checkpoint| {
        rewind.frame(number)?;
        rewind.amend_latest(world, checkpoint);
        rewind.frame(number).cloned()
    })
}

pub(super) fn retry(world: &mut World, index: usize) -> Option<Vec<Loss>> {
    travel(world, |rewind, _, _| {
        let mark = rewind.marks.remove(index);
        if let Some(frame) = rewind
            .frame(mark.frame())
            .filter(|_| rewind.is_on_timeline(&mark))
        {
            let index = (frame.number - rewind.frames[0].number) as usize;
            rewind.frames[index] = mark.frame.clone();
        } else {
            rewind.frames = [mark.frame.clone()].into();
        }
        rewind.marks.push(mark.clone());
        rewind.is_retrying = true;
        Some(mark.frame)
    })
}

pub(super) fn set_mark(world: &mut World, name: String) -> Option<u32> {
    Rewind::work(world, |rewind, world, checkpoint| {
        let here = rewind.frame(rewind.position)?.clone();
        let moment = rewind.record_moment(world, checkpoint);
        let mut frame = Rewind::present(world, here.number, moment);
        frame.origin = here.origin;
        // While parked, the systems' last runs are still those of the latest frame.
        if let Some(keepsakes) = std::sync::Arc::get_mut(&mut frame.keepsakes) {
            keepsakes.last_runs = here.keepsakes.last_runs.clone();
        }
        rewind.marks.retain(|it| it.name != name);
        rewind.marks.push(Mark { name, frame });
        rewind.sweep(checkpoint);
        Some(here.number)
    })?
}

pub(super) fn remove_mark(world: &mut World, index: usize) {
    Rewind::work(world, |rewind, _, checkpoint| {
        rewind.marks.remove(index);
        rewind.sweep(checkpoint);
    });
}

/// Makes the frame that the game is parked at the latest, as it is about to run.
pub(crate) fn resume(world: &mut World) {
    if !world
        .get_resource::<Rewind>()
        .is_some_and(|it| it.is_parked)
    {
        return;
    }
    Rewind::work(world, |rewind, world, checkpoint| {
        rewind.is_parked = false;
        world.resource::<Probes>().hold_transitions(false);
        let (first, last) = rewind.range();
        if let Some(frame) = rewind.frame(rewind.position) {
            freeze::return_to(world, &frame.keepsakes.last_runs);
            if rewind.position < last || rewind.frames.len() == 1 {
                observers::despawn_later_than(world, frame.origin.tick());
            }
        }
        rewind
            .frames
            .truncate((rewind.position - first) as usize + 1);
        rewind.sweep(checkpoint);
    });
}
