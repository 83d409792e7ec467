//! Reading and writing whole files, with errors that name them.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

pub fn read(file: &Path) -> Result<Vec<u8>, String> {
    fs::read(file).map_err(|error| format!("cannot read `{}`: {error}", file.display()))
}

/// Replaces a file in one step: whatever happens, it holds all of the old bytes or all of the new.
pub fn write(file: &Path, bytes: &[u8]) -> Result<(), String> {
    replace(file, bytes).map_err(|error| format!("cannot write `{}`: {error}", file.display()))
}

fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming onto a link would replace the link, not the file behind it.
    let file = file.canonicalize().or_else(|_| std::path::absolute(file))?;
    let folder = file.parent().ok_or(io::ErrorKind::InvalidInput)?;
    // Made as any new file is, since a temporary file's own mode would lock team-mates out.
    let mut temporary = tempfile::Builder::new()
        .prefix(".saving-")
        .make_in(folder, |path| fs::File::create_new(path))?;
    temporary.write_all(bytes)?;
    if let Ok(old) = fs::metadata(&file) {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.as_file().sync_all()?;
    temporary.persist(&file)?;
    Ok(())
}
