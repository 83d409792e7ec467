//! Brings a new process to where the last one's Play was.

use std::collections::HashSet;

use backstage_core::{
    action::ActionWorldExt,
    entities::parent,
    guard,
    notices::Notices,
    schedule::{EditorFrame, EditorSystems},
    session, sleep,
    state::{Mode, PlayState},
};
use backstage_scene::{Recorder, SceneText};
use bevy::prelude::*;
use serde_json::Value;

use super::{
    CarriedPlay,
    pairing::{Entry, Kind, Origin, Pairs},
};
use crate::{
    actions::set_play_state,
    checkpoint,
    launch::{Launch, is_loading},
    states,
};

/// A state's transitions, a scene, a model in it and its baking each take a frame.
const QUIET_FRAMES: u32 = 4;
const MOST_FRAMES: u32 = 1_200;
const MOST_LISTED: usize = 8;

#[derive(Clone, Copy)]
enum Step {
    Begin,
    /// A substate exists only once its parent has been entered.
    States {
        rounds: usize,
    },
    Spawn,
    Finish,
}

#[derive(Resource)]
struct Resuming {
    play: CarriedPlay,
    changes: SceneText,
    pairs: Pairs,
    step: Step,
    quiet_frames: u32,
    frames: u32,
}

impl Resuming {
    fn apply<'a>(
        &self,
        world: &mut World,
        to: impl IntoIterator<Item = &'a String>,
    ) -> Vec<String> {
        let mut text = self.changes.clone();
        let wanted: HashSet<_> = to.into_iter().map(String::as_str).collect();
        for record in self
            .changes
            .records()
            .rev()
            .filter(|it| !wanted.contains(it.id()))
        {
            text.remove(record.id());
        }
        let problems = Recorder::apply(
            world,
            &text,
            self.pairs.by_id.iter().map(|(id, it)| (id.as_str(), *it)),
        );
        problems.iter().map(|it| it.message().to_owned()).collect()
    }

    /// The entries of what the Play has spawned.
    fn newcomers(&self) -> Vec<&Entry> {
        let old: HashSet<_> = self.play.before.iter().map(|it| &it.id).collect();
        self.play
            .during
            .iter()
            .filter(|it| !old.contains(&it.id))
            .collect()
    }

    fn spawn(&mut self, world: &mut World) {
        self.pairs.complete(world, &self.play.during);
        let mut made = Vec::new();
        for entry in self
            .newcomers()
            .into_iter()
            .filter(|it| it.origin == Origin::Whole)
            .cloned()
            .collect::<Vec<_>>()
        {
            let Some(above) = self
                .pairs
                .parent(&entry)
                .filter(|_| !self.pairs.by_id.contains_key(&entry.id))
            else {
                continue;
            };
            let mut entity = world.spawn_empty();
            if let Some(name) = self.changes.get(&entry.id).and_then(|it| it.name()) {
                entity.insert(Name::new(name.to_owned()));
            }
            above
                .into_iter()
                .for_each(|it| _ = entity.insert(ChildOf(it)));
            self.pairs.by_id.insert(entry.id.clone(), entity.id());
            made.push(entry.id);
        }
        // So that their scenes and models arrive. What is wrong shows again in the last step.
        self.apply(world, &made);
    }

    fn finish(&mut self, world: &mut World) {
        let surplus = self.pairs.complete(world, &self.play.during);
        for entry in &self.play.during {
            let Some((&entity, above)) = self
                .pairs
                .by_id
                .get(&entry.id)
                .zip(self.pairs.parent(entry))
            else {
                continue;
            };
            match above {
                _ if above == parent(world, entity) => {}
                Some(above) => _ = world.entity_mut(entity).insert(ChildOf(above)),
                None => _ = world.entity_mut(entity).remove::<ChildOf>(),
            }
        }
        // What a state or a scene has just brought again, of a kind that the Play had fewer of.
        let family = |kind: &Kind| match kind {
            Kind::Record(file, _) => Kind::Record(file.clone(), String::new()),
            other => other.clone(),
        };
        let families: HashSet<_> = self.newcomers().iter().map(|it| family(&it.kind)).collect();
        let alive: HashSet<_> = self.play.during.iter().map(|it| &it.id).collect();
        let ended = self
            .pairs
            .by_id
            .iter()
            .filter(|it| !alive.contains(it.0))
            .map(|it| *it.1);
        for entity in surplus
            .iter()
            .filter(|it| families.contains(&family(&it.0)))
            // Nothing says that a light or a mesh by itself is not new in the code.
            .filter(|it| it.0.marks().is_none_or(|it| !it.is_empty()))
            .map(|it| it.1)
            .chain(ended)
        {
            _ = world.try_despawn(entity);
        }
        let mut lost = self.apply(world, self.pairs.by_id.keys());
        for entry in self
            .newcomers()
            .iter()
            .filter(|it| it.origin == Origin::Partial && !self.pairs.by_id.contains_key(&it.id))
        {
            let what = match &entry.kind {
                Kind::Unnamed(components) => components.join(", "),
                Kind::Named(name) | Kind::Scene(name) | Kind::Record(_, name) => name.clone(),
            };
            lost.push(format!(
                "{what}: an entity that the Play spawned has a component without `Reflect`"
            ));
        }
        lost.sort();
        lost.dedup();
        lost.truncate(MOST_LISTED);
        if !lost.is_empty() {
            world.resource_mut::<Notices>().warn(format!(
                "The relaunch did not bring back all of the Play\n{}",
                lost.join("\n")
            ));
        }
        if !self.play.is_open {
            world.run_action_or_notify("editor.toggle", Value::Null);
        } else if !self.play.is_paused {
            set_play_state(world, PlayState::Playing);
        }
    }

    /// Takes one step, and returns the next.
    fn advance(&mut self, world: &mut World) -> Option<Step> {
        match self.step {
            Step::Begin => {
                let left = self.pairs.complete(world, &self.play.before);
                self.pairs.novelties.extend(left.iter().map(|it| it.1));
                if self.play.has_checkpoint {
                    checkpoint::ensure(world);
                }
                set_play_state(world, PlayState::Paused);
                Some(Step::States {
                    rounds: self.play.states.len(),
                })
            }
            // The user has stopped or resumed meanwhile.
            _ if Mode::of(world).play != PlayState::Paused => None,
            Step::States { rounds } if rounds > 0 && states::enter(world, &self.play.states) => {
                Some(Step::States { rounds: rounds - 1 })
            }
            Step::States { .. } => Some(Step::Spawn),
            Step::Spawn => (self.spawn(world), Some(Step::Finish)).1,
            Step::Finish => (self.finish(world), None).1,
        }
    }
}

