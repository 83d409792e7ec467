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

    /// Visits every reference in `value` in source order, with the range of its id's literal.
    pub(crate) fn find<'a>(
        self,
        value: &Value<'a>,
        visit: &mut impl FnMut(Cow<'a, str>, Range<usize>),
    ) {
        if let Some(id) = self.read(value) {
            let literal = &value.items[0].value;
            return visit(id, literal.start..literal.end());
        }
        for item in &value.items {
            if let Some(key) = &item.key {
                self.find(key, visit);
            }
            self.find(&item.value, visit);
        }
    }
}
