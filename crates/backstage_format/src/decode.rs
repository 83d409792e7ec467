//! Reading other text files as tolerantly as scenes.

use crate::{
    FormatError,
    encoding::{Charset, Framing},
};

/// The text of a UTF-8 or UTF-16 file, without its byte-order mark, and with `\n` for its line ends
/// if they are all alike.
pub fn decode(bytes: &[u8]) -> Result<String, FormatError> {
    let (_, text) = Charset::decode(bytes)?;
    Ok(Framing::strip(&text).1.into_owned())
}
