//! Hides the editor's entities from late code whose queries cannot be given a filter. Leans on
//! Bevy's internals.
//!
//! An exclusive system makes its queries as it goes, and an observer may be older than the editor.
//! Both run only at a few points of a schedule: in an exclusive system, or where commands are
//! applied. A build pass fences each such point off from all other systems, and has the editor's
//! entities [`Disabled`] within the fence. They stay so at the end of the schedule, for its last
//! commands and for any schedule that follows, until the frame is over.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use backstage_core::{
    guest::EditorOnly,
    ownership::{Owner, Ownership},
};
use bevy::{
    ecs::{
        entity_disabling::Disabled,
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

use super::{gate::Rebuild, graph::is_sync_point};
use crate::probe::Probes;

/// Switches the pass of one schedule. Off, it leaves nothing in that schedule.
pub(super) struct Curtain(Arc<AtomicBool>);

#[derive(Debug)]
struct Pass {
    label: InternedScheduleLabel,
    is_wanted: Arc<AtomicBool>,
    /// Bevy cannot take a system out again, but runs only those that a build has ordered.
    concealers: Vec<SystemKey>,
    revealers: Vec<SystemKey>,
}

impl Curtain {
    pub fn new(schedule: &mut Schedule) -> Self {
        let is_wanted = Arc::<AtomicBool>::default();
        let label = schedule.label();
        schedule.add_build_pass(Pass {
            label,
            is_wanted: is_wanted.clone(),
            concealers: Vec::new(),
            revealers: Vec::new(),
        });
        Self(is_wanted)
    }

    pub fn switch(&self, schedule: &mut Schedule, on: bool) {
        if self.0.swap(on, Ordering::Relaxed) != on {
            schedule.configure_sets(Rebuild);
        }
    }
}

fn conceal(world: &mut World, shown: &mut QueryState<Entity, With<EditorOnly>>) {
    for entity in shown.iter(world).collect::<Vec<_>>() {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert(Disabled);
        }
    }
}

pub(crate) type Concealed = QueryState<Entity, (With<EditorOnly>, With<Disabled>)>;

pub(super) fn reveal(world: &mut World, concealed: &mut Concealed) {
    for entity in concealed.iter(world).collect::<Vec<_>>() {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.remove::<Disabled>();
        }
    }
}

fn needs_curtain(
    world: &World,
    graph: &ScheduleGraph,
    label: InternedScheduleLabel,
    key: SystemKey,
) -> bool {
    let it = &graph.systems[key];
    let known = world
        .resource::<Probes>()
        .info(label, key)
        .map(|it| it.owner);
    match known.unwrap_or_else(|| world.resource::<Ownership>().of_system(&it.system)) {
        _ if is_sync_point(graph, key) => true,
        Owner::Engine => false,
        // With a `&World` or a `DeferredWorld` it can make queries too.
        Owner::Game => it.is_exclusive() || it.access.combined_access().has_read_all(),
        // Such as bevy_egui's, which runs a schedule of the game.
        Owner::Editor | Owner::Library => it.is_exclusive(),
    }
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
        std::iter::empty()
    }

    fn build(
        &mut self,
        world: &mut World,
        graph: &mut ScheduleGraph,
        order: &mut Dag<SystemKey>,
    ) -> Result<(), ScheduleBuildError> {
        if !self.is_wanted.load(Ordering::Relaxed) {
            return Ok(());
        }
        let sorted = (order.toposort()).map_err(ScheduleBuildError::FlatDependencySort)?;
        let sorted: Vec<_> = (sorted.iter())
            .map(|key| (needs_curtain(world, graph, self.label, *key), *key))
            .collect();
        let stretches = sorted.chunk_by(|a, b| a.0 == b.0).map(|it| (it[0].0, it));
        let (mut used, mut before) = ([0, 0], Vec::new());
        for (is_hidden, stretch) in stretches.chain([(true, &[][..])]) {
            let fence = self.fence(graph, is_hidden, used[usize::from(is_hidden)]);
            used[usize::from(is_hidden)] += 1;
            order.add_node(fence);
            for key in before {
                order.add_edge(key, fence);
            }
            before = stretch.iter().map(|(_, key)| *key).collect();
            for key in &before {
                order.add_edge(fence, *key);
            }
        }
        graph.systems.initialize(world);
        Ok(())
    }
}

impl Pass {
    fn fence(&mut self, graph: &mut ScheduleGraph, conceals: bool, index: usize) -> SystemKey {
        let made = if conceals {
            &mut self.concealers
        } else {
            &mut self.revealers
        };
        if made.len() <= index {
            made.push(if conceals {
                (graph.systems).insert(Box::new(IntoSystem::into_system(conceal)), Vec::new())
            } else {
                (graph.systems).insert(Box::new(IntoSystem::into_system(reveal)), Vec::new())
            });
        }
        made[index]
    }
}
