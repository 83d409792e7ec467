//! The files that scenes use as text: prefabs, world files, and the files of single assets.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU64, Ordering},
};

use backstage_format::{MAX_FILE_BYTES, SceneText, expansion};
use bevy::{
    asset::{AssetPath, AsyncReadExt, LoadContext, ReadAssetBytesError, io::AssetReaderError},
    platform::collections::HashMap,
    prelude::*,
};

use crate::{
    Problem,
    assets::embedded::EmbeddedHandles,
    codec::handle::checked_path,
    instance::lock,
    prefab::{Handles, Prefab},
};

pub(crate) type File = expansion::File<Handles>;

/// Why a file has no text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Unread {
    Missing,
    Refused(Problem),
}

impl Unread {
    pub fn problem(self, path: &str) -> Problem {
        match self {
            Self::Missing => Problem::new(format!("there is no file `{path}` in the asset folder")),
            Self::Refused(problem) => Problem::new(format!(
                "{}",
                problem.clone().in_file(Some(path), problem.location())
            )),
        }
    }

    fn because(why: impl ToString) -> Self {
        Self::Refused(Problem::new(why.to_string()))
    }
}

impl From<AssetReaderError> for Unread {
    fn from(error: AssetReaderError) -> Self {
        match error {
            AssetReaderError::NotFound(_) | AssetReaderError::HttpError(404) => Self::Missing,
            other => Self::because(other),
        }
    }
}

fn parse(bytes: &[u8]) -> Result<SceneText, Unread> {
    SceneText::from_bytes(bytes).map_err(|error| Unread::Refused(error.into()))
}

/// Tells which of two readings of a file is the later.
fn now() -> u64 {
    static CLOCK: AtomicU64 = AtomicU64::new(1);
    CLOCK.fetch_add(1, Ordering::Relaxed)
}

/// What a tool has set stands until it sets another.
const PINNED: u64 = u64::MAX;

struct Entry {
    file: Result<Arc<File>, Unread>,
    read_at: u64,
}

#[derive(Default)]
pub(crate) struct Library {
    files: HashMap<String, Entry>,
    /// The files of single assets that a tool has replaced since those last followed.
    replaced_assets: HashMap<String, SceneText>,
    /// Emptied whenever a file changes.
    prefabs: expansion::Prefabs<Handles>,
}

impl Library {
    fn set(&mut self, path: &str, text: Result<SceneText, Unread>, read_at: u64) {
        let old = self.files.get_mut(path);
        if old.as_ref().is_some_and(|it| it.read_at > read_at) {
            return;
        }
        let old = old.map(|entry| {
            entry.read_at = read_at;
            entry.file.clone()
        });
        let embedded = match (&old, &text) {
            (Some(Ok(old)), Ok(new)) if old.text.is_same(new) => return,
            (Some(Err(old)), Err(new)) if old == new => return,
            (Some(Ok(old)), Ok(new)) => lock(&old.embedded).carried_over(&old.text, new),
            _ => EmbeddedHandles::default(),
        };
        let is_asset = text.as_ref().is_ok_and(|it| it.asset_value(None).is_some());
        let file = text.map(|text| File::new(path, text, Mutex::new(embedded)));
        let file = file.map(Arc::new);
        self.files.insert(path.to_owned(), Entry { file, read_at });
        if old.is_some() && !is_asset {
            self.prefabs.clear();
        }
    }

    pub fn prefab(&mut self, world: &World, path: &str) -> Result<Arc<Prefab>, Problem> {
        let mut known = std::mem::take(&mut self.prefabs);
        let found = Prefab::find(&mut known, &mut |path| self.file(world, path), path);
        self.prefabs = known;
        found
    }

    /// Takes the text that a loader has read, unless it has one.
    pub fn adopt(&mut self, path: &str, text: &SceneText) {
        if self.files.get(path).is_none_or(|it| it.file.is_err()) {
            self.set(path, Ok(text.clone()), now());
        }
    }

    /// The file, which is read now if no scene's loader has brought it.
    pub fn file(&mut self, world: &World, path: &str) -> Result<Arc<File>, Problem> {
        let path = SharedFiles::normal_path(path)?;
        if !self.files.contains_key(&path) {
            let text = match world.get_resource::<AssetServer>() {
                Some(server) if !cfg!(target_family = "wasm") => {
                    bevy::tasks::block_on(read(server, &path))
                }
                _ => Err(Unread::because(
                    "it is not loaded; spawn the scene with a `SceneFile`",
                )),
            };
            self.set(&path, text, now());
        }
        self.files[&path]
            .file
            .clone()
            .map_err(|it| it.problem(&path))
    }
}

