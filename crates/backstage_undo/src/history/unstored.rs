//! The permanent edits that no file can hold.

use super::{Entry, History};
use crate::{Transaction, apply::IN_NO_FILE};

impl History {
    /// A sentence for each permanent edit that no file can hold. Some may repeat.
    pub fn unstored(&self) -> impl Iterator<Item = &str> {
        self.unstored_steps()
            .flat_map(|(_, sentences)| sentences)
            .map(String::as_str)
    }

    /// The permanent steps with such edits, oldest first.
    pub(crate) fn unstored_steps(&self) -> impl Iterator<Item = (&Transaction, &[String])> {
        let permanent = self.before_play.as_ref().unwrap_or(&self.current);
        let absorbing = permanent
            .bearing_on_unstored()
            .enumerate()
            .filter(|(_, it)| !it.applied.absorbed.is_empty());
        let absorbing: Vec<_> = absorbing.collect();
        let settled = self
            .settled
            .iter()
            .map(|(transaction, sentences)| (0, transaction, &sentences[..]));
        let undoable = permanent.bearing_on_unstored().enumerate();
        settled
            .chain(
                undoable.map(|(index, it)| (index + 1, &it.transaction, &it.applied.unstored[..])),
            )
            .filter(move |(next, transaction, sentences)| {
                let mut later = absorbing.iter().filter(|(index, _)| index >= next);
                !sentences.is_empty() && !later.any(|(_, it)| it.absorbs(transaction))
            })
            .map(|(_, transaction, sentences)| (transaction, sentences))
    }

    /// [Settles](Self::settle) steps of scenes that go. The code's entities and resources stay as they were edited.
    pub(super) fn settle_without_scenes(&mut self, entries: &mut [Entry]) {
        for entry in entries
            .iter_mut()
            .filter(|it| it.applied.document().is_some())
        {
            entry.applied.unstored.retain(|it| it.ends_with(IN_NO_FILE));
            entry.transaction.edits = std::mem::take(&mut entry.applied.beside_files);
        }
        self.settle(entries);
    }

    /// Takes note of steps that can no longer be undone, and whose edits go on.
    pub(super) fn settle(&mut self, entries: &[Entry]) {
        for entry in entries {
            self.settled
                .retain(|(transaction, _)| !entry.absorbs(transaction));
            if !entry.applied.unstored.is_empty() {
                self.settled
                    .push((entry.transaction.clone(), entry.applied.unstored.clone()));
            }
        }
    }
}
