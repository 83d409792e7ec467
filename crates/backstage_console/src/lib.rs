//! The Console panel: the game's log, and the panics that have paused it.

mod details;
mod panel;
mod text;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, NoParams},
    logs::{self, Log},
    notices::Notices,
    preferences::{PreferencesAppExt, save_preferences},
    schedule::{EditorFrame, EditorSystems, OnCheckpoint},
    state::Mode,
};
use backstage_play::{Excursion, probe::LastFault};
use backstage_ui::{DockSlot, Panel, UiAppExt, icons, reveal_panel, set_clipboard_text};
use bevy::{
    prelude::*,
    render::{Render, RenderApp},
};
use serde_json::{Value, json};

use panel::Console;

const PANEL: &str = "console";

/// The Console page of the preferences.
#[derive(Resource, Reflect, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ConsolePreferences {
    /// Whether each Play starts with an empty console.
    pub clear_on_play: bool,
    /// Whether a Play pauses when an error is logged.
    pub pause_on_error: bool,
}

/// The Console panel, and the actions `console.*`.
#[derive(Debug, Default)]
pub struct ConsolePlugin;

fn clear(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    world.resource::<Log>().clear();
    world.resource_mut::<Console>().selected = None;
    Ok(())
}

fn copy(world: &mut World, _: NoParams) -> Result<Value, ActionError> {
    let log = world.resource::<Log>().clone();
    let console = world.resource_mut::<Console>().into_inner();
    console.view.refresh(&log, &console.filter);
    let entries = console.view.entries(&log, 0..console.view.len());
    let text: String = entries.iter().map(|it| text::summary(it) + "\n").collect();
    set_clipboard_text(world, text.clone());
    Ok(json!({ "text": text }))
}

fn has_lines(world: &World) -> Availability {
    let counts = world.resource::<Log>().counts();
    (counts != [0; 5])
        .then_some(())
        .ok_or("the console is empty")
}

fn switch(id: &str, label: &str, field: fn(&mut ConsolePreferences) -> &mut bool) -> Action {
    let flip = move |world: &mut World, _: NoParams| {
        *field(&mut world.resource_mut()) ^= true;
        save_preferences(world);
        Ok(())
    };
    let is_on = move |world: &World| *field(&mut world.resource::<ConsolePreferences>().clone());
    Action::new(id, label, flip).checked_if(is_on)
}

fn begin_play(world: &mut World) {
    if world.resource::<ConsolePreferences>().clear_on_play && !Excursion::exists(world) {
        let _ = clear(world, NoParams {});
    }
    world.resource_mut::<Console>().errors_seen = world.resource::<Log>().errors_ever();
}

fn follow_errors(world: &mut World, mut faults_seen: Local<u64>) {
    let errors = world.resource::<Log>().errors_ever();
    let has_new =
        std::mem::replace(&mut world.resource_mut::<Console>().errors_seen, errors) < errors;
    if let Some(fault) = world.get_resource::<LastFault>().cloned()
        && std::mem::replace(&mut *faults_seen, fault.number) != fault.number
    {
        world.resource_mut::<Console>().point_out(Some(fault.line));
        reveal_panel(world, PANEL);
    } else if has_new
        && world.resource::<ConsolePreferences>().pause_on_error
        && Mode::of(world).has_checkpoint
        && backstage_play::game_runs_this_frame(world)
        && backstage_play::interrupt(world)
    {
        (world.resource_mut::<Notices>()).warn("Paused, since an error was logged");
        world.resource_mut::<Console>().point_out(None);
        reveal_panel(world, PANEL);
    }
}

impl Plugin for ConsolePlugin {
    fn build(&self, app: &mut App) {
        if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
            // An exclusive system runs on the thread that renders, which is not started yet.
            let join = |_: &mut World| _ = logs::join_thread();
            renderer.add_systems(Render, join.run_if(run_once));
        }
        let follow = (follow_errors.after(EditorSystems::Sync)).before(EditorSystems::Input);
        app.init_resource::<Console>()
            .add_preferences::<ConsolePreferences>("Console")
            .add_systems(OnCheckpoint, begin_play)
            .add_systems(EditorFrame, follow)
            .add_panel(Panel::new(
                PANEL,
                "Console",
                icons::TERMINAL_WINDOW,
                DockSlot::Bottom,
                panel::show,
            ))
            .add_action(
                Action::new("console.clear", "Clear console", clear)
                    .description("Forgets every line of the log")
                    .offered_if(has_lines),
            )
            .add_action(
                Action::new("console.copy", "Copy console", copy)
                    .description("Puts the listed lines on the clipboard, and returns that `text`")
                    .offered_if(has_lines),
            )
            .add_action(
                switch("console.clear_on_play", "Clear on Play", |it| {
                    &mut it.clear_on_play
                })
                .description("Has each Play start with an empty console, or not"),
            )
            .add_action(
                switch("console.pause_on_error", "Pause on error", |it| {
                    &mut it.pause_on_error
                })
                .description("Has a Play pause when an error is logged, or not")
                .menu("Play", 500),
            );
    }
}
