//! Short messages for the user.

use std::collections::VecDeque;

use bevy::{platform::time::Instant, prelude::*};

/// How many notices are kept while nothing shows them.
const BACKLOG: usize = 64;
/// How many different notices can be looked up afterwards.
const MOST_REMEMBERED: usize = 200;

/// How much a [`Notice`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Something worked.
    Info,
    /// Something worked, but not wholly.
    Warning,
    /// Something failed, and changed nothing.
    Error,
}

/// One message. Its first line should stand alone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// How much it matters.
    pub severity: Severity,
    /// What happened, where, and what to do about it.
    pub text: String,
}

/// A notice that has been given, once or more.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PastNotice {
    /// What it said.
    pub notice: Notice,
    /// How often.
    pub count: usize,
    /// When it was last given.
    pub time: Instant,
    /// Whether the user has looked at the list since.
    pub is_read: bool,
}

/// The notices that have not been shown yet, and those that have. Each also goes to the log.
#[derive(Resource, Debug, Default)]
pub struct Notices {
    waiting: VecDeque<Notice>,
    past: VecDeque<PastNotice>,
}

impl Notices {
    /// Says that something worked.
    pub fn info(&mut self, text: impl ToString) {
        self.push(Severity::Info, text.to_string());
    }

    /// Says that something worked only in part.
    pub fn warn(&mut self, text: impl ToString) {
        self.push(Severity::Warning, text.to_string());
    }

    /// Says that something failed.
    pub fn error(&mut self, text: impl ToString) {
        self.push(Severity::Error, text.to_string());
    }

    /// Takes the waiting notices, oldest first. They stay among the [past](Self::past) ones.
    pub fn drain(&mut self) -> impl Iterator<Item = Notice> {
        self.waiting.drain(..)
    }

    /// The notices so far, the latest last. One that was repeated is listed once.
    pub fn past(&self) -> impl DoubleEndedIterator<Item = &PastNotice> + ExactSizeIterator {
        self.past.iter()
    }

    /// Notes that the user has seen the list.
    pub fn mark_read(&mut self) {
        self.past.iter_mut().for_each(|it| it.is_read = true);
    }

    /// Forgets every notice.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    fn push(&mut self, severity: Severity, text: String) {
        match severity {
            Severity::Info => info!("{text}"),
            Severity::Warning => warn!("{text}"),
            Severity::Error => error!("{text}"),
        }
        let notice = Notice { severity, text };
        self.remember(notice.clone());
        if self.waiting.len() == BACKLOG {
            self.waiting.pop_front();
        }
        self.waiting.push_back(notice);
    }

    fn remember(&mut self, notice: Notice) {
        let same = self.past.iter().position(|it| it.notice == notice);
        let earlier = same.and_then(|it| self.past.remove(it));
        if self.past.len() == MOST_REMEMBERED {
            // A run of good news should not push an error out.
            let info = (self.past.iter()).position(|it| it.notice.severity == Severity::Info);
            self.past.remove(info.unwrap_or(0));
        }
        self.past.push_back(PastNotice {
            notice,
            count: earlier.map_or(1, |it| it.count + 1),
            time: Instant::now(),
            is_read: false,
        });
    }
}
