//! The fields that are kept and have no effect, so that a reader can point out a typing mistake.

use crate::{
    Location, Problem, Record, SceneText, Value, ValueKind, names::suggestion, ties::without_some,
};

/// The fields of a file.
pub(crate) const FILE_FIELDS: &[&str] = &[
    "version",
    "types",
    "assets",
    "world",
    "resources",
    "entities",
    "type",
    "value",
];

/// A field of a file or of a record that this version does not know, or that has the wrong shape.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IgnoredField {
    /// Its name.
    pub name: String,
    /// The shape that its value needs, if the field is a known one.
    pub expected: Option<&'static str>,
    /// The fields that can stand in its place.
    pub known: &'static [&'static str],
    offset: usize,
    /// Where it stood in the file that it was read from.
    pub location: Option<Location>,
}

/// Those of a struct that may have the fields `known`.
pub(crate) fn find(holder: &Value, known: &'static [&'static str]) -> Vec<IgnoredField> {
    let ignored = holder.items.iter().filter_map(|item| {
        let name = item.label()?;
        let expected = match known.contains(&&*name) {
            true => Some(missed_shape(&name, &item.value)?),
            false => None,
        };
        Some(IgnoredField {
            name: name.into_owned(),
            expected,
            known,
            offset: item.body_start(),
            location: None,
        })
    });
    ignored.collect()
}

/// The other fields refuse the whole file if they have the wrong shape.
fn missed_shape(name: &str, value: &Value) -> Option<&'static str> {
    let inner = without_some(value);
    let is_string = |it: &Value| it.kind == ValueKind::String;
    let (fits, shape) = match name {
        "prefab" | "instance" | "node" | "target" | "world" => {
            (is_string(inner), "a string in double quotes")
        }
        "with" | "without" => (
            is_string(inner)
                || (inner.kind == ValueKind::List
                    && inner.items.iter().all(|it| is_string(&it.value))),
            "a list of strings, such as `[\"Health\"]`",
        ),
        "removed" => (matches!(inner.text, "true" | "false"), "`true` or `false`"),
        "resources" => (value.kind == ValueKind::Map, "a map in braces"),
        _ => return None,
    };
    (!fits && value.text != "None").then_some(shape)
}

impl IgnoredField {
    /// With its location, given the text that it was found in and where that starts.
    pub(crate) fn placed(&self, text: &str, origin: Option<Location>) -> Self {
        Self {
            location: origin.map(|it| it.after(&text[..self.offset])),
            ..self.clone()
        }
    }
}

impl Record {
    /// The fields that have no effect.
    pub fn ignored_fields(&self) -> impl Iterator<Item = IgnoredField> {
        let ignored = self.ties().ignored.iter();
        ignored.map(|it| it.placed(&self.entry().text, self.origin()))
    }
}

impl SceneText {
    /// The top-level fields that have no effect.
    pub fn ignored_fields(&self) -> &[IgnoredField] {
        &self.frame.header.ignored
    }
}

impl SceneText {
    /// The fields of a file and of its records that look as if they were meant to have an effect.
    /// One that is like no known field is left to a later version.
    pub fn mistakes(&self) -> impl Iterator<Item = Problem> {
        let explain = |field: &IgnoredField| {
            let name = &field.name;
            let hint = suggestion(name, field.known.iter().copied());
            let message = match field.expected {
                Some(shape) => format!("`{name}` must be {shape}"),
                None if hint.is_empty() => return None,
                None => format!("no field `{name}`{hint}"),
            };
            Some(Problem::new(message).in_file(None, field.location))
        };
        let of_records = self.records().flat_map(move |record| {
            let fields = record.ignored_fields();
            fields.filter_map(move |it| Some(explain(&it)?.at(record.id(), it.location)))
        });
        (self.ignored_fields().iter().filter_map(explain)).chain(of_records)
    }
}
