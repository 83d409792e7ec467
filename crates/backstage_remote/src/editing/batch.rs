//! Many edits as one.

use backstage_core::action::{ActionError, ActionWorldExt, Caller, Effect};
use backstage_protocol::{
    limits,
    params::{Batch, Call},
};
use backstage_ui::widgets;
use backstage_undo::History;
use bevy::prelude::*;
use serde_json::{Value, json};

use crate::{access, jobs::Outcome, values::within};

fn run_step(world: &mut World, step: Call) -> Outcome {
    let params = step.params.into();
    let action = access::resolve(world, &step.action, &params)?;
    if action.effect_of(world, &params) != Effect::Edits {
        return Err(ActionError::failed(
            "it is no edit, and could not be taken back; call it by itself",
        ));
    }
    match access::objection(world, &action, &params) {
        Some(objection) if Caller::of(world) == Caller::Remote => {
            Err(ActionError::failed(objection))
        }
        _ => world.run_action(action.id(), params),
    }
}

/// Runs edits up to the first that fails. `name` is that of their parameter.
pub(crate) fn run_steps(
    world: &mut World,
    name: &str,
    steps: Vec<Call>,
) -> Result<Vec<Value>, ActionError> {
    within(&format!("{name}.length"), steps.len(), 0..=limits::BATCH)?;
    let run = |(index, step): (usize, Call)| {
        let action = widgets::shorten(&step.action, 100);
        run_step(world, step).map_err(|error| {
            ActionError::failed(format!(
                "nothing was changed, since `{name}[{index}]` ({action}) failed: {error}"
            ))
        })
    };
    steps.into_iter().enumerate().map(run).collect()
}

pub(super) fn run(world: &mut World, Batch { steps, label, .. }: Batch) -> Outcome {
    let label = match label.as_deref().map(str::trim) {
        None | Some("") => format!("Batch of {}", widgets::count(steps.len(), "edit", "edits")),
        Some(label) => widgets::shorten(&label.replace(char::is_control, " "), 100),
    };
    let results = History::group(world, label, |world| run_steps(world, "steps", steps))?;
    Ok(json!({ "results": results }))
}
