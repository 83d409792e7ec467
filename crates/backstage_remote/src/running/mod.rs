//! Plays and steps the game, and says how that went.

mod experiment;
mod input;

use backstage_core::{
    action::{ActionAppExt, ActionError, ActionWorldExt, Effect},
    state::{Mode, PlayState},
};
use backstage_play::{
    StopReport, game_runs_this_frame, game_will_run,
    probe::{LastFault, Probes},
    rewind::Rewind,
};
use backstage_protocol::{
    limits,
    params::{Command, Play, SendInput},
};
use bevy::prelude::*;
use serde_json::{Value, json};

use crate::{
    jobs::{self, Outcome, Turn, action},
    values::within,
};
use input::Script;

pub(crate) fn status(world: &World) -> Value {
    let mode = Mode::of(world);
    json!({
        "play_state": format!("{:?}", mode.play).to_lowercase(),
        "editor_open": mode.is_open(),
        "has_checkpoint": mode.has_checkpoint,
        "frame": world.get_resource().map(Rewind::position),
    })
}

/// Runs the game for some frames, in steps unless it is playing. Returns its status, with the
/// frames that have run, which are fewer if a panic, a watch or the user has stopped it.
async fn run_frames(turn: &Turn, frames: u32, script: Script) -> Outcome {
    let fault = |world: &World| world.get_resource::<LastFault>().cloned();
    let faults = turn.with(|world| {
        if Mode::of(world).play != PlayState::Playing && frames > 0 {
            world.run_action("play.step", json!({ "frames": frames }))?;
        }
        Ok::<_, ActionError>(fault(world).map(|it| it.number))
    })?;
    let (letting_go, mut count) = (turn.with(|world| script.begin(world)), 0);
    while count < frames && turn.with(|world| game_will_run(world)) {
        turn.with(|world| world.resource::<Probes>().time_next_frame());
        turn.next_frame().await;
        count += u32::from(turn.with(|world| game_runs_this_frame(world)));
    }
    if turn.with(|world| input::end(world, letting_go)) {
        turn.next_frame().await;
    }
    turn.with(|world| {
        let mut status = status(world);
        status["frames_run"] = count.into();
        if let Some(fault) = fault(world).filter(|it| Some(it.number) != faults) {
            status["error"] = fault.line.message.as_str().into();
        }
        Ok(status)
    })
}

fn control(world: &mut World, params: Play) -> Outcome {
    if params.frames.is_some() && params.command != Command::Step {
        return Err(ActionError::failed("`frames` goes with the command `step`"));
    }
    let is_playing = Mode::of(world).play == PlayState::Playing;
    let actions: &[&str] = match params.command {
        Command::Play => &["play.start"],
        Command::Pause if is_playing => &["play.start", "play.pause"],
        Command::Pause => &[],
        Command::Stop => &["play.stop"],
        Command::Step => {
            let frames = within("frames", params.frames.unwrap_or(1), 1..=limits::FRAMES)?;
            return jobs::start(world, async move |turn| {
                turn.with(|world| world.run_action("play.control", json!({ "command": "pause" })))?;
                run_frames(&turn, frames, Script::default()).await
            });
        }
    };
    for action in actions {
        world.run_action(action, Value::Null)?;
    }
    let mut status = status(world);
    if params.command == Command::Stop {
        let losses = world.resource::<StopReport>().losses();
        status["not_restored"] = losses.iter().map(ToString::to_string).collect();
    }
    Ok(status)
}

fn send_input(world: &mut World, params: SendInput) -> Outcome {
    let script = Script::read(world, "steps", &params.steps)?;
    within("steps.length", params.steps.len(), 1..=limits::BATCH)?;
    jobs::start(world, async move |turn| {
        if turn.with(|world| Mode::of(world).play) == PlayState::Playing {
            turn.with(|world| world.run_action("play.start", Value::Null))?;
        }
        run_frames(&turn, script.frames() + 1, script).await
    })
}

pub(crate) fn plugin(app: &mut App) {
    app.add_action(
        action(("play.control", "Control the Play"), Effect::Other, control).description(
            "Plays, pauses, steps or stops, and returns the state of the Play. A step is a job",
        ),
    )
    .add_action(
        action(("input.send", "Send input"), Effect::Other, send_input)
            .description("Holds keys and mouse buttons in the game for some frames, as a job"),
    )
    .add_action(
        action(
            ("play.experiment", "Experiment"),
            Effect::Other,
            experiment::start,
        )
        .description(
            "Tries edits and input for some frames, returns what changed and rolls back, as a job",
        ),
    );
}
