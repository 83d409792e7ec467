//! The entities whose components are being copied.

use bevy::{
    ecs::storage::{Table, TableId},
    prelude::*,
};

/// Some entities of one archetype.
#[derive(Clone, Copy)]
pub(super) struct Holders<'w> {
    pub world: &'w World,
    entities: &'w [Entity],
    /// Their table, if they are all of its rows, in its order. Its columns can then be copied whole.
    pub table: Option<(TableId, &'w Table)>,
}

impl<'w> Holders<'w> {
    pub fn new(world: &'w World, entities: &'w [Entity]) -> Self {
        let id = (entities.first()).map(|it| world.entity(*it).location().table_id);
        let table = id.map(|id| (id, &world.storages().tables[id]));
        Self {
            world,
            entities,
            table: table.filter(|(_, it)| it.entities() == entities),
        }
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = EntityRef<'w>> {
        self.entities.iter().map(|it| self.world.entity(*it))
    }
}
