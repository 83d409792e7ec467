//! Edits that change only records, after which the entities follow; and the entities that follow
//! any edit: the other copies of a scene, and the instances of a prefab.

use std::collections::BTreeSet;

use backstage_core::ids::RuntimeId;
use backstage_format::SceneText;
use bevy::prelude::*;

use super::{Applied, Home, Step};
use crate::{DocumentId, Documents, EditError, documents};

impl Applied {
    /// Lets `change` rewrite records, and then brings the entities of `home` up to date with them.
    pub(crate) fn following(
        &mut self,
        world: &mut World,
        home: Home,
        change: impl FnOnce(&mut Self, &mut World) -> Result<(), EditError>,
    ) -> Result<(), EditError> {
        let (document, root) = (home.document, RuntimeId::of(world, home.root));
        let before = self.inverse.len();
        self.take(
            world,
            Step::Follow {
                document,
                root,
                is_last: false,
            },
        );
        let result = change(self, world);
        if self.inverse.len() == before + 1 {
            self.inverse.pop();
        } else {
            self.take(
                world,
                Step::Follow {
                    document,
                    root,
                    is_last: true,
                },
            );
        }
        result
    }

    /// Gives a document another text. Its entities follow when the transaction ends, if not before.
    pub(crate) fn swap_text(&mut self, world: &mut World, document: DocumentId, text: SceneText) {
        self.take(world, Step::Text { document, text });
        self.revise(world, document);
    }

    /// The same for a text made from the document's own, which may have come out unchanged.
    pub(crate) fn rewrite_text(
        &mut self,
        world: &mut World,
        document: DocumentId,
        text: SceneText,
    ) {
        let old = world.resource::<Documents>()[document].text();
        let is_same = old.records().eq(text.records())
            && old.resources().eq(text.resources())
            && old.world() == text.world();
        if !is_same {
            self.swap_text(world, document, text);
        }
    }

    /// Brings up to date whatever shows the documents that it has changed.
    pub(crate) fn propagate(&self, world: &mut World) {
        let changed: BTreeSet<_> = self.documents().collect();
        let published = changed
            .iter()
            .filter(|id| documents::publish(world, **id))
            .count();
        let edited: Vec<_> = self
            .edited_roots
            .iter()
            .filter_map(|it| it.entity(world))
            .collect();
        for &id in &changed {
            let document = world.resource::<Documents>().get(id);
            for root in Vec::from_iter(document.into_iter().flat_map(|it| it.live_roots(world))) {
                match edited.contains(&root) {
                    true => documents::mark_refreshed(world, id, root),
                    false => documents::refresh(world, id, root),
                }
            }
        }
        if !changed.is_empty() {
            documents::refresh_instances(world, published > 0);
        }
    }
}
