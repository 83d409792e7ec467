//! The component that plays a clip.

use std::{collections::HashMap, time::Duration};

use bevy::{
    animation::{ActiveAnimation, AnimatedBy, RepeatAnimation},
    ecs::{entity::EntityHashSet, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    AnimationSet, NamedClip, Repeat, loops,
    targets::{bind, clips_of, upwards},
};
use crate::attributes::{InRange, InUnit};

/// What an [`Animator`] plays.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default, Clone)]
#[non_exhaustive]
pub enum AnimationSource {
    /// The game's code drives the entity's `AnimationPlayer`, with a graph of its own.
    #[default]
    Player,
    /// A timeline, or a clip of a glTF.
    Clip {
        /// The clip.
        clip: Handle<AnimationClip>,
        /// What it does at its end.
        repeat: Repeat,
    },
    /// One clip of a set.
    Set {
        /// The set.
        set: Handle<AnimationSet>,
        /// The name of the clip.
        name: String,
        /// How long one clip takes to fade into the next.
        #[reflect(@InRange::at_least(0.0), @InUnit("s"))]
        fade: f32,
    },
}

/// Plays a clip on this entity and on the named ones below it, through Bevy's `AnimationPlayer`.
///
/// That player tells the time, seeks, and says when the clip has finished.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default, Clone)]
#[component(on_remove = stop)]
#[non_exhaustive]
pub struct Animator {
    /// What it plays.
    pub source: AnimationSource,
    /// Off, it holds its pose.
    pub is_playing: bool,
    /// Below zero it runs backwards, also from the end of a clip that has finished.
    pub speed: f32,
}

impl Default for Animator {
    fn default() -> Self {
        Self {
            source: AnimationSource::Player,
            is_playing: true,
            speed: 1.0,
        }
    }
}

impl Animator {
    /// Plays one clip.
    pub fn new(clip: Handle<AnimationClip>) -> Self {
        let repeat = Repeat::AsAuthored;
        Self {
            source: AnimationSource::Clip { clip, repeat },
            ..default()
        }
    }

    /// Plays the clip of a set that has this name.
    pub fn from_set(set: Handle<AnimationSet>, name: impl Into<String>) -> Self {
        let (name, fade) = (name.into(), 0.2);
        Self {
            source: AnimationSource::Set { set, name, fade },
            ..default()
        }
    }

    /// Fades to another clip of its set. The one that plays already goes on.
    pub fn play(&mut self, clip: &str) {
        if let AnimationSource::Set { name, .. } = &mut self.source {
            clip.clone_into(name);
        }
        self.is_playing = true;
    }

    fn steer(&self, active: &mut ActiveAnimation, clip: &AnimationClip, repeat: Repeat) {
        let speed = Some(self.speed).filter(|it| it.is_finite());
        active.set_speed(speed.unwrap_or_default());
        match repeat == Repeat::Forever || (repeat == Repeat::AsAuthored && loops(clip)) {
            true if clip.duration() > 0.0 => active.repeat(),
            _ => active.set_repeat(RepeatAnimation::Never),
        };
        match self.is_playing {
            true => active.resume(),
            false => active.pause(),
        };
        let time = active.seek_time().min(clip.duration()).max(0.0);
        let end = if self.speed < 0.0 {
            0.0
        } else {
            clip.duration()
        };
        if active.is_finished() && time != end {
            active.replay();
            active.set_seek_time(time);
        }
    }
}

fn stop(mut world: DeferredWorld, context: HookContext) {
    if has_own_player(&world, context.entity)
        && let Some(mut player) = world.get_mut::<AnimationPlayer>(context.entity)
    {
        player.stop_all();
    }
}

/// Whether an entity's player and graph are its animator's work, and not the game's.
pub(super) fn has_own_player(world: &World, entity: Entity) -> bool {
    let animator = world.get::<Animator>(entity);
    animator.is_some_and(|it| it.source != AnimationSource::Player)
}

/// The graph for each list of clips, which all that play those share.
#[derive(Default)]
pub(super) struct Graphs(HashMap<Vec<AssetId<AnimationClip>>, AssetId<AnimationGraph>>);

impl Graphs {
    fn of(
        &mut self,
        clips: &[NamedClip],
        all: &mut Assets<AnimationGraph>,
    ) -> AnimationGraphHandle {
        let key = Vec::from_iter(clips.iter().map(|it| it.clip.id()));
        let known = self.0.get(&key).and_then(|it| all.get_strong_handle(*it));
        AnimationGraphHandle(known.unwrap_or_else(|| {
            self.0.retain(|_, it| all.contains(*it));
            let clips = clips.to_vec();
            let graph = all.add(AnimationSet { clips }.to_graph());
            self.0.insert(key, graph.id());
            graph
        }))
    }
}

pub(super) fn drive(
    mut commands: Commands,
    mut animators: Query<(
        Entity,
        Ref<Animator>,
        Option<Ref<AnimationGraphHandle>>,
        Option<(&mut AnimationPlayer, &mut AnimationTransitions)>,
    )>,
    moved: Query<(Entity, Ref<ChildOf>), Or<(Changed<ChildOf>, Changed<Name>)>>,
    (parents, mut orphaned): (Query<&ChildOf>, RemovedComponents<ChildOf>),
    targets: Query<(Entity, &AnimatedBy)>,
    (clips, sets): (Res<Assets<AnimationClip>>, Res<Assets<AnimationSet>>),
    mut graphs: ResMut<Assets<AnimationGraph>>,
    mut clip_events: MessageReader<AssetEvent<AnimationClip>>,
    mut graph_events: MessageReader<AssetEvent<AnimationGraph>>,
    mut shared: Local<Graphs>,
) {
    let has_news = clip_events.read().count() + graph_events.read().count() > 0;
    let above = |entity| upwards(entity, |it| parents.get(it).ok().map(ChildOf::parent));
    let is_orphaned = orphaned
        .read()
        .filter(|it| commands.get_spawned_entity(*it).is_ok())
        .count()
        > 0;
    if is_orphaned || moved.iter().any(|it| it.1.is_changed() && !it.1.is_added()) {
        for (entity, &AnimatedBy(player)) in &targets {
            if animators.contains(player) && above(entity).all(|it| it != player) {
                commands.entity(entity).try_remove::<AnimatedBy>();
            }
        }
    }
    let rearranged = moved.iter().flat_map(|it| above(it.0));
    let mut unbound = EntityHashSet::from_iter(rearranged.filter(|it| animators.contains(*it)));
    for (entity, animator, graph, state) in &mut animators {
        if has_news || animator.is_added() || graph.as_ref().is_some_and(Ref::is_changed) {
            unbound.insert(entity);
        }
        let single;
        let (list, name, fade) = match &animator.source {
            AnimationSource::Player => continue,
            AnimationSource::Clip { clip, repeat } => {
                single = [NamedClip {
                    repeat: *repeat,
                    ..NamedClip::new("", clip.clone())
                }];
                (&single[..], "", 0.0)
            }
            AnimationSource::Set { set, name, fade } => match sets.get(set) {
                Some(set) => (&set.clips[..], &name[..], *fade),
                None => continue,
            },
        };
        let graph = graph.and_then(|it| graphs.get(&*it));
        let fits = graph.is_some_and(|it| clips_of(it).eq(list.iter().map(|it| &it.clip)));
        let Some((mut player, mut fades)) = state.filter(|_| fits) else {
            let fresh = (AnimationPlayer::default(), AnimationTransitions::new());
            (commands.entity(entity)).try_insert((shared.of(list, &mut graphs), fresh));
            continue;
        };
        let Some(position) = list.iter().position(|it| it.name == name) else {
            if animator.is_changed() {
                warn!("The set of the `Animator` on {entity} has no clip `{name}`");
            }
            continue;
        };
        let (node, last) = (
            AnimationNodeIndex::new(position + 1),
            fades.get_main_animation(),
        );
        if last != Some(node) || !player.is_playing_animation(node) {
            // Bevy fades out no clip that is paused, and divides by the time of the fade.
            let fade = Duration::try_from_secs_f32(fade).unwrap_or_default();
            player.resume_all();
            fades.play(&mut player, node, fade.max(Duration::from_micros(1)));
        }
        if let Some((active, clip)) = player
            .animation_mut(node)
            .zip(clips.get(&list[position].clip))
        {
            animator.steer(active, clip, list[position].repeat);
        }
    }
    for entity in unbound {
        commands.queue(move |world: &mut World| bind(world, entity));
    }
}
