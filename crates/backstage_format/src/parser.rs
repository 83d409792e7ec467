//! A RON parser that keeps offsets. The `ron` crate's own tree drops variant names and comments.

use crate::{FormatErrorKind, Item, Value, ValueKind, error::Fault, skim};

pub(crate) struct Parser<'a> {
    source: &'a str,
    at: usize,
    depth: usize,
    max_depth: usize,
    /// Items in brackets deeper than this are checked but not kept, which bounds memory.
    keep_depth: usize,
}

fn blank_value<'a>() -> Value<'a> {
    Value {
        kind: ValueKind::Word,
        text: "",
        start: 0,
        name: "",
        inner_start: 0,
        items: Vec::new(),
    }
}

fn blank_item<'a>(start: usize) -> Item<'a> {
    Item {
        key: None,
        value: blank_value(),
        start,
        end: start,
        comma: None,
    }
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str, max_depth: usize, keep_depth: usize) -> Self {
        Self {
            source,
            at: 0,
            depth: 0,
            max_depth,
            keep_depth,
        }
    }

    /// Parses the source as one value, after any `#![enable(..)]` lines.
    pub fn whole(mut self) -> Result<Value<'a>, Fault> {
        self.skip_trivia()?;
        while self.rest().starts_with("#![") {
            self.at += "#!".len();
            self.read_value(&mut blank_value())?;
            self.skip_trivia()?;
        }
        let mut value = blank_value();
        self.read_value(&mut value)?;
        self.skip_trivia()?;
        match self.peek() {
            None => Ok(value),
            Some(_) => Err(self.expected("the end of the text")),
        }
    }

    /// Parses the next item of a list, with the comments that belong to it.
    pub fn item(&mut self) -> Result<Item<'a>, Fault> {
        let mut item = blank_item(self.at);
        self.skip_trivia()?;
        self.read_item(&mut item).map(|()| item)
    }

    /// Items and values are filled where they will stay, since moving them took half of the time.
    #[inline]
    fn read_item(&mut self, item: &mut Item<'a>) -> Result<(), Fault> {
        self.read_value(&mut item.value)?;
        self.skip_trivia()?;
        if self.eat(b':') {
            self.skip_trivia()?;
            item.key = Some(std::mem::replace(&mut item.value, blank_value()));
            self.read_value(&mut item.value)?;
            self.skip_trivia()?;
        }
        item.comma = self.eat(b',').then(|| self.at - 1);
        if item.comma.is_none() {
            self.at = item.value.end();
        }
        self.skip_line_comment();
        item.end = self.at;
        Ok(())
    }

    #[inline(always)]
    fn read_value(&mut self, value: &mut Value<'a>) -> Result<(), Fault> {
        (value.start, value.inner_start) = (self.at, self.at);
        value.kind = match &self.source.as_bytes()[self.at..] {
            [b'(', ..] => self.group(value, b')', ValueKind::Parens)?,
            [b'[', ..] => self.group(value, b']', ValueKind::List)?,
            [b'{', ..] => self.group(value, b'}', ValueKind::Map)?,
            [b'"', ..] => self.quoted(0, ValueKind::String)?,
            [b'\'', ..] => self.quoted(0, ValueKind::OtherLiteral)?,
            [b'b', b'"' | b'\'', ..] => self.quoted(1, ValueKind::OtherLiteral)?,
            [b'r', b'"', ..] | [b'r', b'#', b'"' | b'#', ..] => self.raw_string()?,
            [b'0'..=b'9' | b'-' | b'+' | b'.', ..] => self.number(),
            _ => {
                value.name = self.word()?;
                let end = self.at;
                self.skip_trivia()?;
                if self.peek() == Some(b'(') {
                    self.group(value, b')', ValueKind::Parens)?
                } else {
                    self.at = end;
                    ValueKind::Word
                }
            }
        };
        value.text = &self.source[value.start..self.at];
        Ok(())
    }

    fn group(
        &mut self,
        group: &mut Value<'a>,
        close: u8,
        kind: ValueKind,
    ) -> Result<ValueKind, Fault> {
        let open = self.at;
        if self.depth == self.max_depth {
            return Err(Fault {
                offset: open,
                kind: FormatErrorKind::TooDeep,
            });
        }
        self.depth += 1;
        self.at += 1;
        self.skip_line_comment();
        group.inner_start = self.at;
        if self.depth > self.keep_depth
            && let Some(end) = skim::past_group(
                self.source.as_bytes(),
                open,
                self.max_depth + 1 - self.depth,
            )
        {
            (self.at, self.depth) = (end, self.depth - 1);
            return Ok(kind);
        }
        let mut keyed = match kind {
            ValueKind::Parens => None,
            _ => Some(kind == ValueKind::Map),
        };
        let mut separated = true;
        loop {
            let start = self.at;
            self.skip_trivia()?;
            if self.eat(close) {
                self.depth -= 1;
                return Ok(kind);
            }
            if self.peek().is_none() {
                let bracket = &self.source[open..=open];
                let message = format!("this `{bracket}` is never closed; is the file cut short?");
                return Err(Fault::syntax(open, message));
            }
            if !separated {
                return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
            }
            let item = group.items.push_mut(blank_item(start));
            self.read_item(item)?;
            match (*keyed.get_or_insert(item.key.is_some()), &item.key) {
                (true, None) => {
                    return Err(Fault::syntax(
                        item.body_start(),
                        "expected `name: value` here",
                    ));
                }
                (false, Some(key)) => {
                    return Err(Fault::syntax(
                        key.start,
                        "expected a value without a name here",
                    ));
                }
                _ => {}
            }
            separated = item.comma.is_some();
            if self.depth > self.keep_depth {
                group.items.pop();
            }
        }
    }

    fn quoted(&mut self, prefix: usize, kind: ValueKind) -> Result<ValueKind, Fault> {
        let bytes = self.source.as_bytes();
        let quote = bytes[self.at + prefix];
        let mut at = self.at + prefix + 1;
        while let Some(&byte) = bytes.get(at) {
            at += if byte == b'\\' { 2 } else { 1 };
            if byte == quote {
                self.at = at;
                return Ok(kind);
            }
        }
        Err(Fault::syntax(self.at, "this quote is never closed"))
    }

    fn raw_string(&mut self) -> Result<ValueKind, Fault> {
        let rest = &self.rest()[1..];
        let hashes = rest.bytes().take_while(|&byte| byte == b'#').count();
        let closing = format!("\"{}", &rest[..hashes]);
        let length = rest[hashes..]
            .strip_prefix('"')
            .and_then(|contents| contents.find(&closing))
            .ok_or_else(|| Fault::syntax(self.at, "this raw string is never closed"))?;
        self.at += 1 + length + 2 * closing.len();
        Ok(ValueKind::String)
    }

    /// Only finds the end: whether the digits make sense depends on the type they are read as.
    fn number(&mut self) -> ValueKind {
        self.at = skim::past(self.source.as_bytes(), self.at, skim::is_in_number);
        ValueKind::Number
    }

    fn word(&mut self) -> Result<&'a str, Fault> {
        if self.rest().starts_with("r#") {
            self.at += 2;
        }
        let rest = self.rest();
        let mut length = skim::past(rest.as_bytes(), 0, skim::is_in_word);
        if rest.as_bytes().get(length).is_some_and(|it| !it.is_ascii()) {
            length = rest
                .find(|c: char| !c.is_alphanumeric() && c != '_')
                .unwrap_or(rest.len());
        }
        if length == 0 {
            return Err(self.expected("a value"));
        }
        self.at += length;
        Ok(&rest[..length])
    }

    #[inline]
    fn skip_trivia(&mut self) -> Result<(), Fault> {
        self.at = skim::past_space(self.source.as_bytes(), self.at);
        match self.peek() {
            Some(b'/' | 0x80..) => self.skip_rare_trivia(),
            _ => Ok(()),
        }
    }

    #[cold]
    fn skip_rare_trivia(&mut self) -> Result<(), Fault> {
        loop {
            match self.peek() {
                Some(b' ' | b'\t'..=b'\r') => self.at += 1,
                Some(b'/') if self.rest().starts_with("//") => self.skip_line_comment(),
                Some(b'/') if self.rest().starts_with("/*") => self.skip_block_comment()?,
                // Text pasted from a web page brings no-break and zero-width spaces.
                Some(0x80..) => match self.rest().chars().next() {
                    Some(c)
                        if c.is_whitespace()
                            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}') =>
                    {
                        self.at += c.len_utf8();
                    }
                    _ => return Ok(()),
                },
                _ => return Ok(()),
            }
        }
    }

    /// Skips the rest of the line if it holds just a comment or space, and stops before its end.
    #[inline]
    fn skip_line_comment(&mut self) {
        let bytes = self.source.as_bytes();
        let end = skim::past(bytes, self.at, |it| matches!(it, b' ' | b'\t' | b'\r'));
        if matches!(bytes[end..], [b'\n', ..] | [b'/', b'/', ..]) {
            self.at = skim::past(bytes, end, |it| it != b'\n');
        }
    }

    fn skip_block_comment(&mut self) -> Result<(), Fault> {
        let bytes = self.source.as_bytes();
        let (mut at, mut depth) = (self.at + 2, 1_usize);
        while depth > 0 {
            match bytes.get(at..at + 2) {
                Some(b"/*") => (at, depth) = (at + 2, depth + 1),
                Some(b"*/") => (at, depth) = (at + 2, depth - 1),
                Some(_) => at += 1,
                None => return Err(Fault::syntax(self.at, "this comment is never closed")),
            }
        }
        self.at = at;
        Ok(())
    }

    fn expected(&self, what: &str) -> Fault {
        let found = match self.rest().chars().next() {
            None => "the end of the text".to_owned(),
            Some(c @ ('“' | '”' | '„' | '‘' | '’')) => {
                format!("`{c}`; use straight quotes (\")")
            }
            Some('#') => "`#`; comments start with `//`".to_owned(),
            Some(c) if c.is_control() => format!("`{}`", c.escape_default()),
            Some(c) => format!("`{c}`"),
        };
        Fault::syntax(self.at, format!("expected {what}, found {found}"))
    }

    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }
}
