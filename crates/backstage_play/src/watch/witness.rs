//! Has the watches look after each system that can write to them. Leans on Bevy's internals.
//!
//! A build pass lines those systems up, in an order that the schedule allows, and puts a witness
//! behind each. Without a watch it leaves the schedule as it is.

use std::{
    collections::{HashMap, HashSet},
    fmt, iter,
    sync::{Arc, Mutex},
};

use bevy::{
    ecs::{
        component::ComponentId,
        schedule::{
            InternedScheduleLabel, NodeId, ScheduleBuildError, ScheduleBuildPass, ScheduleGraph,
            SystemKey, SystemSetKey,
            graph::{Dag, DiGraph},
        },
    },
    platform::hash::FixedHasher,
    prelude::*,
};
use indexmap::IndexSet;

use super::{Watches, Writer, look};
use crate::{
    freeze::{Rebuild, is_sync_point, lock},
    probe::Probes,
};

/// The components and resources that are watched.
type Watched = HashSet<ComponentId>;

/// What each schedule with a pass has been told to build for.
#[derive(Resource, Default)]
pub(super) struct Passes(HashMap<InternedScheduleLabel, Arc<Mutex<Watched>>>);

struct Pass {
    label: InternedScheduleLabel,
    watched: Arc<Mutex<Watched>>,
    /// The witness for each system. Bevy runs only those that a build has ordered.
    witnesses: HashMap<SystemKey, SystemKey>,
}

pub(super) fn catch_up(world: &mut World) {
    let watches = world.resource::<Watches>();
    if !watches.is_any && world.resource::<Passes>().0.is_empty() {
        return;
    }
    let wanted: Watched = watches.lock().iter().map(|it| it.subject.id).collect();
    crate::probe::begin_frame(world, true);
    let labels = world.resource::<Probes>().labels();
    world.resource_scope(|world, mut passes: Mut<Passes>| {
        let mut schedules = world.resource_mut::<Schedules>();
        for label in labels {
            let Some(schedule) = schedules.get_mut(label) else {
                continue;
            };
            let watched = passes.0.entry(label).or_insert_with(|| {
                let watched = Arc::<Mutex<_>>::default();
                schedule.add_build_pass(Pass {
                    label,
                    watched: watched.clone(),
                    witnesses: HashMap::new(),
                });
                watched
            });
            if *lock(watched) != wanted {
                lock(watched).clone_from(&wanted);
                schedule.configure_sets(Rebuild);
            }
        }
    });
}

impl ScheduleBuildPass for Pass {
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
        world: &mut World,
        graph: &mut ScheduleGraph,
        order: &mut Dag<SystemKey>,
    ) -> Result<(), ScheduleBuildError> {
        let (watched, probes) = (lock(&self.watched), world.resource::<Probes>());
        if watched.is_empty() {
            return Ok(());
        }
        let writer = |key: &SystemKey| {
            if is_sync_point(graph, *key) {
                return Some((*key, Writer::Commands(self.label)));
            }
            let (info, access) = (probes.info(self.label, *key)?, &graph.systems[*key].access);
            // What is new after one of these is from the last commands of a schedule that it ran.
            if info.is_exclusive && info.name.contains("bevy_state::") {
                return Some((*key, Writer::Commands(self.label)));
            }
            let access = access.combined_access();
            let writes = |id: &ComponentId| match world.contains_resource_by_id(*id) {
                true => access.has_resource_write(*id),
                false => access.has_component_write(*id) || access.has_resource_write(*id),
            };
            (info.is_exclusive || watched.iter().any(writes)).then(|| (*key, Writer::System(info)))
        };
        let sorted = (order.toposort()).map_err(ScheduleBuildError::FlatDependencySort)?;
        let writers: Vec<_> = sorted.iter().filter_map(writer).collect();
        let mut last_witness = None;
        for (key, writer) in writers {
            let witness = *self.witnesses.entry(key).or_insert_with(|| {
                let system = IntoSystem::into_system(move |world: &World| look(world, &writer));
                graph.systems.insert(Box::new(system), Vec::new())
            });
            graph.ambiguous_with_all.insert(witness.into());
            order.add_edge(key, witness);
            if let Some(before) = last_witness.replace(witness) {
                order.add_edge(before, key);
            }
        }
        graph.systems.initialize(world);
        Ok(())
    }
}

impl fmt::Debug for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Witnesses")
    }
}
