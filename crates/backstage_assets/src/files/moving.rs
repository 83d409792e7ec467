//! Moving files, with every reference to them rewritten, all or nothing.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs, io,
    path::Path,
    sync::Arc,
};

use backstage_core::{
    action::ActionError,
    asset_folder::{AssetFolder, write_atomically},
    notices::Notices,
    preferences::save_preferences,
    project::GameSettings,
};
use backstage_format::files::{ASSET_EXTENSIONS, has_extension, is_foreign};
use backstage_scene::{AssetFileType, SceneText};
use backstage_ui::AssetKinds;
use backstage_undo::{Documents, FileKind, FileWork, Rewritten};
use bevy::prelude::*;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::references::{References, is_ron, named_file, quoted, resolve_uri};
use crate::{
    index::{AssetIndex, read_now},
    kinds::{self, below, file_of, label_of, split_path, upwards},
    parts,
};

/// What an address in a glTF cannot hold as it is.
const NOT_IN_URIS: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'%').add(b'?').add(b'#');

pub(super) struct Move {
    /// Files or folders, each with where it goes.
    pairs: Vec<(String, String)>,
    /// The files that named the new paths before there was anything there. Taking the move back leaves them alone.
    spared: Vec<String>,
}

/// The new path of each file that moves.
struct Moved(HashMap<String, String>);

impl Moved {
    fn rename(&self, text: &str) -> Option<String> {
        let label = &text[file_of(text).len()..];
        Some(format!("{}{label}", self.0.get(&named_file(text)?)?))
    }

    fn place_of<'a>(&'a self, file: &'a str) -> &'a str {
        self.0.get(file).map_or(file, String::as_str)
    }
}

impl FileWork for Move {
    fn flip(&mut self, world: &mut World) -> Result<(), ActionError> {
        // What has been deleted since stays away, and does not hold up the history.
        let folder = world.resource::<AssetFolder>();
        self.pairs
            .retain(|(from, _)| folder.locate(from).symlink_metadata().is_ok());
        self.check(world)?;
        let files: Vec<_> = read_now(world).files().map(|(path, _)| path).collect();
        let goals: HashMap<_, _> = self.pairs.iter().map(|(from, to)| (&**from, to)).collect();
        let goal = |file: &String| {
            let (from, to) = upwards(file).find_map(|it| goals.get_key_value(it))?;
            Some((file.clone(), format!("{to}{}", &file[from.len()..])))
        };
        let moved = Moved(files.iter().filter_map(goal).collect());
        let mut rewritten = Vec::new();
        for path in files.iter().filter(|it| !self.spared.contains(it)) {
            let refuse = |why| {
                ActionError::failed(format!(
                    "nothing was moved, since `{path}` could not follow: {why}"
                ))
            };
            rewritten.extend(rewrite(world, path, &moved).map_err(refuse)?);
        }
        let references = References::find(world);
        self.carry_out(world.resource(), &rewritten)?;
        // The game may still hold what was at a new path once, or have looked for it in vain.
        let server = world.resource::<AssetServer>().clone();
        let is_held = |path: &&String| server.get_path_id((*path).clone()).is_some();
        let outdated = Vec::from_iter(moved.0.values().filter(is_held).cloned());
        let (moved, users) = (Arc::new(moved), |it| references.naming(it));
        let shared = moved.clone();
        Documents::follow_move(world, move |it| shared.rename(it), &rewritten, &self.spared);

        outdated.into_iter().for_each(|it| server.reload(it));

        let old_users = BTreeSet::from_iter(moved.0.keys().flat_map(users));
        let is_left_behind = |user: &&&String| {
            (label_of(world, user) == kinds::SHADER || is_foreign_ron(world, moved.place_of(user)))
                && !self.spared.contains(user)
                && rewritten.iter().all(|it| it.path != ***user)
        };
        let in_files = old_users.iter().filter(is_left_behind);
        let in_files = in_files.map(|it| moved.place_of(it).to_owned());
        let in_code = (self.pairs.iter()).flat_map(|(from, _)| references.code_naming(from));
        warn_of_old_paths(world, in_files.chain(in_code).collect());
        let new_users = moved.0.values().flat_map(users);
        let untouched = |it: &&String| !old_users.contains(it) && !moved.0.contains_key(*it);
        self.spared = new_users.filter(untouched).cloned().collect();

        if let Some(path) = moved.rename(&world.resource::<GameSettings>().start_scene) {
            world.resource_mut::<GameSettings>().start_scene = path;
            save_preferences(world);
        }
        let kinds = world.resource::<AssetKinds>().clone();
        for (from, to) in &moved.0 {
            kinds.of(to).inspect(|it| it.follow_move(world, from, to));
        }
        for (from, to) in &mut self.pairs {
            [&*from, &*to]
                .into_iter()
                .for_each(|it| AssetIndex::touch(world, it));
            crate::browser::follow_move(world, from, to);
            std::mem::swap(from, to);
        }
        Ok(())
    }
}

