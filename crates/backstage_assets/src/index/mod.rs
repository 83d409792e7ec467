//! What the asset folder holds, read on a thread of its own and kept current by a file watcher.

mod scan;
mod watch;

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, PoisonError, mpsc},
};

use backstage_core::{
    asset_folder::AssetFolder,
    notices::Notices,
    schedule::{EditorFrame, EditorSystems},
};
use backstage_ui::AssetKinds;
use bevy::prelude::*;

pub use scan::{Entry, Folder, Listing};
use watch::{Request, Worker};

/// The latest [`Listing`]. Nothing is read until the editor is first opened.
#[derive(Resource, Default)]
pub struct AssetIndex {
    listing: Option<Arc<Listing>>,
    news: Arc<Mutex<Option<Arc<Listing>>>>,
    requests: Option<mpsc::Sender<Request>>,
    reported: HashSet<String>,
}

impl AssetIndex {
    /// None until the folder has been read once.
    pub fn listing(&self) -> Option<&Arc<Listing>> {
        self.listing.as_ref()
    }

    /// Whether the editor has ever been open.
    pub(crate) fn is_started(&self) -> bool {
        self.requests.is_some()
    }

    /// Has a file or a folder read again now, also where the system does not tell of changes.
    pub(crate) fn touch(world: &World, path: &str) {
        if let Some(requests) = &world.resource::<Self>().requests {
            let _ = requests.send(Request::Changed(Some(
                world.resource::<AssetFolder>().locate(path),
            )));
        }
    }
}

impl Drop for AssetIndex {
    fn drop(&mut self) {
        self.requests.as_ref().map(|it| it.send(Request::Stop));
    }
}

/// The folder as it is now, for an action that must not miss a file.
pub(crate) fn read_now(world: &World) -> Listing {
    Listing::read(world.resource::<AssetFolder>().root(), world.resource())
}

fn follow(
    mut index: ResMut<AssetIndex>,
    folder: Res<AssetFolder>,
    kinds: Res<AssetKinds>,
    written: Res<crate::reload::Written>,
    mut notices: ResMut<Notices>,
) {
    if index.requests.is_none() {
        let ((to_self, requests), news) = (mpsc::channel(), index.news.clone());
        index.requests = Some(to_self.clone());
        let worker = Worker {
            root: folder.root().to_owned(),
            kinds: kinds.clone(),
            requests,
            to_self,
            written: written.clone(),
            publish: Box::new(move |it| {
                *news.lock().unwrap_or_else(PoisonError::into_inner) = Some(it)
            }),
        };
        if let Err(error) = std::thread::Builder::new()
            .name("asset index".into())
            .spawn(|| worker.run())
        {
            notices.error(format!("The asset folder cannot be listed: {error}"));
        }
    }
    let Some(listing) = index
        .news
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .take()
    else {
        return;
    };
    let problems = listing.folders().flat_map(|it| &it.problems);
    let new: Vec<_> = problems
        .filter(|it| index.reported.insert((*it).clone()))
        .cloned()
        .collect();
    if !new.is_empty() {
        notices.warn(format!(
            "The Assets panel skips some things.\n{}",
            new.join("\n")
        ));
    }
    index.listing = Some(listing);
}

pub(crate) fn plugin(app: &mut App) {
    let is_open = |mode: Res<backstage_core::state::Mode>| mode.is_open();
    app.init_resource::<AssetIndex>().add_systems(
        EditorFrame,
        follow.run_if(is_open).in_set(EditorSystems::Sync),
    );
}
