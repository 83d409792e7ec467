//! The three-way rewrite that carries an edit over to a value as somebody wrote it.

use std::{collections::HashMap, iter::successors};

use crate::{FormatError, Item, Value, ValueKind, splice};

/// Each added or removed item parses its list again. Past this many, little of the list is left
/// to preserve, and replacing it keeps the rewrite linear.
const MAX_SPLICES: usize = 64;

/// Changes `source` by the difference between `before` and `after`, and in no other way.
///
/// `before` is what a program would write for the value that `source` stands for, and `after` is
/// what it would write for the new value. Whatever is the same in both keeps its spelling in
/// `source`, and so do comments and the fields that neither of them mentions.
pub fn rewrite(source: &str, before: &str, after: &str) -> Result<String, FormatError> {
    let value = Value::parse(source)?;
    let merged = merge(&value, &Value::parse(before)?, &Value::parse(after)?)?;
    Ok(splice::replace(source, value.start..value.end(), &merged))
}

fn merge(source: &Value, before: &Value, after: &Value) -> Result<String, FormatError> {
    if before.text == after.text {
        return Ok(source.text.to_owned());
    }
    if let Some((old, new)) = wrapped(before).zip(wrapped(after))
        && before.name == after.name
        && lacks_wrapper(source, before, old)
    {
        return merge(source, old, new);
    }
    if let Some(text) = reordered(source, before, after) {
        return Ok(text);
    }
    let is_row = |it: &Value| it.is_positional() && !it.items.is_empty();
    let alike = (source.kind == before.kind || is_row(source) && is_row(before))
        && before.kind == after.kind
        && before.name == after.name
        // People may write a type's name before its parentheses.
        && (source.name == before.name || before.name.is_empty());
    let values = [source, before, after];
    let positional = values
        .iter()
        .all(|value| value.items.iter().all(|item| item.key.is_none()));
    let plan = match source.kind {
        _ if !alike => None,
        ValueKind::Map => Some(Plan::by_key(source, before, after)),
        _ if values.iter().all(|value| value.is_struct()) => {
            Some(Plan::by_key(source, before, after))
        }
        ValueKind::Parens | ValueKind::List
            if positional && source.items.len() == before.items.len() =>
        {
            Some(Plan::by_position(before, after))
        }
        _ => None,
    };
    match plan {
        Some(plan) if plan.removed.len() + plan.added.len() <= MAX_SPLICES => plan.apply(source),
        _ => Ok(after.text.to_owned()),
    }
}

/// The `x` of `(x)`, `Some(x)` or `Variant(x)`.
fn wrapped<'v>(value: &'v Value) -> Option<&'v Value<'v>> {
    match &value.items[..] {
        [only] if value.kind == ValueKind::Parens && only.key.is_none() => Some(&only.value),
        _ => None,
    }
}

/// Whether `source` spells just what is `inside` of `wrapper`, as `1` may stand for `Some(1)`.
fn lacks_wrapper(source: &Value, wrapper: &Value, inside: &Value) -> bool {
    let has_fields = source.is_struct() && !source.items.is_empty();
    let is_named_as_inner = || {
        !source.name.is_empty()
            && successors(Some(inside), |it| wrapped(it)).any(|it| it.name == source.name)
    };
    match wrapper.name {
        // `()` is the default.
        _ if source.is_empty_as(None) => false,
        "" => wrapped(source).is_none() || is_named_as_inner(),
        "Some" => source.name != "Some",
        // `Srgba(red: 1.0)` for `Srgba((red: 1.0))`.
        name => source.name == name && has_fields,
    }
}

