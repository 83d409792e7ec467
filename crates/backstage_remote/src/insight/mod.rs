//! What the editor knows: the log, the profile, the user's doings, and its own actions.

pub(crate) mod logs;

use backstage_core::{
    action::{Action, ActionAppExt, ActionWorldExt, Actions, Caller, Effect},
    logs::Log,
    selection::Selection,
    state::{Mode, PlayState},
};
use backstage_play::probe::Probes;
use backstage_protocol::{
    limits,
    params::{ListActions, Logs, Nothing, Profile},
};
use backstage_ui::widgets::matches_search;
use backstage_undo::{Documents, History, StepKind};
use bevy::prelude::*;
use serde_json::{Value, json};

use crate::{
    access,
    jobs::{self, Outcome, action},
    running::status,
    values::{identify, rounded, within},
    world::filter::scene_sight,
};

const MOST_SELECTED: usize = 100;
const RECENT_EDITS: usize = 20;
/// How many of the actions that a search finds come with their parameters.
const MOST_SCHEMAS: usize = 20;
/// As many as the profiler keeps.
const MOST_TIMED_FRAMES: u32 = 300;

fn read_log(world: &mut World, params: Logs) -> Outcome {
    params
        .limit
        .map(|it| within("limit", it, 1..=limits::LINES))
        .transpose()?;
    let log = world.resource::<Log>().clone();
    // Looking up the names in a backtrace can take seconds.
    jobs::start(world, async move |turn| {
        turn.aside_after(std::time::Duration::from_millis(2), move || {
            logs::read(&log, &params)
        })
        .await
    })
}

fn summarise(mut report: Value, limit: usize) -> Value {
    let times = report["frame_ms"].as_array().into_iter().flatten();
    let mut times: Vec<_> = times.filter_map(Value::as_f64).map(rounded).collect();
    times.sort_by(f64::total_cmp);
    report["frame_ms"] =
        json!({ "frames": times.len(), "median": times.get(times.len() / 2), "max": times.last() });
    if let Value::Array(systems) = &mut report["systems"] {
        systems.truncate(limit);
        for fields in systems.iter_mut().filter_map(Value::as_object_mut) {
            fields.retain(|_, it| !it.is_null());
            for number in fields.values_mut().filter(|it| it.is_f64()) {
                *number = number.as_f64().map(rounded).into();
            }
        }
    }
    if let Value::Array(path) = &mut report["critical_path"] {
        path.truncate(limit);
    }
    report
}

fn sample_profile(world: &mut World, params: Profile) -> Outcome {
    let frames = within("frames", params.frames.unwrap_or(30), 1..=MOST_TIMED_FRAMES)?;
    let limit = within("limit", params.limit.unwrap_or(20), 1..=limits::LINES)?;
    jobs::start(world, async move |turn| {
        let is_paused = turn.with(|world| Mode::of(world).play == PlayState::Paused);
        for _ in (0..frames).filter(|_| !is_paused) {
            turn.with(|world| world.resource::<Probes>().time_next_frame());
            turn.next_frame().await;
        }
        // A frame's time is known when the next has begun.
        turn.next_frame().await;
        let report = turn.with(|world| world.run_action("profiler.report", Value::Null))?;
        Ok(summarise(report, limit))
    })
}

fn editor_state(world: &mut World, _: Nothing) -> Outcome {
    let mut answer = status(world);
    let selected: Vec<_> = Selection::entities(world).rev().collect();
    answer["selected"] = selected.len().into();
    answer["selection"] = selected
        .iter()
        .take(MOST_SELECTED)
        .map(|it| identify(world, *it))
        .collect();

    let history = world.resource::<History>();
    let done = history
        .list()
        .take(history.position())
        .filter(|it| it.kind == StepKind::Edit);
    let recent = done.skip(history.steps().saturating_sub(RECENT_EDITS)).map(|it| {
        json!({ "label": it.label, "by": if it.caller == Caller::Remote { "remote" } else { "user" } })
    });
    answer["recent_edits"] = recent.collect();
    let documents = world.resource::<Documents>();
    let open = documents.iter().map(|(id, it)| {
        json!({ "path": it.path(), "unsaved": it.is_unsaved(), "active": id == documents.active() })
    });
    answer["documents"] = open.collect();
    if let Ok(sight) = scene_sight(world) {
        let [position, forward] =
            [sight.eye().translation, *sight.eye().forward()].map(|it| it.to_array().map(rounded));
        answer["scene_view"] =
            json!({ "position": position, "forward": forward, "is_2d": sight.is_2d() });
    }
    Ok(answer)
}

fn list_actions(world: &mut World, params: ListActions) -> Outcome {
    let search = params.search.unwrap_or_default();
    within("search.length", search.len(), 0..=200)?;
    let is_remote = Caller::of(world) == Caller::Remote;
    let all = world.resource::<Actions>().iter().map(|it| &**it);
    let found = all.filter(|it| {
        matches_search(
            &format!("{} {} {}", it.id(), it.label(), it.help()),
            &search,
        )
    });
    let mut found: Vec<&Action> = found.collect();
    found.sort_by_key(|it| (!matches_search(it.id(), &search), it.id()));
    let (mut actions, mut refused) = (Vec::new(), Vec::new());
    for action in found {
        if let Some(objection) =
            access::objection(world, action, &Value::Null).filter(|_| is_remote)
        {
            refused.extend((!search.is_empty()).then_some(objection));
            continue;
        }
        let mut row = json!({ "id": action.id(), "description": action.help() });
        if !search.is_empty() && actions.len() < MOST_SCHEMAS {
            let mut schema = action.parameters();
            schema.remove("$schema");
            row["params"] = schema.into();
            row["in_batch"] = (action.effect_of(world, &Value::Null) == Effect::Edits).into();
        }
        actions.push(row);
    }
    Ok(json!({ "actions": actions, "not_offered": refused }))
}

pub(crate) fn plugin(app: &mut App) {
    app.add_action(
        action(("console.read", "Read the log"), Effect::Reads, read_log)
            .description("Returns the latest lines of the log that pass a filter, as a job"),
    )
    .add_action(
        action(("profiler.sample", "Sample the profile"), Effect::Reads, sample_profile)
            .description("Times some frames and returns the slowest systems, as a job"),
    )
    .add_action(
        action(("editor.state", "State of the editor"), Effect::Reads, editor_state)
            .description("Returns the selection, the latest edits, the open documents and the state of the Play"),
    )
    .add_action(
        action(("actions.list", "List actions"), Effect::Reads, list_actions)
            .description("Returns the actions that the caller may run, or those that a search finds with their parameters"),
    );
}
