//! Copies the lines that a thread logs, and passes everything on to the game's own subscriber.

use std::{
    cell::RefCell,
    fmt,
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
    Dispatch, Event, Field, Interest, Level, LevelFilter, Metadata, Subscriber,
    dispatcher::{self, DefaultGuard},
    field::Visit,
    span::{Attributes, Current, Id, Record},
    subscriber::NoSubscriber,
};

use super::{LogLine, deliver};

/// They have a panel of their own.
const NOTICES: &str = "backstage_core::notices";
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
            copy(event);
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
        if !has_layer() || self.next.get().is_none() {
            copy(event);
        }
        self.next.get().inspect(|it| it.event(event));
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

fn copy(event: &Event) {
    let metadata = event.metadata();
    if metadata.target() == NOTICES {
        return;
    }
    let mut reader = Reader {
        line: LogLine::new(*metadata.level(), metadata.target(), ""),
        file: metadata.file().map(String::from),
        number: metadata.line(),
    };
    event.record(&mut reader);
    reader.line.source = reader.file.zip(reader.number);
    deliver(reader.line);
}

struct Reader {
    line: LogLine,
    file: Option<String>,
    number: Option<u32>,
}

impl Reader {
    /// A line from the `log` crate says in fields where it came from.
    fn note(&mut self, field: &Field, value: String) {
        match field.name() {
            "message" => self.line.message = value,
            "log.target" => self.line.target = value,
            "log.file" => self.file = Some(value),
            "log.line" => self.number = value.parse().ok(),
            "log.module_path" => {}
            name => self.line.fields.push((name, value)),
        }
    }
}

impl Visit for Reader {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.note(field, value.to_owned());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let mut text = String::new();
        // A `Debug` that fails has said what it could.
        let _ = fmt::write(&mut text, format_args!("{value:?}"));
        self.note(field, text);
    }
}
