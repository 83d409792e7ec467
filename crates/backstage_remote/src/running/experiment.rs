//! Tries something out, and leaves no trace of it.

use backstage_core::{
    action::ActionError,
    entities::{content, is_scene_holder},
    ids::RuntimeId,
    logs::Log,
};
use backstage_play::Excursion;
use backstage_protocol::{
    limits,
    params::{Call, Experiment, Filter, Logs},
};
use backstage_undo::History;
use bevy::{ecs::entity::EntityHashSet, prelude::*};
use serde_json::json;

use super::{input::Script, run_frames};
use crate::{
    capture::Wish,
    editing::batch,
    insight::logs,
    jobs::{self, Outcome, Turn},
    values::within,
    world::{copy::WorldCopy, differences::Differences, filter},
};

struct Plan {
    edits: Vec<Call>,
    script: Script,
    frames: u32,
    filter: Filter,
    picture: Wish,
}

pub(super) fn start(world: &mut World, params: Experiment) -> Outcome {
    let script = Script::read(world, "input", &params.input)?;
    let implied = Some(script.frames()).filter(|it| *it > 0).unwrap_or(60);
    let plan = Plan {
        frames: within(
            "frames",
            params.frames.unwrap_or(implied),
            0..=limits::FRAMES,
        )?,
        picture: Wish::read(params.picture.unwrap_or_default())?,
        filter: params.filter.unwrap_or_default(),
        edits: params.edits,
        script,
    };
    jobs::start(world, async move |turn| {
        let excursion = turn.with(Excursion::begin)?;
        let result = try_out(&turn, plan, &excursion).await;
        let losses = turn.with(|world| {
            History::end_trial(world);
            excursion.end(world)
        });
        // The engine catches up with what has been put back.
        turn.next_frame().await;
        let mut answer = result?;
        answer["not_restored"] = losses.iter().map(ToString::to_string).collect();
        Ok(answer)
    })
}

fn copy_all(world: &World) -> WorldCopy {
    WorldCopy::of(
        world,
        content(world).filter(|it| !is_scene_holder(world, *it)),
    )
}

async fn try_out(turn: &Turn, plan: Plan, excursion: &Excursion) -> Outcome {
    let check = || match turn
        .with(|world| excursion.is_under_way(world) && world.resource::<History>().has_trial())
    {
        true => Ok(()),
        false => Err(ActionError::failed(
            "the user has made an edit, rewound or ended the Play, which has ended the experiment",
        )),
    };
    let log = turn.with(|world| world.resource::<Log>().clone());
    let mut since = Logs::default();
    since.after = Some(log.last_number());
    // A filter may name an entity that the edits make, or one that the game despawns.
    let (before, wanted) = turn.with(|world| (copy_all(world), filter::find(world, &plan.filter)));
    let results = turn.with(|world| {
        History::begin_trial(world, |it| batch::run_steps(it, "edits", plan.edits))
    })?;
    let mut wanted: EntityHashSet =
        match (wanted, turn.with(|world| filter::find(world, &plan.filter))) {
            (Err(error), Err(_)) => return Err(error),
            (before, edited) => before.into_iter().chain(edited).flatten().collect(),
        };

    let status = run_frames(turn, plan.frames, plan.script).await?;
    check()?;
    let after = turn.with(|world| {
        wanted.extend(filter::find(world, &plan.filter).into_iter().flatten());
        copy_all(world)
    });
    let compare = move || {
        (
            Differences::between(&before, &after, &wanted),
            logs::read(&log, &since),
        )
    };
    let (differences, mut lines) = turn.aside(compare).await?;
    let rows = differences.entities.into_iter().map(|(entity, mut row)| {
        if row.get("spawned").is_none() {
            row["id"] = turn
                .with(|world| RuntimeId::of(world, entity))
                .to_string()
                .into();
        }
        row
    });
    let mut answer = json!({
        "frames_run": status["frames_run"],
        "error": status["error"],
        "results": results,
        "entities": rows.collect::<Vec<_>>(),
        "entities_left_out": differences.left_out,
        "resources": differences.resources,
        "states": differences.states,
        "log": lines["lines"].take(),
    });
    match plan.picture.fulfil(turn).await {
        Ok(pictures) => answer["images"] = pictures.into_iter().map(|it| it.into_json()).collect(),
        Err(why) => answer["no_picture"] = why.to_string().into(),
    }
    check()?;
    Ok(answer)
}
