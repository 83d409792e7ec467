//! Sets off a diagnostic capture at a panic, or at a frame that took far too long.

use std::{collections::VecDeque, time::Duration};

use backstage_core::{
    notices::Notices,
    schedule::{EditorFrame, EditorSystems},
    sleep,
};
use backstage_play::{
    game_runs_this_frame,
    probe::{LastFault, Probes},
};
use bevy::prelude::*;

use super::diagnostics::{self, Cause};
use crate::{RemoteSettings, jobs::Jobs};

/// The frames that one is measured against.
const WINDOW: usize = 60;
/// A spike takes this many times their median, and [`LEAST_EXCESS`] more.
const FACTOR: u32 = 3;
const LEAST_EXCESS: Duration = Duration::from_millis(25);
/// From one capture of a spike to the next.
const REST: Duration = Duration::from_secs(30);

#[derive(Default)]
struct Spikes {
    frames: VecDeque<Duration>,
    last: Option<Duration>,
}

impl Spikes {
    fn is_spike(&mut self, frame: Duration, now: Duration) -> bool {
        let mut sorted = Vec::from(self.frames.clone());
        sorted.sort_unstable();
        self.frames.push_front(frame);
        self.frames.truncate(WINDOW);
        let median = sorted.get(WINDOW / 2).filter(|_| sorted.len() == WINDOW);
        let is_spike = median.is_some_and(|it| frame > (*it * FACTOR).max(*it + LEAST_EXCESS))
            && self.last.is_none_or(|it| now > it + REST);
        self.last = is_spike.then_some(now).or(self.last);
        is_spike
    }
}

fn watch(world: &mut World, mut faults: Local<u64>, mut spikes: Local<Spikes>) {
    let latest = world.get_resource::<LastFault>().map_or(0, |it| it.number);
    let mut cause = (std::mem::replace(&mut *faults, latest) != latest).then_some(Cause::Panic);
    if world.resource::<RemoteSettings>().capture_spikes {
        // So that the profile has the spike.
        let probes = world.resource::<Probes>();
        probes.see_all();
        probes.time_next_frame();
        let time = world.resource::<Time<Real>>();
        if !game_runs_this_frame(world) || !world.resource::<Jobs>().is_idle() {
            spikes.frames.clear();
        } else if spikes.is_spike(time.delta(), time.elapsed()) {
            cause = cause.or(Some(Cause::Spike));
        }
    }
    if let Some(Err(error)) = cause.map(|it| diagnostics::start(world, it)) {
        world.resource_mut::<Notices>().warn(error);
    }
}

pub(super) fn plugin(app: &mut App) {
    sleep::wake_if(app, |world| {
        world.resource::<RemoteSettings>().capture_spikes
    });
    let watch = (watch.after(EditorSystems::Input)).before(EditorSystems::Ui);
    app.add_systems(EditorFrame, watch);
}
