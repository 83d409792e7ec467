//! The editor's delete, which loses nothing.

use std::{fmt, sync::Arc};

use bevy::{
    ecs::{
        component::ComponentId, entity_disabling::Disabled, event::EntityComponentsTrigger,
        lifecycle::Despawn,
    },
    prelude::*,
};

use super::{
    column::Values,
    instances,
    restore::{Restoration, Scope},
    rules::{Role, role},
    snapshot::{Group, Identities, Snapshot},
};
use crate::entities::{self, Shelved};

/// A deleted tree of entities.
///
/// To hooks, observers, the renderer and physics the entities are gone. Each stays behind as a
/// disabled husk, marked [`Shelved`], which keeps its id, its observers and the components that
/// cannot be copied. A clone is cheap, and stands for the same entities.
#[derive(Clone)]
pub struct Shelf(Arc<Contents>);

struct Contents {
    root: Entity,
    sibling_index: usize,
    snapshot: Snapshot,
    identities: Identities,
    bytes: usize,
}

impl Shelf {
    /// Deletes `root` and everything below it.
    pub fn take(world: &mut World, root: Entity) -> Self {
        let sibling_index = sibling_index(world, root);
        let tree = entities::tree(world, root);
        let bytes = super::weight::bytes_of_entities(world, &tree, |_| true);
        let snapshot = Snapshot::of_entities(world, &tree, &|_| true);
        let identities = snapshot.identify(world);
        let removable: Vec<_> = (snapshot.groups.iter())
            .map(|group| (group.archetype, removable(world, group)))
            .collect();
        // Looked up beforehand, as removing a child's parent changes the parent's archetype.
        let plan: Vec<_> = (tree.iter())
            .filter_map(|entity| {
                let archetype = world.entities().get_spawned(*entity).ok()?.archetype_id;
                Some((*entity, &removable.iter().find(|it| it.0 == archetype)?.1))
            })
            .collect();
        for (entity, components) in plan {
            empty_out(world, entity, components);
        }
        for entity in tree {
            if let Ok(mut husk) = world.get_entity_mut(entity) {
                husk.insert((Disabled, Shelved));
            }
        }
        world.flush();
        Self(Arc::new(Contents {
            root,
            sibling_index,
            snapshot,
            identities,
            bytes,
        }))
    }

    /// An estimate of the memory that it keeps alive.
    pub fn bytes(&self) -> usize {
        self.0.bytes
    }

    /// Brings the tree back where it was, and returns its root.
    ///
    /// An entity keeps its id unless its husk has been despawned. If the parent is gone, the root
    /// comes back without one.
    pub fn put_back(self, world: &mut World) -> Entity {
        let contents = &*self.0;
        let successors = contents.identities.successors(world);
        let mut restoration = Restoration::new(world, &contents.snapshot, Scope::Tree, successors);
        restoration.run(world);
        let root = restoration.mapped(contents.root);
        let mut successors = restoration.successors;
        successors.retain(|old, _| !restoration.abandoned.contains(old));
        contents.identities.hand_over(world, &successors);
        if entities::parent(world, root).is_some_and(|it| world.get::<Shelved>(it).is_some()) {
            world.entity_mut(root).remove::<ChildOf>();
        }
        move_among_siblings(world, root, contents.sibling_index);
        root
    }

    /// Despawns the husks for good. An entity that Stop has brought back stays.
    pub fn discard(self, world: &mut World) {
        let successors = self.0.identities.successors(world);
        for saved in self.0.snapshot.entities() {
            let entity = successors.get(&saved).copied().unwrap_or(saved);
            if let Ok(mut husk) = world.get_entity_mut(entity)
                && husk.contains::<Shelved>()
            {
                // The renderer would keep its twin of a disabled entity for ever.
                husk.remove::<Disabled>();
                let _ = world.try_despawn(entity);
            }
        }
    }
}

impl fmt::Debug for Shelf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shelf").field(&self.0.root).finish()
    }
}

/// The components that can be taken off without loss. A scene's root stays, so that the engine
/// neither forgets the instance nor spawns another.
fn removable(world: &World, group: &Group) -> Vec<ComponentId> {
    let is_removable = |id: &ComponentId| match group.column(*id) {
        Some(column) => column.is_exact() && !matches!(column.values, Values::Children(_)),
        None => {
            (world.components().get_info(*id)).is_some_and(|it| role(world, it) == Role::Derived)
        }
    };
    (world.archetypes()[group.archetype].iter_components())
        .filter(|id| is_removable(id) && instances::root_components(world).all(|it| it != *id))
        .collect()
}

fn empty_out(world: &mut World, entity: Entity, components: &[ComponentId]) {
    if world.entities().contains_spawned(entity) {
        world.trigger_with(Despawn { entity }, EntityComponentsTrigger { components });
        world.flush();
    }
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.remove_by_ids(components);
    }
}

pub(super) fn sibling_index(world: &World, entity: Entity) -> usize {
    let siblings = entities::parent(world, entity).map(|it| entities::children(world, it));
    (siblings.and_then(|all| all.iter().position(|it| *it == entity))).unwrap_or_default()
}

pub(super) fn move_among_siblings(world: &mut World, entity: Entity, index: usize) {
    let parent = entities::parent(world, entity);
    if let Some(mut children) = parent.and_then(|it| world.get_mut::<Children>(it)) {
        let order = children.collection_mut_risky();
        order.retain(|child| *child != entity);
        order.insert(index.min(order.len()), entity);
    }
}
