//! The files in `.backstage/` that hold one user's settings, and the one that a project shares.
//!
//! Nothing is written or moved until the editor is open. A file that cannot be read is set aside,
//! and one from a later release is left as it is. Either way the user is told.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

use backstage_format::Value;
use bevy::prelude::*;

use crate::{
    asset_folder::{AssetFolder, write_atomically},
    notices::Notices,
    state::{EditorState, Mode},
};

/// Far more than any settings come to.
const MOST_BYTES: u64 = 8 << 20;

/// What one such file holds. It is a RON struct with a field `version`.
pub trait SettingsFile: Default + 'static {
    /// The file's name, which ends in `.ron`.
    const NAME: &str;
    /// The version that is written, and the newest that is read.
    const VERSION: u32;

    /// Whether it is in the game's folder, for git. Such a file is never set aside.
    const IS_SHARED: bool = false;

    /// Reads the file's text, or says where and why it is wrong.
    fn parse(text: &str) -> Result<Self, String>;

    /// The file's text.
    fn to_text(&self) -> String;
}

/// The text for a file that serde can write.
pub fn pretty(settings: &impl serde::Serialize) -> String {
    let config = ron::ser::PrettyConfig::new()
        .new_line("\n")
        .compact_arrays(true);
    // Settings have only what RON can hold, and are no deeper than it allows.
    ron::ser::to_string_pretty(settings, config).unwrap_or_default() + "\n"
}

/// Why a file of settings is of no use.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// The system would not give its bytes.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Its contents are wrong.
    #[error("{0}")]
    Damaged(String),
    /// A later release wrote it.
    #[error("it has version {0}, which is newer than this editor")]
    Newer(u32),
}

/// Reads such a file from anywhere, in any encoding that a text editor may have given it.
pub fn read_from<F: SettingsFile>(path: &Path) -> Result<F, SettingsError> {
    let damaged = |error: &dyn ToString| SettingsError::Damaged(error.to_string());
    if fs::metadata(path)?.len() > MOST_BYTES {
        return Err(damaged(&"it is far too large"));
    }
    let text = backstage_format::decode(&fs::read(path)?).map_err(|it| damaged(&it))?;
    let whole = Value::parse(&text).map_err(|it| damaged(&it))?;
    match whole.get("version").and_then(|it| it.text().parse().ok()) {
        None | Some(0) => Err(damaged(&"it needs a `version`, such as `version: 1`")),
        Some(version) if version > F::VERSION => Err(SettingsError::Newer(version)),
        Some(_) => F::parse(&text).map_err(SettingsError::Damaged),
    }
}

/// The complaints that the user has had, each of which would otherwise come with every change.
#[derive(Resource, Default)]
struct Complaints(HashSet<String>);

pub(crate) fn complain(world: &mut World, text: String) {
    if (world.get_resource_or_init::<Complaints>().0).insert(text.clone()) {
        world.resource_mut::<Notices>().warn(text);
    }
}

/// Moves a file to the first free name of `x.damaged.ron`, `x.damaged-2.ron` and so on.
fn set_aside(path: &Path) -> io::Result<String> {
    let name = |number: u32| match number {
        1 => path.with_extension("damaged.ron"),
        _ => path.with_extension(format!("damaged-{number}.ron")),
    };
    let free = (1..10_000).map(name).find(|it| !it.exists());
    let free = free.ok_or(io::ErrorKind::AlreadyExists)?;
    fs::rename(path, &free)?;
    Ok(free.display().to_string())
}

pub(crate) fn path_of<F: SettingsFile>(world: &World) -> PathBuf {
    let folder = world.resource::<AssetFolder>();
    if F::IS_SHARED {
        folder.game_folder().join(F::NAME)
    } else {
        folder.state_path().join(F::NAME)
    }
}

/// What the file holds, or none if there is one that can be neither used nor replaced.
pub(crate) fn load<F: SettingsFile>(world: &mut World) -> Option<F> {
    let path = path_of::<F>(world);
    let error = match read_from(&path) {
        Ok(settings) => return Some(settings),
        Err(SettingsError::Io(it)) if it.kind() == io::ErrorKind::NotFound => {
            return Some(F::default());
        }
        Err(_) if !Mode::of(world).is_open() => return None,
        Err(error) => error,
    };
    let name = F::NAME;
    if matches!(error, SettingsError::Damaged(_))
        && !F::IS_SHARED
        && let Ok(aside) = set_aside(&path)
    {
        let text = format!("{name} is damaged, and was set aside\n{error}\nIt is now {aside}");
        world.resource_mut::<Notices>().warn(text);
        return Some(F::default());
    }
    let path = path.display();
    complain(
        world,
        format!("{name} is left as it is, so changes to it last until you quit\n{path}: {error}"),
    );
    None
}

/// What the file holds, or the default if it is missing or of no use.
pub fn read<F: SettingsFile>(world: &mut World) -> F {
    load(world).unwrap_or_default()
}

/// Changes the file as it is on disk now, so that two running games keep each other's changes.
/// Call it only while the editor is open.
pub fn update<F: SettingsFile>(world: &mut World, change: impl FnOnce(&mut F)) {
    let Some(mut settings) = load::<F>(world) else {
        return;
    };
    change(&mut settings);
    let assets = world.resource::<AssetFolder>();
    let folder = if F::IS_SHARED {
        Ok(assets.game_folder().to_owned())
    } else {
        assets.state_folder()
    };
    let text = settings.to_text();
    if let Err(error) = folder.and_then(|it| write_atomically(&it.join(F::NAME), text.as_bytes())) {
        let name = F::NAME;
        complain(world, format!("{name} cannot be written: {error}"));
    }
}

/// Has the editor deal with a bad file when it opens, which [`read`] does not while it is closed.
pub fn check_on_opening<F: SettingsFile>(app: &mut App) {
    app.add_systems(OnEnter(EditorState::Open), |world: &mut World| {
        load::<F>(world);
    });
}
