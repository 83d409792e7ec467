//! Puts a build in its place. It removes only what an earlier build has listed as its own.

use std::{
    collections::BTreeSet,
    fs,
    io::{self, Write},
    path::{Component, Path, PathBuf},
};

use flate2::{Compression, write::DeflateEncoder};
use rawzip::{CompressionMethod, ZipArchiveWriter, time::UtcDateTime};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::{BuildError, Control, Event, Packaged};

/// The first day that a zip file can name, so that the same files give the same archive.
const ARCHIVE_DATE: i64 = 315_532_800;

/// The files that a build has written, relative to the folder that this stands in.
#[derive(Default, Serialize, Deserialize)]
struct Written {
    version: u32,
    files: BTreeSet<String>,
}

pub(crate) struct Output {
    out: PathBuf,
    pub name: String,
}

/// The files in a folder, with `/` between their parts.
fn files_in(folder: &Path) -> Result<Vec<String>, BuildError> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.map_err(BuildError::new)?;
        let path = entry
            .path()
            .strip_prefix(folder)
            .ok()
            .filter(|_| entry.file_type().is_file());
        files.extend(path.map(|it| it.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")));
    }
    Ok(files)
}

pub(crate) fn zip(
    folder: &Path,
    name: &str,
    to: &Path,
    control: &mut Control,
) -> Result<(), BuildError> {
    let files = files_in(folder)?;
    let mut zip = ZipArchiveWriter::new(io::BufWriter::new(
        fs::File::create(to).map_err(BuildError::at(to))?,
    ));
    for (done, path) in files.iter().enumerate() {
        (control.report)(Event::Progress(done, files.len(), path.clone()));
        let mut file = fs::File::open(folder.join(path)).map_err(BuildError::at(folder))?;
        // At the top there is only the program, or what a web server serves.
        let mode = if path.contains('/') {
            0o100_644
        } else {
            0o100_755
        };
        let name = format!("{name}/{path}");
        let (mut entry, sums) = (zip.new_file(&name))
            .compression_method(CompressionMethod::DEFLATE)
            .last_modified(UtcDateTime::from_unix(ARCHIVE_DATE))
            .unix_permissions(mode)
            .start()
            .map_err(BuildError::new)?;
        let mut contents = sums.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
        while io::copy(&mut io::Read::take(&mut file, 1 << 20), &mut contents)
            .map_err(BuildError::at(to))?
            > 0
        {
            control.check()?;
        }
        let (encoder, sums) = contents.finish().map_err(BuildError::new)?;
        encoder.finish().map_err(BuildError::at(to))?;
        entry.finish(sums).map_err(BuildError::new)?;
    }
    zip.finish()
        .map_err(BuildError::new)?
        .flush()
        .map_err(BuildError::at(to))
}

/// Where a path leads, though its end may not exist yet.
pub(crate) fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut found = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = found.pop(),
            _ => found.push(part),
        }
        if let (Component::Normal(_), Ok(real)) = (part, found.canonicalize()) {
            found = real;
        }
    }
    found
}

impl Output {
    pub fn new(out: &Path, name: &str, assets: &Path) -> Result<Self, BuildError> {
        if real(out).starts_with(real(assets)) {
            return Err(BuildError::new(
                "a build cannot go into the asset folder; choose another folder",
            ));
        }
        let output = Self {
            out: std::path::absolute(out).map_err(BuildError::at(out))?,
            name: name.to_owned(),
        };
        // Now, and not only after minutes of compiling.
        output.check_free(&output.written(), &format!("{name}.zip"))?;
        Ok(output)
    }

    /// On the same disk, so that its files can be moved.
    pub fn staging(&self) -> Result<TempDir, BuildError> {
        let made = fs::create_dir_all(&self.out).and_then(|()| {
            tempfile::Builder::new()
                .prefix(".building-")
                .tempdir_in(&self.out)
        });
        made.map_err(BuildError::at(&self.out))
    }

