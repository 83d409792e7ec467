//! Where an entity came from, which decides whether its edits can be saved.

use backstage_core::entities::ancestors;
use backstage_scene::RecordLink;
use bevy::prelude::*;

use super::{DocumentId, Documents};

/// Where an entity came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// A record of this document.
    Record(DocumentId),
    /// A glTF or other Bevy scene, spawned under a `SceneRoot`.
    Model,
    /// The game's code.
    Code,
}

impl Origin {
    /// The origin of an entity.
    pub fn of(world: &World, entity: Entity) -> Self {
        let document = world.get::<RecordLink>(entity).and_then(|link| {
            let id = Documents::of_root(world, link.root())?;
            world.resource::<Documents>()[id]
                .text()
                .contains(link.id())
                .then_some(id)
        });
        match document {
            Some(document) => Self::Record(document),
            None if ancestors(world, entity).any(|it| world.get::<SceneRoot>(it).is_some()) => {
                Self::Model
            }
            None => Self::Code,
        }
    }

    /// The end of a sentence that starts with the entity's name, for one that has no record.
    pub(crate) fn why_unsaved(self) -> &'static str {
        match self {
            Self::Model => "is part of a model, so its edits are in no file",
            Self::Record(_) | Self::Code => "was spawned by code, so its edits are in no file",
        }
    }
}
