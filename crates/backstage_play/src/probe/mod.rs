//! Wraps systems, to catch their panics, time them and switch them off.
//!
//! Bevy cannot take a wrapper off again, and each costs a closed editor a little. So a system gets one
//! when it first runs under the open editor: those of the game and its libraries that no freeze stops at
//! the first F1, and their others at the first Play. The engine's join them when something asks to
//! [see all](Probes::see_all). From then on flags switch the wrappers.

mod allocations;
mod faults;
mod main_loop;
mod plan;
mod roster;
mod system;
mod timing;

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use backstage_core::{logs::Log, ownership::Ownership};
use bevy::{
    app::SubApp,
    ecs::schedule::{InternedScheduleLabel, SystemKey},
    prelude::*,
};
use indexmap::IndexMap;

pub use allocations::{Allocations, CountingAllocator};
pub use faults::LastFault;
pub use plan::{Plan, PlannedSystem};
use roster::Roster;
pub use system::SystemInfo;
pub use timing::{FrameTimes, ScheduleRun, SystemRun, thread_name};

use crate::freeze::{self, lock};

/// The way to the systems of an app. A clone is cheap.
#[derive(Resource, Clone)]
pub struct Probes {
    shared: Arc<Shared>,
    /// For each schedule, with whether it is the renderer's. None for one of the editor's own.
    rosters: Arc<Mutex<IndexMap<(InternedScheduleLabel, bool), Option<Roster>>>>,
}

struct Shared {
    log: Log,
    /// Filled when the editor is first opened, as the game may change it until then.
    ownership: Mutex<Option<Ownership>>,
    systems: Mutex<Vec<Arc<SystemInfo>>>,
    is_armed: AtomicBool,
    has_played: AtomicBool,
    sees_all: AtomicBool,
    holds_transitions: AtomicBool,
    /// Whether any system has ever been switched off.
    has_switched: Arc<AtomicBool>,
    faults: faults::Faults,
    timing: timing::Timing,
}

impl Probes {
    /// Wraps every system, and works out the [`plans`](Self::plans), within the next two frames.
    pub fn see_all(&self) {
        self.shared.sees_all.store(true, Relaxed);
    }

    /// The schedules that have systems, once [`Self::see_all`] has taken effect.
    pub fn plans(&self) -> Vec<Arc<Plan>> {
        let rosters = lock(&self.rosters);
        let plans = rosters.values().flatten().filter_map(Roster::plan);
        plans.filter(|it| !it.systems.is_empty()).collect()
    }

    /// Has the next frame timed. To go on timing, call it in every frame.
    pub fn time_next_frame(&self) {
        self.see_all();
        self.shared.timing.ask();
    }

    /// The frames that have been timed since the last call.
    pub fn take_frames(&self) -> Vec<FrameTimes> {
        self.shared.timing.take_frames()
    }

    /// Also sees the systems of the renderer's app. Each of two of its schedules looks after the other.
    pub fn follow_renderer(&self, renderer: &mut SubApp, schedules: [InternedScheduleLabel; 2]) {
        for label in schedules {
            let probes = self.clone();
            renderer.add_systems(label, move |mut schedules: ResMut<Schedules>| {
                if probes.is_armed() {
                    probes.visit(&mut schedules, true);
                }
            });
        }
    }

    fn is_armed(&self) -> bool {
        self.shared.is_armed.load(Relaxed)
    }

    /// What was known of a system before its wrapper hid its type.
    pub(crate) fn info(
        &self,
        label: InternedScheduleLabel,
        key: SystemKey,
    ) -> Option<Arc<SystemInfo>> {
        lock(&self.rosters)
            .get(&(label, false))?
            .as_ref()?
            .info(key)
    }

    /// The schedules of the main world whose systems can be wrapped.
    pub(crate) fn labels(&self) -> Vec<InternedScheduleLabel> {
        let rosters = lock(&self.rosters);
        let probed = rosters.iter().filter(|(key, it)| it.is_some() && !key.1);
        probed.map(|(key, _)| key.0).collect()
    }

