//! Hides the editor's entities from game systems that run after they are revealed. Leans on
//! Bevy's internals.
//!
//! A query takes over `DefaultQueryFilters` once, when its system is first initialised, and a
//! second initialisation keeps it. So such systems are initialised here, ahead of their schedule,
//! under filters in which [`EditorOnly`] disables an entity. The [curtain](super::curtain) does the
//! rest.

use backstage_core::{
    guest::EditorOnly,
    ownership::{Owner, Ownership},
};
use bevy::{
    ecs::{
        entity_disabling::DefaultQueryFilters,
        schedule::{InternedScheduleLabel, NodeId, ScheduleGraph},
        system::ScheduleSystem,
    },
    prelude::*,
};

use super::{conditions::conditions_of, name_of};

/// The schedules that run between `EditorReveal` and the end of the frame.
const LATE: &[&str] = &["PostUpdate", "Last", "EguiPrimaryContextPass"];

/// The engine's systems that would take an editor camera for the game's: those with a
/// `DefaultUiCamera`.
const MISLED: &[&str] = &["bevy_ui::update::propagate_ui_target_cameras"];

pub(super) fn hide_editor_entities(
    world: &mut World,
    mut late: Local<(usize, Vec<InternedScheduleLabel>)>,
) {
    let schedules = world.resource::<Schedules>();
    let count = schedules.iter().count();
    if late.0 != count {
        let all = schedules
            .iter()
            .filter(|(label, _)| LATE.contains(&&*name_of(*label)));
        *late = (count, all.map(|(_, it)| it.label()).collect());
    }
    let has_new = |label: &InternedScheduleLabel| {
        let graph = schedules.get(*label).map(Schedule::graph);
        graph.is_some_and(|it| !(it.systems.is_initialized() && it.system_sets.is_initialized()))
    };
    let waiting = Vec::from_iter(late.1.iter().copied().filter(has_new));
    for label in waiting {
        let mut filters = DefaultQueryFilters::empty();
        filters.register_disabling_component(world.register_component::<EditorOnly>());
        let Some(usual) = world.remove_resource::<DefaultQueryFilters>() else {
            return;
        };
        (usual.disabling_ids()).for_each(|id| filters.register_disabling_component(id));
        world.insert_resource(filters);
        world.schedule_scope(label, |world, schedule| {
            initialize_game_systems(world, schedule.graph_mut());
        });
        world.insert_resource(usual);
        // So that a schedule which never runs is not gone through on every frame.
        world.schedule_scope(label, |world, it| it.graph_mut().initialize(world));
    }
}

/// Only systems that are new since the last build are in the graph. The others are lent to the
/// executor.
fn initialize_game_systems(world: &mut World, graph: &mut ScheduleGraph) {
    let ownership = world.resource::<Ownership>();
    let must_not_see = |system: &ScheduleSystem| {
        ownership.of_system(system) == Owner::Game || MISLED.contains(&&*system.name())
    };
    let systems: Vec<_> = (graph.systems.iter())
        .filter_map(|(key, system, _)| must_not_see(system).then_some(key))
        .collect();
    // Whoever wrote a condition such as `any_with_component`, it is the game that asks.
    let nodes: Vec<_> = (graph.systems.iter().map(|(key, ..)| NodeId::System(key)))
        .chain(graph.system_sets.iter().map(|(key, ..)| NodeId::Set(key)))
        .collect();
    for key in systems {
        graph.systems[key].initialize(world);
    }
    for node in nodes {
        for condition in conditions_of(graph, node).into_iter().flatten() {
            condition.initialize(world);
        }
    }
}
