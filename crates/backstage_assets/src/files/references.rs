//! Which files name which.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use backstage_core::{asset_folder::AssetFolder, project::GameSettings};
use backstage_format::files::PROJECT_FILE;
use backstage_scene::{SceneText, SharedFiles, TWEAKS_FILE};
use backstage_ui::AssetKinds;
use backstage_undo::Documents;
use bevy::prelude::*;
use percent_encoding::percent_decode_str;

use crate::{
    index::{Listing, read_now},
    kinds::{self, below, file_of, join, label_of, split_path, upwards},
    parts,
};

/// Rust files beyond these are not read, in case the game's folder is a home folder.
const MOST_SOURCES: usize = 5_000;

/// Whether a file may be in the format of scenes.
pub(super) fn is_ron(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".ron")
}

/// The file that a string stands for, if it is a path in the asset folder.
pub(crate) fn named_file(text: &str) -> Option<String> {
    SharedFiles::normal_path(file_of(text))
        .ok()
        .filter(|it| !it.contains("://"))
}

/// The file that a glTF means by an address.
pub(crate) fn resolve_uri(gltf: &str, uri: &str) -> Option<String> {
    named_file(&join(
        split_path(gltf).0,
        &percent_decode_str(uri).decode_utf8().ok()?,
    ))
}

/// The files of the asset folder, and what names each.
pub(crate) struct References {
    files: BTreeSet<String>,
    /// By the path that is named, whether or not there is such a file.
    users: BTreeMap<String, BTreeSet<String>>,
    /// The same for the game's Rust files, by their paths in its folder.
    in_code: BTreeMap<String, BTreeSet<String>>,
}

impl References {
    /// Reads every file that can name another. An open one counts with its unsaved edits too.
    pub fn find(world: &World) -> Self {
        let (folder, listing) = (world.resource::<AssetFolder>(), read_now(world));
        let files: BTreeSet<_> = listing.files().map(|(path, _)| path).collect();
        let mut users: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        let mut note = |user: &str, named: Option<String>| {
            named.map(|it| users.entry(it).or_default().insert(user.to_owned()));
        };
        for path in &files {
            if label_of(world, path) == kinds::MODEL {
                let json = parts::read_json(&folder.locate(path)).unwrap_or_default();
                parts::uris_of(&json).for_each(|uri| note(path, resolve_uri(path, uri)));
            } else if label_of(world, path) == kinds::SHADER {
                let source = fs::read_to_string(folder.locate(path)).unwrap_or_default();
                let imports = source
                    .lines()
                    .filter(|it| it.trim_start().starts_with("#i"));
                imports
                    .flat_map(quoted)
                    .for_each(|it| note(path, named_file(it)));
            } else if is_ron(path)
                && let Ok(bytes) = fs::read(folder.locate(path))
            {
                match SceneText::from_bytes(&bytes) {
                    Ok(text) => text.visit_paths(|it| note(path, named_file(it))),
                    Err(_) => quoted(&String::from_utf8_lossy(&bytes))
                        .for_each(|it| note(path, named_file(it))),
                }
            }
        }
        for (_, document) in world
            .resource::<Documents>()
            .iter()
            .filter(|(_, it)| it.is_unsaved())
        {
            let user = document.path().unwrap_or(document.title());
            document.text().visit_paths(|it| note(user, named_file(it)));
        }
        let start_scene = world.resource::<GameSettings>().start_scene.trim();
        note(
            PROJECT_FILE,
            named_file(start_scene).filter(|it| !it.is_empty()),
        );
        Self {
            in_code: read_code(folder.root(), &listing),
            files,
            users,
        }
    }

    /// What names any of these files, or anything in these folders, and is not among them.
    pub fn users_of(&self, paths: &[String]) -> BTreeSet<String> {
        let paths = BTreeSet::from_iter(paths.iter().map(String::as_str));
        let is_among = |path: &str| upwards(path).any(|it| paths.contains(it));
        let users_in = |all: &BTreeMap<String, BTreeSet<String>>, must_be_file: bool| {
            let named = all.iter().filter(|(named, _)| {
                is_among(named) && (!must_be_file || self.files.contains(*named))
            });
            Vec::from_iter(named.flat_map(|(_, users)| users).cloned())
        };
        let in_files = users_in(&self.users, true).into_iter();
        (in_files.filter(|it| !is_among(it)))
            .chain(users_in(&self.in_code, false))
            .collect()
    }

    /// The files that name a path, whether or not there is such a file.
    pub fn naming<'a>(&'a self, path: &String) -> impl Iterator<Item = &'a String> + use<'a> {
        self.users.get(path).into_iter().flatten()
    }

    /// The Rust files that name a file, or anything in a folder.
    pub fn code_naming(&self, path: &str) -> BTreeSet<String> {
        let named = self
            .in_code
            .iter()
            .filter(|(named, _)| below(path, named).is_some());
        named.flat_map(|(_, users)| users).cloned().collect()
    }

    /// The files that are named and are not there, each with what names it.
    pub fn missing(&self, kinds: &AssetKinds) -> BTreeMap<String, BTreeSet<String>> {
        // A string is taken for a path if it ends like one.
        let is_path = |path: &str| kinds.of(path).is_some() || path.ends_with(".bin");
        let missing = self
            .users
            .iter()
            .filter(|(path, _)| is_path(path) && !self.files.contains(*path));
        missing
            .map(|(path, users)| (path.clone(), users.clone()))
            .collect()
    }

    /// The files that no other names, no Rust file names, and the game has not loaded.
    pub fn unused(&self, server: &AssetServer) -> Vec<String> {
        let is_used = |path: &String| {
            path == TWEAKS_FILE
                || self
                    .users
                    .get(path)
                    .is_some_and(|users| users.iter().any(|it| it != path))
                || upwards(path).any(|it| self.in_code.contains_key(it))
                || server.get_path_id(path.clone()).is_some()
        };
        self.files
            .iter()
            .filter(|it| !is_used(it))
            .cloned()
            .collect()
    }
}

/// What stands between double quotes on a line.
pub(super) fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .flat_map(|line| line.split('"').skip(1).step_by(2))
}

/// The files and folders that the strings in the game's Rust files name.
fn read_code(assets: &Path, listing: &Listing) -> BTreeMap<String, BTreeSet<String>> {
    let mut named: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let game = assets.parent().unwrap_or(assets);
    let (mut waiting, mut count) = (
        Vec::from(["src", "examples", "crates"].map(|it| game.join(it))),
        0,
    );
    while let Some(folder) = waiting.pop().filter(|_| count < MOST_SOURCES) {
        for item in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = item.path();
            if item.file_type().is_ok_and(|it| it.is_dir()) && item.file_name() != "target" {
                waiting.push(path);
            } else if path.extension().is_some_and(|it| it == "rs") && path.is_file() {
                count += 1;
                let (source, user) = (
                    fs::read_to_string(&path).unwrap_or_default(),
                    path.strip_prefix(game).unwrap_or(&path),
                );
                for asset in quoted(&source)
                    .filter_map(named_file)
                    .filter(|it| listing.entry(it).is_some())
                {
                    named
                        .entry(asset)
                        .or_default()
                        .insert(user.to_string_lossy().replace('\\', "/"));
                }
            }
        }
    }
    named
}
