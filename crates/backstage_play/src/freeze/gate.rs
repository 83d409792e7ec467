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
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use backstage_core::ownership::{Owner, Ownership};
use bevy::{
    ecs::{
        change_detection::Tick,
        error::ErrorContext,
        schedule::{
            BoxedCondition, ConditionWithAccess, NodeId, ScheduleBuildError, ScheduleBuildPass,
            ScheduleGraph, SystemKey, SystemSetKey,
            graph::{Dag, DiGraph},
        },
        system::RunSystemError,
    },
    platform::hash::FixedHasher,
    prelude::*,
};
use indexmap::IndexSet;

#[derive(Clone)]
pub(super) struct Gate(Arc<Mutex<State>>);

struct State {
    is_frozen: Arc<AtomicBool>,
    stops_libraries: bool,
    is_wanted: bool,
    is_on: bool,
    /// The systems in each set, as the build in progress has found them.
    members: Vec<(SystemSetKey, Vec<SystemKey>)>,
    stopped: IndexSet<SystemKey>,
    parked: Vec<Parked>,
    last_runs: HashMap<Runner, Tick>,
    errand: Option<Errand>,
}

/// A system, or the condition at some index of a system or set.
type Runner = (NodeId, Option<usize>);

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
struct Rebuild;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gate {
    pub fn new(schedule: &mut Schedule, is_frozen: Arc<AtomicBool>, stops_libraries: bool) -> Self {
        let gate = Self(Arc::new(Mutex::new(State {
            is_frozen,
            stops_libraries,
            is_wanted: false,
            is_on: false,
            members: Vec::new(),
            stopped: IndexSet::new(),
            parked: Vec::new(),
            last_runs: HashMap::new(),
            errand: None,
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

    pub fn remember_last_runs(&self, schedule: &Schedule) {
        let state = &mut *lock(&self.0);
        match schedule.systems() {
            // Nothing has run since Stop, so what was remembered before still holds.
            _ if state.errand == Some(Errand::Rewind) => {}
            Ok(systems) if state.is_on => {
                let systems = systems.filter(|(key, _)| state.stopped.contains(key));
                state.last_runs = (systems
                    .map(|(key, it)| ((key.into(), None), it.get_last_run())))
                .chain(state.parked.iter().map(Parked::last_run))
                .collect();
            }
            _ => state.errand = Some(Errand::Remember),
        }
    }

    pub fn rewind_last_runs(&self, schedule: &mut Schedule) {
        let mut state = lock(&self.0);
        // If the errand to remember is still open, the schedule has not run since.
        if state.errand.take() != Some(Errand::Remember) && !state.stopped.is_empty() {
            state.errand = Some(Errand::Rewind);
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
        let ownership = world.resource::<Ownership>();
        self.stopped = (graph.systems.iter())
            .filter(|(_, system, _)| match ownership.of_system(system) {
                _ if ownership.runs_while_editing(system) => false,
                Owner::Game => true,
                Owner::Library => self.stops_libraries,
                Owner::Engine | Owner::Editor => false,
            })
            .map(|(key, ..)| key)
            .collect();
        // A set's conditions have to go on working for any system in it that does not stop.
        let stops = |key: &SystemKey| self.stopped.contains(key) || is_sync_point(graph, *key);
        let sets = (self.members.iter()).filter(|(_, systems)| systems.iter().all(stops));
        let nodes: Vec<NodeId> = (sets.map(|(set, _)| NodeId::Set(*set)))
            .chain(self.stopped.iter().map(|key| NodeId::System(*key)))
            .collect();
        for node in nodes {
            let Some(conditions) = conditions_of(graph, node) else {
                continue;
            };
            for (index, slot) in conditions.iter_mut().enumerate() {
                let condition = Arc::new(Mutex::new(mem::replace(slot, placeholder())));
                *slot = initialized(world, guard(self.is_frozen.clone(), condition.clone()));
                self.parked.push(Parked {
                    node,
                    index,
                    condition,
                });
            }
            if node.is_system() {
                let is_frozen = self.is_frozen.clone();
                let is_running = move || !is_frozen.load(Ordering::Relaxed);
                conditions.push(initialized(
                    world,
                    Box::new(IntoSystem::into_system(is_running)),
                ));
            }
        }
        self.is_on = true;
    }

    fn take_off(&mut self, graph: &mut ScheduleGraph) {
        for key in self.stopped.drain(..) {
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
        if errand == Errand::Remember {
            self.last_runs.clear();
        }
        let never = Tick::new(world.change_tick().get().wrapping_sub(Tick::MAX.get()));
        let mut exchange = |runner: Runner, last_run: Tick| match errand {
            Errand::Remember => *self.last_runs.entry(runner).or_insert(last_run),
            Errand::Rewind => self.last_runs.get(&runner).copied().unwrap_or(never),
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

fn is_sync_point(graph: &ScheduleGraph, key: SystemKey) -> bool {
    (graph.systems.get(key)).is_some_and(|it| System::type_id(it) == ApplyDeferred.system_type_id())
}

fn conditions_of(graph: &mut ScheduleGraph, node: NodeId) -> Option<&mut Vec<ConditionWithAccess>> {
    match node {
        NodeId::System(key) => graph.systems.get_conditions_mut(key),
        NodeId::Set(key) => graph.system_sets.get_conditions_mut(key),
    }
}

fn placeholder() -> ConditionWithAccess {
    ConditionWithAccess::new(Box::new(IntoSystem::into_system(|| false)))
}

fn initialized(world: &mut World, mut condition: BoxedCondition) -> ConditionWithAccess {
    let access = condition.initialize(world);
    ConditionWithAccess { condition, access }
}

/// A condition that is false while the game is frozen, and otherwise asks the parked one.
fn guard(is_frozen: Arc<AtomicBool>, parked: Arc<Mutex<ConditionWithAccess>>) -> BoxedCondition {
    Box::new(IntoSystem::into_system(move |world: &World| {
        if is_frozen.load(Ordering::Relaxed) {
            return false;
        }
        let condition = &mut lock(&parked).condition;
        condition.run_readonly((), world).unwrap_or_else(|error| {
            if let RunSystemError::Failed(error) = error {
                let context = ErrorContext::System {
                    name: condition.name(),
                    last_run: condition.get_last_run(),
                };
                world.default_error_handler()(error, context);
            }
            false
        })
    }))
}