    /// Keeps the game in its states, whichever it has asked to enter.
    pub(crate) fn hold_transitions(&self, holds: bool) {
        self.shared.holds_transitions.store(holds, Relaxed);
    }

    /// Gives a schedule its pass, which has to come before that of a freeze.
    pub(crate) fn meet(&self, schedule: &mut Schedule, is_renderer: bool) {
        let mut rosters = lock(&self.rosters);
        let roster = (rosters.entry((schedule.label(), is_renderer))).or_insert_with(|| {
            (!freeze::is_scaffolding(&*schedule.label()))
                .then(|| Roster::new(schedule, self.shared.clone(), is_renderer))
        });
        roster.iter().for_each(|it| it.catch_up(schedule));
    }

    fn visit(&self, schedules: &mut Schedules, is_renderer: bool) {
        for (_, schedule) in schedules.iter_mut() {
            self.meet(schedule, is_renderer);
        }
    }
}

/// The schedules that have systems. The renderer's are missing until it has drawn another frame.
pub fn plans(world: &mut World) -> Vec<Arc<Plan>> {
    world.resource::<Probes>().see_all();
    begin_frame(world, true);
    plan_the_rest(world);
    world.resource::<Probes>().plans()
}

/// Has the schedules wrap their systems when they next run. The editor is awake.
pub(crate) fn begin_frame(world: &mut World, is_in_use: bool) {
    let probes = world.resource::<Probes>().clone();
    if !probes.is_armed() {
        if !is_in_use && !probes.shared.sees_all.load(Relaxed) {
            return;
        }
        *lock(&probes.shared.ownership) = Some(world.resource::<Ownership>().clone());
        probes.shared.is_armed.store(true, Relaxed);
        faults::take_over_errors(world, &probes.shared);
    }
    probes.visit(&mut world.resource_mut(), false);
}

/// Has them also wrap the systems that have so far been frozen.
pub(crate) fn begin_play(world: &mut World) {
    (world.resource::<Probes>().shared.has_played).store(true, Relaxed);
    begin_frame(world, true);
}

/// Finds out about the schedules that may not run for a long time, such as those of transitions.
pub(crate) fn plan_the_rest(world: &mut World) {
    let probes = world.resource::<Probes>();
    if !probes.shared.sees_all.load(Relaxed) {
        return;
    }
    let unplanned: Vec<_> = (lock(&probes.rosters).iter())
        .filter_map(|(key, it)| {
            Some((
                key.0,
                it.clone().filter(|it| !key.1 && it.plan().is_none())?,
            ))
        })
        .collect();
    for (label, roster) in unplanned {
        let _ = world.try_schedule_scope(label, |world, schedule| {
            if freeze::is_only_regated(schedule) {
                // Bevy reports a schedule that cannot be built when it comes to run it.
                let _ = schedule.initialize(world);
            } else if schedule.systems().is_err() {
                // Its systems may need resources that do not exist yet, so it is left unbuilt.
                roster.plan_unbuilt(schedule.graph());
            }
        });
    }
}

/// Lets a system run while the game is frozen, or has it stop with the game again.
pub fn set_runs_while_editing(world: &mut World, system: &SystemInfo, runs: bool) {
    system.runs_while_editing.store(runs, Relaxed);
    freeze::regate(world, system.label);
}

pub(crate) fn plugin(app: &mut App) {
    let shared = Shared {
        log: app.world().resource::<Log>().clone(),
        ownership: default(),
        systems: default(),
        is_armed: default(),
        has_played: default(),
        sees_all: default(),
        holds_transitions: default(),
        has_switched: default(),
        faults: default(),
        timing: default(),
    };
    app.insert_resource(Probes {
        shared: Arc::new(shared),
        rosters: default(),
    })
    .add_plugins((faults::plugin, main_loop::plugin));
}