/// Whether a file of the asset folder is RON in a format that the editor does not know.
fn is_foreign_ron(world: &World, path: &str) -> bool {
    let (name, file) = (
        path.to_lowercase(),
        world.resource::<AssetFolder>().locate(path),
    );
    let mut endings =
        (AssetFileType::all(world).into_iter().map(|it| it.extension)).chain(ASSET_EXTENSIONS);
    is_ron(path)
        && FileKind::of(path).is_none()
        && fs::read(file)
            .is_ok_and(|bytes| !endings.any(|it| has_extension(&name, it)) || is_foreign(&bytes))
}

fn warn_of_old_paths(world: &mut World, users: BTreeSet<String>) {
    if !users.is_empty() {
        world.resource_mut::<Notices>().warn(format!(
            "These still have the old path, as the editor cannot rewrite them.\n{}",
            Vec::from_iter(users).join("\n")
        ));
    }
}

impl Move {
    pub fn new(pairs: Vec<(String, String)>) -> Self {
        let spared = Vec::new();
        Self { pairs, spared }
    }

    fn check(&self, world: &World) -> Result<(), ActionError> {
        let folder = world.resource::<AssetFolder>();
        let mut taken = HashSet::new();
        for (from, to) in &self.pairs {
            let refuse = |why: &str| {
                Err(ActionError::failed(format!(
                    "cannot move `{from}` to `{to}`: {why}"
                )))
            };
            let real = |path| folder.locate(path).canonicalize().ok();
            // Where the system does not tell cases apart, the new name is taken by the file itself.
            let is_recasing = from.to_lowercase() == to.to_lowercase() && real(from) == real(to);
            if below(from, to).is_some() {
                return refuse("a folder cannot go into itself");
            } else if !taken.insert(to) {
                return refuse("another of the files goes there");
            } else if !is_recasing
                && (folder.locate(to).symlink_metadata().is_ok()
                    || Documents::free_path(world, to).is_err())
            {
                return refuse("that name is taken");
            } else if !is_recasing
                && folder.locate(&meta_of(from)).exists()
                && folder.locate(&meta_of(to)).exists()
            {
                return refuse("a `.meta` file of that name is in the way");
            } else if FileKind::of(from) != FileKind::of(to) {
                return refuse("the end of its name says what it holds, and has to stay");
            }
        }
        Ok(())
    }

    /// Writes and renames. After a failure it takes back what it had done.
    fn carry_out(&self, folder: &AssetFolder, rewritten: &[Rewritten]) -> Result<(), ActionError> {
        let metas = self
            .pairs
            .iter()
            .map(|(from, to)| (meta_of(from), meta_of(to)));
        let renames: Vec<_> = self
            .pairs
            .iter()
            .cloned()
            .chain(metas.filter(|(it, _)| folder.locate(it).exists()))
            .collect();
        let (mut written, mut renamed) = (0, 0);
        let mut work = || {
            for file in rewritten {
                write_atomically(&folder.locate(&file.path), &file.after)
                    .map_err(|error| (&file.path, error))?;
                written += 1;
            }
            for (from, to) in &renames {
                rename(&folder.locate(from), &folder.locate(to)).map_err(|error| (from, error))?;
                renamed += 1;
            }
            Ok(())
        };
        let Err((path, error)): Result<(), (&String, io::Error)> = work() else {
            return Ok(());
        };
        let back = renames[..renamed]
            .iter()
            .rev()
            .map(|(from, to)| (to, rename(&folder.locate(to), &folder.locate(from))));
        let restored = rewritten[..written].iter().map(|it| {
            (
                &it.path,
                write_atomically(&folder.locate(&it.path), &it.before),
            )
        });
        let stuck: Vec<_> = back
            .chain(restored)
            .filter_map(|(path, result)| result.err().map(|_| path.as_str()))
            .collect();
        Err(ActionError::failed(match &stuck[..] {
            [] => format!("nothing was moved, since `{path}` could not be changed: {error}"),
            _ => format!(
                "`{path}` could not be changed: {error}. These could not be put back: {}",
                stuck.join(", ")
            ),
        }))
    }
}

