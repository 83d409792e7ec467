//! The editor's model, with no user interface: its states, ids, selection and actions.
//!
//! Games reach this crate through `bevy_backstage`. The other editor crates plug in here: they
//! declare [actions](action), run in the editor's own [schedules](schedule), and mark what they
//! spawn as [`EditorOnly`](guest::EditorOnly).

pub mod action;
pub mod asset_folder;
pub mod capture;
pub mod entities;
pub mod evidence;
pub mod guard;
pub mod guest;
pub mod ids;
pub mod keys;
pub mod loaders;
pub mod logs;
pub mod marks;
pub mod naming;
pub mod notices;
pub mod ownership;
pub mod preferences;
pub mod project;
pub mod schedule;
pub mod selection;
pub mod session;
pub mod settings;
pub mod settings_file;
pub mod sleep;
pub mod state;

use bevy::{prelude::*, state::app::StatesPlugin};

/// The states, schedules and registries that every other editor plugin builds on.
///
/// # Panics
///
/// When it is added before `DefaultPlugins`, with a message that says so.
#[derive(Debug, Default)]
pub struct EditorCorePlugin;

impl Plugin for EditorCorePlugin {
    fn build(&self, app: &mut App) {
        assert!(
            app.is_plugin_added::<AssetPlugin>() && app.is_plugin_added::<StatesPlugin>(),
            "`EditorPlugins` must be added after `DefaultPlugins`: \
             write `app.add_plugins((DefaultPlugins, EditorPlugins))`"
        );
        app.init_resource::<action::Actions>()
            .init_resource::<ids::RuntimeIds>()
            .init_resource::<marks::Marks>()
            .init_resource::<notices::Notices>()
            .add_plugins((
                logs::plugin,
                schedule::plugin,
                sleep::plugin,
                settings::plugin,
                preferences::plugin,
                project::plugin,
                asset_folder::plugin,
                state::plugin,
                guest::plugin,
                selection::plugin,
                marks::plugin,
                ownership::plugin,
                capture::plugin,
            ));
    }
}
