//! What went wrong with a scene or one of its parts.

use std::fmt;

use crate::{FormatError, Location};

/// Something that could not be loaded, stored or changed, with its place where that is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    message: String,
    file: Option<String>,
    location: Option<Location>,
    record: Option<String>,
}

impl Problem {
    /// A problem with no place.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            file: None,
            location: None,
            record: None,
        }
    }

    /// What is wrong and how to fix it, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The asset path of the scene file.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line and column in the file, as it was read.
    pub fn location(&self) -> Option<Location> {
        self.location
    }

    /// The id of the record.
    pub fn record(&self) -> Option<&str> {
        self.record.as_deref()
    }

    /// The same problem, said to be in this file unless it names another.
    #[must_use]
    pub fn or_in_file(mut self, file: Option<&str>) -> Self {
        self.file = self.file.or_else(|| file.map(String::from));
        self
    }

    /// The same problem at this place.
    #[must_use]
    pub fn in_file(self, file: Option<&str>, location: Option<Location>) -> Self {
        Self {
            file: file.map(String::from),
            location,
            ..self
        }
    }

    /// The same problem in this record.
    #[must_use]
    pub fn at(self, record: &str, location: Option<Location>) -> Self {
        Self {
            record: Some(record.to_owned()),
            location,
            ..self
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.location) {
            (Some(file), Some(Location { line, column })) => write!(f, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(location)) => write!(f, "{location}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

impl From<FormatError> for Problem {
    fn from(error: FormatError) -> Self {
        Self {
            location: Some(error.location()),
            ..Self::new(error.kind().to_string())
        }
    }
}
