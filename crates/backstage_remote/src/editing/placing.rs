//! Making entities, and putting them in their place.

use backstage_core::{
    action::{ActionError, ActionWorldExt},
    entities::{describe, parent, world_from_local},
    ids::RuntimeId,
    selection::Selection,
};
use backstage_protocol::params::{EntityName, Primitive, SetTransform, SpawnEntity, SpawnModel};
use backstage_runtime::Tags;
use backstage_scene::{Shape, add_shape};
use backstage_undo::{Edit, History, Transaction, commit};
use bevy::prelude::*;
use serde_json::{Map, Value, json};

use crate::{
    jobs::Outcome,
    values::{self, identify, vector},
};

/// The fields of a `Transform` that are given, as `entity.set` takes them.
fn place(
    [position, rotation, scale]: [Option<[f32; 3]>; 3],
) -> Result<Map<String, Value>, ActionError> {
    let mut fields = Map::new();
    if let Some(position) = position {
        fields.insert(
            "translation".into(),
            json!(vector("position", position)?.to_array()),
        );
    }
    if let Some(degrees) = rotation {
        let Vec3 { x, y, z } = vector("rotation", degrees)?.map(f32::to_radians);
        fields.insert(
            "rotation".into(),
            json!(Quat::from_euler(EulerRot::YXZ, y, x, z).to_array()),
        );
    }
    if let Some(scale) = scale {
        fields.insert("scale".into(), json!(vector("scale", scale)?.to_array()));
    }
    Ok(fields)
}

fn set_place(world: &mut World, entity: Entity, fields: Map<String, Value>) -> Outcome {
    let params = json!({ "entity": entity.to_bits(), "component": "Transform", "value": fields });
    world.run_action("entity.set", params)
}

fn bits(world: &World, entity: Option<&EntityName>) -> Result<Option<u64>, ActionError> {
    entity
        .map(|it| Ok(values::entity(world, it)?.to_bits()))
        .transpose()
}

fn made(result: &Value) -> Result<Entity, ActionError> {
    (result["entity"].as_u64().and_then(Entity::try_from_bits))
        .ok_or_else(|| ActionError::failed("no entity was made"))
}

fn shape(primitive: Primitive, size: Vec3) -> Shape {
    let (radius, height) = (size.x / 2.0, size.y);
    match primitive {
        Primitive::Cube => Shape::Cuboid { size },
        Primitive::Sphere => Shape::Sphere { radius },
        Primitive::Cylinder => Shape::Cylinder { radius, height },
        Primitive::Capsule => Shape::Capsule {
            radius,
            length: (height - size.x).max(0.0),
        },
        Primitive::Cone => Shape::Cone { radius, height },
        Primitive::Torus => {
            let minor_radius = (height / 2.0).min(radius / 4.0);
            Shape::Torus {
                minor_radius,
                major_radius: radius - minor_radius,
            }
        }
        Primitive::Plane => Shape::Plane { size: size.xz() },
        Primitive::Rectangle => Shape::Rectangle { size: size.xy() },
        Primitive::Circle => Shape::Circle { radius },
    }
}

