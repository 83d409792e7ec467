//! The merged text, and the markers around its conflicts.

use std::ops::Range;

/// Two whole files that differ only in their conflicts: one resolved our way, and one theirs.
pub(super) struct Output {
    /// Each starts with an extra line end, so that every line does.
    texts: [String; 2],
    in_comment: [bool; 2],
    conflicts: Vec<[Range<usize>; 2]>,
}

impl Default for Output {
    fn default() -> Self {
        Self {
            texts: ["\n", "\n"].map(String::from),
            in_comment: [false; 2],
            conflicts: Vec::new(),
        }
    }
}

impl Output {
    pub fn push(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        let needs_line = std::mem::take(&mut self.in_comment).contains(&true);
        for side in &mut self.texts {
            if needs_line && !text.starts_with('\n') {
                side.push('\n');
            }
            side.push_str(text);
        }
    }

    /// Pushes the rest of a line, which may be a comment that the next text must stay out of.
    pub fn end_line(&mut self, text: &str) {
        self.push(text);
        if text.contains("//") {
            self.in_comment = [true; 2];
        }
    }

    pub fn conflict(&mut self, texts: [&str; 2], ends_in_comment: [bool; 2]) {
        // Either side may follow either side of an earlier conflict.
        let needs_line = self.in_comment.contains(&true);
        let ranges = [0, 1].map(|side| {
            let (start, text) = (self.texts[side].len(), texts[side]);
            if text.is_empty() {
                self.in_comment[side] = needs_line;
            } else {
                if needs_line && !text.starts_with('\n') {
                    self.texts[side].push('\n');
                }
                self.texts[side].push_str(text);
                self.in_comment[side] = ends_in_comment[side];
            }
            start..self.texts[side].len()
        });
        self.conflicts.push(ranges);
    }

    pub fn is_clean(&self) -> bool {
        self.conflicts.is_empty()
    }

    /// The file with our side (0) or theirs (1) of every conflict.
    pub fn resolved(&self, side: usize) -> &str {
        &self.texts[side][1..]
    }

    /// The file with markers around the whole lines of each conflict.
    pub fn mark(&self, marker_size: usize) -> String {
        let [open, middle, close] = markers(marker_size);
        let (ours, mut text, mut copied) = (&self.texts[0], String::new(), 0);
        for hunk in self.hunks() {
            text.push_str(&ours[copied..hunk[0].start]);
            copied = hunk[0].end;
            let [a, b] = [0, 1].map(|side| {
                let lines = self.texts[side][hunk[side].clone()].split('\n');
                lines.skip(1).collect::<Vec<_>>()
            });
            let before = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
            let from_the_end = a[before..].iter().rev().zip(b[before..].iter().rev());
            let after = from_the_end.take_while(|(a, b)| a == b).count();
            let lines = [
                &a[..before],
                &[&*open],
                &a[before..a.len() - after],
                &[&*middle],
                &b[before..b.len() - after],
                &[&*close],
                &a[a.len() - after..],
            ];
            text.extend(lines.into_iter().flatten().flat_map(|line| ["\n", *line]));
        }
        text.push_str(&ours[copied..]);
        text.split_off(1)
    }

    /// The conflicts widened to whole lines, and joined where they share one.
    fn hunks(&self) -> Vec<[Range<usize>; 2]> {
        let starts_line = |at: [usize; 2]| {
            (self.texts.iter().zip(at)).all(|(text, at)| text[at..].starts_with('\n'))
        };
        let (ours, mut hunks) = (&self.texts[0], Vec::new());
        let mut conflicts = self.conflicts.iter().peekable();
        while let Some(mut last) = conflicts.next() {
            let mut start = [last[0].start, last[1].start];
            if !starts_line(start) {
                let back = start[0] - ours[..start[0]].rfind('\n').unwrap_or(0);
                start = start.map(|it| it - back);
            }
            let end = loop {
                let (end, next) = ([last[0].end, last[1].end], conflicts.peek().copied());
                let shared = &ours[end[0]..next.map_or(ours.len(), |it| it[0].start)];
                // An entity and those below it are kept or deleted together.
                let goes_on = next.is_some_and(|next| {
                    shared.is_empty() && (0..2).any(|it| last[it].is_empty() && next[it].is_empty())
                });
                match (shared.find('\n'), next) {
                    _ if !goes_on && starts_line(end) => break end,
                    (Some(ahead), _) => break end.map(|it| it + ahead),
                    (None, None) => break end.map(|it| it + shared.len()),
                    (None, Some(next)) => last = next,
                }
                conflicts.next();
            };
            hunks.push([start[0]..end[0], start[1]..end[1]]);
        }
        hunks
    }
}

fn markers(size: usize) -> [String; 3] {
    [("<", " ours"), ("=", ""), (">", " theirs")]
        .map(|(sign, label)| sign.repeat(size.max(1)) + label)
}

/// Markers around two files that are not text.
pub(super) fn mark_bytes(ours: &[u8], theirs: &[u8], marker_size: usize) -> Vec<u8> {
    let [open, middle, close] = markers(marker_size);
    let mut bytes = Vec::new();
    let (open, middle, close) = (open.as_bytes(), middle.as_bytes(), close.as_bytes());
    for part in [open, ours, middle, theirs, close] {
        bytes.extend(part);
        if !part.ends_with(b"\n") {
            bytes.push(b'\n');
        }
    }
    bytes
}
