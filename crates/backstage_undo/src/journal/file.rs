//! Journals on disk. A process holds the lock of its own, so one that can be locked is abandoned.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, SyncSender},
    },
    thread,
    time::Duration,
};

use backstage_core::asset_folder::AssetFolder;

use super::{
    entry::{Entry, header},
    work::Work,
};
use crate::documents::files::write_atomically;

const FOLDER: &str = "journal";
const EXTENSION: &str = "journal";
/// A journal has this extension until its first entry is written and it is locked.
const UNFINISHED: &str = "new";

/// A journal is written anew once it is this much larger than [`GROWTH`] times its first entry.
const SLACK_BYTES: usize = 1 << 20;
const GROWTH: usize = 4;

struct Lock(Arc<File>);

impl Drop for Lock {
    /// Closing is not enough while a thread, or a child that is just starting, shares the file.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// The journal of this process.
pub(super) struct Writer {
    path: PathBuf,
    lock: Lock,
    bytes: usize,
    most_bytes: usize,
    /// Asks a thread to wait for the disk, which can take longer than a frame.
    flush: SyncSender<()>,
    has_flush_failed: Arc<AtomicBool>,
}

impl Writer {
    /// Starts the journal `name`, in place of any that has this name.
    pub fn create(folder: &AssetFolder, name: &str, first: &Entry) -> io::Result<Self> {
        let folder = folder.state_folder()?.join(FOLDER);
        fs::create_dir_all(&folder)?;
        let path = folder.join(format!("{name}.{EXTENSION}"));
        let (lock, bytes) = replace(&path, first)?;
        let (flush, requests) = mpsc::sync_channel(1);
        let has_flush_failed = Arc::new(AtomicBool::new(false));
        let (file, has_failed) = (lock.0.clone(), has_flush_failed.clone());
        let thread = thread::Builder::new().name("backstage journal".into());
        thread.spawn(move || {
            // The file's name has to reach the disk too. Not every system can open a folder.
            let _ = File::open(folder).and_then(|it| it.sync_all());
            for () in std::iter::once(()).chain(requests) {
                has_failed.fetch_or(file.sync_data().is_err(), Ordering::Relaxed);
            }
        })?;
        Ok(Self {
            path,
            lock,
            bytes,
            most_bytes: GROWTH * bytes + SLACK_BYTES,
            flush,
            has_flush_failed,
        })
    }

    /// False once it has grown large, or has been deleted, as by `git clean`.
    pub fn can_append(&self) -> bool {
        self.bytes <= self.most_bytes && self.path.exists()
    }

    /// On return the system has the entry, so it outlives this process.
    pub fn append(&mut self, entry: &Entry) -> io::Result<()> {
        let bytes = entry.to_bytes()?;
        (&*self.lock.0).write_all(&bytes)?;
        self.bytes += bytes.len();
        // If the channel is full, a flush is still to come.
        let _ = self.flush.try_send(());
        if self.has_flush_failed.load(Ordering::Relaxed) {
            return Err(io::Error::other("the disk did not take an earlier entry"));
        }
        Ok(())
    }

    /// Waits until the disk has everything.
    pub fn sync(&self) -> io::Result<()> {
        self.lock.0.sync_data()
    }

    pub fn remove(self) -> io::Result<()> {
        remove(&self.path)
    }
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Puts a locked journal of one entry at `path`, in one step, and returns its size.
fn replace(path: &Path, entry: &Entry) -> io::Result<(Lock, usize)> {
    let (unfinished, bytes) = (path.with_extension(UNFINISHED), entry.to_bytes()?);
    let write = || -> io::Result<Lock> {
        let mut file = File::create(&unfinished)?;
        file.try_lock()?;
        file.write_all(header().as_bytes())?;
        file.write_all(&bytes)?;
        // Or a power cut could leave neither the old journal nor the new.
        if path.exists() {
            file.sync_data()?;
        }
        fs::rename(&unfinished, path)?;
        Ok(Lock(Arc::new(file)))
    };
    let lock = write().inspect_err(|_| drop(fs::remove_file(&unfinished)))?;
    Ok((lock, bytes.len()))
}

fn files_ending_in(folder: &AssetFolder, extension: &'static str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder.state_path().join(FOLDER));
    (entries.into_iter().flatten().flatten())
        .filter(|it| it.file_type().is_ok_and(|it| it.is_file()))
        .map(|it| it.path())
        .filter(move |it| it.extension().is_some_and(|it| it == extension))
}

/// Removes what processes left that died while they were starting a journal.
pub(super) fn remove_unfinished(folder: &AssetFolder) {
    const AGE: Duration = Duration::from_secs(3600);
    for path in files_ending_in(folder, UNFINISHED) {
        let time = path.metadata().and_then(|it| it.modified());
        if time.is_ok_and(|it| it.elapsed().is_ok_and(|it| it > AGE)) {
            let _ = fs::remove_file(path);
        }
    }
}

/// What a process wants with a journal that is not its own.
#[derive(Clone, Copy)]
pub(super) enum Access {
    /// Any number of processes can look at once.
    Look,
    /// Only one can recover or discard it.
    Take,
}

/// The journal of a process that has died, locked for as long as this exists.
pub(super) struct Abandoned {
    pub name: String,
    path: PathBuf,
    lock: Lock,
}

impl Abandoned {
    /// All that nobody holds, of those whose name `is_wanted`. Nothing is written.
    pub fn all(
        folder: &AssetFolder,
        access: Access,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<Self> {
        let claim = |path: PathBuf| {
            let name = path.file_stem()?.to_str().filter(|it| is_wanted(it))?;
            let name = name.to_owned();
            // The first may be a file that its living owner replaced just after it was opened.
            drop(lock(&path, access).ok()?);
            let lock = lock(&path, access).ok()?;
            Some(Self { name, path, lock })
        };
        files_ending_in(folder, EXTENSION)
            .filter_map(claim)
            .collect()
    }

    fn bytes(&self) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (&*self.lock.0, Vec::new());
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn read(&self) -> Result<Work, String> {
        Work::read(&self.bytes().map_err(|it| it.to_string())?)
    }

    /// Copies it to where it is never offered, for a person to read what follows the damage.
    pub fn keep_copy(&self) -> io::Result<PathBuf> {
        let copy = self.path.with_extension("damaged");
        write_atomically(&copy, &self.bytes()?).map(|()| copy)
    }

    /// Leaves only this work in it.
    pub fn reduce_to(self, work: Work) -> io::Result<()> {
        replace(&self.path, &work.into_entry()).map(drop)
    }

    pub fn remove(self) -> io::Result<()> {
        remove(&self.path)
    }
}

fn lock(path: &Path, access: Access) -> Result<Lock, TryLockError> {
    // Network file systems give an exclusive lock only to a file that is open for writing.
    let mut options = File::options();
    options.read(true).write(matches!(access, Access::Take));
    let file = options.open(path).map_err(TryLockError::Error)?;
    match access {
        Access::Look => file.try_lock_shared()?,
        Access::Take => file.try_lock()?,
    }
    Ok(Lock(Arc::new(file)))
}
