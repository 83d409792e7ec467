//! Setting, adding, resetting and removing components by name.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect},
    entities::{EntityRef, describe},
    ids::RuntimeId,
    selection::Targets,
};
use backstage_scene::ComponentType;
use bevy::{ecs::entity::EntityHashSet, prelude::*};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{json, step_label};
use crate::{Edit, Transaction, commit, values};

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

fn fields_to_set(
    world: &World,
    kind: &ComponentType,
    current: &dyn Reflect,
    params: &SetParams,
) -> Result<Vec<(String, Box<dyn Reflect>)>, ActionError> {
    let fields = json::fields(world, current, &params.path, &params.value)?;
    let info = (world.components().get_valid_id(kind.type_id()))
        .and_then(|it| world.components().get_info(it));
    let count = values::field(current, &params.path)?
        .reflect_ref()
        .as_struct()
        .map(|it| it.field_len());
    let is_whole = count
        .ok()
        .is_some_and(|it| params.value.as_object().map(|it| it.len()) == Some(it));
    if !is_whole || info.is_none_or(|it| it.mutable()) {
        return Ok(fields);
    }
    // Each edit inserts such a one again, and its hooks should not meet it half changed.
    let types = &world.resource::<AppTypeRegistry>().read();
    let mut copy = values::copy_or_refuse(current.as_partial_reflect(), types)?;
    for (path, value) in fields {
        values::set_field(&mut *copy, &path, &*value, types)?;
    }
    let value = values::copy_or_refuse(values::field(&*copy, &params.path)?, types)?;
    Ok(vec![(params.path.clone(), value)])
}

fn set(world: &mut World, params: SetParams) -> Result<(), ActionError> {
    let target = params.entity.find(world)?;
    let kind = ComponentType::by_name(world, &params.component).map_err(ActionError::failed)?;
    let (entity, component) = (RuntimeId::of(world, target), kind.type_id());
    let (who, name) = (describe(world, target), kind.short_name());
    let edits = match kind.get(world, target) {
        Some(current) => fields_to_set(world, &kind, &*current, &params)?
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
    /// One entity.
    entity: Option<EntityRef>,
    /// Several. With neither, the selection.
    entities: Option<Vec<EntityRef>>,
    /// The component's short or full type name.
    component: String,
}

impl ComponentParams {
    /// The component, and those of the entities that have it, or else those that lack it.
    fn find(
        self,
        world: &World,
        has_it: bool,
    ) -> Result<(Vec<Entity>, ComponentType), ActionError> {
        let kind = ComponentType::by_name(world, &self.component).map_err(ActionError::failed)?;
        let named = match (self.entity, self.entities) {
            (Some(_), Some(_)) => {
                return Err(ActionError::failed("give `entity` or `entities`, not both"));
            }
            (one, several) => several.or(one.map(|it| vec![it])),
        };
        let all = Targets::from(named).find(world)?;
        let mut seen = EntityHashSet::new();
        let found: Vec<_> = (all.iter().copied())
            .filter(|it| kind.contains(world, *it) == has_it && seen.insert(*it))
            .collect();
        if found.is_empty() {
            let name = kind.short_name();
            return Err(ActionError::failed(match (&all[..], has_it) {
                ([only], true) => format!("{} has no `{name}`", describe(world, *only)),
                ([only], false) => format!("{} already has a `{name}`", describe(world, *only)),
                (_, true) => format!("none of the entities has a `{name}`"),
                (_, false) => format!("each of the entities already has a `{name}`"),
            }));
        }
        Ok((found, kind))
    }
}

fn commit_for_each(
    world: &mut World,
    verb: &str,
    entities: &[Entity],
    edit: impl Fn(RuntimeId) -> Edit,
) -> Result<(), ActionError> {
    let label = step_label(world, verb, entities);
    let edits: Vec<_> = entities
        .iter()
        .map(|it| edit(RuntimeId::of(world, *it)))
        .collect();
    Ok(commit(world, Transaction::new(label, edits))?)
}

fn insert_default(
    world: &mut World,
    verb: &str,
    entities: &[Entity],
    kind: &ComponentType,
) -> Result<(), ActionError> {
    let value = crate::Value::from(kind.default_value(world).ok_or_else(|| {
        let name = kind.short_name();
        ActionError::failed(format!(
            "`{name}` has no default value; add `#[reflect(Default)]`"
        ))
    })?);
    commit_for_each(world, verb, entities, |entity| Edit::Insert {
        entity,
        component: kind.type_id(),
        value: value.clone(),
    })
}

fn add(world: &mut World, params: ComponentParams) -> Result<(), ActionError> {
    let (entities, kind) = params.find(world, false)?;
    insert_default(
        world,
        &format!("Add {} to", kind.short_name()),
        &entities,
        &kind,
    )
}

fn reset(world: &mut World, params: ComponentParams) -> Result<(), ActionError> {
    let (entities, kind) = params.find(world, true)?;
    insert_default(
        world,
        &format!("Reset {} of", kind.short_name()),
        &entities,
        &kind,
    )
}

fn remove(world: &mut World, params: ComponentParams) -> Result<(), ActionError> {
    let (entities, kind) = params.find(world, true)?;
    let (verb, component) = (format!("Remove {} from", kind.short_name()), kind.type_id());
    commit_for_each(world, &verb, &entities, |entity| Edit::Remove {
        entity,
        component,
    })
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("entity.set", "Set a field", set)
            .effect(Effect::Edits)
            .description("Sets a component of an entity, or one field of it"),
    )
    .add_action(
        Action::new("entity.add_component", "Add component", add)
            .effect(Effect::Edits)
            .description("Adds a component with its default value to the entities that lack it"),
    )
    .add_action(
        Action::new("entity.reset_component", "Reset component", reset)
            .effect(Effect::Edits)
            .description("Gives a component of entities its default value"),
    )
    .add_action(
        Action::new("entity.remove_component", "Remove component", remove)
            .effect(Effect::Edits)
            .description("Takes a component away from the entities that have it"),
    );
}
