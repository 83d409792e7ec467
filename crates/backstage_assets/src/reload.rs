//! Reloads the images, models, shaders and sounds that change on disk, for a game that does not watch its files itself.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use backstage_core::{
    asset_folder::AssetFolder,
    schedule::{EditorFrame, EditorSystems},
    settings::EditorSettings,
    sleep,
};
use backstage_undo::FileKind;
use bevy::prelude::*;

/// A program that exports a file writes it in pieces.
const QUIET: Duration = Duration::from_millis(150);

type Noted = Option<(Instant, BTreeSet<PathBuf>)>;

/// The files that have been written, and when the last was.
#[derive(Resource, Clone, Default)]
pub(crate) struct Written(Arc<Mutex<Noted>>);

impl Written {
    fn lock(&self) -> MutexGuard<'_, Noted> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note(&self, files: &[PathBuf]) {
        let mut noted = self.lock();
        let (last, all) = noted.get_or_insert_with(|| (Instant::now(), BTreeSet::new()));
        all.extend(files.iter().cloned());
        *last = Instant::now();
    }

    fn is_due(&self) -> bool {
        self.lock()
            .as_ref()
            .is_some_and(|it| it.0.elapsed() > QUIET)
    }
}

fn reload_written(world: &mut World) {
    let files = world
        .resource::<Written>()
        .lock()
        .take()
        .map(|it| it.1)
        .unwrap_or_default();
    if world.resource::<AssetServer>().watching_for_changes()
        || !world.resource::<EditorSettings>().reloads_assets
    {
        return;
    }
    let folder = world.resource::<AssetFolder>().clone();
    let real = folder.root().canonicalize().unwrap_or_default();
    let paths = files.iter().filter_map(|it| {
        it.strip_prefix(folder.root())
            .or_else(|_| it.strip_prefix(&real))
            .ok()?
            .to_str()
    });
    let paths: BTreeSet<_> = paths
        .map(|it| it.trim_end_matches(".meta").replace('\\', "/"))
        .collect();
    // The editor's own kinds of file follow the disk through their documents.
    for path in paths
        .iter()
        .filter(|it| FileKind::of(it).is_none() && folder.locate(it).is_file())
    {
        crate::import::reload(world, path);
    }
}

pub(crate) fn plugin(app: &mut App) {
    sleep::wake_if(app, |world| world.resource::<Written>().is_due());
    app.init_resource::<Written>().add_systems(
        EditorFrame,
        reload_written
            .run_if(|it: Res<Written>| it.is_due())
            .in_set(EditorSystems::Sync),
    );
}
