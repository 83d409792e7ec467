//! Makes a new game.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::BuildError;

macro_rules! files {
    ($($path:literal from $source:literal,)*) => {
        &[$(($path, include_str!(concat!("../template/", $source)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    ".gitignore" from "gitignore",
    "Cargo.toml" from "Cargo.toml.in",
    "README.md" from "README.md",
    "assets/main.scene.ron" from "main.scene.ron",
    "assets/prefabs/spinner.prefab.ron" from "spinner.prefab.ron",
    "backstage.project.ron" from "backstage.project.ron",
    "backstage.schema.json" from "backstage.schema.json",
    "build.rs" from "build.rs.in",
    "src/main.rs" from "main.rs.in",
];

/// A package of such a name would hide a crate, or not build.
const TAKEN: &str = "alloc bevy build core crate deps examples incremental proc_macro self std super test \
    as async await break const continue dyn else enum extern false fn for gen if impl in let loop match mod move mut \
    pub ref return static struct trait true try type unsafe use where while yield";

/// Where a new game gets the editor's crates.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EditorSource {
    /// A clone of the repository.
    Path(PathBuf),
    /// The repository's URL.
    Git(String),
    /// The registry.
    Registry,
}

impl Default for EditorSource {
    /// The clone that this program was built from, if that is still there.
    fn default() -> Self {
        let clone = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
        let clone = clone.filter(|it| it.join("crates/bevy_backstage/Cargo.toml").is_file());
        clone.map_or(Self::Registry, |it| Self::Path(it.to_owned()))
    }
}

impl EditorSource {
    /// The key and the value that name it in a manifest.
    fn key(&self, package: &str) -> Result<String, BuildError> {
        // A JSON string is a TOML string.
        let quoted = |it: &str| serde_json::Value::from(it).to_string();
        Ok(match self {
            Self::Git(url) if !url.contains("://") => {
                return Err(BuildError::new(format!(
                    "`{url}` is no URL; cargo needs one that begins with `https://`, `ssh://` or `file://`"
                )));
            }
            Self::Git(url) => format!("git = {}", quoted(url)),
            Self::Registry => format!("version = {}", quoted(env!("CARGO_PKG_VERSION"))),
            Self::Path(clone) => {
                let folder = std::path::absolute(clone.join("crates").join(package))
                    .map_err(BuildError::at(clone))?;
                if !folder.join("Cargo.toml").is_file() {
                    return Err(BuildError::new(format!(
                        "{} is no clone of bevy_backstage",
                        clone.display()
                    )));
                }
                format!("path = {}", quoted(&folder.to_string_lossy()))
            }
        })
    }
}

/// Why a package cannot have this name.
fn objection(name: &str) -> Option<&'static str> {
    let is_device = matches!(name, "aux" | "con" | "nul" | "prn")
        || matches!(name.as_bytes(), [b'c', b'o', b'm', digit] | [b'l', b'p', b't', digit] if digit.is_ascii_digit());
    let is_crate = name.starts_with("backstage_") || name == "bevy_backstage";
    if !name
        .chars()
        .all(|it| it.is_ascii_alphanumeric() || it == '_')
    {
        Some("use the letters a to z, digits and `_`")
    } else if !name.starts_with(|it: char| it.is_ascii_lowercase()) {
        Some("begin with a letter")
    } else if is_crate || TAKEN.split_whitespace().any(|it| it == name) {
        Some("Rust, cargo or one of the game's crates has that name")
    } else {
        is_device.then_some("Windows allows no file of that name")
    }
}

/// Makes a game in a folder that is new or empty, and names it after that.
pub fn create_game(folder: &Path, source: &EditorSource) -> Result<(), BuildError> {
    let whole = std::path::absolute(folder).map_err(BuildError::at(folder))?;
    let title = whole
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let name = title.replace([' ', '-', '.'], "_");
    if let Some(why) = objection(&name) {
        return Err(BuildError::new(format!(
            "`{title}` cannot name a game: {why}"
        )));
    }
    if whole.exists()
        && !fs::read_dir(&whole)
            .is_ok_and(|mut it| it.all(|it| it.is_ok_and(|it| it.file_name() == ".git")))
    {
        return Err(BuildError::new(format!(
            "{} exists, and is not an empty folder",
            folder.display()
        )));
    }
    let mut words = vec![("name", name)];
    for package in ["backstage_codegen", "backstage_runtime", "bevy_backstage"] {
        words.push((package, source.key(package)?));
    }
    for (path, text) in FILES {
        // In one pass, so that a path which looks like a placeholder stays as it is.
        let fill = |piece: &str| {
            let found = piece
                .split_once("}}")
                .and_then(|(key, rest)| Some((words.iter().find(|it| it.0 == key)?, rest)));
            found.map_or_else(
                || piece.to_owned(),
                |(word, rest)| format!("{}{rest}", word.1),
            )
        };
        let (text, file) = (
            text.split("{{").map(fill).collect::<String>(),
            whole.join(path),
        );
        let written = file
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&file, text));
        written.map_err(BuildError::at(&file))?;
    }
    Ok(())
}
