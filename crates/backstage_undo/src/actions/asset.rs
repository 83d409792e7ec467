//! Setting the fields of assets, and the materials of meshes.

use std::any::TypeId;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, Effect},
    asset_folder::{AssetFolder, split_label},
    entities::{EntityRef, describe, tree},
    ids::RuntimeId,
    loaders::{keep_settings, name_loader},
    notices::Notices,
    selection::{Selection, Targets},
};
use backstage_format::files::{MATERIAL_EXTENSION, has_extension};
use backstage_scene::{
    ComponentType, asset_file_text, copy_asset, get_asset, open_asset_file,
    reflection::{as_handle, load_handle, typed_handle},
};
use bevy::{prelude::*, reflect::TypeInfo};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{json, step_label};
use crate::{Documents, Edit, Transaction, commit, documents::files, values};

/// The component that gives an entity's mesh its material, in 2D or 3D and of any type, and that material.
pub fn material_of(world: &World, entity: Entity) -> Option<(ComponentType, UntypedHandle)> {
    let components = world.inspect_entity(entity).ok()?;
    components
        .filter(|it| it.name().contains("::MeshMaterial"))
        .find_map(|info| {
            let kind = ComponentType::by_id(world, info.type_id()?)?;
            let handle = as_handle(kind.get(world, entity)?.reflect_path("0").ok()?)?;
            Some((kind, handle))
        })
}