/// A list whose items have only changed places. Each takes along all that its text holds, and the
/// comments around it if it has a line of its own.
fn reordered(source: &Value, before: &Value, after: &Value) -> Option<String> {
    let is_list = |it: &&Value| it.kind == ValueKind::List && it.items.len() == source.items.len();
    let [source, before, after] = [source, before, after].map(|it| Some(it).filter(is_list));
    let (source, before, after) = (source?, before?, after?);
    let mut places: HashMap<_, Vec<_>> = HashMap::new();
    for (item, written) in before.items.iter().zip(&source.items).rev() {
        places.entry(item.value.text).or_default().push(written);
    }
    let part = |from: usize, to: usize| &source.text[from - source.start..to - source.start];
    let has_lines = (source.items.iter()).all(|it| part(it.start, it.end).starts_with('\n'))
        && part(source.items_end(), source.end()).starts_with('\n');
    let (mut text, mut copied) = (String::new(), source.start);
    for (slot, item) in source.items.iter().zip(&after.items) {
        let moved = places.get_mut(item.value.text)?.pop()?;
        if has_lines {
            let comma = if moved.comma.is_some() { "" } else { "," };
            let end = moved.value.end();
            text.extend([
                part(copied, slot.start),
                part(moved.start, end),
                comma,
                part(end, moved.end),
            ]);
            copied = slot.end;
        } else {
            text.extend([part(copied, slot.value.start), moved.value.text]);
            copied = slot.value.end();
        }
    }
    Some(text + part(copied, source.end()))
}

/// What happens to the items of the source. Each list is in ascending order.
#[derive(Default)]
struct Plan<'v> {
    /// An index in the source, the value before if it had one, and the value after.
    changed: Vec<(usize, Option<&'v Value<'v>>, &'v Value<'v>)>,
    removed: Vec<usize>,
    added: Vec<&'v Item<'v>>,
    /// Where a run of added items goes. Without it, each follows the field that it follows in `after`.
    added_at: Option<usize>,
    after: &'v [Item<'v>],
}

impl<'v> Plan<'v> {
    fn by_key(source: &'v Value, before: &'v Value, after: &'v Value) -> Self {
        let index = |value: &'v Value| -> HashMap<_, _> {
            value
                .items
                .iter()
                .map(|item| (item.label(), &item.value))
                .collect()
        };
        let (written, old, new) = (index(source), index(before), index(after));
        let mut plan = Self {
            after: &after.items,
            ..Self::default()
        };
        for (position, item) in source.items.iter().enumerate() {
            match (old.get(&item.label()), new.get(&item.label())) {
                (old, Some(new)) => plan.changed.push((position, old.copied(), new)),
                (Some(_), None) => plan.removed.push(position),
                (None, None) => {}
            }
        }
        plan.added.extend(after.items.iter().filter(|item| {
            !written.contains_key(&item.label())
                && old
                    .get(&item.label())
                    .is_none_or(|old| old.text != item.value.text)
        }));
        plan
    }

    fn by_position(before: &'v Value, after: &'v Value) -> Self {
        let (old, new) = (&before.items, &after.items);
        let same_tail = (old.iter().rev().zip(new.iter().rev()))
            .take_while(|(old, new)| old.value.text == new.value.text)
            .count();
        let (old, new) = (&old[..old.len() - same_tail], &new[..new.len() - same_tail]);
        let paired = old.len().min(new.len());
        Self {
            changed: (0..paired)
                .map(|at| (at, Some(&old[at].value), &new[at].value))
                .collect(),
            removed: (paired..old.len()).collect(),
            added: new[paired..].iter().collect(),
            added_at: Some(paired),
            after: &after.items,
        }
    }

    fn apply(&self, source: &Value) -> Result<String, FormatError> {
        let (mut text, mut copied) = (String::new(), 0);
        for &(index, before, after) in &self.changed {
            let value = &source.items[index].value;
            text.push_str(&source.text[copied..value.start - source.start]);
            match before {
                Some(before) => text.push_str(&merge(value, before, after)?),
                None => text.push_str(after.text),
            }
            copied = value.end() - source.start;
        }
        text.push_str(&source.text[copied..]);

        for &index in self.removed.iter().rev() {
            text = splice::remove_keeping_comments(&text, &Value::parse(&text)?, index);
        }
        for (count, item) in self.added.iter().enumerate() {
            let group = Value::parse(&text)?;
            let index = self
                .added_at
                .map_or_else(|| self.place_for(item, &group), |at| at + count);
            let item = match &item.key {
                Some(key) => format!("{}: {}", key.text, item.value.text),
                None => item.value.text.to_owned(),
            };
            text = splice::insert(&text, &group, index, &item, None);
        }
        Ok(text)
    }

    fn place_for(&self, item: &Item, group: &Value) -> usize {
        let earlier = self
            .after
            .iter()
            .rev()
            .skip_while(|other| other.start >= item.start);
        earlier
            .take(MAX_SPLICES)
            .find_map(|other| group.index_of(&other.label()?))
            .map_or(0, |index| index + 1)
    }
}
