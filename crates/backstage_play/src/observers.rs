//! Brings the game's observers through a Play. Leans on Bevy's internals.
//!
//! An observer cannot be copied, and goes with the entity that it watches. So during a Play each
//! one is taken aside just before that, and Stop or a rewind attaches it to the entity's successor.

use std::collections::VecDeque;

use backstage_core::{
    capture::{Loss, LossKind},
    ownership::{Owner, Ownership},
};
use bevy::{
    ecs::{
        change_detection::Tick, entity::EntityHashMap, entity_disabling::Disabled,
        lifecycle::Despawn, observer::ObservedBy,
    },
    prelude::*,
};

#[derive(Resource)]
struct Watch {
    since: Tick,
    rescuer: Entity,
    /// The game's observers at the checkpoint.
    known: EntityHashMap<Known>,
    /// Those that came in the Play and went with their entity, the earliest to go first.
    later: VecDeque<Later>,
    /// For the observers that a rewind has spawned again, when they first came.
    births: EntityHashMap<Tick>,
}

struct Later {
    observer: Observer,
    watched: Entity,
    born: Tick,
    lost: Tick,
}

struct Known {
    name: String,
    watched: Vec<Entity>,
    rescued: Option<Observer>,
}

fn observers_of(world: &mut World, is_wanted: fn(Owner) -> bool) -> Vec<(Entity, Known)> {
    let mut observers = world.query::<(Entity, &Observer)>();
    let ownership = world.resource::<Ownership>();
    let describe = |observer: &Observer| Known {
        name: observer.system_name().to_string(),
        watched: observer.descriptor().entities().to_vec(),
        rescued: None,
    };
    (observers.iter(world))
        .filter(|(_, observer)| is_wanted(ownership.of_name(&observer.system_name())))
        .map(|(entity, observer)| (entity, describe(observer)))
        .collect()
}

pub(crate) fn watch(world: &mut World, since: Tick) {
    let known = observers_of(world, Owner::is_gameplay)
        .into_iter()
        .collect();
    let rescuer = world.add_observer(rescue).id();
    world.insert_resource(Watch {
        since,
        rescuer,
        known,
        later: VecDeque::new(),
        births: EntityHashMap::new(),
    });
    world.flush();
}

pub(crate) fn stop_watching(world: &mut World) {
    take_watch(world);
}

fn take_watch(world: &mut World) -> Option<Watch> {
    let watch = world.remove_resource::<Watch>()?;
    let _ = world.try_despawn(watch.rescuer);
    Some(watch)
}

/// Its commands come before the one with which Bevy despawns the observers.
fn rescue(
    despawn: On<Despawn, ObservedBy>,
    watched: Query<&ObservedBy, Allow<Disabled>>,
    mut commands: Commands,
) {
    let observers = watched.get(despawn.entity).map_or(&[][..], ObservedBy::get);
    for &observer in observers {
        commands.queue(move |world: &mut World| {
            world.try_resource_scope(|world, mut watch: Mut<Watch>| {
                watch.take_aside(world, observer)
            });
        });
    }
}

impl Watch {
    fn birth(&self, observer: EntityRef) -> Tick {
        (self.births.get(&observer.id()).copied()).unwrap_or_else(|| observer.spawn_tick())
    }

    fn take_aside(&mut self, world: &mut World, entity: Entity) {
        let Some(observer) = world.get::<Observer>(entity) else {
            return;
        };
        let owner = world
            .resource::<Ownership>()
            .of_name(&observer.system_name());
        let (&[watched], true) = (observer.descriptor().entities(), owner.is_gameplay()) else {
            return;
        };
        let (born, lost) = (self.birth(world.entity(entity)), world.change_tick());
        self.births.remove(&entity);
        let observer = world.entity_mut(entity).take::<Observer>();
        match self.known.get_mut(&entity) {
            Some(known) => known.rescued = observer,
            None => (self.later).extend(observer.map(|observer| Later {
                observer,
                watched,
                born,
                lost,
            })),
        }
    }

    /// Despawns the game's observers that have come since a tick.
    fn despawn_later_than(&self, world: &mut World, tick: Tick) {
        let now = world.change_tick();
        for (observer, _) in observers_of(world, |owner| owner == Owner::Game) {
            if !self.known.contains_key(&observer)
                && (world.get_entity(observer))
                    .is_ok_and(|it| self.birth(it).is_newer_than(tick, now))
            {
                world.despawn(observer);
            }
        }
    }
}

/// For a game that goes on from an earlier frame, in which it will add them again.
pub(crate) fn despawn_later_than(world: &mut World, tick: Tick) {
    world.try_resource_scope(|world, watch: Mut<Watch>| watch.despawn_later_than(world, tick));
    world.flush();
}

/// Drops the observers that went before any of the frames with these ticks.
pub(crate) fn forget_before(world: &mut World, frames: &[Tick]) {
    let now = world.change_tick();
    if let Some(mut watch) = world.get_resource_mut::<Watch>() {
        let is_needed = |it: &Later| {
            frames
                .iter()
                .any(|frame| it.lost.is_newer_than(*frame, now))
        };
        while watch.later.pop_front_if(|it| !is_needed(it)).is_some() {}
    }
}

/// Gives the entities that a rewind has respawned their observers, and names those that it cannot.
pub(crate) fn reattach(world: &mut World, respawned: &EntityHashMap<Entity>) -> Vec<Loss> {
    let mut losses = Vec::new();
    if respawned.is_empty() {
        return losses;
    }
    world.try_resource_scope(|world, mut watch: Mut<Watch>| {
        let mut known: Vec<_> = watch.known.drain().collect();
        known.sort_by_key(|(entity, _)| entity.index_u32());
        for (mut entity, mut known) in known {
            if let Some(&successor) = known.watched.iter().find_map(|it| respawned.get(it)) {
                match known.rescued.take() {
                    Some(observer) => {
                        let _ = world.try_despawn(entity);
                        entity = world.spawn(observer.with_entity(successor)).id();
                        known.watched = vec![successor];
                    }
                    None => losses.push(Loss::new(LossKind::Observer, &known.name)),
                }
            }
            watch.known.insert(entity, known);
        }
        for later in std::mem::take(&mut watch.later) {
            match respawned.get(&later.watched) {
                Some(successor) => {
                    let entity = world.spawn(later.observer.with_entity(*successor)).id();
                    watch.births.insert(entity, later.born);
                }
                None => watch.later.push_back(later),
            }
        }
    });
    world.flush();
    losses
}

/// Despawns the observers that the game added in the Play, and brings back those that it lost.
pub(crate) fn restore(world: &mut World, respawned: &EntityHashMap<Entity>) -> Vec<Loss> {
    let Some(watch) = take_watch(world) else {
        return Vec::new();
    };
    watch.despawn_later_than(world, watch.since);
    // In the order of their ids, which is as near to the order of their making as can be told.
    let mut known: Vec<_> = watch.known.into_iter().collect();
    known.sort_by_key(|(entity, _)| entity.index_u32());
    let mut losses = Vec::new();
    for (entity, known) in known {
        let successor = known.watched.iter().find_map(|it| respawned.get(it));
        match (known.rescued, successor) {
            (Some(observer), Some(successor)) => {
                // Bevy despawns an observer only with the first entity that it watched.
                let _ = world.try_despawn(entity);
                world.spawn(observer.with_entity(*successor));
            }
            (None, None) if world.get::<Observer>(entity).is_some() => {}
            _ => losses.push(Loss::new(LossKind::Observer, &known.name)),
        }
    }
    world.flush();
    losses
}