/// Reads a file without the asset server logging an error if it is not there.
async fn read(server: &AssetServer, path: &str) -> Result<SceneText, Unread> {
    let path = AssetPath::try_parse(path).map_err(Unread::because)?;
    let source = server.get_source(path.source()).map_err(Unread::because)?;
    let (reader, mut bytes) = (source.reader().read(path.path()).await?, Vec::new());
    let mut limited = reader.take(MAX_FILE_BYTES as u64 + 1);
    limited
        .read_to_end(&mut bytes)
        .await
        .map_err(Unread::because)?;
    parse(&bytes)
}

/// The prefabs and world files that the spawned scenes use, each read once.
///
/// It is changed through a lock, so that nothing which watches change ticks takes it for game state.
#[derive(Resource, Clone, Default)]
pub struct SharedFiles(pub(crate) Arc<Mutex<Library>>);

impl SharedFiles {
    /// The text of a file, which is read now if it is not here yet.
    pub fn text(world: &World, path: &str) -> Result<SceneText, Problem> {
        Ok(lock(&Self::of(world).0).file(world, path)?.text.clone())
    }

    /// The paths of all files that have been asked for.
    pub fn paths(world: &World) -> Vec<String> {
        lock(&Self::of(world).0).files.keys().cloned().collect()
    }

    /// Has `text` stand for a file from now on, whatever is on disk. What is spawned already
    /// follows at the next [`refresh_instances`](crate::refresh_instances).
    pub fn replace(world: &World, path: &str, text: &SceneText) {
        let files = Self::of(world);
        let mut library = lock(&files.0);
        library.set(path, Ok(text.clone()), PINNED);
        if text.asset_value(None).is_some() {
            library
                .replaced_assets
                .insert(path.to_owned(), text.clone());
        }
    }

    /// Drops what is known of a file that has been made anew. An asset that the game still has from
    /// an earlier file of this name becomes the new one.
    pub fn renew(world: &mut World, path: &str) {
        let files = Self::of(world);
        let mut library = lock(&files.0);
        if library.files.remove(path).is_some() {
            library.prefabs.clear();
        }
        drop(library);
        let server = world.resource::<AssetServer>().clone();
        let own = AssetPath::from_path_buf(path.into());
        if server.get_path_id(&own).is_none() {
            return;
        }
        let text = (path.to_lowercase().ends_with(".ron")).then(|| Self::text(world, path).ok());
        match text.flatten().filter(|it| it.asset_value(None).is_some()) {
            Some(text) => {
                files.put_back_replaced_asset(path, &text);
                crate::assets::editing::follow_files(world);
            }
            None => server.reload(own),
        }
    }

    /// Has the files, and the paths in them, follow a move on disk. `rename` gives the new path for
    /// one that has changed. Their embedded assets stay the same, unless they name a moved file.
    /// The paths in the `spared` files stay as they are.
    pub fn follow_move(world: &World, rename: impl Fn(&str) -> Option<String>, spared: &[String]) {
        let files = Self::of(world);
        let mut library = lock(&files.0);
        let mut all = Vec::from_iter(
            library
                .files
                .drain()
                .map(|(path, entry)| (rename(&path), path, entry)),
        );
        // Last, so that one which has moved replaces what was known of its new path.
        all.sort_by_key(|(moved, ..)| moved.is_some());
        for (moved, path, mut entry) in all {
            let mut text = entry.file.clone().map(|it| it.text.clone());
            let is_rewritten =
                !spared.contains(&path) && text.as_mut().is_ok_and(|it| it.rename_paths(&rename));
            let (is_moved, path) = (moved.is_some(), moved.unwrap_or(path));
            if is_moved || is_rewritten {
                library.prefabs.clear();
                let (Ok(old), Ok(text)) = (&entry.file, text) else {
                    continue;
                };
                let embedded = lock(&old.embedded).carried_over(&old.text, &text);
                let file = File {
                    path: path.clone(),
                    root: old.root.clone(),
                    text,
                    embedded: Mutex::new(embedded),
                };
                entry.file = Ok(Arc::new(file));
                entry.read_at = entry.read_at.max(now());
            }
            library.files.insert(path, entry);
        }
    }

