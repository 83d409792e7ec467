//! Listing, keeping and discarding the changes of a Play.

use std::collections::{BTreeMap, HashMap};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, Effect, NoParams},
    entities::{EntityRef, describe},
    ids::{RuntimeId, RuntimeIds},
    notices::Notices,
    selection::{Selection, Targets},
    state::Mode,
};
use backstage_scene::ComponentType;
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    ChangeKind, ChangeList, PlayChanges,
    keep::{self, Outcome},
};
use crate::{PlayEdits, journal, to_json};

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "a change: its id, or an object with `entity` and optionally `component` and `path`"
)]
enum ChangeRef {
    /// An `id` from `play.changes`.
    Id(String),
    Named(Named),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Named {
    /// The entity. One that came or went in the Play can be given by its name in the list.
    entity: EntityRef,
    /// One of its components, or `ChildOf` for its parent. Left out, all that differs.
    component: Option<String>,
    /// A reflection path within the component. Left out, all of its fields that differ.
    #[serde(default)]
    path: String,
}

impl Named {
    fn entity(&self, world: &mut World, list: &ChangeList) -> Result<RuntimeId, ActionError> {
        let error = match self.entity.find(world) {
            Ok(entity) => {
                let id = list.played.stand_ins.get(entity);
                return Ok(id.unwrap_or_else(|| RuntimeId::of(world, entity)));
            }
            Err(error) => error,
        };
        let rows = list.rows().iter();
        let rows = rows.filter(|it| matches!(it.kind, ChangeKind::Spawned | ChangeKind::Despawned));
        let found = match &self.entity {
            EntityRef::Bits(bits) => Entity::try_from_bits(*bits).and_then(|entity| {
                (list.played.stand_ins.get(entity)).or(world.resource::<RuntimeIds>().get(entity))
            }),
            EntityRef::Text(text) => {
                let mut named = rows.filter(|it| it.id == *text || it.label == *text);
                match (named.next(), named.count()) {
                    (first, 0) => first.and_then(|it| it.entity),
                    (_, others) => {
                        return Err(ActionError::failed(format!(
                            "{} entities in the list are called `{text}`; use an id",
                            others + 1
                        )));
                    }
                }
            }
        };
        found.ok_or(error)
    }

