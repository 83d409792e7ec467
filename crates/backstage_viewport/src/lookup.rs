//! Finds the few entities of some kind, at no cost for all the others.

use backstage_core::{entities::Shelved, guest::EditorOnly};
use bevy::{
    ecs::{component::ComponentId, entity_disabling::Disabled},
    prelude::*,
};

/// The game's entities that have a component. Unlike a query it needs neither the component's type
/// nor a mutable world.
pub(crate) fn entities_with(
    world: &World,
    component: Option<ComponentId>,
) -> impl Iterator<Item = Entity> {
    let absent = [
        world.component_id::<Disabled>(),
        world.component_id::<Shelved>(),
        world.component_id::<EditorOnly>(),
    ];
    let archetypes = world.archetypes();
    let with = component.and_then(|it| archetypes.component_index().get(&it));
    (with.into_iter().flat_map(|it| it.keys()))
        .filter_map(|id| archetypes.get(*id))
        .filter(move |it| !absent.iter().flatten().any(|id| it.contains(*id)))
        .flat_map(|it| it.entities().iter().map(|it| it.id()))
}
