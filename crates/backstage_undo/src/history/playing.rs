//! The history that a Play has of its own.

use bevy::prelude::*;

use super::{Entry, History, forget};
use crate::{DocumentId, Transaction};

impl History {
    /// How many edits that can be undone were made in this Play, and would go at Stop.
    pub fn temporary_steps(&self) -> usize {
        self.temporary().count()
    }

    /// Those steps, oldest first.
    pub(crate) fn temporary_transactions(&self) -> impl Iterator<Item = &Transaction> {
        self.temporary().map(|(_, transaction)| transaction)
    }

    /// The steps made in this Play, oldest first, each with its number.
    pub(crate) fn temporary(&self) -> impl Iterator<Item = (u64, &Transaction)> {
        let played = self.before_play.iter().flat_map(|_| self.current.done());
        let steps = played.filter(|it| it.is_edit() && !it.applied.outlives_play);
        steps.map(|it| (it.number, &it.transaction))
    }

    pub(crate) fn begin_play(&mut self) {
        self.before_play = Some(std::mem::take(&mut self.current));
    }

    /// Goes back to the history from before the Play, and returns what was done in it, and where.
    ///
    /// Stop has already put the world right, deleted entities included, so nothing is undone.
    /// Edits to the files of assets stay, and join that history.
    pub(crate) fn stop_play(world: &mut World) -> Vec<(u64, Transaction, Option<DocumentId>)> {
        let mut history = world.resource_mut::<Self>();
        let before = history.before_play.take().unwrap_or_default();
        let (mut played, undone) = std::mem::replace(&mut history.current, before).into_parts();
        // The user has only looked back past these, and may well want to keep them.
        let rewound = std::mem::take(&mut history.rewound);
        played.extend(
            undone
                .into_iter()
                .rev()
                .filter(|it| rewound.contains(&it.number)),
        );
        let (mut temporary, mut overtaken) = (Vec::new(), Vec::new());
        for entry in played.into_iter().filter(Entry::is_edit) {
            if entry.applied.outlives_play {
                overtaken.extend(history.current.take_undone());
                history.current.push_done(Entry {
                    outlook: default(),
                    ..entry
                });
            } else {
                temporary.push((entry.number, entry.transaction, entry.applied.document()));
            }
        }
        forget(world, overtaken);
        temporary
    }

    /// Makes what was done in the Play permanent.
    pub(crate) fn keep_play(world: &mut World) {
        Self::end_trial(world);
        let mut history = world.resource_mut::<Self>();
        let Some(mut before) = history.before_play.take() else {
            return;
        };
        history.rewound.clear();
        let undone_before = before.take_undone();
        let (done, undone) = std::mem::replace(&mut history.current, before).into_parts();
        done.into_iter()
            .for_each(|it| history.current.push_done(it));
        undone
            .into_iter()
            .for_each(|it| history.current.push_undone(it));
        forget(world, undone_before);
        Self::trim(world);
    }
}
