//! Play, Pause, Step and Stop.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Availability, Effect, NoParams},
    schedule::{EditorFrame, EditorSystems},
    state::{self, Mode, PlayState},
};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{checkpoint, clock::TimeScale, frame::Transport};

/// About half an hour of a game at 60 frames a second.
const MAX_STEPS: u32 = 100_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct StepParams {
    /// How many frames to advance by.
    #[serde(default = "one_frame")]
    #[schemars(range(min = 1, max = MAX_STEPS))]
    frames: u32,
}

fn one_frame() -> u32 {
    1
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ScaleParams {
    /// The factor, where 1 is the game's own speed.
    #[schemars(range(min = 0.0, max = TimeScale::MAX))]
    scale: f32,
}

pub(crate) fn set_play_state(world: &mut World, play: PlayState) {
    world.resource_mut::<Transport>().steps = 0;
    Mode::change(world, |mode| mode.play = play);
}

fn start(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    checkpoint::ensure(world);
    set_play_state(world, PlayState::Playing);
    Ok(())
}

fn toggle_pause(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    let play = match Mode::of(world).play {
        PlayState::Playing => PlayState::Paused,
        PlayState::Paused | PlayState::Editing => PlayState::Playing,
    };
    set_play_state(world, play);
    Ok(())
}

fn step(world: &mut World, StepParams { frames }: StepParams) -> Result<(), ActionError> {
    if !(1..=MAX_STEPS).contains(&frames) {
        return Err(ActionError::BadParameters {
            id: "play.step".into(),
            reason: format!("`frames` must be from 1 to {MAX_STEPS}, not {frames}"),
        });
    }
    checkpoint::ensure(world);
    Mode::change(world, |mode| mode.play = PlayState::Paused);
    let mut transport = world.resource_mut::<Transport>();
    transport.steps = transport.steps.saturating_add(frames);
    Ok(())
}

fn scale_time(world: &mut World, ScaleParams { scale }: ScaleParams) -> Result<(), ActionError> {
    if !(0.0..=TimeScale::MAX).contains(&scale) {
        return Err(ActionError::BadParameters {
            id: "play.time_scale".into(),
            reason: format!("`scale` must be from 0 to {}, not {scale}", TimeScale::MAX),
        });
    }
    // `-0.0` passes the test above, and `Duration` would refuse it.
    world.insert_resource(TimeScale(scale.abs()));
    Ok(())
}

pub(crate) fn require(condition: bool, otherwise: &'static str) -> Availability {
    if condition { Ok(()) } else { Err(otherwise) }
}

fn has_checkpoint(world: &World) -> Availability {
    require(Mode::of(world).has_checkpoint, "there is no Play to end")
}

/// Carries out what the game has asked for through `NextState<PlayState>`.
fn obey_requested_play_state(world: &mut World) {
    let (mode, wanted) = (Mode::of(world), state::requested::<PlayState>(world));
    let actions: &[&str] = match (mode.play, wanted) {
        (PlayState::Editing, PlayState::Playing) => &["play.start"],
        (PlayState::Editing, PlayState::Paused) => &["play.start", "play.pause"],
        (PlayState::Playing, PlayState::Paused) | (PlayState::Paused, PlayState::Playing) => {
            &["play.pause"]
        }
        (play, _) if play == wanted => &[],
        _ if mode.has_checkpoint => &["play.stop"],
        _ => return set_play_state(world, PlayState::Editing),
    };
    for action in actions {
        world.run_action_or_notify(action, Value::Null);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let stop = |world: &mut World, _: NoParams| {
        checkpoint::restore(world);
        Ok(())
    };
    let edit_here = |world: &mut World, _: NoParams| {
        checkpoint::abandon(world);
        Ok(())
    };
    app.add_systems(
        EditorFrame,
        obey_requested_play_state.in_set(EditorSystems::Sync),
    )
    .add_action(
        Action::new("play.start", "Play", start)
            .description("Takes a checkpoint and lets the game run")
            .shortcut("Ctrl+P")
            .menu("Play", 100)
            .offered_if(|world| require(!Mode::of(world).has_checkpoint, "a Play is under way")),
    )
    .add_action(
        Action::new("play.stop", "Stop", stop)
            .description("Returns the game to the moment before Play")
            .shortcut("Ctrl+P")
            .menu("Play", 110)
            .available_if(has_checkpoint),
    )
    .add_action(
        Action::new("play.pause", "Pause", toggle_pause)
            .description("Freezes the running game, or lets it go on")
            .shortcut("Ctrl+Shift+P")
            .menu("Play", 200)
            .available_if(|world| {
                let is_editing = Mode::of(world).play == PlayState::Editing;
                require(!is_editing, "the game is not playing")
            })
            .checked_if(|world| Mode::of(world).play == PlayState::Paused),
    )
    .add_action(
        Action::new("play.step", "Step", step)
            .description("Advances the game by one frame with one fixed tick, and pauses it")
            .shortcut("F10")
            .repeating()
            .menu("Play", 210),
    )
    .add_action(
        Action::new("play.edit_here", "Edit here", edit_here)
            .effect(Effect::Risky("drops the checkpoint"))
            .description("Drops the checkpoint, to edit the world as it is now")
            .menu("Play", 300)
            .available_if(has_checkpoint),
    )
    .add_action(
        Action::new("play.time_scale", "Time scale", scale_time)
            .description("Slows the game down or speeds it up"),
    );
}
