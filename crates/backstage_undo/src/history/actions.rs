//! The actions that list the history and move through it.

use backstage_core::action::{Action, ActionAppExt, ActionError, Caller, Effect, NoParams};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{History, StepKind};
use crate::finish_gesture;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct JumpParams {
    /// How many steps are to stand done. 0 undoes all.
    position: usize,
}

fn jump(world: &mut World, JumpParams { position }: JumpParams) -> Result<(), ActionError> {
    finish_gesture(world);
    let history = world.resource::<History>();
    let (now, count) = (history.position(), history.list().count());
    if position > count {
        return Err(ActionError::failed(format!(
            "`position` is {position}, and the history ends at {count}"
        )));
    }
    (position..now).try_for_each(|_| History::undo(world))?;
    (now..position).try_for_each(|_| History::redo(world))
}

fn list(world: &mut World, _: NoParams) -> Result<Value, ActionError> {
    let history = world.resource::<History>();
    let steps = history.list().map(|step| {
        let kind = match step.kind {
            StepKind::Edit => "edit",
            StepKind::Selection => "selection",
            StepKind::Marks => "marks",
        };
        let is_remote = step.caller == Caller::Remote;
        json!({ "label": step.label, "kind": kind, "bytes": step.bytes, "remote": is_remote })
    });
    Ok(json!({ "position": history.position(), "steps": steps.collect::<Vec<_>>() }))
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("history.jump", "Go to step", jump)
            .description("Undoes or redoes steps until this many stand done")
            .risky_if(|world, params| {
                History::risk_of_undoing(world, params["position"].as_u64()? as usize)
            }),
    )
    .add_action(
        Action::new("history.list", "List steps", list)
            .effect(Effect::Reads)
            .description(
                "Returns the `steps` of the history, oldest first, and the `position` among them",
            )
            .for_programs(),
    );
}
