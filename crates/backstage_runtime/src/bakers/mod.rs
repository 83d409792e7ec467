//! The authoring components that come with the runtime. Those for colliders are in `rapier`.

mod spawner;
mod streaming;

pub use spawner::{PrefabSpawner, SpawnPattern};
pub use streaming::{EditorViewpoint, StreamedPrefab, StreamingSettings};

use backstage_scene::{SceneDocument, SceneFileAppExt, SceneFileSystems};
use bevy::prelude::*;

/// The plane in which something is laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
pub enum LayoutPlane {
    /// The ground of a 3D game: along X and Z.
    #[default]
    Ground,
    /// The screen of a 2D game: along X and Y.
    Upright,
}

impl LayoutPlane {
    /// The point of a map, on which `y` leads up the page.
    pub(crate) fn point(self, on_map: Vec2) -> Vec3 {
        match self {
            Self::Ground => Vec3::new(on_map.x, 0.0, -on_map.y),
            Self::Upright => on_map.extend(0.0),
        }
    }

    /// A turn that is anticlockwise on the map.
    fn turn(self, angle: f32) -> Quat {
        match self {
            Self::Ground => Quat::from_rotation_y(angle),
            Self::Upright => Quat::from_rotation_z(angle),
        }
    }
}

/// Fails if an entity lies in an instance that was spawned from the same prefab, which would never end.
fn check_not_within(
    world: &World,
    entity: Entity,
    prefab: &Handle<SceneDocument>,
) -> Result<(), &'static str> {
    let parent = |it: &Entity| world.get::<ChildOf>(*it).map(ChildOf::parent);
    let line = std::iter::successors(Some(entity), parent).take(world.entities().len() as usize);
    let spawned = line.filter(|it| world.get::<backstage_scene::BakedEntity>(*it).is_some());
    let is_within = spawned.filter_map(|it| parent(&it)).any(|it| {
        world
            .get::<PrefabSpawner>(it)
            .is_some_and(|it| it.prefab == *prefab)
            || world
                .get::<StreamedPrefab>(it)
                .is_some_and(|it| it.prefab == *prefab)
    });
    if is_within {
        Err("its prefab contains it")
    } else {
        Ok(())
    }
}

pub(crate) struct BakersPlugin;

impl Plugin for BakersPlugin {
    fn build(&self, app: &mut App) {
        if app.world().contains_resource::<streaming::IsAdded>() {
            return;
        }
        app.init_resource::<StreamingSettings>()
            .insert_resource(streaming::IsAdded)
            .register_type::<(PrefabSpawner, StreamedPrefab, streaming::Streaming)>()
            .mark_component_derived::<streaming::Streaming>()
            .register_baker::<PrefabSpawner>()
            .register_baker::<StreamedPrefab>()
            .add_systems(SpawnScene, streaming::stream.before(SceneFileSystems));
    }

    fn is_unique(&self) -> bool {
        false
    }
}
