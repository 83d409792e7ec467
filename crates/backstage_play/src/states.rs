//! The game's own states: listing them, changing one by hand, and carrying them over a Restart.

use std::collections::BTreeMap;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError},
    ownership::Ownership,
    session,
};
use backstage_scene::reflection::is_same;
use backstage_undo::note_state_change;
use bevy::{
    prelude::*,
    reflect::{
        ReflectFromReflect, TypeRegistration,
        serde::{TypedReflectDeserializer, TypedReflectSerializer},
    },
    state::reflect::{ReflectFreelyMutableState, ReflectState},
};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeSeed};
use serde_json::Value;

use crate::{launch::Launch, probe::Probes};

pub(crate) const STATES: &str = "bevy_state::state::resources::State<";

/// One of the game's states that exists at present.
#[non_exhaustive]
pub struct GameState {
    /// The full name of its type.
    pub name: String,
    /// Its value, if the game has registered it with `register_type_mutable_state`.
    pub value: Option<Box<dyn Reflect>>,
}

/// The game's states, by name.
pub fn game_states(world: &World) -> Vec<GameState> {
    let (types, owners) = (
        world.resource::<AppTypeRegistry>().read(),
        world.resource::<Ownership>(),
    );
    let state = |name: String| {
        // Reflection leaves the function out of the path of a type that is declared inside one.
        let by_short_name = || types.get_with_short_type_path(&ShortName(&name).to_string());
        let registration = types
            .get_with_type_path(&name)
            .or_else(by_short_name)
            .filter(|it| it.contains::<ReflectFreelyMutableState>());
        let name = registration.map_or(name.clone(), |it| it.type_info().type_path().to_owned());
        let value = registration.and_then(|it| {
            it.data::<ReflectFromReflect>()?.from_reflect(
                it.data::<ReflectState>()?
                    .reflect(world)?
                    .as_partial_reflect(),
            )
        });
        GameState { name, value }
    };
    let names = world.iter_resources().filter_map(|(it, _)| {
        Some(
            it.name()
                .strip_prefix(STATES)?
                .strip_suffix('>')?
                .to_owned(),
        )
    });
    let mut states: Vec<_> = names
        .filter(|it| owners.of_name(it).is_gameplay())
        .map(state)
        .collect();
    states.sort_by(|a, b| a.name.cmp(&b.name));
    states
}

/// A state's value as the `value` of `state.set`.
pub fn state_to_json(world: &World, value: &dyn Reflect) -> Option<Value> {
    let types = world.resource::<AppTypeRegistry>().read();
    serde_json::to_value(TypedReflectSerializer::new(
        value.as_partial_reflect(),
        &types,
    ))
    .ok()
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SetParams {
    /// The state's short or full type name.
    state: String,
    /// Its new value, as Bevy's reflection serialises it.
    value: Value,
}

fn set(world: &mut World, params: SetParams) -> Result<(), ActionError> {
    if let (Some(old), new) = ask_for(world, params)?
        && !is_same(old.as_partial_reflect(), new.as_partial_reflect())
    {
        note_state_change(world, old, new);
    }
    Ok(())
}

/// Returns the state's value, and the one that it is to take.
fn ask_for(
    world: &mut World,
    SetParams { state, value }: SetParams,
) -> Result<(Option<Box<dyn Reflect>>, Box<dyn Reflect>), ActionError> {
    let types = world.resource::<AppTypeRegistry>().clone();
    let types = types.read();
    let registration = types
        .get_with_type_path(&state)
        .or_else(|| types.get_with_short_type_path(&state));
    let parts = |it: &TypeRegistration| {
        Some((
            it.data::<ReflectFreelyMutableState>()?.clone(),
            it.data::<ReflectState>()?.clone(),
        ))
    };
    let Some((registration, (next, current))) = registration.zip(registration.and_then(parts))
    else {
        return Err(ActionError::failed(format!(
            "no state `{state}` can be set; derive `Reflect` and call `app.register_type_mutable_state::<{state}>()`"
        )));
    };
    let is_ours = !world
        .resource::<Ownership>()
        .of_name(registration.type_info().type_path())
        .is_gameplay();
    if is_ours || current.reflect(world).is_none() {
        return Err(ActionError::failed(format!(
            "the game has no state `{state}` at present"
        )));
    }
    let refuse = |why: String| ActionError::failed(format!("bad value for `{state}`: {why}"));
    let value = TypedReflectDeserializer::new(registration, &types)
        .deserialize(&value)
        .map_err(|it| refuse(it.to_string()))?;
    let concrete =
        |it: &dyn PartialReflect| registration.data::<ReflectFromReflect>()?.from_reflect(it);
    let old = (current.reflect(world)).and_then(|it| concrete(it.as_partial_reflect()));
    let new = concrete(&*value).ok_or_else(|| refuse("it is incomplete".into()))?;
    next.set_next_state_if_neq(world, &*new, &types);
    world.resource::<Probes>().hold_transitions(false);
    Ok((old, new))
}

/// Each state's name, and its value as JSON text.
pub(crate) type Described = BTreeMap<String, String>;

pub(crate) fn describe(world: &mut World) -> Described {
    let describe = |it: GameState| Some((it.name, state_to_json(world, &*it.value?)?.to_string()));
    game_states(world)
        .into_iter()
        .filter_map(describe)
        .collect()
}

/// Has the launch lead to the states from before the Restart, after any that the game has chosen.
fn resume(world: &mut World) {
    let states: Described = session::take(world, "states").unwrap_or_default();
    let Some(mut launch) = world.get_resource_mut::<Launch>() else {
        return;
    };
    // A substate exists only once its parent has been entered, so each may need a round of its own.
    for _ in 0..states.len() {
        let states = states.clone();
        launch
            .transitions
            .push(Box::new(move |world| _ = enter(world, &states)));
    }
}

/// Asks for those of these states that the game is not in. Returns whether there was one.
pub(crate) fn enter(world: &mut World, states: &Described) -> bool {
    let (now, mut has_asked) = (describe(world), false);
    for (state, value) in states.clone() {
        if now.get(&state).is_some_and(|it| *it != value)
            && let Ok(value) = serde_json::from_str(&value)
        {
            let asked = ask_for(world, SetParams { state, value });
            has_asked |= asked
                .inspect_err(|error| warn!("A state could not be entered again: {error}"))
                .is_ok();
        }
    }
    has_asked
}

pub(crate) fn plugin(app: &mut App) {
    session::keep(app, "states", describe);
    app.add_systems(Startup, resume).add_action(
        Action::new("state.set", "Set a state", set).description(
            "Changes one of the game's states, with its transitions, even while the game is frozen",
        ),
    );
}
