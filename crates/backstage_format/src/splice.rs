//! Changes to one item of a bracketed list that leave the rest of the source, and its layout, alone.

use std::ops::Range;

use crate::Value;

pub(crate) const INDENT: &str = "    ";

pub(crate) fn replace(source: &str, range: Range<usize>, with: &str) -> String {
    [&source[..range.start], with, &source[range.end..]].concat()
}

/// The indentation of the item at `index`, if it starts a line.
pub(crate) fn indent_of<'a>(source: &'a str, group: &Value, index: usize) -> Option<&'a str> {
    let item = group.items.get(index)?;
    let (_, line) = source[item.start..item.body_start()].rsplit_once('\n')?;
    Some(&line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
}

/// Inserts `item` laid out like its neighbours. An empty list gets it on a line of its own if
/// `outer_indent`, that of the line which opens the list, is given.
pub(crate) fn insert(
    source: &str,
    group: &Value,
    index: usize,
    item: &str,
    outer_indent: Option<&str>,
) -> String {
    let Some(last) = group.items.last() else {
        return insert_first(source, group, item, outer_indent);
    };
    let indent = indent_of(source, group, index.min(group.items.len() - 1));
    let (at, text) = match (group.items.get(index), indent) {
        (Some(next), Some(indent)) => (next.start, format!("\n{indent}{item},")),
        (Some(next), None) => (next.body_start(), format!("{item}, ")),
        (None, None) => (last.value.end(), format!(", {item}")),
        (None, Some(indent)) => {
            let comma = if last.comma.is_some() { "" } else { "," };
            let trailing = &source[last.value.end()..last.end];
            let text = format!("{comma}{trailing}\n{indent}{item},");
            return replace(source, last.value.end()..last.end, &text);
        }
    };
    replace(source, at..at, &text)
}

/// Gives a field of `group` this text, or takes it away. A new one goes after the last of `follows`.
/// `None` if there is nothing to do.
pub(crate) fn set_field(
    source: &str,
    group: &Value,
    field: &str,
    value: Option<String>,
    follows: &[&str],
) -> Option<String> {
    Some(match (group.index_of(field), value) {
        (Some(index), Some(value)) => {
            let old = &group.items[index].value;
            replace(source, old.start..old.end(), &value)
        }
        (Some(index), None) => remove_keeping_comments(source, group, index),
        (None, value) => {
            let last = follows.iter().filter_map(|it| group.index_of(it)).max()?;
            let item = format!("{field}: {}", value?);
            insert(source, group, last + 1, &item, None)
        }
    })
}

fn insert_first(source: &str, group: &Value, item: &str, outer_indent: Option<&str>) -> String {
    let close = group.end() - 1;
    let inside = &source[group.inner_start..close];
    let own_line = match inside.rsplit_once('\n') {
        Some((above, indent)) if indent.trim().is_empty() => Some((above, indent)),
        _ => outer_indent.map(|indent| (inside.trim_end_matches(' '), indent)),
    };
    match own_line {
        Some((above, indent)) => {
            let text = format!("{above}\n{indent}{INDENT}{item},\n{indent}");
            replace(source, group.inner_start..close, &text)
        }
        None => replace(source, close..close, item),
    }
}

/// Removes the item at `index` together with its comments.
pub(crate) fn remove(source: &str, group: &Value, index: usize) -> String {
    let item = &group.items[index];
    if source[item.start..item.end].contains('\n') || source[item.end..].starts_with('\n') {
        // What follows on the item's line must not end up inside a comment on the line above.
        let line_goes_on = !source[item.end..].starts_with('\n');
        let gap = if line_goes_on { "\n" } else { "" };
        return replace(source, item.start..item.end, gap);
    }
    let start = match index
        .checked_sub(1)
        .and_then(|before| group.items[before].comma)
    {
        Some(comma) if item.comma.is_none() => comma,
        _ => item.start,
    };
    let rest = &source[item.end..];
    let space = if index == 0 {
        rest.len() - rest.trim_start_matches(' ').len()
    } else {
        0
    };
    replace(source, start..item.end + space, "")
}

/// Removes the item at `index`, and leaves any comment around it.
pub(crate) fn remove_keeping_comments(source: &str, group: &Value, index: usize) -> String {
    let item = &group.items[index];
    let leading = &source[item.start..item.body_start()];
    let mut trailing = source[item.value.end()..item.end].to_owned();
    if let Some(comma) = item.comma {
        trailing.remove(comma - item.value.end());
    }
    if leading.trim().is_empty() && trailing.trim().is_empty() {
        return remove(source, group, index);
    }
    replace(source, item.body_start()..item.end, trailing.trim_start())
}
