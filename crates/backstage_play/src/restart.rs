//! Starts the game's process anew: the exact reset for `Local`s and all else that Stop cannot reach.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Effect},
    asset_folder::AssetFolder,
    notices::Notices,
    session::{NoRestart, Session},
    settings::EditorSettings,
    state::{Mode, PlayState},
};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

/// Tells the new process where the old one left its session.
const VARIABLE: &str = "BACKSTAGE_SESSION";

#[derive(Resource)]
struct Program {
    /// Looked up at launch: once the game has been rebuilt, the system names a deleted file.
    path: io::Result<PathBuf>,
    /// The file that this process was handed. It stays until the editor is back, so that the work
    /// in it outlives a game that now crashes while loading.
    session: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Params {
    /// Whether a Play goes on in the new process, with its reflected components, resources and states.
    #[serde(default)]
    keep_play: bool,
}

/// Ends any Play, and returns the [`Session`] that a new process is to get.
pub fn hand_over(world: &mut World, keep_play: bool) -> Result<String, ActionError> {
    let mode = Mode::of(world);
    let stop = |world: &mut World| match mode.has_checkpoint {
        true => world.run_action("play.stop", Value::Null).map(drop),
        false => Ok(()),
    };
    match keep_play && mode.play != PlayState::Editing {
        true => crate::carry::across_stop(world, stop)?,
        false => stop(world)?,
    }
    Session::write(world).map_err(|it| ActionError::failed(format!("cannot restart: {it}")))
}

fn restart(world: &mut World, params: Params) -> Result<(), ActionError> {
    let refuse =
        |error: &dyn std::fmt::Display| ActionError::failed(format!("cannot restart: {error}"));
    let program = world
        .resource::<Program>()
        .path
        .as_ref()
        .map_err(|it| refuse(it))?
        .clone();
    if !program.is_file() {
        return Err(refuse(&format!(
            "{} is gone; build the game again",
            program.display()
        )));
    }
    let folder = world
        .resource::<AssetFolder>()
        .state_folder()
        .map_err(|it| refuse(&it))?;
    let session = hand_over(world, params.keep_play)?;
    let file = folder.join(format!("restart-{}.ron", std::process::id()));
    let error = fs::write(&file, session)
        .err()
        .unwrap_or_else(|| relaunch(&program, &file));
    let _ = fs::remove_file(file);
    Err(refuse(&error))
}

/// Returns only if it fails, and then this process goes on as it was.
fn relaunch(program: &Path, session: &Path) -> io::Error {
    let mut command = Command::new(program);
    command.args(env::args_os().skip(1)).env(VARIABLE, session);
    // In place, so that the terminal and `cargo run` go on waiting for the game.
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::exec(&mut command);
    #[cfg(not(unix))]
    match command.spawn() {
        Ok(_) => std::process::exit(0),
        Err(error) => error,
    }
}

fn read_session(world: &mut World) {
    let Some(file) = env::var_os(VARIABLE)
        .map(PathBuf::from)
        .filter(|it| it.exists())
    else {
        return;
    };
    let text = fs::read_to_string(&file).map_err(|it| it.to_string());
    match text.and_then(|it| Session::read(&it).map_err(|it| it.to_string())) {
        Ok(session) => {
            world.insert_resource(session);
            world.resource_mut::<Program>().session = Some(file);
        }
        Err(error) => (world.resource_mut::<Notices>()).error(format!(
            "{} cannot be read, and is left as it is: {error}",
            file.display()
        )),
    }
}

/// Whatever the settings say, the user was in the editor a moment ago.
fn open_again(mut settings: ResMut<EditorSettings>) {
    settings.open_at_launch = true;
}

/// Removes the file that this process was handed, unless it holds work that did not arrive.
pub(crate) fn finish(world: &mut World) {
    let Some(file) = world.resource_mut::<Program>().session.take() else {
        return;
    };
    if world.get_resource().is_some_and(Session::has_lost_a_part) {
        let text = format!("What the restart lost is still in {}", file.display());
        world.resource_mut::<Notices>().warn(text);
    } else {
        let _ = fs::remove_file(file);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let (path, session) = (env::current_exe(), None);
    app.insert_resource(Program { path, session })
        .add_systems(PreStartup, read_session)
        .add_systems(Startup, open_again.run_if(resource_exists::<Session>))
        .add_action(
            Action::new("editor.restart", "Restart", restart)
                .effect(Effect::Risky("starts a program"))
                .description("Starts the game's process anew, with the open scenes, unsaved edits, selection, camera and layout kept")
                .available_if(|world| world.get_resource().map_or(Ok(()), |it: &NoRestart| Err(it.0)))
                .shortcut("Ctrl+Shift+R")
                .menu("Play", 900),
        );
}
