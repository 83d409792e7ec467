//! Questions about a schedule's systems, which a build lends to its passes.

use bevy::{
    ecs::{
        query::Access,
        schedule::{ScheduleGraph, SystemKey},
    },
    prelude::*,
};

pub(crate) fn is_sync_point(graph: &ScheduleGraph, key: SystemKey) -> bool {
    (graph.systems.get(key)).is_some_and(|it| System::type_id(it) == ApplyDeferred.system_type_id())
}

/// Whether it is one of Bevy's sync points, or of the editor's fences and witnesses.
pub(super) fn is_added_by_pass(graph: &ScheduleGraph, key: SystemKey) -> bool {
    !graph.hierarchy().contains_node(key.into())
}

/// All that the systems and conditions can reach.
pub(super) fn access_of(graph: &ScheduleGraph) -> Access {
    let mut all = Access::new();
    for (key, system, _) in (graph.systems.iter()).filter(|it| !is_added_by_pass(graph, it.0)) {
        all.extend(graph.systems[key].access.combined_access());
        if system.is_exclusive() && !is_sync_point(graph, key) {
            all.read_all();
        }
    }
    let of_systems = graph.systems.iter().flat_map(|(.., conditions)| conditions);
    for condition in of_systems.chain(graph.system_sets.iter().flat_map(|(.., it)| it)) {
        all.extend(condition.access.combined_access());
    }
    all
}
