//! Makes run conditions, and runs them, outside the care of a schedule.

use std::sync::{
    Arc, Mutex, MutexGuard, PoisonError,
    atomic::{AtomicBool, Ordering},
};

use bevy::{
    ecs::{
        error::ErrorContext,
        schedule::{BoxedCondition, ConditionWithAccess, NodeId, ScheduleGraph},
        system::RunSystemError,
    },
    prelude::*,
};

use super::mixed::Account;

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn conditions_of(
    graph: &mut ScheduleGraph,
    node: NodeId,
) -> Option<&mut Vec<ConditionWithAccess>> {
    match node {
        NodeId::System(key) => graph.systems.get_conditions_mut(key),
        NodeId::Set(key) => graph.system_sets.get_conditions_mut(key),
    }
}

pub(super) fn placeholder() -> ConditionWithAccess {
    ConditionWithAccess::new(Box::new(IntoSystem::into_system(|| false)))
}

pub(super) fn initialized(world: &mut World, mut condition: BoxedCondition) -> ConditionWithAccess {
    let access = condition.initialize(world);
    ConditionWithAccess { condition, access }
}

/// Runs a condition as a schedule would: one that cannot run is false.
pub(super) fn ask(parked: &mut ConditionWithAccess, world: &World) -> bool {
    let condition = &mut parked.condition;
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
}

/// A condition that asks the parked one. Without an account, it is false while the game is frozen.
pub(super) fn guard(
    is_frozen: Arc<AtomicBool>,
    parked: Arc<Mutex<ConditionWithAccess>>,
    account: Option<Account>,
) -> BoxedCondition {
    Box::new(IntoSystem::into_system(move |world: &World| {
        let is_frozen = is_frozen.load(Ordering::Relaxed);
        match &account {
            Some(account) => account.ask(&mut lock(&parked), world, is_frozen),
            None => !is_frozen && ask(&mut lock(&parked), world),
        }
    }))
}
