//! Where a game keeps its files.

use std::{
    io,
    path::{Path, PathBuf},
};

use backstage_format::files::PROJECT_FILE;

/// The name of the file that describes a game's types.
pub const SCHEMA_FILE: &str = "backstage.schema.json";

/// The places of a game's files.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The asset folder.
    pub assets: PathBuf,
    /// The type schema.
    pub schema: PathBuf,
    /// The project's settings.
    pub settings: PathBuf,
}

impl Layout {
    /// The usual places in a game's folder.
    pub fn of_game(folder: impl AsRef<Path>) -> Self {
        Self::around(folder.as_ref().join("assets"))
    }

    /// The usual places beside an asset folder.
    pub fn around(assets: impl Into<PathBuf>) -> Self {
        let assets = assets.into();
        Self {
            schema: assets.with_file_name(SCHEMA_FILE),
            settings: assets.with_file_name(PROJECT_FILE),
            assets,
        }
    }

    /// The asset path of every file, without hidden ones, in order. Links are followed.
    pub fn files(&self) -> io::Result<Vec<String>> {
        self.walk(&mut |_, _| {})
    }

    /// The same. `passed_over` gets what no asset path can name, and why.
    pub(crate) fn walk(&self, passed_over: &mut dyn FnMut(&Path, &str)) -> io::Result<Vec<String>> {
        let walk = walkdir::WalkDir::new(&self.assets)
            .follow_links(true)
            .min_depth(1)
            .sort_by_file_name();
        let is_shown = |it: &Path| {
            it.file_name()
                .is_some_and(|it| !it.as_encoded_bytes().starts_with(b"."))
        };
        let mut files = Vec::new();
        for entry in walk.into_iter().filter_entry(|it| is_shown(it.path())) {
            let entry = match entry {
                Err(it)
                    if it
                        .io_error()
                        .is_none_or(|it| it.kind() == io::ErrorKind::NotFound) =>
                {
                    // A game need not have assets.
                    if let Some(link) = it.path().filter(|it| it.is_symlink() && is_shown(it)) {
                        passed_over(link, "the link leads nowhere, or in a circle");
                    }
                    continue;
                }
                entry => entry?,
            };
            let path = entry.path().strip_prefix(&self.assets).ok();
            match path
                .filter(|_| entry.file_type().is_file())
                .map(Path::to_str)
            {
                Some(Some(path)) => files.push(path.replace(std::path::MAIN_SEPARATOR, "/")),
                Some(None) => passed_over(entry.path(), "the name is not Unicode"),
                None => {}
            }
        }
        Ok(files)
    }
}
