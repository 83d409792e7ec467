//! Counts what each thread allocates, for a game that has chosen the [`CountingAllocator`].

use std::{cell::Cell, hint::black_box, ops::AddAssign};

use tracking_allocator::{AllocationGroupId, AllocationRegistry, AllocationTracker};

/// The allocator that lets the profiler count each system's allocations. It adds a word to each.
///
/// ```
/// # use backstage_play::probe::CountingAllocator;
/// #[global_allocator]
/// static ALLOCATOR: CountingAllocator = CountingAllocator::system();
/// ```
///
/// `CountingAllocator::from_allocator` wraps another allocator than the system's.
pub type CountingAllocator<A = std::alloc::System> = tracking_allocator::Allocator<A>;

/// What has been allocated, whether or not it has been freed since.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Allocations {
    /// How many times.
    pub count: u64,
    /// How many bytes in all.
    pub bytes: u64,
}

impl AddAssign for Allocations {
    fn add_assign(&mut self, more: Self) {
        self.count += more.count;
        self.bytes += more.bytes;
    }
}

thread_local! {
    static COUNTED: Cell<Allocations> = const { Cell::new(Allocations { count: 0, bytes: 0 }) };
}

struct Counter;

impl AllocationTracker for Counter {
    fn allocated(&self, _: usize, bytes: usize, _: usize, _: AllocationGroupId) {
        let (mut counted, bytes) = (COUNTED.get(), bytes as u64);
        counted += Allocations { count: 1, bytes };
        COUNTED.set(counted);
    }

    fn deallocated(
        &self,
        _: usize,
        _: usize,
        _: usize,
        _: AllocationGroupId,
        _: AllocationGroupId,
    ) {
    }
}

/// Starts or stops the counting, and returns whether allocations are counted now.
pub(super) fn switch(on: bool) -> bool {
    if !on {
        AllocationRegistry::disable_tracking();
        return false;
    }
    // This fails when it is set already.
    let _ = AllocationRegistry::set_global_tracker(Counter);
    AllocationRegistry::enable_tracking();
    count(|| drop(black_box(Box::new(0_u8)))).1.count > 0
}

/// Counts what the thread allocates during `work`, less what is counted within that in turn.
pub(super) fn count<R>(work: impl FnOnce() -> R) -> (R, Allocations) {
    let outer = COUNTED.take();
    let result = work();
    (result, COUNTED.replace(outer))
}
