//! The history that a Play has of its own.

use std::collections::HashSet;

use backstage_scene::AssetHome;
use bevy::{asset::UntypedAssetId, prelude::*};

use super::{Entry, History, forget};
use crate::{DocumentId, Edit, Transaction};

/// Where a step of a Play was made.
#[derive(Default)]
pub(crate) struct Whereabouts {
    pub document: Option<DocumentId>,
    /// The embedded assets that it has changed, each with its id in that document.
    pub embedded: Vec<(UntypedAssetId, String)>,
}

/// In a Play, takes the edits to asset files out of a transaction.
pub(super) fn take_lasting(world: &World, transaction: &mut Transaction) -> Transaction {
    let is_playing = world.resource::<History>().before_play.is_some();
    let is_lasting = |edit: &mut Edit| match edit {
        Edit::SetAsset { asset, .. } if is_playing => {
            matches!(AssetHome::of(world, asset), Some(AssetHome::File(_)))
        }
        _ => false,
    };
    let edits = transaction.edits.extract_if(.., is_lasting);
    Transaction::new(transaction.label.clone(), edits)
}

impl History {
    /// How many edits that can be undone were made in this Play, and would go at Stop.
    pub fn temporary_steps(&self) -> usize {
        self.temporary().count()
    }

    /// What Stop would offer to keep, oldest first.
    pub(crate) fn temporary_transactions(&self) -> impl Iterator<Item = &Transaction> {
        let rewound = self.only_rewound().map(|it| &it.transaction);
        self.temporary().map(|it| it.1).chain(rewound)
    }

    /// The steps that the user has only looked back past, and may well want to keep, oldest first.
    pub(super) fn only_rewound(&self) -> impl Iterator<Item = &Entry> {
        let undone = self.current.undone().iter().rev();
        undone
            .filter(|it| self.rewound.contains(&it.number) && !self.withdrawn.contains(&it.number))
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
    pub(crate) fn stop_play(world: &mut World) -> Vec<(u64, Transaction, Whereabouts)> {
        let mut history = world.resource_mut::<Self>();
        let rewound = HashSet::<_>::from_iter(history.only_rewound().map(|it| it.number));
        history.forget_rewinds();
        let before = history.before_play.take().unwrap_or_default();
        let (mut played, undone) = std::mem::replace(&mut history.current, before).into_parts();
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
                let whereabouts = Whereabouts {
                    document: entry.applied.document(),
                    embedded: entry.applied.embedded,
                };
                temporary.push((entry.number, entry.transaction, whereabouts));
            }
        }
        forget(world, overtaken);
        temporary
    }

    fn forget_rewinds(&mut self) {
        self.rewound.clear();
        self.withdrawn.clear();
    }

    /// Makes what was done in the Play permanent.
    pub(crate) fn keep_play(world: &mut World) {
        Self::end_trial(world);
        let mut history = world.resource_mut::<Self>();
        let Some(mut before) = history.before_play.take() else {
            return;
        };
        history.forget_rewinds();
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