fn required_material(
    world: &World,
    entity: Entity,
) -> Result<(ComponentType, UntypedHandle), ActionError> {
    material_of(world, entity).ok_or_else(|| {
        ActionError::failed(format!(
            "{} has no reflected material",
            describe(world, entity)
        ))
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SetParams {
    /// A file that holds one asset, such as a `*.material.ron`.
    asset: Option<String>,
    /// In place of `asset`, an entity whose material is meant.
    entity: Option<EntityRef>,
    /// A reflection path. Empty for the whole.
    #[serde(default)]
    path: String,
    /// The value, as for `entity.set`.
    value: Value,
}

fn set(world: &mut World, params: SetParams) -> Result<(), ActionError> {
    let (asset, name) = match (params.asset, params.entity) {
        (Some(typed), None) => {
            let path = world
                .resource::<AssetFolder>()
                .clean(&typed)
                .map_err(ActionError::failed)?;
            (
                open_asset_file(world, &path).map_err(ActionError::failed)?,
                path,
            )
        }
        (None, Some(entity)) => {
            let entity = entity.find(world)?;
            (
                required_material(world, entity)?.1,
                format!("the material of {}", describe(world, entity)),
            )
        }
        _ => return Err(ActionError::failed("give either `asset` or `entity`")),
    };
    let current = get_asset(world, asset.id())
        .ok_or_else(|| ActionError::failed(format!("{name} is not loaded")))?;
    let fields = json::fields(world, &*current, &params.path, &params.value)?.into_iter();
    let edits = fields.map(|(path, value)| Edit::SetAsset {
        asset: asset.clone(),
        path,
        value: value.into(),
    });
    Ok(commit(
        world,
        Transaction::new(format!("Edit {name}"), edits),
    )?)
}

fn handle_type(world: &World, kind: &ComponentType) -> Option<&'static TypeInfo> {
    let info = world
        .resource::<AppTypeRegistry>()
        .read()
        .get_type_info(kind.type_id())?;
    info.as_tuple_struct().ok()?.field_at(0)?.type_info()
}

/// The edits that give an entity's mesh a material, in place of one of any type.
fn assignment(
    world: &mut World,
    entity: Entity,
    material: &UntypedHandle,
) -> Result<Vec<Edit>, ActionError> {
    let types = world.resource::<AppTypeRegistry>().clone();
    let name = types
        .read()
        .get_type_info(material.type_id())
        .map_or("", |it| it.type_path_table().short_path());
    let space = if world.get::<Mesh2d>(entity).is_some() {
        "2d"
    } else {
        "3d"
    };
    let unfit = || {
        ActionError::failed(format!(
            "a `{name}` cannot draw {}, which is a {} mesh",
            describe(world, entity),
            space.to_uppercase()
        ))
    };
    let kind = ComponentType::by_name(world, &format!("MeshMaterial{space}<{name}>"))
        .map_err(|_| unfit())?;
    let handle = handle_type(world, &kind).and_then(|it| typed_handle(world, it, material.clone()));
    let (mut value, handle) = kind.default_value(world).zip(handle).ok_or_else(unfit)?;
    values::set_field(&mut *value, "0", &*handle, &types.read())?;
    let old = material_of(world, entity).map(|(it, _)| it.type_id());
    let (entity, component) = (RuntimeId::of(world, entity), kind.type_id());
    let removal = old
        .filter(|it| *it != component)
        .map(|component| Edit::Remove { entity, component });
    Ok(removal
        .into_iter()
        .chain([Edit::Insert {
            entity,
            component,
            value: value.into(),
        }])
        .collect())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AssignParams {
    /// A `*.material.ron`, or the material of a glTF such as `ship.glb#Material0`.
    path: String,
    /// The entities. One without a mesh stands for the meshes below it. Left out, the selection.
    entities: Option<Vec<EntityRef>>,
}

fn assign(
    world: &mut World,
    AssignParams { path, entities }: AssignParams,
) -> Result<(), ActionError> {
    let has_mesh = |it: &Entity| {
        [TypeId::of::<Mesh3d>(), TypeId::of::<Mesh2d>()]
            .iter()
            .any(|mesh| world.entity(*it).contains_type_id(*mesh))
    };
    let named = Targets::from(entities).find(world)?.into_iter();
    let meshes = Vec::from_iter(
        named
            .flat_map(|it| {
                if has_mesh(&it) {
                    vec![it]
                } else {
                    tree(world, it)
                }
            })
            .filter(has_mesh),
    );
    if meshes.is_empty() {
        return Err(ActionError::failed(
            "a material needs an entity with a mesh",
        ));
    }
    let (file, label) = split_label(&path);
    let label = label.unwrap_or_default();
    let file = world
        .resource::<AssetFolder>()
        .clean(file)
        .map_err(ActionError::failed)?;
    let material = match label {
        "" => open_asset_file(world, &file).map_err(ActionError::failed)?,
        _ if !label.starts_with("Material")
            || !world.resource::<AssetFolder>().locate(&file).is_file() =>
        {
            return Err(ActionError::failed(format!("`{path}` is no material")));
        }
        _ => {
            name_loader(world, &file).map_err(ActionError::failed)?;
            let info = <Handle<StandardMaterial> as bevy::reflect::Typed>::type_info();
            let loaded = load_handle(world, info, &format!("{file}#{label}"))
                .map_err(ActionError::failed)?;
            as_handle(&*loaded)
                .ok_or_else(|| ActionError::failed(format!("`{path}` is no material")))?
        }
    };
    let edits = meshes
        .iter()
        .map(|it| assignment(world, *it, &material))
        .collect::<Result<Vec<_>, _>>()?;
    let label = step_label(world, "Set the material of", &meshes);
    Ok(commit(
        world,
        Transaction::new(label, edits.into_iter().flatten()),
    )?)
}

/// A glTF loads its normal maps as data, and its textures with its own samplers. A copy of its
/// material has only their paths.
fn keep_texture_settings(world: &mut World, material: &UntypedHandle) -> Result<(), ActionError> {
    let mut textures = Vec::new();
    if let Some(value) = get_asset(world, material.id()) {
        values::visit_leaves(value.as_partial_reflect(), &mut |leaf| {
            textures.extend(leaf.try_downcast_ref().cloned().map(UntypedHandle::Strong));
        });
    }
    for texture in textures {
        let path = texture.path().map(ToString::to_string).unwrap_or_default();
        let is_new = keep_settings(world, &texture)
            .map_err(|why| ActionError::failed(format!("cannot write `{path}.meta`: {why}")))?;
        if is_new {
            world.resource_mut::<Notices>().info(format!(
                "Wrote `{path}.meta`, so that the copy loads that texture as it is now"
            ));
        }
    }
    Ok(())
}

fn make_unique(world: &mut World, targets: Targets) -> Result<(), ActionError> {
    let (entities, mut edits) = (targets.find(world)?, Vec::new());
    for entity in &entities {
        let (_, shared) = required_material(world, *entity)?;
        let copy = copy_asset(world, shared.id())
            .ok_or_else(|| ActionError::failed("the material has not loaded"))?;
        keep_texture_settings(world, &shared)?;
        edits.extend(assignment(world, *entity, &copy)?);
    }
    let label = step_label(world, "Copy the material of", &entities);
    Ok(commit(world, Transaction::new(label, edits))?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SaveParams {
    /// The new `*.material.ron`.
    path: String,
    /// The entities that get it. The material is that of the last. Left out, the selection.
    entities: Option<Vec<EntityRef>>,
}

fn save_as(
    world: &mut World,
    SaveParams { path, entities }: SaveParams,
) -> Result<(), ActionError> {
    let last = Targets::from(entities.clone()).find(world)?.pop();
    let (_, material) = required_material(
        world,
        last.ok_or_else(|| ActionError::failed("no entity is given"))?,
    )?;
    let path = world
        .resource::<AssetFolder>()
        .clean(&path)
        .map_err(ActionError::failed)?;
    if !has_extension(&path, MATERIAL_EXTENSION) {
        return Err(ActionError::failed(format!(
            "`{path}` is not a material: the name must end in `.material.ron`"
        )));
    }
    let value = get_asset(world, material.id())
        .ok_or_else(|| ActionError::failed("the material has not loaded"))?;
    Documents::free_path(world, &path).map_err(ActionError::failed)?;
    keep_texture_settings(world, &material)?;
    create_asset_file(world, &path, &*value)?;
    assign(world, AssignParams { path, entities })
}

/// Writes a new file that consists of an asset, at a clean path that is free.
pub fn create_asset_file(
    world: &mut World,
    path: &str,
    asset: &dyn Reflect,
) -> Result<(), ActionError> {
    let text = asset_file_text(world, asset)
        .map_err(|why| ActionError::failed(format!("`{path}` cannot be saved: {why}")))?;
    backstage_scene::AssetFileType::of(world, &text).map_err(ActionError::failed)?;
    files::create(world, path, &text)
}

fn has_material(world: &World) -> Availability {
    Selection::primary(world)
        .and_then(|it| material_of(world, it))
        .map(drop)
        .ok_or("select an entity with a material")
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("asset.set", "Set a field of an asset", set)
            .effect(Effect::Edits)
            .description(
            "Sets a field of a material or another reflected asset, and of the file that holds it",
        ),
    )
    .add_action(
        Action::new("material.assign", "Assign material", assign)
            .effect(Effect::Edits)
            .description("Gives meshes the material of a file"),
    )
    .add_action(
        Action::new("material.make_unique", "Make material unique", make_unique)
            .effect(Effect::Edits)
            .description("Gives each entity a copy of its material, which its scene then holds")
            .menu("Assets", 400)
            .offered_if(has_material),
    )
    .add_action(
        Action::new("material.save_as", "Save material as…", save_as)
            .description("Writes an entity's material to a new file, and has the entity use that")
            .menu("Assets", 401)
            .offered_if(has_material),
    );
}
