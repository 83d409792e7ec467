//! Writes unsaved work to a file as it is done, so that the next launch can offer it back.
//!
//! The format is specified in `docs/recovery.md`.

mod entry;
mod file;
mod offer;
mod recover;
mod scenes;
mod steps;
mod work;

use std::{
    io,
    time::{Duration, Instant, SystemTime, UNIX_EPOCH},
};

use backstage_core::{
    asset_folder::AssetFolder,
    notices::Notices,
    schedule::{EditorFrame, EditorSystems},
};
use bevy::prelude::*;

pub use offer::{Recoverable, recoverable};

use self::{
    entry::Entry,
    file::Writer,
    scenes::KnownScenes,
    steps::{Kind, KnownSteps},
};
use crate::{History, PlayEdits};

/// The least time from a failed write to the next attempt.
const RETRY: Duration = Duration::from_secs(1);
/// Where failing takes long, as with a large scene and a full disk, the wait is this many times that.
const RETRY_FACTOR: u32 = 20;

/// The journal of this process. It has a file only while there is unsaved work.
#[derive(Resource)]
struct Journal {
    name: String,
    /// The journal of the process that restarted into this one, until its work has arrived here.
    inherited: Option<String>,
    file: Option<Writer>,
    scenes: KnownScenes,
    edits: KnownSteps,
    play_edits: KnownSteps,
    /// Set while the file lacks something, because a write failed.
    retry_at: Option<Instant>,
}

impl Default for Journal {
    fn default() -> Self {
        Self {
            // A Restart keeps the process id, and containers share theirs.
            name: format!("{}-{}", std::process::id(), backstage_format::new_id()),
            inherited: None,
            file: None,
            scenes: default(),
            edits: default(),
            play_edits: default(),
            retry_at: None,
        }
    }
}

impl Journal {
    /// An entry with the changes to the two lists of steps.
    fn catch_up_steps(&mut self, world: &World) -> Entry {
        let history = world.resource::<History>();
        let permanent = history.unstored_steps().map(|(it, _)| it);
        let played = world.resource::<PlayEdits>().transactions();
        let played = played.chain(history.temporary_transactions());
        Entry {
            edits: self.edits.catch_up(world, Kind::Permanent, permanent),
            play_edits: self.play_edits.catch_up(world, Kind::Played, played),
            ..default()
        }
    }

    fn catch_up(&mut self, world: &World) -> io::Result<()> {
        let mut entry = self.catch_up_steps(world);
        let has_steps = !self.edits.is_empty() || !self.play_edits.is_empty();
        if !has_steps && scenes::unsaved(world).next().is_none() {
            (self.scenes, self.retry_at) = (default(), None);
            return self.file.take().map_or(Ok(()), Writer::remove);
        }
        let is_due = match self.retry_at {
            Some(time) => time <= Instant::now(),
            None => {
                entry.edits.is_some()
                    || entry.play_edits.is_some()
                    || !self.scenes.is_current(world)
            }
        };
        if !is_due {
            return Ok(());
        }
        let time = SystemTime::now().duration_since(UNIX_EPOCH);
        entry.time = time.unwrap_or_default().as_secs();
        entry.step = world
            .resource::<History>()
            .last_edit_label()
            .map(String::from);

        let start = Instant::now();
        let result = self.write(world, entry);
        let retry = || Instant::now() + RETRY.max(RETRY_FACTOR * start.elapsed());
        self.retry_at = result.is_err().then(retry);
        result
    }

    fn write(&mut self, world: &World, mut entry: Entry) -> io::Result<()> {
        // After a failure the file may end in half an entry, behind which nothing would be read.
        let file = self.file.as_mut().filter(|_| self.retry_at.is_none());
        if let Some(file) = file.filter(|it| it.can_append()) {
            self.scenes.catch_up(world, &mut entry);
            return file.append(&entry);
        }
        self.scenes = default();
        self.scenes.catch_up(world, &mut entry);
        (entry.edits, entry.play_edits) = (self.edits.all(), self.play_edits.all());
        let folder = world.resource::<AssetFolder>();
        self.file = Some(Writer::create(folder, &self.name, &entry)?);
        Ok(())
    }

    /// Brings the journal up to date, and tells whether all unsaved work is now on the disk.
    fn secure(world: &mut World) -> bool {
        note(world);
        let journal = world.resource::<Self>();
        journal.retry_at.is_none() && journal.file.as_ref().is_none_or(|it| it.sync().is_ok())
    }
}

/// Brings the journal up to date. It costs next to nothing when it is, so call it after anything
/// that may have changed a document or the history.
pub(crate) fn note(world: &mut World) {
    world.try_resource_scope(|world, mut journal: Mut<Journal>| {
        let was_failing = journal.retry_at.is_some();
        if let Err(error) = journal.catch_up(world)
            && !was_failing
        {
            let folder = world.resource::<AssetFolder>().state_path();
            world.resource_mut::<Notices>().warn(format!(
                "The crash journal cannot be written, so save often.\n{}: {error}",
                folder.display()
            ));
        }
    });
}

/// Keeps the next launch from offering this process's unsaved work, which the user has chosen to
/// lose. If the process goes on after all, its next edit puts everything into the journal again.
pub fn discard_journal(world: &mut World) {
    world.try_resource_scope(|world, mut journal: Mut<Journal>| {
        let mut entry = journal.catch_up_steps(world);
        journal.scenes.catch_up(world, &mut entry);
        journal.retry_at = None;
        if let Some(Err(error)) = journal.file.take().map(Writer::remove) {
            warn!("The crash journal could not be removed: {error}");
        }
    });
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Journal>()
        .add_systems(EditorFrame, note.in_set(EditorSystems::Apply))
        .add_plugins((offer::plugin, recover::plugin));
}
