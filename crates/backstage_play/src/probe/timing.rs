//! When each system ran, and on which thread.

use std::{
    mem,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::Instant,
};

use bevy::ecs::schedule::InternedScheduleLabel;

use super::{Allocations, SystemInfo, allocations};
use crate::freeze::lock;

/// Beyond these, nobody is fetching them.
const MOST_WAITING_FRAMES: usize = 8;

/// One run of one system.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SystemRun {
    /// The system.
    pub system: Arc<SystemInfo>,
    /// The number of its thread, for [`thread_name`].
    pub thread: u32,
    /// When it began.
    pub start: Instant,
    /// When it ended. Its commands are applied later.
    pub end: Instant,
    /// What it allocated on its own thread.
    pub allocations: Allocations,
}

/// One run of a schedule of the main loop.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScheduleRun {
    /// The schedule.
    pub label: InternedScheduleLabel,
    /// Whether it is one in which the editor does its own work.
    pub is_editor: bool,
    /// When it began.
    pub start: Instant,
    /// When it ended.
    pub end: Instant,
}

/// One frame, from its start to that of the next.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FrameTimes {
    /// When it began.
    pub start: Instant,
    /// When the next began.
    pub end: Instant,
    /// The number of the thread that ran the main loop.
    pub main_thread: u32,
    /// Whether the game took part in it.
    pub has_played: bool,
    /// Whether the runs' allocations have been counted.
    pub counts_allocations: bool,
    /// The schedules of the main loop, in order.
    pub schedules: Vec<ScheduleRun>,
    /// The systems that ended in it, in that order. The renderer's may have begun before it.
    pub runs: Vec<SystemRun>,
}

static THREADS: Mutex<Vec<String>> = Mutex::new(Vec::new());

thread_local! {
    static THREAD: u32 = {
        let mut names = lock(&THREADS);
        names.push(thread::current().name().unwrap_or_default().to_owned());
        names.len() as u32 - 1
    };
}

/// The name of the thread with this number, which may be empty.
pub fn thread_name(number: u32) -> String {
    (lock(&THREADS).get(number as usize).cloned()).unwrap_or_default()
}

#[derive(Default)]
pub(super) struct Timing {
    is_asked: AtomicBool,
    is_on: AtomicBool,
    current: Mutex<Option<FrameTimes>>,
    finished: Mutex<Vec<FrameTimes>>,
}

impl Timing {
    pub fn ask(&self) {
        self.is_asked.store(true, Relaxed);
    }

    pub fn take_frames(&self) -> Vec<FrameTimes> {
        mem::take(&mut lock(&self.finished))
    }

    /// Ends the frame that was being timed, and begins one if that has been asked for.
    pub fn turn_frame(&self, has_played: impl FnOnce() -> bool) {
        let is_on = self.is_asked.swap(false, Relaxed);
        if !self.is_on.swap(is_on, Relaxed) && !is_on {
            return;
        }
        let (now, mut current) = (Instant::now(), lock(&self.current));
        let last = current.take();
        let counts_allocations = match &last {
            Some(last) if is_on => last.counts_allocations,
            _ => allocations::switch(is_on),
        };
        *current = is_on.then(|| FrameTimes {
            start: now,
            end: now,
            main_thread: THREAD.with(|it| *it),
            has_played: false,
            counts_allocations,
            schedules: Vec::new(),
            runs: Vec::with_capacity(last.as_ref().map_or(0, |it| it.runs.len())),
        });
        let mut finished = lock(&self.finished);
        if let Some(last) = last.filter(|_| finished.len() < MOST_WAITING_FRAMES) {
            let has_played = has_played();
            finished.push(FrameTimes {
                end: now,
                has_played,
                ..last
            });
        }
    }

    #[inline]
    pub fn measure<R>(&self, system: &Arc<SystemInfo>, run: impl FnOnce() -> R) -> R {
        match self.is_on.load(Relaxed) {
            true => self.time(system, run),
            false => run(),
        }
    }

    #[inline(never)]
    fn time<R>(&self, system: &Arc<SystemInfo>, run: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let (result, allocations) = allocations::count(run);
        let run = SystemRun {
            end: Instant::now(),
            system: system.clone(),
            thread: THREAD.with(|it| *it),
            start,
            allocations,
        };
        if let Some(frame) = &mut *lock(&self.current) {
            frame.runs.push(run);
        }
        result
    }

    pub fn measure_schedule(
        &self,
        label: InternedScheduleLabel,
        is_editor: bool,
        run: impl FnOnce(),
    ) {
        let start = self.is_on.load(Relaxed).then(Instant::now);
        run();
        if let Some(start) = start
            && let Some(frame) = &mut *lock(&self.current)
        {
            let end = Instant::now();
            frame.schedules.push(ScheduleRun {
                label,
                is_editor,
                start,
                end,
            });
        }
    }
}
