//! The game's log, kept within bounds for the console.
//!
//! No layer can join Bevy's subscriber once it is set. So each of Bevy's threads gets a subscriber
//! of its own, which copies every line and passes it on. [`log_layer`] is the other way in.

mod fields;
mod forward;
mod list;
mod source;
mod threads;
mod view;

use std::{
    cell::Cell,
    hash::{Hash, Hasher},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, RwLock, Weak,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use bevy::{log::Level, prelude::*};

pub use forward::{join_thread, log_layer};
use list::List;
pub use source::locate_source;
pub use view::{LogFilter, LogView};

use crate::guard::Trace;

/// The levels, the gravest first. Arrays with an item for each level have this order.
pub const LEVELS: [Level; 5] = [
    Level::ERROR,
    Level::WARN,
    Level::INFO,
    Level::DEBUG,
    Level::TRACE,
];

/// What was logged. Two are equal, and count as a repeat, whatever their system and trace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogLine {
    /// How grave it is.
    pub level: Level,
    /// The module that it came from, unless it names another target.
    pub target: String,
    /// Its text.
    pub message: String,
    /// The names and values of its other fields.
    pub fields: Vec<(&'static str, String)>,
    /// The source file and line.
    pub source: Option<(String, u32)>,
    /// The full name of the system that was running, if that is known.
    pub system: Option<&'static str>,
    /// For a panic, the calls that led to it.
    pub trace: Option<Trace>,
}

impl LogLine {
    /// A line with nothing but a text.
    pub fn new(level: Level, target: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            level,
            target: target.into(),
            message: message.into(),
            fields: Vec::new(),
            source: None,
            system: None,
            trace: None,
        }
    }

    fn key(&self) -> impl Eq + Hash {
        (
            self.level,
            &self.target,
            &self.message,
            &self.fields,
            &self.source,
        )
    }

    fn rank(&self) -> usize {
        LEVELS.iter().position(|it| *it == self.level).unwrap_or(0)
    }
}

impl PartialEq for LogLine {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for LogLine {}

impl Hash for LogLine {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key().hash(hasher);
    }
}

/// A line in the log, with its repeats if they are collapsed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogEntry {
    /// What it said.
    pub line: Arc<LogLine>,
    /// How long after the launch it was last logged.
    pub time: Duration,
    /// How often it was logged.
    pub count: u64,
    /// Greater for later entries, and different for each.
    pub number: u64,
}

/// The latest lines of each level, so that no flood of one level pushes out another.
///
/// A clone is cheap, and is the same log.
#[derive(Resource, Clone)]
pub struct Log(Arc<Shared>);

struct Shared {
    id: u64,
    began: Instant,
    lines: Mutex<Lines>,
}

struct Lines {
    every: List,
    collapsed: List,
    counts: [u64; 5],
    next_number: u64,
    errors_ever: u64,
}

/// A process has one app, but a test binary has many.
static LOGS: RwLock<Vec<Weak<Shared>>> = RwLock::new(Vec::new());

/// Whose code a thread is running.
#[derive(Clone, Copy, Debug)]
pub struct Speaker {
    log: u64,
    system: Option<&'static str>,
}

thread_local! {
    static SPEAKER: Cell<Option<Speaker>> = const { Cell::new(None) };
}

impl Speaker {
    /// Puts down to this speaker what the thread logs during `work`, which must not unwind.
    #[inline]
    pub fn speak<R>(self, work: impl FnOnce() -> R) -> R {
        let outer = SPEAKER.replace(Some(self));
        let result = work();
        SPEAKER.set(outer);
        result
    }
}

impl Default for Log {
    fn default() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let shared = Arc::new(Shared {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            began: Instant::now(),
            lines: Mutex::new(Lines {
                every: List::new(false),
                collapsed: List::new(true),
                counts: [0; 5],
                next_number: 0,
                errors_ever: 0,
            }),
        });
        let mut logs = LOGS.write().unwrap_or_else(PoisonError::into_inner);
        logs.retain(|it| it.strong_count() > 0);
        logs.push(Arc::downgrade(&shared));
        Self(shared)
    }
}

impl Log {
    /// Nothing may be logged while this is held.
    fn lines(&self) -> MutexGuard<'_, Lines> {
        self.0.lines.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a line to this log alone, and returns it as it is kept: a very long one is cut.
    pub fn push(&self, line: LogLine) -> Arc<LogLine> {
        let entry = LogEntry {
            line: Arc::new(list::trimmed(line)),
            time: self.0.began.elapsed(),
            count: 1,
            number: 0,
        };
        let lines = &mut *self.lines();
        lines.counts[entry.line.rank()] += 1;
        lines.errors_ever += u64::from(entry.line.level == Level::ERROR);
        lines.next_number += 1;
        let number = lines.next_number;
        let line = lines.collapsed.push(LogEntry {
            number,
            ..entry.clone()
        });
        lines.every.push(LogEntry {
            line,
            number,
            ..entry
        })
    }

    /// How many lines of each level there have been since the log was cleared.
    pub fn counts(&self) -> [u64; 5] {
        self.lines().counts
    }

    /// How many errors there have been since the launch.
    pub fn errors_ever(&self) -> u64 {
        self.lines().errors_ever
    }

    /// The [number](LogEntry::number) of the latest line, or 0.
    pub fn last_number(&self) -> u64 {
        self.lines().next_number
    }

    /// An estimate of the memory that the lines take.
    pub fn bytes(&self) -> usize {
        let lines = self.lines();
        lines.every.bytes() + lines.collapsed.bytes()
    }

    /// Forgets every line.
    pub fn clear(&self) {
        let mut lines = self.lines();
        lines.every.clear();
        lines.collapsed.clear();
        lines.counts = [0; 5];
    }

    /// Stands for a system of this log's app.
    pub fn speaker(&self, system: &'static str) -> Speaker {
        let (log, system) = (self.0.id, Some(system));
        Speaker { log, system }
    }
}

/// Gives a line to the app whose code this thread runs, or else to all.
fn deliver(mut line: LogLine) {
    let speaker = SPEAKER.try_with(Cell::get).ok().flatten();
    line.system = speaker.and_then(|it| it.system);
    let logs = LOGS.read().unwrap_or_else(PoisonError::into_inner);
    let logs = logs.iter().filter_map(Weak::upgrade);
    let mut logs = logs
        .filter(|it| speaker.is_none_or(|own| own.log == it.id))
        .map(Log);
    if let Some(first) = logs.next() {
        logs.for_each(|it| _ = it.push(line.clone()));
        first.push(line);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let log = app.world_mut().get_resource_or_init::<Log>().0.id;
    SPEAKER.set(Some(Speaker { log, system: None }));
    if !forward::has_layer() {
        join_thread();
        threads::join_pools();
    }
}
