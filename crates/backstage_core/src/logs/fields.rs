//! Reads a line's fields once, for the console and for the game's own subscriber.
//!
//! Formatting a value twice is not harmless: `itertools::Format`, for one, panics.

use std::{error::Error, fmt};

use tracing_core::{
    Dispatch, Event, Field,
    field::{self, DisplayValue, Value, Visit},
};

use super::{LogLine, deliver};

/// They have a panel of their own.
const NOTICES: &str = "backstage_core::notices";
/// The most that `tracing` has promised to take.
const MOST_FIELDS: usize = 32;

/// Each field with its text, and with a value that a subscriber cannot tell from the original.
#[derive(Default)]
pub(super) struct Fields {
    all: Vec<(Field, String, Option<Box<dyn Value>>)>,
}

impl Fields {
    pub fn of(event: &Event) -> Self {
        let mut fields = Self::default();
        event.record(&mut fields);
        fields
    }

    fn add(&mut self, field: &Field, value: impl Value + ToString + 'static) {
        (self.all).push((field.clone(), value.to_string(), Some(Box::new(value))));
    }

    pub fn pass_on(&self, event: &Event, next: &Dispatch) {
        let is_whole = self.all.len() <= MOST_FIELDS && self.all.iter().all(|it| it.2.is_some());
        let Some(first) = self.all.first().filter(|_| is_whole) else {
            return next.event(event);
        };
        let values: [_; MOST_FIELDS] = std::array::from_fn(|index| {
            (self.all.get(index)).map_or((&first.0, None), |it| (&it.0, it.2.as_deref()))
        });
        let (metadata, values) = (
            event.metadata(),
            event.metadata().fields().value_set(&values),
        );
        next.event(&match event.is_contextual() {
            true => Event::new(metadata, &values),
            false => Event::new_child_of(event.parent().cloned(), metadata, &values),
        });
    }

    pub fn copy(self, event: &Event) {
        let metadata = event.metadata();
        if metadata.target() == NOTICES {
            return;
        }
        let mut line = LogLine::new(*metadata.level(), metadata.target(), "");
        let (mut file, mut number) = (metadata.file().map(String::from), metadata.line());
        for (field, text, _) in self.all {
            // A line from the `log` crate says in fields where it came from.
            match field.name() {
                "message" => line.message = text,
                "log.target" => line.target = text,
                "log.file" => file = Some(text),
                "log.line" => number = text.parse().ok(),
                "log.module_path" => {}
                name => line.fields.push((name, text)),
            }
        }
        line.source = file.zip(number);
        deliver(line);
    }
}

macro_rules! record_as_they_are {
    ($($method:ident $kind:ty,)*) => {$(
        fn $method(&mut self, field: &Field, value: $kind) {
            self.add(field, value);
        }
    )*};
}

impl Visit for Fields {
    record_as_they_are! {
        record_bool bool, record_f64 f64, record_i64 i64, record_u64 u64,
        record_i128 i128, record_u128 u128,
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.add(field, value.to_owned());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let mut text = String::new();
        // A `Debug` that fails has said what it could.
        let _ = fmt::write(&mut text, format_args!("{value:?}"));
        let value: DisplayValue<String> = field::display(text.clone());
        self.all.push((field.clone(), text, Some(Box::new(value))));
    }

    fn record_error(&mut self, field: &Field, value: &(dyn Error + 'static)) {
        self.all.push((field.clone(), value.to_string(), None));
    }
}

#[cfg(test)]
mod tests {
    use std::{
        cell::Cell,
        sync::{Arc, Mutex},
    };

    use bevy::{
        log::{
            tracing::subscriber::with_default,
            tracing_subscriber::{Layer, Registry, layer::Context, prelude::*},
        },
        prelude::{info_span, warn},
    };

    use super::*;
    use crate::logs::{Log, LogFilter, LogView, join_thread};

    struct Terminal(Arc<Mutex<Vec<String>>>);

    impl Layer<Registry> for Terminal {
        fn on_event(&self, event: &Event, context: Context<Registry>) {
            let mut lines = self.0.lock().unwrap();
            lines.extend(context.event_span(event).map(|it| it.name().to_owned()));
            event.record(&mut |name: &Field, it: &dyn fmt::Debug| {
                lines.push(format!("{name}={it:?}"))
            });
        }
    }

    struct Counting(Cell<u32>);

    impl fmt::Display for Counting {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "take {}", self.0.replace(self.0.get() + 1))
        }
    }

    #[test]
    fn the_games_subscriber_gets_each_line_as_it_was_and_formatted_once() {
        let (log, printed, counting) = (Log::default(), Arc::default(), Counting(Cell::new(1)));
        with_default(
            Registry::default().with(Terminal(Arc::clone(&printed))),
            || {
                join_thread();
                let _span = info_span!("level").entered();
                (log.speaker("test")).speak(|| warn!(lives = 3, who = "me", "{counting}"));
            },
        );
        assert_eq!(
            *printed.lock().unwrap(),
            ["level", "message=take 1", "lives=3", "who=\"me\""]
        );
        let mut view = LogView::default();
        view.refresh(&log, &LogFilter::default());
        let line = &view.entries(&log, 0..1)[0].line;
        assert_eq!(
            (&*line.message, line.system, counting.0.get()),
            ("take 1", Some("test"), 2)
        );
    }
}