    fn id(&self, world: &mut World, list: &ChangeList) -> Result<String, ActionError> {
        let entity = self.entity(world, list)?;
        let Some(name) = &self.component else {
            return match self.path.is_empty() {
                true => Ok(entity.to_string()),
                false => Err(ActionError::failed("a `path` needs a `component`")),
            };
        };
        let mut rows = list.rows().iter().filter(|it| it.entity == Some(entity));
        let mut id = format!("{entity}/{name}");
        if !rows.clone().any(|it| it.id == id) {
            let kind = ComponentType::by_name(world, name).map_err(ActionError::failed)?;
            let row = rows.find(|it| it.component.as_ref() == Some(&kind));
            id = row.map_or(id, |it| it.id.clone());
        }
        Ok(match self.path.trim_start_matches('.') {
            "" => id,
            path => format!("{id}/{path}"),
        })
    }
}

/// The ids that the parameters name, each with the words for it.
fn resolve(
    world: &mut World,
    list: &ChangeList,
    changes: &[ChangeRef],
) -> Result<BTreeMap<String, String>, ActionError> {
    let mut listed = HashMap::new();
    for (index, row) in list.rows().iter().enumerate() {
        for id in row.covering_ids() {
            listed.entry(id).or_insert(index);
        }
    }
    let resolve = |change: &ChangeRef| {
        let id = match change {
            ChangeRef::Id(id) => id.clone(),
            ChangeRef::Named(named) => named.id(world, list)?,
        };
        match listed.get(id.as_str()) {
            Some(row) => Ok((id, list.describe(*row))),
            None => Err(ActionError::failed(format!(
                "`{id}` does not differ from the checkpoint; `play.changes` lists what does"
            ))),
        }
    };
    changes.iter().map(resolve).collect()
}

fn list(world: &mut World, _: NoParams) -> Result<Value, ActionError> {
    let list = ChangeList::of(world);
    let chosen = &world.resource::<PlayChanges>().chosen;
    let chosen = list.covered(|id| chosen.contains_key(id));
    let types = world.resource::<AppTypeRegistry>().read();
    let value = |value: &Option<crate::Value>| {
        value
            .as_deref()
            .map(|it| to_json(it.as_partial_reflect(), &types))
    };
    let rows = list.rows().iter().zip(chosen).map(|(row, is_chosen)| {
        json!({
            "id": row.id,
            "kind": row.kind,
            "label": row.label,
            "part_of": row.part_of.map(|it| &list.rows()[it].id),
            "old": value(&row.old),
            "new": value(&row.new),
            "edited": row.is_edited,
            "chosen": is_chosen,
            "obstacle": row.obstacle,
        })
    });
    Ok(json!({ "changes": rows.collect::<Vec<_>>() }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct KeepParams {
    /// What to keep. Each includes the rows below it.
    changes: Vec<ChangeRef>,
}

fn keep(world: &mut World, params: KeepParams) -> Result<Outcome, ActionError> {
    let list = keep::settled_list(world);
    let named = resolve(world, &list, &params.changes)?;
    let covered = list.covered(|id| named.contains_key(id));
    let mut outcome = Outcome::default();
    if Mode::of(world).has_checkpoint {
        outcome.note_obstacles(&list, &covered);
        outcome.chosen.extend(named.keys().cloned());
        world.resource_mut::<PlayChanges>().chosen.extend(named);
    } else {
        outcome = keep::keep(world, &list, covered);
        if let Some(complaint) = outcome.complaint().filter(|_| outcome.kept.is_empty()) {
            return Err(ActionError::failed(complaint));
        }
    }
    outcome.tell(world);
    Ok(outcome)
}

fn keep_after_stop(world: &mut World, targets: Targets) -> Result<(), ActionError> {
    let entities = targets.find(world)?;
    let list = ChangeList::of(world);
    for entity in &entities {
        let id = list.played.stand_ins.get(*entity);
        let id = id.unwrap_or_else(|| RuntimeId::of(world, *entity));
        let name = describe(world, *entity);
        (world.resource_mut::<PlayChanges>().chosen).insert(id.to_string(), name);
    }
    let text = crate::step_label(world, "Stop will keep the changes of", &entities);
    world.resource_mut::<Notices>().info(text);
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct UnchooseParams {
    /// Ids that were chosen. Left out, all.
    changes: Option<Vec<String>>,
}

fn unchoose(world: &mut World, params: UnchooseParams) -> Result<(), ActionError> {
    let chosen = &mut world.resource_mut::<PlayChanges>().into_inner().chosen;
    let Some(ids) = params.changes else {
        chosen.clear();
        return Ok(());
    };
    if let Some(id) = ids.iter().find(|it| !chosen.contains_key(*it)) {
        return Err(ActionError::failed(format!("`{id}` has not been chosen")));
    }
    for id in &ids {
        chosen.remove(id);
    }
    Ok(())
}

fn discard(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    world.resource_mut::<PlayChanges>().stopped = None;
    world.resource_mut::<PlayEdits>().0.clear();
    journal::note(world);
    Ok(())
}

fn is_playing(world: &World) -> Availability {
    (Mode::of(world).has_checkpoint.then_some(())).ok_or("no Play is under way")
}

fn has_stopped_list(world: &World) -> Availability {
    Mode::is_not_playing(world)?;
    let has_list = world.resource::<PlayChanges>().stopped.is_some()
        || !world.resource::<PlayEdits>().0.is_empty();
    has_list.then_some(()).ok_or("there are no play changes")
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("play.changes", "List play changes", list)
            .effect(Effect::Reads)
            .description("Returns what differs from the checkpoint, before or after Stop")
            .for_programs(),
    )
    .add_action(
        Action::new("play.keep_changes", "Keep play changes", keep).description(
            "Keeps edits, entities, components or fields of a Play as one step, now or at Stop",
        ),
    )
    .add_action(
        Action::new("play.keep_after_stop", "Keep after Stop", keep_after_stop)
            .description("Has Stop keep all that has changed in these entities by then")
            .menu("Play", 701)
            .in_context_menu(504)
            .available_if(is_playing)
            .offered_if(Selection::is_not_empty),
    )
    .add_action(
        Action::new("play.cancel_keep", "Cancel keeping", unchoose)
            .effect(Effect::Risky("drops what the user has chosen to keep"))
            .description("Takes back the choice of what Stop is to keep")
            .for_programs()
            .available_if(is_playing),
    )
    .add_action(
        Action::new("play.discard_changes", "Discard play changes", discard)
            .effect(Effect::Risky("drops the user's play changes"))
            .description("Forgets the list of play changes, with the edits that Stop took back")
            .available_if(has_stopped_list),
    );
}
