//! Ways through the hierarchy that end even if a game has made a loop of parents.

use bevy::prelude::*;

/// The parent of an entity.
pub fn parent(world: &World, entity: Entity) -> Option<Entity> {
    world.get::<ChildOf>(entity).map(ChildOf::parent)
}

/// The children of an entity, in order.
pub fn children(world: &World, entity: Entity) -> &[Entity] {
    world.get::<Children>(entity).map_or(&[], |it| it)
}

/// The parent, grandparent and so on. It ends even if the game has made a loop of parents.
pub fn ancestors(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(parent(world, entity), |it| parent(world, *it))
        .take_while(move |it| *it != entity)
        .take(world.entities().len() as usize)
}

/// An entity and all below it, parents before their children and siblings in order.
pub fn tree(world: &World, root: Entity) -> Vec<Entity> {
    let mut found = Vec::new();
    let mut waiting = vec![root];
    while let Some(entity) = waiting.pop() {
        found.push(entity);
        waiting.extend(
            children(world, entity)
                .iter()
                .rev()
                .filter(|it| **it != root),
        );
    }
    found
}

/// Whether the names of an entity and its nearest ancestors spell `path`. A name may itself hold
/// a slash; a leading slash asks for the path to start at a top-level entity.
pub fn has_name_path(world: &World, mut entity: Entity, mut path: &str) -> bool {
    loop {
        let name = world.get::<Name>(entity).filter(|name| !name.is_empty());
        let Some(rest) = name.and_then(|name| path.strip_suffix(name.as_str())) else {
            return false;
        };
        match (rest.strip_suffix('/'), parent(world, entity)) {
            (None, _) => return rest.is_empty(),
            (Some(rest), None) => return rest.is_empty(),
            (Some(rest), Some(above)) => (entity, path) = (above, rest),
        }
    }
}
