//! Lets scripts and AI assistants see and drive the game.
//!
//! A server on loopback takes the editor's actions as JSON-RPC calls, and hands them to the main
//! thread, which runs them between frames. The tools of `backstage mcp` are actions too, so a game
//! or a test can run them without the server. One that takes several frames is a job.

mod access;
mod calls;
mod capture;
mod dispatch;
mod editing;
mod insight;
mod jobs;
mod panel;
mod running;
mod server;
mod settings;
mod values;
mod world;

use std::path::PathBuf;

use bevy::prelude::*;

pub use server::address;
pub use settings::RemoteSettings;

/// Remote control, its panel, and diagnostic captures. Nothing listens until it is switched on.
#[derive(Debug, Default)]
pub struct RemoteControlPlugin;

/// The folder in which the game leaves its address for clients, in place of the user's.
#[derive(Resource, Clone, Debug)]
pub struct RunFolder(pub PathBuf);

impl Plugin for RemoteControlPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<calls::Calls>().add_plugins((
            settings::plugin,
            jobs::plugin,
            dispatch::plugin,
            world::plugin,
            editing::plugin,
            running::plugin,
            insight::plugin,
            capture::plugin,
            panel::plugin,
        ));
    }
}
