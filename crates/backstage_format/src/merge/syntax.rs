//! One level of brackets, cut into the pieces of text that merge separately.
//!
//! Levels are parsed as they are needed: whole trees of three large files would take gigabytes.

use std::{borrow::Cow, collections::HashSet};

use super::trivia::comments;
use crate::{Item, Value, ValueKind, parser::Parser, read::FILE_NESTING};

pub(super) fn parse(text: &str, keep_depth: usize) -> Option<Value<'_>> {
    Parser::new(text, FILE_NESTING, keep_depth).whole().ok()
}

pub(super) struct Group<'a> {
    pub kind: ValueKind,
    pub name: &'a str,
    /// Up to and including the bracket.
    pub open: &'a str,
    /// A comment on the bracket's line.
    pub after_open: &'a str,
    pub entries: Vec<Entry<'a>>,
    pub before_close: &'a str,
    pub close: &'a str,
}

#[derive(Clone)]
pub(super) struct Entry<'a> {
    /// What matches it with an entry of another version: at first its label, or else its position.
    pub key: Cow<'a, str>,
    /// All of the following.
    pub text: &'a str,
    pub lead: &'a str,
    pub label: &'a str,
    pub colon: &'a str,
    pub value: &'a str,
    pub before_comma: &'a str,
    pub has_comma: bool,
    /// A comment on its last line.
    pub trail: &'a str,
}

impl<'a> Group<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        Self::of(text, &parse(text, 1)?)
    }

    pub fn of(source: &'a str, value: &Value<'a>) -> Option<Self> {
        if !matches!(
            value.kind,
            ValueKind::Parens | ValueKind::List | ValueKind::Map
        ) {
            return None;
        }
        let head = &source[value.start..value.inner_start];
        let comment = comments(head).last().filter(|it| it.end == head.len());
        let open = head[..comment.map_or(head.len(), |it| it.start)].trim_end();
        let close = value.end() - 1;
        let entries = value.items.iter().enumerate();
        Some(Self {
            kind: value.kind,
            name: value.name,
            open,
            after_open: &head[open.len()..],
            entries: (entries.map(|(at, item)| Entry::of(source, at, item))).collect(),
            before_close: &source[value.items_end()..close],
            close: &source[close..=close],
        })
    }

    pub fn get(&self, key: &str) -> Option<&Entry<'a>> {
        self.entries.iter().find(|it| it.key == key)
    }

    pub fn keys(&self) -> Vec<&str> {
        self.entries.iter().map(|it| &*it.key).collect()
    }

    pub fn has_unique_keys(&self) -> bool {
        let mut seen = HashSet::new();
        self.entries.iter().all(|it| seen.insert(&it.key))
    }

    /// Whether it is a struct or a map.
    pub fn is_keyed(&self) -> bool {
        self.kind != ValueKind::List && self.entries.iter().all(|it| !it.label.is_empty())
    }
}

impl<'a> Entry<'a> {
    fn of(source: &'a str, position: usize, item: &Item<'a>) -> Self {
        let label = item.key.as_ref().map_or("", |key| key.text);
        let end = item.value.end();
        Self {
            key: (item.label()).unwrap_or_else(|| position.to_string().into()),
            text: &source[item.start..item.end],
            lead: &source[item.start..item.body_start()],
            label,
            colon: &source[item.body_start() + label.len()..item.value.start],
            value: item.value.text,
            before_comma: &source[end..item.comma.unwrap_or(end)],
            has_comma: item.comma.is_some(),
            trail: &source[item.comma.map_or(end, |comma| comma + 1)..item.end],
        }
    }

    /// The string that it holds, also as `Some("..")`.
    pub fn string(&self) -> Option<Cow<'a, str>> {
        let value = parse(self.value, 1)?;
        match &value.items[..] {
            [only] if value.name == "Some" => only.value.as_str(),
            _ => value.as_str(),
        }
    }

    /// Whether it differs from `base` in nothing that deleting it would lose.
    pub fn is_untouched(&self, base: &Self) -> bool {
        self.text == base.text
            || same_meaning(self.value, base.value) && all_in(&self.comments(), &[&base.comments()])
    }

    fn comments(&self) -> Vec<&'a str> {
        let mut found = comments_in(self.value);
        for gap in [self.lead, self.colon, self.before_comma, self.trail] {
            found.extend(comments(gap).map(|it| gap[it].trim_end()));
        }
        found
    }
}

/// Whether `value` has no comment that all of `others` lack.
pub(super) fn has_no_comment_beyond(value: &str, others: [&str; 2]) -> bool {
    let [first, second] = others.map(comments_in);
    all_in(&comments_in(value), &[&first, &second])
}

fn all_in(comments: &[&str], others: &[&[&str]]) -> bool {
    let known: HashSet<&str> = others.iter().flat_map(|it| it.iter().copied()).collect();
    comments.iter().all(|it| known.contains(it))
}

fn comments_in(text: &str) -> Vec<&str> {
    fn literals(value: &Value, found: &mut Vec<(usize, usize)>) {
        if matches!(value.kind, ValueKind::String | ValueKind::OtherLiteral) {
            found.push((value.start, value.end()));
        }
        for item in &value.items {
            for part in item.key.iter().chain([&item.value]) {
                literals(part, found);
            }
        }
    }
    let (mut skipped, mut found, mut from) = (Vec::new(), Vec::new(), 0);
    if let Some(value) = parse(text, usize::MAX) {
        literals(&value, &mut skipped);
    }
    for (start, end) in skipped.into_iter().chain([(text.len(), text.len())]) {
        let gap = &text[from..start];
        found.extend(comments(gap).map(|it| gap[it].trim_end()));
        from = end;
    }
    found
}

/// Whether two values differ only in layout, comments and spelling, as `1` does from `1.0`.
pub(super) fn same_meaning(a: &str, b: &str) -> bool {
    fn same(a: &Value, b: &Value) -> bool {
        let same_item = |(a, b): (&Item, &Item)| a.label() == b.label() && same(&a.value, &b.value);
        a.kind == b.kind
            && match a.kind {
                ValueKind::Number => same_number(a.text, b.text),
                ValueKind::String => a.as_str() == b.as_str(),
                ValueKind::OtherLiteral => a.text == b.text,
                _ => {
                    (a.name, a.items.len()) == (b.name, b.items.len())
                        && a.items.iter().zip(&b.items).all(same_item)
                }
            }
    }
    a == b || (parse(a, usize::MAX).zip(parse(b, usize::MAX))).is_some_and(|(a, b)| same(&a, &b))
}

fn same_number(a: &str, b: &str) -> bool {
    // Past this, a float no longer tells whole numbers apart.
    const EXACT: f64 = (1_u64 << 53) as f64;
    let exact = |text: &str| text.parse::<f64>().ok().filter(|it| it.abs() < EXACT);
    a == b || exact(a).is_some_and(|a| Some(a) == exact(b))
}
