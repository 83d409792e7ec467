//! Stops the game's systems, and lets them go again.
//!
//! While the editor is in use, every system that can be stopped waits behind one shared flag, so
//! Play, Pause and Step cost nothing. When the editor is closed on a running game, the gates come
//! off and the schedules are the game's own again.

mod conditions;
mod curtain;
mod gate;
mod graph;
mod hide;
mod mixed;

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use backstage_core::{
    ownership::Owner,
    sleep::{EditorSlot, SlotSystems},
    state::editor_is_awake,
};
use bevy::{
    ecs::{
        component::ComponentId,
        schedule::{InternedScheduleLabel, ScheduleLabel},
        system::RunSystemOnce,
    },
    prelude::*,
};

pub(crate) use conditions::lock;
pub(crate) use curtain::Concealed;
use curtain::Curtain;
pub(crate) use gate::Rebuild;
use gate::{Gate, Runs};
pub(crate) use graph::is_sync_point;

use crate::probe::Probes;

/// Schedules that run once for a cause, so that a system skipped there would never run.
const ONCE: &[&str] = &[
    "PreStartup",
    "Startup",
    "PostStartup",
    "StateTransition",
    "OnEnter",
    "OnExit",
    "OnTransition",
];

/// The editor's own schedules, and those that only run others.
const SCAFFOLDING: &[&str] = &[
    "Main",
    "FixedMain",
    "AfterFrame",
    "AfterRestore",
    "BeforeFrame",
    "BeforePostUpdate",
    "EditorFrame",
    "EditorLate",
    "EditorReveal",
    "OnCheckpoint",
    "OnCheckpointDropped",
    "OnLaunched",
    "OnRestore",
    "OnRewind",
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
    curtains: HashMap<InternedScheduleLabel, Curtain>,
    are_on: bool,
}

/// `OnEnter` for `OnEnter(Level)`.
fn name_of(label: &dyn ScheduleLabel) -> String {
    let mut name = format!("{label:?}");
    name.truncate((name.find(|c: char| !c.is_alphanumeric() && c != '_')).unwrap_or(name.len()));
    name
}

pub(crate) fn is_scaffolding(label: &dyn ScheduleLabel) -> bool {
    SCAFFOLDING.contains(&&*name_of(label))
}

/// Whether a freeze stops an owner's systems in a schedule.
pub(crate) fn stops(label: &dyn ScheduleLabel, owner: Owner) -> bool {
    let is_among = |names: &[&str]| names.contains(&&*name_of(label));
    match owner {
        Owner::Game => is_among(&["FixedMain"]) || !(is_among(ONCE) || is_among(SCAFFOLDING)),
        Owner::Library => is_among(GAMEPLAY),
        Owner::Engine | Owner::Editor => false,
    }
}

/// Has a schedule's gate look again at which systems stop.
pub(crate) fn regate(world: &mut World, label: InternedScheduleLabel) {
    if let Some(schedule) = world.resource_mut::<Schedules>().get_mut(label) {
        schedule.configure_sets(Rebuild);
    }
}

