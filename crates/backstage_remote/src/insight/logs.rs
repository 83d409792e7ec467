//! The log as JSON. None of this needs the main thread.

use std::sync::Arc;

use backstage_core::logs::{Log, LogEntry, LogFilter, LogLine, LogView};
use backstage_protocol::params::Logs;
use backstage_ui::widgets::shorten;
use serde_json::{Map, Value, json};

use crate::values::rounded;

/// On each side of the line that an error came from.
const CODE_LINES: u32 = 5;
const MOST_CHARACTERS: usize = 4_000;

/// The latest entries, oldest first.
fn tail(log: &Log, filter: &LogFilter, count: usize) -> Vec<LogEntry> {
    let mut view = LogView::default();
    view.refresh(log, filter);
    view.entries(log, view.len().saturating_sub(count)..view.len())
}

pub(crate) fn last_error(log: &Log) -> Option<Arc<LogLine>> {
    let mut filter = LogFilter::default();
    (filter.levels, filter.collapses) = ([true, false, false, false, false], false);
    tail(log, &filter, 1).pop().map(|it| it.line)
}

fn describe(line: &LogLine) -> Value {
    let fields = line
        .fields
        .iter()
        .map(|(name, it)| ((*name).to_owned(), shorten(it, MOST_CHARACTERS).into()));
    let mut json = json!({
        "level": line.level.as_str().to_lowercase(),
        "target": line.target,
        "message": shorten(&line.message, MOST_CHARACTERS),
        "fields": (!line.fields.is_empty()).then(|| fields.collect::<Map<_, _>>()),
        "source": line.source.as_ref().map(|(file, number)| format!("{file}:{number}")),
        "system": line.system,
        "backtrace": line.trace.as_ref().map(|it| shorten(&it.to_string(), MOST_CHARACTERS)),
    });
    json.as_object_mut()
        .into_iter()
        .for_each(|it| it.retain(|_, it| !it.is_null()));
    json
}

/// With the code around it.
pub(crate) fn describe_error(line: &LogLine) -> Value {
    let mut json = describe(line);
    let code = line.code(CODE_LINES).into_iter();
    json["code"] = code
        .map(|(number, text)| format!("{number}: {}", shorten(&text, 300)))
        .collect();
    json
}

pub(crate) fn read(log: &Log, params: &Logs) -> Value {
    let mut filter = LogFilter::default();
    filter.levels = std::array::from_fn(|rank| params.level.is_none_or(|it| rank <= it as usize));
    filter.text = params.text.clone().unwrap_or_default();
    filter.target = params.target.clone().unwrap_or_default();
    // A repeat would keep the number of its first time.
    filter.collapses = params.after.is_none();
    let latest = log.last_number();
    let entries = tail(log, &filter, params.limit.unwrap_or(50)).into_iter();
    let lines = entries
        .filter(|it| params.after.is_none_or(|after| it.number > after))
        .map(|entry| {
            let mut json = describe(&entry.line);
            (json["seconds"], json["count"]) =
                (rounded(entry.time.as_secs_f64()).into(), entry.count.into());
            json
        });
    json!({ "lines": lines.collect::<Vec<_>>(), "latest": latest })
}
