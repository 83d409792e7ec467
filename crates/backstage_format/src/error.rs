//! What can be wrong with a file, and where.

use std::fmt;

use crate::{MAX_FILE_BYTES, MAX_NESTING, VERSION};

/// A place in a text. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl Location {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// The place of a byte of `text`, such as a value's [offset](crate::Value::offset).
    pub fn of(text: &str, offset: usize) -> Self {
        Self::START.after(&text[..text.floor_char_boundary(offset)])
    }

    /// The place reached by reading `text` from here.
    pub(crate) fn after(self, text: &str) -> Self {
        match text.rfind('\n') {
            Some(last) => Self {
                line: self.line + count_lines(text),
                column: text[last..].chars().count(),
            },
            None => Self {
                line: self.line,
                column: self.column + text.chars().count(),
            },
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

/// Why a text was refused, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{location}: {kind}")]
pub struct FormatError {
    location: Location,
    kind: FormatErrorKind,
}

impl FormatError {
    pub(crate) fn new(location: Location, kind: FormatErrorKind) -> Self {
        Self { location, kind }
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.location.line
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        self.location.column
    }

    /// The line and the column.
    pub fn location(&self) -> Location {
        self.location
    }

    /// What is wrong. It displays as the message without the place.
    pub fn kind(&self) -> &FormatErrorKind {
        &self.kind
    }
}

/// The kinds of [`FormatError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatErrorKind {
    /// The text is not RON, or not shaped like a scene.
    #[error("{0}")]
    Syntax(String),
    /// The bytes are neither UTF-8 nor UTF-16.
    #[error("this is not UTF-8 or UTF-16 text; save the file as UTF-8")]
    Encoding,
    /// A merge left its markers in the file.
    #[error("the file has an unresolved merge conflict; keep one side and delete the marker lines")]
    MergeConflict,
    /// Two records have this id.
    #[error("the id `{0}` is already used by another entity; give this one an id of its own")]
    DuplicateId(String),
    /// Each of these records is the child of the next, and the last is the first again.
    #[error("an entity is its own ancestor ({}); remove one `parent`", .0.join(" -> "))]
    ParentCycle(Vec<String>),
    /// The file has this version, which is above [`VERSION`].
    #[error(
        "the file has version {0}, and this build reads up to {VERSION}; update bevy_backstage"
    )]
    NewerVersion(u64),
    /// The file is larger than [`MAX_FILE_BYTES`].
    #[error("the file is larger than {} MiB; split the scene", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// A value is nested deeper than [`MAX_NESTING`].
    #[error("a value is nested more than {MAX_NESTING} levels deep")]
    TooDeep,
    /// A record was to be inserted at this position, past the end of the scene.
    #[error("position {0} is past the end of the scene")]
    PositionOutOfRange(usize),
}

/// An error at a byte offset. Lines are only counted for the one that is reported.
#[derive(Debug)]
pub(crate) struct Fault {
    pub offset: usize,
    pub kind: FormatErrorKind,
}

impl Fault {
    pub fn syntax(offset: usize, message: impl Into<String>) -> Self {
        Self {
            offset,
            kind: FormatErrorKind::Syntax(message.into()),
        }
    }

    pub fn locate(self, source: &str) -> FormatError {
        let before = &source[..source.floor_char_boundary(self.offset)];
        FormatError::new(Location::START.after(before), self.kind)
    }
}

/// In pieces whose count fits into a byte, which lets the compiler use wide instructions.
fn count_lines(text: &str) -> usize {
    let in_piece = |piece: &[u8]| {
        piece
            .iter()
            .fold(0_u8, |count, it| count + u8::from(*it == b'\n'))
    };
    text.as_bytes()
        .chunks(224)
        .map(in_piece)
        .map(usize::from)
        .sum()
}
