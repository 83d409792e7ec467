//! Going through the three versions together, and writing the merged one.

use std::collections::HashMap;

use super::{
    disputes::Disputes,
    file::File,
    order::merge_order,
    output::Output,
    pick,
    place::Place,
    rows::Rows,
    syntax::{Entry, Group, has_no_comment_beyond, same_meaning},
    tree::Tree,
    trivia::merge_gap,
};
use crate::ValueKind;

/// The merged text, and a sentence for each conflict that is not among the `disputes`.
pub(super) fn write(files: &[File; 3], disputes: &Disputes, rows: &Rows) -> (Output, Vec<String>) {
    let mut walk = Walk {
        files,
        disputes,
        rows,
        output: Output::default(),
        path: Vec::new(),
        conflicts: Vec::new(),
    };
    walk.gap(files.each_ref().map(|it| it.before));
    walk.group(Place::File, files.each_ref().map(|it| it.root.as_ref()));
    walk.gap(files.each_ref().map(|it| it.after));
    (walk.output, walk.conflicts)
}

struct Walk<'w> {
    files: &'w [File<'w>; 3],
    disputes: &'w Disputes,
    rows: &'w Rows,
    output: Output,
    /// The keys that lead to the present value, without positions.
    path: Vec<String>,
    conflicts: Vec<String>,
}

/// One key's entry in base, ours and theirs.
type Entries<'e> = [Option<&'e Entry<'e>>; 3];

enum Fate<'e> {
    Merge(Entries<'e>),
    /// Between markers, as each side has it or lacks it.
    Conflict([Option<&'e Entry<'e>>; 2]),
}

