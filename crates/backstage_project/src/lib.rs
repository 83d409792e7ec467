//! The game as a project: its workspace, rebuilding and relaunching it, checking its files, and shipping it.

mod building;
mod code_editor;
mod messages;
mod panels;
mod problems;
mod project;
mod schema;
mod source_watch;
mod start_scene;

pub use project::RunningProgram;

use backstage_core::preferences::PreferencesAppExt;
use bevy::prelude::*;

/// The Project, Build and Problems panels, and Rebuild and relaunch.
#[derive(Debug, Default)]
pub struct ProjectPlugin;

#[derive(Resource, Reflect, Clone, Debug, Default)]
struct CodePreferences {
    /// The command that opens a source file, such as `code --goto {file}:{line}:{column}`.
    /// Left empty, an editor that is installed is looked for.
    editor: String,
    /// Whether saving a source file rebuilds and relaunches the game.
    rebuild_on_change: bool,
}

impl Plugin for ProjectPlugin {
    fn build(&self, app: &mut App) {
        app.add_preferences::<CodePreferences>("Code").add_plugins((
            project::plugin,
            building::plugin,
            code_editor::plugin,
            problems::plugin,
            schema::plugin,
            source_watch::plugin,
            start_scene::plugin,
            panels::plugin,
        ));
    }
}