fn begin(world: &mut World) {
    let Some(Some(play)) = session::take::<Option<CarriedPlay>>(world, "Play") else {
        return;
    };
    match SceneText::parse(&play.changes) {
        Ok(changes) => {
            let (pairs, step) = (default(), Step::Begin);
            world.insert_resource(Resuming {
                play,
                changes,
                pairs,
                step,
                quiet_frames: QUIET_FRAMES,
                frames: 0,
            });
        }
        Err(error) => world
            .resource_mut::<Notices>()
            .error(format!("The restart lost the Play: {error}")),
    }
}

fn resume(world: &mut World) {
    if world.contains_resource::<Launch>() {
        return;
    }
    let Some(mut resuming) = world
        .remove_resource::<Resuming>()
        .filter(|_| Mode::of(world).is_open())
    else {
        return;
    };
    resuming.quiet_frames = if is_loading(world.resource()) {
        0
    } else {
        resuming.quiet_frames + 1
    };
    resuming.frames += 1;
    if resuming.quiet_frames >= QUIET_FRAMES || resuming.frames > MOST_FRAMES {
        // The hooks of new code meet the values of the old.
        match guard::catch(|| resuming.advance(world)) {
            Ok(Some(next)) => {
                (resuming.step, resuming.quiet_frames, resuming.frames) = (next, 0, 0)
            }
            Ok(None) => return,
            Err(panic) => {
                return world
                    .resource_mut::<Notices>()
                    .error(format!("The Play could not be brought back: {panic}"));
            }
        }
    }
    world.insert_resource(resuming);
}

pub(super) fn plugin(app: &mut App) {
    sleep::wake_if(app, World::contains_resource::<Resuming>);
    app.add_systems(Startup, begin).add_systems(
        EditorFrame,
        resume
            .run_if(resource_exists::<Resuming>)
            .after(crate::launch::open_when_loaded)
            .in_set(EditorSystems::Sync),
    );
}
