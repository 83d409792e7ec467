//! Copies a tree of entities.

use std::any::TypeId;

use backstage_scene::RecordLink;
use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    loss::LossKind,
    restore::{Restoration, Scope},
    shelf::{move_among_siblings, sibling_index},
    snapshot::Snapshot,
};
use crate::entities;

/// What [`duplicate`] made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Duplicate {
    /// The copy of the root.
    pub root: Entity,
    /// The copy of each entity in the tree.
    pub copies: EntityHashMap<Entity>,
    /// The short names of the components that could not be copied, or only in part.
    pub left_out: Vec<String>,
}

/// Copies `root` and everything below it, and makes the copy its next sibling.
///
/// References within the tree lead to the copies. The copies belong to no record. A glTF instance
/// is spawned anew, and then given the values and extra children of the original.
pub fn duplicate(world: &mut World, root: Entity) -> Duplicate {
    let mut tree = entities::tree(world, root);
    tree.retain(|entity| entities::is_content(world, *entity));
    let link = Some(TypeId::of::<RecordLink>());
    let snapshot = Snapshot::of_entities(world, &tree, &|info| info.type_id() != link);
    let mut restoration = Restoration::new(world, &snapshot, Scope::Copy, EntityHashMap::new());
    restoration.run(world);
    let copy = restoration.revive(world, root);
    move_among_siblings(world, copy, sibling_index(world, root) + 1);
    let mut copies = restoration.successors;
    copies.retain(|original, _| !restoration.abandoned.contains(original));
    Duplicate {
        root: copy,
        copies,
        left_out: (restoration.losses.into_iter())
            .filter(|loss| loss.kind != LossKind::StaleEntity)
            .map(|loss| loss.name)
            .collect(),
    }
}
