//! Puts a prefab, a model, an image, a sprite sheet or a sound into the scene.

use std::any::TypeId;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Effect},
    asset_folder::{AssetFolder, split_label},
    entities::EntityRef,
    loaders::name_loader,
};
use backstage_scene::{Shape, add_shape};
use backstage_ui::{AssetKinds, ImageFile};
use backstage_undo::{Edit, Value, spawn_selected};
use backstage_viewport::{SceneView, landing_point};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    kinds::{self, file_of, label_of, split_path},
    parts, previews,
};

type Components = Vec<(TypeId, Value)>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PlaceParams {
    /// A prefab, an image, a sprite sheet, a sound, a glTF, or a scene or a mesh of one such as `ship.glb#Mesh0/Primitive0`.
    path: String,
    /// Its parent. Left out, it goes to the top level of the active scene.
    parent: Option<EntityRef>,
    /// Where it goes in its parent, or without one in the world. Left out, the origin.
    #[serde(default)]
    position: [f32; 3],
    /// Whether an image becomes a sprite, or a quad in 3D. Left out, a sprite unless the game has a 3D camera.
    sprite: Option<bool>,
    /// Whether a prefab is raised until its meshes are nowhere lower than `position`.
    #[serde(default)]
    resting: bool,
}

/// Whether an entity can be made of a file or of a part of one.
pub(crate) fn can_be_placed(world: &World, path: &str) -> bool {
    match (label_of(world, path), split_label(path).1) {
        (kinds::PREFAB | kinds::MODEL | kinds::IMAGE | kinds::SOUND, None) => true,
        (kinds::MODEL, Some(label)) => label.starts_with("Scene") || label.starts_with("Mesh"),
        _ => world
            .resource::<AssetKinds>()
            .of(path)
            .is_some_and(|it| it.placer().is_some()),
    }
}

fn place(world: &mut World, params: PlaceParams) -> Result<serde_json::Value, ActionError> {
    let folder = world.resource::<AssetFolder>();
    let path = folder
        .clean(file_of(&params.path))
        .map_err(ActionError::failed)?;
    let refuse = |why: String| ActionError::failed(format!("cannot place `{path}`: {why}"));
    let (file, mut position) = (folder.locate(&path), Vec3::from(params.position));
    if !can_be_placed(world, &params.path) {
        return Err(refuse(
            "only prefabs, images, sprite sheets, sounds, particle systems, glTF models, and their scenes and meshes can be placed".into(),
        ));
    }
    if !position.is_finite() {
        return Err(refuse("the position is too large".into()));
    }
    let parent = params.parent.map(|it| it.find(world)).transpose()?;
    let mut name = world
        .resource::<AssetKinds>()
        .split(split_path(&path).1)
        .0
        .to_owned();
    let server = world.resource::<AssetServer>().clone();
    let placer = world
        .resource::<AssetKinds>()
        .of(&path)
        .and_then(|it| it.placer());
    let mut components = match label_of(world, &path) {
        _ if let Some(placer) = placer => {
            vec![placer(world, &path).map_err(|it| refuse(it.to_string()))?]
        }
        kinds::PREFAB => {
            let params = json!({ "path": path, "parent": parent.map(Entity::to_bits), "position": params.position, "resting": params.resting });
            return world.run_action("prefab.place", params);
        }
        kinds::MODEL => {
            let json = parts::read_json(&file).map_err(refuse)?;
            let usual = format!("Scene{}", json["scene"].as_u64().unwrap_or(0));
            let label = split_label(&params.path).1.unwrap_or(&usual);
            let part = parts::parts_of(&json)
                .into_iter()
                .find(|it| it.label == label);
            let part = part.ok_or_else(|| refuse(format!("it has no `{label}`")))?;
            name_loader(world, &path).map_err(|it| refuse(it.to_string()))?;
            if parts::needs_its_scene(&json, label) {
                return Err(refuse("that mesh has a skin or morph targets, and is drawn only with the rest of its scene".into()));
            } else if label.starts_with("Scene") {
                vec![Edit::component(SceneRoot(
                    server.load(format!("{path}#{label}")),
                ))]
            } else {
                let material = match parts::material_of(&json, label) {
                    Some(index) => server.load(format!("{path}#Material{index}")),
                    // Bevy makes its own default only inside a scene, where no path reaches it.
                    None => server.add(StandardMaterial::default()),
                };
                name = part.name;
                vec![
                    Edit::component(Mesh3d(server.load(format!("{path}#{label}")))),
                    Edit::component(MeshMaterial3d::<StandardMaterial>(material)),
                ]
            }
        }
        kinds::SOUND => vec![previews::sound::player(world, &path).map_err(refuse)?],
        _ => {
            let size = ImageFile::read(&file)
                .and_then(|it| it.check_plain().and_then(|()| it.size()))
                .map_err(refuse)?
                .max(UVec2::ONE)
                .as_vec2();
            let (aspect, image) = (size.x / size.y, server.load(path.clone()));
            if params
                .sprite
                .unwrap_or_else(|| world.query::<&Camera3d>().iter(world).next().is_none())
            {
                vec![Edit::component(Sprite::from_image(image))]
            } else {
                position.y += 0.5;
                quad(world, image, aspect)
                    .ok_or_else(|| refuse("this game draws no 3D meshes".into()))?
            }
        }
    };
    components.push(Edit::component(Transform::from_translation(position)));
    let entity = spawn_selected(world, &name, parent, components)?;
    Ok(json!({ "entity": entity.to_bits() }))
}

