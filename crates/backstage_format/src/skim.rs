//! A fast way past brackets whose contents need checking and not keeping.
//!
//! It knows only the plain part of the grammar, which is all that the editor writes. At a comment,
//! a rare literal or a mistake it gives up, and the [parser](crate::parser) takes over.

/// The end of the group that opens at `open`, if that is plainly valid and nests no deeper than `room`.
pub(crate) fn past_group(bytes: &[u8], open: usize, room: usize) -> Option<usize> {
    let room = room.checked_sub(1)?;
    let (close, mut keyed) = match bytes[open] {
        b'(' => (b')', None),
        b'[' => (b']', Some(false)),
        _ => (b'}', Some(true)),
    };
    let mut at = past_space(bytes, open + 1);
    while *bytes.get(at)? != close {
        at = past_value(bytes, at, room)?;
        let has_key = *bytes.get(at)? == b':';
        if has_key {
            at = past_value(bytes, past_space(bytes, at + 1), room)?;
        }
        match *bytes.get(at)? {
            _ if *keyed.get_or_insert(has_key) != has_key => return None,
            b',' => at = past_space(bytes, at + 1),
            next if next != close => return None,
            _ => {}
        }
    }
    Some(at + 1)
}

/// Also past the space after it.
#[inline]
fn past_value(bytes: &[u8], start: usize, room: usize) -> Option<usize> {
    let end = match *bytes.get(start)? {
        b'(' | b'[' | b'{' => past_group(bytes, start, room)?,
        b'"' => {
            let end = past(bytes, start + 1, |it| it != b'"' && it != b'\\');
            (*bytes.get(end)? == b'"').then_some(end + 1)?
        }
        b'0'..=b'9' | b'-' | b'+' | b'.' => past(bytes, start, is_in_number),
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
            let end = past_space(bytes, past(bytes, start, is_in_word));
            if *bytes.get(end)? == b'(' {
                past_group(bytes, end, room)?
            } else {
                end
            }
        }
        _ => return None,
    };
    Some(past_space(bytes, end))
}

#[inline]
pub(crate) fn past(bytes: &[u8], mut at: usize, goes_on: impl Fn(u8) -> bool) -> usize {
    while at < bytes.len() && goes_on(bytes[at]) {
        at += 1;
    }
    at
}

#[inline]
pub(crate) fn past_space(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\t'..=b'\r') = bytes.get(at) {
        // Most of a file's space is indentation.
        at += if bytes[at..].starts_with(b"    ") {
            4
        } else {
            1
        };
    }
    at
}

#[inline]
pub(crate) fn is_in_number(byte: u8) -> bool {
    is_in_word(byte) || matches!(byte, b'.' | b'+' | b'-')
}

#[inline]
pub(crate) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

#[cfg(test)]
mod tests {
    use crate::parser::Parser;

    #[test]
    fn skimming_accepts_and_refuses_what_parsing_does() {
        const PIECES: [&str; 22] = [
            "(", "(", ")", ")", "[", "]", "{", "}", ",", ",", ":", " ", "\n", "a", "r", "b", "1",
            "-", "\"", "\"x\"", "\\", "é",
        ];
        let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..100_000 {
            let inside: String = (0..random.usize(..9))
                .filter_map(|_| random.choice(PIECES))
                .collect();
            let text = format!("({inside})");
            let [skimmed, parsed] = [0, usize::MAX].map(|keep| {
                Parser::new(&text, 3, keep)
                    .whole()
                    .map(|it| it.text)
                    .map_err(|it| it.offset)
            });
            assert_eq!(skimmed, parsed, "{text}");
            accepted += usize::from(parsed.is_ok());
        }
        assert!(accepted > 10_000);
    }
}
