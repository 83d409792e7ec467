//! Entities that the user has hidden or locked. Both hold in the editor only, and touch no component.

use std::collections::BTreeSet;

use bevy::prelude::*;

use crate::{
    entities::ancestors,
    ids::{RuntimeId, RuntimeIds},
};

/// What the user can say of an entity, and with it of all that are below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The Scene view does not show it. The game does.
    Hidden,
    /// It cannot be picked or moved in the Scene view.
    Locked,
}

/// The marked entities.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks([BTreeSet<RuntimeId>; 2]);

impl Marks {
    /// The ids that have a mark, whether or not their entities are present.
    pub fn ids(&self, mark: Mark) -> &BTreeSet<RuntimeId> {
        &self.0[mark as usize]
    }
}

impl Mark {
    /// The entities that have this mark themselves, and are present.
    pub fn entities(self, world: &World) -> impl Iterator<Item = Entity> {
        let ids = world.resource::<Marks>().0[self as usize].iter();
        ids.filter_map(|id| id.entity(world))
    }

    /// Whether an entity has this mark itself.
    pub fn is_on(self, world: &World, entity: Entity) -> bool {
        let id = world.resource::<RuntimeIds>().get(entity);
        id.is_some_and(|id| world.resource::<Marks>().0[self as usize].contains(&id))
    }

    /// Whether an entity or one above it has this mark.
    pub fn covers(self, world: &World, entity: Entity) -> bool {
        !world.resource::<Marks>().0[self as usize].is_empty()
            && (self.is_on(world, entity)
                || ancestors(world, entity).any(|it| self.is_on(world, it)))
    }

    /// Gives an entity this mark, or takes it away.
    pub fn set(self, world: &mut World, entity: Entity, is_on: bool) {
        let id = RuntimeId::of(world, entity);
        let ids = &mut world.resource_mut::<Marks>().0[self as usize];
        if is_on {
            ids.insert(id);
        } else {
            ids.remove(&id);
        }
    }
}
