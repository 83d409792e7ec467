//! Copies of some components of one entity.

use std::{fmt, sync::Arc};

use bevy::{ecs::component::ComponentId, prelude::*};

use super::{
    column::{Column, Values},
    restore::{Repair, Restoration, Scope},
    snapshot::{Identities, Snapshot},
};

/// Exact copies of chosen components. A clone is cheap.
#[derive(Clone)]
pub struct ComponentsSnapshot(Arc<(Snapshot, Identities)>, usize);

impl ComponentsSnapshot {
    /// Copies those of `components` that the entity has. No hook or observer runs.
    pub fn take(world: &mut World, entity: Entity, components: &[ComponentId]) -> Self {
        let wanted = |id| components.contains(&id);
        let bytes = super::weight::bytes_of_entities(world, &[entity], wanted);
        let snapshot = Snapshot::of_entities(world, &[entity], &|info| wanted(info.id()));
        let identities = snapshot.identify(world);
        Self(Arc::new((snapshot, identities)), bytes)
    }

    /// An estimate of the memory that it keeps alive.
    pub fn bytes(&self) -> usize {
        self.1
    }

    /// Whether this component was copied in full. One that was not would be lost by removing it.
    pub fn holds(&self, component: ComponentId) -> bool {
        let mut columns = self.0.0.groups.iter().flat_map(|group| &group.columns);
        columns.any(|column| column.id == component && column.is_exact() && can_insert(column))
    }

    /// Inserts the copies into an entity, in place of any that it has. References to entities that
    /// have been respawned since lead to their successors.
    pub fn insert_into(&self, world: &mut World, entity: Entity) {
        let (snapshot, identities) = &*self.0;
        let successors = identities.successors(world);
        let repairs = snapshot.groups.iter().map(|group| Repair {
            group,
            row: 0,
            entity,
            insert: group.columns.iter().filter(|it| can_insert(it)).collect(),
            remove: Vec::new(),
        });
        Restoration::new(world, snapshot, Scope::Tree, successors)
            .carry_out(world, repairs.collect());
    }
}

fn can_insert(column: &Column) -> bool {
    !matches!(column.values, Values::None | Values::Children(_))
}

impl fmt::Debug for ComponentsSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.0.0.groups.iter().flat_map(|group| &group.columns);
        f.debug_list().entries(columns.map(|it| it.id)).finish()
    }
}