/// Visits the gate of each schedule, including schedules that are new since the last visit.
fn for_each_gate(world: &mut World, mut visit: impl FnMut(&Gate, &mut Schedule)) {
    let probes = world.resource::<Probes>().clone();
    world.resource_scope(|world, mut gates: Mut<Gates>| {
        let gates = &mut *gates;
        for (label, schedule) in world.resource_mut::<Schedules>().iter_mut() {
            let gate = (gates.by_schedule.entry(schedule.label())).or_insert_with(|| {
                probes.meet(schedule, false);
                stops(label, Owner::Game).then(|| Gate::new(schedule, gates.is_frozen.clone()))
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
        // The editor's last entities go while it dozes off.
        let needs_gates = needs_gates || world.run_system_once(editor_is_awake).unwrap_or(false);
        let (mut are_on, mut waiting) = (needs_gates, Vec::new());
        for_each_gate(world, |gate, schedule| {
            let on = needs_gates || gate.owes_a_run();
            are_on |= on;
            gate.switch(schedule, on);
            if is_frozen && gate.awaits_build() && is_only_regated(schedule) {
                waiting.push(schedule.label());
            }
        });
        world.resource_mut::<Gates>().are_on = are_on;
        switch_curtains(world, needs_gates);
        // The fixed schedules do not run on a stopped clock, and would leave this to the first step.
        for label in waiting {
            // Bevy reports a schedule that cannot be built when it comes to run it.
            let _ = world.schedule_scope(label, |world, schedule| schedule.initialize(world));
        }
    }
}

fn switch_curtains(world: &mut World, on: bool) {
    world.resource_scope(|world, mut gates: Mut<Gates>| {
        for label in [PostUpdate.intern(), Last.intern()] {
            if let Some(schedule) = world.resource_mut::<Schedules>().get_mut(label) {
                let curtain = gates.curtains.entry(label);
                (curtain.or_insert_with(|| Curtain::new(schedule))).switch(schedule, on);
            }
        }
    });
}

/// Shows the editor's entities to the renderer.
pub(crate) fn end_frame(world: &mut World, concealed: &mut Concealed) {
    if world.resource::<Gates>().are_on {
        curtain::reveal(world, concealed);
    }
}

/// Whether anything in the fixed schedules may read a resource. The gates must be on.
pub(crate) fn is_read_in_ticks(world: &World, resource: ComponentId) -> bool {
    let is_fixed = |label: &dyn ScheduleLabel| {
        let name = name_of(label);
        name.starts_with("Fixed") && GAMEPLAY.contains(&&*name)
    };
    (world.resource::<Gates>().by_schedule.iter())
        .filter(|(label, _)| is_fixed(&***label))
        .any(|(_, gate)| gate.as_ref().is_some_and(|it| it.may_read(resource)))
}

/// Whether a schedule has been built before, and has no new systems that might not be ready to be
/// initialised.
pub(crate) fn is_only_regated(schedule: &Schedule) -> bool {
    let graph = schedule.graph();
    schedule.systems().is_ok()
        // The others are lent to the executor. Build passes leave some of their own behind.
        && (graph.systems.iter()).all(|(key, ..)| graph::is_added_by_pass(graph, key))
        && graph.system_sets.is_initialized()
}

/// Notes up to which change each of the game's systems has seen the world.
pub(crate) fn remember_last_runs(world: &mut World) {
    for_each_gate(world, |gate, schedule| gate.remember_last_runs(schedule));
}

/// Has them see the same changes again. If Stop came from the game itself, the rest of its frame
/// is skipped.
pub(crate) fn rewind_last_runs(world: &mut World) {
    skip_rest_of_frame(world);
    for_each_gate(world, |gate, schedule| {
        gate.rewind_last_runs(schedule, None)
    });
}

pub(crate) fn skip_rest_of_frame(world: &World) {
    (world.resource::<Gates>().is_frozen).store(true, Ordering::Relaxed);
}

/// Up to which change each of the game's systems had seen the world in one frame. A schedule that
/// is missing had not run since the checkpoint.
#[derive(Clone, Default)]
pub(crate) struct LastRuns(Vec<(InternedScheduleLabel, Runs)>);

impl LastRuns {
    pub fn bytes(&self) -> usize {
        self.0
            .iter()
            .map(|it| size_of_val(it) + size_of_val(&*it.1))
            .sum()
    }
}

pub(crate) fn last_runs(world: &mut World) -> LastRuns {
    let mut all = LastRuns::default();
    for_each_gate(world, |gate, schedule| {
        (all.0).extend(gate.last_runs(schedule).map(|it| (schedule.label(), it)));
    });
    all
}

/// Has the game's systems see the changes that they had yet to see in that frame.
pub(crate) fn return_to(world: &mut World, runs: &LastRuns) {
    for_each_gate(world, |gate, schedule| {
        let own = runs.0.iter().find(|it| it.0 == schedule.label());
        gate.rewind_last_runs(schedule, own.map(|it| it.1.clone()));
    });
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Gates>().add_systems(
        EditorSlot::BeforePostUpdate,
        hide::hide_editor_entities.before(SlotSystems),
    );
}
