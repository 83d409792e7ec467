//! Tells whether a file is as it was last read or written, without holding it in memory.

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
};

use backstage_core::asset_folder::stream_atomically;
use backstage_format::SceneText;
use blake3::Hasher;

fn shorten(hash: blake3::Hash) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]))
}

pub(super) fn hash(bytes: &[u8]) -> u64 {
    shorten(blake3::hash(bytes))
}

pub(super) fn hash_text(text: &SceneText) -> u64 {
    let mut hasher = Hasher::new();
    // Writing to a hasher cannot fail.
    let _ = text.write_to(&mut hasher);
    shorten(hasher.finalize())
}

pub(super) fn hash_file(file: &Path) -> io::Result<u64> {
    let mut hasher = Hasher::new();
    hasher.update_reader(File::open(file)?)?;
    Ok(shorten(hasher.finalize()))
}

/// Replaces a file in one step, and returns its new hash.
pub(super) fn write_and_hash(file: &Path, text: &SceneText) -> io::Result<u64> {
    let mut hasher = Hasher::new();
    stream_atomically(file, |it| text.write_to(Both(it, &mut hasher)))?;
    Ok(shorten(hasher.finalize()))
}

struct Both<'a>(&'a mut File, &'a mut Hasher);

impl Write for Both<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.0.write(bytes)?;
        self.1.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
