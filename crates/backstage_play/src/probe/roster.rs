//! The build pass that meets one schedule's systems, and wraps them. Leans on Bevy's internals.

use std::{
    collections::HashMap,
    fmt, iter,
    sync::{Arc, Mutex, OnceLock, atomic::Ordering::Relaxed},
};

use backstage_core::ownership::Owner;
use bevy::{
    app::{FixedMainScheduleOrder, MainScheduleOrder},
    ecs::{
        intern::Interner,
        schedule::{
            ConditionWithAccess, InternedScheduleLabel, NodeId, ScheduleBuildError,
            ScheduleBuildPass, ScheduleGraph, ScheduleLabel, SystemKey, SystemSetKey,
            graph::{Dag, DiGraph},
        },
    },
    platform::hash::FixedHasher,
    prelude::*,
};
use indexmap::{IndexMap, IndexSet};

use super::{Plan, Shared, SystemInfo, system};
use crate::freeze::{self, Rebuild, is_sync_point, lock};

static NAMES: Interner<str> = Interner::new();

#[derive(Clone)]
pub(super) struct Roster(Arc<Mutex<State>>);

struct State {
    shared: Arc<Shared>,
    label: InternedScheduleLabel,
    name: Arc<str>,
    is_renderer: bool,
    has_asked_for_all: bool,
    /// Whether the main loop runs it, which gets it through a panic in a system that is not wrapped.
    is_guarded: bool,
    /// Whether the last build has left systems to be wrapped at the first Play.
    awaits_play: bool,
    /// Each with whether it is wrapped. In their order, so that neighbours' wrappers lie together.
    systems: IndexMap<SystemKey, (Arc<SystemInfo>, bool)>,
    /// Their names as they were first met, before a freeze had parked them.
    conditions: HashMap<NodeId, Vec<DebugName>>,
    plan: Option<Arc<Plan>>,
}

impl Roster {
    pub fn new(schedule: &mut Schedule, shared: Arc<Shared>, is_renderer: bool) -> Self {
        let label = schedule.label();
        let roster = Self(Arc::new(Mutex::new(State {
            shared,
            label,
            name: format!("{label:?}").into(),
            is_renderer,
            has_asked_for_all: false,
            is_guarded: MainScheduleOrder::default().labels.contains(&label)
                || FixedMainScheduleOrder::default().labels.contains(&label),
            awaits_play: false,
            systems: IndexMap::new(),
            conditions: HashMap::new(),
            plan: None,
        })));
        (schedule.add_build_pass(roster.clone())).configure_sets(Rebuild);
        roster
    }

    /// Asks for a build, if more systems are now to be wrapped.
    pub fn catch_up(&self, schedule: &mut Schedule) {
        let mut state = lock(&self.0);
        if !state.has_asked_for_all && state.shared.sees_all.load(Relaxed) {
            state.has_asked_for_all = true;
            schedule.configure_sets(Rebuild);
        }
        if state.awaits_play && state.shared.has_played.load(Relaxed) {
            state.awaits_play = false;
            schedule.configure_sets(Rebuild);
        }
    }

    pub fn info(&self, key: SystemKey) -> Option<Arc<SystemInfo>> {
        lock(&self.0).systems.get(&key).map(|it| it.0.clone())
    }

    pub fn plan(&self) -> Option<Arc<Plan>> {
        lock(&self.0).plan.clone()
    }

    pub fn plan_unbuilt(&self, graph: &ScheduleGraph) {
        let mut state = lock(&self.0);
        state.meet(graph);
        state.make_plan(graph);
    }
}

impl State {
    fn meet(&mut self, graph: &ScheduleGraph) {
        let ownership = lock(&self.shared.ownership);
        let Some(ownership) = &*ownership else {
            return;
        };
        let mut note = |node, all: &[ConditionWithAccess]| {
            if !all.is_empty() {
                let names = || all.iter().map(System::name).collect();
                self.conditions.entry(node).or_insert_with(names);
            }
        };
        for (key, _, conditions) in graph.system_sets.iter() {
            note(NodeId::Set(key), conditions);
        }
        for (key, system, conditions) in graph.systems.iter() {
            // Those that a build pass has added are in no hierarchy.
            let is_declared = graph.hierarchy().contains_node(key.into());
            if self.systems.contains_key(&key) || is_sync_point(graph, key) || !is_declared {
                continue;
            }
            note(NodeId::System(key), conditions);
            let owner = ownership.of_system(system);
            let name = NAMES.intern(&system.name()).0;
            let is_transition = self.label == StateTransition.intern()
                && name.contains("bevy_state::")
                && (owner.is_gameplay() || ownership.of_arguments(name).any(Owner::is_gameplay));
            let info = SystemInfo {
                name,
                is_transition,
                schedule: self.name.clone(),
                owner,
                is_exclusive: system.is_exclusive(),
                is_renderer: self.is_renderer,
                can_freeze: !self.is_renderer && freeze::stops(&*self.label, owner),
                label: self.label,
                access: OnceLock::new(),
                runs_while_editing: ownership.runs_while_editing(system).into(),
                is_off: false.into(),
                has_switched: self.shared.has_switched.clone(),
            };
            let info = Arc::new(info);
            lock(&self.shared.systems).push(info.clone());
            self.systems.insert(key, (info, false));
        }
    }

    fn make_plan(&mut self, graph: &ScheduleGraph) {
        let info = |key| self.systems.get(&key).map(|it| it.0.clone());
        let plan = Plan::of(self.name.clone(), graph, info, &self.conditions);
        self.plan = Some(Arc::new(plan));
    }
}

impl ScheduleBuildPass for Roster {
    type EdgeOptions = ();

    fn add_dependency(&mut self, _: NodeId, _: NodeId, _: Option<&()>) {}

    fn collapse_set(
        &mut self,
        _: SystemSetKey,
        _: &IndexSet<SystemKey, FixedHasher>,
        _: &DiGraph<NodeId>,
    ) -> impl Iterator<Item = (NodeId, NodeId)> {
        iter::empty()
    }

    fn build(
        &mut self,
        _: &mut World,
        graph: &mut ScheduleGraph,
        _: &mut Dag<SystemKey>,
    ) -> Result<(), ScheduleBuildError> {
        let state = &mut *lock(&self.0);
        let sees_all = state.shared.sees_all.load(Relaxed);
        let has_played = state.shared.has_played.load(Relaxed);
        let known = state.systems.len();
        state.meet(graph);
        for (key, (info, is_wrapped)) in &mut state.systems {
            let Some(slot) = graph.systems.get_mut(*key) else {
                continue;
            };
            if sees_all {
                info.access.get_or_init(|| slot.access.clone());
            }
            if *is_wrapped || !(sees_all || info.owner.is_gameplay() || info.is_transition) {
                continue;
            }
            let can_wait = state.is_guarded && info.can_freeze && !info.runs_while_editing();
            if sees_all || has_played || !can_wait {
                *is_wrapped = true;
                system::wrap(&mut slot.system, info.clone(), state.shared.clone());
            } else {
                state.awaits_play = true;
            }
        }
        if sees_all && (state.plan.is_none() || state.systems.len() > known) {
            state.make_plan(graph);
        }
        Ok(())
    }
}

impl fmt::Debug for Roster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Roster")
    }
}