fn quad(world: &mut World, image: Handle<Image>, aspect: f32) -> Option<Components> {
    let material = world
        .get_resource_mut::<Assets<StandardMaterial>>()?
        .add(StandardMaterial {
            base_color_texture: Some(image),
            alpha_mode: AlphaMode::Mask(0.5),
            unlit: true,
            ..default()
        });
    let size = Vec2::new(aspect, 1.0);
    let mesh = add_shape(world, Shape::Rectangle { size })?;
    Some(vec![
        Edit::component(Mesh3d(mesh)),
        Edit::component(MeshMaterial3d(material)),
    ])
}

/// Places a file where `pointer` is in the Scene view, or else in the middle of it.
pub(crate) fn place_in_view(world: &mut World, path: &str, pointer: Option<egui::Pos2>) {
    let sight = world.get_resource::<SceneView>().and_then(SceneView::sight);
    let position = sight.map(|it| landing_point(world, &it, pointer.unwrap_or(it.rect().center())));
    let params = json!({
        "path": path,
        "position": position.unwrap_or_default().to_array(),
        "sprite": sight.map(|it| it.is_2d()),
        "resting": sight.is_some_and(|it| !it.is_2d()),
    });
    world.run_action_or_notify("asset.place", params);
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PartsParams {
    /// A glTF.
    path: String,
}

fn list_parts(world: &mut World, params: PartsParams) -> Result<serde_json::Value, ActionError> {
    let folder = world.resource::<AssetFolder>();
    let path = folder.clean(&params.path).map_err(ActionError::failed)?;
    let json = parts::read_json(&folder.locate(&path))
        .map_err(|why| ActionError::failed(format!("cannot read `{path}`: {why}")))?;
    let parts = parts::parts_of(&json).into_iter();
    let parts = parts.map(|it| json!({ "label": it.label, "name": it.name, "kind": it.kind }));
    Ok(json!({ "parts": Vec::from_iter(parts) }))
}

pub(crate) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("asset.parts", "List the parts of a model", list_parts)
            .effect(Effect::Reads)
            .description("Returns the `label`, `name` and `kind` of each scene, mesh, material, texture and clip of a glTF")
            .for_programs(),
    )
    .add_action(
        Action::new("asset.place", "Place asset", place)
            .effect(Effect::Edits)
            .description(
            "Adds a prefab, an image, a sprite sheet, a sound, a glTF model or a part of one to the active scene",
        ),
    );
}
