//! Where a game keeps its files.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use backstage_format::{Problem, Value, names::normal_path};

/// The name of the file that describes a game's types.
pub const SCHEMA_FILE: &str = "backstage.schema.json";

/// The name of the file that holds a project's settings.
pub const PROJECT_FILE: &str = "backstage.project.ron";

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
        let walk = walkdir::WalkDir::new(&self.assets)
            .follow_links(true)
            .min_depth(1)
            .sort_by_file_name();
        let mut files = Vec::new();
        for entry in walk
            .into_iter()
            .filter_entry(|it| !it.file_name().as_encoded_bytes().starts_with(b"."))
        {
            let entry = match entry {
                // A game need not have assets, and a link may lead nowhere or in a circle.
                Err(it)
                    if it
                        .io_error()
                        .is_none_or(|it| it.kind() == io::ErrorKind::NotFound) =>
                {
                    continue;
                }
                entry => entry?,
            };
            let path = entry
                .path()
                .strip_prefix(&self.assets)
                .ok()
                .and_then(Path::to_str);
            let path = path.filter(|_| entry.file_type().is_file());
            files.extend(path.map(|it| it.replace(std::path::MAIN_SEPARATOR, "/")));
        }
        Ok(files)
    }

    /// The asset path of the scene that the project's settings start with.
    pub fn start_scene(&self) -> Result<Option<String>, Problem> {
        let bytes = match fs::read(&self.settings) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|it| Problem::new(it.to_string()))?,
        };
        let text = backstage_format::decode(&bytes)?;
        let whole = Value::parse(&text)?;
        let Some(value) = ["pages", "Game", "start_scene"]
            .iter()
            .try_fold(&whole, |it, name| it.get(name))
        else {
            return Ok(None);
        };
        let path = value
            .as_path()
            .ok_or_else(|| Problem::new(value.complaint("a path in double quotes")))?;
        Ok(Some(normal_path(path.trim())).filter(|it| !it.is_empty()))
    }
}
