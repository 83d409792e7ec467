//! Where an entity came from, which decides whether its edits can be saved.

use backstage_core::entities::ancestors;
use backstage_scene::RecordLink;
use bevy::prelude::*;

use super::{DocumentId, Documents};

/// Where an entity came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// A record of this document, or a part of one of its prefab instances.
    Record(DocumentId),
    /// A glTF or other Bevy scene, spawned under a `SceneRoot`. Once it has an override, it is a record.
    Model,
    /// The game's code.
    Code,
}

impl Origin {
    /// The origin of an entity.
    pub fn of(world: &World, entity: Entity) -> Self {
        let document = world.get::<RecordLink>(entity).and_then(|link| {
            let id = Documents::of_root(world, link.root())?;
            let text = world.resource::<Documents>()[id].text();
            text.owner(link.id()).map(|_| id)
        });
        match document {
            Some(document) => Self::Record(document),
            None if ancestors(world, entity).any(|it| world.get::<SceneRoot>(it).is_some()) => {
                Self::Model
            }
            None => Self::Code,
        }
    }
}
