//! Stops the game's systems, and lets them go again.
//!
//! While the editor is in use, every system that can be stopped waits behind one shared flag, so
//! Play, Pause and Step cost nothing. When the editor is closed on a running game, the gates come
//! off and the schedules are the game's own again.

mod gate;
mod hide;

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use backstage_core::schedule::EditorReveal;
use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

use gate::Gate;

/// Schedules that run once for a cause, so that a system skipped there would never run. The others
/// here are the editor's own, and the one that runs them all.
const NEVER_GATED: &[&str] = &[
    "PreStartup",
    "Startup",
    "PostStartup",
    "StateTransition",
    "OnEnter",
    "OnExit",
    "OnTransition",
    "Main",
    "AfterFrame",
    "EditorFrame",
    "EditorReveal",
    "OnCheckpoint",
    "OnCheckpointDropped",
    "OnLaunched",
    "OnRestore",
];

/// The schedules in which libraries stop as well as the game.
const GAMEPLAY: &[&str] = &[
    "Update",
    "FixedFirst",
    "FixedPreUpdate",
    "FixedUpdate",
    "FixedPostUpdate",
    "FixedLast",
];

#[derive(Resource, Default)]
struct Gates {
    is_frozen: Arc<AtomicBool>,
    /// None for a schedule that is never gated.
    by_schedule: HashMap<InternedScheduleLabel, Option<Gate>>,
    are_on: bool,
}

/// `OnEnter` for `OnEnter(Level)`.
fn name_of(label: &dyn ScheduleLabel) -> String {
    let mut name = format!("{label:?}");
    name.truncate((name.find(|c: char| !c.is_alphanumeric() && c != '_')).unwrap_or(name.len()));
    name
}

/// Visits the gate of each schedule, including schedules that are new since the last visit.
fn for_each_gate(world: &mut World, mut visit: impl FnMut(&Gate, &mut Schedule)) {
    world.resource_scope(|world, mut gates: Mut<Gates>| {
        let gates = &mut *gates;
        for (label, schedule) in world.resource_mut::<Schedules>().iter_mut() {
            let gate = (gates.by_schedule.entry(schedule.label())).or_insert_with(|| {
                let name = name_of(label);
                let stops_libraries = GAMEPLAY.contains(&&*name);
                (!NEVER_GATED.contains(&&*name))
                    .then(|| Gate::new(schedule, gates.is_frozen.clone(), stops_libraries))
            });
            if let Some(gate) = gate {
                visit(gate, schedule);
            }
        }
    });
}

/// Says whether the coming frame needs the gates, and whether they are shut.
pub(crate) fn set(world: &mut World, needs_gates: bool, is_frozen: bool) {
    let gates = world.resource::<Gates>();
    gates.is_frozen.store(is_frozen, Ordering::Relaxed);
    if needs_gates || gates.are_on {
        world.resource_mut::<Gates>().are_on = needs_gates;
        let mut waiting = Vec::new();
        for_each_gate(world, |gate, schedule| {
            gate.switch(schedule, needs_gates);
            if is_frozen && gate.awaits_build() && is_only_regated(schedule) {
                waiting.push(schedule.label());
            }
        });
        // The fixed schedules do not run on a stopped clock, and would leave this to the first step.
        for label in waiting {
            // Bevy reports a schedule that cannot be built when it comes to run it.
            let _ = world.schedule_scope(label, |world, schedule| schedule.initialize(world));
        }
    }
}

/// Whether a schedule has been built before, and has no new systems that might not be ready to be
/// initialised.
fn is_only_regated(schedule: &Schedule) -> bool {
    let graph = schedule.graph();
    schedule.systems().is_ok()
        && graph.systems.is_initialized()
        && graph.system_sets.is_initialized()
}

/// Notes up to which change each of the game's systems has seen the world.
pub(crate) fn remember_last_runs(world: &mut World) {
    for_each_gate(world, |gate, schedule| gate.remember_last_runs(schedule));
}

/// Has them see the same changes again. If Stop came from the game itself, the rest of its frame
/// is skipped.
pub(crate) fn rewind_last_runs(world: &mut World) {
    (world.resource::<Gates>().is_frozen).store(true, Ordering::Relaxed);
    for_each_gate(world, Gate::rewind_last_runs);
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Gates>()
        .add_systems(EditorReveal, hide::hide_editor_entities);
}
