//! What an entity is called, and which icon it gets.

use std::borrow::Cow;

use backstage_core::ownership::{Owner, Ownership};
use backstage_scene::{PrefabInstance, SceneFile};
use bevy::{
    asset::AssetPath,
    ecs::{system::SystemIdMarker, world::EntityRef},
    picking::pointer::PointerId,
    prelude::*,
    window::Monitor,
};

use crate::{icons, widgets};

/// What an entity mainly is, going by its components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kind {
    /// Its icon.
    pub icon: &'static str,
    /// What it is called when it has no name.
    pub name: &'static str,
}

/// How a kind is recognised.
enum Sign {
    Has(fn(&EntityRef) -> bool),
    /// A component whose full name starts so. Its crate need not be linked.
    Named(&'static str),
}

const fn has<C: Component>() -> Sign {
    Sign::Has(|it| it.contains::<C>())
}

/// The first that matches counts.
#[rustfmt::skip]
const KINDS: &[(Sign, &str, &str)] = &[
    (has::<Camera>(), icons::VIDEO_CAMERA, "Camera"),
    (has::<DirectionalLight>(), icons::SUN, "Directional light"),
    (has::<PointLight>(), icons::LIGHTBULB, "Point light"),
    (has::<SpotLight>(), icons::FLASHLIGHT, "Spot light"),
    (has::<SceneFile>(), icons::FILM_SLATE, "Scene"),
    (has::<SceneRoot>(), icons::PACKAGE, "Model"),
    (has::<Mesh3d>(), icons::CUBE, "Mesh"),
    (has::<Mesh2d>(), icons::POLYGON, "Mesh 2D"),
    (has::<Sprite>(), icons::IMAGE, "Sprite"),
    (has::<Button>(), icons::CURSOR_CLICK, "Button"),
    (has::<Text>(), icons::TEXT_T, "Text"),
    (has::<Text2d>(), icons::TEXT_T, "Text"),
    (has::<TextSpan>(), icons::TEXT_T, "Text span"),
    (has::<ImageNode>(), icons::IMAGE_SQUARE, "UI image"),
    (has::<Node>(), icons::LAYOUT, "UI node"),
    (has::<Window>(), icons::APP_WINDOW, "Window"),
    (has::<Monitor>(), icons::MONITOR, "Monitor"),
    (has::<PointerId>(), icons::CURSOR, "Pointer"),
    (has::<Gamepad>(), icons::GAME_CONTROLLER, "Gamepad"),
    (has::<Observer>(), icons::BINOCULARS, "Observer"),
    (has::<SystemIdMarker>(), icons::FUNCTION, "System"),
    (Sign::Named("bevy_audio::audio::AudioPlayer"), icons::SPEAKER_HIGH, "Sound"),
    (Sign::Named("bevy_audio::audio::SpatialListener"), icons::EAR, "Listener"),
    (Sign::Named("bevy_rapier3d::geometry::collider::Collider"), icons::BOUNDING_BOX, "Collider"),
    (Sign::Named("bevy_rapier3d::plugin::context::RapierContextSimulation"), icons::ATOM, "Physics world"),
    (has::<PrefabInstance>(), icons::CUBE_FOCUS, "Prefab"),
    (has::<Children>(), icons::FOLDER_SIMPLE, "Group"),
];

const OTHER: Kind = Kind {
    icon: icons::CIRCLE_DASHED,
    name: "Entity",
};

/// The kind of an entity.
pub fn kind(world: &World, entity: Entity) -> Kind {
    let Ok(live) = world.get_entity(entity) else {
        return OTHER;
    };
    let found = KINDS.iter().find(|(sign, ..)| match sign {
        Sign::Has(is) => is(&live),
        Sign::Named(start) => (world.inspect_entity(entity).into_iter().flatten())
            .any(|it| it.name().starts_with(start)),
    });
    found.map_or(OTHER, |&(_, icon, name)| Kind { icon, name })
}

/// An entity's name. One without is called after the most telling of its components that are the
/// game's own, as in "Brick", or else after the words or the file that it shows, or after its kind.
pub fn label(world: &World, entity: Entity) -> Cow<'_, str> {
    if let Some(name) = world.get::<Name>(entity).filter(|it| !it.trim().is_empty()) {
        return name.as_str().into();
    }
    let telling = own_component(world, entity).or_else(|| contents(world.get_entity(entity).ok()?));
    telling.map_or_else(|| kind(world, entity).name.into(), Cow::Owned)
}

fn own_component(world: &World, entity: Entity) -> Option<String> {
    let components = world.inspect_entity(entity).ok()?;
    let owners = world.resource::<Ownership>();
    let own = components.filter(|it| owners.of_name(&it.name()) == Owner::Game);
    // `Brick` says more than the `Collider` that walls have too.
    let spread = |id| {
        let index = world.archetypes().component_index();
        index.get(&id).map(|it| it.len())
    };
    let rarest = own.min_by_key(|it| spread(it.id()))?;
    Some(rarest.name().shortname().to_string())
}

fn contents(entity: EntityRef) -> Option<String> {
    if let Some(observer) = entity.get::<Observer>() {
        return Some(observer.system_name().shortname().to_string());
    }
    let text = (entity.get::<Text>().map(|it| &it.0))
        .or_else(|| Some(&entity.get::<Text2d>()?.0))
        .or_else(|| Some(&entity.get::<TextSpan>()?.0));
    if let Some(line) = text.and_then(|it| it.trim().lines().next()) {
        return Some(format!("“{}”", widgets::shorten(line, 32)));
    }
    let file: &AssetPath = (entity.get::<SceneFile>().and_then(|it| it.0.path()))
        .or_else(|| entity.get::<SceneRoot>()?.0.path())
        .or_else(|| entity.get::<Sprite>()?.image.path())
        .or_else(|| entity.get::<ImageNode>()?.image.path())?;
    Some(file.path().file_name()?.to_string_lossy().into_owned())
}
