//! Making new entities.

use std::any::TypeId;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect},
    entities::EntityRef,
    ids::{RuntimeId, RuntimeIds},
    selection::Selection,
};
use backstage_scene::ComponentType;
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Made, entity::FreeNames, json};
use crate::{Edit, EditError, Transaction, Value, commit};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SpawnParams {
    /// The new entity's name.
    name: String,
    /// Its parent. Left out, it goes to the top level of the active scene.
    parent: Option<EntityRef>,
    /// Its components, from type name to value. Fields that are left out take their default.
    components: Option<serde_json::Map<String, serde_json::Value>>,
}

fn spawn_from_json(world: &mut World, params: SpawnParams) -> Result<Made, ActionError> {
    let parent = params.parent.map(|it| it.find(world)).transpose()?;
    let mut components = Vec::new();
    for (name, value) in params.components.iter().flatten() {
        let kind = ComponentType::by_name(world, name).map_err(ActionError::failed)?;
        components.push((kind.type_id(), json::component(world, &kind, value)?.into()));
    }
    let entity = spawn(world, params.name, parent, components, Vec::new())?;
    Ok(Made::of(world, entity))
}

/// Makes an entity as one step, with a name that no other has, and selects it.
///
/// Without a parent, the translation of a `Transform` is a point of the world.
pub fn spawn_selected(
    world: &mut World,
    name: &str,
    parent: Option<Entity>,
    components: Vec<(TypeId, Value)>,
) -> Result<Entity, EditError> {
    spawn_selected_with_children(world, name, parent, components, Vec::new())
}

/// The same, with a child for each list of components in `children`.
pub fn spawn_selected_with_children(
    world: &mut World,
    name: &str,
    parent: Option<Entity>,
    mut components: Vec<(TypeId, Value)>,
    children: Vec<Vec<(TypeId, Value)>>,
) -> Result<Entity, EditError> {
    for (_, value) in components.iter_mut().filter(|_| parent.is_none()) {
        if let Some(place) = value.downcast_ref::<Transform>() {
            let position = crate::apply::at_top_level(world, place.translation);
            *value = Edit::component(place.with_translation(position)).1;
        }
    }
    let name = FreeNames::of(world).take(name);
    let entity = spawn(world, name, parent, components, children)?;
    Selection::set(world, [entity]);
    Ok(entity)
}

fn spawn(
    world: &mut World,
    name: String,
    parent: Option<Entity>,
    given: Vec<(TypeId, Value)>,
    children: Vec<Vec<(TypeId, Value)>>,
) -> Result<Entity, EditError> {
    let label = format!("Create {name}");
    // These go first, since a game's hooks and observers tend to look for them.
    let mut components = vec![Edit::component(Name::new(name))];
    if !given
        .iter()
        .any(|(component, _)| *component == TypeId::of::<Node>())
    {
        components.push(Edit::component(Transform::IDENTITY));
        components.push(Edit::component(Visibility::Inherited));
    }
    for (component, value) in given {
        match components.iter_mut().find(|(it, _)| *it == component) {
            Some((_, slot)) => *slot = value,
            None => components.push((component, value)),
        }
    }
    let entity = world.resource_mut::<RuntimeIds>().reserve();
    let edit = Edit::Spawn {
        entity,
        parent: parent.map(|it| RuntimeId::of(world, it)),
        components,
    };
    let children = children.into_iter().map(|components| Edit::Spawn {
        entity: world.resource_mut::<RuntimeIds>().reserve(),
        parent: Some(entity),
        components,
    });
    let transaction = Transaction::new(label, std::iter::once(edit).chain(children));
    commit(world, transaction)?;
    (entity.entity(world))
        .ok_or_else(|| EditError::new("the game despawned the new entity at once"))
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("entity.spawn", "Create entity", spawn_from_json)
            .effect(Effect::Edits)
            .description("Makes an entity, and returns its `entity` bits and its `id`"),
    );
}
