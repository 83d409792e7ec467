//! From a [`SceneText`] back to source text.

use std::{collections::HashSet, ops::Range};

use crate::{
    Item, Record, Reference, SceneText, Value, excerpt::Excerpt, header::Header, parser::Parser,
    read::FILE_NESTING, splice::INDENT, table::TableKind,
};

/// The text of one item of a list, from the end of the previous one to the end of its own line.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub text: Excerpt,
    pub value: Range<usize>,
    has_comma: bool,
    ends_in_comment: bool,
}

impl Entry {
    pub fn new(text: &Excerpt, item: &Item) -> Self {
        Self {
            text: text.clone(),
            value: item.value.start..item.value.end(),
            has_comma: item.comma.is_some(),
            ends_in_comment: text.as_bytes()[item.comma.unwrap_or(item.value.end())..]
                .windows(2)
                .any(|it| it == b"//"),
        }
    }
}

/// The parts of a file that edits leave alone, and the places where the lists go between them.
#[derive(Debug)]
pub(crate) struct Frame {
    parts: Vec<Part>,
    /// The embedded assets that the other top-level fields refer to.
    assets: Vec<String>,
    pub header: Header,
}

#[derive(Debug)]
enum Part {
    Text(Box<str>),
    /// The text before this ends in a comment, so what comes next needs a new line.
    OpenComment,
    Records,
    Rows(TableKind),
    /// Where a table goes that the file did not have.
    NewTable(TableKind),
}

impl Frame {
    pub fn new(source: &str, root: &Value) -> Self {
        const TABLES: [TableKind; 2] = [TableKind::Types, TableKind::Assets];
        let (mut parts, mut assets, mut copied) = (Vec::new(), Vec::new(), 0);
        let mut cut = |range: Range<usize>, part| {
            let text = &source[copied..range.start];
            parts.push(Part::Text(text.into()));
            // A `//` in a string counts too, harmlessly: the file had a line end there anyway.
            if source[range.start..].starts_with('\n')
                && text.rsplit('\n').take(1).any(|line| line.contains("//"))
            {
                parts.push(Part::OpenComment);
            }
            parts.push(part);
            copied = range.end;
        };
        let after_tables = root.get("entities").map_or("resources", |_| "entities");
        for item in &root.items {
            let (field, items) = (
                item.label().unwrap_or_default(),
                item.value.inner_start..item.value.items_end(),
            );
            if field == after_tables {
                for kind in TABLES
                    .into_iter()
                    .filter(|kind| root.get(kind.field()).is_none())
                {
                    cut(item.start..item.start, Part::NewTable(kind));
                }
            }
            if field == "entities" {
                cut(items, Part::Records);
            } else if let Some(kind) = TABLES.into_iter().find(|kind| kind.field() == field) {
                cut(items, Part::Rows(kind));
            } else {
                find_assets(item.value.text, &mut assets);
            }
        }
        parts.push(Part::Text(source[copied..].into()));
        Self {
            parts,
            assets,
            header: Header::read(source, root),
        }
    }

    pub fn has_records(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Records))
    }

    /// The file with its lists empty, from which [`Self::new`] makes this frame again.
    pub fn skeleton(&self) -> String {
        let mut writer = Writer::default();
        for part in &self.parts {
            match part {
                Part::Text(text) => writer.push(text),
                Part::OpenComment => writer.in_comment = true,
                _ => {}
            }
        }
        writer.text
    }
}

/// The type names and embedded assets that a scene needs.
pub(crate) struct Usage<'a> {
    pub types: HashSet<&'a str>,
    pub assets: HashSet<String>,
}

impl<'a> Usage<'a> {
    pub fn of(scene: &'a SceneText) -> Self {
        let (mut types, mut assets) = (HashSet::new(), HashSet::new());
        let mut pending = scene.frame.assets.clone();
        pending.extend(
            scene
                .assets
                .rows()
                .filter(|row| row.pinned)
                .map(|row| row.key.to_string()),
        );
        types.extend(scene.resources().map(|(name, _)| name));
        let has_assets = scene.assets.rows().next().is_some();
        let mut previous = None;
        for record in scene.records() {
            if previous
                .replace(record)
                .is_none_or(|it| !record.has_components_of(it))
            {
                types.extend(record.component_names());
            }
            if has_assets {
                find_assets(&record.entry().text, &mut pending);
            }
        }
        while let Some(id) = pending.pop() {
            if let Some(row) = scene.assets.get(&id)
                && assets.insert(id)
            {
                types.insert(&*row.type_name);
                find_assets(&row.entry.text, &mut pending);
            }
        }
        Self { types, assets }
    }
}

fn find_assets(text: &str, found: &mut Vec<String>) {
    if text.contains(Reference::Asset.keyword())
        && let Ok(item) = Parser::new(text, FILE_NESTING, usize::MAX).item()
    {
        Reference::Asset.find(&item.value, &mut |id, _| found.push(id.into_owned()));
    }
}

pub(crate) fn write_scene(scene: &SceneText) -> String {
    let size: usize = scene.records().map(|it| it.entry().text.len()).sum();
    let mut text = String::with_capacity(size + 1024);
    write_pieces(scene, &mut |piece| text.push_str(&piece));
    text
}

/// Hands over the file's text a piece at a time, so that a large one need never be in memory whole.
pub(crate) fn write_pieces(scene: &SceneText, take: &mut dyn FnMut(String)) {
    let usage = Usage::of(scene);
    let rows = |kind| match kind {
        TableKind::Types => scene.types.written(|name| usage.types.contains(name)),
        TableKind::Assets => scene.assets.written(|id| usage.assets.contains(id)),
    };
    let mut writer = Writer::default();
    for part in &scene.frame.parts {
        match part {
            Part::Text(text) => writer.push(text),
            Part::OpenComment => writer.in_comment = true,
            Part::Records => writer.list(scene.records().map(Record::entry), take),
            Part::Rows(kind) => writer.list(rows(*kind).into_iter(), take),
            Part::NewTable(kind) => {
                let rows = rows(*kind);
                if !rows.is_empty() {
                    writer.push(&format!("\n{INDENT}{}: {{", kind.field()));
                    writer.list(rows.into_iter(), take);
                    writer.push(&format!("\n{INDENT}}},"));
                }
            }
        }
    }
    take(writer.text);
}

const PIECE_BYTES: usize = 1 << 16;

/// Joins entries that may not have been neighbours. Whatever that takes, a comma or a line end, is
/// added only here, so that it is gone again when the entries are back in their places.
#[derive(Default)]
struct Writer {
    text: String,
    in_comment: bool,
}

impl Writer {
    fn push(&mut self, text: &str) {
        if !text.is_empty() && std::mem::take(&mut self.in_comment) && !text.starts_with('\n') {
            self.text.push('\n');
        }
        self.text.push_str(text);
    }

    fn list<'a>(
        &mut self,
        entries: impl ExactSizeIterator<Item = &'a Entry>,
        take: &mut dyn FnMut(String),
    ) {
        let count = entries.len();
        for (index, entry) in entries.enumerate() {
            let (value, trailing) = entry.text.split_at(entry.value.end);
            self.push(value);
            if !entry.has_comma && index + 1 < count {
                self.text.push(',');
            }
            self.text.push_str(trailing);
            self.in_comment = entry.ends_in_comment;
            if self.text.len() >= PIECE_BYTES {
                let next = String::with_capacity(PIECE_BYTES + 1024);
                take(std::mem::replace(&mut self.text, next));
            }
        }
    }
}
