//! The world's entities as the user sees them: which count, what they are called, how to name one.

mod lookup;

use backstage_scene::SceneFileInstance;
use bevy::{
    ecs::{archetype::Archetype, component::ComponentId, system::SystemIdMarker},
    picking::pointer::PointerId,
    prelude::*,
    window::Monitor,
};

pub use backstage_scene::family::{ancestors, children, parent, tree};
pub use lookup::EntityRef;

use crate::guest::EditorOnly;

/// Marks the disabled husk of an entity that the user deleted. Undo fills it again, so the entity
/// keeps its id, its observers and whatever could not be copied.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Shelved;

/// Whether an entity exists, and is neither deleted nor the editor's own.
pub fn is_present(world: &World, entity: Entity) -> bool {
    world
        .get_entity(entity)
        .is_ok_and(|entity| !entity.contains::<Shelved>() && !entity.contains::<EditorOnly>())
}

/// Tells the game's content from the entities that make the engine and the editor work: windows,
/// monitors, pointers, gamepads, observers and one-shot systems.
#[derive(Clone, Debug)]
pub struct Machinery(Vec<ComponentId>);

impl Machinery {
    /// Looks up the components that give machinery away.
    pub fn of(world: &World) -> Self {
        let markers = [
            world.component_id::<EditorOnly>(),
            world.component_id::<backstage_scene::Scaffolding>(),
            world.component_id::<Window>(),
            world.component_id::<Monitor>(),
            world.component_id::<PointerId>(),
            world.component_id::<Gamepad>(),
            world.component_id::<Observer>(),
            world.component_id::<SystemIdMarker>(),
        ];
        Self(markers.into_iter().flatten().collect())
    }

    /// Whether the entities of this archetype are machinery.
    pub fn includes(&self, archetype: &Archetype) -> bool {
        self.0.iter().any(|marker| archetype.contains(*marker))
    }
}

/// Whether an entity is present and part of the game's content.
pub fn is_content(world: &World, entity: Entity) -> bool {
    is_present(world, entity) && !Machinery::of(world).includes(world.entity(entity).archetype())
}

/// The archetypes of the game's content.
pub fn content_archetypes(world: &World) -> impl Iterator<Item = &Archetype> {
    let machinery = Machinery::of(world);
    let shelved = world.component_id::<Shelved>();
    world.archetypes().iter().filter(move |archetype| {
        !archetype.is_empty()
            && archetype.component_count() > 0
            && !machinery.includes(archetype)
            && !shelved.is_some_and(|shelved| archetype.contains(shelved))
    })
}

/// Every entity of the game's content, in no particular order.
pub fn content(world: &World) -> impl Iterator<Item = Entity> {
    content_archetypes(world).flat_map(|archetype| archetype.entities().iter().map(|it| it.id()))
}

/// Whether an entity only holds a scene together, whose records stand at the top level. To the
/// user it is that scene, and no entity.
pub fn is_scene_holder(world: &World, entity: Entity) -> bool {
    world.get::<SceneFileInstance>(entity).is_some() && world.get::<Transform>(entity).is_none()
}

/// Those of `entities` that have no ancestor among them, each once.
///
/// Moving, copying or deleting these covers all the others.
pub fn topmost(world: &World, entities: &[Entity]) -> Vec<Entity> {
    let all: bevy::ecs::entity::EntityHashSet = entities.iter().copied().collect();
    let mut seen = bevy::ecs::entity::EntityHashSet::new();
    let is_covered = |entity| ancestors(world, entity).any(|it| all.contains(&it));
    (entities.iter().copied())
        .filter(|entity| seen.insert(*entity) && !is_covered(*entity))
        .collect()
}

/// An entity's place in the world, worked out now: `GlobalTransform` lags behind an edit until
/// the next frame.
pub fn world_from_local(world: &World, entity: Entity) -> GlobalTransform {
    // Bevy does not carry a transform across an ancestor that has none.
    (std::iter::once(entity).chain(ancestors(world, entity)))
        .map_while(|it| world.get::<Transform>(it))
        .fold(GlobalTransform::IDENTITY, |below, above| *above * below)
}

/// An entity as messages name it: its `Name`, or else its id.
pub fn describe(world: &World, entity: Entity) -> String {
    match world.get::<Name>(entity) {
        Some(name) if !name.is_empty() => name.to_string(),
        _ => format!("entity {entity}"),
    }
}
