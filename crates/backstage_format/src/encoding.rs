//! How a file's characters and line ends are stored, so that it is written as it was found.

use std::borrow::Cow;

use crate::{FormatError, FormatErrorKind, Location, MAX_FILE_BYTES};

const BOM: char = '\u{feff}';

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Charset {
    #[default]
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Charset {
    /// A scene starts with a byte-order mark or an ASCII character, so two bytes tell.
    pub fn detect(bytes: &[u8]) -> Self {
        match bytes {
            [0xff, 0xfe, ..] | [1..=127, 0, ..] => Self::Utf16Le,
            [0xfe, 0xff, ..] | [0, 1..=127, ..] => Self::Utf16Be,
            _ => Self::Utf8,
        }
    }

    pub fn decode(bytes: &[u8]) -> Result<(Self, Cow<'_, str>), FormatError> {
        check_size(bytes.len())?;
        let charset = Self::detect(bytes);
        let text = match charset {
            Self::Utf8 => Cow::Borrowed(str::from_utf8(bytes).map_err(|error| {
                invalid_after(&String::from_utf8_lossy(&bytes[..error.valid_up_to()]))
            })?),
            Self::Utf16Le => Cow::Owned(decode_utf16(bytes, u16::from_le_bytes)?),
            Self::Utf16Be => Cow::Owned(decode_utf16(bytes, u16::from_be_bytes)?),
        };
        Ok((charset, text))
    }

    pub fn encode(self, text: String) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into_bytes(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, FormatError> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| invalid_after(&text))?);
    }
    if odd.is_empty() {
        Ok(text)
    } else {
        Err(invalid_after(&text))
    }
}

fn invalid_after(valid: &str) -> FormatError {
    FormatError::new(Location::START.after(valid), FormatErrorKind::Encoding)
}

pub(crate) fn check_size(bytes: usize) -> Result<(), FormatError> {
    if bytes > MAX_FILE_BYTES {
        return Err(FormatError::new(Location::START, FormatErrorKind::TooLarge));
    }
    Ok(())
}

/// What is taken off a text before it is parsed, and put back when it is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Framing {
    bom: bool,
    /// Set only if every line ends alike. Mixed line ends stay in the text, as white space.
    line_end: Option<&'static str>,
}

impl Framing {
    pub fn strip(text: &str) -> (Self, Cow<'_, str>) {
        let bom = text.starts_with(BOM);
        let text = text.strip_prefix(BOM).unwrap_or(text);
        let line_end = if !text.contains('\r') {
            None
        } else if !text.contains('\n') {
            Some("\r")
        } else {
            (text.matches("\r\n").count() == text.matches('\n').count()).then_some("\r\n")
        };
        let text = line_end.map_or(Cow::Borrowed(text), |end| text.replace(end, "\n").into());
        (Self { bom, line_end }, text)
    }

    /// For the rest of a text whose start has been restored.
    pub fn past_start(self) -> Self {
        Self { bom: false, ..self }
    }

    pub fn restore(self, mut text: String) -> String {
        if let Some(end) = self.line_end {
            text = text.replace('\n', end);
        }
        if self.bom {
            text.insert(0, BOM);
        }
        text
    }
}