/// The edits that give an entity its mesh and its material.
fn clothe(
    world: &mut World,
    entity: RuntimeId,
    params: &SpawnEntity,
) -> Result<Vec<Edit>, ActionError> {
    let Some(primitive) = params.shape else {
        return match params.color.is_some() || params.size.is_some() {
            true => Err(ActionError::failed("`color` and `size` need a `shape`")),
            false => Ok(Vec::new()),
        };
    };
    let is_flat = matches!(primitive, Primitive::Rectangle | Primitive::Circle);
    let size = vector(
        "size",
        params
            .size
            .unwrap_or([if is_flat { 100.0 } else { 1.0 }; 3]),
    )?;
    if size.min_element() < 0.0 {
        return Err(ActionError::failed("`size` cannot be negative"));
    }
    let color = params
        .color
        .as_ref()
        .map(|it| values::color("color", it))
        .transpose()?;
    let color = color.unwrap_or(Color::srgb(0.72, 0.74, 0.78));
    let edits = add_shape(world, shape(primitive, size)).and_then(|mesh| {
        Some(if is_flat {
            let material = world
                .get_resource_mut::<Assets<ColorMaterial>>()?
                .add(color);
            vec![
                Edit::insert(entity, Mesh2d(mesh)),
                Edit::insert(entity, MeshMaterial2d(material)),
            ]
        } else {
            let material = world
                .get_resource_mut::<Assets<StandardMaterial>>()?
                .add(color);
            vec![
                Edit::insert(entity, Mesh3d(mesh)),
                Edit::insert(entity, MeshMaterial3d(material)),
            ]
        })
    });
    edits.ok_or_else(|| ActionError::failed("this game has no plugin that draws that shape"))
}

pub(super) fn build(world: &mut World, mut params: SpawnEntity) -> Outcome {
    let mut components = std::mem::take(&mut params.components);
    let fields = place([params.position, params.rotation, params.scale])?;
    if !fields.is_empty()
        && components
            .insert("Transform".into(), fields.into())
            .is_some()
    {
        return Err(ActionError::failed(
            "give a `Transform`, or `position`, `rotation` and `scale`, not both",
        ));
    }
    let parent = bits(world, params.parent.as_ref())?;
    History::group(world, format!("Create {}", params.name), |world| {
        let spawn = json!({ "name": params.name, "parent": parent, "components": components });
        let entity = made(&world.run_action("entity.spawn", spawn)?)?;
        let id = RuntimeId::of(world, entity);
        let mut edits = clothe(world, id, &params)?;
        edits.extend(
            (!params.tags.is_empty()).then(|| Edit::insert(id, Tags::from_iter(&params.tags))),
        );
        if !edits.is_empty() {
            commit(world, Transaction::new("", edits))?;
        }
        Ok(identify(world, entity))
    })
}

pub(super) fn spawn_model(world: &mut World, params: SpawnModel) -> Outcome {
    let fields = place([params.position, params.rotation, params.scale])?;
    let parent = bits(world, params.parent.as_ref())?;
    let selection = world.resource::<Selection>().clone();
    let label = format!("Create {}", params.name.as_ref().unwrap_or(&params.path));
    History::group(world, label, |world| {
        let entity = made(&world.run_action(
            "asset.place",
            json!({ "path": params.path, "parent": parent }),
        )?)?;
        world.insert_resource(selection);
        set_place(world, entity, fields)?;
        if let Some(name) = params.name {
            world.run_action(
                "entity.rename",
                json!({ "entity": entity.to_bits(), "name": name }),
            )?;
        }
        Ok(identify(world, entity))
    })
}

pub(super) fn set_transform(world: &mut World, params: SetTransform) -> Outcome {
    let entity = values::entity(world, &params.entity)?;
    let Some(now) = world.get::<Transform>(entity) else {
        return Err(ActionError::failed(format!(
            "{} has no `Transform`",
            describe(world, entity)
        )));
    };
    let mut fields = place([params.position, params.rotation, params.scale])?;
    if let Some(target) = params.look_at {
        let above = parent(world, entity)
            .map(|it| world_from_local(world, it))
            .unwrap_or_default();
        let position = above.transform_point(params.position.map_or(now.translation, Vec3::from));
        let rotation = above.rotation().inverse() * values::facing(position, target)?;
        if fields
            .insert("rotation".into(), json!(rotation.to_array()))
            .is_some()
        {
            return Err(ActionError::failed(
                "give `rotation` or `look_at`, not both",
            ));
        }
    }
    if fields.is_empty() {
        return Err(ActionError::failed(
            "give a `position`, a `rotation`, a `scale` or a `look_at`",
        ));
    }
    set_place(world, entity, fields)
}
