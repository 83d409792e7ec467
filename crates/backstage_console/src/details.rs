//! Everything about the selected line.

use backstage_core::logs::LogEntry;
use backstage_ui::{theme, widgets};
use egui::{RichText, Ui};

use crate::text;

/// A line, with what takes long to find out about it.
pub(crate) struct Details {
    pub entry: LogEntry,
    code: Option<String>,
    trace: Option<String>,
}

impl Details {
    pub fn of(entry: LogEntry) -> Self {
        Self {
            code: (entry.line.code(0).pop()).map(|(_, it)| widgets::shorten(it.trim(), 300)),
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