pub(crate) fn meta_of(path: &str) -> String {
    format!("{path}.meta")
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::rename(from, to)
}

/// What a file has to hold after the move, unless that is what it holds now.
fn rewrite(world: &World, path: &str, moved: &Moved) -> Result<Option<Rewritten>, String> {
    let file = world.resource::<AssetFolder>().locate(path);
    let read = || fs::read(&file).map_err(|error| error.to_string());
    let (before, after) = if label_of(world, path) == kinds::MODEL {
        let json = parts::read_json(&file).unwrap_or_default();
        let changes: HashMap<_, _> = parts::uris_of(&json)
            .filter_map(|it| Some((it, new_uri(path, it, moved)?)))
            .collect();
        if changes.is_empty() {
            return Ok(None);
        }
        let before = read()?;
        let after = rewrite_gltf(&before, &changes)?;
        (before, after)
    } else if is_ron(path) {
        let before = read()?;
        match SceneText::from_bytes(&before) {
            Ok(mut text) => match text.rename_paths(|it| moved.rename(it)) {
                true => (before, text.to_bytes()),
                false => return Ok(None),
            },
            // Any other is in a format of the game's own, which the editor does not know.
            Err(error)
                if !is_foreign_ron(world, path)
                    && quoted(&String::from_utf8_lossy(&before))
                        .any(|it| moved.rename(it).is_some()) =>
            {
                return Err(error.to_string());
            }
            Err(_) => return Ok(None),
        }
    } else {
        return Ok(None);
    };
    Ok(Some(Rewritten {
        path: path.to_owned(),
        before,
        after,
    }))
}

/// The address that a glTF needs for a file after the move, unless the old one still leads there.
fn new_uri(gltf: &str, uri: &str, moved: &Moved) -> Option<String> {
    let target = resolve_uri(gltf, uri)?;
    let (gltf, target) = (moved.place_of(gltf), moved.place_of(&target));
    if resolve_uri(gltf, uri).as_deref() == Some(target) {
        return None;
    }
    let here: Vec<_> = split_path(gltf)
        .0
        .split('/')
        .filter(|it| !it.is_empty())
        .collect();
    let shared = here
        .iter()
        .zip(target.split('/'))
        .take_while(|(a, b)| *a == b)
        .count();
    let steps = here[shared..]
        .iter()
        .map(|_| "..")
        .chain(target.split('/').skip(shared));
    Some(utf8_percent_encode(&Vec::from_iter(steps).join("/"), NOT_IN_URIS).to_string())
}

/// Replaces addresses in the JSON, and leaves every other byte. A `.glb` gets its lengths put right.
fn rewrite_gltf(bytes: &[u8], changes: &HashMap<&str, String>) -> Result<Vec<u8>, String> {
    let length = bytes
        .get(12..)
        .and_then(|it| it.first_chunk())
        .filter(|_| bytes.starts_with(b"glTF"));
    let range = length.map_or(0..bytes.len(), |it| {
        20..20 + u32::from_le_bytes(*it) as usize
    });
    let json = bytes
        .get(range.clone())
        .and_then(|it| str::from_utf8(it).ok())
        .ok_or("it is not UTF-8")?;
    let (mut new, mut copied) = (String::new(), 0);
    for (at, key) in json.match_indices("\"uri\"") {
        let rest = json[at + key.len()..]
            .trim_start()
            .strip_prefix(':')
            .unwrap_or_default()
            .trim_start();
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        if let Some(uri) = values
            .next()
            .and_then(Result::ok)
            .and_then(|it| changes.get(&*it))
        {
            let start = json.len() - rest.len();
            new += &json[copied..start];
            new += &serde_json::Value::from(&**uri).to_string();
            copied = start + values.byte_offset();
        }
    }
    new += &json[copied..];
    if length.is_none() {
        return Ok(new.into_bytes());
    }
    new += &" ".repeat(new.len().next_multiple_of(4) - new.len());
    let mut glb = [&bytes[..range.start], new.as_bytes(), &bytes[range.end..]].concat();
    for (at, length) in [(8, glb.len()), (12, new.len())] {
        glb[at..at + 4].copy_from_slice(
            &u32::try_from(length)
                .map_err(|_| "it is too large")?
                .to_le_bytes(),
        );
    }
    Ok(glb)
}
