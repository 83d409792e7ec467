//! Sound pauses with the game.

use backstage_core::{
    guest::EditorOnly,
    schedule::{EditorFrame, EditorSystems, OnCheckpoint, OnRestore},
    state::{Mode, PlayState},
};
use bevy::{
    audio::Volume,
    ecs::{component::Mutable, entity::EntityHashSet},
    prelude::*,
};
use std::marker::PhantomData;

/// A sink's settings, which it keeps behind a lock and so out of the checkpoint's reach.
struct Settings {
    is_playing: bool,
    volume: Volume,
    speed: f32,
}

#[derive(Resource)]
struct Sinks<S> {
    /// Those that the editor paused, and not the game.
    held: EntityHashSet,
    /// Those that were made while the game was frozen, and have not played since.
    unheard: EntityHashSet,
    at_checkpoint: Vec<(Entity, Settings)>,
    unheard_at_checkpoint: EntityHashSet,
    kind: PhantomData<S>,
}

trait Sink: Component<Mutability = Mutable> + AudioSinkPlayback {}

impl<S: Component<Mutability = Mutable> + AudioSinkPlayback> Sink for S {}

fn follow_game<S: Sink>(mode: Res<Mode>, mut state: ResMut<Sinks<S>>, sinks: Query<(Entity, &S)>) {
    if mode.play == PlayState::Playing {
        sinks
            .iter_many(state.held.drain())
            .for_each(|(_, sink)| sink.play());
        state.unheard.clear();
        return;
    }
    for (entity, sink) in sinks.iter().filter(|(_, sink)| !sink.is_paused()) {
        sink.pause();
        state.held.insert(entity);
    }
}

/// Bevy starts a sound as soon as it is in the world.
fn hold_new<S: Sink>(
    mode: Res<Mode>,
    mut state: ResMut<Sinks<S>>,
    sinks: Query<(Entity, &S), (Added<S>, Without<EditorOnly>)>,
) {
    if mode.play == PlayState::Playing {
        return;
    }
    for (entity, sink) in &sinks {
        state.unheard.insert(entity);
        if !sink.is_paused() {
            sink.pause();
            state.held.insert(entity);
        }
    }
}

/// Without its sink, Bevy starts a sound anew, from the file and the settings that it has by now.
fn restart<S: Sink>(commands: &mut Commands, entities: &EntityHashSet) {
    for entity in entities {
        if let Ok(mut entity) = commands.get_entity(*entity) {
            entity.try_remove::<S>();
        }
    }
}

fn remember<S: Sink>(mut commands: Commands, state: ResMut<Sinks<S>>, sinks: Query<(Entity, &S)>) {
    let state = state.into_inner();
    state.unheard_at_checkpoint = std::mem::take(&mut state.unheard);
    restart::<S>(&mut commands, &state.unheard_at_checkpoint);
    let settings = |entity, sink: &S| Settings {
        is_playing: !sink.is_paused() || state.held.contains(&entity),
        volume: sink.volume(),
        speed: sink.speed(),
    };
    state.at_checkpoint = sinks
        .iter()
        .map(|(entity, sink)| (entity, settings(entity, sink)))
        .collect();
}

fn put_back<S: Sink>(
    mut commands: Commands,
    mut state: ResMut<Sinks<S>>,
    mut sinks: Query<&mut S>,
) {
    state.held.clear();
    state.unheard.clear();
    restart::<S>(&mut commands, &state.unheard_at_checkpoint);
    for (entity, settings) in std::mem::take(&mut state.at_checkpoint) {
        if let Ok(mut sink) = sinks.get_mut(entity) {
            sink.pause();
            sink.set_speed(settings.speed);
            sink.bypass_change_detection().set_volume(settings.volume);
            state.held.extend(settings.is_playing.then_some(entity));
        }
    }
}

fn add<S: Sink>(app: &mut App) {
    app.insert_resource(Sinks::<S> {
        held: default(),
        unheard: default(),
        at_checkpoint: Vec::new(),
        unheard_at_checkpoint: default(),
        kind: PhantomData,
    })
    .add_systems(EditorFrame, follow_game::<S>.in_set(EditorSystems::Freeze))
    .add_systems(Last, hold_new::<S>)
    .add_systems(OnCheckpoint, remember::<S>)
    .add_systems(OnRestore, put_back::<S>);
}

pub(crate) fn plugin(app: &mut App) {
    add::<AudioSink>(app);
    add::<SpatialAudioSink>(app);
}
