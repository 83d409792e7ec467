//! Runs the editor's schedules only in the frames in which it has something to do.
//!
//! Run conditions would not do. Bevy evaluates those of every system, also in a set that is skipped,
//! and the editor's would cost a closed editor 2% of a game's frame.

use bevy::{
    app::MainScheduleOrder,
    ecs::schedule::{ExecutorKind, ScheduleLabel},
    prelude::*,
};

use crate::{
    schedule::{EditorFrame, EditorLate, EditorReveal},
    state,
};

/// The editor's three places in Bevy's main loop. They run in every frame, so they hold next to nothing.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EditorSlot {
    /// Runs [`EditorFrame`].
    BeforeFrame,
    /// Runs [`EditorReveal`].
    BeforePostUpdate,
    /// Runs [`EditorLate`].
    AfterFrame,
}

/// In an [`EditorSlot`], the system that runs its schedule.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SlotSystems;

#[derive(Resource, Default)]
struct Sleep {
    reasons: Vec<fn(&World) -> bool>,
    is_sound: bool,
}

/// Has the editor's schedules run in each frame that begins with `reason` true, also while it is closed.
pub fn wake_if(app: &mut App, reason: fn(&World) -> bool) {
    let mut sleep = app.world_mut().get_resource_or_init::<Sleep>();
    sleep.reasons.push(reason);
}

/// Whether [`EditorFrame`] was left out of this frame.
pub fn is_asleep(world: &World) -> bool {
    world.resource::<Sleep>().is_sound
}

fn begin(world: &mut World) {
    let reasons = &world.resource::<Sleep>().reasons;
    let is_needed = state::is_awake(world) || reasons.iter().any(|it| it(world));
    world.resource_mut::<Sleep>().is_sound = !is_needed;
    if is_needed {
        world.run_schedule(EditorFrame);
    }
}

fn run_unless_asleep(world: &mut World, schedule: impl ScheduleLabel) {
    // The game may have opened the editor since the frame began.
    if !is_asleep(world) || state::is_awake(world) {
        world.run_schedule(schedule);
    }
}

fn reveal(world: &mut World) {
    run_unless_asleep(world, EditorReveal);
}

fn end(world: &mut World) {
    run_unless_asleep(world, EditorLate);
}

/// Keeps the game's own schedules out of the spans in which the editor's entities are revealed.
pub fn keep_places(app: &mut App) {
    let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
    let ours = [EditorSlot::BeforePostUpdate, EditorSlot::AfterFrame].map(|it| it.intern());
    order.labels.retain(|it| !ours.contains(it));
    order.insert_before(PostUpdate, ours[0]);
    order.labels.push(ours[1]);
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Sleep>();
    let slots: [(_, fn(&mut World)); 3] = [
        (EditorSlot::BeforeFrame, begin),
        (EditorSlot::BeforePostUpdate, reveal),
        (EditorSlot::AfterFrame, end),
    ];
    for (slot, run) in slots {
        app.edit_schedule(slot, |schedule| {
            schedule.set_executor_kind(ExecutorKind::SingleThreaded);
            schedule.add_systems((move |world: &mut World| run(world)).in_set(SlotSystems));
        });
    }
    // Bevy's systems there are exclusive, as are those for scene files, so threads gain nothing.
    app.edit_schedule(SpawnScene, |schedule| {
        schedule.set_executor_kind(ExecutorKind::SingleThreaded);
    });
    let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
    order.labels.insert(0, EditorSlot::BeforeFrame.intern());
    keep_places(app);
}
