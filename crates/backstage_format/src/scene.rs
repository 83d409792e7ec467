//! A whole scene file.

use std::{
    borrow::Cow,
    collections::HashSet,
    fmt,
    sync::{Arc, LazyLock},
};

use crate::{
    EmbeddedAsset, FormatError, FormatErrorKind, Location, Record, VERSION, Value,
    encoding::{Charset, Framing, check_size},
    index::Index,
    quote,
    read::read_scene,
    table::{Row, Table, TableKind},
    write::{Frame, Usage, write_pieces, write_scene},
};

/// The text of a scene file: its records in file order, and everything around them.
///
/// Putting back the records that were removed or replaced gives back the first bytes exactly.
/// A clone shares its contents until one of the two is changed.
#[derive(Clone, Debug)]
pub struct SceneText {
    pub(crate) charset: Charset,
    pub(crate) framing: Framing,
    pub(crate) frame: Arc<Frame>,
    pub(crate) types: Arc<Table>,
    pub(crate) assets: Arc<Table>,
    /// The type names that the file used without a row in `types` when it was read.
    pub(crate) undeclared: Arc<HashSet<Box<str>>>,
    pub(crate) order: Arc<Vec<Record>>,
    pub(crate) index: Index<Slot>,
}

#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub record: Record,
    /// Where the record was last put. Keeping this exact would make every insertion touch every
    /// later slot; searching outwards from it costs only as much as the record has shifted.
    pub near: usize,
}

impl Default for SceneText {
    fn default() -> Self {
        static EMPTY: LazyLock<SceneText> = LazyLock::new(|| {
            let text = format!("(\n    version: {VERSION},\n    entities: [\n    ],\n)\n");
            SceneText::parse(&text).expect("the empty scene is valid")
        });
        EMPTY.clone()
    }
}

