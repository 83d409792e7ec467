//! Sounds and listeners. They are read by reflection, so that they show in any game that has
//! Bevy's audio, which the editor does not link.

use bevy::{ecs::component::ComponentId, prelude::*, reflect::TypeRegistration};

use super::{Lines, Sight};

const PLAYER: &str = "bevy_audio::audio::PlaybackSettings";
const LISTENER: &str = "bevy_audio::audio::SpatialListener";
const DEFAULT_SCALE: &str = "bevy_audio::audio::DefaultSpatialScale";

/// A spatial sound is at full volume within one scaled unit, and falls with the square of the
/// distance. This far away a hundredth is left.
const EARSHOT: f32 = 10.0;

pub(super) struct Sounds {
    pub player: Option<ComponentId>,
    pub listener: Option<ComponentId>,
}

fn registered<R>(
    world: &World,
    path: &str,
    read: impl FnOnce(&TypeRegistration) -> Option<R>,
) -> Option<R> {
    read(
        world
            .get_resource::<AppTypeRegistry>()?
            .read()
            .get_with_type_path(path)?,
    )
}

fn reflected(
    world: &World,
    entity: Entity,
    component: Option<ComponentId>,
) -> Option<&dyn Reflect> {
    let kind = world.components().get_info(component?)?.type_id()?;
    world.get_reflect(entity, kind).ok()
}

impl Sounds {
    pub fn of(world: &World) -> Self {
        let id = |path| registered(world, path, |it| world.components().get_id(it.type_id()));
        Self {
            player: id(PLAYER),
            listener: id(LISTENER),
        }
    }

    /// Where a spatial sound is at its loudest, and where it has all but faded.
    pub fn reach(
        &self,
        world: &World,
        entity: Entity,
        place: GlobalTransform,
        sight: &Sight,
    ) -> Option<Lines> {
        let settings = reflected(world, entity, self.player)?;
        settings.path::<bool>("spatial").ok().filter(|it| **it)?;
        let by_default = || {
            registered(world, DEFAULT_SCALE, |it| {
                let scale = it.data::<ReflectResource>()?.reflect(world).ok()?;
                scale.path::<Vec3>(".0.0").ok().copied()
            })
        };
        let scale = settings.path::<Vec3>("spatial_scale.0.0").ok().copied();
        let radii = scale.or_else(by_default).unwrap_or(Vec3::ONE).recip();
        // A 2D game scales Z by nothing.
        let radii = Vec3::select(radii.abs().cmplt(Vec3::INFINITY), radii, Vec3::ZERO);
        let mut lines = Lines::default();
        lines.sphere(place.translation(), radii, sight, true);
        lines.sphere(place.translation(), radii * EARSHOT, sight, false);
        Some(lines)
    }

    /// From ear to ear.
    pub fn ears(&self, world: &World, entity: Entity, place: GlobalTransform) -> Option<Lines> {
        let listener = reflected(world, entity, self.listener)?;
        let ear = |field: &str| Some(place.transform_point(*listener.path::<Vec3>(field).ok()?));
        Some(Lines {
            strong: vec![[ear("left_ear_offset")?, ear("right_ear_offset")?]],
            ..default()
        })
    }
}
