//! The open scenes: their records, their files, and the roots under which they are spawned.

mod carry;
mod document;
mod drift;
pub(crate) mod files;
mod hashing;
mod kind;
mod moves;
mod origin;
mod recent;
mod restore;
mod roots;
pub(crate) mod stage;
mod switches;
pub(crate) mod watch;

use std::{collections::BTreeMap, ops::Index};

use backstage_core::{
    schedule::{EditorFrame, EditorSystems},
    state::Mode,
};
use backstage_format::SceneText;
use backstage_scene::{ShownScenes, UnsavedScenes};
use bevy::{asset::AssetPath, ecs::entity::EntityHashSet, prelude::*};

pub(crate) use carry::PartlyRepeated;
pub use carry::lost_at_restart;
pub use document::Document;
pub(crate) use document::Revision;
pub use drift::drifted_components;
pub use kind::FileKind;
pub use moves::{FileWork, Rewritten, commit_file_work};
pub use origin::Origin;
pub use recent::recent_scenes;
pub(crate) use restore::{Placement, restore};
pub(crate) use roots::{
    mark_refreshed, publish, rebind_all, refresh, refresh_instances, respawn, show_all, sync,
};

use crate::History;

/// How the name of a scene file ends.
pub const SCENE_EXTENSION: &str = ".scene.ron";

/// Names an open [`Document`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DocumentId(u64);

/// The open documents. One is always active, and is untitled at first.
#[derive(Resource)]
pub struct Documents {
    open: BTreeMap<DocumentId, Document>,
    active: DocumentId,
    /// The last number given to a document or a revision.
    counter: u64,
    /// While there is a checkpoint, the document that was active when it was taken.
    active_before_play: Option<DocumentId>,
    /// The roots of the game that cannot be opened, and have been reported.
    unopened: EntityHashSet,
    stage: stage::Stage,
    switches: switches::Switches,
    /// How many records had been linked to entities at the last look.
    links_seen: u64,
}

impl Default for Documents {
    fn default() -> Self {
        let active = DocumentId(0);
        Self {
            open: BTreeMap::from([(active, Document::untitled())]),
            active,
            counter: 0,
            active_before_play: None,
            unopened: default(),
            stage: default(),
            switches: default(),
            links_seen: 0,
        }
    }
}

impl Index<DocumentId> for Documents {
    type Output = Document;

    fn index(&self, id: DocumentId) -> &Document {
        &self.open[&id]
    }
}

impl Documents {
    /// The document that new entities join, and that Save writes.
    pub fn active(&self) -> DocumentId {
        self.active
    }

    /// All documents, oldest first. That includes scenes that the game has since despawned.
    pub fn iter(&self) -> impl Iterator<Item = (DocumentId, &Document)> {
        self.open.iter().map(|(id, document)| (*id, document))
    }

    /// Whether any permanent edit is in no file: unsaved as yet, or of a kind that no file holds.
    pub fn has_unsaved_edits(world: &World) -> bool {
        world
            .resource::<Self>()
            .open
            .values()
            .any(Document::is_unsaved)
            || world.resource::<History>().unstored().next().is_some()
    }

    /// The root under which a document is spawned, if it is.
    pub fn live_root(world: &World, id: DocumentId) -> Option<Entity> {
        world
            .resource::<Self>()
            .open
            .get(&id)?
            .live_roots(world)
            .next()
    }

    /// A document, unless it has been closed.
    pub fn get(&self, id: DocumentId) -> Option<&Document> {
        self.open.get(&id)
    }

    pub(crate) fn get_mut(&mut self, id: DocumentId) -> Option<&mut Document> {
        self.open.get_mut(&id)
    }

    pub(crate) fn activate(&mut self, id: DocumentId) {
        self.active = id;
    }

    /// Has what is created meanwhile go into another document than the active one.
    pub(crate) fn while_active<T>(
        world: &mut World,
        id: DocumentId,
        work: impl FnOnce(&mut World) -> T,
    ) -> T {
        let active = std::mem::replace(&mut world.resource_mut::<Self>().active, id);
        let result = work(world);
        world.resource_mut::<Self>().active = active;
        result
    }

    /// The document of a file.
    pub fn with_path(&self, path: &str) -> Option<DocumentId> {
        self.iter()
            .find(|(_, it)| it.path() == Some(path))
            .map(|(id, _)| id)
    }

    fn add(&mut self, mut document: Document) -> DocumentId {
        if self.active_before_play.is_some() {
            document.begin_play();
        }
        self.counter += 1;
        self.open.insert(DocumentId(self.counter), document);
        DocumentId(self.counter)
    }

    pub(crate) fn next_revision(&mut self) -> Revision {
        self.counter += 1;
        Revision(self.counter)
    }

    pub(crate) fn swap_revision(world: &mut World, id: DocumentId, revision: &mut Revision) {
        if let Some(document) = world.resource_mut::<Self>().get_mut(id) {
            document.swap_revision(revision);
        }
    }

    /// Lends out a document's text together with the world, which holds the assets that it names.
    pub(crate) fn lend_text<T>(
        world: &mut World,
        id: DocumentId,
        change: impl FnOnce(&mut World, &mut SceneText) -> T,
    ) -> T {
        let mut text = SceneText::default();
        let swap = |world: &mut World, text: &mut SceneText| {
            if let Some(document) = world.resource_mut::<Self>().get_mut(id) {
                document.swap_text(text);
            }
        };
        swap(world, &mut text);
        let result = change(world, &mut text);
        swap(world, &mut text);
        result
    }

    pub(crate) fn begin_play(&mut self) {
        self.active_before_play = Some(self.active);
        self.open.values_mut().for_each(Document::begin_play);
    }

    pub(crate) fn end_play(&mut self, take_back: bool) {
        let before = self.active_before_play.take();
        self.active = before
            .filter(|it| take_back && self.open.contains_key(it))
            .unwrap_or(self.active);
        for document in self.open.values_mut() {
            document.end_play(take_back);
        }
    }
}

/// The records that the game should spawn for a file, where the editor knows better than the asset.
fn edited_text(world: &World, path: &AssetPath) -> Option<SceneText> {
    let documents = world.resource::<Documents>();
    let document = &documents[documents.with_path(&roots::file_of(path)?)?];
    document.was_edited.then(|| document.text().clone())
}

/// A closed editor has nothing to track, unless it has spawned a scene that the game may spawn too.
fn is_tracking(mode: Res<Mode>, documents: Res<Documents>) -> bool {
    mode.is_open() || documents.open.values().any(Document::has_own_root)
}

pub(crate) fn plugin(app: &mut App) {
    // What it has spawned or hands out follows the game and the disk also while it is closed.
    backstage_core::sleep::wake_if(app, |world| {
        let mut all = world.resource::<Documents>().open.values();
        all.any(|it| it.has_own_root() || it.was_edited)
    });
    app.init_resource::<Documents>()
        .init_resource::<drift::Verdicts>()
        .add_plugins((carry::plugin, recent::plugin, stage::plugin, watch::plugin))
        .insert_resource(UnsavedScenes(edited_text))
        .insert_resource(ShownScenes(switches::shown_under))
        .add_systems(
            EditorFrame,
            sync.run_if(is_tracking).in_set(EditorSystems::Sync),
        );
}
