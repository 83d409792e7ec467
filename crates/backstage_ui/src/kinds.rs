//! What an entity is called, and which icon it gets.

use std::borrow::Cow;

use backstage_scene::PrefabInstance;
use bevy::{ecs::world::EntityRef, prelude::*};

use crate::icons;

/// What an entity mainly is, going by its components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kind {
    /// Its icon.
    pub icon: &'static str,
    /// What it is called when it has no name.
    pub name: &'static str,
}

/// The first that matches counts.
const KINDS: [(fn(&EntityRef) -> bool, &str, &str); 14] = [
    (
        |it| it.contains::<PrefabInstance>(),
        icons::CUBE_FOCUS,
        "Prefab",
    ),
    (|it| it.contains::<Camera>(), icons::VIDEO_CAMERA, "Camera"),
    (
        |it| it.contains::<DirectionalLight>(),
        icons::SUN,
        "Directional light",
    ),
    (
        |it| it.contains::<PointLight>(),
        icons::LIGHTBULB,
        "Point light",
    ),
    (
        |it| it.contains::<SpotLight>(),
        icons::FLASHLIGHT,
        "Spot light",
    ),
    (|it| it.contains::<SceneRoot>(), icons::PACKAGE, "Model"),
    (|it| it.contains::<Mesh3d>(), icons::CUBE, "Mesh"),
    (|it| it.contains::<Mesh2d>(), icons::POLYGON, "Mesh 2D"),
    (|it| it.contains::<Sprite>(), icons::IMAGE, "Sprite"),
    (
        |it| it.contains::<Text>() || it.contains::<Text2d>(),
        icons::TEXT_T,
        "Text",
    ),
    (|it| it.contains::<TextSpan>(), icons::TEXT_T, "Text span"),
    (|it| it.contains::<Button>(), icons::CURSOR_CLICK, "Button"),
    (|it| it.contains::<Node>(), icons::LAYOUT, "UI node"),
    (
        |it| it.contains::<Children>(),
        icons::FOLDER_SIMPLE,
        "Group",
    ),
];

const OTHER: Kind = Kind {
    icon: icons::CIRCLE_DASHED,
    name: "Entity",
};

/// The kind of an entity.
pub fn kind(world: &World, entity: Entity) -> Kind {
    let found = world
        .get_entity(entity)
        .ok()
        .and_then(|entity| KINDS.iter().find(|(is, ..)| is(&entity)));
    found.map_or(OTHER, |&(_, icon, name)| Kind { icon, name })
}

/// An entity's name. One without is called after the most telling of its components that are the
/// game's own, as in "Brick", or else after its kind.
pub fn label(world: &World, entity: Entity) -> Cow<'_, str> {
    if let Some(name) = world.get::<Name>(entity).filter(|it| !it.is_empty()) {
        return name.as_str().into();
    }
    let components = world.inspect_entity(entity).into_iter().flatten();
    let own = components
        .filter(|it| !it.name().starts_with("bevy_") && !it.name().starts_with("backstage_"));
    // `Brick` says more than the `Collider` that walls have too.
    let spread = |id| {
        world
            .archetypes()
            .component_index()
            .get(&id)
            .map(|it| it.len())
    };
    match own.min_by_key(|it| spread(it.id())) {
        Some(component) => component.name().shortname().to_string().into(),
        None => kind(world, entity).name.into(),
    }
}
