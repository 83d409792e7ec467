//! Parameters of the tools that edit.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::EntityName;

/// A colour in sRGB: `"#ff8800"`, or red, green, blue and perhaps alpha from 0 to 1.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "a colour: \"#ff8800\", or 3 or 4 numbers from 0 to 1"
)]
pub enum Paint {
    /// Hexadecimal.
    Hex(String),
    /// Channels.
    Channels(Vec<f32>),
}

/// A shape, centred on its entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Primitive {
    /// A box.
    Cube,
    /// A ball.
    Sphere,
    /// Along Y.
    Cylinder,
    /// Along Y.
    Capsule,
    /// Along Y.
    Cone,
    /// A ring that lies flat.
    Torus,
    /// A floor.
    Plane,
    /// For a 2D camera.
    Rectangle,
    /// For a 2D camera.
    Circle,
}

/// Of `spawn_entity`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SpawnEntity {
    /// Its name. One that no other entity has can stand for it in later calls.
    pub name: String,
    /// Left out, it goes to the top level of the active scene.
    pub parent: Option<EntityName>,
    /// Its place in its parent, with Y up.
    pub position: Option<[f32; 3]>,
    /// Degrees about X, Y and Z, as the inspector has them: yaw about Y first, then pitch, then roll.
    pub rotation: Option<[f32; 3]>,
    /// Its scale along each axis.
    pub scale: Option<[f32; 3]>,
    /// What it draws. Left out, nothing.
    pub shape: Option<Primitive>,
    /// The shape's full width, height and depth. Left out, 1 each, or 100 in 2D.
    pub size: Option<[f32; 3]>,
    /// The shape's colour.
    pub color: Option<Paint>,
    /// Its tags.
    #[serde(default)]
    pub tags: Vec<String>,
    /// More components, from type name to value, as in `{"PointLight": {"range": 5}}`. Fields that are left out take their default.
    #[serde(default)]
    pub components: Map<String, Value>,
}

/// Of `spawn_model`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SpawnModel {
    /// The file, relative to the asset folder, as in `models/ship.glb` or `ship.glb#Scene1`.
    pub path: String,
    /// Left out, the file's.
    pub name: Option<String>,
    /// Left out, it goes to the top level of the active scene.
    pub parent: Option<EntityName>,
    /// Its place in its parent, with Y up.
    pub position: Option<[f32; 3]>,
    /// Degrees about X, Y and Z, as the inspector has them: yaw about Y first, then pitch, then roll.
    pub rotation: Option<[f32; 3]>,
    /// Its scale along each axis.
    pub scale: Option<[f32; 3]>,
}

/// Of `set_transform`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SetTransform {
    /// The entity.
    pub entity: EntityName,
    /// Its place in its parent, with Y up.
    pub position: Option<[f32; 3]>,
    /// Degrees about X, Y and Z, as the inspector has them: yaw about Y first, then pitch, then roll.
    pub rotation: Option<[f32; 3]>,
    /// Its scale along each axis.
    pub scale: Option<[f32; 3]>,
    /// In place of `rotation`, a point in the world to turn its -Z to.
    pub look_at: Option<[f32; 3]>,
}

/// Of `set_material`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SetMaterial {
    /// An entity with a mesh or a sprite, or a model.
    pub entity: EntityName,
    /// A `*.material.ron` to start from, relative to the asset folder.
    pub path: Option<String>,
    /// Its colour. With an alpha below 1 it is blended.
    pub color: Option<Paint>,
    /// An image, relative to the asset folder.
    pub texture: Option<String>,
    /// From 0 to 1. Only in 3D.
    pub metallic: Option<f32>,
    /// From 0 to 1. Only in 3D.
    pub roughness: Option<f32>,
    /// The colour that it glows in. Only in 3D.
    pub emissive: Option<Paint>,
    /// Whether light has no effect on it. Only in 3D.
    pub unlit: Option<bool>,
}

/// Of `set_component`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SetComponent {
    /// The entity.
    pub entity: EntityName,
    /// The component's short or full type name.
    pub component: String,
    /// A field, such as `translation.x` or `items[2].0`. Left out, the whole.
    #[serde(default)]
    pub path: String,
    /// Any JSON value. Fields that an object leaves out stay. An asset is its path.
    pub value: Value,
}

/// Of `delete_entity`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DeleteEntity {
    /// The entities.
    pub entities: Vec<EntityName>,
}

/// One edit.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Call {
    /// The name of a tool that edits, such as `spawn_entity`, or the id of such an action.
    #[serde(alias = "tool")]
    pub action: String,
    /// Its parameters.
    #[serde(default, alias = "arguments")]
    pub params: Map<String, Value>,
}

/// Of `batch`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Batch {
    /// Up to 2000 edits, in order.
    pub steps: Vec<Call>,
    /// The step's name in the user's history.
    pub label: Option<String>,
}
