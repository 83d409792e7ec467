//! The entries that pass a filter, in order. Each line is looked at once.

use std::ops::Range;

use super::{Lines, Log, LogEntry, LogLine, list::List};

/// Which lines of the log to list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogFilter {
    /// Whether each of the [`LEVELS`](super::LEVELS) is listed.
    pub levels: [bool; 5],
    /// Words that the message or a field must have, in any case. A word after `-` must be absent.
    pub text: String,
    /// Words of which the target must have one, in any case. A word after `-` must be absent.
    pub target: String,
    /// Whether equal lines are listed once, with a count.
    pub collapses: bool,
}

impl Default for LogFilter {
    fn default() -> Self {
        Self {
            levels: [true; 5],
            text: String::new(),
            target: String::new(),
            collapses: true,
        }
    }
}

impl LogFilter {
    fn list<'a>(&self, lines: &'a Lines) -> &'a List {
        match self.collapses {
            true => &lines.collapsed,
            false => &lines.every,
        }
    }

    fn test(&self) -> impl Fn(&LogLine) -> bool {
        let words = |text: &str| -> (Vec<_>, Vec<_>) {
            let all = text.split_whitespace().map(str::to_lowercase);
            all.partition(|it| it.len() == 1 || !it.starts_with('-'))
        };
        let (text, target) = (words(&self.text), words(&self.target));
        let lacks = |text: &str, words: &[String]| words.iter().all(|it| !text.contains(&it[1..]));
        move |line| {
            let has_text = || {
                let mut all = line.message.to_lowercase();
                for (name, value) in &line.fields {
                    all += &format!(" {name}={value}").to_lowercase();
                }
                text.0.iter().all(|it| all.contains(it)) && lacks(&all, &text.1)
            };
            let has_target = || {
                let name = line.target.to_lowercase();
                (target.0.is_empty() || target.0.iter().any(|it| name.contains(it)))
                    && lacks(&name, &target.1)
            };
            let is_open = |words: &(Vec<_>, Vec<_>)| words.0.is_empty() && words.1.is_empty();
            (is_open(&target) || has_target()) && (is_open(&text) || has_text())
        }
    }
}

/// The rows that a filter leaves of a [`Log`], the oldest first.
#[derive(Debug, Default)]
pub struct LogView {
    filter: LogFilter,
    /// Each row's level and its place in that level's ring.
    rows: Vec<(usize, u64)>,
    /// The places of each ring that have been looked at.
    seen: [Range<u64>; 5],
}

impl LogView {
    /// Catches up with the log. Returns how many rows have left the list.
    pub fn refresh(&mut self, log: &Log, filter: &LogFilter) -> usize {
        if self.filter != *filter {
            let filter = filter.clone();
            *self = Self {
                filter,
                ..Self::default()
            };
        }
        let (lines, passes) = (log.lines(), filter.test());
        let rings = &filter.list(&lines).rings;
        let before = self.rows.len();
        if (rings.iter().zip(&self.seen)).any(|(it, seen)| it.places().start > seen.start) {
            (self.rows).retain(|(level, place)| *place >= rings[*level].places().start);
        }
        let (left, mut new) = (before - self.rows.len(), Vec::new());
        for (level, ring) in rings.iter().enumerate() {
            let seen = std::mem::replace(&mut self.seen[level], ring.places());
            let unseen = seen.end.max(ring.places().start)..ring.places().end;
            let entries = unseen.filter_map(|place| Some((place, ring.get(place)?)));
            let listed = entries.filter(|(_, it)| filter.levels[level] && passes(&it.line));
            new.extend(listed.map(|(place, it)| (it.number, level, place)));
        }
        new.sort_unstable();
        (self.rows).extend(new.into_iter().map(|(_, level, place)| (level, place)));
        left
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The entries of some rows, less any that the log has dropped meanwhile.
    pub fn entries(&self, log: &Log, rows: Range<usize>) -> Vec<LogEntry> {
        let lines = log.lines();
        let rings = &self.filter.list(&lines).rings;
        (self.rows.iter().take(rows.end).skip(rows.start))
            .filter_map(|(level, place)| rings[*level].get(*place).cloned())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use bevy::log::Level;

    use super::*;

    fn listed(view: &mut LogView, log: &Log, filter: &LogFilter) -> Vec<(String, u64)> {
        view.refresh(log, filter);
        let entries = view.entries(log, 0..view.len()).into_iter();
        entries
            .map(|it| (it.line.message.clone(), it.count))
            .collect()
    }

    #[test]
    fn filters_and_repeats() {
        let (log, mut view, mut filter) =
            (Log::default(), LogView::default(), LogFilter::default());
        for (level, target, message) in [
            (Level::INFO, "jam::ball", "Bounce"),
            (Level::WARN, "wgpu", "slow"),
            (Level::INFO, "jam::ball", "Bounce"),
            (Level::ERROR, "jam::wall", "no bounce"),
        ] {
            log.push(LogLine::new(level, target, message));
        }
        let mut rows = |filter: &LogFilter| {
            let all = listed(&mut view, &log, filter).into_iter();
            all.map(|(text, count)| format!("{count} {text}"))
                .collect::<Vec<_>>()
        };
        assert_eq!(rows(&filter), ["2 Bounce", "1 slow", "1 no bounce"]);
        filter.text = "BOUNCE -no".into();
        assert_eq!(rows(&filter), ["2 Bounce"]);
        (filter.text, filter.target) = (String::new(), "wgpu wall".into());
        assert_eq!(rows(&filter), ["1 slow", "1 no bounce"]);
        (filter.target, filter.collapses, filter.levels[0]) = ("-wgpu".into(), false, false);
        assert_eq!(rows(&filter), ["1 Bounce", "1 Bounce"]);
        assert_eq!(log.counts(), [1, 1, 2, 0, 0]);
        log.clear();
        assert_eq!(rows(&filter), [""; 0]);
    }

    #[test]
    fn a_flood_stays_within_bounds_and_pushes_out_only_its_own_level() {
        let (log, mut view, filter) = (Log::default(), LogView::default(), LogFilter::default());
        log.push(LogLine::new(Level::ERROR, "jam", "early"));
        for index in 0..30_000 {
            let padding = "é".repeat(if index % 100 == 0 { 50_000 } else { 0 });
            log.push(LogLine::new(
                Level::INFO,
                "jam",
                format!("{index}{padding}"),
            ));
            if index % 1000 == 0 {
                view.refresh(&log, &filter);
            }
        }
        let rows = listed(&mut view, &log, &filter);
        assert_eq!((&*rows[0].0, &*rows[rows.len() - 1].0), ("early", "29999"));
        assert!(rows.len() <= 5_001 && log.bytes() < 5 << 20);
        assert_eq!(log.counts()[2], 30_000);
    }
}
