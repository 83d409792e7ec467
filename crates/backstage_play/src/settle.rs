//! The one frame after Stop or a rewind, which only the engine takes part in.
//!
//! In it the restored values look changed, so they are propagated, laid out and drawn. After it
//! they get their old ticks back, and the game finds no trace of the Play.

use std::ops::Range;

use backstage_core::capture::Rewritten;
use bevy::{ecs::change_detection::Tick, prelude::*};

pub(crate) struct Settling {
    rewritten: Rewritten,
    /// The spans in which a change was the user's, which the game should still hear of.
    edits: Vec<Range<Tick>>,
    stage: Stage,
}

#[derive(Clone, Copy)]
enum Stage {
    Stopped(Tick),
    InFrame,
    FrameEnded(Tick),
}

impl Settling {
    pub fn begin(world: &mut World, mut rewritten: Rewritten, earlier: Option<Self>) -> Self {
        if let Some(mut earlier) = earlier {
            earlier.rewritten.append(rewritten);
            rewritten = earlier.rewritten;
        }
        Self {
            rewritten,
            edits: Vec::new(),
            stage: Stage::Stopped(world.increment_change_tick()),
        }
    }

    /// Returns itself if the frame that begins is the engine's alone.
    pub fn begin_frame(mut self, world: &mut World, game_is_waiting: bool) -> Option<Self> {
        self.edits = self.edits_until_now(world);
        if let Stage::Stopped(_) = self.stage {
            // The engine's own writes in its frame would hide them.
            self.rewritten.keep_edits(world, &self.edits);
            self.stage = Stage::InFrame;
            return Some(self);
        }
        self.rewritten.backdate(world, &self.edits);
        if game_is_waiting {
            // What Stop removed would be listed in `RemovedComponents` for one more frame.
            world.clear_trackers();
        }
        None
    }

    /// Returns itself if the engine's frame is still to come.
    pub fn finish(self, world: &mut World) -> Option<Self> {
        match self.stage {
            Stage::FrameEnded(_) => self.begin_frame(world, false),
            Stage::Stopped(_) | Stage::InFrame => Some(self),
        }
    }

    pub fn end_frame(&mut self, tick: Tick) {
        if let Stage::InFrame = self.stage {
            self.stage = Stage::FrameEnded(tick);
        }
    }

    pub fn as_if_over<R>(&self, world: &mut World, look: impl FnOnce(&mut World) -> R) -> R {
        let edits = self.edits_until_now(world);
        self.rewritten.while_backdated(world, &edits, look)
    }

    fn edits_until_now(&self, world: &mut World) -> Vec<Range<Tick>> {
        let mut edits = self.edits.clone();
        if let Stage::Stopped(start) | Stage::FrameEnded(start) = self.stage {
            edits.push(start..world.increment_change_tick());
        }
        edits
    }
}
