//! Keeps the editor's own entities and temporary changes out of the game's sight.
//!
//! A second camera would silently stop every system that takes a `Single<&Camera>`. So the
//! editor's entities are [`Disabled`] from the start of a frame until [`EditorReveal`]: no query,
//! run condition, observer or picking backend meets them there, and neither does a clean-up that
//! despawns everything. `backstage_play` hides them from the game for the rest of the frame.

use std::collections::BTreeSet;

use bevy::{
    ecs::{component::Mutable, entity_disabling::Disabled},
    prelude::*,
};

use crate::ownership::{Owner, Ownership};
use crate::schedule::{EditorFrame, EditorReveal, EditorSystems, RevealSystems};

/// Marks an entity as the editor's own: hidden from the game, never listed, saved or restored.
///
/// Reach one by its id, or query with `Allow<Disabled>`. Remove it with [`despawn_editor_only`].
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct EditorOnly;

/// Spawns an entity of the editor's own.
pub fn spawn_editor_only(world: &mut World, bundle: impl Bundle) -> Entity {
    spawn_all_editor_only(world, |world| vec![world.spawn((EditorOnly, bundle)).id()])[0]
}

/// Has `spawn` make several such entities, each with [`EditorOnly`] from the start, and return them.
pub fn spawn_all_editor_only(
    world: &mut World,
    spawn: impl FnOnce(&mut World) -> Vec<Entity>,
) -> Vec<Entity> {
    unobserved(world, |world| {
        // In two steps, because the observers that set up a camera do not find a disabled one.
        let entities = spawn(world);
        for entity in &entities {
            if let Ok(mut entity) = world.get_entity_mut(*entity) {
                entity.insert(Disabled);
            }
        }
        entities
    })
}

/// Gives an entity of the editor's own this component, or with none takes it away.
pub fn set_on_editor_only<C: Component<Mutability = Mutable>>(
    world: &mut World,
    entity: Entity,
    component: Option<C>,
) {
    match (world.get_mut::<C>(entity), component) {
        (Some(mut old), Some(new)) => *old = new,
        (None, None) => {}
        (_, new) => unobserved(world, |world| match (world.get_entity_mut(entity), new) {
            (Ok(mut entity), Some(new)) => _ = entity.insert(new),
            (Ok(mut entity), None) => _ = entity.remove::<C>(),
            (Err(_), _) => {}
        }),
    }
}

/// Despawns an entity of the editor's own, if it is still there.
pub fn despawn_editor_only(world: &mut World, entity: Entity) {
    despawn_all_editor_only(world, &[entity]);
}

/// The same for several, of which each comes after its parent.
pub fn despawn_all_editor_only(world: &mut World, entities: &[Entity]) {
    unobserved(world, |world| {
        for entity in entities.iter().rev() {
            if let Ok(mut entity) = world.get_entity_mut(*entity) {
                // The renderer would keep its twin of a disabled entity for ever.
                entity.remove::<Disabled>();
                entity.despawn();
            }
        }
    });
}

/// Runs `change` with the game's observers of every `Add`, `Insert` and removal set aside.
fn unobserved<R>(world: &mut World, change: impl FnOnce(&mut World) -> R) -> R {
    let aside = take_observers(world);
    world.flush();
    let result = change(world);
    return_observers(world, aside);
    result
}

fn take_observers(world: &mut World) -> Vec<(Entity, Observer)> {
    use bevy::ecs::lifecycle::{ADD, DESPAWN, INSERT, REMOVE, REPLACE};
    let mut observers = world.query::<(Entity, &Observer)>();
    let would_hear = |observer: &Observer| {
        let watched = observer.descriptor();
        watched.entities().is_empty()
            && watched
                .event_keys()
                .iter()
                .all(|it| [ADD, INSERT, REPLACE, REMOVE, DESPAWN].contains(it))
            && world
                .resource::<Ownership>()
                .of_name(&observer.system_name())
                == Owner::Game
    };
    // Bevy clears an observer's list of components when it is taken from its entity.
    let components =
        |it: &Observer| BTreeSet::from_iter(it.descriptor().components().iter().copied());
    let hearing = observers.iter(world).filter(|(_, it)| would_hear(it));
    let hearing: Vec<_> = hearing
        .map(|(entity, it)| (entity, components(it)))
        .collect();
    let take = |(entity, components): (Entity, _)| {
        Some((
            entity,
            world
                .entity_mut(entity)
                .take::<Observer>()?
                .with_components(components),
        ))
    };
    hearing.into_iter().filter_map(take).collect()
}

fn return_observers(world: &mut World, aside: Vec<(Entity, Observer)>) {
    world.flush();
    for (entity, observer) in aside {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert(observer);
        }
    }
    world.flush();
}

#[derive(Resource, Default)]
struct Withdrawals(Vec<fn(&mut World)>);

/// Registers a function that takes back a temporary change to the game's entities, such as the
/// viewport that fits a camera into the Game view. It must do nothing when called again.
pub fn on_withdraw(app: &mut App, take_back: fn(&mut World)) {
    let mut withdrawals = app.world_mut().get_resource_or_init::<Withdrawals>();
    withdrawals.0.push(take_back);
}

/// Takes back every temporary change, so that what is read or copied next is the game's own.
///
/// It runs before the panels and before each action.
pub fn withdraw(world: &mut World) {
    for index in 0..world.resource::<Withdrawals>().0.len() {
        world.resource::<Withdrawals>().0[index](world);
    }
}

fn conceal(mut commands: Commands, shown: Query<Entity, With<EditorOnly>>) {
    for entity in &shown {
        commands.entity(entity).insert(Disabled);
    }
}

fn reveal(mut commands: Commands, hidden: Query<Entity, (With<EditorOnly>, With<Disabled>)>) {
    for entity in &hidden {
        commands.entity(entity).remove::<Disabled>();
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Withdrawals>()
        .add_systems(
            EditorFrame,
            (conceal, withdraw).in_set(EditorSystems::Withdraw),
        )
        .add_systems(
            EditorReveal,
            reveal
                .run_if(crate::state::editor_is_awake)
                .in_set(RevealSystems),
        );
}
