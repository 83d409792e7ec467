//! Which action a client means, and whether it may run it.

use std::sync::Arc;

use backstage_core::action::{Action, ActionError, Actions, Effect};
use backstage_protocol::Tool;
use bevy::prelude::*;
use serde_json::Value;

use crate::RemoteSettings;

/// The action with an id, or that of a tool.
pub(crate) fn resolve(
    world: &World,
    name: &str,
    params: &Value,
) -> Result<Arc<Action>, ActionError> {
    // The action would fall back on the user's selection.
    if name == "delete_entity" && params["entities"].is_null() {
        return Err(ActionError::BadParameters {
            id: name.to_owned(),
            reason: "missing field `entities`".to_owned(),
        });
    }
    world
        .resource::<Actions>()
        .find(Tool::action_named(name))
        .cloned()
}

/// Why a remote client may not run an action with these parameters, if it may not.
pub(crate) fn objection(world: &World, action: &Action, params: &Value) -> Option<String> {
    let (settings, id) = (world.resource::<RemoteSettings>(), action.id());
    match action.effect_of(world, params) {
        Effect::Reads => None,
        Effect::Consent => Some(format!(
            "`{id}` is for the user alone, in the editor's Remote panel"
        )),
        _ if settings.read_only => Some(format!(
            "`{id}` changes something, and the user has made remote control read-only, in the editor's Remote panel"
        )),
        Effect::Risky(what) if !settings.allow_risky => Some(format!(
            "`{id}` {what}. The user can allow risky actions in the editor's Remote panel"
        )),
        _ => None,
    }
}
