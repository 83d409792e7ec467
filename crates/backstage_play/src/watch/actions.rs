//! Adding, changing, listing and removing watches.

use std::collections::VecDeque;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect, NoParams},
    entities::{EntityRef, describe},
};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{PauseWhen, Subject, Watch, Watches, Writer};
use crate::actions::require;

/// Each is read many times in a frame.
const MOST_WATCHES: usize = 64;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AddParams {
    /// The entity, for a field of a component.
    entity: Option<EntityRef>,
    /// That component's short or full type name.
    component: Option<String>,
    /// The short or full type name of a resource, for one of its fields.
    resource: Option<String>,
    /// The field's reflection path. Left out, the whole value.
    #[serde(default)]
    path: String,
    /// When to pause the game. Left out, never.
    pause: Option<PauseWhen>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PauseParams {
    /// The number that `watch.add` returned.
    id: u32,
    /// When to pause the game.
    pause: PauseWhen,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RemoveParams {
    /// The number that `watch.add` returned.
    id: u32,
}

fn add(world: &mut World, params: AddParams) -> Result<Value, ActionError> {
    let (entity, name) = match (params.entity, params.component, params.resource) {
        (Some(entity), Some(name), None) => (Some(entity.find(world)?), name),
        (None, None, Some(name)) => (None, name),
        _ => {
            return Err(ActionError::BadParameters {
                id: "watch.add".into(),
                reason: "give either `entity` and `component`, or `resource`".into(),
            });
        }
    };
    let subject = Subject::new(world, entity, &name, &params.path)?;
    let (name, path) = (
        ShortName(&name).to_string(),
        params.path.trim_start_matches('.'),
    );
    let (owner, field) = match (entity, path) {
        (Some(entity), "") => (describe(world, entity), name),
        (Some(entity), _) => (describe(world, entity), format!("{name}.{path}")),
        (None, "") => (name, "the value".to_owned()),
        (None, _) => (name, path.to_owned()),
    };
    let (reading, tick) = (subject.read(world), subject.tick(world));
    let watches = world.resource_mut::<Watches>().into_inner();
    let mut all = crate::freeze::lock(&watches.all);
    let key = |it: &Subject| (it.holder, it.id, it.path.to_string());
    if let Some(same) = all.iter_mut().find(|it| key(&it.subject) == key(&subject)) {
        same.pause = params.pause.unwrap_or(same.pause);
        return Ok(json!({ "id": same.id }));
    }
    if all.len() == MOST_WATCHES {
        let reason = format!("there are {MOST_WATCHES} watches already; remove one first");
        return Err(ActionError::failed(reason));
    }
    (watches.last_id, watches.is_any) = (watches.last_id + 1, true);
    all.push(Watch {
        id: watches.last_id,
        owner,
        field,
        pause: params.pause.unwrap_or_default(),
        reading,
        writer: None,
        toucher: None,
        samples: VecDeque::new(),
        subject,
        tick,
        alarm: None,
    });
    let id = watches.last_id;
    drop(all);
    super::witness::catch_up(world);
    Ok(json!({ "id": id }))
}

fn index_of(world: &World, id: u32) -> Result<usize, ActionError> {
    let found = world
        .resource::<Watches>()
        .lock()
        .iter()
        .position(|it| it.id == id);
    found.ok_or_else(|| ActionError::failed(format!("no watch has the id {id}")))
}

fn set_pause(world: &mut World, PauseParams { id, pause }: PauseParams) -> Result<(), ActionError> {
    let index = index_of(world, id)?;
    world.resource::<Watches>().lock()[index].pause = pause;
    Ok(())
}

fn retain(world: &mut World, keeps: impl Fn(&Watch) -> bool) -> Result<(), ActionError> {
    let mut watches = world.resource_mut::<Watches>();
    watches.lock().retain(keeps);
    let is_any = !watches.lock().is_empty();
    watches.is_any = is_any;
    Ok(())
}

fn list(world: &mut World, _: NoParams) -> Result<Vec<Value>, ActionError> {
    let name = |writer: &Writer| match writer {
        Writer::System(system) => system.name.to_owned(),
        other => other.to_string(),
    };
    let describe = |it: &Watch| {
        json!({
            "id": it.id,
            "owner": it.owner,
            "field": it.field,
            "value": it.reading.as_ref().map(|it| it.text()),
            "numbers": it.reading.as_ref().map(|it| &it.numbers),
            "changed_by": it.writer.as_ref().map(|it| name(&it.0)),
            "changed_in_frame": it.writer.as_ref().map(|it| it.1),
            "touched_by": it.toucher.as_ref().map(name),
            "pause": it.pause,
        })
    };
    Ok(world
        .resource::<Watches>()
        .lock()
        .iter()
        .map(describe)
        .collect())
}

pub(super) fn plugin(app: &mut App) {
    let remove = |world: &mut World, RemoveParams { id }| {
        index_of(world, id)?;
        retain(world, |it| it.id != id)
    };
    let clear = |world: &mut World, _: NoParams| retain(world, |_| false);
    app.add_action(
        Action::new("watch.add", "Watch", add)
            .description("Pins a field, to plot it and to see who changes it")
            .for_programs(),
    )
    .add_action(
        Action::new("watch.pause_when", "Pause on a watch", set_pause)
            .description("Says when a watch pauses the game"),
    )
    .add_action(Action::new("watch.remove", "Remove watch", remove).description("Unpins a field"))
    .add_action(
        Action::new("watch.clear", "Remove all watches", clear)
            .description("Unpins every field")
            .offered_if(|world| require(world.resource::<Watches>().is_any, "nothing is watched")),
    )
    .add_action(
        Action::new("watch.list", "List watches", list)
            .effect(Effect::Reads)
            .description("Returns each watch with its value and the system that last changed it")
            .for_programs(),
    );
}
