//! Puts one schedule's stoppable systems behind a flag. Leans on Bevy's internals.
//!
//! One more run condition would not do. Bevy evaluates all of a system's conditions even when one
//! is false, so the game's `run_once` and `on_message` would be used up while it is frozen. They
//! are parked inside conditions that ask the flag first. A built schedule does not lend out its
//! systems, so all this is done by a build pass, which also meets the systems that are added late.

use std::{
    collections::HashMap,
    fmt, iter, mem,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use backstage_core::ownership::Ownership;
use bevy::{
    ecs::{
        change_detection::Tick,
        component::ComponentId,
        query::Access,
        schedule::{
            BoxedCondition, ConditionWithAccess, InternedScheduleLabel, NodeId, ScheduleBuildError,
            ScheduleBuildPass, ScheduleGraph, SystemKey, SystemSetKey,
            graph::{Dag, DiGraph},
        },
    },
    platform::hash::FixedHasher,
    prelude::*,
};
use indexmap::IndexSet;

use super::{
    conditions::{conditions_of, guard, initialized, lock, placeholder},
    graph::{access_of, is_sync_point},
    mixed::Account,
};
use crate::probe::Probes;

#[derive(Clone)]
pub(super) struct Gate(Arc<Mutex<State>>);

struct State {
    is_frozen: Arc<AtomicBool>,
    label: InternedScheduleLabel,
    is_wanted: bool,
    is_on: bool,
    /// The systems in each set, as the build in progress has found them.
    members: Vec<(SystemSetKey, Vec<SystemKey>)>,
    stopped: IndexSet<SystemKey>,
    /// A system is listed once for each condition that has been added to its own.
    extended: Vec<SystemKey>,
    parked: Vec<Parked>,
    /// For the conditions of sets in which only some systems stop.
    accounts: HashMap<Runner, Account>,
    /// What the schedule's systems and conditions reach.
    access: Access,
    last_runs: HashMap<Runner, Tick>,
    errand: Option<Errand>,
    /// What to rewind to, if not the last runs that were remembered.
    goal: Option<Runs>,
}

/// A system, or the condition at some index of a system or set.
type Runner = (NodeId, Option<usize>);

pub(super) type Runs = Arc<[(Runner, Tick)]>;

/// What the next build is to do about the last runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Errand {
    Remember,
    Rewind,
}

struct Parked {
    node: NodeId,
    index: usize,
    condition: Arc<Mutex<ConditionWithAccess>>,
}

/// Configuring any set is the one way to have Bevy build a schedule again.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rebuild;

impl Gate {
    pub fn new(schedule: &mut Schedule, is_frozen: Arc<AtomicBool>) -> Self {
        let gate = Self(Arc::new(Mutex::new(State {
            is_frozen,
            label: schedule.label(),
            is_wanted: false,
            is_on: false,
            members: Vec::new(),
            stopped: IndexSet::new(),
            extended: Vec::new(),
            parked: Vec::new(),
            accounts: HashMap::new(),
            access: Access::new(),
            last_runs: HashMap::new(),
            errand: None,
            goal: None,
        })));
        schedule.add_build_pass(gate.clone());
        gate
    }

    /// Puts the gate on or takes it off, before the schedule next runs.
    pub fn switch(&self, schedule: &mut Schedule, on: bool) {
        let mut state = lock(&self.0);
        if mem::replace(&mut state.is_wanted, on) != on {
            if state.is_on && state.stopped.is_empty() {
                // There is nothing to take off, and any new system brings a build of its own.
                return;
            }
            schedule.configure_sets(Rebuild);
        }
    }

    /// Whether the schedule's next build has the gate to put on, or last runs to rewind.
    pub fn awaits_build(&self) -> bool {
        let state = lock(&self.0);
        (state.is_wanted && !state.is_on) || state.errand == Some(Errand::Rewind)
    }

    /// Whether the gate has to stay on, for a condition that came true while the game was frozen.
    pub fn owes_a_run(&self) -> bool {
        lock(&self.0).accounts.values().any(Account::is_owed)
    }

    /// Whether anything in the schedule can read a resource, or that is not known yet.
    pub fn may_read(&self, resource: ComponentId) -> bool {
        let state = lock(&self.0);
        !state.is_on || state.access.has_resource_read(resource)
    }

    /// None where they are those that were remembered, or are still to be.
    pub fn last_runs(&self, schedule: &Schedule) -> Option<Runs> {
        let state = lock(&self.0);
        if state.errand.is_some() {
            return state.goal.clone();
        }
        let systems = schedule
            .systems()
            .ok()
            .filter(|_| state.is_on && !state.stopped.is_empty())?;
        let stopped = systems.filter(|(key, _)| state.stopped.contains(key));
        let runs = stopped.map(|(key, it)| ((key.into(), None), it.get_last_run()));
        Some(
            runs.chain(state.parked.iter().map(Parked::last_run))
                .collect(),
        )
    }

    pub fn remember_last_runs(&self, schedule: &Schedule) {
        let runs = self.last_runs(schedule);
        let state = &mut *lock(&self.0);
        match runs {
            Some(runs) => state.last_runs = runs.iter().copied().collect(),
            // Nothing has run since Stop, so what was remembered before still holds.
            None if state.errand == Some(Errand::Rewind) => {}
            None if state.is_on && schedule.systems().is_ok() => state.last_runs.clear(),
            None => state.errand = Some(Errand::Remember),
        }
    }

    pub fn rewind_last_runs(&self, schedule: &mut Schedule, goal: Option<Runs>) {
        let mut state = lock(&self.0);
        // If the errand to remember is still open, the schedule has not run since.
        if state.errand != Some(Errand::Remember) && !state.stopped.is_empty() {
            (state.errand, state.goal) = (Some(Errand::Rewind), goal);
            schedule.configure_sets(Rebuild);
        }
    }
}