impl Walk<'_> {
    fn group(&mut self, place: Place, groups: [Option<&Group>; 3]) {
        let keys = groups.map(|it| it.map(Group::keys).unwrap_or_default());
        let is_map = groups.iter().flatten().all(|it| it.kind == ValueKind::Map);
        let files = self.files;
        let mut order = match place {
            Place::Records => Tree::merged(files, self.disputes, 0).order(files),
            _ => merge_order([&keys[0], &keys[1], &keys[2]]),
        };
        if (is_map || place == Place::Set) && keys.iter().all(|it| it.is_sorted()) {
            order.sort_unstable();
        }
        let indices: [HashMap<&str, &Entry>; 3] = groups.map(|group| {
            let entries = group.into_iter().flat_map(|it| &it.entries);
            entries.map(|it| (&*it.key, it)).collect()
        });
        let fates: Vec<_> = (order.into_iter())
            .filter_map(|key| {
                let entries = indices.each_ref().map(|it| it.get(key).copied());
                Some((key, self.fate(place, key, entries)?))
            })
            .collect();
        let commas = groups.map(|it| Some(it?.entries.last()?.has_comma));
        let ends_in_comma = pick(commas).flatten().or(commas[1]).or(commas[2]) == Some(true);

        self.gap(parts(groups, |it| it.open));
        self.end_line(parts(groups, |it| it.after_open));
        for (position, (key, fate)) in fates.iter().enumerate() {
            let comma = if position + 1 < fates.len() || ends_in_comma {
                ","
            } else {
                ""
            };
            match *fate {
                Fate::Conflict(entries) => self.entry_conflict(entries, comma),
                Fate::Merge(entries) => {
                    // On one line, the first entry has no space before it, and the others have one.
                    let was_first =
                        |side: usize| entries[side].map(|_| keys[side].first() == Some(key));
                    let was = |first| (1..3).any(|side| was_first(side) == Some(first));
                    let mut leads = parts(entries, |it| it.lead);
                    match pick(leads) {
                        Some("") if position > 0 && was(true) => leads = [" "; 3],
                        Some(" ") if position == 0 && was(false) => leads = [""; 3],
                        _ => {}
                    }
                    self.gap(leads);
                    self.entry(place, key, entries, comma);
                }
            }
        }
        self.gap(parts(groups, |it| it.before_close));
        self.output.push(parts(groups, |it| it.close)[1]);
    }

    /// What becomes of an entry: nothing, if it is deleted.
    fn fate<'e>(&mut self, place: Place, key: &str, entries: Entries<'e>) -> Option<Fate<'e>> {
        let [base, ours, theirs] = entries;
        let kept = ours.or(theirs)?;
        let alone = Fate::Merge([None, Some(kept), Some(kept)]);
        match place {
            Place::Records if self.disputes.has_record(key) => {
                return Some(Fate::Conflict([ours, theirs]));
            }
            Place::Record if self.disputes.has_field(&self.path[1], key) => {
                return Some(Fate::Conflict([ours, theirs]));
            }
            Place::Table(table) => {
                if let Some(keep) = self.rows.verdict(table, key) {
                    return keep.then_some(alone);
                }
            }
            _ => {}
        }
        if ours.is_some() && theirs.is_some() {
            return Some(Fate::Merge(entries));
        }
        let Some(base) = base else {
            return Some(alone);
        };

        let inner = place.child(key);
        let is_needed = match inner {
            Place::Table(table) => self.rows.keeps_any_of(table),
            Place::Records => !self.disputes.is_empty(),
            _ => false,
        };
        if kept.is_untouched(base) && !is_needed {
            return None;
        }
        let values = entries.map(|it| Some(it?.value));
        if inner == Place::Records || inner.is_collection() && inner.split(values).is_some() {
            return Some(Fate::Merge(entries));
        }
        self.path.push(key.to_owned());
        self.report(match ours {
            None => "ours removed it, and theirs changed it",
            Some(_) => "theirs removed it, and ours changed it",
        });
        self.path.pop();
        Some(Fate::Conflict([ours, theirs]))
    }

    fn entry(&mut self, place: Place, key: &str, entries: Entries, comma: &str) {
        let labels = parts(entries, |it| it.label);
        let is_named = place == Place::Records || !labels[1].is_empty();
        self.path.extend(is_named.then(|| key.to_owned()));
        self.output.push(pick(labels).unwrap_or(labels[1]));
        self.gap(parts(entries, |it| it.colon));
        self.value(place.child(key), entries.map(|it| Some(it?.value)));
        self.gap(parts(entries, |it| it.before_comma));
        self.output.push(comma);
        self.end_line(parts(entries, |it| it.trail));
        self.path.pop_if(|_| is_named);
    }

    fn value(&mut self, place: Place, values: [Option<&str>; 3]) {
        let may_be_overruled = match place {
            Place::Records => {
                let files = self.files;
                return self.group(place, files.each_ref().map(|it| it.entities.as_ref()));
            }
            Place::Table(_) => !self.rows.is_empty(),
            Place::Record => self.disputes.has_fields(&self.path[1]),
            _ => false,
        };
        let picked = pick(values).flatten();
        if (picked.is_none() || may_be_overruled)
            && let Some(groups) = place.split(values)
        {
            return self.group(place, groups.each_ref().map(Option::as_ref));
        }
        let [base, ours, theirs] = values.map(Option::unwrap_or_default);
        // Respelling a value is no reason for a conflict, but a comment in it must not get lost.
        let yields = |side, other| {
            (same_meaning(side, other) || same_meaning(side, base))
                && has_no_comment_beyond(side, [base, other])
        };
        match picked {
            Some(value) => self.output.push(value),
            None if yields(theirs, ours) => self.output.push(ours),
            None if yields(ours, theirs) => self.output.push(theirs),
            None => {
                self.report(&format!(
                    "ours has {}, and theirs has {}",
                    excerpt(ours),
                    excerpt(theirs)
                ));
                self.output.conflict([ours, theirs], [false; 2]);
            }
        }
    }

    fn entry_conflict(&mut self, entries: [Option<&Entry>; 2], comma: &str) {
        let [ours, theirs] = entries.map(|entry| {
            let parts = entry.map(|it| {
                [
                    it.lead,
                    it.label,
                    it.colon,
                    it.value,
                    it.before_comma,
                    comma,
                    it.trail,
                ]
            });
            parts.map(|it| it.concat()).unwrap_or_default()
        });
        let in_comment = entries.map(|it| it.is_some_and(|it| it.trail.contains("//")));
        self.output.conflict([&ours, &theirs], in_comment);
    }

    fn gap(&mut self, sides: [&str; 3]) {
        match merge_gap(sides, false) {
            Some(text) => self.output.push(&text),
            None => {
                self.report("both sides changed the comments or attributes here");
                self.output.conflict([sides[1], sides[2]], [false; 2]);
            }
        }
    }

    fn end_line(&mut self, sides: [&str; 3]) {
        // There is no token in it, so this always merges.
        self.output
            .end_line(&merge_gap(sides, true).unwrap_or(sides[1].into()));
    }

    fn report(&mut self, what: &str) {
        let place = match &self.path[..] {
            [] => "the file".to_owned(),
            [list, id, fields @ ..] if list == "entities" => {
                let record = self.files[1..].iter().find_map(|it| it.get(id));
                let who = record.map(|it| it.describe()).unwrap_or_default();
                match fields {
                    [] => who,
                    [map, inner @ ..] if map == "components" && !inner.is_empty() => {
                        format!("{who}, `{}`", inner.join("."))
                    }
                    _ => format!("{who}, `{}`", fields.join(".")),
                }
            }
            fields => format!("`{}`", fields.join(".")),
        };
        self.conflicts.push(format!("{place}: {what}"));
    }
}

/// One piece of text from each version. A side that lacks it counts as having left it alone.
fn parts<'a, T>(sides: [Option<&'a T>; 3], part: impl Fn(&'a T) -> &'a str) -> [&'a str; 3] {
    let [base, ours, theirs] = sides.map(|it| it.map(&part));
    [base, ours.or(base).or(theirs), theirs.or(base).or(ours)].map(Option::unwrap_or_default)
}

fn excerpt(value: &str) -> String {
    const LENGTH: usize = 60;
    let line = value.lines().next().unwrap_or_default();
    let start: String = line.chars().take(LENGTH).collect();
    let more = if start.len() < value.len() { "..." } else { "" };
    format!("`{start}{more}`")
}
