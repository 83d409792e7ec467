//! Lists entities, and reads their values.

pub(crate) mod copy;
pub(crate) mod differences;
pub(crate) mod filter;
mod schema;

use backstage_core::{
    action::{ActionAppExt, ActionError, Effect},
    entities::{children, world_from_local},
    ids::RuntimeId,
};
use backstage_protocol::{
    limits,
    params::{ListEntities, WorldState},
};
use backstage_scene::{ComponentType, ResourceType};
use backstage_viewport::world_bounds;
use bevy::prelude::*;
use serde_json::{Value, json};

use crate::{
    jobs::{Outcome, action},
    values::{self, identify, rounded, within},
};
use copy::{Copier, Globals};

/// Adds the rows of one page to an answer, as many as fit.
fn paged(
    world: &mut World,
    mut answer: Value,
    (entities, offset, limit): (&[Entity], Option<usize>, usize),
    mut describe: impl FnMut(&mut World, Entity, &mut Value),
) -> Outcome {
    let (offset, limit) = (
        offset.unwrap_or(0),
        within("limit", limit, 1..=limits::ENTITIES)?,
    );
    let (mut rows, mut bytes) = (Vec::new(), answer.to_string().len());
    for &entity in entities.iter().skip(offset).take(limit) {
        let mut row = identify(world, entity);
        if let Some(parent) = filter::shown_parent(world, entity) {
            row["parent"] = RuntimeId::of(world, parent).to_string().into();
        }
        describe(world, entity, &mut row);
        bytes += row.to_string().len();
        if bytes > limits::STATE_BYTES && !rows.is_empty() {
            break;
        }
        rows.push(row);
    }
    answer["total"] = entities.len().into();
    answer["next_offset"] = json!(Some(offset + rows.len()).filter(|it| *it < entities.len()));
    answer["entities"] = rows.into();
    Ok(answer)
}

fn list(world: &mut World, params: ListEntities) -> Outcome {
    let entities = filter::find(world, &params.filter.unwrap_or_default())?;
    let mut copier = Copier::default();
    let page = (&entities[..], params.offset, params.limit.unwrap_or(100));
    paged(world, json!({}), page, |world, entity, row| {
        let kinds = copier.kinds(world, entity);
        row["components"] = kinds.iter().map(|it| it.name.as_str()).collect();
        if let count @ 1.. = children(world, entity).len() {
            row["children"] = count.into();
        }
    })
}

fn state(world: &mut World, params: WorldState) -> Outcome {
    let mut entities = filter::find(world, &params.filter.unwrap_or_default())?;
    if let Some(named) = &params.entities {
        within("entities", named.len(), 0..=limits::ENTITIES)?;
        let passing: bevy::ecs::entity::EntityHashSet = entities.into_iter().collect();
        entities = (named.iter().map(|it| values::entity(world, it))).collect::<Result<_, _>>()?;
        entities.retain(|it| passing.contains(it));
    }
    let components = (params.components.as_ref()).map(|names| {
        names
            .iter()
            .map(|it| ComponentType::by_name(world, it))
            .collect()
    });
    let resources = (params.resources.as_ref()).map(|names| {
        names
            .iter()
            .map(|it| ResourceType::by_name(world, it))
            .collect()
    });
    let mut copier = Copier::of(components.transpose().map_err(ActionError::failed)?);
    let globals = Globals::of(world, resources.transpose().map_err(ActionError::failed)?);
    let types = world.resource::<AppTypeRegistry>().clone();
    let limit = params.limit.or(params.entities.map(|it| it.len().max(1)));
    let page = (&entities[..], params.offset, limit.unwrap_or(20));
    let globals = globals.to_json(&types.read());
    paged(world, globals, page, |world, entity, row| {
        if world.get::<Transform>(entity).is_some() {
            let position = world_from_local(world, entity).translation();
            row["world_position"] = json!(position.to_array().map(rounded));
        }
        if let Some(bounds) = world_bounds(world, &[entity]).filter(|it| it.size() != Vec3::ZERO) {
            let [centre, size] =
                [bounds.centre(), bounds.size()].map(|it| it.to_array().map(rounded));
            row["world_bounds"] = json!({ "centre": centre, "size": size });
        }
        row["components"] = copier.copy(world, entity).components(&types.read()).into();
    })
}

pub(crate) fn plugin(app: &mut App) {
    app.add_action(
        action(("world.list", "List entities"), Effect::Reads, list).description(
            "Returns a page of the entities that pass a filter, with the names of their components",
        ),
    )
    .add_action(
        action(("world.state", "Read the world"), Effect::Reads, state)
            .description("Returns the values of components and resources, and the game's states"),
    )
    .add_action(
        action(
            ("world.schema", "Describe a type"),
            Effect::Reads,
            schema::describe,
        )
        .description("Returns the fields and the default of a type, or lists the types"),
    );
}
