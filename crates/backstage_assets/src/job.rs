//! Work on another thread, of which a panic is one more way to fail.

use backstage_core::guard::contain;
use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};

/// Dropped before it has begun, it is never done.
pub(crate) struct Job<T>(Option<Task<Result<T, String>>>);

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> Result<T, String> + Send + 'static) -> Self {
        Self(Some(AsyncComputeTaskPool::get().spawn(async move {
            contain(&mut World::new(), |_| work())
                .unwrap_or_else(|_| Err("its decoder has failed".into()))
        })))
    }

    /// Its result, once.
    pub fn take(&mut self) -> Option<Result<T, String>> {
        check_ready(self.0.as_mut()?).inspect(|_| self.0 = None)
    }
}
