//! The resources that a scene sets while it is spawned.
//!
//! Of several scenes that set one, the scene that spawned last counts. When none is left, the
//! resource gets back the value that it had before the first.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU64, Ordering},
};

use backstage_format::SceneText;
use bevy::{prelude::*, utils::TypeIdMap};

use crate::{
    Problem, ResourceAdapter, ResourceType, SceneFileInstance, SharedFiles,
    codec::{Fault, patch::carry},
    compare::is_stored_alike,
    edit::{instance_of, resource_key},
    instance::lock,
    resolve::Reader,
    shared_files::File,
};

/// How often `FixedUpdate` runs, as a scene stores it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
pub struct FixedTimestep {
    /// Ticks in a second, from 0.01 to 10,000.
    pub hz: f64,
}

impl Default for FixedTimestep {
    fn default() -> Self {
        Self { hz: 64.0 }
    }
}

impl ResourceAdapter for FixedTimestep {
    fn read(world: &World) -> Option<Self> {
        let hz = world
            .get_resource::<Time<Fixed>>()?
            .timestep()
            .as_secs_f64()
            .recip();
        // The step is kept in whole nanoseconds, which makes 59.9999988 of 60.
        Some(Self {
            hz: (hz * 100.0).round() / 100.0,
        })
    }

    fn write(&self, world: &mut World) -> Result<(), String> {
        if !(0.01..=10_000.0).contains(&self.hz) {
            return Err("`hz` must be from 0.01 to 10000".to_owned());
        }
        world
            .get_resource_or_init::<Time<Fixed>>()
            .set_timestep_hz(self.hz);
        Ok(())
    }
}

static RANKS: AtomicU64 = AtomicU64::new(1);

/// The resources that one spawned scene sets.
#[derive(Clone, Default)]
pub(crate) struct Held {
    values: Vec<(ResourceType, Arc<dyn Reflect>)>,
    world_file: Option<Arc<File>>,
    /// Higher for a scene that spawned later.
    rank: u64,
}

impl Held {
    fn get(&self, ty: &ResourceType) -> Option<&Arc<dyn Reflect>> {
        self.values
            .iter()
            .rfind(|(own, _)| own == ty)
            .map(|(_, value)| value)
    }

    /// Whether the world file of `text` has changed since it was read.
    pub fn is_outdated(&self, world: &World, text: &SceneText) -> bool {
        let current = world_file(world, text).and_then(Result::ok);
        current.as_ref().map(Arc::as_ptr) != self.world_file.as_ref().map(Arc::as_ptr)
    }
}

/// What each resource was before a scene set it.
#[derive(Resource, Default)]
pub(crate) struct Originals(Mutex<TypeIdMap<Option<Arc<dyn Reflect>>>>);

/// What showing a scene's resources does to the live ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    None,
    /// They change by as much as the scene's have.
    Follow,
    Reset,
}

fn world_file(world: &World, text: &SceneText) -> Option<Result<Arc<File>, Problem>> {
    let path = text.world()?;
    Some(lock(&SharedFiles::of(world).0).file(world, path))
}

/// The value that `text` itself gives a resource. Entities and assets are those of the scene on `root`.
pub fn read_resource(
    world: &mut World,
    root: Entity,
    text: &SceneText,
    ty: &ResourceType,
) -> Result<Option<Box<dyn Reflect>>, Problem> {
    let key = resource_key(world, text, ty);
    let Some((name, source)) = text
        .resources()
        .filter(|(name, _)| Some(*name) == key.as_deref())
        .last()
    else {
        return Ok(None);
    };
    let (instance, registry) = (
        instance_of(world, root),
        world.resource::<AppTypeRegistry>().clone(),
    );
    let read = Reader::new(world, &registry.read(), text, &instance).read(source, ty.info());
    read.map(|(value, _)| Some(value)).map_err(|fault| {
        ty.problem(fault.message)
            .in_file(None, text.locate_resource(name, fault.offset))
    })
}

