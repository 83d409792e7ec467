//! Selecting all, duplicating, deleting, renaming and reparenting.

use std::collections::{HashMap, HashSet};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect, NoParams},
    entities::{EntityRef, topmost},
    ids::{RuntimeId, RuntimeIds},
    selection::{Selection, Targets},
};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Made, arrange::in_tree_order, step_label};
use crate::{Edit, Transaction, commit};

fn select_all(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    let mut entities: Vec<_> = crate::Documents::entities_in_sight(world).collect();
    entities.sort_by_key(|entity| entity.index_u32());
    Selection::set(world, entities);
    Ok(())
}

fn delete(world: &mut World, targets: Targets) -> Result<(), ActionError> {
    let entities = topmost(world, &targets.find(world)?);
    let label = step_label(world, "Delete", &entities);
    let edits = entities.iter().map(|it| Edit::Despawn {
        entity: RuntimeId::of(world, *it),
    });
    let transaction = Transaction::new(label, edits);
    Ok(commit(world, transaction)?)
}

fn duplicate(world: &mut World, targets: Targets) -> Result<Value, ActionError> {
    let copies = duplicate_entities(world, &targets.find(world)?, |_, _, _| Vec::new())?;
    let made: Vec<_> = copies.iter().map(|it| Made::of(world, *it)).collect();
    Ok(json!({ "entities": made }))
}

/// Copies entities with their children as one step, and selects and returns the copies. `adjust`
/// gets each original and the id of its copy, and returns more edits for that step.
pub fn duplicate_entities(
    world: &mut World,
    entities: &[Entity],
    adjust: impl Fn(&World, Entity, RuntimeId) -> Vec<Edit>,
) -> Result<Vec<Entity>, ActionError> {
    let originals = topmost(world, entities);
    // Numbered from the top of the hierarchy down, in whatever order they were selected.
    let mut free = FreeNames::of(world);
    let mut names: HashMap<_, _> = (in_tree_order(world, originals.clone()).into_iter())
        .filter_map(|it| Some((it, Name::new(free.take(world.get::<Name>(it)?)))))
        .collect();
    let (mut edits, mut copies) = (Vec::new(), Vec::new());
    for original in &originals {
        let entity = RuntimeId::of(world, *original);
        let copy = world.resource_mut::<RuntimeIds>().reserve();
        edits.push(Edit::Duplicate { entity, copy });
        edits.extend(names.remove(original).map(|it| Edit::insert(copy, it)));
        edits.extend(adjust(world, *original, copy));
        copies.push(copy);
    }
    let label = step_label(world, "Duplicate", &originals);
    commit(world, Transaction::new(label, edits))?;
    let copies: Vec<_> = copies.iter().filter_map(|it| it.entity(world)).collect();
    Selection::set(world, copies.iter().copied());
    Ok(copies)
}

/// Hands out names that no entity has, so that name paths stay unambiguous.
#[derive(Default)]
pub(super) struct FreeNames {
    used: HashSet<String>,
    /// For each stem, the last number that was handed out.
    last: HashMap<String, u64>,
}

impl FreeNames {
    pub fn of(world: &mut World) -> Self {
        let used = world
            .query::<&Name>()
            .iter(world)
            .map(ToString::to_string)
            .collect();
        Self { used, ..default() }
    }

