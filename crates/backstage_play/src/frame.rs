//! Decides, before each frame, whether the game takes part in it.

use backstage_core::{
    action::ActionWorldExt,
    capture::Rewritten,
    schedule::{EditorFrame, EditorSystems},
    sleep::{self, EditorSlot, SlotSystems},
    state::{self, Mode, PlayState},
};
use bevy::{ecs::change_detection::Tick, prelude::*};

use crate::{assets, clock, exit, freeze, messages, probe, rewind, settle::Settling};

/// What a frame is to the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Frame {
    #[default]
    Played,
    /// Its systems run, and its clock advances by exactly one fixed tick.
    Stepped,
    /// Its systems run, and its clock stands still.
    Timeless,
    Frozen,
}

#[derive(Resource, Default)]
pub(crate) struct Transport {
    pub frame: Frame,
    /// The frames still to be stepped through.
    pub steps: u32,
    /// Whether played frames are to be [`Frame::Timeless`].
    pub holds_clock: bool,
    pub last_frame_end: Tick,
    settling: Option<Settling>,
}

impl Transport {
    /// Has the engine look at what Stop wrote before the game goes on.
    pub fn settle(world: &mut World, rewritten: Rewritten) {
        let earlier = world.resource_mut::<Self>().settling.take();
        let settling = Settling::begin(world, rewritten, earlier);
        world.resource_mut::<Self>().settling = Some(settling);
    }

    /// Gives what a rewind wrote its old ticks, if the engine has had its frame.
    pub fn finish_settling(world: &mut World) {
        let settling = world.resource_mut::<Self>().settling.take();
        let settling = settling.and_then(|it| it.finish(world));
        world.resource_mut::<Self>().settling = settling;
    }

    /// Runs `look` on the world as the game will next see it.
    pub fn as_if_settled<R>(world: &mut World, look: impl FnOnce(&mut World) -> R) -> R {
        let Some(settling) = world.resource_mut::<Self>().settling.take() else {
            return look(world);
        };
        let result = settling.as_if_over(world, look);
        world.resource_mut::<Self>().settling = Some(settling);
        result
    }
}

/// Whether the game's systems run in the current frame: it is playing, or taking a step.
///
/// This is decided in `EditorSystems::Freeze`. Until then it speaks of the frame before.
pub fn game_runs_this_frame(world: &World) -> bool {
    (world.get_resource::<Transport>()).is_none_or(|it| it.frame != Frame::Frozen)
}

/// Whether the game is playing, or has steps still to take.
pub fn game_will_run(world: &World) -> bool {
    Mode::of(world).play == PlayState::Playing || world.resource::<Transport>().steps > 0
}

/// The editor's factor on the game's time in the current frame, for what does not follow `Time`.
///
/// It is the [`TimeScale`](clock::TimeScale) in a played frame, one in a step, and zero while the
/// clock is held.
pub fn speed_this_frame(world: &World) -> f32 {
    match world.get_resource::<Transport>().map(|it| it.frame) {
        Some(Frame::Played) => world.resource::<clock::TimeScale>().get(),
        Some(Frame::Stepped) | None => 1.0,
        Some(Frame::Timeless | Frame::Frozen) => 0.0,
    }
}

/// Freezes the game where it is, and shows the editor. Returns whether it was running.
pub fn interrupt(world: &mut World) -> bool {
    let steps = std::mem::take(&mut world.resource_mut::<Transport>().steps);
    let mode = Mode::of(world);
    if !mode.is_open() {
        world.run_action_or_notify("editor.toggle", serde_json::Value::Null);
    } else if mode.play == PlayState::Playing {
        Mode::change(world, |mode| mode.play = PlayState::Paused);
    }
    mode.play == PlayState::Playing || steps > 0
}

fn begin_frame(world: &mut World) {
    let mode = Mode::of(world);
    let is_playing = mode.play == PlayState::Playing;
    let mut transport = world.resource_mut::<Transport>();
    let wants_to_run = is_playing || transport.steps > 0;
    let settling = (transport.settling.take()).and_then(|it| it.begin_frame(world, wants_to_run));

    let mut transport = world.resource_mut::<Transport>();
    if is_playing {
        transport.steps = 0;
    }
    transport.frame = match transport.steps {
        _ if settling.is_some() => Frame::Frozen,
        0 if is_playing && transport.holds_clock => Frame::Timeless,
        0 if is_playing => Frame::Played,
        0 => Frame::Frozen,
        _ => {
            transport.steps -= 1;
            Frame::Stepped
        }
    };
    transport.settling = settling;

    let is_frozen = transport.frame == Frame::Frozen;
    let needs_gates = is_frozen || state::is_awake(world);
    if !is_frozen && mode.has_checkpoint {
        rewind::resume(world);
    }
    let is_awake = !sleep::is_asleep(world);
    if is_awake {
        probe::begin_frame(world, needs_gates);
    }
    freeze::set(world, needs_gates, is_frozen);
    if is_awake {
        probe::plan_the_rest(world);
    }
    messages::begin_frame(world, is_frozen);
    clock::begin_frame(world);
    exit::begin_frame(world);
}

fn end_frame(world: &mut World, concealed: &mut freeze::Concealed) {
    let tick = world.increment_change_tick();
    let mut transport = world.resource_mut::<Transport>();
    transport.last_frame_end = tick;
    if let Some(settling) = &mut transport.settling {
        settling.end_frame(tick);
    }
    if Mode::of(world).has_checkpoint {
        assets::note_changes(world);
        if game_runs_this_frame(world) {
            rewind::end_played_frame(world);
        }
        exit::end_frame(world);
    }
    freeze::end_frame(world, concealed);
}

pub(crate) fn plugin(app: &mut App) {
    // A freeze has to know when the last messages were sent, so this never sleeps.
    let begin_asleep = |world: &mut World| {
        if sleep::is_asleep(world) {
            begin_frame(world);
        }
    };
    sleep::wake_if(app, |world| {
        *world.resource::<clock::TimeScale>() != default()
    });
    app.init_resource::<Transport>()
        .add_systems(EditorFrame, begin_frame.in_set(EditorSystems::Freeze))
        .add_systems(EditorSlot::BeforeFrame, begin_asleep.after(SlotSystems))
        .add_systems(EditorSlot::AfterFrame, end_frame.before(SlotSystems));
}
