//! Tells one version of some files from another, without reading them.

use std::{fs, time::SystemTime};

use backstage_core::asset_folder::AssetFolder;
use serde::{Deserialize, Serialize};

use crate::files::meta_of;

/// The size of a file, and when it was written. None if it is not there.
type Stamp = Option<(u64, Option<SystemTime>)>;

/// The files that something was made from, each with how it and its `.meta` were then.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Versions(Vec<(String, [Stamp; 2])>);

fn stamps(folder: &AssetFolder, path: &str) -> [Stamp; 2] {
    [path, &meta_of(path)].map(|it| {
        let file = fs::metadata(folder.locate(it)).ok()?;
        // serde refuses earlier times.
        let time = file
            .modified()
            .ok()
            .filter(|it| *it > SystemTime::UNIX_EPOCH);
        Some((file.len(), time))
    })
}

impl Versions {
    pub fn of(folder: &AssetFolder, path: &str) -> Self {
        Self(vec![(path.to_owned(), stamps(folder, path))])
    }

    /// Adds a file, before it is read. Returns whether it is new.
    pub fn add(&mut self, folder: &AssetFolder, path: &str) -> bool {
        let is_new = self.paths().all(|it| it != path);
        self.0
            .extend(is_new.then(|| (path.to_owned(), stamps(folder, path))));
        is_new
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(path, _)| path.as_str())
    }

    /// Each file by itself.
    pub fn split(&self) -> impl Iterator<Item = (&str, Self)> {
        self.0
            .iter()
            .map(|it| (it.0.as_str(), Self(vec![it.clone()])))
    }

    /// The size of them all.
    pub fn bytes(&self) -> u64 {
        self.0
            .iter()
            .filter_map(|(_, [file, _])| Some(file.as_ref()?.0))
            .sum()
    }

    pub fn are_current(&self, folder: &AssetFolder) -> bool {
        self.0
            .iter()
            .all(|(path, then)| stamps(folder, path) == *then)
    }
}
