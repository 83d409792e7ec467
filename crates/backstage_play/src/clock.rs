//! Holds, steps and scales the game's clock, without touching its own pause and speed.

use std::time::Duration;

use bevy::{
    prelude::*,
    time::{TimeSystems, time_system},
};

use crate::frame::{Frame, Transport};

/// How fast the game runs, on top of any speed that it sets itself. `play.time_scale` changes it.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct TimeScale(pub(crate) f32);

impl TimeScale {
    /// The largest scale. Beyond it, the fixed ticks of one frame take longer than the frame.
    pub const MAX: f32 = 16.0;

    /// The factor, where 1 is the game's own speed.
    pub fn get(&self) -> f32 {
        self.0
    }
}

impl Default for TimeScale {
    fn default() -> Self {
        Self(1.0)
    }
}

/// The game's clock before Bevy advanced it, in the frames in which that has to be redone.
#[derive(Resource, Default)]
struct ClockBefore(Option<Time<Virtual>>);

pub(crate) fn begin_frame(world: &mut World) {
    let is_usual = world.resource::<Transport>().frame == Frame::Played
        && *world.resource::<TimeScale>() == TimeScale::default();
    let before = world.get_resource().copied().filter(|_| !is_usual);
    world.resource_mut::<ClockBefore>().0 = before;
}

fn redo_advance(
    before: Res<ClockBefore>,
    transport: Res<Transport>,
    scale: Res<TimeScale>,
    fixed: Res<Time<Fixed>>,
    mut clock: ResMut<Time<Virtual>>,
    mut generic: ResMut<Time>,
) {
    let Some(mut redone) = before.0 else {
        return;
    };
    *redone.context_mut() = *clock.context();
    redone.advance_by(match transport.frame {
        Frame::Played => clock.delta().mul_f64(scale.0.into()),
        // Less than one tick is ever left over, so one more makes for exactly one.
        Frame::Stepped => fixed.timestep(),
        Frame::Timeless | Frame::Frozen => Duration::ZERO,
    });
    *clock = redone;
    *generic = redone.as_generic();
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<TimeScale>()
        .init_resource::<ClockBefore>()
        .add_systems(
            First,
            redo_advance
                .run_if(|before: Res<ClockBefore>| before.0.is_some())
                .in_set(TimeSystems)
                .after(time_system),
        );
}