impl Parked {
    fn last_run(&self) -> (Runner, Tick) {
        let runner = (self.node, Some(self.index));
        (runner, lock(&self.condition).get_last_run())
    }
}

impl ScheduleBuildPass for Gate {
    type EdgeOptions = ();

    fn add_dependency(&mut self, _: NodeId, _: NodeId, _: Option<&()>) {}

    fn collapse_set(
        &mut self,
        set: SystemSetKey,
        systems: &IndexSet<SystemKey, FixedHasher>,
        _: &DiGraph<NodeId>,
    ) -> impl Iterator<Item = (NodeId, NodeId)> {
        let systems = systems.iter().copied().collect();
        lock(&self.0).members.push((set, systems));
        iter::empty()
    }

    fn build(
        &mut self,
        world: &mut World,
        graph: &mut ScheduleGraph,
        _: &mut Dag<SystemKey>,
    ) -> Result<(), ScheduleBuildError> {
        let mut state = lock(&self.0);
        state.take_off(graph);
        if state.is_wanted || state.errand.is_some() {
            state.put_on(world, graph);
            state.run_errand(world, graph);
        }
        if !state.is_wanted {
            state.take_off(graph);
        }
        state.members.clear();
        Ok(())
    }
}

impl State {
    fn put_on(&mut self, world: &mut World, graph: &mut ScheduleGraph) {
        let (ownership, probes) = (world.resource::<Ownership>(), world.resource::<Probes>());
        self.stopped = (graph.systems.iter())
            .filter(|(key, system, _)| match probes.info(self.label, *key) {
                Some(info) => info.can_freeze && !info.runs_while_editing(),
                None => {
                    !ownership.runs_while_editing(system)
                        && super::stops(&*self.label, ownership.of_system(system))
                }
            })
            .map(|(key, ..)| key)
            .collect();
        self.access = access_of(graph);
        for (set, systems) in mem::take(&mut self.members) {
            let (stopped, mut running): (Vec<_>, Vec<_>) =
                (systems.into_iter()).partition(|key| self.stopped.contains(key));
            running.retain(|key| !is_sync_point(graph, *key));
            if running.is_empty() {
                self.park(world, graph, set.into(), false);
            } else if !stopped.is_empty() {
                for account in self.park(world, graph, set.into(), true) {
                    for key in &running {
                        self.extend(world, graph, *key, account.unless_repaying());
                    }
                }
            }
        }
        for key in self.stopped.clone() {
            self.park(world, graph, key.into(), false);
            let is_frozen = self.is_frozen.clone();
            let is_running = move || !is_frozen.load(Ordering::Relaxed);
            self.extend(
                world,
                graph,
                key,
                Box::new(IntoSystem::into_system(is_running)),
            );
        }
        self.is_on = true;
    }

    /// Puts a guard in the place of each condition, and returns the accounts of a mixed set's.
    fn park(
        &mut self,
        world: &mut World,
        graph: &mut ScheduleGraph,
        node: NodeId,
        is_mixed: bool,
    ) -> Vec<Account> {
        let mut accounts = Vec::new();
        for (index, slot) in conditions_of(graph, node).into_iter().flatten().enumerate() {
            let condition = Arc::new(Mutex::new(mem::replace(slot, placeholder())));
            let account = is_mixed.then(|| {
                self.accounts
                    .entry((node, Some(index)))
                    .or_default()
                    .clone()
            });
            accounts.extend(account.clone());
            *slot = initialized(
                world,
                guard(self.is_frozen.clone(), condition.clone(), account),
            );
            self.parked.push(Parked {
                node,
                index,
                condition,
            });
        }
        accounts
    }

    fn extend(
        &mut self,
        world: &mut World,
        graph: &mut ScheduleGraph,
        system: SystemKey,
        condition: BoxedCondition,
    ) {
        if let Some(conditions) = graph.systems.get_conditions_mut(system) {
            conditions.push(initialized(world, condition));
            self.extended.push(system);
        }
    }

    fn take_off(&mut self, graph: &mut ScheduleGraph) {
        self.stopped.clear();
        for key in self.extended.drain(..) {
            conditions_of(graph, key.into()).and_then(Vec::pop);
        }
        for parked in self.parked.drain(..) {
            let conditions = conditions_of(graph, parked.node);
            if let Some(slot) = conditions.and_then(|it| it.get_mut(parked.index)) {
                *slot = mem::replace(&mut lock(&parked.condition), placeholder());
            }
        }
        self.is_on = false;
    }

    fn run_errand(&mut self, world: &mut World, graph: &mut ScheduleGraph) {
        let Some(errand) = self.errand.take() else {
            return;
        };
        match errand {
            Errand::Remember => self.last_runs.clear(),
            Errand::Rewind => self.accounts.values().for_each(Account::close),
        }
        let goal: Option<HashMap<_, _>> = self.goal.take().map(|it| it.iter().copied().collect());
        let never = Tick::new(world.change_tick().get().wrapping_sub(Tick::MAX.get()));
        let mut exchange = |runner: Runner, last_run: Tick| match errand {
            Errand::Remember => *self.last_runs.entry(runner).or_insert(last_run),
            Errand::Rewind => {
                let runs = goal.as_ref().unwrap_or(&self.last_runs);
                runs.get(&runner).copied().unwrap_or(never)
            }
        };
        for &key in &self.stopped {
            let system = &mut graph.systems[key];
            system.set_last_run(exchange((key.into(), None), system.get_last_run()));
        }
        for parked in &self.parked {
            let (runner, last_run) = parked.last_run();
            lock(&parked.condition).set_last_run(exchange(runner, last_run));
        }
    }
}

impl fmt::Debug for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Gate")
    }
}
