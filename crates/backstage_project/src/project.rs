//! What cargo knows about the game. Asking takes a moment, so it is done on another thread.

use std::{
    env,
    path::PathBuf,
    sync::{Arc, OnceLock},
    thread,
};

use backstage_build::{BuildError, Launch, Platform, Workspace};
use backstage_check::Layout;
use backstage_core::{asset_folder::AssetFolder, state::EditorState};
use bevy::prelude::*;

/// The file that Rebuild and relaunch builds again. A test can name another than this process's.
#[derive(Resource, Clone, Debug)]
pub struct RunningProgram(pub PathBuf);

pub(crate) struct Facts {
    pub workspace: Workspace,
    pub launch: Result<Launch, BuildError>,
    /// Each platform that is not installed, with the command that installs it.
    pub missing: Vec<(Platform, String)>,
}

#[derive(Resource, Clone)]
pub(crate) struct Project {
    facts: Arc<OnceLock<Result<Facts, BuildError>>>,
    folder: PathBuf,
    program: PathBuf,
    /// How the program was built, from before a manifest could be edited.
    known_launch: Option<Launch>,
}

pub(crate) fn layout(world: &World) -> Layout {
    Layout::around(world.resource::<AssetFolder>().root())
}

impl Project {
    /// It starts to find out, if it has not yet.
    pub fn of(world: &mut World) -> Self {
        world
            .get_resource::<Self>()
            .cloned()
            .unwrap_or_else(|| Self::refresh(world))
    }

    pub fn refresh(world: &mut World) -> Self {
        let known = world
            .get_resource::<Self>()
            .and_then(|it| it.peek()?.ok()?.launch.clone().ok());
        let project = Self {
            facts: default(),
            folder: world.resource::<AssetFolder>().game_folder().to_owned(),
            program: world.resource::<RunningProgram>().0.clone(),
            known_launch: known,
        };
        let asking = project.clone();
        // Without a thread, whoever waits for the facts finds them out.
        _ = thread::Builder::new().spawn(move || _ = asking.wait());
        world.insert_resource(project.clone());
        project
    }

    /// None until cargo has answered.
    pub fn peek(&self) -> Option<Result<&Facts, &BuildError>> {
        self.facts.get().map(Result::as_ref)
    }

    pub fn wait(&self) -> Result<&Facts, BuildError> {
        let facts = self.facts.get_or_init(|| {
            let workspace = Workspace::read(&self.folder)?;
            let working = env::current_dir().unwrap_or_else(|_| self.folder.clone());
            let missing = Platform::ALL
                .into_iter()
                .filter_map(|it| Some((it, it.install_command(&self.folder)?)));
            Ok(Facts {
                launch: self
                    .known_launch
                    .clone()
                    .map_or_else(|| Launch::of(&workspace, &self.program, &working), Ok),
                missing: missing.collect(),
                workspace,
            })
        });
        facts.as_ref().map_err(Clone::clone)
    }

    /// The same, unless it has failed: a manifest may have been mended since.
    pub fn retried(world: &mut World) -> Self {
        let project = Self::of(world);
        match project.peek() {
            Some(Err(_)) => Self::refresh(world),
            _ => project,
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    // Now, since the system names a deleted file once the game has been rebuilt.
    app.world_mut()
        .get_resource_or_insert_with(|| RunningProgram(env::current_exe().unwrap_or_default()));
    app.add_systems(OnEnter(EditorState::Open), |world: &mut World| {
        _ = Project::of(world)
    });
}
