//! Opens the editor at launch, once the game has finished loading.

use std::{
    fmt::{self, Write},
    time::Duration,
};

use backstage_core::{
    action::ActionWorldExt,
    notices::Notices,
    schedule::{EditorFrame, EditorSystems, OnLaunched},
    settings::EditorSettings,
    state::Mode,
};
use backstage_scene::{SceneFile, SceneFileInstance};
use bevy::{platform::time::Instant, prelude::*, scene::SceneInstance};
use serde_json::Value;

use crate::{frame::Transport, restart, states::STATES};

/// A game needs a frame to notice that its assets are there, and another to change its state.
const QUIET_FRAMES: u32 = 3;
const MAX_WAIT: Duration = Duration::from_secs(20);
/// Loading takes frames as well as time, so where frames are slow the wait is longer.
const LEAST_FRAMES: u32 = 120;

type Transition = Box<dyn FnOnce(&mut World) + Send + Sync>;

#[derive(Resource, Default)]
pub(crate) struct Launch {
    /// The states to enter first, each once the one before has settled.
    pub transitions: Vec<Transition>,
    waiting_since: Option<Instant>,
    quiet_frames: u32,
    frames: u32,
}

pub(crate) type NewScenes = Or<(
    Changed<SceneFile>,
    Changed<SceneFileInstance>,
    Changed<SceneRoot>,
    Changed<SceneInstance>,
)>;

pub(crate) fn open_when_loaded(world: &mut World, new_scenes: &mut QueryState<(), NewScenes>) {
    let mode = Mode::of(world);
    let was_overtaken = mode != Mode::default();
    if was_overtaken || !world.resource::<EditorSettings>().open_at_launch {
        return finish(world);
    }
    let is_busy = new_scenes.iter(world).next().is_some()
        || has_changed_state(world)
        || is_loading(world.resource::<AssetServer>());
    // So that a level is found as it was authored, however long its models take to load.
    let is_last_wait = world.resource::<Launch>().transitions.is_empty();
    world.resource_mut::<Transport>().holds_clock |= is_last_wait;
    let mut launch = world.resource_mut::<Launch>();
    launch.quiet_frames = if is_busy { 0 } else { launch.quiet_frames + 1 };
    let has_timed_out = launch
        .waiting_since
        .get_or_insert_with(Instant::now)
        .elapsed()
        > MAX_WAIT
        && launch.frames > LEAST_FRAMES;
    launch.frames += 1;
    if launch.quiet_frames < QUIET_FRAMES && !has_timed_out {
        return;
    }
    (launch.quiet_frames, launch.frames, launch.waiting_since) = (0, 0, None);
    let transition = (!launch.transitions.is_empty()).then(|| launch.transitions.remove(0));
    if has_timed_out {
        let seconds = MAX_WAIT.as_secs();
        (world.resource_mut::<Notices>()).warn(format!(
            "The game was still loading after {seconds} seconds, and the editor stopped waiting"
        ));
    }
    if let Some(transition) = transition {
        transition(world);
        world.resource_mut::<Transport>().holds_clock = true;
    } else {
        finish(world);
        world.run_action_or_notify("editor.toggle", Value::Null);
    }
}

fn finish(world: &mut World) {
    world.remove_resource::<Launch>();
    world.resource_mut::<Transport>().holds_clock = false;
    world.run_schedule(OnLaunched);
    restart::finish(world);
}

fn has_changed_state(world: &World) -> bool {
    (world.iter_resources())
        .any(|(it, _)| world.is_resource_changed_by_id(it.id()) && it.name().starts_with(STATES))
}

/// Whether any asset is loading. Only the server's `Debug` output lists them all.
pub fn is_loading(server: &AssetServer) -> bool {
    #[derive(Default)]
    struct Search {
        is_at_load_state: bool,
    }
    impl Write for Search {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            match piece {
                "Loading" if self.is_at_load_state => return Err(fmt::Error),
                ": " => {}
                _ => self.is_at_load_state = piece == "load_state",
            }
            Ok(())
        }
    }
    write!(Search::default(), "{server:?}").is_err()
}

/// A game that has chosen a state means to open in it, whenever it inserted its settings. The
/// environment is read later, and still wins.
pub(crate) fn open_if_a_state_is_chosen(app: &mut App) {
    let world = app.world_mut();
    if (world.get_resource::<Launch>()).is_some_and(|it| !it.transitions.is_empty()) {
        world
            .get_resource_or_init::<EditorSettings>()
            .open_at_launch = true;
    }
}

pub(crate) fn plugin(app: &mut App) {
    backstage_core::sleep::wake_if(app, World::contains_resource::<Launch>);
    app.init_resource::<Launch>().add_systems(
        EditorFrame,
        open_when_loaded
            .run_if(resource_exists::<Launch>)
            .in_set(EditorSystems::Sync),
    );
}
