//! Notices the files that other programs change, and reads them again.
//!
//! It asks the file system twice a second, since most games are built without Bevy's file watcher.
//! During a Play it waits for Stop.

use std::{
    collections::HashMap,
    fs, io,
    time::{Duration, SystemTime},
};

use backstage_core::{
    action::ActionError,
    asset_folder::AssetFolder,
    notices::Notices,
    schedule::{EditorFrame, EditorSystems},
    state::Mode,
};
use backstage_scene::SharedFiles;
use bevy::prelude::*;

use super::{DocumentId, Documents, FileKind, files};
use crate::{gesture::Gesture, history::commit_work};

const INTERVAL: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Seen {
    File(Option<SystemTime>, u64),
    /// Git and some text editors remove a file for a moment when they replace it.
    GoneOnce,
    Gone,
}

#[derive(Resource, Default)]
struct Watch {
    next: Duration,
    seen: HashMap<String, Seen>,
    conflicts: Vec<DocumentId>,
}

impl Documents {
    /// The next document with unsaved edits whose file another program has changed. Each change is
    /// handed out once, for the user to be asked which version to keep.
    pub fn take_conflict(world: &mut World) -> Option<DocumentId> {
        let id = world
            .resource_mut::<Watch>()
            .bypass_change_detection()
            .conflicts
            .pop()?;
        let is_open = world.resource::<Self>().get(id).is_some();
        (is_open && Self::changed_on_disk(world, id)).then_some(id)
    }
}

/// Gives a document the text of its file, as a step named by `verb`.
pub(crate) fn reload(world: &mut World, id: DocumentId, verb: &str) -> Result<(), ActionError> {
    let document = &world.resource::<Documents>()[id];
    let path = document
        .path()
        .ok_or_else(|| ActionError::failed("this scene has no file yet"))?;
    let (path, label) = (path.to_owned(), format!("{verb} {}", document.title()));
    let text = files::read(world, &path)?;
    let bytes = text.to_bytes();
    if document.text().to_bytes() != bytes {
        commit_work(world, label, |applied, world| {
            applied.swap_text(world, id, text);
            Ok(())
        })?;
    }
    if let Some(document) = world.resource_mut::<Documents>().get_mut(id) {
        document.mark_saved(path.clone(), super::hashing::hash(&bytes));
    }
    crate::journal::note(world);
    world.resource::<AssetServer>().reload(path);
    Ok(())
}

/// Has the next poll compare a file with its document, though the file has not changed.
pub(super) fn look_again(world: &mut World, path: &str) {
    if let Some(id) = world.resource::<Documents>().with_path(path)
        && !world.resource::<Documents>()[id].was_edited
    {
        world.resource_mut::<Watch>().seen.remove(path);
    }
}

/// Looks at a file, and returns what it is now if that is news.
fn look(world: &mut World, path: &str) -> Option<Seen> {
    let file = world.resource::<AssetFolder>().locate(path);
    let seen = &mut world.resource_mut::<Watch>().into_inner().seen;
    let now = match (fs::metadata(file), seen.get(path)) {
        (Ok(file), _) => Seen::File(file.modified().ok(), file.len()),
        (Err(error), _) if error.kind() != io::ErrorKind::NotFound => return None,
        (Err(_), Some(Seen::GoneOnce | Seen::Gone)) => Seen::Gone,
        (Err(_), _) => Seen::GoneOnce,
    };
    (seen.insert(path.to_owned(), now) != Some(now)).then_some(now)
}

fn follow_document(world: &mut World, id: DocumentId, seen: Seen) -> Option<()> {
    let document = world.resource_mut::<Documents>().into_inner().get_mut(id)?;
    let title = document.title().to_owned();
    document.is_missing = seen == Seen::Gone && document.file_hash.is_some();
    let (is_missing, is_unsaved) = (document.is_missing, document.is_unsaved());
    if is_missing {
        let text =
            format!("{title} was deleted or moved. It stays open, and Save writes it again.");
        world.resource_mut::<Notices>().warn(text);
    } else if Documents::changed_on_disk(world, id) && is_unsaved {
        world.resource_mut::<Watch>().conflicts.push(id);
    } else if Documents::changed_on_disk(world, id) {
        match reload(world, id, "Reload") {
            Ok(()) => world
                .resource_mut::<Notices>()
                .info(format!("Reloaded {title}")),
            Err(error) => world.resource_mut::<Notices>().error(error),
        }
    }
    Some(())
}

/// For a prefab or world file that is used, and is not open itself.
fn follow_shared(world: &mut World, path: &str) {
    let known = SharedFiles::text(world, path);
    match files::read(world, path) {
        Ok(text)
            if known
                .as_ref()
                .is_ok_and(|it| it.to_bytes() == text.to_bytes()) => {}
        Ok(text) => {
            SharedFiles::replace(world, path, &text);
            super::refresh_instances(world, true);
            world
                .resource_mut::<Notices>()
                .info(format!("Reloaded {path}"));
        }
        // One that never loaded has been reported by those that use it.
        Err(error) if known.is_ok() => world.resource_mut::<Notices>().error(error),
        Err(_) => {}
    }
}

fn poll(world: &mut World) {
    world.resource_mut::<Watch>().next = world.resource::<Time<Real>>().elapsed() + INTERVAL;
    let (is_open, documents) = (Mode::of(world).is_open(), world.resource::<Documents>());
    // While the editor is closed it leaves the world alone, and only keeps what it hands out fresh.
    let watched = documents
        .iter()
        .filter(|(id, it)| match Documents::live_root(world, *id) {
            Some(_) => is_open,
            None => it.was_edited && (is_open || it.kind() == FileKind::Scene),
        });
    let watched: Vec<_> = watched
        .filter_map(|(id, it)| Some((id, it.path()?.to_owned())))
        .collect();
    let mut shared = SharedFiles::paths(world);
    shared.retain(|path| is_open && watched.iter().all(|(_, own)| own != path));
    shared.retain(|path| world.resource::<AssetFolder>().clean(path).is_ok());
    for (id, path) in watched {
        look(world, &path).and_then(|seen| follow_document(world, id, seen));
    }
    for path in shared {
        if let Some(Seen::File(..)) = look(world, &path) {
            follow_shared(world, &path);
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    let is_due =
        |watch: Res<Watch>, time: Res<Time<Real>>, mode: Res<Mode>, gesture: Res<Gesture>| {
            time.elapsed() >= watch.next && !mode.has_checkpoint && !gesture.is_under_way()
        };
    let poll = poll
        .run_if(is_due)
        .after(super::sync)
        .in_set(EditorSystems::Sync);
    app.init_resource::<Watch>().add_systems(EditorFrame, poll);
}
