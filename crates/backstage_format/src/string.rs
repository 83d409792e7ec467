//! RON string literals.

use std::{borrow::Cow, fmt::Write};

/// Writes `text` as a string literal on one line. Letters of any script stay as they are.
pub fn quote(text: &str) -> String {
    let mut literal = String::with_capacity(text.len() + 2);
    literal.push('"');
    for character in text.chars() {
        match character {
            '"' => literal.push_str("\\\""),
            '\\' => literal.push_str("\\\\"),
            '\n' => literal.push_str("\\n"),
            '\r' => literal.push_str("\\r"),
            '\t' => literal.push_str("\\t"),
            control if control.is_control() => {
                // Writing to a `String` cannot fail.
                let _ = write!(literal, "\\u{{{:x}}}", u32::from(control));
            }
            other => literal.push(other),
        }
    }
    literal.push('"');
    literal
}

/// What is between the quotes of a literal that the parser accepted, and whether it is raw.
fn contents(literal: &str) -> (&str, bool) {
    let raw = literal.starts_with('r');
    if !raw {
        return (&literal[1..literal.len() - 1], false);
    }
    let quoted = literal.trim_start_matches('r').trim_matches('#');
    (&quoted[1..quoted.len() - 1], raw)
}

/// The text that a literal stands for. A backslash that starts no escape stands for itself.
pub(crate) fn unquote(literal: &str) -> Cow<'_, str> {
    let (text, raw) = contents(literal);
    if text.bytes().all(|it| it != b'\\' && it != b'\r') {
        return Cow::Borrowed(text);
    }
    let text = text.replace("\r\n", "\n");
    if raw {
        return Cow::Owned(text);
    }
    Cow::Owned(replace_escapes(&text, |rest| {
        let simple = match rest.chars().next() {
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('0') => '\0',
            Some(literal @ ('"' | '\'' | '\\')) => literal,
            _ => return numeric_escape(rest).unwrap_or(('\\', 0)),
        };
        (simple, 1)
    }))
}

/// The path that a literal stands for, with forward slashes. Nobody means a tab by
/// `"models\tree.glb"`, so here a backslash separates folders, whether or not it is doubled.
pub(crate) fn unquote_path(literal: &str) -> String {
    let (text, raw) = contents(literal);
    if raw {
        return text.replace('\\', "/");
    }
    replace_escapes(text, |rest| match rest.chars().next() {
        Some('"') => ('"', 1),
        Some('\\') => ('/', 1),
        Some('u') if rest.starts_with("u{") => numeric_escape(rest).unwrap_or(('/', 0)),
        _ => ('/', 0),
    })
}

/// `escape` gets what follows a backslash, and returns its meaning and how many bytes it used.
fn replace_escapes(mut text: &str, escape: impl Fn(&str) -> (char, usize)) -> String {
    let mut plain = String::with_capacity(text.len());
    while let Some((before, rest)) = text.split_once('\\') {
        let (character, length) = escape(rest);
        plain.push_str(before);
        plain.push(character);
        text = &rest[length..];
    }
    plain + text
}

fn numeric_escape(rest: &str) -> Option<(char, usize)> {
    let (digits, length) = if let Some(braced) = rest.strip_prefix("u{") {
        let end = braced.bytes().take(7).position(|byte| byte == b'}')?;
        (&braced[..end], end + 3)
    } else if let Some(four) = rest.strip_prefix('u') {
        (four.get(..4)?, 5)
    } else {
        (rest.strip_prefix('x')?.get(..2)?, 3)
    };
    let code = u32::from_str_radix(digits, 16).ok()?;
    Some((char::from_u32(code)?, length))
}
