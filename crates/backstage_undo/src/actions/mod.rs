//! The actions on entities, scenes and the history.

pub(crate) mod arrange;
pub(crate) mod asset;
mod bake;
mod bevy_scene;
pub(crate) mod clipboard;
mod code_first;
mod component;
pub(crate) mod entity;
mod group;
pub(crate) mod json;
mod overrides;
mod prefab;
pub(crate) mod resource;
mod scene;
pub(crate) mod spawn;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, NoParams},
    entities::{EntityRef, describe},
    ids::RuntimeId,
    selection::Selection,
};
use backstage_scene::RecordLink;
use bevy::prelude::*;
use serde::Serialize;

use crate::{History, gesture::Gesture};

/// A new entity, as an action returns it.
#[derive(Serialize)]
struct Made {
    entity: u64,
    id: String,
}

impl Made {
    fn of(world: &mut World, entity: Entity) -> Self {
        let record = world
            .get::<RecordLink>(entity)
            .map(|link| link.id().to_owned());
        Self {
            entity: entity.to_bits(),
            id: record.unwrap_or_else(|| RuntimeId::of(world, entity).to_string()),
        }
    }
}

/// The entity that is named, or else the one that was selected last.
fn entity_or_selected(world: &World, named: Option<&EntityRef>) -> Result<Entity, ActionError> {
    match named {
        Some(named) => named.find(world),
        None => Selection::primary(world).ok_or_else(|| ActionError::failed("nothing is selected")),
    }
}

/// A label for the history, as in "Delete Crate" or "Delete 3 entities".
pub fn step_label(world: &World, verb: &str, entities: &[Entity]) -> String {
    match entities {
        [entity] => format!("{verb} {}", describe(world, *entity)),
        _ => format!("{verb} {} entities", entities.len()),
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("edit.undo", "Undo", |world, _: NoParams| {
            History::undo(world)
        })
        .description("Takes back the last step")
        .risky_if(|world, _| {
            History::risk_of_undoing(
                world,
                world.resource::<History>().position().saturating_sub(1),
            )
        })
        .shortcut("Ctrl+Z")
        .repeating()
        .menu("Edit", 100)
        .available_if(|world| {
            let has_step = world.resource::<History>().undo_label().is_some();
            (has_step || world.resource::<Gesture>().is_under_way())
                .then_some(())
                .ok_or("there is nothing to undo")
        }),
    )
    .add_action(
        Action::new("edit.redo", "Redo", |world, _: NoParams| {
            History::redo(world)
        })
        .description("Repeats the step that was last undone")
        .shortcut("Ctrl+Y")
        .shortcut("Ctrl+Shift+Z")
        .repeating()
        .menu("Edit", 101)
        .available_if(|world| {
            let label = world.resource::<History>().redo_label();
            label.map(drop).ok_or("there is nothing to redo")
        }),
    )
    .add_plugins((
        asset::plugin,
        entity::plugin,
        arrange::plugin,
        group::plugin,
        component::plugin,
        spawn::plugin,
        scene::plugin,
        bake::plugin,
        bevy_scene::plugin,
        (prefab::plugin, overrides::plugin),
        resource::plugin,
        code_first::plugin,
    ));
}
