//! Turns components that are easy to author into those that the game runs on.

mod baking;
mod file;
mod traces;

use std::{
    any::{Any, TypeId},
    hash::{DefaultHasher, Hasher},
    sync::Arc,
};

use bevy::{ecs::system::SystemState, prelude::*};

pub use baking::Baking;
pub use file::baked_text;
pub use traces::{BakeResult, BakedEntity, is_baked, is_baked_component};
use traces::{BakedComponents, BakedFrom, Origin};

use crate::Problem;
use crate::family::{ancestors, tree};

/// Prefabs that spawn spawners could go on for ever.
const MOST_ROUNDS: usize = 32;

/// An authoring component. Register it with
/// [`register_baker`](crate::SceneFileAppExt::register_baker).
///
/// It is baked when its scene spawns, parents first, and otherwise in the next `SpawnScene` schedule.
/// When it changes or is removed, what it made is taken back. Files keep only the component itself.
///
/// ```
/// # use backstage_scene::*;
/// # use bevy::prelude::*;
/// #[derive(Component, Reflect, Clone, PartialEq)]
/// #[reflect(Component)]
/// struct Fence {
///     posts: u8,
/// }
///
/// impl Bake for Fence {
///     fn bake(&self, baking: &mut Baking) -> Result<(), BakeError> {
///         for post in 0..self.posts {
///             baking.spawn(Transform::from_xyz(post.into(), 0.0, 0.0));
///         }
///         Ok(())
///     }
/// }
/// ```
pub trait Bake: Component + Clone + PartialEq {
    /// Whether a file that is [baked ahead of time](baked_text) gets the result. If not, it keeps this component.
    const AHEAD_OF_TIME: bool = true;

    /// Makes the runtime components and entities. On an error all that it has made is taken back.
    fn bake(&self, baking: &mut Baking) -> Result<(), BakeError>;

    /// Hashes what else the result depends on, such as the entity's children. The editor bakes again
    /// when an edit has changed that.
    fn hash_inputs(&self, _world: &World, _entity: Entity, _hasher: &mut dyn Hasher) {}
}

/// Why something was not baked. It can be made from a string.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BakeError {
    /// An asset has yet to load. It is tried again in the next frame.
    Waiting,
    /// What is wrong, and how to fix it.
    Failed(String),
}

impl From<String> for BakeError {
    fn from(why: String) -> Self {
        Self::Failed(why)
    }
}

impl From<&str> for BakeError {
    fn from(why: &str) -> Self {
        Self::Failed(why.to_owned())
    }
}

impl From<Problem> for BakeError {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem.to_string())
    }
}

/// Lists the entities on which one kind of authoring component has changed or gone.
type Watcher = Box<dyn FnMut(&World, &mut Vec<Entity>) + Send + Sync>;

/// A [`Bake`] without its type.
#[derive(Clone, Copy)]
struct Baker {
    type_id: TypeId,
    is_ahead_of_time: bool,
    update: fn(&mut World, Entity, Depth, &mut Vec<Entity>),
    watch: fn(&mut World) -> Watcher,
}

#[derive(Resource, Clone, Default)]
pub(crate) struct Bakers(Arc<Vec<Baker>>);

/// How closely to look at whether a result is out of date.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Value,
    Inputs,
}

pub(crate) fn register<C: Bake>(world: &mut World) {
    let mut bakers = world.get_resource_or_init::<Bakers>();
    if bakers.0.iter().all(|it| it.type_id != TypeId::of::<C>()) {
        Arc::make_mut(&mut bakers.0).push(Baker {
            type_id: TypeId::of::<C>(),
            is_ahead_of_time: C::AHEAD_OF_TIME,
            update: update::<C>,
            watch: |world| {
                let mut state =
                    SystemState::<(Query<Entity, Changed<C>>, RemovedComponents<C>)>::new(world);
                Box::new(move |world, found| {
                    let (changed, mut removed) = state.get(world);
                    found.extend(changed.iter().chain(removed.read()));
                })
            },
        });
    }
}

