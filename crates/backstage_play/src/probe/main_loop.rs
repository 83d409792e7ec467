//! Stands in for the two systems with which Bevy runs its schedules. Leans on Bevy's internals.
//!
//! A wrapper sees only its system. Commands, observers, hooks and run conditions panic outside of
//! any, and their schedule would be dropped on the way out. Here it is run so that it is not.

use backstage_core::{guard, sleep::EditorSlot};
use bevy::{
    app::{FixedMain, FixedMainScheduleOrder, MainScheduleOrder},
    ecs::{
        schedule::{ExecutorKind, InternedScheduleLabel, ScheduleLabel},
        system::ScheduleSystem,
    },
    prelude::*,
};

use super::Probes;
use crate::watch;

/// Each try gets past at least one command that panics.
const MOST_TRIES: usize = 1000;

fn armed(world: &World) -> Option<Probes> {
    world
        .get_resource()
        .filter(|it: &&Probes| it.is_armed())
        .cloned()
}

fn run_main(world: &mut World, has_started: Local<bool>) {
    let Some(probes) = armed(world).filter(|_| *has_started) else {
        return Main::run_main(world, has_started);
    };
    let timing = &probes.shared.timing;
    timing.turn_frame(|| crate::game_runs_this_frame(world));
    let slots = [
        EditorSlot::BeforeFrame.intern(),
        EditorSlot::BeforePostUpdate.intern(),
        EditorSlot::AfterFrame.intern(),
    ];
    world.resource_scope(|world, order: Mut<MainScheduleOrder>| {
        for &label in &order.labels {
            let is_editor = slots.contains(&label);
            timing.measure_schedule(label, is_editor, || match is_editor {
                true => _ = world.try_run_schedule(label),
                false => run_guarded(world, &probes, label),
            });
            watch::look_after_schedule(world, (!is_editor).then_some(label));
        }
    });
}

fn run_fixed_main(world: &mut World) {
    let Some(probes) = armed(world) else {
        return FixedMain::run_fixed_main(world);
    };
    world.resource_scope(|world, order: Mut<FixedMainScheduleOrder>| {
        for &label in &order.labels {
            run_guarded(world, &probes, label);
            watch::look_after_schedule(world, Some(label));
        }
    });
}

fn run_guarded(world: &mut World, probes: &Probes, label: InternedScheduleLabel) {
    let _ = world.try_schedule_scope(label, |world, schedule| {
        let Err(panic) = guard::catch(|| schedule.run(world)) else {
            return;
        };
        (probes.shared.faults).note_panic(None, format!("{label:?}"), panic);
        // If it was one of the engine's systems, that gets its name next time.
        probes.see_all();
        // The executor has stopped halfway, and only a change of kind makes a new one.
        let kind = schedule.get_executor_kind();
        for kind in [
            ExecutorKind::SingleThreaded,
            ExecutorKind::MultiThreaded,
            kind,
        ] {
            schedule.set_executor_kind(kind);
        }
        // Left in their queues, the other commands would be applied after Stop.
        let mut finish = || {
            schedule.apply_deferred(world);
            world.flush();
        };
        (0..MOST_TRIES).any(|_| guard::catch(&mut finish).is_ok());
    });
}

fn replace(app: &mut App, label: impl ScheduleLabel, name: &str, system: ScheduleSystem) {
    let Some(graph) = app.get_schedule_mut(label).map(Schedule::graph_mut) else {
        return;
    };
    let found = graph
        .systems
        .iter()
        .find(|(_, it, _)| it.name().ends_with(name));
    if let Some((key, ..)) = found {
        graph.systems[key].system = system;
    }
}

pub(super) fn plugin(app: &mut App) {
    let main = Box::new(IntoSystem::into_system(run_main));
    replace(app, Main, "::Main::run_main", main);
    let fixed = Box::new(IntoSystem::into_system(run_fixed_main));
    replace(app, FixedMain, "::FixedMain::run_fixed_main", fixed);
}
