//! Work on the files of the asset folder as steps of the history, and the documents that follow a move.

use backstage_core::{action::ActionError, asset_folder::AssetFolder, naming::numbered};
use backstage_scene::SharedFiles;
use bevy::prelude::*;

use super::{Documents, files, roots};
use crate::{EditError, History, PlayEdits, history::commit_work, journal, play_changes::Moves};

/// Work on files that takes effect on disk at once, and that Undo takes back.
pub trait FileWork: Send + Sync + 'static {
    /// Does the work, or if it stands, takes it back. On an error nothing has changed.
    fn flip(&mut self, world: &mut World) -> Result<(), ActionError>;
}

/// Does work on files as one step of the history.
pub fn commit_file_work(
    world: &mut World,
    label: String,
    mut work: impl FileWork,
) -> Result<(), ActionError> {
    Ok(commit_work(world, label, |applied, world| {
        work.flip(world).map_err(EditError::new)?;
        applied.note_files(Box::new(work));
        Ok(())
    })?)
}

/// A file in which a move has changed paths.
#[derive(Clone, Debug)]
pub struct Rewritten {
    /// Its path before the move.
    pub path: String,
    /// What it held.
    pub before: Vec<u8>,
    /// What it holds.
    pub after: Vec<u8>,
}

impl Documents {
    /// Has the open documents, with their unsaved edits, and the world follow files that have moved
    /// on disk. `rename` gives the new path, label included, for one that has changed. The paths
    /// in the `spared` files stay as they are.
    pub fn follow_move(
        world: &mut World,
        rename: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
        rewritten: &[Rewritten],
        spared: &[String],
    ) {
        SharedFiles::follow_move(world, &rename, spared);
        world.resource_mut::<PlayEdits>().follow_scenes(&rename);
        let mut documents = world.resource_mut::<Self>();
        // One that only waits for the game may be for a file that is long gone from the new path.
        let taken = Vec::from_iter(documents.iter().filter_map(|(_, it)| rename(it.path()?)));
        let active = documents.active;
        documents.open.retain(|id, it| {
            *id == active
                || it.was_edited
                || it
                    .path()
                    .is_none_or(|own| !taken.iter().any(|it| it == own))
        });
        let (mut changed, revision) = (Vec::new(), documents.next_revision());
        for (id, document) in &mut documents.open {
            if spared
                .iter()
                .any(|it| it == document.path().unwrap_or(document.title()))
            {
                continue;
            }
            let own = rewritten.iter().find(|it| {
                document.path() == Some(&it.path) && !document.file_differs_from(&it.before)
            });
            changed.extend(
                document
                    .follow_move(&rename, own.map(|it| &it.after[..]), revision)
                    .then_some(*id),
            );
        }
        // Instances would look for their prefabs under the old paths, until their scenes have followed.
        roots::publish_edited(world);
        for id in changed {
            for root in Vec::from_iter(world.resource::<Self>()[id].live_roots(world)) {
                roots::refresh(world, id, root);
            }
        }
        roots::refresh_instances(world, true);
        for file in rewritten {
            let path = rename(&file.path).unwrap_or_else(|| file.path.clone());
            world.resource::<AssetServer>().reload(path);
        }
        Moves::note(world, rename);
        journal::note(world);
    }

    /// Closes the documents of files that the user has deleted, so that Save does not write them
    /// again. One that is in the world or has unsaved edits stays open.
    pub fn follow_deletion(world: &mut World, is_deleted: impl Fn(&str) -> bool) {
        let documents = world.resource::<Self>();
        let spent = documents.iter().filter(|(id, it)| {
            it.path().is_some_and(&is_deleted)
                && !it.is_unsaved()
                && *id != documents.active
                && Self::live_root(world, *id).is_none()
        });
        for id in Vec::from_iter(spent.map(|(id, _)| id)) {
            History::forget_document(world, id);
            world.resource_mut::<Self>().open.remove(&id);
        }
    }

    /// Fails unless a new file or folder can be made at a path as a user typed it, without replacing
    /// one, be that only open. Returns the clean path.
    pub fn free_path(world: &World, typed: &str) -> Result<String, ActionError> {
        let path = world
            .resource::<AssetFolder>()
            .clean(typed)
            .map_err(ActionError::failed)?;
        files::check_free(world, &path).map(|()| path)
    }

    /// The first [free path](Self::free_path) that is `stem` and `ending`, with a number between them if need be.
    pub fn free_path_like(world: &World, stem: &str, ending: &str) -> Result<String, ActionError> {
        let folder = world.resource::<AssetFolder>();
        let wanted = folder
            .clean(&format!("{stem}{ending}"))
            .map_err(ActionError::failed)?;
        let free =
            numbered(stem).find_map(|it| Self::free_path(world, &format!("{it}{ending}")).ok());
        free.ok_or_else(|| ActionError::failed(format!("no name like `{wanted}` is free")))
    }
}
