//! Copies the lines that a thread logs, and passes everything on to the game's own subscriber.

use std::{
    cell::RefCell,
    sync::{
        Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use bevy::{
    log::{
        BoxedLayer,
        tracing_subscriber::{Layer, Registry, layer::Context},
    },
    prelude::*,
};
use tracing_core::{
    Dispatch, Event, Interest, Level, LevelFilter, Metadata, Subscriber,
    dispatcher::{self, DefaultGuard},
    span::{Attributes, Current, Id, Record},
    subscriber::NoSubscriber,
};

use super::fields::Fields;

const LOOK_AGAIN: Duration = Duration::from_millis(250);

static HAS_LAYER: AtomicBool = AtomicBool::new(false);

thread_local! {
    static JOINED: RefCell<Option<DefaultGuard>> = const { RefCell::new(None) };
}

/// For `LogPlugin::custom_layer`. The console then also gets the lines from before the editor was
/// added, and those of threads that are not Bevy's. Without it, it gets all the others.
pub fn log_layer(app: &mut App) -> Option<BoxedLayer> {
    struct Copier;

    impl Layer<Registry> for Copier {
        fn on_event(&self, event: &Event, _: Context<Registry>) {
            Fields::of(event).copy(event);
        }
    }

    app.init_resource::<super::Log>();
    HAS_LAYER.store(true, Ordering::Relaxed);
    Some(Box::new(Copier))
}

pub(super) fn has_layer() -> bool {
    HAS_LAYER.load(Ordering::Relaxed)
}

/// Has the console get what the calling thread logs from now on. Returns whether that is news.
pub fn join_thread() -> bool {
    if has_layer() || JOINED.with_borrow(Option::is_some) {
        return false;
    }
    let next = default_of_thread().map_or_else(OnceLock::new, OnceLock::from);
    let forwarder = Forwarder {
        most: next
            .get()
            .map_or(LevelFilter::INFO, |_| LevelFilter::current()),
        next,
    };
    JOINED.set(Some(dispatcher::set_default(&Dispatch::new(forwarder))));
    true
}

fn default_of_thread() -> Option<Dispatch> {
    dispatcher::get_default(|it| (!it.is::<NoSubscriber>()).then(|| it.clone()))
}

/// The global subscriber, which only a thread without one of its own can see.
fn global() -> Option<Dispatch> {
    static FOUND: Mutex<(Option<Dispatch>, Option<Instant>)> = Mutex::new((None, None));
    let (found, looked) = &mut *FOUND.lock().unwrap_or_else(PoisonError::into_inner);
    if found.is_none() && looked.is_none_or(|it| it.elapsed() > LOOK_AGAIN) {
        let helper = std::thread::Builder::new().spawn(default_of_thread);
        *found = helper.ok().and_then(|it| it.join().ok()).flatten();
        *looked = Some(Instant::now());
    }
    found.clone()
}

struct Forwarder {
    /// Empty while the game has no subscriber. It may set one after adding the editor.
    next: OnceLock<Dispatch>,
    most: LevelFilter,
}

impl Forwarder {
    fn find_next(&self) -> Option<&Dispatch> {
        (self.next.get()).or_else(|| global().map(|it| self.next.get_or_init(|| it)))
    }
}

impl Subscriber for Forwarder {
    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> Interest {
        (self.next.get()).map_or(Interest::sometimes(), |it| it.register_callsite(metadata))
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.most)
    }

    fn enabled(&self, metadata: &Metadata) -> bool {
        match self.find_next() {
            Some(next) => next.enabled(metadata),
            None => metadata.is_event() && *metadata.level() <= Level::INFO,
        }
    }

    fn event(&self, event: &Event) {
        match self.next.get() {
            Some(next) if has_layer() => next.event(event),
            next => {
                let fields = Fields::of(event);
                next.inspect(|it| fields.pass_on(event, it));
                fields.copy(event);
            }
        }
    }

    fn new_span(&self, span: &Attributes) -> Id {
        (self.next.get()).map_or(Id::from_u64(1), |it| it.new_span(span))
    }

    fn record(&self, span: &Id, values: &Record) {
        self.next.get().inspect(|it| it.record(span, values));
    }

    fn record_follows_from(&self, span: &Id, follows: &Id) {
        (self.next.get()).inspect(|it| it.record_follows_from(span, follows));
    }

    fn enter(&self, span: &Id) {
        self.next.get().inspect(|it| it.enter(span));
    }

    fn exit(&self, span: &Id) {
        self.next.get().inspect(|it| it.exit(span));
    }

    fn clone_span(&self, span: &Id) -> Id {
        (self.next.get()).map_or_else(|| span.clone(), |it| it.clone_span(span))
    }

    fn try_close(&self, span: Id) -> bool {
        self.next.get().is_some_and(|it| it.try_close(span))
    }

    fn current_span(&self) -> Current {
        (self.next.get()).map_or_else(Current::none, Dispatch::current_span)
    }
}