    pub(crate) fn has_replaced_assets(&self) -> bool {
        !lock(&self.0).replaced_assets.is_empty()
    }

    pub(crate) fn put_back_replaced_asset(&self, path: &str, text: &SceneText) {
        (lock(&self.0).replaced_assets).insert(path.to_owned(), text.clone());
    }

    pub(crate) fn take_replaced_assets(&self) -> HashMap<String, SceneText> {
        std::mem::take(&mut lock(&self.0).replaced_assets)
    }

    /// The text of a file that a loader has read, or what a tool has set in its place.
    pub(crate) fn loaded(&self, path: &str, bytes: &[u8]) -> Result<SceneText, Problem> {
        let (path, text) = (Self::normal_path(path)?, parse(bytes));
        let mut library = lock(&self.0);
        library.set(&path, text, now());
        let file = library.files[&path].file.clone();
        file.map(|it| it.text.clone())
            .map_err(|it| it.problem(&path))
    }

    /// The path of each file that embeds an asset, and its id there.
    pub(crate) fn embedding(&self, asset: &UntypedHandle) -> Vec<(String, String)> {
        let library = lock(&self.0);
        let files = library
            .files
            .values()
            .filter_map(|it| it.file.as_ref().ok());
        let found =
            files.filter_map(|it| Some((it.path.clone(), lock(&it.embedded).origin(asset)?)));
        found.collect()
    }

    /// The one spelling of a path that people spell in several ways. It fails for a path that
    /// leads out of the asset folder.
    pub fn normal_path(path: &str) -> Result<String, Problem> {
        checked_path(path).map_err(Problem::new)?;
        Ok(backstage_format::names::normal_path(path))
    }

    pub(crate) fn of(world: &World) -> Self {
        world.get_resource::<Self>().cloned().unwrap_or_default()
    }

    /// A file's text, if it has been read.
    pub(crate) fn peek(&self, path: &str) -> Option<Result<Arc<File>, Unread>> {
        Some(lock(&self.0).files.get(path)?.file.clone())
    }

    /// Reads a file that may well not exist: at once, or on the web as soon as it can.
    pub(crate) fn fetch(&self, server: &AssetServer, path: &'static str) {
        let (files, server) = (self.clone(), server.clone());
        let fetch = async move {
            let text = read(&server, path).await;
            lock(&files.0).set(path, text, now());
        };
        match cfg!(target_family = "wasm") {
            true => bevy::tasks::IoTaskPool::get().spawn(fetch).detach(),
            false => bevy::tasks::block_on(fetch),
        }
    }

    pub(crate) fn offer(&self, bundled: &Bundled) {
        for (path, text) in &bundled.files {
            lock(&self.0).set(path, text.clone(), bundled.read_at);
        }
    }
}

/// The paths of the shared files that a text names itself.
pub(crate) fn named_by(text: &SceneText) -> Vec<String> {
    let mut named: Vec<_> = text
        .records()
        .filter_map(|it| it.prefab())
        .chain(text.world())
        .collect();
    named.sort_unstable();
    named.dedup();
    let paths = named.into_iter().map(SharedFiles::normal_path);
    paths.filter_map(Result::ok).collect()
}

/// The shared files that a scene's loader has read with it. As assets of their own, two prefabs
/// that contain each other would wait for each other for ever.
#[derive(Debug, Default)]
pub(crate) struct Bundled {
    files: HashMap<String, Result<SceneText, Unread>>,
    read_at: u64,
}

impl Bundled {
    pub async fn read(text: &SceneText, context: &mut LoadContext<'_>) -> Self {
        let (mut files, read_at) = (HashMap::new(), now());
        let mut waiting = named_by(text);
        while let Some(path) = waiting.pop() {
            if !files.contains_key(&path) {
                let text = match context.read_asset_bytes(path.clone()).await {
                    Ok(bytes) => parse(&bytes),
                    Err(ReadAssetBytesError::AssetReaderError(error)) => Err(error.into()),
                    Err(error) => Err(Unread::because(error)),
                };
                waiting.extend(text.iter().flat_map(named_by));
                files.insert(path, text);
            }
        }
        Self { files, read_at }
    }

    pub fn texts(&self) -> impl Iterator<Item = &SceneText> {
        self.files.values().flatten()
    }
}
