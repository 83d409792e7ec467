//! The resources of a scene, and its world file.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect},
    preferences::PreferencePages,
    state::Mode,
};
use backstage_scene::{ResourceType, SharedFiles};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::json;
use crate::{
    Documents, Edit, FileKind, Transaction, apply::holder_of, commit, history::commit_work,
};

/// The resources that the active scene sets, each with the path of the world file if it is from there.
pub fn stored_resources(world: &World) -> Vec<(ResourceType, Option<String>)> {
    let documents = world.resource::<Documents>();
    let scene = documents[documents.active_scene()].text();
    let shared = scene
        .world()
        .and_then(|it| SharedFiles::text(world, it).ok());
    let mut stored = Vec::new();
    for text in shared.iter().chain([scene]) {
        for ty in text
            .resources()
            .filter_map(|(name, _)| ResourceType::in_file(world, text, name).ok())
        {
            if stored.iter().all(|(other, _)| *other != ty) {
                stored.extend(holder_of(world, &ty).map(|holder| (ty, holder)));
            }
        }
    }
    stored
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SetParams {
    /// The resource's short or full type name.
    resource: String,
    /// A reflection path. Empty for the whole.
    #[serde(default)]
    path: String,
    /// The value, as for `entity.set`. Left out, the resource is stored as it is.
    #[serde(default, deserialize_with = "even_null")]
    value: Option<Value>,
}

/// `null` is a value like any other: it empties an `Option`.
fn even_null<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(from).map(Some)
}

/// The edits that give the fields at `path` what `value` says of them.
fn field_edits(
    world: &World,
    ty: &ResourceType,
    current: &dyn Reflect,
    path: &str,
    value: &Value,
) -> Result<Vec<Edit>, ActionError> {
    let fields = json::fields(world, current, path, value)?.into_iter();
    let edits = fields.map(|(path, value)| Edit::SetResource {
        resource: ty.type_id(),
        path,
        value: value.into(),
    });
    Ok(edits.collect())
}

fn set(world: &mut World, params: SetParams) -> Result<(), ActionError> {
    let ty = ResourceType::by_name(world, &params.resource).map_err(ActionError::failed)?;
    let (resource, name) = (ty.type_id(), ty.short_name());
    let mut edits = vec![Edit::StoreResource {
        resource,
        is_stored: true,
    }];
    if let Some(value) = &params.value {
        let current = (ty.get(world).or_else(|| ty.default_value(world))).ok_or_else(|| {
            ActionError::failed(format!("the game has no `{name}`, and it has no default"))
        })?;
        edits.extend(field_edits(world, &ty, &*current, &params.path, value)?);
    }
    Ok(commit(
        world,
        Transaction::new(format!("Set {name}"), edits),
    )?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SetLiveParams {
    /// The resource's short or full type name.
    resource: String,
    /// A reflection path. Empty for the whole.
    #[serde(default)]
    path: String,
    /// The value, as for `entity.set`.
    #[serde(deserialize_with = "Value::deserialize")]
    value: Value,
}

fn set_live(world: &mut World, params: SetLiveParams) -> Result<(), ActionError> {
    let ty = ResourceType::by_name(world, &params.resource).map_err(ActionError::failed)?;
    let name = ty.short_name();
    let current =
        (ty.get(world)).ok_or_else(|| ActionError::failed(format!("the game has no `{name}`")))?;
    let edits = field_edits(world, &ty, &*current, &params.path, &params.value)?;
    Ok(commit(
        world,
        Transaction::new(format!("Set {name}"), edits),
    )?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ResourceParams {
    /// The resource's short or full type name.
    resource: String,
}

fn reset(world: &mut World, params: ResourceParams) -> Result<(), ActionError> {
    let ty = ResourceType::by_name(world, &params.resource).map_err(ActionError::failed)?;
    let name = ty.short_name();
    let value = ty.default_value(world).ok_or_else(|| {
        ActionError::failed(format!(
            "`{name}` has no default value; add `#[reflect(Default)]`"
        ))
    })?;
    let edit = Edit::SetResource {
        resource: ty.type_id(),
        path: String::new(),
        value: value.into(),
    };
    Ok(commit(
        world,
        Transaction::new(format!("Reset {name}"), [edit]),
    )?)
}

fn remove(world: &mut World, params: ResourceParams) -> Result<(), ActionError> {
    let ty = ResourceType::by_name(world, &params.resource).map_err(ActionError::failed)?;
    let edit = Edit::StoreResource {
        resource: ty.type_id(),
        is_stored: false,
    };
    Ok(commit(
        world,
        Transaction::new(format!("Remove {}", ty.short_name()), [edit]),
    )?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WorldParams {
    /// A `*.world.ron`, or null for none. One that does not exist is made, with the scene's resources.
    path: Option<String>,
}

fn set_world(world: &mut World, params: WorldParams) -> Result<(), ActionError> {
    let path = params
        .path
        .map(|it| FileKind::World.path(world, &it))
        .transpose()?;
    let label = path
        .as_ref()
        .map_or("Use no world file".to_owned(), |it| format!("Use {it}"));
    Ok(commit_work(world, label, |applied, world| {
        applied.set_world_file(world, path.as_deref())
    })?)
}

fn is_a_preference(world: &World, params: &serde_json::Value) -> Option<&'static str> {
    let kind = ResourceType::by_name(world, params["resource"].as_str()?).ok()?;
    let mut pages = world.resource::<PreferencePages>().iter();
    (pages.any(|it| it.type_id == kind.type_id())).then_some("changes the user's preferences")
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("scene.set_resource", "Set a resource", set)
            .effect(Effect::Edits)
            .risky_if(is_a_preference)
            .description("Sets a resource, and has the active scene or its world file hold it"),
    )
    .add_action(
        Action::new("resource.set", "Set a field of a resource", set_live)
            .effect(Effect::Edits)
            .risky_if(is_a_preference)
            .description(
            "Sets a resource, or one field of it. It is saved only if the active scene holds it",
        ),
    )
    .add_action(
        Action::new("resource.reset", "Reset resource", reset)
            .effect(Effect::Edits)
            .risky_if(is_a_preference)
            .description("Gives a resource its default value"),
    )
    .add_action(
        Action::new("scene.remove_resource", "Remove resource", remove)
            .effect(Effect::Edits)
            .description("Has the active scene, or its world file, no longer set a resource"),
    )
    .add_action(
        Action::new("scene.set_world", "Use world file…", set_world)
            .description("Has the active scene share its resources with other scenes")
            .available_if(Mode::is_not_playing),
    );
}
