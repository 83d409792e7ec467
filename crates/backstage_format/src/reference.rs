//! The two ways in which a value points at something else in its file.

use std::{borrow::Cow, ops::Range};

use crate::{Value, ValueKind, quote};

/// A kind of reference. Both can be found without knowing the type of the value that holds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reference {
    /// `Entity("id")`: a record.
    Entity,
    /// `Asset("id")`: an [embedded asset](crate::EmbeddedAsset).
    Asset,
}

impl Reference {
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Entity => "Entity",
            Self::Asset => "Asset",
        }
    }

    /// The text of a reference to `id`.
    pub fn write(self, id: &str) -> String {
        format!("{}({})", self.keyword(), quote(id))
    }

    /// The id that `value` refers to, if it is a reference of this kind.
    pub fn read<'a>(self, value: &Value<'a>) -> Option<Cow<'a, str>> {
        match value.items() {
            [item]
                if value.kind == ValueKind::Parens
                    && value.name == self.keyword()
                    && item.key.is_none() =>
            {
                item.value.as_str()
            }
            _ => None,
        }
    }

    /// The ids that the text of a value refers to.
    pub fn ids(self, text: &str) -> Vec<String> {
        let mut ids = Vec::new();
        if text.contains(self.keyword())
            && let Ok(value) = Value::parse(text)
        {
            self.find(&value, &mut |id, _| ids.push(id.into_owned()));
        }
        ids
    }

    /// `source` with each reference in `value` replaced for whose id `replace` gives a text.
    /// `None` if there was no such reference.
    pub(crate) fn replace(
        self,
        source: &str,
        value: &Value,
        mut replace: impl FnMut(&str) -> Option<String>,
    ) -> Option<String> {
        let (mut text, mut copied) = (String::new(), 0);
        self.find(value, &mut |id, reference| {
            if let Some(new) = replace(&id) {
                text.push_str(&source[copied..reference.start]);
                text.push_str(&new);
                copied = reference.end;
            }
        });
        (copied > 0).then(|| text + &source[copied..])
    }

    /// Visits every reference in `value` in source order, with its range.
    pub(crate) fn find<'a>(
        self,
        value: &Value<'a>,
        visit: &mut impl FnMut(Cow<'a, str>, Range<usize>),
    ) {
        if let Some(id) = self.read(value) {
            return visit(id, value.start..value.end());
        }
        for item in &value.items {
            if let Some(key) = &item.key {
                self.find(key, visit);
            }
            self.find(&item.value, visit);
        }
    }
}
