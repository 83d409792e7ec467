//! Pinned fields: their values over time, who last changed them, and pausing on them.
//!
//! A change tick tells only who last touched a whole component. So a field is looked at again after
//! each system that is able to write it, and after each point at which commands are applied.

mod actions;
mod reading;
mod subject;
mod witness;

use std::{
    collections::VecDeque,
    fmt,
    sync::{Arc, Mutex, MutexGuard},
};

use backstage_core::{
    notices::Notices,
    schedule::{EditorFrame, EditorSystems, OnCheckpoint},
    sleep,
};
use bevy::{
    ecs::{change_detection::Tick, schedule::InternedScheduleLabel},
    prelude::*,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use reading::{MOST_PLOTTED, Reading};
use subject::Subject;

use crate::{
    Excursion,
    freeze::lock,
    probe::SystemInfo,
    rewind::{self, Rewind},
};

/// A minute at 60 frames a second.
const MOST_SAMPLES: usize = 3600;

/// When a watch pauses the game. With several numbers in the field, any one of them counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PauseWhen {
    /// It only shows the value.
    #[default]
    Never,
    /// At every change.
    Changes,
    /// When a number becomes NaN or infinite.
    Nan,
    /// When a number rises above this.
    Above(f64),
    /// When a number falls below this.
    Below(f64),
    /// When a number becomes this. A flag counts as 0 or 1, and a variant as its index.
    Equals(f64),
}

impl PauseWhen {
    /// Whether a change is one to pause on.
    fn is_due(self, old: Option<&Reading>, new: Option<&Reading>) -> bool {
        let begins =
            |test: &dyn Fn(&Reading) -> bool| new.is_some_and(test) && !old.is_some_and(test);
        let odd = |it: Option<&Reading>| it.map_or([0; 2], |it| it.odd);
        match self {
            Self::Never => false,
            Self::Changes => true,
            // A field may hold one infinity by design.
            Self::Nan => odd(new)
                .into_iter()
                .zip(odd(old))
                .any(|(new, old)| new > old),
            Self::Above(limit) => begins(&|it| it.most > limit),
            Self::Below(limit) => begins(&|it| it.least < limit),
            // What the user typed as 0.1 is another number as an `f32`.
            Self::Equals(wanted) => begins(&|it| {
                it.numbers.contains(&wanted) || it.numbers.contains(&(wanted as f32).into())
            }),
        }
    }
}

/// Who changed a field.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Writer {
    /// A system, by itself.
    System(Arc<SystemInfo>),
    /// A command, or an observer or hook that one set off, in this schedule.
    Commands(InternedScheduleLabel),
    /// An edit, a rewind or Stop.
    Editor,
}

impl fmt::Display for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::System(system) => f.write_str(&system.short_name()),
            Self::Commands(schedule) => write!(f, "commands in {schedule:?}"),
            Self::Editor => f.write_str("the editor"),
        }
    }
}

/// A field at the end of a frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// The frame, as Rewind numbers it during a Play.
    pub frame: u32,
    /// Its first numbers, and NaN for any that it does not have.
    pub numbers: [f32; MOST_PLOTTED],
}

/// One pinned field.
#[non_exhaustive]
pub struct Watch {
    /// The number by which actions know it.
    pub id: u32,
    /// Whose field it is: the name of an entity, or of a resource.
    pub owner: String,
    /// Which field it is.
    pub field: String,
    /// When it pauses the game.
    pub pause: PauseWhen,
    /// Its value, or none while it does not exist.
    pub reading: Option<Reading>,
    /// Who last changed it, and in which frame.
    pub writer: Option<(Writer, u32)>,
    /// Who last wrote to its component or resource, if that left the field as it was.
    pub toucher: Option<Writer>,
    /// The latest frames, the oldest first.
    pub samples: VecDeque<Sample>,
    subject: Subject,
    tick: Option<Tick>,
    /// Why it wants the game paused.
    alarm: Option<String>,
}

impl Watch {
    /// The entity whose field it is, if that exists.
    pub fn entity(&self, world: &World) -> Option<Entity> {
        self.subject.entity(world)
    }