/// Makes the resources of `text` and of its world file those that the scene on `root` sets.
pub(crate) fn show(
    world: &mut World,
    root: Entity,
    text: &SceneText,
    effect: Effect,
) -> Vec<Problem> {
    let is_idle = |it: &&SceneFileInstance| {
        text.resources().len() == 0
            && text.world().is_none()
            && it.resources.values.is_empty()
            && it.resources.world_file.is_none()
    };
    let Some(instance) = world
        .get::<SceneFileInstance>(root)
        .filter(|it| !is_idle(it))
        .cloned()
    else {
        return Vec::new();
    };
    let (mut problems, old) = (Vec::new(), &instance.resources);
    let mut new = Held {
        values: Vec::new(),
        world_file: world_file(world, text).and_then(|it| it.map_err(|it| problems.push(it)).ok()),
        rank: if old.rank == 0 {
            RANKS.fetch_add(1, Ordering::Relaxed)
        } else {
            old.rank
        },
    };
    let registry = world.resource::<AppTypeRegistry>().clone();
    let mut places = TypeIdMap::default();
    for file in new.world_file.clone().into_iter().map(Some).chain([None]) {
        let (from, path) = file
            .as_ref()
            .map_or((text, None), |it| (&it.text, Some(it.path.as_str())));
        if file.is_some() {
            problems.extend(from.mistakes().map(|it| it.or_in_file(path)));
        }
        for (name, source) in from.resources() {
            let place = |problem: Problem, offset| {
                problem.in_file(path, from.locate_resource(name, offset))
            };
            let Ok(ty) =
                ResourceType::in_file(world, from, name).map_err(|it| problems.push(place(it, 0)))
            else {
                continue;
            };
            let types = registry.read();
            let mut reader = Reader::new(world, &types, text, &instance);
            reader.source = file.clone().map(crate::prefab::Source::whole);
            let report = |fault: Fault| place(ty.problem(fault.message), fault.offset);
            match reader.read(source, ty.info()) {
                Ok((value, warnings)) => {
                    problems.extend(warnings.into_iter().map(report));
                    places.insert(
                        ty.type_id(),
                        (path.map(String::from), from.locate_resource(name, 0)),
                    );
                    new.values.retain(|(other, _)| *other != ty);
                    new.values.push((ty, value.into()));
                }
                Err(fault) => problems.push(report(fault)),
            }
        }
    }
    if let Some(mut instance) = world.get_mut::<SceneFileInstance>(root) {
        instance.resources = new.clone();
    }
    if effect != Effect::None {
        for (ty, problem) in change(world, root, old, &new, effect) {
            let (file, location) = places.get(&ty.type_id()).cloned().unwrap_or_default();
            problems.push(problem.in_file(file.as_deref(), location));
        }
    }
    problems
}

/// Makes these the resources that a scene without a text sets.
pub(crate) fn hold(
    world: &mut World,
    root: Entity,
    values: Vec<(ResourceType, Arc<dyn Reflect>)>,
) -> Vec<Problem> {
    let rank = RANKS.fetch_add(1, Ordering::Relaxed);
    let new = Held {
        values,
        rank,
        ..default()
    };
    let Some(mut instance) = world.get_mut::<SceneFileInstance>(root) else {
        return Vec::new();
    };
    let old = std::mem::replace(&mut instance.resources, new.clone());
    change(world, root, &old, &new, Effect::Reset)
        .into_iter()
        .map(|it| it.1)
        .collect()
}

/// For a root that has been despawned.
pub(crate) fn release(world: &mut World, root: Entity, held: &Held) {
    if !held.values.is_empty() {
        let nothing = Held {
            rank: held.rank,
            ..default()
        };
        change(world, root, held, &nothing, Effect::Reset);
    }
}

fn change(
    world: &mut World,
    root: Entity,
    old: &Held,
    new: &Held,
    effect: Effect,
) -> Vec<(ResourceType, Problem)> {
    world.init_resource::<Originals>();
    let mut scenes = world.query::<(Entity, &SceneFileInstance)>();
    let dropped = old.values.iter().filter(|(ty, _)| new.get(ty).is_none());
    let mut problems = Vec::new();
    for (ty, _) in new.values.iter().chain(dropped) {
        let rival = (scenes.iter(world).filter(|(other, _)| *other != root))
            .filter_map(|(_, it)| Some((it.resources.rank, it.resources.get(ty)?.clone())))
            .max_by_key(|(rank, _)| *rank);
        if rival.as_ref().is_some_and(|(rank, _)| *rank > new.rank) {
            continue;
        }
        let live = ty.get(world);
        let mut originals = lock(&world.resource::<Originals>().0);
        if rival.is_none() && old.get(ty).is_none() {
            originals.insert(ty.type_id(), ty.get(world).map(Arc::from));
        }
        let value = match (old.get(ty), new.get(ty), live) {
            (Some(was), Some(is), Some(mut live)) if effect == Effect::Follow => {
                let registry = world.resource::<AppTypeRegistry>().read();
                carry(
                    live.as_partial_reflect_mut(),
                    (**was).as_partial_reflect(),
                    (**is).as_partial_reflect(),
                    &registry,
                );
                Some(Arc::from(live))
            }
            (_, Some(is), _) => Some(is.clone()),
            // One that the world lacked stays, as a system may have come to need it.
            (_, None, _) => rival
                .map(|(_, it)| it)
                .or_else(|| originals.get(&ty.type_id())?.clone()),
        };
        drop(originals);
        let is_news = |value: &Arc<dyn Reflect>| {
            ty.get(world).is_none_or(|live| {
                let types = world.resource::<AppTypeRegistry>().read();
                !is_stored_alike(
                    live.as_partial_reflect(),
                    (**value).as_partial_reflect(),
                    &types,
                )
            })
        };
        if let Some(value) = value.filter(is_news) {
            problems.extend(ty.set(world, &*value).err().map(|it| (ty.clone(), it)));
        }
    }
    problems
}
