//! Which rows of `types` and `assets` the merged records need.
//!
//! A save drops a row with its last user, which says nothing about the users on another branch.

use std::collections::{HashMap, HashSet};

use super::{
    file::{File, references},
    output::Output,
    syntax::{Entry, Group},
};
use crate::{Reference, table::TableKind};

/// A table's field, and a key in it.
type Row = (&'static str, String);

/// The rows that are kept (`true`) or dropped, whatever the sides did to them.
#[derive(Default)]
pub(super) struct Rows(HashMap<Row, bool>);

impl Rows {
    pub fn settle(files: &[File; 3], merged: &Output) -> Self {
        let mut verdicts = HashMap::new();
        if table_rows(&files[0]).is_empty() {
            return Self(verdicts);
        }
        let [base, ours, theirs] = files.each_ref().map(Usage::of);
        let sides = 0..if merged.is_clean() { 1 } else { 2 };
        let results: Option<Vec<Usage>> = sides
            .map(|side| Some(Usage::of(&File::read(merged.resolved(side))?)))
            .collect();
        let Some(results) = results else {
            return Self(verdicts);
        };

        let goes_with_its_users = |row: &Row| {
            [&base, &ours, &theirs]
                .iter()
                .all(|it| it.uses.contains_key(row) && it.rows.get(row) == base.rows.get(row))
                && base.rows.contains_key(row)
        };
        let mut waiting = Vec::new();
        for result in &results {
            waiting.extend(result.direct.iter().cloned());
            let staying = result
                .rows
                .iter()
                .filter(|(row, _)| !goes_with_its_users(row));
            waiting.extend(staying.flat_map(|(row, text)| needs(row, text)));
        }
        let mut needed = HashSet::new();
        while let Some(row) = waiting.pop() {
            if needed.insert(row.clone()) {
                let mut texts: Vec<_> = results.iter().filter_map(|it| it.rows.get(&row)).collect();
                // It may be about to be kept.
                texts.extend(ours.rows.get(&row).xor(theirs.rows.get(&row)));
                waiting.extend(texts.into_iter().flat_map(|text| needs(&row, text)));
            }
        }

        for row in base.rows.keys() {
            let (dropper, keeper) = match [&ours, &theirs].map(|it| it.rows.contains_key(row)) {
                [false, true] => (&ours, &theirs),
                [true, false] => (&theirs, &ours),
                _ => {
                    if goes_with_its_users(row) && !needed.contains(row) {
                        verdicts.insert(row.clone(), false);
                    }
                    continue;
                }
            };
            // A row that was taken out from under its users was meant to go.
            let on_purpose =
                dropper.uses.contains_key(row) && keeper.uses.get(row) <= base.uses.get(row);
            if needed.contains(row) && !on_purpose {
                verdicts.insert(row.clone(), true);
            }
        }
        Self(verdicts)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn keeps_any_of(&self, table: TableKind) -> bool {
        (self.0.iter()).any(|((field, _), kept)| *kept && *field == table.field())
    }

    pub fn verdict(&self, table: TableKind, key: &str) -> Option<bool> {
        self.0.get(&(table.field(), key.to_owned())).copied()
    }
}

struct Usage<'a> {
    rows: HashMap<Row, &'a str>,
    /// What records and resources name.
    direct: HashSet<Row>,
    /// How often each is named, by them or by the assets that they lead to.
    uses: HashMap<Row, usize>,
}

impl<'a> Usage<'a> {
    fn of(file: &File<'a>) -> Self {
        let mut waiting = Vec::new();
        for field in file.fields() {
            if !matches!(&*field.key, "types" | "assets" | "entities") {
                named_by(field, &mut waiting);
            }
        }
        for fields in (file.records.iter()).filter_map(|it| Group::parse(it.entry.value)) {
            for field in &fields.entries {
                named_by(field, &mut waiting);
            }
        }
        let (rows, mut uses) = (table_rows(file), HashMap::new());
        let direct = waiting.iter().cloned().collect();
        while let Some(row) = waiting.pop() {
            if let Some(text) = rows.get(&row).filter(|_| !uses.contains_key(&row)) {
                waiting.extend(needs(&row, text));
            }
            *uses.entry(row).or_insert(0) += 1;
        }
        Self { rows, direct, uses }
    }
}

fn table_rows<'a>(file: &File<'a>) -> HashMap<Row, &'a str> {
    let mut rows = HashMap::new();
    for table in [TableKind::Types.field(), TableKind::Assets.field()] {
        let field = file.fields().find(|it| it.key == table);
        let entries = field
            .and_then(|it| Group::parse(it.value))
            .into_iter()
            .flat_map(|it| it.entries);
        rows.extend(entries.map(|it| ((table, it.key.into_owned()), it.value)));
    }
    rows
}

fn named_by(field: &Entry, found: &mut Vec<Row>) {
    let entries = || {
        Group::parse(field.value)
            .into_iter()
            .flat_map(|it| it.entries)
    };
    let names: Vec<_> = match &*field.key {
        "components" | "resources" => entries().map(|it| it.key).collect(),
        "with" | "without" => entries().filter_map(|it| it.string()).collect(),
        _ => Vec::new(),
    };
    found.extend((names.into_iter()).map(|it| (TableKind::Types.field(), it.into_owned())));
    found.extend(assets_in(field.value));
}

/// An asset needs its type, and the assets that it refers to.
fn needs(row: &Row, text: &str) -> Vec<Row> {
    if row.0 != TableKind::Assets.field() {
        return Vec::new();
    }
    let name = Group::parse(text).and_then(|it| it.get("type")?.string());
    let name = name.map(|it| (TableKind::Types.field(), it.into_owned()));
    assets_in(text).chain(name).collect()
}

fn assets_in(text: &str) -> impl Iterator<Item = Row> {
    let ids = references(Reference::Asset, text).into_iter();
    ids.map(|id| (TableKind::Assets.field(), id))
}
