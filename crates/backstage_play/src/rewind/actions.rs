//! Seeking, stepping back, and named checkpoints.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, Effect, NoParams},
    capture::Loss,
    notices::Notices,
    state::PlayState,
};
use backstage_undo::History;
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Rewind, travel};
use crate::actions::{require, set_play_state};

const MOST_NAME_CHARACTERS: usize = 80;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SeekParams {
    /// The frame's number. The moment of Play is 0.
    frame: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct StepParams {
    /// How many frames to go by. Left out, one.
    frames: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SetParams {
    /// Its name, which it takes from any other. Left out, the next "Checkpoint N".
    name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NameParams {
    /// The checkpoint's name. Left out, the one that was last set or retried.
    name: Option<String>,
}

#[derive(Serialize)]
struct Status {
    frame: u32,
    first: u32,
    last: u32,
    bytes: usize,
    checkpoints: Vec<Named>,
    not_rewound: Vec<String>,
}

#[derive(Serialize)]
struct Named {
    name: String,
    frame: u32,
}

fn status<'a>(world: &World, losses: impl IntoIterator<Item = &'a Loss>) -> Status {
    let rewind = world.resource::<Rewind>();
    let (first, last) = rewind.range();
    let named = rewind.marks().iter().map(|it| Named {
        name: it.name().to_owned(),
        frame: it.frame(),
    });
    Status {
        frame: rewind.position(),
        first,
        last,
        bytes: rewind.bytes(),
        checkpoints: named.collect(),
        not_rewound: losses.into_iter().map(ToString::to_string).collect(),
    }
}

fn seek(world: &mut World, SeekParams { frame }: SeekParams) -> Result<Status, ActionError> {
    let losses = travel::seek(world, frame).ok_or_else(|| {
        let (first, last) = world.resource::<Rewind>().range();
        ActionError::failed(format!(
            "frame {frame} is not recorded; choose one from {first} to {last}"
        ))
    })?;
    set_play_state(world, PlayState::Paused);
    Ok(status(world, &losses))
}

fn step(world: &mut World, by: i64) -> Result<Status, ActionError> {
    super::record_frame(world);
    let rewind = world.resource::<Rewind>();
    let (first, last) = rewind.range();
    let frame = (i64::from(rewind.position()) + by).clamp(first.into(), last.into()) as u32;
    seek(world, SeekParams { frame })
}

fn set_checkpoint(world: &mut World, SetParams { name }: SetParams) -> Result<Named, ActionError> {
    let marks = world.resource::<Rewind>().marks();
    let mut numbered = (1..).map(|it| format!("Checkpoint {it}"));
    let name = (name.map(|it| it.trim().to_owned()))
        .or_else(|| numbered.find(|name| marks.iter().all(|it| it.name() != name)))
        .filter(|it| (1..=MOST_NAME_CHARACTERS).contains(&it.chars().count()))
        .ok_or_else(|| {
            ActionError::failed(format!(
                "a name has from 1 to {MOST_NAME_CHARACTERS} characters"
            ))
        })?;
    let frame = travel::set_mark(world, name.clone()).ok_or_else(is_busy)?;
    (world.resource_mut::<Notices>()).info(format!("Set \"{name}\" at frame {frame}"));
    Ok(Named { name, frame })
}

fn is_busy() -> ActionError {
    ActionError::failed("a rewind is under way")
}

fn find(world: &World, NameParams { name }: NameParams) -> Result<usize, ActionError> {
    let marks = world.resource::<Rewind>().marks();
    let is_meant = |it: &super::Mark| name.as_deref().is_none_or(|name| it.name() == name.trim());
    marks.iter().rposition(is_meant).ok_or_else(|| {
        let names: Vec<_> = marks
            .iter()
            .map(|it| format!("\"{}\"", it.name()))
            .collect();
        let name = name.unwrap_or_default();
        ActionError::failed(format!(
            "no checkpoint is called \"{name}\"; there are {}",
            names.join(", ")
        ))
    })
}

fn retry(world: &mut World, params: NameParams) -> Result<Status, ActionError> {
    let losses = travel::retry(world, find(world, params)?).ok_or_else(is_busy)?;
    set_play_state(world, PlayState::Playing);
    Ok(status(world, &losses))
}

fn recording(world: &World) -> Result<&Rewind, &'static str> {
    world.get_resource().ok_or("only a Play is recorded")
}

fn is_recorded(world: &World) -> Availability {
    recording(world).map(drop)
}

fn may_undo_edits(world: &World, _: &serde_json::Value) -> Option<&'static str> {
    world
        .get_resource::<History>()
        .and(world.get_resource::<Rewind>())?;
    History::risk_of_undoing(world, 0)
}

fn has_marks(world: &World) -> Availability {
    require(
        !recording(world)?.marks().is_empty(),
        "no checkpoint has been set",
    )
}

pub(super) fn plugin(app: &mut App) {
    let back = |world: &mut World, it: StepParams| step(world, -i64::from(it.frames.unwrap_or(1)));
    let forward = |world: &mut World, it: StepParams| step(world, it.frames.unwrap_or(1).into());
    let remove = |world: &mut World, params: NameParams| {
        travel::remove_mark(world, find(world, params)?);
        Ok(())
    };
    let report = |world: &mut World, _: NoParams| {
        super::record_frame(world);
        Ok(status(world, world.resource::<Rewind>().losses()))
    };
    app.add_action(
        Action::new("rewind.seek", "Go to frame", seek)
            .risky_if(may_undo_edits)
            .description("Pauses the game, and shows the world as it was in a recorded frame")
            .available_if(is_recorded),
    )
    .add_action(
        Action::new("rewind.step_back", "Step back", back)
            .risky_if(may_undo_edits)
            .description("Pauses the game, and goes to the recorded frame before this one")
            .shortcut("F9")
            .repeating()
            .menu("Play", 220)
            .available_if(is_recorded)
            .offered_if(|world| {
                let it = recording(world)?;
                require(
                    it.position() > it.range().0,
                    "this is the first recorded frame",
                )
            }),
    )
    .add_action(
        Action::new("rewind.step_forward", "Step forward", forward)
            .description("Goes to the recorded frame after this one, without running the game")
            .shortcut("Shift+F9")
            .repeating()
            .menu("Play", 230)
            .available_if(is_recorded)
            .offered_if(|world| {
                let it = recording(world)?;
                require(it.position() < it.range().1, "this is the latest frame")
            }),
    )
    .add_action(
        Action::new("rewind.set_checkpoint", "Set checkpoint", set_checkpoint)
            .description("Keeps this frame until Stop, to retry from it")
            .shortcut("F6")
            .menu("Play", 400)
            .available_if(is_recorded),
    )
    .add_action(
        Action::new("rewind.retry", "Retry", retry)
            .description("Plays again from a checkpoint, with the edits that you have made since")
            .shortcut("F7")
            .menu("Play", 410)
            .available_if(has_marks),
    )
    .add_action(
        Action::new("rewind.remove_checkpoint", "Remove checkpoint", remove)
            .description("Forgets a named checkpoint")
            .available_if(has_marks),
    )
    .add_action(
        Action::new("rewind.status", "Rewind status", report)
            .effect(Effect::Reads)
            .description("Returns the recorded frames, the checkpoints and the memory in use")
            .available_if(is_recorded)
            .for_programs(),
    );
}
