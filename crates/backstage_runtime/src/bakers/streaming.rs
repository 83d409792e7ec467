//! Instances that exist only while a camera is near.

use std::hash::Hasher;

use backstage_scene::{Bake, BakeError, BakedEntity, Baking, SceneDocument, Template};
use bevy::prelude::*;

use super::check_not_within;

/// Has an instance of a prefab as its child while an active camera is near.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, Visibility)]
pub struct StreamedPrefab {
    /// The prefab. Its file and its assets stay loaded.
    pub prefab: Handle<SceneDocument>,
    /// Within this distance the instance is spawned.
    pub distance: f32,
    /// How much farther a camera has to go before it is despawned, so that it does not flicker.
    pub margin: f32,
}

impl Default for StreamedPrefab {
    fn default() -> Self {
        Self {
            prefab: default(),
            distance: 50.0,
            margin: 5.0,
        }
    }
}

/// How [`StreamedPrefab`]s come and go.
#[derive(Resource, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StreamingSettings {
    /// How many entities may be spawned and despawned in one frame. An instance is never split, and
    /// one always goes through. The nearest come first.
    pub entities_per_frame: usize,
    /// A point that counts as a camera.
    pub viewpoint: Option<Vec3>,
}

impl Default for StreamingSettings {
    fn default() -> Self {
        Self {
            entities_per_frame: 256,
            viewpoint: None,
        }
    }
}

/// Another such point, where an editor puts its Scene view while the game is frozen.
#[doc(hidden)]
#[derive(Resource, Default)]
pub struct EditorViewpoint(pub Option<Vec3>);

#[derive(Resource)]
pub(super) struct IsAdded;

/// On an entity whose [`StreamedPrefab`] is in order.
#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone)]
pub(super) struct Streaming {
    /// How many entities its instance has.
    size: usize,
}

impl Bake for StreamedPrefab {
    const AHEAD_OF_TIME: bool = false;

    fn bake(&self, baking: &mut Baking) -> Result<(), BakeError> {
        if self.prefab != Handle::default() {
            check_not_within(baking.world(), baking.entity(), &self.prefab)?;
            let size = baking.prefab_size(&self.prefab)?;
            baking.insert(Streaming { size });
        }
        Ok(())
    }

    fn hash_inputs(&self, world: &World, _: Entity, hasher: &mut dyn Hasher) {
        hasher.write_u64(Template::version(world, &self.prefab));
    }
}

type Streamed = (
    Entity,
    &'static StreamedPrefab,
    &'static Streaming,
    &'static GlobalTransform,
    Option<&'static Children>,
);

/// It runs before scenes spawn, and so sees only entities that have been given their place in the world.
pub(super) fn stream(
    world: &mut World,
    streamed: &mut QueryState<Streamed>,
    cameras: &mut QueryState<(&Camera, Ref<GlobalTransform>)>,
) {
    if streamed.iter(world).next().is_none() {
        return;
    }
    let (mark, settings) = (
        BakedEntity::of::<StreamedPrefab>(world),
        world.resource::<StreamingSettings>().clone(),
    );
    let active = cameras.iter(world).filter(|it| it.0.is_active);
    // A camera that was spawned in this frame is still at the origin.
    let placed = active
        .filter(|it| !it.1.is_added())
        .map(|it| it.1.translation());
    let editor = world.get_resource::<EditorViewpoint>().and_then(|it| it.0);
    let eyes: Vec<_> = placed.chain(settings.viewpoint).chain(editor).collect();
    let mut due = Vec::new();
    for (entity, own, Streaming { size }, place, children) in streamed.iter(world) {
        // Without a camera all stays as it is.
        let Some(away) = eyes
            .iter()
            .map(|it| it.distance(place.translation()))
            .reduce(f32::min)
        else {
            return;
        };
        let instance = children
            .into_iter()
            .flatten()
            .find(|it| world.get(**it) == Some(&mark));
        let is_due = match instance {
            Some(_) => away > own.distance + own.margin.max(0.0),
            None => away <= own.distance,
        };
        due.extend(is_due.then(|| (away, entity, instance.copied(), *size, own.prefab.clone())));
    }
    due.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut spent = 0;
    for (_, entity, instance, size, prefab) in due {
        if spent > 0 && spent + size > settings.entities_per_frame {
            return;
        }
        spent += size;
        match instance {
            Some(instance) => _ = world.try_despawn(instance),
            // It may have been inside an instance that has just gone.
            None if world.get_entity(entity).is_ok()
                && let Ok(Some(template)) = Template::of(world, &prefab) =>
            {
                let root = world.spawn((ChildOf(entity), mark)).id();
                template.spawn_on(world, root);
            }
            None => {}
        }
    }
}
