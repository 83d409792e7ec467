//! The thread that reads the asset folder, and reads again what changes in it.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, Sender},
    },
    time::{Duration, Instant},
};

use backstage_ui::AssetKinds;
use notify::{EventKind, RecursiveMode, Watcher, event::ModifyKind};

use super::Listing;
use crate::reload::Written;

/// The changes of one moment, such as a checkout, are read together.
const GATHERING: Duration = Duration::from_millis(40);
/// How often all is read where the system cannot watch it, or the folder is not there yet.
const POLLING: Duration = Duration::from_secs(2);

pub(super) enum Request {
    /// This file or folder, or with none anything, may have changed.
    Changed(Option<PathBuf>),
    Stop,
}

pub(super) struct Worker {
    pub root: PathBuf,
    pub kinds: AssetKinds,
    pub requests: Receiver<Request>,
    pub to_self: Sender<Request>,
    pub written: Written,
    pub publish: Box<dyn Fn(Arc<Listing>) + Send>,
}

impl Worker {
    pub fn run(self) {
        // The first listing comes before the watcher, which has to walk the folder once more.
        let mut listing = Arc::new(Listing::read(&self.root, &self.kinds));
        (self.publish)(listing.clone());
        let (mut watcher, mut changed) = (None, None);
        loop {
            if watcher.is_none() || !self.root.exists() {
                (watcher, changed) = (self.watch(), None);
            }
            let new = self.follow(&listing, changed);
            if new != *listing {
                listing = Arc::new(new);
                (self.publish)(listing.clone());
            }
            match self.wait(watcher.is_some()) {
                Ok(news) => changed = news,
                Err(Stopped) => return,
            }
        }
    }

    fn watch(&self) -> Option<impl Watcher + use<>> {
        let (requests, written) = (self.to_self.clone(), self.written.clone());
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                let paths = match event {
                    Ok(event) if matches!(event.kind, EventKind::Access(_)) => Vec::new(),
                    Ok(event) if !event.need_rescan() => {
                        if !matches!(event.kind, EventKind::Modify(ModifyKind::Metadata(_))) {
                            written.note(&event.paths);
                        }
                        event.paths.into_iter().map(Some).collect()
                    }
                    _ => vec![None],
                };
                paths
                    .into_iter()
                    .for_each(|it| drop(requests.send(Request::Changed(it))));
            })
            .ok()?;
        watcher.watch(&self.root, RecursiveMode::Recursive).ok()?;
        Some(watcher)
    }

    /// The paths that have changed, or none if that could be any.
    fn wait(&self, is_watching: bool) -> Result<Option<BTreeSet<PathBuf>>, Stopped> {
        let mut next =
            self.requests
                .recv_timeout(if is_watching { Duration::MAX } else { POLLING });
        let (mut changed, end) = (next.is_ok().then(BTreeSet::new), Instant::now() + GATHERING);
        loop {
            match (next, &mut changed) {
                (Ok(Request::Changed(Some(path))), Some(changed)) => _ = changed.insert(path),
                (Ok(Request::Changed(_)), _) => changed = None,
                (Err(RecvTimeoutError::Timeout), _) => return Ok(changed),
                (Ok(Request::Stop) | Err(RecvTimeoutError::Disconnected), _) => {
                    return Err(Stopped);
                }
            }
            next = match end.checked_duration_since(Instant::now()) {
                Some(left) => self.requests.recv_timeout(left),
                None => Err(RecvTimeoutError::Timeout),
            };
        }
    }

    fn follow(&self, old: &Listing, changed: Option<BTreeSet<PathBuf>>) -> Listing {
        let real_root = self.root.canonicalize().unwrap_or_default();
        let folders_of = |path: &PathBuf| {
            let own = path
                .strip_prefix(&self.root)
                .or_else(|_| path.strip_prefix(&real_root))
                .ok()?;
            let own = own.to_str()?.replace('\\', "/");
            // It may be a folder itself, and the one that it is in may be new.
            let known = Path::new(&own)
                .ancestors()
                .filter_map(Path::to_str)
                .filter(|it| old.folder(it).is_some());
            Some(Vec::from_iter(
                known
                    .take(if old.folder(&own).is_some() { 2 } else { 1 })
                    .map(String::from),
            ))
        };
        let Some(folders) =
            changed.and_then(|it| it.iter().map(folders_of).collect::<Option<Vec<_>>>())
        else {
            return Listing::read(&self.root, &self.kinds);
        };
        let mut new = old.clone();
        // Each before those in it, which may turn out to be gone.
        for folder in BTreeSet::from_iter(folders.into_iter().flatten()) {
            if new.folder(&folder).is_some() {
                new.read_again(&self.root, &self.kinds, &folder);
            }
        }
        new
    }
}

struct Stopped;
