//! A line of the log as text, for rows and for the clipboard.

use std::{fmt::Write, time::Duration};

use backstage_core::logs::{LogEntry, LogLine};

/// Minutes and seconds since the launch.
pub(crate) fn clock(time: Duration) -> String {
    let seconds = time.as_secs();
    format!(
        "{:02}:{:02}.{:03}",
        seconds / 60,
        seconds % 60,
        time.subsec_millis()
    )
}

pub(crate) fn fields(line: &LogLine) -> String {
    line.fields
        .iter()
        .map(|(name, value)| format!(" {name}={value}"))
        .collect()
}

pub(crate) fn summary(entry: &LogEntry) -> String {
    let LogLine {
        level,
        target,
        message,
        ..
    } = &*entry.line;
    let text = format!(
        "{} {level} {target}: {message}{}",
        clock(entry.time),
        fields(&entry.line)
    );
    match entry.count {
        1 => text,
        count => format!("{text} (×{count})"),
    }
}

/// With where it came from, and how.
pub(crate) fn whole(entry: &LogEntry) -> String {
    let mut text = summary(entry);
    if let Some((file, number)) = &entry.line.source {
        let _ = write!(text, "\nat {file}:{number}");
    }
    if let Some(trace) = &entry.line.trace {
        let _ = write!(text, "\n{trace}");
    }
    text
}
