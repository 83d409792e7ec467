//! Setting, adding and removing components by name.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError},
    entities::{EntityRef, describe},
    ids::RuntimeId,
};
use backstage_scene::ComponentType;
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::json;
use crate::{Edit, Transaction, commit};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SetParams {
    /// The entity.
    entity: EntityRef,
    /// The component's short or full type name.
    component: String,
    /// A reflection path such as `translation.x`. Empty for the whole, which adds a missing component.
    #[serde(default)]
    path: String,
    /// The value, as Bevy's reflection serialises it. Fields that an object leaves out stay as they are.
    #[serde(deserialize_with = "Value::deserialize")]
    value: Value,
}

fn set(world: &mut World, params: SetParams) -> Result<(), ActionError> {
    let target = params.entity.find(world)?;
    let kind = ComponentType::by_name(world, &params.component).map_err(ActionError::failed)?;
    let (entity, component) = (RuntimeId::of(world, target), kind.type_id());
    let (who, name) = (describe(world, target), kind.short_name());
    let edits = match kind.get(world, target) {
        Some(current) => json::fields(world, &*current, &params.path, &params.value)?
            .into_iter()
            .map(|(path, value)| Edit::Set {
                entity,
                component,
                path,
                value: value.into(),
            })
            .collect(),
        None if params.path.is_empty() => vec![Edit::Insert {
            entity,
            component,
            value: json::component(world, &kind, &params.value)?.into(),
        }],
        None => return Err(ActionError::failed(format!("{who} has no `{name}`"))),
    };
    Ok(commit(
        world,
        Transaction::new(format!("Set {name} of {who}"), edits),
    )?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ComponentParams {
    /// The entity.
    entity: EntityRef,
    /// The component's short or full type name.
    component: String,
}

impl ComponentParams {
    fn find(&self, world: &World) -> Result<(Entity, ComponentType), ActionError> {
        let kind = ComponentType::by_name(world, &self.component).map_err(ActionError::failed)?;
        Ok((self.entity.find(world)?, kind))
    }
}

fn add(world: &mut World, params: ComponentParams) -> Result<(), ActionError> {
    let (entity, kind) = params.find(world)?;
    let (who, name) = (describe(world, entity), kind.short_name());
    if world.entity(entity).contains_type_id(kind.type_id()) {
        return Err(ActionError::failed(format!("{who} already has a `{name}`")));
    }
    let value = kind.default_value(world).ok_or_else(|| {
        ActionError::failed(format!(
            "`{name}` has no default value; add `#[reflect(Default)]`"
        ))
    })?;
    let edit = Edit::Insert {
        entity: RuntimeId::of(world, entity),
        component: kind.type_id(),
        value: value.into(),
    };
    Ok(commit(
        world,
        Transaction::new(format!("Add {name} to {who}"), [edit]),
    )?)
}

fn remove(world: &mut World, params: ComponentParams) -> Result<(), ActionError> {
    let (entity, kind) = params.find(world)?;
    let label = format!(
        "Remove {} from {}",
        kind.short_name(),
        describe(world, entity)
    );
    let edit = Edit::Remove {
        entity: RuntimeId::of(world, entity),
        component: kind.type_id(),
    };
    Ok(commit(world, Transaction::new(label, [edit]))?)
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("entity.set", "Set a field", set)
            .description("Sets a component of an entity, or one field of it"),
    )
    .add_action(
        Action::new("entity.add_component", "Add component", add)
            .description("Adds a component with its default value"),
    )
    .add_action(
        Action::new("entity.remove_component", "Remove component", remove)
            .description("Takes a component away from an entity"),
    );
}
