//! Everything about the selected line.

use std::{
    env, fs,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use backstage_core::logs::{LogEntry, LogLine};
use backstage_ui::{theme, widgets};
use egui::{RichText, Ui};

use crate::text;

/// No source file is longer, but the path could be that of anything.
const MOST_SOURCE_BYTES: u64 = 8 << 20;

/// A line, with what takes long to find out about it.
pub(crate) struct Details {
    pub entry: LogEntry,
    code: Option<String>,
    trace: Option<String>,
}

/// The compiler names a file from the root of its workspace, which is at or above these.
fn source_line(line: &LogLine) -> Option<String> {
    let (file, number) = line.source.as_ref()?;
    let starts = [
        env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from),
        env::current_dir().ok(),
        env::current_exe().ok(),
    ];
    let mut folders = starts.iter().flatten().flat_map(|it| Path::ancestors(it));
    let path = folders.find_map(|it| Some(it.join(file)).filter(|it| it.is_file()))?;
    let mut lines = BufReader::new(fs::File::open(path).ok()?.take(MOST_SOURCE_BYTES)).lines();
    let code = lines.nth(number.checked_sub(1)? as usize)?.ok()?;
    Some(widgets::shorten(code.trim(), 300))
}

impl Details {
    pub fn of(entry: LogEntry) -> Self {
        Self {
            code: source_line(&entry.line),
            trace: entry.line.trace.as_ref().map(ToString::to_string),
            entry,
        }
    }

    pub fn show(&self, ui: &mut Ui) {
        let (line, mono) = (&*self.entry.line, |text: &str| {
            RichText::new(text).monospace()
        });
        ui.label(mono(&line.message).color(theme::colors().text_strong));
        for (name, value) in &line.fields {
            widgets::fact(ui, name, mono(value));
        }
        if let Some((file, number)) = &line.source {
            widgets::fact(ui, "Source", mono(&format!("{file}:{number}")));
        }
        if let Some(code) = &self.code {
            widgets::fact(ui, "", mono(code).color(theme::colors().prefab));
        }
        if let Some(system) = line.system {
            widgets::fact(ui, "System", system);
        }
        widgets::fact(ui, "Target", &line.target);
        widgets::fact(ui, "Time", text::clock(self.entry.time));
        if let Some(trace) = &self.trace {
            ui.label(widgets::strong("Backtrace"));
            ui.label(mono(trace));
        }
    }
}
