//! Takes the edits of a Play back and forth with a rewind, so that the documents always hold the
//! edits of the frame that is shown. The selection and edits to the files of assets stay.

use bevy::prelude::*;

use super::{Entry, History, Timeline, selecting};
use crate::{Documents, Edit, apply::Applied, documents, finish_gesture, journal};

fn is_temporary(entry: &Entry) -> bool {
    entry.is_edit() && !entry.applied.outlives_play
}

impl History {
    /// The number of the last edit that stands in this Play, or 0. Later ones have greater numbers.
    pub fn play_step(&self) -> u64 {
        let played = self.before_play.iter().flat_map(|_| self.current.done());
        played
            .rev()
            .find(|it| is_temporary(it))
            .map_or(0, |it| it.number)
    }

    /// How many edits a rewind has taken back, which Redo would make again.
    pub fn rewound_steps(&self) -> usize {
        self.only_rewound().count()
    }

    /// Undoes and redoes edits of this Play until the one with this number is the last that stands.
    pub fn go_to_play_step(world: &mut World, number: u64) {
        Self::end_trial(world);
        finish_gesture(world);
        loop {
            let history = world.resource::<Self>();
            let next = history.current.undone().iter().rfind(|it| is_temporary(it));
            if history.play_step() > number {
                let sides = (Timeline::push_done as _, Timeline::push_undone as _);
                Self::flip_temporary(world, Timeline::pop_done, sides);
            } else if next.is_some_and(|it| it.number <= number) {
                let sides = (Timeline::push_undone as _, Timeline::push_done as _);
                Self::flip_temporary(world, Timeline::pop_undone, sides);
            } else {
                return;
            }
        }
    }

    /// Flips the nearest edit of the Play, past any other steps.
    fn flip_temporary(
        world: &mut World,
        take: fn(&mut Timeline) -> Option<Entry>,
        (put_back, put): (fn(&mut Timeline, Entry), fn(&mut Timeline, Entry)),
    ) {
        documents::sync(world);
        let timeline = &mut world.resource_mut::<Self>().into_inner().current;
        let mut others = Vec::new();
        let found = std::iter::from_fn(|| take(timeline)).find_map(|it| match is_temporary(&it) {
            true => Some(it),
            false => {
                others.push(it);
                None
            }
        });
        (others.into_iter().rev()).for_each(|it| put_back(timeline, it));
        if let Some(mut entry) = found {
            entry.applied.flip(world);
            let entry = entry.weighed(world);
            let history = world.resource_mut::<Self>().into_inner();
            history.rewound.insert(entry.number);
            put(&mut history.current, entry);
            selecting::accept(world);
            journal::note(world);
        }
    }

    /// A root that was made in the Play goes with a rewind, and a redo then has only records to
    /// change. This spawns the scenes of the redone steps from those.
    pub(super) fn revive_roots(world: &mut World) {
        let history = world.resource::<Self>();
        let redone =
            (history.current.done().iter()).filter(|it| history.rewound.contains(&it.number));
        let documents: Vec<_> = redone.flat_map(|it| it.applied.documents()).collect();
        (documents.into_iter()).for_each(|id| Documents::revive(world, id));
    }

    /// Gives the fields that were edited after a step the values that the user gave them. A redo
    /// gives them those that the game had made of these. No document is touched.
    pub fn repeat_values(world: &mut World, after_step: u64) {
        Self::revive_roots(world);
        let steps = world.resource::<Self>().temporary();
        let sets: Vec<_> = (steps.filter(|it| it.0 > after_step))
            .flat_map(|it| &it.1.edits)
            .filter(|it| matches!(it, Edit::Set { .. } | Edit::SetResource { .. }))
            .cloned()
            .collect();
        for edit in sets {
            // It fails if its entity or component has gone since.
            let _ = Applied::live_only().all(world, &[edit]);
        }
    }
}
