//! Brings the game's observers through a Play. Leans on Bevy's internals.
//!
//! An observer cannot be copied, and goes with the entity that it watches. So during a Play each
//! one is taken aside just before that, and Stop or a rewind attaches it to the entity's successor.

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
    /// Those that came in the Play and went with their entity.
    later: Vec<Later>,
    /// For the observers that a rewind has spawned again, when they first came.
    births: EntityHashMap<Tick>,
    /// Those that went with frames that were left: each name, when it came, and when it went.
    dismissed: Vec<(String, Tick, Tick)>,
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
        later: Vec::new(),
        births: EntityHashMap::new(),
        dismissed: Vec::new(),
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

    /// Despawns the game's observers that have come since a tick. Returns their names and births.
    fn despawn_later_than(&self, world: &mut World, tick: Tick) -> Vec<(String, Tick)> {
        let (now, mut despawned) = (world.change_tick(), Vec::new());
        for (observer, known) in observers_of(world, |owner| owner == Owner::Game) {
            if let Ok(born) = world.get_entity(observer).map(|it| self.birth(it))
                && born.is_newer_than(tick, now)
                && !self.known.contains_key(&observer)
            {
                world.despawn(observer);
                despawned.push((known.name, born));
            }
        }
        despawned
    }
}

fn is_within(tick: Tick, (born, lost): (Tick, Tick), now: Tick) -> bool {
    !born.is_newer_than(tick, now) && lost.is_newer_than(tick, now)
}

/// For a game that goes on from an earlier frame, in which it will add them again.
pub(crate) fn dismiss_later_than(world: &mut World, tick: Tick) {
    world.try_resource_scope(|world, mut watch: Mut<Watch>| {
        let (despawned, now) = (watch.despawn_later_than(world, tick), world.change_tick());
        (watch.dismissed).extend(despawned.into_iter().map(|(name, born)| (name, born, now)));
    });
    world.flush();
}

/// Names the observers that a frame had, and that are gone for good.
pub(crate) fn missing_at(world: &World, frame: Tick) -> Vec<Loss> {
    let Some(watch) = world.get_resource::<Watch>() else {
        return Vec::new();
    };
    let now = world.read_change_tick();
    let dismissed = (watch.dismissed.iter()).filter(|it| is_within(frame, (it.1, it.2), now));
    let despawned = (watch.known.iter()).filter(|(entity, known)| {
        let went = world.entities().entity_get_spawn_or_despawn_tick(**entity);
        known.rescued.is_none()
            && world.get::<Observer>(**entity).is_none()
            && went.is_none_or(|it| it.is_newer_than(frame, now))
    });
    let names = dismissed
        .map(|it| &it.0)
        .chain(despawned.map(|it| &it.1.name));
    names.map(|it| Loss::new(LossKind::Observer, it)).collect()
}

/// Drops the observers that neither a frame from the `first` on has, nor one of the `marks`.
pub(crate) fn forget_unneeded(world: &mut World, first: Option<Tick>, marks: &[Tick]) {
    let now = world.change_tick();
    if let Some(watch) = world.get_resource_mut::<Watch>().map(Mut::into_inner) {
        let is_marked = |life| marks.iter().any(|it| is_within(*it, life, now));
        watch.later.retain(|it| {
            first.is_some_and(|first| it.lost.is_newer_than(first, now))
                || is_marked((it.born, it.lost))
        });
        watch.dismissed.retain(|it| is_marked((it.1, it.2)));
    }
}

/// Gives the entities that a rewind has respawned their observers, and names those that it cannot.
pub(crate) fn reattach(
    world: &mut World,
    respawned: &EntityHashMap<Entity>,
    began: Tick,
) -> Vec<Loss> {
    let mut losses = Vec::new();
    if respawned.is_empty() {
        return losses;
    }
    world.try_resource_scope(|world, mut watch: Mut<Watch>| {
        // Hooks have added them again for those entities.
        watch.despawn_later_than(world, began);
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
                None => watch.later.push(later),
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
