//! The Profiler panel, for where a frame's time and the memory go, and the Systems panel, for what
//! runs in which order.

mod export;
mod owners;
mod profiler;
mod systems;

use backstage_play::probe::Probes;
use bevy::{
    ecs::schedule::ScheduleLabel,
    prelude::*,
    render::{Render, RenderApp},
};

/// The Profiler panel, and the actions `profiler.*`. Nothing is timed while the panel is hidden.
#[derive(Debug, Default)]
pub struct ProfilerPlugin;

impl Plugin for ProfilerPlugin {
    fn build(&self, app: &mut App) {
        let probes = app.world().resource::<Probes>().clone();
        if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
            probes.follow_renderer(renderer, [ExtractSchedule.intern(), Render.intern()]);
        }
        profiler::plugin(app);
    }
}

/// The Systems panel, and the actions `systems.*`.
#[derive(Debug, Default)]
pub struct SystemsPanelPlugin;

impl Plugin for SystemsPanelPlugin {
    fn build(&self, app: &mut App) {
        systems::plugin(app);
    }
}
