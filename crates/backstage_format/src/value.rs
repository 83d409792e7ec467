//! The syntax tree of a RON value. It borrows the source and knows where each part came from.

use std::{borrow::Cow, str::FromStr};

use crate::{FormatError, MAX_NESTING, parser::Parser, string};

/// What a [`Value`] looks like. What it means is up to the type that it is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueKind {
    /// `1`, `-0.5`, `0xff`.
    Number,
    /// `true`, `None`, `Dynamic`.
    Word,
    /// `"text"`, `r"text"`.
    String,
    /// `'c'`, `b"bytes"`.
    OtherLiteral,
    /// `(1, 2)`, `(x: 1)`, `Some(1)`.
    Parens,
    /// `[1, 2]`.
    List,
    /// `{"key": 1}`.
    Map,
}

/// A parsed value.
#[derive(Clone, Debug)]
pub struct Value<'a> {
    pub(crate) kind: ValueKind,
    pub(crate) text: &'a str,
    pub(crate) start: usize,
    pub(crate) name: &'a str,
    /// Where the first item starts: past the bracket, and any comment on its line.
    pub(crate) inner_start: usize,
    pub(crate) items: Vec<Item<'a>>,
}

/// One entry between brackets.
#[derive(Clone, Debug)]
pub struct Item<'a> {
    pub(crate) key: Option<Value<'a>>,
    pub(crate) value: Value<'a>,
    /// Where the space and comments that lead up to it start.
    pub(crate) start: usize,
    /// The end of its comma, and of any comment on the same line.
    pub(crate) end: usize,
    /// The offset of its comma, which the last item may lack.
    pub(crate) comma: Option<usize>,
}

impl<'a> Value<'a> {
    /// Parses a text that holds one value.
    pub fn parse(source: &'a str) -> Result<Self, FormatError> {
        Parser::new(source, MAX_NESTING, usize::MAX)
            .whole()
            .map_err(|fault| fault.locate(source))
    }

    /// What the value looks like.
    pub fn kind(&self) -> ValueKind {
        self.kind
    }

    /// Its source text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The byte offset of its first character in the parsed text.
    pub fn offset(&self) -> usize {
        self.start
    }

    /// The word itself, or the one before the parentheses; otherwise empty.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// What is between its brackets.
    pub fn items(&self) -> &[Item<'a>] {
        &self.items
    }

    /// The value of the field or string key `name`.
    pub fn get(&self, name: &str) -> Option<&Value<'a>> {
        self.index_of(name).map(|index| &self.items[index].value)
    }

    /// Whether it is in parentheses and names its fields, as `(x: 1)` and `()` do.
    pub fn is_struct(&self) -> bool {
        self.kind == ValueKind::Parens && self.items.first().is_none_or(|item| item.key.is_some())
    }

    /// The text that a string stands for.
    pub fn as_str(&self) -> Option<Cow<'a, str>> {
        (self.kind == ValueKind::String).then(|| string::unquote(self.text))
    }

    /// The path that a string stands for: backslashes separate folders, and become `/`.
    pub fn as_path(&self) -> Option<String> {
        (self.kind == ValueKind::String).then(|| string::unquote_path(self.text))
    }

    /// The number as a float, which may be infinite.
    pub fn as_float<T: FromStr>(&self) -> Option<T> {
        let text = (self.kind() == ValueKind::Number).then(|| self.text())?;
        let plain = || {
            text.trim_end_matches("f32")
                .trim_end_matches("f64")
                .replace('_', "")
        };
        text.parse().or_else(|_| plain().parse()).ok()
    }

    /// The digits with their sign, and the radix. `3.0` counts as a whole number.
    pub fn as_digits(&self) -> Option<(String, u32)> {
        let text = (self.kind() == ValueKind::Number).then(|| self.text().replace('_', ""))?;
        let unsigned = text.trim_start_matches(['-', '+']);
        let sign = &text[..text.len() - unsigned.len()];
        let (digits, radix) = match unsigned.split_at_checked(2) {
            Some(("0x", digits)) => (digits, 16),
            Some(("0o", digits)) => (digits, 8),
            Some(("0b", digits)) => (digits, 2),
            _ => match unsigned.split_once('.') {
                Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => {
                    (whole, 10)
                }
                _ => (unsigned, 10),
            },
        };
        Some((format!("{sign}{digits}"), radix))
    }

    /// Whether it lists its items without names, as `(1, 2)` and `[1, 2]` do.
    pub fn is_positional(&self) -> bool {
        matches!(self.kind, ValueKind::Parens | ValueKind::List)
            && self.items.first().is_none_or(|item| item.key.is_none())
    }

    /// Whether it has no name or that of its type, which RON allows before a struct's parentheses.
    pub fn is_named_as(&self, ident: Option<&str>) -> bool {
        self.name.is_empty() || Some(self.name) == ident
    }

    /// Whether it is `()`, or the bare name of its type.
    pub fn is_empty_as(&self, ident: Option<&str>) -> bool {
        matches!(self.kind, ValueKind::Parens | ValueKind::Word)
            && self.items.is_empty()
            && self.is_named_as(ident)
    }

    /// Whether its brackets are those of a tuple struct of so many fields. In `["enemy"]` they are the list's.
    pub fn wraps(&self, fields: usize, ident: Option<&str>) -> bool {
        self.kind == ValueKind::Parens
            && self.is_named_as(ident)
            && self.check_length(fields).is_ok()
    }

    /// Says what was expected, unless it is so many values in a row.
    pub fn check_length(&self, length: usize) -> Result<(), String> {
        if self.is_positional() && self.items.len() == length {
            return Ok(());
        }
        let plural = if length == 1 { "" } else { "s" };
        Err(format!("{length} value{plural} in parentheses"))
    }

    /// Says that it is not `what`.
    pub fn complaint(&self, what: &str) -> String {
        const SHOWN: usize = 40;
        let line = self.text.lines().next().unwrap_or_default();
        let shown = &line[..line.floor_char_boundary(SHOWN)];
        let cut = if shown.len() < self.text.len() {
            "..."
        } else {
            ""
        };
        let hint = match self.kind {
            ValueKind::OtherLiteral if what.contains("quotes") => {
                "; single quotes are for one character"
            }
            _ => "",
        };
        format!("expected {what}, found `{shown}{cut}`{hint}")
    }

    pub(crate) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Where the text between the last item and the closing bracket starts.
    pub(crate) fn items_end(&self) -> usize {
        self.items.last().map_or(self.inner_start, |item| item.end)
    }

    pub(crate) fn index_of(&self, name: &str) -> Option<usize> {
        self.items
            .iter()
            .position(|item| item.label().is_some_and(|label| label == name))
    }
}

impl<'a> Item<'a> {
    /// The field's name or the map's key.
    pub fn key(&self) -> Option<&Value<'a>> {
        self.key.as_ref()
    }

    /// The value.
    pub fn value(&self) -> &Value<'a> {
        &self.value
    }

    /// The key without the marks that only spell it: quotes, or the `r#` of a raw name.
    pub fn label(&self) -> Option<Cow<'a, str>> {
        let key = self.key.as_ref()?;
        Some(match key.kind {
            ValueKind::Word => Cow::Borrowed(key.name),
            _ => key.as_str().unwrap_or(Cow::Borrowed(key.text)),
        })
    }

    /// Where the key starts, or the value if there is none.
    pub(crate) fn body_start(&self) -> usize {
        self.key.as_ref().unwrap_or(&self.value).start
    }
}
