//! Ids that outlive an `Entity`.

use std::{collections::HashMap, fmt, str::FromStr};

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::entities::is_present;

/// Names an entity for as long as the process runs, even if Stop or a reset has to respawn it.
///
/// It is kept in a side table, so the game's entities are not touched. It reads as `#12`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuntimeId(u64);

impl RuntimeId {
    /// The id of an entity, given out on first use.
    pub fn of(world: &mut World, entity: Entity) -> Self {
        let mut ids = world.resource_mut::<RuntimeIds>();
        ids.get(entity).unwrap_or_else(|| {
            let id = ids.reserve();
            ids.bind(id, entity);
            id
        })
    }

    /// The entity that has this id, unless it is despawned or deleted.
    pub fn entity(self, world: &World) -> Option<Entity> {
        let entity = world.resource::<RuntimeIds>().bound_to(self)?;
        is_present(world, entity).then_some(entity)
    }
}

impl fmt::Display for RuntimeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

impl FromStr for RuntimeId {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let number = text.strip_prefix('#').ok_or(())?;
        number.parse().map(Self).map_err(|_| ())
    }
}

/// The table of [`RuntimeId`]s.
#[derive(Resource, Debug, Default)]
pub struct RuntimeIds {
    entities: HashMap<RuntimeId, Entity>,
    ids: EntityHashMap<RuntimeId>,
    last: u64,
}

impl RuntimeIds {
    /// The id that an entity already has.
    pub fn get(&self, entity: Entity) -> Option<RuntimeId> {
        self.ids.get(&entity).copied()
    }

    /// The entity that last had this id, whether or not it still exists.
    pub fn bound_to(&self, id: RuntimeId) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    /// Every entity that has an id, whether or not it still exists.
    pub fn iter(&self) -> impl Iterator<Item = (RuntimeId, Entity)> {
        self.ids.iter().map(|(entity, id)| (*id, *entity))
    }

    /// A new id, for an entity that does not exist yet.
    pub fn reserve(&mut self) -> RuntimeId {
        self.last += 1;
        RuntimeId(self.last)
    }

    /// Makes `id` name `entity`.
    ///
    /// The entity that it named before still maps to it, so that [`Self::respawned`] can hand it
    /// back when Stop returns to a time at which that entity had it.
    pub fn bind(&mut self, id: RuntimeId, entity: Entity) {
        self.entities.insert(id, entity);
        // An entity can answer to several, but is known by its first.
        self.ids.entry(entity).or_insert(id);
    }

    /// Passes the id of `old`, if it has one, on to the entity that stands in for it.
    pub fn respawned(&mut self, old: Entity, new: Entity) {
        if let Some(id) = self.ids.remove(&old) {
            self.bind(id, new);
        }
    }
}