/// Brings one entity's result up to date, and lists the entities that this has spawned.
fn update<C: Bake>(world: &mut World, entity: Entity, depth: Depth, spawned: &mut Vec<Entity>) {
    let (baker, value) = (world.register_component::<C>(), world.get::<C>(entity));
    let inputs = |world: &World, value: &C| {
        let mut hasher = DefaultHasher::new();
        value.hash_inputs(world, entity, &mut hasher);
        hasher.finish()
    };
    let last = BakedFrom::find(world, entity, baker);
    let is_current = match (value, last) {
        (Some(value), Some(last)) => {
            last.value.downcast_ref() == Some(value)
                && last.error != Some(BakeError::Waiting)
                && (depth == Depth::Value || last.inputs == inputs(world, value))
        }
        (value, last) => value.is_none() && last.is_none(),
    };
    if is_current {
        return;
    }
    let (value, was_baked) = (value.cloned(), last.is_some());
    if was_baked {
        traces::take_back(world, entity, baker);
    }
    let Some(value) = value else {
        return;
    };
    let mut baking = Baking::new(world, entity, baker);
    let error = value.bake(&mut baking).err();
    spawned.extend(baking.finish());
    if error.is_some() {
        traces::take_back(world, entity, baker);
    }
    if let Some(BakeError::Failed(why)) = &error {
        let name = world
            .get::<Name>(entity)
            .map_or_else(|| entity.to_string(), Name::to_string);
        error!(
            "the `{}` of {name} cannot be baked: {why}",
            ShortName::of::<C>()
        );
    }
    let inputs = inputs(world, &value);
    let value: Arc<dyn Any + Send + Sync> = Arc::new(value);
    BakedFrom::note(
        world,
        entity,
        Origin {
            baker,
            value,
            inputs,
            error,
        },
    );
}

/// An entity and all above it. A loop of parents ends.
fn line(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::once(entity).chain(ancestors(world, entity))
}

/// Bakes again what depends on an entity whose contents have arrived.
pub(crate) fn bake_above(world: &mut World, entity: Entity) {
    bake_all(world, line(world, entity).collect(), Depth::Inputs);
}

fn bake_all(world: &mut World, mut entities: Vec<Entity>, depth: Depth) {
    let Some(Bakers(bakers)) = world.get_resource().cloned() else {
        return;
    };
    let ids = bakers
        .iter()
        .filter_map(|it| world.components().get_valid_id(it.type_id));
    let ids: Vec<_> = ids.chain(world.component_id::<BakedFrom>()).collect();
    for _ in 0..MOST_ROUNDS {
        entities.retain(|it| {
            world
                .get_entity(*it)
                .is_ok_and(|it| ids.iter().any(|id| it.contains_id(*id)))
        });
        entities.sort_by_cached_key(|it| line(world, *it).count());
        let mut spawned = Vec::new();
        for entity in entities {
            for baker in &*bakers {
                (baker.update)(world, entity, depth, &mut spawned);
            }
        }
        if spawned.is_empty() {
            return;
        }
        entities = spawned.into_iter().flat_map(|it| tree(world, it)).collect();
    }
}

/// Bakes those of these entities that need it, now.
pub(crate) fn bake_now(world: &mut World, entities: impl FnOnce() -> Vec<Entity>) {
    let is_used = |it: &Baker| {
        let id = world.components().get_valid_id(it.type_id);
        id.is_some_and(|id| {
            world
                .archetypes()
                .iter()
                .any(|it| !it.is_empty() && it.contains(id))
        })
    };
    if world
        .get_resource::<Bakers>()
        .is_some_and(|it| it.0.iter().any(is_used))
    {
        bake_all(world, entities(), Depth::Value);
    }
}

/// Bakes again whatever has [inputs](Bake::hash_inputs) that have changed. An editor calls it after an edit.
pub fn bake_outdated(world: &mut World) {
    let mut baked = world.query_filtered::<Entity, With<BakedFrom>>();
    bake_all(world, baked.iter(world).collect(), Depth::Inputs);
}

pub(crate) fn bake_changed(
    world: &mut World,
    origins: &mut QueryState<(Entity, &BakedFrom), Changed<BakedFrom>>,
    mut watchers: Local<Vec<Watcher>>,
    mut waiting: Local<Vec<Entity>>,
) {
    while let Some(baker) = world.resource::<Bakers>().0.get(watchers.len()).copied() {
        watchers.push((baker.watch)(world));
    }
    let mut found = std::mem::take(&mut *waiting);
    watchers.iter_mut().for_each(|it| it(world, &mut found));
    if !found.is_empty() {
        bake_all(world, found, Depth::Value);
    }
    waiting.extend(
        origins
            .iter(world)
            .filter(|it| it.1.is_waiting())
            .map(|it| it.0),
    );
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Bakers>()
        .register_type::<(BakedComponents, BakedEntity, BakedFrom)>();
}