impl SceneText {
    /// Parses the text of a file.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        check_size(text.len())?;
        Self::read(Cow::Borrowed(text))
    }

    fn read(text: Cow<str>) -> Result<Self, FormatError> {
        let (framing, source) = Framing::strip(&text);
        let source = Arc::new(match source {
            Cow::Borrowed(same) if same.len() == text.len() => text.into_owned(),
            other => other.into_owned(),
        });
        let scene = read_scene(&source).map_err(|fault| fault.locate(&source))?;
        Ok(Self { framing, ..scene })
    }

    /// Like [`Self::from_bytes`], and keeps the bytes where it can in place of a copy.
    pub fn from_vec(mut bytes: Vec<u8>) -> Result<Self, FormatError> {
        check_size(bytes.len())?;
        bytes.shrink_to_fit();
        match String::from_utf8(bytes) {
            Ok(text) if Charset::detect(text.as_bytes()) == Charset::Utf8 => {
                Self::read(text.into())
            }
            Ok(text) => Self::from_bytes(text.as_bytes()),
            Err(error) => Self::from_bytes(error.as_bytes()),
        }
    }

    /// Parses a file in UTF-8 or UTF-16, with or without a byte-order mark.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let (charset, text) = Charset::decode(bytes)?;
        Ok(Self {
            charset,
            ..Self::parse(&text)?
        })
    }

    /// The file, in the encoding and with the line ends that it was read with.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.charset.encode(self.framing.restore(write_scene(self)))
    }

    /// Writes [those bytes](Self::to_bytes), without holding them all in memory.
    pub fn write_to(&self, mut file: impl std::io::Write) -> std::io::Result<()> {
        let (mut framing, mut result) = (self.framing, Ok(()));
        write_pieces(self, &mut |piece| {
            if result.is_ok() {
                result = file.write_all(&self.charset.encode(framing.restore(piece)));
            }
            framing = framing.past_start();
        });
        result
    }

    /// Whether the two are clones, neither of which has been changed since.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.order, &other.order)
            && Arc::ptr_eq(&self.frame, &other.frame)
            && Arc::ptr_eq(&self.types, &other.types)
            && Arc::ptr_eq(&self.assets, &other.assets)
    }

    /// The records in file order, which is also the order of siblings.
    pub fn records(&self) -> impl DoubleEndedIterator<Item = &Record> + ExactSizeIterator {
        self.order.iter()
    }

    /// The record with this id.
    pub fn get(&self, id: &str) -> Option<&Record> {
        self.index.get(id).map(|slot| &slot.record)
    }

    /// Whether a record has this id.
    pub fn contains(&self, id: &str) -> bool {
        self.index.get(id).is_some()
    }

    /// The number of records.
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Whether there are no records.
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// How many records come before this one.
    pub fn position(&self, id: &str) -> Option<usize> {
        let slot = self.index.get(id)?;
        let near = slot.near.min(self.len());
        (0..=self.len())
            .flat_map(|distance| [near + distance, near.wrapping_sub(distance + 1)])
            .find(|&at| {
                self.order
                    .get(at)
                    .is_some_and(|record| record.is_same(&slot.record))
            })
    }

    /// Where a child of `parent` goes to keep the file in tree order: before `before_sibling`, or
    /// else after the parent's last descendant. Ids that are not in the scene count as `None`.
    pub fn position_for(&self, parent: Option<&str>, before_sibling: Option<&str>) -> usize {
        if let Some(position) = before_sibling.and_then(|id| self.position(id)) {
            return position;
        }
        let parent = parent.and_then(|id| self.owner(id)).map(Record::id);
        let Some(first) = parent.and_then(|id| self.position(id)) else {
            return self.len();
        };
        // A hand-written file may list a child anywhere, and the new one has to come after it.
        let later = &self.order[first..];
        let last_child = later
            .iter()
            .rposition(|record| self.holder(record) == parent)
            .unwrap_or(0);
        let mut family = HashSet::from([later[0].id(), later[last_child].id()]);
        let descendants = later[last_child + 1..].iter().take_while(|record| {
            self.holder(record)
                .is_some_and(|holder| family.contains(holder))
                && family.insert(record.id())
        });
        first + last_child + 1 + descendants.count()
    }

    /// Inserts a record. Fails if its id is taken or `position` is past the end. Its parent need
    /// not be there yet.
    pub fn insert(&mut self, position: usize, record: Record) -> Result<(), FormatError> {
        let refuse = |kind| {
            Err(FormatError::new(
                record.location().unwrap_or(Location::START),
                kind,
            ))
        };
        if self.contains(record.id()) {
            return refuse(FormatErrorKind::DuplicateId(record.id().to_owned()));
        }
        if position > self.len() {
            return refuse(FormatErrorKind::PositionOutOfRange(position));
        }
        self.make_room_for_records();
        Arc::make_mut(&mut self.order).insert(position, record.clone());
        self.index.insert(
            record.shared_id(),
            Slot {
                record,
                near: position,
            },
        );
        Ok(())
    }

    /// Removes one record, but not its children, and returns it with its position.
    pub fn remove(&mut self, id: &str) -> Option<(usize, Record)> {
        let position = self.position(id)?;
        self.index.remove(id);
        Some((position, Arc::make_mut(&mut self.order).remove(position)))
    }

    /// Replaces the record that has the same id and returns it. Without one, nothing changes.
    pub fn replace(&mut self, record: Record) -> Option<Record> {
        let position = self.position(record.id())?;
        Arc::make_mut(&mut self.order)[position] = record.clone();
        let slot = self.index.get_mut(record.id())?;
        slot.near = position;
        Some(std::mem::replace(&mut slot.record, record))
    }

    /// The full type name that the file gives for a short one.
    pub fn full_type_name(&self, short: &str) -> Option<&str> {
        self.types.get(short).map(|row| &*row.type_name)
    }

    /// Notes which type `short` stands for. The note is written only while the name is in use.
    ///
    /// A name that already has a meaning keeps it. So does one that the file used without a note,
    /// or undoing the edit that added the note would not take it away again.
    pub fn declare_type(&mut self, short: &str, full: &str) {
        if self.types.get(short).is_none()
            && !self.undeclared.contains(short)
            && let Ok(row) = Row::new(TableKind::Types, short, &quote(full))
        {
            Arc::make_mut(&mut self.types).add(row);
        }
    }

    /// The embedded asset with this id, whether or not a record uses it at present.
    pub fn asset(&self, id: &str) -> Option<EmbeddedAsset<'_>> {
        self.assets.get(id).map(EmbeddedAsset)
    }

    /// All embedded assets, whether or not a record uses them at present.
    pub fn assets(&self) -> impl Iterator<Item = EmbeddedAsset<'_>> {
        self.assets.rows().map(EmbeddedAsset)
    }

    /// Whether the file would be written with this embedded asset. It looks at every record.
    pub fn uses_asset(&self, id: &str) -> bool {
        Usage::of(self).assets.contains(id)
    }

    /// Embeds an asset, which is written only while something refers to it. Fails if the id is
    /// taken or `value` is not one value.
    pub fn add_asset(&mut self, id: &str, type_name: &str, value: &str) -> Result<(), FormatError> {
        if self.assets.get(id).is_some() {
            return Err(FormatError::new(
                Location::START,
                FormatErrorKind::DuplicateId(id.to_owned()),
            ));
        }
        let asset = format!(
            "(type: {}, value: {})",
            quote(type_name),
            Value::parse(value)?.text
        );
        let row = Row::new(TableKind::Assets, id, &asset).map_err(|fault| fault.locate(&asset))?;
        Arc::make_mut(&mut self.assets).add(row);
        Ok(())
    }
}

impl fmt::Display for SceneText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.framing.restore(write_scene(self)))
    }
}
