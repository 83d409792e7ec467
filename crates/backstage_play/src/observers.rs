//! Brings the game's observers through a Play. Leans on Bevy's internals.
//!
//! An observer cannot be copied, and goes with the entity that it watches. So during a Play each
//! one is taken aside just before that, and Stop attaches it to the entity's successor.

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
                if let Some(known) = watch.known.get_mut(&observer)
                    && known.watched.len() == 1
                    && let Ok(mut entity) = world.get_entity_mut(observer)
                {
                    known.rescued = entity.take();
                }
            });
        });
    }
}

/// Despawns the observers that the game added in the Play, and brings back those that it lost.
pub(crate) fn restore(world: &mut World, respawned: &EntityHashMap<Entity>) -> Vec<Loss> {
    let Some(watch) = take_watch(world) else {
        return Vec::new();
    };
    let now = world.change_tick();
    for (observer, _) in observers_of(world, |owner| owner == Owner::Game) {
        if let Ok(entity) = world.get_entity_mut(observer)
            && entity.spawn_tick().is_newer_than(watch.since, now)
        {
            entity.despawn();
        }
    }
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
