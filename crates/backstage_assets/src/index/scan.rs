//! Reading folders.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use backstage_ui::AssetKinds;

use crate::kinds::{below, join};

/// A file or a folder in a [`Folder`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Its name.
    pub name: String,
    /// Whether it is a folder.
    pub is_folder: bool,
    /// The position of its kind among the [`AssetKinds`].
    pub kind: Option<usize>,
    /// Its size in bytes.
    pub size: u64,
    /// When it was last written.
    pub modified: Option<SystemTime>,
}

/// What one folder holds. Hidden files and Bevy's `.meta` files are left out.
#[derive(Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Folder {
    /// Its asset path, which is empty for the asset folder.
    pub path: String,
    /// Folders first, then by name, with numbers in their order.
    pub entries: Vec<Entry>,
    /// A sentence for each thing in it that was skipped.
    pub problems: Vec<String>,
}

impl Folder {
    /// The folders in it.
    pub fn folders(&self) -> &[Entry] {
        &self.entries[..self.entries.partition_point(|it| it.is_folder)]
    }
}

/// The whole asset folder at one time. A clone shares its folders.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing(BTreeMap<String, Arc<Folder>>);

impl Listing {
    /// Reads all of a folder, on this thread.
    pub fn read(root: &Path, kinds: &AssetKinds) -> Self {
        let mut listing = Self::default();
        listing.read_again(root, kinds, "");
        listing
    }

    /// A folder by its asset path.
    pub fn folder(&self, path: &str) -> Option<&Arc<Folder>> {
        self.0.get(path)
    }

    /// All folders, each before those in it.
    pub fn folders(&self) -> impl Iterator<Item = &Arc<Folder>> {
        self.0.values()
    }

    /// The asset path and the entry of every file.
    pub fn files(&self) -> impl Iterator<Item = (String, &Entry)> {
        self.folders().flat_map(|folder| {
            let files = folder.entries.iter().filter(|it| !it.is_folder);
            files.map(|it| (join(&folder.path, &it.name), it))
        })
    }

    /// A file or a folder by its asset path.
    pub fn entry(&self, path: &str) -> Option<&Entry> {
        let (folder, name) = crate::kinds::split_path(path);
        self.folder(folder)?
            .entries
            .iter()
            .find(|it| it.name == name)
    }

    /// Reads one folder again, with those in it that are new.
    pub(super) fn read_again(&mut self, root: &Path, kinds: &AssetKinds, path: &str) {
        let mut waiting = vec![path.to_owned()];
        while let Some(path) = waiting.pop() {
            let new = read_folder(root, kinds, path);
            let old = self.0.remove(&new.path).unwrap_or_default();
            for gone in old
                .folders()
                .iter()
                .filter(|old| new.folders().iter().all(|it| it.name != old.name))
            {
                let gone = join(&new.path, &gone.name);
                self.0.retain(|path, _| below(&gone, path).is_none());
            }
            let inside = new.folders().iter().map(|it| join(&new.path, &it.name));
            waiting.extend(inside.filter(|it| !self.0.contains_key(it)));
            self.0.insert(
                new.path.clone(),
                if *old == new { old } else { Arc::new(new) },
            );
        }
    }
}

fn read_folder(root: &Path, kinds: &AssetKinds, path: String) -> Folder {
    let mut folder = Folder {
        path,
        ..Folder::default()
    };
    let found = match fs::read_dir(root.join(&folder.path)) {
        Ok(found) => found,
        // A game need not have an asset folder, and any other is gone from its parent by now.
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return folder,
        Err(error) => {
            let name = Some(&*folder.path)
                .filter(|it| !it.is_empty())
                .unwrap_or("The asset folder");
            folder
                .problems
                .push(format!("{name} cannot be read: {error}"));
            return folder;
        }
    };
    for item in found.flatten() {
        let name = item.file_name();
        if name.as_encoded_bytes().starts_with(b".") || name.as_encoded_bytes().ends_with(b".meta")
        {
            continue;
        }
        match read_entry(root, kinds, &folder.path, &item) {
            Ok(entry) => folder.entries.push(entry),
            Err(why) => folder.problems.push(format!(
                "{} {why}",
                join(&folder.path, &name.to_string_lossy())
            )),
        }
    }
    folder
        .entries
        .sort_by_cached_key(|it| (!it.is_folder, sort_key(&it.name)));
    folder
}

fn read_entry(
    root: &Path,
    kinds: &AssetKinds,
    folder: &str,
    item: &fs::DirEntry,
) -> Result<Entry, String> {
    let name = item
        .file_name()
        .into_string()
        .map_err(|_| "has a name that is not Unicode")?;
    if name.contains('#') {
        return Err("has a `#` in its name, so Bevy cannot load it".into());
    }
    let mut about = item
        .metadata()
        .map_err(|error| format!("cannot be read: {error}"))?;
    if about.is_symlink() {
        let broken = |_| "is a link that leads nowhere";
        let target = item.path().canonicalize().map_err(broken)?;
        let real = |path: &Path| root.join(path).canonicalize().ok();
        let way_here: Vec<PathBuf> = Path::new(folder).ancestors().filter_map(real).collect();
        if way_here.iter().any(|it| it.starts_with(&target)) {
            return Err("is a link to a folder that contains it".into());
        }
        if way_here.last().is_none_or(|root| !target.starts_with(root)) {
            return Err("is a link that leads out of the asset folder".into());
        }
        about = fs::metadata(target).map_err(broken)?;
    }
    // Reading a pipe or a device might never end.
    if !about.is_dir() && !about.is_file() {
        return Err("is no ordinary file".into());
    }
    let is_file = about.is_file();
    Ok(Entry {
        is_folder: !is_file,
        kind: kinds.position_of(&name).filter(|_| is_file),
        size: if is_file { about.len() } else { 0 },
        modified: about.modified().ok().filter(|_| is_file),
        name,
    })
}

/// Orders names in any case alike, and `tile2` before `tile10`.
fn sort_key(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(name.len() + 4);
    for run in name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
    {
        if run[0].is_ascii_digit() {
            key.extend([b'0', run.len().min(255) as u8]);
        }
        key.extend(run.iter().map(u8::to_ascii_lowercase));
    }
    key
}
