//! Finds the entities that pass a filter.

use backstage_core::{
    action::ActionError,
    entities::{content, describe, is_scene_holder, parent, tree},
};
use backstage_protocol::params::{EntityName, Filter};
use backstage_runtime::Tags;
use backstage_scene::ComponentType;
use backstage_viewport::{
    SceneView, Sight,
    pictures::{Viewpoint, whole_of},
};
use bevy::{
    ecs::{component::ComponentId, entity::EntityHashSet},
    prelude::*,
};

use crate::values;

/// An entity's parent, as the hierarchy shows it.
pub(crate) fn shown_parent(world: &World, entity: Entity) -> Option<Entity> {
    parent(world, entity).filter(|it| !is_scene_holder(world, *it))
}

pub(crate) fn scene_sight(world: &World) -> Result<Sight, ActionError> {
    (world.get_resource().and_then(SceneView::sight)).ok_or_else(|| {
        ActionError::failed(
            "the Scene view has not been shown yet; `editor.toggle` opens the editor",
        )
    })
}

/// Also for a type without `Reflect`. None if no entity has ever had it.
fn component(world: &World, name: &str) -> Result<Option<ComponentId>, ActionError> {
    let problem = match ComponentType::by_name(world, name) {
        Ok(kind) => return Ok(world.components().get_id(kind.type_id())),
        Err(problem) => problem,
    };
    let all = world.components().iter_registered();
    let named: Vec<_> = (all
        .filter(|it| &*it.name() == name || it.name().shortname().to_string() == name))
    .collect();
    match named[..] {
        [only] => Ok(Some(only.id())),
        _ => Err(ActionError::failed(problem)),
    }
}

/// What a camera has in view, with the models and instances that this is a part of.
fn in_view(world: &mut World, camera: &EntityName) -> Result<EntityHashSet, ActionError> {
    let viewpoints = match camera {
        EntityName::Text(it) if it == "game" => Viewpoint::of_game(world),
        EntityName::Text(it) if it == "scene" => {
            vec![Viewpoint::of_sight(world, &scene_sight(world)?)]
        }
        _ => {
            let camera = values::entity(world, camera)?;
            let refuse =
                || ActionError::failed(format!("{} is no camera", describe(world, camera)));
            vec![Viewpoint::of_camera(world, camera).ok_or_else(refuse)?]
        }
    };
    let seen = content(world).filter(|entity| viewpoints.iter().any(|it| it.sees(world, *entity)));
    Ok(seen
        .flat_map(|it| [it, whole_of(world, it, false)])
        .collect())
}

/// They are in an order that holds from page to page.
pub(crate) fn find(world: &mut World, filter: &Filter) -> Result<Vec<Entity>, ActionError> {
    values::within(
        "with.length",
        filter.with.len() + filter.without.len(),
        0..=64,
    )?;
    let seen = filter
        .seen_by
        .as_ref()
        .map(|it| in_view(world, it))
        .transpose()?;
    let ids = |names: &[String]| -> Result<Vec<_>, _> {
        names.iter().map(|it| component(world, it)).collect()
    };
    let (with, without) = (ids(&filter.with)?, ids(&filter.without)?);
    let name = filter.name.as_deref().map(str::to_lowercase);
    let mut entities = match &filter.under {
        Some(root) => tree(world, values::entity(world, root)?),
        None => content(world).collect(),
    };
    entities.retain(|&entity| {
        let Ok(it) = world.get_entity(entity) else {
            return false;
        };
        let has = |id: &Option<ComponentId>| id.is_some_and(|id| it.contains_id(id));
        let is_named = |part: &String| {
            it.get::<Name>()
                .is_some_and(|it| it.to_lowercase().contains(part))
        };
        let is_tagged = |tag: &String| it.get::<Tags>().is_some_and(|it| it.contains(tag));
        with.iter().all(has)
            && !without.iter().any(has)
            && name.as_ref().is_none_or(is_named)
            && filter.tag.as_ref().is_none_or(is_tagged)
            && seen.as_ref().is_none_or(|it| it.contains(&entity))
            && (!filter.top_level || shown_parent(world, entity).is_none())
            && !is_scene_holder(world, entity)
    });
    if filter.under.is_none() {
        entities.sort_unstable_by_key(|it| it.index_u32());
    }
    Ok(entities)
}