    fn list_path(&self) -> PathBuf {
        self.out.join(format!(".{}.json", self.name))
    }

    /// Whether a path stays in the build's own folder, through no link.
    fn is_inside(&self, file: &str) -> bool {
        let path = Path::new(file);
        let is_link = |it: &Path| !it.as_os_str().is_empty() && self.out.join(it).is_symlink();
        (path.starts_with(&self.name) || file == format!("{}.zip", self.name))
            && path
                .components()
                .all(|it| matches!(it, Component::Normal(_)))
            && !path.ancestors().any(is_link)
    }

    fn written(&self) -> BTreeSet<String> {
        let list = fs::read(self.list_path())
            .ok()
            .and_then(|it| serde_json::from_slice::<Written>(&it).ok());
        list.unwrap_or_default()
            .files
            .into_iter()
            .filter(|it| self.is_inside(it))
            .collect()
    }

    fn note(&self, files: BTreeSet<String>) -> Result<(), BuildError> {
        let write = || {
            // Not private as temporary files are: another account may build here next.
            let mut file =
                tempfile::Builder::new().make_in(&self.out, |it| fs::File::create_new(it))?;
            serde_json::to_writer_pretty(&mut file, &Written { version: 1, files })?;
            file.persist(self.list_path())
                .map(drop)
                .map_err(io::Error::from)
        };
        write().map_err(BuildError::at(&self.out))
    }

    fn check_free(&self, written: &BTreeSet<String>, file: &str) -> Result<(), BuildError> {
        let place = self.out.join(file);
        let is_ours = || {
            // Where case does not count, it may have been written under another spelling.
            let mut alike = written
                .iter()
                .filter(|it| it.to_lowercase() == file.to_lowercase());
            let is_listed = |it: &String| written.contains(&format!("{file}/{it}"));
            written.contains(file)
                || alike.any(|it| real(&self.out.join(it)) == real(&place))
                || place.is_dir() && files_in(&place).is_ok_and(|it| it.iter().all(is_listed))
        };
        // A file that stands where one of its folders is to be.
        let mut folders = file.match_indices('/').map(|it| &file[..it.0]);
        let blocked = folders.find(|it| self.out.join(it).is_file() && !written.contains(*it));
        let is_taken = !self.is_inside(file) || (place.exists() && !is_ours());
        match blocked.or(is_taken.then_some(file)) {
            Some(taken) => Err(BuildError::new(format!(
                "{} is in the way, and no build wrote it; move it, or build into another folder",
                self.out.join(taken).display()
            ))),
            None => Ok(()),
        }
    }

    pub fn replace(&self, folder: &Path, archive: &Path) -> Result<Packaged, BuildError> {
        let (old, zip_name) = (self.written(), format!("{}.zip", self.name));
        let files = files_in(folder)?
            .into_iter()
            .map(|it| (format!("{}/{it}", self.name), folder.join(it)));
        let moves: Vec<_> = files
            .chain([(zip_name.clone(), archive.to_owned())])
            .collect();
        moves
            .iter()
            .try_for_each(|it| self.check_free(&old, &it.0))?;
        let new: BTreeSet<_> = moves.iter().map(|it| it.0.clone()).collect();
        // Both, so that a build which is cut short here has still listed all that it wrote.
        self.note(&old | &new)?;
        for stale in old.difference(&new).map(|it| self.out.join(it)) {
            _ = fs::remove_file(&stale);
            // Only an empty folder goes.
            stale
                .ancestors()
                .skip(1)
                .take_while(|it| *it != self.out)
                .for_each(|it| _ = fs::remove_dir(it));
        }
        for (file, from) in moves {
            let to = self.out.join(file);
            let moved = to
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::rename(from, &to));
            moved.map_err(BuildError::at(&to))?;
        }
        self.note(new)?;
        let archive = self.out.join(zip_name);
        Ok(Packaged {
            folder: self.out.join(&self.name),
            archive_bytes: fs::metadata(&archive).map_or(0, |it| it.len()),
            archive,
        })
    }
}
