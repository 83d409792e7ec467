//! Puts a prefab, a model or an image into the scene.

use std::{any::TypeId, fs};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt},
    asset_folder::AssetFolder,
    entities::EntityRef,
};
use backstage_scene::{Shape, add_shape};
use backstage_ui::{open_scene, payloads::DraggedAsset, theme};
use backstage_undo::{Edit, Value, spawn_selected};
use backstage_viewport::{SceneView, SceneViewAppExt, Sight, landing_point};
use bevy::{
    asset::RenderAssetUsages,
    image::{CompressedImageFormats, ImageSampler, ImageType},
    prelude::*,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::listing::Kind;

type Components = Vec<(TypeId, Value)>;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PlaceParams {
    /// A prefab, a glTF or an image, relative to the asset folder.
    path: String,
    /// Where in the world it goes. Left out, the origin.
    #[serde(default)]
    position: [f32; 3],
    /// Whether an image becomes a sprite, or a quad in 3D. Left out, a sprite unless the game has a 3D camera.
    sprite: Option<bool>,
    /// Its parent, to which `position` is then relative. Left out, it goes to the top level.
    parent: Option<EntityRef>,
}

fn place(world: &mut World, params: PlaceParams) -> Result<serde_json::Value, ActionError> {
    let folder = world.resource::<AssetFolder>();
    let path = folder.clean(&params.path).map_err(ActionError::failed)?;
    let refuse = |why: String| ActionError::failed(format!("cannot place `{path}`: {why}"));
    let (kind, mut position) = (Kind::of_file(&path), Vec3::from(params.position));
    if !kind.can_be_placed() {
        return Err(refuse(
            "only prefabs, glTF models and images can be placed".into(),
        ));
    }
    if !position.is_finite() {
        return Err(refuse("the position is too large".into()));
    }
    if kind == Kind::Prefab {
        return world.run_action(
            "prefab.place",
            json!({ "path": path, "position": params.position, "parent": params.parent }),
        );
    }
    let parent = params.parent.map(|it| it.find(world)).transpose()?;
    let bytes = fs::read(folder.locate(&path)).map_err(|error| refuse(error.to_string()))?;
    let file = path.rsplit('/').next().unwrap_or_default();
    let (name, extension) = file.rsplit_once('.').unwrap_or_default();

    let mut components = if kind == Kind::Model {
        check_model(&bytes).map_err(refuse)?;
        let scene = GltfAssetLabel::Scene(0).from_asset(path.clone());
        vec![Edit::component(SceneRoot(
            world.resource::<AssetServer>().load(scene),
        ))]
    } else {
        let aspect = image_aspect(&bytes, extension).map_err(refuse)?;
        let image = world.resource::<AssetServer>().load(path.clone());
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
    };
    components.push(Edit::component(Transform::from_translation(position)));
    let entity = spawn_selected(world, name, parent, components)?;
    Ok(json!({ "entity": entity.to_bits() }))
}

/// Bevy reports a broken file only later and only in the log, by when an empty entity is in the scene.
fn check_model(bytes: &[u8]) -> Result<(), String> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let json = if bytes.starts_with(b"glTF") {
        let is_whole = word(8).is_some_and(|length| length <= bytes.len());
        word(12)
            .filter(|_| is_whole)
            .and_then(|length| bytes.get(20..)?.get(..length))
            .ok_or("the file is cut short")?
    } else {
        bytes
    };
    let gltf: serde_json::Value =
        serde_json::from_slice(json).map_err(|error| format!("it is not glTF: {error}"))?;
    gltf["scenes"]
        .get(0)
        .map(drop)
        .ok_or_else(|| "it has no scene".into())
}

/// Its width over its height. Decoding it also shows whether Bevy can.
fn image_aspect(bytes: &[u8], extension: &str) -> Result<f32, String> {
    let (format, formats) = (
        ImageType::Extension(extension),
        CompressedImageFormats::all(),
    );
    let image = Image::from_buffer(
        bytes,
        format,
        formats,
        true,
        ImageSampler::Default,
        RenderAssetUsages::default(),
    );
    let size = image
        .map_err(|error| error.to_string())?
        .size()
        .max(UVec2::ONE)
        .as_vec2();
    Ok(size.x / size.y)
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
    });
    world.run_action_or_notify("asset.place", params);
}

fn receive_drop(
    ui: &mut egui::Ui,
    world: &mut World,
    sight: &Sight,
    view: &egui::Response,
) -> bool {
    let Some(kind) = view
        .dnd_hover_payload::<DraggedAsset>()
        .map(|it| Kind::of_file(&it.0))
    else {
        return false;
    };
    if kind.can_be_placed() || kind == Kind::Scene {
        ui.painter().rect_stroke(
            sight.rect(),
            0,
            (2.0, theme::colors().accent),
            egui::StrokeKind::Inside,
        );
    }
    match view.dnd_release_payload::<DraggedAsset>() {
        Some(dropped) if kind == Kind::Scene => open_scene(world, &dropped.0),
        Some(dropped) => place_in_view(world, &dropped.0, ui.ctx().pointer_latest_pos()),
        None => {}
    }
    true
}

pub(crate) fn plugin(app: &mut App) {
    app.add_scene_tool(receive_drop).add_action(
        Action::new("asset.place", "Place asset", place)
            .description("Adds a prefab, a glTF model or an image to the active scene"),
    );
}
