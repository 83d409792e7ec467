//! One open scene.

use std::collections::{BTreeSet, HashMap};

use backstage_core::ids::RuntimeId;
use backstage_format::files::file_name;
use backstage_format::{Record, SceneText};
use bevy::prelude::*;

use super::{
    FileKind,
    hashing::{hash, hash_text},
};

/// Names one state of a document's records. Zero is the state in which it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revision(pub(super) u64);

/// The records of a scene, as the user has edited them.
pub struct Document {
    path: Option<String>,
    text: SceneText,
    revision: Revision,
    saved: Revision,
    /// Stays set after an undo: Redo needs the embedded assets that only this text has.
    pub(super) was_edited: bool,
    /// The hash of the file as it was last read or written, to notice changes made elsewhere.
    pub(crate) file_hash: Option<u64>,
    /// Its file was deleted, so its records are nowhere else.
    pub(super) is_missing: bool,
    /// What Stop returns to, and what Save writes in the meantime.
    before_play: Option<(SceneText, Revision)>,
    /// Every root that it has been spawned under. Those that are gone may return at Stop.
    pub(super) roots: BTreeSet<RuntimeId>,
    /// The root that the editor made for it, where the game made none.
    pub(super) own_root: Option<RuntimeId>,
    /// The ids by which the history knows the entities of some records.
    pub(crate) known: HashMap<RuntimeId, String>,
    /// The message and the record of each problem that the user has been told of.
    pub(super) reported: Vec<(String, Option<String>)>,
}

impl Document {
    pub(super) fn untitled() -> Self {
        Self {
            path: None,
            text: SceneText::default(),
            revision: Revision::default(),
            saved: Revision::default(),
            file_hash: None,
            is_missing: false,
            before_play: None,
            roots: BTreeSet::new(),
            was_edited: false,
            own_root: None,
            known: HashMap::new(),
            reported: Vec::new(),
        }
    }

    pub(super) fn from_file(path: String, text: SceneText) -> Self {
        Self {
            path: Some(path),
            file_hash: Some(hash_text(&text)),
            text,
            ..Self::untitled()
        }
    }

    /// For a file that is yet to be written.
    pub(super) fn new_file(path: String, text: SceneText) -> Self {
        Self {
            path: Some(path),
            text,
            ..Self::untitled()
        }
    }

    /// With the ids that the history knew in an earlier opening of its file.
    pub(super) fn knowing(mut self, earlier: Option<Self>) -> Self {
        self.known = earlier.map(|it| it.known).unwrap_or_default();
        self
    }

    /// With edits that an earlier process made.
    pub(super) fn unsaved(
        path: Option<String>,
        text: SceneText,
        revision: Revision,
        file_hash: Option<u64>,
    ) -> Self {
        Self {
            path,
            text,
            revision,
            file_hash,
            was_edited: true,
            ..Self::untitled()
        }
    }

    /// Its file, relative to the asset folder. An untitled document has none.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    /// The name of its file, or "Untitled".
    pub fn title(&self) -> &str {
        self.path().map(file_name).unwrap_or("Untitled")
    }

    /// What its file holds.
    pub fn kind(&self) -> FileKind {
        let by_contents = self.text.asset_value(None).map(|_| FileKind::Asset);
        (self.path().and_then(FileKind::of).or(by_contents)).unwrap_or(FileKind::Scene)
    }

    /// Its records.
    pub fn text(&self) -> &SceneText {
        &self.text
    }

    /// A number that differs whenever its records do.
    pub fn version(&self) -> u64 {
        self.revision.0
    }

    /// Whether it has permanent edits that its file lacks.
    pub fn is_unsaved(&self) -> bool {
        self.permanent().1 != self.saved || self.is_missing
    }

    /// Whether it is untitled and empty, so that nothing is lost by replacing it.
    pub fn is_blank(&self) -> bool {
        self.path.is_none() && self.text.is_blank()
    }

    /// Whether it has unsaved edits and no file, so that only the editor can ever spawn it.
    pub fn is_homeless(&self) -> bool {
        self.path.is_none() && self.is_unsaved()
    }

    pub(super) fn has_own_root(&self) -> bool {
        self.own_root.is_some()
    }

    pub(crate) fn live_roots<'a>(&'a self, world: &'a World) -> impl Iterator<Item = Entity> + 'a {
        let of_game = self.roots.iter().filter(|it| Some(**it) != self.own_root);
        self.own_root
            .iter()
            .chain(of_game)
            .filter_map(|root| root.entity(world))
    }

    /// The records without the edits of the current Play.
    pub(crate) fn permanent(&self) -> (&SceneText, Revision) {
        match &self.before_play {
            Some((text, revision)) => (text, *revision),
            None => (&self.text, self.revision),
        }
    }

    pub(crate) fn file_differs_from(&self, bytes: &[u8]) -> bool {
        self.file_hash != Some(hash(bytes))
    }

    pub(super) fn mark_saved(&mut self, path: String, file_hash: u64) {
        self.path = Some(path);
        self.is_missing = false;
        self.saved = self.permanent().1;
        self.file_hash = Some(file_hash);
    }

    /// Takes over the file's newer contents. Only for a document that was never edited.
    pub(super) fn refresh(&mut self, text: SceneText) {
        self.file_hash = Some(hash_text(&text));
        if let Some((before, _)) = &mut self.before_play {
            *before = text.clone();
        }
        self.text = text;
    }

    /// Makes a record be `new` at its position, or be absent, and returns what it was.
    pub(crate) fn swap_record(
        &mut self,
        id: &str,
        new: Option<(usize, Record)>,
    ) -> Option<(usize, Record)> {
        match (self.text.position(id), new) {
            (Some(position), Some((_, record))) => Some((position, self.text.replace(record)?)),
            (Some(_), None) => self.text.remove(id),
            (None, Some((position, record))) => {
                if let Err(error) = self.text.insert(position.min(self.text.len()), record) {
                    error!("A record could not be put back: {error}");
                }
                None
            }
            (None, None) => None,
        }
    }

    pub(super) fn swap_revision(&mut self, revision: &mut Revision) {
        self.was_edited = true;
        std::mem::swap(&mut self.revision, revision);
    }

    pub(crate) fn swap_text(&mut self, text: &mut SceneText) {
        std::mem::swap(&mut self.text, text);
    }

    /// Follows files that have moved. `on_disk` is its own file now, if that was rewritten and it had no news.
    pub(super) fn follow_move(
        &mut self,
        rename: &impl Fn(&str) -> Option<String>,
        on_disk: Option<&[u8]>,
        revision: Revision,
    ) -> bool {
        let moved = self.path.as_deref().and_then(rename);
        self.path = moved.or(self.path.take());
        self.file_hash = on_disk.map(hash).or(self.file_hash);
        let is_changed = self.text.rename_paths(rename);
        if is_changed {
            // The journal goes by the revision.
            let old = std::mem::replace(&mut self.revision, revision);
            self.saved = if self.saved == old {
                revision
            } else {
                self.saved
            };
        }
        is_changed
    }

    pub(super) fn begin_play(&mut self) {
        // An edit to the file of an asset is never temporary.
        self.before_play =
            (self.kind() != FileKind::Asset).then(|| (self.text.clone(), self.revision));
    }

    pub(super) fn end_play(&mut self, take_back: bool) {
        if let Some(before) = self.before_play.take().filter(|_| take_back) {
            (self.text, self.revision) = before;
        }
    }
}
