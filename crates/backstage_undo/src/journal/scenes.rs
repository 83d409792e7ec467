//! What the journal holds of each document, and what it lacks.
//!
//! States are compared, and edits are not followed, so no way of changing a document is missed.

use std::{collections::BTreeMap, fs};

use backstage_core::asset_folder::AssetFolder;
use backstage_format::{Baseline, Delta};
use bevy::prelude::*;

use super::entry::{Changed, Entry, Opened, file_hash};
use crate::{
    Document, DocumentId, Documents,
    documents::{Placement, Revision},
};

#[derive(Default)]
pub(super) struct KnownScenes {
    scenes: BTreeMap<DocumentId, Known>,
    last_number: u64,
}

struct Known {
    number: u64,
    path: Option<String>,
    /// The document's own hash, which tells when it has been saved or has read its file again.
    file_hash: Option<u64>,
    revision: Revision,
    baseline: Baseline,
}

impl Known {
    fn has_file_of(&self, document: &Document) -> bool {
        self.path.as_deref() == document.path() && self.file_hash == document.file_hash
    }
}

/// The documents that a crash would take something from.
pub(super) fn unsaved(world: &World) -> impl Iterator<Item = (DocumentId, &Document)> {
    let has_contents = |it: &Document| it.path().is_some() || !it.permanent().0.is_blank();
    let documents = world.resource::<Documents>().iter();
    documents.filter(move |(_, it)| it.is_unsaved() && has_contents(it))
}

impl KnownScenes {
    /// Takes no longer for large scenes, so it can be asked in every frame.
    pub fn is_current(&self, world: &World) -> bool {
        unsaved(world).count() == self.scenes.len()
            && unsaved(world).all(|(id, document)| {
                (self.scenes.get(&id)).is_some_and(|known| {
                    known.has_file_of(document) && known.revision == document.permanent().1
                })
            })
    }

    /// Adds to an entry what has changed since the last call.
    pub fn catch_up(&mut self, world: &World, entry: &mut Entry) {
        let mut before = std::mem::take(&mut self.scenes);
        for (id, document) in unsaved(world) {
            let (text, revision) = document.permanent();
            let followed = before.remove(&id).and_then(|mut known| {
                let delta = match known.has_file_of(document) {
                    true if known.revision == revision => Some(Delta::default()),
                    true => known.baseline.advance(text),
                    false => None,
                };
                if delta.is_none() {
                    entry.closed.push(known.number);
                }
                Some((Known { revision, ..known }, delta?))
            });
            let (known, delta) = followed.unwrap_or_else(|| self.open(world, id, entry));
            if delta != Delta::default() {
                let scene = known.number;
                entry.changed.push(Changed { scene, delta });
            }
            self.scenes.insert(id, known);
        }
        entry.closed.extend(before.values().map(|it| it.number));
    }

    fn open(&mut self, world: &World, id: DocumentId, entry: &mut Entry) -> (Known, Delta) {
        let document = &world.resource::<Documents>()[id];
        let (text, revision) = document.permanent();
        let (baseline, text, delta) = Baseline::of(text);
        let path = document.path().map(String::from);
        let file = (path.as_ref())
            .and_then(|it| fs::read(world.resource::<AssetFolder>().locate(it)).ok())
            .filter(|it| !document.file_differs_from(it));
        self.last_number += 1;
        entry.opened.push(Opened {
            scene: self.last_number,
            path: path.clone(),
            file_hash: file.as_deref().map(file_hash),
            placement: Placement::of(world, id),
            length: text.len(),
            text,
        });
        let known = Known {
            number: self.last_number,
            path,
            file_hash: document.file_hash,
            revision,
            baseline,
        };
        (known, delta)
    }
}
