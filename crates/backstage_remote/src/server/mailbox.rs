//! Hands calls from the server's threads to the main one, and their answers back.

use std::{
    collections::VecDeque,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use backstage_protocol::codes;
use serde_json::Value;

use super::Failure;

/// A call that has not begun by then is withdrawn, so that it does not run long after its client
/// has given up.
const PATIENCE: Duration = Duration::from_secs(30);

/// Sending never waits, and is harmless if the client has gone.
pub(crate) type Reply = mpsc::Sender<Result<Value, Failure>>;

pub(crate) struct Request {
    number: u64,
    /// The id of an action, or the name of a tool.
    pub name: String,
    pub params: Value,
    /// The start of those, as text.
    pub excerpt: String,
    pub reply: Reply,
}

pub(crate) struct Mailbox {
    /// None once it is closed.
    waiting: Mutex<Option<VecDeque<Request>>>,
    count: AtomicU64,
    wake: Box<dyn Fn() + Send + Sync>,
}

impl Mailbox {
    pub(super) fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            waiting: Some(VecDeque::new()).into(),
            count: 0.into(),
            wake: Box::new(wake),
        }
    }

    fn waiting(&self) -> MutexGuard<'_, Option<VecDeque<Request>>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_empty(&self) -> bool {
        self.waiting().as_ref().is_none_or(VecDeque::is_empty)
    }

    /// The oldest request that passes.
    pub fn take(&self, passes: impl FnMut(&Request) -> bool) -> Option<Request> {
        let mut waiting = self.waiting();
        let index = waiting.as_ref()?.iter().position(passes)?;
        waiting.as_mut()?.remove(index)
    }

    pub(super) fn close(&self) {
        *self.waiting() = None;
    }

    /// Waits for the answer.
    pub(super) fn call(&self, name: String, params: Value) -> Result<Value, Failure> {
        let ((reply, answer), number) = (mpsc::channel(), self.count.fetch_add(1, Relaxed));
        let request = Request {
            excerpt: backstage_ui::widgets::shorten(&params.to_string(), 2_000),
            number,
            name,
            params,
            reply,
        };
        match self.waiting().as_mut() {
            Some(waiting) => waiting.push_back(request),
            None => drop(request),
        }
        (self.wake)();
        let answer = match answer.recv_timeout(PATIENCE) {
            Err(RecvTimeoutError::Timeout) if self.take(|it| it.number == number).is_some() => {
                let message = "the game has not got to the call in 30 s, so it was withdrawn. The game is held up, or busy with an earlier call";
                return Err(Failure::new(codes::UNAVAILABLE, message));
            }
            Err(_) => answer.recv().ok(),
            Ok(answer) => Some(answer),
        };
        let message = "remote control was switched off, or the game has ended";
        answer.unwrap_or_else(|| Err(Failure::new(codes::UNAVAILABLE, message)))
    }
}
