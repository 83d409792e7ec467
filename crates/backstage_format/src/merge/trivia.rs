//! Merging the space and comments between two tokens.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use super::{order::merge_order, pick};

/// The comments in a text that holds no string.
pub(super) fn comments(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let opens = |pair: &[u8]| matches!(pair, b"//" | b"/*");
        let start = at + bytes[at..].windows(2).position(opens)?;
        at = start + 2;
        if bytes[start + 1] == b'/' {
            at += text[at..].find('\n').unwrap_or(text.len() - at);
            return Some(start..at);
        }
        let mut depth = 1_usize;
        while depth > 0 && at < bytes.len() {
            match &bytes[at..] {
                [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
                [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
                _ => at += 1,
            }
        }
        Some(start..at)
    })
}

/// A comment, and how many like it came before.
type Key<'a> = (&'a str, usize);

struct Gap<'a> {
    keys: Vec<Key<'a>>,
    /// What precedes each comment.
    spaces: HashMap<Key<'a>, &'a str>,
    end: &'a str,
}

impl<'a> Gap<'a> {
    fn of(text: &'a str) -> Self {
        let (mut keys, mut spaces, mut from) = (Vec::new(), HashMap::new(), 0);
        let mut counts = HashMap::new();
        for range in comments(text) {
            let comment = text[range.clone()].trim_end();
            let count = counts.entry(comment).and_modify(|it| *it += 1).or_insert(0);
            keys.push((comment, *count));
            spaces.insert((comment, *count), &text[from..range.start]);
            from = range.end;
        }
        let end = &text[from..];
        Self { keys, spaces, end }
    }

    fn parts(&self) -> impl Iterator<Item = &'a str> {
        self.keys.iter().map(|it| self.spaces[it]).chain([self.end])
    }

    /// What is neither space nor a comment, such as a colon.
    fn tokens(&self) -> String {
        self.parts().flat_map(str::split_whitespace).collect()
    }
}

/// Keeps the comments of both sides: two rewordings of one comment both stay. With `ends_line`, the
/// gap is the rest of a line, and stays on it.
///
/// It fails only where the gap also holds a token, and both sides changed more than space.
pub(super) fn merge_gap(sides: [&str; 3], ends_line: bool) -> Option<Cow<'_, str>> {
    if let Some(text) = pick(sides) {
        return Some(text.into());
    }
    let gaps = sides.map(Gap::of);
    let [base, ours, theirs] = &gaps;
    let contents = gaps.each_ref().map(|it| (&it.keys, it.tokens()));
    let adds_nothing = |side: usize, other: usize| {
        contents[side] == contents[0]
            || contents[side] == contents[other]
            || sides[0].is_empty()
                && gaps[side].keys.is_empty()
                && contents[side].1 == contents[other].1
    };
    if adds_nothing(2, 1) {
        return Some(sides[1].into());
    } else if adds_nothing(1, 2) {
        return Some(sides[2].into());
    } else if contents[1..].iter().any(|(_, tokens)| !tokens.is_empty()) {
        return None;
    }

    let new_line = ours.end.rfind('\n').map_or("\n", |at| &ours.end[at..]);
    let (mut text, mut in_comment) = (String::new(), false);
    let space_after = |space, in_comment: bool| match in_comment && !ends_line {
        true if !str::contains(space, '\n') => new_line,
        _ => space,
    };
    for key in merge_order([&base.keys, &ours.keys, &theirs.keys]) {
        let space = match (ours.spaces.get(&key), theirs.spaces.get(&key)) {
            (Some(space), Some(_)) => *space,
            (Some(space), None) | (None, Some(space)) if !base.spaces.contains_key(&key) => *space,
            _ => continue,
        };
        text.push_str(space_after(space, in_comment));
        text.push_str(key.0);
        in_comment = key.0.starts_with("//");
    }
    text.push_str(space_after(ours.end, in_comment));
    Some(text.into())
}
