//! The chain of systems that the end of a frame had to wait for.

use std::{collections::HashMap, sync::Arc};

use backstage_play::probe::{Plan, SystemInfo, SystemRun};

use super::frame::{Frame, nested};

/// The indices of those runs, the earliest first. Before each stands the last to end of those that
/// it could not run beside: for their order, their access, or their schedule.
pub(super) fn path(frame: &Frame, plans: &[Arc<Plan>]) -> Vec<usize> {
    let runs = &frame.times.runs;
    let planned = plans.iter().flat_map(|it| it.systems.iter().enumerate());
    let places: HashMap<_, _> = planned.map(|it| (Arc::as_ptr(&it.1.info), it)).collect();
    let holds_up = |first: &Arc<SystemInfo>, second: &Arc<SystemInfo>| {
        let place = |it| places.get(&Arc::as_ptr(it));
        first.schedule != second.schedule
            || first.is_exclusive
            || second.is_exclusive
            || Arc::ptr_eq(first, second)
            || (place(first).zip(place(second))).is_some_and(|(a, b)| a.1.precedes(b.0))
            || (first.access().zip(second.access())).is_some_and(|(a, b)| !a.is_compatible(b))
    };
    let runs_schedules =
        |index: usize| runs[index].system.is_exclusive && nested(runs, index).next().is_some();
    let is_step = |index: &usize| !runs[*index].system.is_renderer && !runs_schedules(*index);
    let mut path = Vec::new();
    let mut next: Option<&SystemRun> = None;
    for index in (0..runs.len()).rev().filter(is_step) {
        let run = &runs[index];
        if next.is_none_or(|next| run.end <= next.start && holds_up(&run.system, &next.system)) {
            path.push(index);
            next = Some(run);
        }
    }
    path.reverse();
    path
}
