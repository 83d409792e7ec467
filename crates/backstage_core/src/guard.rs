//! Keeps a panic in a panel or an action from taking the editor, and unsaved work, with it.
//!
//! `World::resource_scope` puts its resource back as the stack unwinds, and a transaction that is
//! cut short rolls back. A game built with `panic = "abort"` ends as it always did.

use std::{
    any::Any,
    backtrace::{Backtrace, BacktraceStatus},
    cell::{Cell, RefCell},
    fmt,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Mutex, MutexGuard, Once, PoisonError},
};

use bevy::prelude::*;
use serde_json::Value;

use crate::action::ActionError;

/// A panic that was caught.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Panic {
    /// What it said.
    pub message: String,
    /// The file, line and column that it came from, if that is known.
    pub location: Option<String>,
    /// The calls that led to it, if they are known.
    pub trace: Option<Trace>,
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{}\nat {location}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

/// The panic that was caught last. A test that sees this resource has met a bug.
#[derive(Resource, Clone, Debug)]
pub struct LastPanic(pub Panic);

/// The calls that led to a panic. Their names are looked up when it is first shown. All are equal.
#[derive(Clone, Debug)]
pub struct Trace(Arc<Backtrace>);

impl PartialEq for Trace {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Trace {}

/// Leaves out the making of the panic, and the executor that called the system.
impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0.to_string();
        let lines: Vec<_> = text.lines().collect();
        let start = (lines.iter()).position(|it| it.contains("__rust_end_short_backtrace"));
        let is_machinery = |line: &&&str| {
            let parts = ["rust_begin_unwind", "core::panicking::", "std::panicking::"];
            line.trim_start().starts_with("at ") || parts.iter().any(|it| line.contains(it))
        };
        (lines[start.map_or(0, |it| it + 1)..]
            .iter()
            .skip_while(is_machinery))
        .take_while(|it| !it.contains("__rust_begin_short_backtrace"))
        .try_for_each(|it| writeln!(f, "{it}"))
    }
}

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
    static LATEST: RefCell<Option<Panic>> = const { RefCell::new(None) };
}

/// The latest panics of all threads, newest first. One may be caught on another thread than it
/// began on, and others may come in between.
static LATEST_OF_ALL: Mutex<Vec<Panic>> = Mutex::new(Vec::new());
const MOST_KEPT: usize = 16;

fn latest_of_all() -> MutexGuard<'static, Vec<Panic>> {
    LATEST_OF_ALL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns whether the panic before it was the same.
fn note(panic: &Panic) -> bool {
    let mut all = latest_of_all();
    let is_repeat = all.first() == Some(panic);
    all.retain(|it| it != panic);
    all.insert(0, panic.clone());
    all.truncate(MOST_KEPT);
    is_repeat
}

/// Only a hook learns where a panic came from. The hook that was there before, which may be a
/// crash reporter that ends the process, hears of every panic but those that will be caught.
fn install_hook() {
    static HOOK: Once = Once::new();
    if cfg!(panic = "abort") || HOOK.is_completed() || std::thread::panicking() {
        return;
    }
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let panic = Panic {
                message: message(info.payload()),
                location: info.location().map(ToString::to_string),
                trace: Some(Trace(Arc::new(Backtrace::force_capture()))),
            };
            let is_repeat = note(&panic);
            if !IS_GUARDED.get() {
                return earlier(info);
            }
            let _ = LATEST.try_with(|it| it.replace(Some(panic)));
            // The same one may come in every frame.
            if !is_repeat {
                eprintln!("Under the editor, code {info}");
                let trace = Backtrace::capture();
                if trace.status() == BacktraceStatus::Captured {
                    eprintln!("{trace}");
                }
            }
        }));
    });
}

fn message(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| payload.downcast_ref::<&str>().copied())
        .unwrap_or("a panic without a message")
        .to_owned()
}

/// Does some work, and returns its panic instead of passing it on.
#[inline]
pub fn catch<R>(work: impl FnOnce() -> R) -> Result<R, Panic> {
    install_hook();
    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(was_guarded);
    result.map_err(|payload| caught(&*payload))
}

#[cold]
fn caught(payload: &(dyn Any + Send)) -> Panic {
    let message = message(payload);
    let mut known = LATEST.take().into_iter().chain(latest_of_all().clone());
    known.find(|it| it.message == message).unwrap_or(Panic {
        message,
        location: None,
        trace: None,
    })
}

/// [The same](catch) for work on the world, which then also has the [`LastPanic`].
pub fn contain<R>(world: &mut World, work: impl FnOnce(&mut World) -> R) -> Result<R, Panic> {
    catch(|| work(world)).inspect_err(|panic| world.insert_resource(LastPanic(panic.clone())))
}

#[derive(Resource, Default)]
struct Running {
    is_in_action: bool,
    watchers: Vec<fn(&mut World)>,
}

/// Registers a function that runs just before and just after each action, but not around the
/// actions that this runs in turn.
pub fn around_actions(app: &mut App, watcher: fn(&mut World)) {
    let mut running = app.world_mut().get_resource_or_init::<Running>();
    running.watchers.push(watcher);
}

/// Whether this is called from within an action.
pub fn is_in_action(world: &World) -> bool {
    (world.get_resource::<Running>()).is_some_and(|it| it.is_in_action)
}

fn cross_boundary(world: &mut World, is_in_action: bool) {
    world.get_resource_or_init::<Running>().is_in_action = is_in_action;
    for index in 0..world.resource::<Running>().watchers.len() {
        world.resource::<Running>().watchers[index](world);
    }
}

/// Runs the handler of the action `id`, with a panic as one more way to fail.
pub(crate) fn run_handler(
    world: &mut World,
    id: &str,
    handler: impl FnOnce(&mut World) -> Result<Value, ActionError>,
) -> Result<Value, ActionError> {
    let is_outermost = !is_in_action(world);
    if is_outermost {
        cross_boundary(world, true);
    }
    let result = contain(world, handler);
    if is_outermost {
        cross_boundary(world, false);
    }
    result.unwrap_or_else(|panic| Err(ActionError::failed(format!("`{id}` panicked: {panic}"))))
}
