//! The two tables that records lean on: full type names and embedded assets.

use std::{ops::Range, sync::Arc};

use crate::{
    Item, Location, MAX_NESTING, Value, ValueKind, error::Fault, index::Index, parser::Parser,
    quote, read::check_unique, splice::INDENT, write::Entry,
};

/// An asset that is stored in the scene file, and that values refer to as `Asset("id")`.
#[derive(Clone, Copy, Debug)]
pub struct EmbeddedAsset<'a>(pub(crate) &'a Row);

impl<'a> EmbeddedAsset<'a> {
    /// The id, which is unique among the file's assets.
    pub fn id(&self) -> &'a str {
        &self.0.key
    }

    /// The name of the asset's type, short or full.
    pub fn type_name(&self) -> &'a str {
        &self.0.type_name
    }

    /// The text of its value.
    pub fn value(&self) -> &'a str {
        &self.0.entry.text[self.0.value.clone()]
    }

    /// Where byte `offset` of its value stood in the file that it was read from.
    pub fn locate(&self, offset: usize) -> Option<Location> {
        Some(
            self.0
                .origin?
                .after(self.0.entry.text.get(..self.0.value.start + offset)?),
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TableKind {
    Types,
    Assets,
}

impl TableKind {
    pub fn field(self) -> &'static str {
        match self {
            Self::Types => "types",
            Self::Assets => "assets",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub entry: Entry,
    pub key: Box<str>,
    /// The full name that a short one stands for, or the type of an asset.
    pub type_name: Box<str>,
    pub value: Range<usize>,
    origin: Option<Location>,
    /// It was unused when the file was read, so somebody wants it there: it is always written.
    pub pinned: bool,
}

impl Row {
    /// A row as the editor writes it. `value` must be one valid value.
    pub fn new(kind: TableKind, key: &str, value: &str) -> Result<Self, Fault> {
        Self::parse(
            kind,
            &format!("\n{INDENT}{INDENT}{}: {value},", quote(key)),
            None,
        )
    }

    pub fn parse(kind: TableKind, text: &str, origin: Option<Location>) -> Result<Self, Fault> {
        let item = Parser::new(text, MAX_NESTING + 1, 1).item()?;
        let (type_name, value) = Self::contents(kind, &item).ok_or_else(|| {
            let example = match kind {
                TableKind::Types => "a full type name, such as `\"my_game::Health\"`",
                TableKind::Assets => {
                    "an asset, such as `(type: \"Mesh\", value: Sphere(radius: 0.5))`"
                }
            };
            Fault::syntax(item.value.start, format!("expected {example}"))
        })?;
        Ok(Self {
            entry: Entry::new(&text.into(), &item),
            key: item.label().unwrap_or_default().into(),
            type_name,
            value,
            origin,
            pinned: false,
        })
    }

    fn contents(kind: TableKind, item: &Item) -> Option<(Box<str>, Range<usize>)> {
        let (name, value) = match kind {
            TableKind::Types => (&item.value, &item.value),
            TableKind::Assets => (item.value.get("type")?, item.value.get("value")?),
        };
        Some((name.as_str()?.into(), value.start..value.end()))
    }
}

/// Rows are never removed, only left out when the file is written: an undo or a redo may put back
/// a record that uses them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    /// The rows of the file in its order, then the added ones.
    rows: Vec<Arc<Row>>,
    read: usize,
    index: Index<usize>,
}

impl Table {
    pub fn read(kind: TableKind, source: &str, map: &Value) -> Result<Self, Fault> {
        if map.kind != ValueKind::Map {
            return Err(Fault::syntax(
                map.start,
                format!("`{}` must be a map in braces", kind.field()),
            ));
        }
        check_unique(map)?;
        let mut table = Self::default();
        for row in crate::read::each_item(source, map, |range, origin| {
            Row::parse(kind, &source[range], Some(origin))
        }) {
            table.add(row?);
        }
        table.read = table.rows.len();
        Ok(table)
    }

    pub fn get(&self, key: &str) -> Option<&Row> {
        self.index.get(key).map(|&at| &*self.rows[at])
    }

    pub fn add(&mut self, row: Row) {
        self.index.insert(Arc::from(&*row.key), self.rows.len());
        self.rows.push(Arc::new(row));
    }

    /// Puts a row in place of the one with its key.
    pub fn replace(&mut self, row: Row) {
        if let Some(old) = self.index.get(&row.key).map(|at| &mut self.rows[*at]) {
            *old = Arc::new(Row {
                pinned: old.pinned,
                ..row
            });
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().map(|row| &**row)
    }

    pub fn shared_rows(&self) -> &[Arc<Row>] {
        &self.rows
    }

    /// Without the rows that were added since the file was read.
    pub fn as_read(&self) -> Self {
        let mut table = self.clone();
        for row in table.rows.drain(self.read..) {
            table.index.remove(&row.key);
        }
        table
    }

    pub fn pin(&mut self, unused: impl Fn(&str) -> bool) {
        for row in self.rows.iter_mut().filter(|row| unused(&row.key)) {
            Arc::make_mut(row).pinned = true;
        }
    }

    /// The rows to write. Added ones are merged in by key, so that two branches which both add
    /// some seldom touch the same line.
    pub fn written(&self, used: impl Fn(&str) -> bool) -> Vec<&Entry> {
        let kept = |row: &&Arc<Row>| row.pinned || used(&row.key);
        let (read, added) = self.rows.split_at(self.read);
        let mut added: Vec<_> = added.iter().filter(kept).collect();
        added.sort_by_key(|row| &row.key);
        let mut added = added.into_iter().peekable();
        let mut entries = Vec::new();
        for row in read.iter().filter(kept) {
            while let Some(earlier) = added.next_if(|added| added.key < row.key) {
                entries.push(&earlier.entry);
            }
            entries.push(&row.entry);
        }
        entries.extend(added.map(|row| &row.entry));
        entries
    }
}
