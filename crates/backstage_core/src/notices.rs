//! Short messages for the user.

use std::collections::VecDeque;

use bevy::prelude::*;

/// How many notices are kept while nothing shows them.
const BACKLOG: usize = 64;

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

/// The notices that have not been shown yet. Each also goes to the log.
#[derive(Resource, Debug, Default)]
pub struct Notices(VecDeque<Notice>);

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

    /// Takes the waiting notices, oldest first.
    pub fn drain(&mut self) -> impl Iterator<Item = Notice> {
        self.0.drain(..)
    }

    fn push(&mut self, severity: Severity, text: String) {
        match severity {
            Severity::Info => info!("{text}"),
            Severity::Warning => warn!("{text}"),
            Severity::Error => error!("{text}"),
        }
        if self.0.len() == BACKLOG {
            self.0.pop_front();
        }
        self.0.push_back(Notice { severity, text });
    }
}
