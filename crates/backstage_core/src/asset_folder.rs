//! The game's asset folder on disk, and the paths that stay inside it.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

pub use backstage_format::files::{split_label, stream_atomically, write_atomically};
use bevy::{asset::io::file::FileAssetReader, prelude::*};

/// A listing ends after this many files and folders.
const MOST_LISTED: usize = 200_000;

/// The folder that the game's `AssetPlugin` reads from.
#[derive(Resource, Clone, Debug)]
pub struct AssetFolder(PathBuf);

/// A path that does not name a file inside the asset folder.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{path}` {reason}")]
pub struct PathError {
    path: String,
    reason: &'static str,
}

impl AssetFolder {
    /// The folder itself. It may not exist yet.
    pub fn root(&self) -> &Path {
        &self.0
    }

    /// A path as a user typed it, made into an asset path: relative, with `/`, without `.` or `..`.
    pub fn clean(&self, typed: &str) -> Result<String, PathError> {
        let refuse = |reason| PathError {
            path: typed.to_owned(),
            reason,
        };
        if typed.starts_with(['/', '\\']) || typed.contains(':') {
            return Err(refuse("must be relative to the asset folder"));
        }
        if typed.contains(|c: char| c == '#' || c.is_control()) {
            return Err(refuse(
                "has a `#` or a control character, which Bevy cannot load",
            ));
        }
        let mut parts = Vec::new();
        for part in typed.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." if parts.pop().is_some() => {}
                ".." => return Err(refuse("leads out of the asset folder")),
                name => parts.push(name),
            }
        }
        if parts.is_empty() {
            return Err(refuse("names no file"));
        }
        let clean = parts.join("/");
        if self.is_left_through_a_link(&clean) {
            return Err(refuse("leads out of the asset folder through a link"));
        }
        Ok(clean)
    }

    /// Where the file of a [clean](Self::clean) path is.
    pub fn locate(&self, clean: &str) -> PathBuf {
        self.0.join(clean)
    }

    /// The asset paths of its files, in no order, without hidden ones and those that Bevy cannot
    /// name. Links to folders are not followed, and a vast folder is not read to its end.
    pub fn files(&self) -> Vec<String> {
        let (mut files, mut folders, mut budget) =
            (Vec::new(), vec![String::new()], 0..MOST_LISTED);
        while let Some(folder) = folders.pop() {
            let entries = fs::read_dir(self.locate(&folder)).into_iter().flatten();
            for (entry, _) in entries.flatten().zip(&mut budget) {
                let name = entry.file_name().into_string().ok();
                let is_folder = entry.file_type().is_ok_and(|it| it.is_dir());
                match name.filter(|it| !it.starts_with('.') && !it.contains('#')) {
                    Some(name) if is_folder => folders.push(format!("{folder}{name}/")),
                    Some(name) => files.push(format!("{folder}{name}")),
                    None => {}
                }
            }
        }
        files
    }

    /// The folder beside it for one user's state, made now if need be. It keeps itself out of git.
    pub fn state_folder(&self) -> io::Result<PathBuf> {
        let folder = self.state_path();
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(".gitignore"), "*\n")?;
        Ok(folder)
    }

    /// Where the [state folder](Self::state_folder) is, or would be. Nothing is made.
    pub fn state_path(&self) -> PathBuf {
        self.game_folder().join(".backstage")
    }

    /// The folder that it lies in.
    pub fn game_folder(&self) -> &Path {
        self.0.parent().unwrap_or(&self.0)
    }

    fn is_left_through_a_link(&self, clean: &str) -> bool {
        let Ok(root) = self.0.canonicalize() else {
            return false;
        };
        let file = root.join(clean);
        let nearest_existing = file.ancestors().find_map(|it| it.canonicalize().ok());
        nearest_existing.is_some_and(|real| !real.starts_with(&root))
    }
}

pub(crate) fn plugin(app: &mut App) {
    let plugins = app.get_added_plugins::<AssetPlugin>();
    let setting = plugins.first().map_or("assets", |it| it.file_path.as_str());
    let folder = AssetFolder(FileAssetReader::get_base_path().join(setting));
    app.insert_resource(folder);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_cleaned_or_refused() {
        let folder = AssetFolder("no-such-folder".into());
        assert_eq!(folder.clean(r".\a\..\b//c.ron").unwrap(), "b/c.ron");
        for bad in [
            "",
            ".",
            "../a",
            "a/../../b",
            "/a",
            r"C:\a",
            "x://a",
            "a#b",
            "a\0",
        ] {
            assert!(folder.clean(bad).is_err(), "{bad:?}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_link_cannot_lead_out() {
        let (inside, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(outside.path(), inside.path().join("link")).unwrap();
        let folder = AssetFolder(inside.path().into());
        assert!(folder.clean("link/new/a.ron").is_err());
        assert!(folder.clean("new/a.ron").is_ok());
    }
}
