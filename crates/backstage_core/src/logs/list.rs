//! A ring of entries for each level.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use super::{LogEntry, LogLine};

const MOST_LINES: usize = 5_000;
const MOST_BYTES: usize = 2 << 20;
const MOST_MESSAGE_BYTES: usize = 16 << 10;
const MOST_FIELD_BYTES: usize = 1 << 10;
const TRACE_BYTES: usize = 32 << 10;

#[derive(Default)]
pub(super) struct Ring {
    entries: VecDeque<LogEntry>,
    /// The place of the first entry. A place is never used again.
    first: u64,
    bytes: usize,
}

impl Ring {
    pub fn places(&self) -> std::ops::Range<u64> {
        self.first..self.first + self.entries.len() as u64
    }

    pub fn get(&self, place: u64) -> Option<&LogEntry> {
        self.entries.get(place.checked_sub(self.first)? as usize)
    }
}

pub(super) struct List {
    pub rings: [Ring; 5],
    /// Where each line is, if repeats are collapsed.
    places: Option<HashMap<Arc<LogLine>, u64>>,
}

fn bytes_of(line: &LogLine) -> usize {
    let fields = line.fields.iter().map(|it| size_of_val(it) + it.1.len());
    size_of::<LogEntry>()
        + size_of::<LogLine>()
        + line.target.len()
        + line.message.len()
        + line.source.as_ref().map_or(0, |it| it.0.len())
        + line.trace.as_ref().map_or(0, |_| TRACE_BYTES)
        + fields.sum::<usize>()
}

pub(super) fn trimmed(mut line: LogLine) -> LogLine {
    let fields = line
        .fields
        .iter_mut()
        .map(|it| (&mut it.1, MOST_FIELD_BYTES));
    for (text, most) in fields.chain([(&mut line.message, MOST_MESSAGE_BYTES)]) {
        if text.len() > most {
            text.truncate(text.floor_char_boundary(most));
            text.push('…');
        }
        text.shrink_to(text.len() + 32);
    }
    line
}

impl List {
    pub fn new(collapses: bool) -> Self {
        Self {
            rings: Default::default(),
            places: collapses.then(HashMap::new),
        }
    }

    /// Returns the line that it holds for the entry, which is an earlier one for a repeat.
    pub fn push(&mut self, entry: LogEntry) -> Arc<LogLine> {
        let (ring, line) = (&mut self.rings[entry.line.rank()], entry.line.clone());
        if let Some(places) = &mut self.places {
            let end = ring.places().end;
            let place = *places.entry(line.clone()).or_insert(end);
            if let Some(earlier) = ring.entries.get_mut((place - ring.first) as usize) {
                (earlier.count, earlier.time) = (earlier.count + 1, entry.time);
                if earlier.line.system != line.system {
                    earlier.line = line;
                }
                return earlier.line.clone();
            }
        }
        ring.bytes += bytes_of(&line);
        ring.entries.push_back(entry);
        while (ring.entries.len() > MOST_LINES || ring.bytes > MOST_BYTES)
            && let Some(oldest) = ring.entries.pop_front()
        {
            ring.first += 1;
            ring.bytes -= bytes_of(&oldest.line);
            if let Some(places) = &mut self.places {
                places.remove(&oldest.line);
            }
        }
        line
    }

    pub fn clear(&mut self) {
        for ring in &mut self.rings {
            let first = ring.places().end;
            *ring = Ring {
                first,
                ..Ring::default()
            };
        }
        self.places.iter_mut().for_each(HashMap::clear);
    }

    pub fn bytes(&self) -> usize {
        self.rings.iter().map(|it| it.bytes).sum()
    }
}
