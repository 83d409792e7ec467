//! Reaches every thread of Bevy's task pools, which offer no way to ask for that.
//!
//! A pool gets as many tasks as it has threads, and each task keeps its thread until all have
//! arrived. A thread that is busy with something long is met by a later round.

use std::{
    sync::{Arc, Condvar, Mutex, Once, PoisonError},
    thread,
    time::Duration,
};

use bevy::tasks::{AsyncComputeTaskPool, ComputeTaskPool, IoTaskPool, TaskPool};

use super::join_thread;

const FIRST_WAIT: Duration = Duration::from_millis(50);
const LATER_WAIT: Duration = Duration::from_millis(2);
const BETWEEN_ROUNDS: Duration = Duration::from_millis(200);
const MOST_ROUNDS: usize = 300;

/// The number of threads that are still missing.
#[derive(Clone)]
struct Roll(Arc<(Mutex<usize>, Condvar)>);

impl Roll {
    /// Returns whether all have arrived.
    fn wait(&self, arrivals: usize, most: Duration) -> bool {
        let (missing, signal) = &*self.0;
        let mut missing = missing.lock().unwrap_or_else(PoisonError::into_inner);
        *missing = missing.saturating_sub(arrivals);
        signal.notify_all();
        (signal.wait_timeout_while(missing, most, |it| *it > 0)).is_ok_and(|it| *it.0 == 0)
    }

    fn call(&self, pool: &TaskPool, most: Duration) -> bool {
        for _ in 0..pool.thread_num() {
            let roll = self.clone();
            let answer = async move { roll.wait(usize::from(join_thread()), most) };
            pool.spawn(answer).detach();
        }
        self.wait(0, most)
    }
}

pub(super) fn join_pools() {
    // Otherwise the pools have no threads of their own.
    if !bevy::tasks::cfg::multi_threaded!() {
        return;
    }
    static JOINED: [Once; 3] = [const { Once::new() }; 3];
    let pools: [Option<&'static TaskPool>; 3] = [
        ComputeTaskPool::try_get().map(|it| &**it),
        AsyncComputeTaskPool::try_get().map(|it| &**it),
        IoTaskPool::try_get().map(|it| &**it),
    ];
    for (pool, once) in pools.into_iter().zip(&JOINED) {
        if let Some(pool) = pool {
            once.call_once(|| join_pool(pool));
        }
    }
}

fn join_pool(pool: &'static TaskPool) {
    let roll = Roll(Arc::new((Mutex::new(pool.thread_num()), Condvar::new())));
    if !roll.call(pool, FIRST_WAIT) {
        let rounds = move || {
            (0..MOST_ROUNDS).any(|_| {
                thread::sleep(BETWEEN_ROUNDS);
                roll.call(pool, LATER_WAIT)
            })
        };
        // Without that thread, the console misses the lines of the busy ones.
        let _ = thread::Builder::new().spawn(rounds);
    }
}
