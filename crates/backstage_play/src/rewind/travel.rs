//! Goes to another frame, and on from there.

use std::sync::Arc;

use backstage_core::{
    capture::{Checkpoint, Loss},
    notices::Notices,
    schedule::OnRewind,
};
use backstage_undo::History;
use bevy::prelude::*;

use super::{Frame, Mark, Rewind};
use crate::{frame::Transport, freeze, messages, observers, probe::Probes, report};

/// The last of the Play's edits that stands, and how many do of all kinds.
pub(super) fn edits(world: &World) -> (u64, usize) {
    (world.get_resource::<History>()).map_or((0, 0), |it| (it.play_step(), it.steps()))
}

fn go_to_step(world: &mut World, step: u64) {
    if world.contains_resource::<History>() {
        History::go_to_play_step(world, step);
    }
}

impl Rewind {
    /// What the user has changed in the latest frame is part of it.
    fn amend_latest(&mut self, world: &mut World, checkpoint: &mut Checkpoint) {
        if self.position == self.range().1 {
            let moment = self.record_moment(world, checkpoint);
            if let Some(latest) = self.frames.back_mut() {
                (latest.moment, latest.step) = (moment, edits(world).0);
            }
        }
    }

    fn go_to(
        &mut self,
        world: &mut World,
        checkpoint: &mut Checkpoint,
        frame: &Frame,
    ) -> Vec<Loss> {
        let began = world.increment_change_tick();
        let restored = checkpoint.seek(world, frame.moment);
        let mut losses = restored.losses;
        losses.extend(observers::reattach(world, &restored.respawned, began));
        losses.extend(observers::missing_at(world, frame.origin.tick()));
        losses.extend(self.assets.seek(world, self.at, frame.moment));
        (self.at, self.position, self.parked) = (frame.moment, frame.number, Some(edits(world)));
        // The frame may have asked for another state, which is for the next one to enter.
        world.resource::<Probes>().hold_transitions(true);
        messages::flush(world);
        freeze::skip_rest_of_frame(world);
        Transport::settle(world, restored.rewritten);
        let losses = Vec::from_iter(losses);
        if losses.iter().any(|it| !self.losses.contains(it)) {
            (world.resource_mut::<Notices>()).warn(report::text("Rewind", &losses));
        }
        self.losses.extend(losses.iter().cloned());
        losses
    }

    /// Drops the frames after the one that the world is at.
    fn branch(&mut self, world: &mut World, checkpoint: &mut Checkpoint) {
        let (first, last) = self.range();
        if (std::mem::take(&mut self.has_left_frames) || self.position < last)
            && let Some(frame) = self.frame(self.position)
        {
            observers::dismiss_later_than(world, frame.origin.tick());
        }
        self.frames.truncate((self.position - first) as usize + 1);
        self.sweep(checkpoint);
    }
}

/// Takes the world to the frame that `choose` picks, and returns what could not be put back.
fn travel(
    world: &mut World,
    choose: impl FnOnce(&mut Rewind, &mut World, &mut Checkpoint) -> Option<Frame>,
) -> Option<Vec<Loss>> {
    if world.contains_resource::<History>() {
        backstage_undo::finish_gesture(world);
    }
    branch_if_edited(world);
    Transport::finish_settling(world);
    let frame = Rewind::work(world, choose)??;
    go_to_step(world, frame.step);
    let losses = Rewind::work(world, |it, world, checkpoint| {
        it.go_to(world, checkpoint, &frame)
    })?;
    frame.keepsakes.put_back(world);
    world.run_schedule(OnRewind);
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
    let (mut marked, mut latest) = (0, 0);
    let losses = travel(world, |rewind, world, _| {
        let mark = rewind.marks.remove(index);
        match mark.frame().checked_sub(rewind.frames[0].number) {
            Some(index) if rewind.is_on_timeline(&mark) => {
                rewind.frames[index as usize] = mark.frame.clone()
            }
            _ => rewind.frames = [mark.frame.clone()].into(),
        }
        (marked, latest, rewind.has_left_frames) = (mark.frame.step, edits(world).0, true);
        rewind.marks.push(mark.clone());
        Some(mark.frame)
    })?;
    if latest > marked {
        History::go_to_play_step(world, latest);
        History::repeat_values(world, marked);
    }
    Some(losses)
}

/// Goes back to a checkpoint, and forgets it with the frames that came after it.
pub(crate) fn return_for_good(world: &mut World, index: usize) -> Option<Vec<Loss>> {
    let losses = retry(world, index)?;
    Rewind::work(world, |rewind, world, checkpoint| {
        rewind.marks.pop();
        rewind.branch(world, checkpoint);
    })?;
    Some(losses)
}

pub(crate) fn set_mark(world: &mut World, name: String) -> Option<u32> {
    Rewind::work(world, |rewind, world, checkpoint| {
        let here = rewind.frame(rewind.position)?.clone();
        let moment = rewind.record_moment(world, checkpoint);
        let mut frame = Rewind::present(world, here.number, moment);
        frame.origin = here.origin;
        // While parked, the systems' last runs are still those of the latest frame.
        if let Some(keepsakes) = Arc::get_mut(&mut frame.keepsakes) {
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

/// An edit in the past ends the frames that came after it, as they did not have it.
pub(super) fn branch_if_edited(world: &mut World) {
    let now = edits(world);
    if (world.get_resource::<Rewind>()).is_some_and(|it| it.parked.is_some_and(|it| it != now)) {
        Rewind::work(world, |rewind, world, checkpoint| {
            rewind.parked = Some(now);
            rewind.branch(world, checkpoint);
        });
    }
}

/// Makes the frame that the game is parked at the latest, as it is about to run.
pub(crate) fn resume(world: &mut World) {
    if (world.get_resource::<Rewind>()).is_some_and(|it| it.parked.is_some()) {
        Rewind::work(world, |rewind, world, checkpoint| {
            rewind.parked = None;
            world.resource::<Probes>().hold_transitions(false);
            if let Some(frame) = rewind.frame(rewind.position) {
                freeze::return_to(world, &frame.keepsakes.last_runs);
            }
            rewind.branch(world, checkpoint);
        });
    }
}