    /// `wanted` itself, or else "Crate 2" for "Crate", and "Crate 8" for "Crate 7".
    pub fn take(&mut self, wanted: &str) -> String {
        let numbered = wanted.rsplit_once(' ');
        let numbered =
            numbered.and_then(|(stem, number)| Some((stem, number.parse::<u32>().ok()?)));
        let (stem, least) = numbered.unwrap_or((wanted, 1));
        let number = self.last.entry(stem.to_owned()).or_default();
        let mut name = wanted.to_owned();
        while !self.used.insert(name.clone()) {
            *number = 1 + u64::from(least).max(*number);
            name = format!("{stem} {number}");
        }
        name
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RenameParams {
    /// The entity.
    entity: EntityRef,
    /// Its new name.
    name: String,
}

fn rename(world: &mut World, params: RenameParams) -> Result<(), ActionError> {
    let entity = params.entity.find(world)?;
    if params.name.trim().is_empty() {
        return Err(ActionError::failed("a name cannot be empty"));
    }
    if world
        .get::<Name>(entity)
        .is_some_and(|it| it.as_str() == params.name)
    {
        return Ok(());
    }
    let label = step_label(world, "Rename", &[entity]);
    let edit = Edit::insert(RuntimeId::of(world, entity), Name::new(params.name));
    Ok(commit(world, Transaction::new(label, [edit]))?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("required" = ["entity", "parent"]))]
struct ReparentParams {
    /// The entity to move. It keeps its place in the world.
    entity: EntityRef,
    /// Its new parent, or null for the top level.
    #[serde(deserialize_with = "Option::deserialize")]
    parent: Option<EntityRef>,
    /// Its place among its new siblings. Left out, the last.
    index: Option<usize>,
}

fn reparent_one(world: &mut World, params: ReparentParams) -> Result<(), ActionError> {
    let entity = params.entity.find(world)?;
    let parent = params.parent.map(|it| it.find(world)).transpose()?;
    let transaction = reparenting(world, &[(entity, params.index)], parent);
    Ok(commit(world, transaction)?)
}

/// The transaction that puts entities under `parent`, one after the other and each at its index,
/// without moving them in the world.
fn reparenting(
    world: &mut World,
    moves: &[(Entity, Option<usize>)],
    parent: Option<Entity>,
) -> Transaction {
    let parent = parent.map(|it| RuntimeId::of(world, it));
    let edit = |&(moved, index): &(Entity, Option<usize>)| Edit::Reparent {
        entity: RuntimeId::of(world, moved),
        parent,
        index,
    };
    let edits: Vec<_> = moves.iter().map(edit).collect();
    let entities: Vec<_> = moves.iter().map(|(entity, _)| *entity).collect();
    Transaction::new(step_label(world, "Reparent", &entities), edits)
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("selection.all", "Select all", select_all)
            .effect(Effect::Edits)
            .description("Selects every entity of the game, or of the prefab that is being edited")
            .shortcut("Ctrl+A")
            .menu("Edit", 300),
    )
    .add_action(
        Action::new("entity.duplicate", "Duplicate", duplicate)
            .effect(Effect::Edits)
            .description("Copies entities with their children, and selects the copies")
            .shortcut("Ctrl+D")
            .menu("Edit", 200)
            .in_context_menu(201)
            .offered_if(Selection::is_not_empty),
    )
    .add_action(
        Action::new("entity.delete", "Delete", delete)
            .effect(Effect::Edits)
            .description("Deletes entities with their children")
            .shortcut("Delete")
            // The keyboards of Macs have no Delete.
            .shortcut("Ctrl+Backspace")
            .menu("Edit", 202)
            .in_context_menu(202)
            .offered_if(Selection::is_not_empty),
    )
    .add_action(
        Action::new("entity.rename", "Rename", rename)
            .effect(Effect::Edits)
            .description("Gives an entity a new name"),
    )
    .add_action(
        Action::new("entity.reparent", "Reparent", reparent_one)
            .effect(Effect::Edits)
            .description("Moves an entity in the hierarchy, keeping its place in the world"),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_count_up_past_the_names_in_use() {
        let used = ["Crate", "Crate 2", "Gem 7"].map(String::from).into();
        let mut names = FreeNames { used, ..default() };
        assert_eq!(names.take("Crate"), "Crate 3");
        assert_eq!(names.take("Crate"), "Crate 4");
        assert_eq!(names.take("Gem 7"), "Gem 8");
        assert_eq!(names.take("Lamp"), "Lamp");
    }
}