    fn look(&mut self, world: &World, writer: &Writer, frame: u32) {
        let tick = self.subject.tick(world);
        let is_touched = std::mem::replace(&mut self.tick, tick) != tick;
        // A write may bypass change detection, so a value is read anyway unless that is costly.
        if !is_touched && self.reading.as_ref().is_some_and(Reading::is_large) {
            return;
        }
        let new = self.subject.read(world);
        let is_game = !matches!(writer, Writer::Editor);
        if new.as_ref().map(|it| it.hash) == self.reading.as_ref().map(|it| it.hash) {
            if is_touched && is_game {
                self.toucher = Some(writer.clone());
            }
            return;
        }
        let is_due = self.pause.is_due(self.reading.as_ref(), new.as_ref());
        if is_due && is_game && self.alarm.is_none() && crate::game_runs_this_frame(world) {
            let Self { owner, field, .. } = self;
            self.alarm = Some(match &new {
                Some(new) => format!("`{writer}` set {field} of {owner} to {}", new.text()),
                None => format!("`{writer}` removed {field} of {owner}"),
            });
        }
        (self.reading, self.writer, self.toucher) = (new, Some((writer.clone(), frame)), None);
    }

    fn sample(&mut self, frame: u32) {
        let earlier = self.samples.partition_point(|it| it.frame < frame);
        self.samples.truncate(earlier);
        if self.samples.len() == MOST_SAMPLES {
            self.samples.pop_front();
        }
        let all = self.reading.as_ref().map_or(&[][..], |it| &it.numbers);
        let numbers = std::array::from_fn(|index| all.get(index).map_or(f32::NAN, |it| *it as f32));
        self.samples.push_back(Sample { frame, numbers });
    }
}

/// The pinned fields. The actions `watch.*` change them.
#[derive(Resource, Default)]
pub struct Watches {
    all: Mutex<Vec<Watch>>,
    is_any: bool,
    last_id: u32,
    /// The frame that was played last.
    frame: u32,
}

impl Watches {
    /// All of them, in the order in which they were added. Do not run an action while this is held.
    pub fn all(&self) -> impl std::ops::Deref<Target = Vec<Watch>> {
        self.lock()
    }

    /// The frame that the world is at, as samples are numbered.
    pub fn frame(world: &World) -> u32 {
        (world.get_resource().map(Rewind::position)).unwrap_or(world.resource::<Self>().frame)
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Watch>> {
        lock(&self.all)
    }
}

fn look(world: &World, writer: &Writer) {
    if let Some(watches) = world.get_resource::<Watches>().filter(|it| it.is_any) {
        let is_under_way = crate::game_runs_this_frame(world) && !matches!(writer, Writer::Editor);
        let frame = Watches::frame(world) + u32::from(is_under_way);
        (watches.lock().iter_mut()).for_each(|it| it.look(world, writer, frame));
    }
}

/// Puts down what is new to the last commands of a schedule, or else to the editor.
pub(crate) fn look_after_schedule(world: &World, label: Option<InternedScheduleLabel>) {
    look(world, &label.map_or(Writer::Editor, Writer::Commands));
}

fn end_last_frame(world: &mut World) {
    witness::catch_up(world);
    if !world.resource::<Watches>().is_any || !crate::game_runs_this_frame(world) {
        return;
    }
    let is_away = Excursion::exists(world);
    let position = world.get_resource().map(Rewind::position);
    let mut watches = world.resource_mut::<Watches>();
    watches.frame = position.unwrap_or(watches.frame + 1);
    let mut alarms = Vec::new();
    for watch in &mut *watches.lock() {
        if !is_away {
            watch.sample(watches.frame);
        }
        alarms.extend(watch.alarm.take());
    }
    if !alarms.is_empty() {
        crate::interrupt(world);
        (world.resource_mut::<Notices>()).warn(format!("Paused: {}", alarms.join("\n")));
    }
}

fn begin_play(mut watches: ResMut<Watches>) {
    watches.frame = 0;
    for watch in &mut *watches.lock() {
        (watch.writer, watch.toucher) = (None, None);
        watch.samples.clear();
        watch.sample(0);
    }
}

pub(crate) fn plugin(app: &mut App) {
    sleep::wake_if(app, |world| world.resource::<Watches>().is_any);
    let end = end_last_frame.after(rewind::record_frame);
    app.init_resource::<Watches>()
        .init_resource::<witness::Passes>()
        .add_systems(EditorFrame, end.in_set(EditorSystems::Sync))
        .add_systems(OnCheckpoint, begin_play.run_if(not(Excursion::exists)))
        .add_plugins(actions::plugin);
}
