//! What would have ended the game pauses it instead: a panic, or an error that its handler panics on.

use std::sync::{
    Arc, Mutex, OnceLock, Weak,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use backstage_core::{
    guard::{self, LastPanic, Panic},
    logs::LogLine,
    notices::Notices,
    schedule::{EditorFrame, EditorSystems},
    sleep,
};
use bevy::{
    ecs::error::{DefaultErrorHandler, ErrorContext, ErrorHandler},
    log::Level,
    prelude::*,
};

use super::{Probes, Shared};
use crate::{freeze::lock, interrupt};

/// One frame's first faults say enough.
const MOST_WAITING: usize = 16;

/// The panic or error that last paused the game, as the log has it.
#[derive(Resource, Clone, Debug)]
#[non_exhaustive]
pub struct LastFault {
    /// Its line in the log, with the backtrace.
    pub line: Arc<LogLine>,
    /// How many times the game has been paused for one.
    pub number: u64,
}

struct Fault {
    system: Option<&'static str>,
    /// Such as "`fall` panicked".
    headline: String,
    panic: Panic,
}

#[derive(Default)]
pub(super) struct Faults {
    games_handler: OnceLock<ErrorHandler>,
    waiting: Mutex<Vec<Fault>>,
    has_any: AtomicBool,
}

impl Faults {
    fn note(&self, fault: Fault) {
        let mut waiting = lock(&self.waiting);
        if waiting.len() < MOST_WAITING {
            waiting.push(fault);
        }
        self.has_any.store(true, Relaxed);
    }

    pub fn note_panic(&self, system: Option<&'static str>, culprit: String, panic: Panic) {
        let headline = match system {
            Some(_) => format!("`{culprit}` panicked"),
            None => format!("Code in `{culprit}` panicked"),
        };
        self.note(Fault {
            system,
            headline,
            panic,
        });
    }

    /// Asks the game's own handler, which may well just log the error.
    pub fn handle(&self, error: BevyError, context: ErrorContext) {
        let name = context.name().replace("::{{closure}}", "");
        let headline = format!("The {} `{}` failed", context.kind(), ShortName(&name));
        let message = error.to_string().trim_end().to_owned();
        let handler = self.games_handler.get().copied();
        if let Err(mut panic) = guard::catch(|| handler.map(|it| it(error, context))) {
            // That would be a line of Bevy's handler.
            (panic.message, panic.location) = (message, None);
            let system = None;
            self.note(Fault {
                system,
                headline,
                panic,
            });
        }
    }
}

/// An error handler is a plain function, so each app in the process needs one of its own.
static APPS: Mutex<Vec<Weak<Shared>>> = Mutex::new(Vec::new());

macro_rules! handlers {
    ($($slot:literal)*) => {
        &[$(|error, context| handle($slot, error, context)),*]
    };
}

const HANDLERS: &[ErrorHandler] = handlers!(
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
);

fn handle(slot: usize, error: BevyError, context: ErrorContext) {
    let shared = lock(&APPS).get(slot).and_then(Weak::upgrade);
    match shared {
        // Bevy checks the parameters of a system that is switched off, too.
        Some(shared) if shared.is_off(&context.name()) => {}
        Some(shared) => shared.faults.handle(error, context),
        None => bevy::ecs::error::panic(error, context),
    }
}

impl Shared {
    fn is_off(&self, name: &str) -> bool {
        (lock(&self.systems).iter()).any(|it| it.name == name && it.is_off())
    }
}

/// Catches the errors of commands, observers and parameters, which no wrapper sees. Without a free
/// handler they unwind as far as the main loop.
pub(super) fn take_over_errors(world: &mut World, shared: &Arc<Shared>) {
    (shared.faults.games_handler).get_or_init(|| world.default_error_handler());
    let mut apps = lock(&APPS);
    apps.resize(HANDLERS.len(), Weak::new());
    if let Some(slot) = apps.iter().position(|it| it.strong_count() == 0) {
        apps[slot] = Arc::downgrade(shared);
        world.insert_resource(DefaultErrorHandler(HANDLERS[slot]));
    }
}

fn line_of(fault: &Fault) -> LogLine {
    let Panic {
        message, location, ..
    } = &fault.panic;
    let target = (fault.system).and_then(|it| Some(it.split('<').next()?.rsplit_once("::")?.0));
    let text = format!("{}: {message}", fault.headline);
    let mut line = LogLine::new(Level::ERROR, target.unwrap_or("panic"), text);
    line.source = location.as_deref().and_then(|it| {
        let (file, number) = it.rsplit_once(':')?.0.rsplit_once(':')?;
        Some((file.to_owned(), number.parse().ok()?))
    });
    (line.system, line.trace) = (fault.system, fault.panic.trace.clone());
    line
}

fn report(world: &mut World, mut told: Local<Vec<(String, Option<String>)>>) {
    let probes = world.resource::<Probes>().clone();
    if !probes.shared.faults.has_any.swap(false, Relaxed) {
        return;
    }
    let faults = std::mem::take(&mut *lock(&probes.shared.faults.waiting));
    let has_played = crate::game_runs_this_frame(world);
    // Engine systems go on while the game is frozen, and one may fail in every frame.
    if interrupt(world) || has_played || told.len() > 4 * MOST_WAITING {
        told.clear();
    }
    let mut is_first = true;
    for fault in faults {
        let line = probes.shared.log.push(line_of(&fault));
        let key = (fault.headline, fault.panic.location.clone());
        if told.contains(&key) {
            continue;
        }
        told.push(key);
        world.insert_resource(LastPanic(fault.panic));
        if std::mem::take(&mut is_first) {
            let first_line = line.message.lines().next().unwrap_or_default();
            (world.resource_mut::<Notices>()).error(format!("The game is paused. {first_line}"));
            let number = world
                .get_resource::<LastFault>()
                .map_or(1, |it| it.number + 1);
            world.insert_resource(LastFault { line, number });
        }
    }
    report_lost_schedules(world, &probes);
}

/// Bevy takes a schedule out of the world to run it, and drops it if a panic unwinds past that.
fn report_lost_schedules(world: &mut World, probes: &Probes) {
    for label in probes.labels() {
        if !world.resource::<Schedules>().contains(label) {
            lock(&probes.rosters).shift_remove(&(label, false));
            world.resource_mut::<Notices>().error(format!(
                "The panic took the systems of `{label:?}` with it. Restart the game to get them back"
            ));
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    sleep::wake_if(app, |world| {
        (world.resource::<Probes>().shared.faults.has_any).load(Relaxed)
    });
    app.add_systems(EditorFrame, report.in_set(EditorSystems::Sync));
}
