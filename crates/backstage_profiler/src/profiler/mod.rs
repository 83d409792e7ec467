//! The Profiler: the latest frames, and the actions on them.

mod critical;
mod diagnostics;
mod frame;
mod graph;
mod memory;
mod panel;
mod ranking;
mod table;
mod timeline;
mod trace;

use std::collections::VecDeque;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, Effect, NoParams},
    evidence::Evidence,
    schedule::{EditorFrame, EditorSystems, OnCheckpoint},
    sleep,
    state::Mode,
};
use backstage_play::{Excursion, probe::Probes};
use backstage_ui::{DockSlot, Panel, UiAppExt, icons};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use frame::Frame;
use ranking::{Grouping, Ledger};

use crate::{export, owners};

/// Five seconds at 60 frames a second.
const MOST_FRAMES: usize = 300;

#[derive(Resource, Default)]
struct Profile {
    frames: VecDeque<Frame>,
    ledger: Ledger,
    last_number: u64,
    /// Whether it goes on while the panel is hidden.
    is_recording: bool,
    /// The frame that is being looked at. No frame is added meanwhile.
    selected: Option<u64>,
}

impl Profile {
    /// The frame that is selected, or else the latest.
    fn current(&self) -> Option<&Frame> {
        let selected = self
            .frames
            .iter()
            .find(|it| Some(it.number) == self.selected);
        selected.or(self.frames.back())
    }

    fn clear(&mut self) {
        (self.frames, self.ledger, self.selected) = default();
    }
}

fn collect(world: &mut World) {
    let probes = world.resource::<Probes>();
    if world.resource::<Profile>().is_recording {
        probes.time_next_frame();
    }
    let (frames, is_in_play) = (probes.take_frames(), Mode::of(world).has_checkpoint);
    let profile = world.resource_mut::<Profile>().into_inner();
    // The frames of a pause would push out those that led to it.
    for times in frames.into_iter().filter(|it| it.has_played || !is_in_play) {
        if profile.selected.is_none() {
            profile.last_number += 1;
            let frame = Frame::new(profile.last_number, times);
            profile
                .frames
                .drain(..(profile.frames.len() + 1).saturating_sub(MOST_FRAMES));
            (profile.ledger).add(&frame, profile.frames.front().map_or(0, |it| it.number));
            profile.frames.push_back(frame);
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RecordParams {
    /// Whether to record. Left out, the opposite of now.
    on: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ExportParams {
    /// A new `.json` file in the asset folder. Left out, one in `.backstage/exports`.
    path: Option<String>,
}

fn record(world: &mut World, RecordParams { on }: RecordParams) -> Result<(), ActionError> {
    let mut profile = world.resource_mut::<Profile>();
    profile.is_recording = on.unwrap_or(!profile.is_recording);
    if profile.is_recording {
        profile.selected = None;
        // So that the first frame is not spent on wrapping systems.
        backstage_play::probe::plans(world);
        world.resource::<Probes>().time_next_frame();
    }
    Ok(())
}

/// Copies the figures, and returns the slower work of writing them out.
fn figures(world: &World) -> impl FnOnce() -> Value + Send + use<> {
    let profile = world.resource::<Profile>();
    let mut rows = profile.ledger.rows(profile, Grouping::None, &|_| true);
    rows.sort_by(|a, b| b.figures.share.total_cmp(&a.figures.share));
    // The renderer's wait for the GPU and the display, so they come after the others.
    rows.sort_by_key(|row| row.system.as_ref().is_some_and(|it| it.is_renderer));
    let counts_allocations = profile
        .current()
        .is_some_and(|it| it.times.counts_allocations);
    let systems = rows.into_iter().filter_map(move |row| {
        let (system, figures) = (row.system.as_ref()?, row.figures);
        Some(json!({
            "name": system.name,
            "schedule": &*system.schedule,
            "crate": system.crate_name(),
            "owner": owners::name(system.owner).to_lowercase(),
            "renderer": system.is_renderer,
            "last_ms": figures.last_ms,
            "mean_ms": figures.mean_ms,
            "max_ms": figures.most_ms,
            "share": figures.share,
            "allocations": counts_allocations.then_some(figures.allocations),
            "allocated_bytes": counts_allocations.then_some(figures.allocated_bytes),
        }))
    });
    let plans = world.resource::<Probes>().plans();
    let current = profile.current().cloned();
    let frame_ms: Vec<_> = profile.frames.iter().map(|it| it.ms).collect();
    move || {
        let path = current.map_or(Vec::new(), |frame| {
            let runs = critical::path(&frame, &plans).into_iter();
            runs.map(|it| frame.times.runs[it].system.name).collect()
        });
        json!({ "frame_ms": frame_ms, "systems": systems.collect::<Vec<_>>(), "critical_path": path })
    }
}

fn has_frames(world: &World) -> Availability {
    let latest = world.resource::<Profile>().frames.back();
    latest
        .map(drop)
        .ok_or("no frame has been timed; show the Profiler, or have it record")
}

pub(crate) fn plugin(app: &mut App) {
    let export = |world: &mut World, ExportParams { path }| {
        let text = trace::chrome(&world.resource::<Profile>().frames);
        export::write(world, path, ("trace", "json"), &text)
    };
    let clear = |world: &mut World, _: NoParams| {
        world.resource_mut::<Profile>().clear();
        Ok(())
    };
    let memory = |world: &mut World, _: NoParams| Ok(memory::Usage::of(world));
    let report = |world: &mut World, _: NoParams| Ok(figures(world)());
    Evidence::add(app, "profile.json", |world| {
        has_frames(world)?;
        let figures = figures(world);
        Ok(Box::new(|| format!("{:#}", figures())))
    });
    let mut view = panel::View::default();
    let show = move |ui: &mut egui::Ui, world: &mut World| view.show(ui, world);
    sleep::wake_if(app, |world| world.resource::<Profile>().is_recording);
    app.init_resource::<Profile>()
        .add_systems(EditorFrame, collect.in_set(EditorSystems::Sync))
        .add_systems(OnCheckpoint, (|mut it: ResMut<Profile>| it.clear()).run_if(not(Excursion::exists)))
        .add_panel(Panel::new("profiler", "Profiler", icons::GAUGE, DockSlot::Bottom, show))
        .add_action(
            Action::new("profiler.record", "Profile while hidden", record)
                .description("Goes on timing frames while the Profiler is hidden or the editor is closed")
                .checked_if(|world| world.resource::<Profile>().is_recording),
        )
        .add_action(
            Action::new("profiler.clear", "Clear profile", clear)
                .description("Forgets the frames that have been timed")
                .offered_if(has_frames),
        )
        .add_action(
            Action::new("profiler.export", "Export Chrome trace", export)
                .description("Writes the timed frames for Perfetto or chrome://tracing, and returns that `file`")
                .available_if(has_frames),
        )
        .add_action(
            Action::new("profiler.report", "Profiler figures", report)
                .effect(Effect::Reads)
                .description("Returns the frames' times, each system's figures and the critical path")
                .available_if(has_frames)
                .for_programs(),
        )
        .add_action(
            Action::new("profiler.memory", "Memory figures", memory)
                .effect(Effect::Reads)
                .description("Returns the memory of the process, by archetype and by kind of asset")
                .for_programs(),
        );
}
