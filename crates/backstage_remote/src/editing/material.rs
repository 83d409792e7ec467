//! One way to colour a mesh, a model or a sprite.

use backstage_core::{
    action::{ActionError, ActionWorldExt},
    asset_folder::{AssetFolder, split_label},
    entities::{describe, tree},
};
use backstage_protocol::params::SetMaterial;
use backstage_undo::{History, material_of, step_label, to_json};
use bevy::prelude::*;
use serde_json::{Map, Value, json};

use crate::{
    jobs::Outcome,
    values::{self, within},
};

/// The fields to set in what an entity is drawn with.
fn fields(
    world: &World,
    entity: Entity,
    params: &SetMaterial,
) -> Result<Map<String, Value>, ActionError> {
    let json = |it: &dyn PartialReflect| to_json(it, &world.resource::<AppTypeRegistry>().read());
    let color = params
        .color
        .as_ref()
        .map(|it| values::color("color", it))
        .transpose()?;
    let glow = params
        .emissive
        .as_ref()
        .map(|it| values::color("emissive", it))
        .transpose()?;
    let part = |name, value: Option<f32>| value.map(|it| within(name, it, 0.0..=1.0)).transpose();
    let (color_name, texture_name, blends) = match entity {
        _ if world.get::<Sprite>(entity).is_some() => ("color", "image", false),
        _ if world.get::<Mesh2d>(entity).is_some() => ("color", "texture", true),
        _ => ("base_color", "base_color_texture", true),
    };
    let all = [
        (color_name, color.map(|it| json(&it))),
        (
            "alpha_mode",
            color
                .filter(|it| blends && it.alpha() < 1.0)
                .map(|_| "Blend".into()),
        ),
        (texture_name, params.texture.as_deref().map(Value::from)),
        (
            "metallic",
            part("metallic", params.metallic)?.map(Value::from),
        ),
        (
            "perceptual_roughness",
            part("roughness", params.roughness)?.map(Value::from),
        ),
        ("emissive", glow.map(|it| json(&it.to_linear()))),
        ("unlit", params.unlit.map(Value::from)),
    ];
    Ok(all
        .into_iter()
        .filter_map(|(name, it)| Some((name.to_owned(), it?)))
        .collect())
}

fn set_one(world: &mut World, entity: Entity, params: &SetMaterial) -> Result<(), ActionError> {
    let (fields, bits) = (fields(world, entity, params)?, entity.to_bits());
    if let Some(path) = &params.path {
        world.run_action(
            "material.assign",
            json!({ "path": path, "entities": [bits] }),
        )?;
    } else if fields.is_empty() {
        return Err(ActionError::failed(
            "give a `path`, a `color` or another property",
        ));
    }
    if world.get::<Sprite>(entity).is_some() {
        world.run_action(
            "entity.set",
            json!({ "entity": bits, "component": "Sprite", "value": fields }),
        )?;
    } else if !fields.is_empty() {
        world.run_action("material.make_unique", json!({ "entities": [bits] }))?;
        world.run_action("asset.set", json!({ "entity": bits, "value": fields }))?;
    }
    Ok(())
}

pub(super) fn set(world: &mut World, params: SetMaterial) -> Outcome {
    let entity = values::entity(world, &params.entity)?;
    if let Some(typed) = &params.texture {
        let (folder, file) = (world.resource::<AssetFolder>(), split_label(typed).0);
        if !folder
            .locate(&folder.clean(file).map_err(ActionError::failed)?)
            .is_file()
        {
            return Err(ActionError::failed(format!(
                "the asset folder has no `{file}`"
            )));
        }
    }
    let is_drawn =
        |it: &Entity| world.get::<Sprite>(*it).is_some() || material_of(world, *it).is_some();
    let drawn: Vec<_> = match is_drawn(&entity) {
        true => vec![entity],
        false => tree(world, entity).into_iter().filter(is_drawn).collect(),
    };
    if drawn.is_empty() {
        return Err(ActionError::failed(format!(
            "{} has no material or sprite, nor has anything below it. A model has none until it has loaded",
            describe(world, entity)
        )));
    }
    let label = step_label(world, "Set the material of", &[entity]);
    History::group(world, label, |world| {
        drawn.iter().try_for_each(|it| set_one(world, *it, &params))
    })?;
    Ok(Value::Null)
}
