//! Reading and writing whole files, with errors that name them.

use std::{fs, path::Path};

use backstage_format::files::write_atomically;

pub fn read(file: &Path) -> Result<Vec<u8>, String> {
    fs::read(file).map_err(|error| format!("cannot read `{}`: {error}", file.display()))
}

/// Replaces a file in one step: whatever happens, it holds all of the old bytes or all of the new.
pub fn write(file: &Path, bytes: &[u8]) -> Result<(), String> {
    write_atomically(file, bytes)
        .map_err(|error| format!("cannot write `{}`: {error}", file.display()))
}
