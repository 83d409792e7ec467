//! A game that exits during a Play ends the Play, not the editor.

use backstage_core::{action::ActionWorldExt, notices::Notices, state::Mode};
use bevy::{
    prelude::*,
    window::{PrimaryWindow, WindowCloseRequested},
};
use serde_json::Value;

/// The code with which Bevy exits on Ctrl+C in the terminal.
const INTERRUPTED: u8 = 130;

#[derive(Resource, Default)]
struct Exits {
    /// An exit was asked for before the game's frame, so by the editor or a program.
    is_meant: bool,
    has_had_window: bool,
}

fn has_window(world: &mut World) -> bool {
    let mut windows = world.query_filtered::<(), (With<Window>, With<PrimaryWindow>)>();
    windows.iter(world).next().is_some()
}

pub(crate) fn begin_frame(world: &mut World) {
    let is_meant = !world.resource::<Messages<AppExit>>().is_empty();
    let has_had_window = world.resource::<Exits>().has_had_window
        || (Mode::of(world).has_checkpoint && has_window(world));
    *world.resource_mut::<Exits>() = Exits {
        is_meant,
        has_had_window,
    };
}

pub(crate) fn end_frame(world: &mut World) {
    let exits = world.resource::<Messages<AppExit>>();
    if exits.is_empty() || !Mode::of(world).is_open() || world.resource::<Exits>().is_meant {
        return;
    }
    let interrupt = AppExit::from_code(INTERRUPTED);
    let is_interrupted = exits.get_cursor().read(exits).any(|it| *it == interrupt);
    let requests = world.get_resource::<Messages<WindowCloseRequested>>();
    let is_closing = requests.is_some_and(|it| !it.is_empty())
        || (world.resource::<Exits>().has_had_window && !has_window(world));
    if !is_interrupted && !is_closing {
        world.resource_mut::<Messages<AppExit>>().clear();
        (world.resource_mut::<Notices>()).info("The game exited, so the Play has stopped");
        world.run_action_or_notify("play.stop", Value::Null);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Exits>();
}
