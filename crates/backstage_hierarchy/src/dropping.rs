//! Dragging rows onto or between others.

use backstage_core::{
    entities::{ancestors, children, parent},
    notices::Notices,
};
use backstage_scene::RecordLink;
use backstage_undo::{Documents, Origin, commit, reparenting};
use bevy::prelude::*;

/// Where dragged entities would go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Destination {
    TopLevel,
    Into(Entity),
    Before(Entity),
    After(Entity),
}

impl Destination {
    /// For a pointer at `part` of the height of an entity's row.
    pub fn on_row(entity: Entity, part: f32, is_unfolded: bool) -> Self {
        match part {
            ..0.25 => Self::Before(entity),
            // Below an unfolded row come its children, not its next sibling.
            0.75.. if !is_unfolded => Self::After(entity),
            _ => Self::Into(entity),
        }
    }

    /// Nothing can go into or beside itself.
    pub fn accepts(self, world: &World, dragged: &[Entity]) -> bool {
        match self {
            Self::TopLevel => true,
            Self::Into(row) | Self::Before(row) | Self::After(row) => !std::iter::once(row)
                .chain(ancestors(world, row))
                .any(|it| dragged.contains(&it)),
        }
    }

    pub fn receive(self, world: &mut World, dragged: &[Entity]) {
        let (new_parent, indices) = match self {
            Self::TopLevel => (None, vec![None; dragged.len()]),
            Self::Into(row) => (Some(row), vec![None; dragged.len()]),
            Self::Before(row) => (
                parent(world, row),
                indices(siblings(world, row), row, 0, dragged),
            ),
            Self::After(row) => (
                parent(world, row),
                indices(siblings(world, row), row, 1, dragged),
            ),
        };
        let moves: Vec<_> = dragged.iter().copied().zip(indices).collect();
        let transaction = reparenting(world, &moves, new_parent);
        if let Err(error) = commit(world, transaction) {
            world.resource_mut::<Notices>().error(error);
        }
    }
}

/// An entity and its siblings, in order. A top-level record counts even if its entity is gone.
fn siblings(world: &World, entity: Entity) -> Vec<Option<Entity>> {
    if let Some(parent) = parent(world, entity) {
        return children(world, parent).iter().copied().map(Some).collect();
    }
    let instance = world
        .get::<RecordLink>(entity)
        .and_then(|it| world.get::<backstage_scene::SceneFileInstance>(it.root()));
    let (Origin::Record(document), Some(instance)) = (Origin::of(world, entity), instance) else {
        return Vec::new();
    };
    let records = world.resource::<Documents>()[document].text().records();
    records
        .filter(|it| it.parent().is_none() && it.instance().is_none())
        .map(|it| instance.entity(it.id()))
        .collect()
}

/// The index at which to put each dragged entity in turn, so that they end up in their order,
/// before `anchor` with an `offset` of 0 and after it with 1.
fn indices(
    mut siblings: Vec<Option<Entity>>,
    mut anchor: Entity,
    mut offset: usize,
    dragged: &[Entity],
) -> Vec<Option<usize>> {
    let place = |entity: &Entity| {
        siblings.retain(|it| *it != Some(*entity));
        let index = siblings.iter().position(|it| *it == Some(anchor))? + offset;
        siblings.insert(index, Some(*entity));
        (anchor, offset) = (*entity, 1);
        Some(index)
    };
    dragged.iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn siblings_from_both_sides_end_up_together_and_in_order() {
        let mut world = World::new();
        let [a, b, c, d] = [(); 4].map(|()| world.spawn_empty().id());
        let mut order = vec![a, b, c, d];
        for (entity, index) in [a, d].into_iter().zip(indices(
            order.iter().copied().map(Some).collect(),
            c,
            0,
            &[a, d],
        )) {
            order.retain(|it| *it != entity);
            order.insert(index.unwrap(), entity);
        }
        assert_eq!(order, [b, a, d, c]);
    }
}
