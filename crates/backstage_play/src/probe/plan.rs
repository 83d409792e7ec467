//! The order that a schedule's systems have been given.

use std::{collections::HashMap, sync::Arc};

use bevy::{
    ecs::schedule::{NodeId, ScheduleGraph, SystemKey, graph::Direction},
    prelude::*,
};
use fixedbitset::FixedBitSet;

use super::SystemInfo;

/// A schedule's systems. Each comes after all that it has to wait for.
#[derive(Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The schedule's name.
    pub name: Arc<str>,
    /// Its systems.
    pub systems: Vec<PlannedSystem>,
}

/// A system's place in a [`Plan`].
#[derive(Debug)]
#[non_exhaustive]
pub struct PlannedSystem {
    /// The system.
    pub info: Arc<SystemInfo>,
    /// The named sets that it is in, the innermost first.
    pub sets: Vec<String>,
    /// The names of its run conditions, and of those of its sets.
    pub conditions: Vec<String>,
    later: FixedBitSet,
}

impl PlannedSystem {
    /// The indices of all systems that have to wait for it, also by way of others.
    pub fn later(&self) -> impl Iterator<Item = usize> {
        self.later.ones()
    }

    /// Whether the system at this index has to wait for it.
    pub fn precedes(&self, index: usize) -> bool {
        self.later.contains(index)
    }
}

/// The systems that can start only when `first` has ended.
fn later_than(graph: &ScheduleGraph, first: SystemKey) -> Vec<SystemKey> {
    let (hierarchy, order) = (graph.hierarchy(), graph.dependency());
    // A node with whether it is the end of that node, or its start.
    let mut waiting = vec![(NodeId::System(first), true)];
    let mut reached = bevy::platform::collections::HashSet::new();
    while let Some((node, is_end)) = waiting.pop() {
        if !reached.insert((node, is_end)) {
            continue;
        }
        if is_end {
            waiting.extend(order.neighbors(node).map(|it| (it, false)));
            let sets = hierarchy.neighbors_directed(node, Direction::Incoming);
            waiting.extend(sets.map(|it| (it, true)));
        } else {
            waiting.extend(hierarchy.neighbors(node).map(|it| (it, false)));
            waiting.push((node, true));
        }
    }
    let started = reached.into_iter().filter(|(_, is_end)| !is_end);
    started.filter_map(|(node, _)| node.as_system()).collect()
}

/// The system itself, and then the sets around it from the inside out.
fn nest_of(graph: &ScheduleGraph, system: SystemKey) -> Vec<NodeId> {
    let mut nest = vec![NodeId::System(system)];
    let mut next = 0;
    while let Some(&node) = nest.get(next) {
        for set in (graph.hierarchy()).neighbors_directed(node, Direction::Incoming) {
            if !nest.contains(&set) {
                nest.push(set);
            }
        }
        next += 1;
    }
    nest
}

impl Plan {
    pub(super) fn of(
        name: Arc<str>,
        graph: &ScheduleGraph,
        info: impl Fn(SystemKey) -> Option<Arc<SystemInfo>>,
        conditions: &HashMap<NodeId, Vec<DebugName>>,
    ) -> Self {
        let mut found: Vec<_> = (graph.systems.iter())
            .filter_map(|(key, ..)| Some((key, info(key)?, later_than(graph, key))))
            .collect();
        // A system has more successors than any of its successors has.
        found.sort_by_key(|it| std::cmp::Reverse(it.2.len()));
        let indices: HashMap<_, _> = found.iter().map(|it| it.0).zip(0..).collect();
        let planned = |(key, info, later): (_, _, Vec<_>)| {
            let nest = nest_of(graph, key);
            let sets = (nest
                .iter()
                .filter_map(|it| graph.system_sets.get(it.as_set()?)))
            .filter(|it| it.system_type().is_none() && !it.is_anonymous());
            let conditions = nest.iter().filter_map(|it| conditions.get(it)).flatten();
            PlannedSystem {
                info,
                sets: sets
                    .map(|it| ShortName(&format!("{it:?}")).to_string())
                    .collect(),
                conditions: conditions
                    .map(|it| ShortName(&it.replace("::{{closure}}", "")).to_string())
                    .collect(),
                later: later
                    .iter()
                    .filter_map(|it| indices.get(it).copied())
                    .collect(),
            }
        };
        let systems = found.into_iter().map(planned).collect();
        Self { name, systems }
    }
}
