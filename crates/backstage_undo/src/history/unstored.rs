//! The permanent edits that no file can hold.

use super::{Entry, History};
use crate::Transaction;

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

    /// Takes note of steps that can no longer be undone. The edits of those that `stay` go on.
    pub(super) fn settle<'a>(
        &mut self,
        entries: impl IntoIterator<Item = &'a Entry>,
        stays: impl Fn(&Entry) -> bool,
    ) {
        for entry in entries {
            self.settled
                .retain(|(transaction, _)| !entry.absorbs(transaction));
            if stays(entry) && !entry.applied.unstored.is_empty() {
                self.settled
                    .push((entry.transaction.clone(), entry.applied.unstored.clone()));
            }
        }
    }
}
