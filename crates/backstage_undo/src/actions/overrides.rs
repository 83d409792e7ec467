//! The actions on the overrides of prefab instances.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect},
    entities::{EntityRef, describe},
    ids::RuntimeId,
    selection::{Selection, Targets},
};
use backstage_format::OverrideScope;
use backstage_scene::{PrefabInstance, RecordLink};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{entity_or_selected, prefab::is_prefab_selected, scene::settle, step_label};
use crate::{Edit, Override, OverrideEdit, Transaction, commit, instance_of, overrides};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OverrideParams {
    /// The instance, or a part of it. Left out, the selected one.
    entity: Option<EntityRef>,
    /// The `part` of an override that `prefab.overrides` lists, in place of the entity's own.
    part: Option<String>,
    /// One component, or `Name`. Left out, all overrides of the entity and, for an instance, of its parts.
    component: Option<String>,
    /// The path of one field of that component.
    #[serde(default)]
    field: String,
}

fn change(
    world: &mut World,
    params: OverrideParams,
    verb: &str,
    change: fn(OverrideScope) -> OverrideEdit,
) -> Result<(), ActionError> {
    let target = entity_or_selected(world, params.entity.as_ref())?;
    let who = describe(world, target);
    let (label, scope) = match params.component {
        None => (format!("{verb} {who}"), OverrideScope::All),
        Some(name) if name == "Name" => (format!("{verb} the name of {who}"), OverrideScope::Name),
        Some(name) => (
            format!("{verb} {name} of {who}"),
            OverrideScope::Component {
                name,
                field: params.field,
            },
        ),
    };
    let entity = RuntimeId::of(world, target);
    let edit = Edit::Override {
        entity,
        part: params.part,
        change: change(scope),
    };
    Ok(commit(world, Transaction::new(label, [edit]))?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RetargetParams {
    /// The `part` of an override that `prefab.overrides` lists as lost.
    part: String,
    /// The part or node that it is for from now on.
    entity: EntityRef,
}

fn retarget(world: &mut World, params: RetargetParams) -> Result<(), ActionError> {
    let target = params.entity.find(world)?;
    let label = format!("Point an override at {}", describe(world, target));
    let (entity, part) = (RuntimeId::of(world, target), Some(params.part));
    Ok(commit(
        world,
        Transaction::new(
            label,
            [Edit::Override {
                entity,
                part,
                change: OverrideEdit::Retarget,
            }],
        ),
    )?)
}

fn unpack(world: &mut World, targets: Targets) -> Result<(), ActionError> {
    let mut instances = Vec::new();
    for entity in targets.find(world)? {
        let instance =
            instance_of(world, entity).filter(|it| world.get::<PrefabInstance>(*it).is_some());
        let instance = instance.ok_or_else(|| {
            ActionError::failed(format!(
                "{} is in no prefab instance",
                describe(world, entity)
            ))
        })?;
        instances.extend(Some(instance).filter(|it| !instances.contains(it)));
    }
    let label = step_label(world, "Unpack", &instances);
    let edit = |it: &Entity| Edit::Override {
        entity: RuntimeId::of(world, *it),
        part: None,
        change: OverrideEdit::Unpack,
    };
    let transaction = Transaction::new(label, instances.iter().map(edit));
    Ok(commit(world, transaction)?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListParams {
    /// The instance, or a part of it. Left out, the selected one.
    entity: Option<EntityRef>,
}

fn list(world: &mut World, params: ListParams) -> Result<Vec<Override>, ActionError> {
    settle(world);
    Ok(overrides(
        world,
        entity_or_selected(world, params.entity.as_ref())?,
    ))
}

pub(super) fn plugin(app: &mut App) {
    let is_instance_selected = |world: &World| {
        let selected =
            Selection::primary(world).filter(|it| world.get::<RecordLink>(*it).is_some());
        selected
            .and_then(|it| instance_of(world, it))
            .map(drop)
            .ok_or("no prefab instance or model is selected")
    };
    app.add_action(
        Action::new("prefab.apply", "Apply overrides", |world, params| {
            change(world, params, "Apply", OverrideEdit::Apply)
        })
        .description("Moves overrides into the prefab, and so to all its instances")
        .menu("Prefab", 300)
        .in_context_menu(402)
        .offered_if(is_prefab_selected),
    )
    .add_action(
        Action::new("prefab.revert", "Revert overrides", |world, params| {
            change(world, params, "Revert", OverrideEdit::Revert)
        })
        .effect(Effect::Edits)
        .description("Gives an instance back what its prefab or model has")
        .menu("Prefab", 301)
        .in_context_menu(403)
        .offered_if(is_instance_selected),
    )
    .add_action(
        Action::new("prefab.unpack", "Unpack prefab", unpack)
            .effect(Effect::Edits)
            .description(
                "Turns instances into plain entities. Instances inside them stay instances",
            )
            .menu("Prefab", 302)
            .in_context_menu(404)
            .offered_if(is_prefab_selected),
    )
    .add_action(
        Action::new("prefab.retarget", "Point override", retarget)
            .description("Points an override whose part or node is gone at another"),
    )
    .add_action(
        Action::new("prefab.overrides", "List overrides", list)
            .effect(Effect::Reads)
            .description("Returns the ways in which an instance differs from its prefab or model")
            .for_programs(),
    );
}
