//! Parameters of the tools that look at the game.

use schemars::JsonSchema;
use serde::Deserialize;

use super::EntityName;

/// Which entities. One has to pass every part.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Filter {
    /// Only entities whose name has this text, in any case.
    pub name: Option<String>,
    /// Only those that have all of these components.
    #[serde(default)]
    pub with: Vec<String>,
    /// Only those that have none of these components.
    #[serde(default)]
    pub without: Vec<String>,
    /// Only those with this tag.
    pub tag: Option<String>,
    /// Only this entity and those below it.
    pub under: Option<EntityName>,
    /// Only those without a parent.
    #[serde(default)]
    pub top_level: bool,
    /// Only those within the view of `game`, `scene` or a camera entity, also behind others.
    pub seen_by: Option<EntityName>,
}

/// Of `list_entities`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ListEntities {
    /// Left out, all entities.
    pub filter: Option<Filter>,
    /// How many to skip: the `next_offset` of the page before.
    pub offset: Option<usize>,
    /// The length of a page, up to 1000. Left out, 100.
    pub limit: Option<usize>,
}

/// Of `get_world_state`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WorldState {
    /// Just these entities. An empty list leaves only resources and states.
    pub entities: Option<Vec<EntityName>>,
    /// Left out, all entities.
    pub filter: Option<Filter>,
    /// Just these components. Left out, all but those that the engine computes.
    pub components: Option<Vec<String>>,
    /// Just these resources. Left out, the game's own.
    pub resources: Option<Vec<String>>,
    /// How many entities to skip: the `next_offset` of the page before.
    pub offset: Option<usize>,
    /// How many entities at most, up to 1000. Left out, 20.
    pub limit: Option<usize>,
}

/// Of `get_schema`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Schema {
    /// The short or full name of a component, a resource or any other reflected type.
    #[serde(rename = "type")]
    pub name: Option<String>,
    /// Without `type`, lists only the names that have this text.
    pub search: Option<String>,
}

/// How grave a line of the log is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Only errors.
    Error,
    /// Warnings and errors.
    Warn,
    /// Also information.
    Info,
    /// Also debugging.
    Debug,
    /// Everything.
    Trace,
}

/// Of `get_logs`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Logs {
    /// The least grave level to list. Left out, all.
    pub level: Option<Level>,
    /// Words that a line must have. A word after `-` must be absent.
    pub text: Option<String>,
    /// Parts of module names, of which a line must have one.
    pub target: Option<String>,
    /// Only newer lines: the `latest` of an earlier answer.
    pub after: Option<u64>,
    /// How many of the latest lines, up to 1000. Left out, 50.
    pub limit: Option<usize>,
}

/// Of `get_profile`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Profile {
    /// How many frames to time. Left out, 30.
    pub frames: Option<u32>,
    /// How many systems to list. Left out, 20.
    pub limit: Option<usize>,
}

/// Of `list_actions`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ListActions {
    /// Words that the id or the description must have. With it, the answer has the schemas of the parameters too.
    pub search: Option<String>,
}

/// What a picture shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum View {
    /// What the game's cameras draw.
    Game,
    /// The editor's Scene view.
    Scene,
    /// The editor's whole window.
    Editor,
}

/// What gets a colour of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Segment {
    /// Each entity. A model or a prefab instance is one.
    Entities,
    /// Each tag. An entity counts under its first one, or else that of its nearest tagged ancestor.
    Tags,
}

/// Where a virtual camera is.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Pose {
    /// Its place in the world.
    pub position: [f32; 3],
    /// The point that it looks at, with Y up. Left out, it looks along -Z, as in 2D.
    pub look_at: Option<[f32; 3]>,
    /// Its vertical field of view, in degrees. Left out, 45.
    pub fov: Option<f32>,
    /// In place of perspective, how many world units it shows from top to bottom. In a 2D game, left out, one for each pixel.
    pub height: Option<f32>,
}

/// Of `capture_screenshot`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Screenshot {
    /// Left out, the game.
    pub view: Option<View>,
    /// In place of `view`, up to 8 poses of a virtual camera.
    #[serde(default)]
    pub poses: Vec<Pose>,
    /// Paints flat colours in place of the picture. It needs no GPU.
    pub segment: Option<Segment>,
    /// With `segment: "tags"`, the only tags that count.
    pub tags: Option<Vec<String>>,
    /// The most width and height in pixels, from 16 to 2048. Left out, 1280 by 800.
    pub size: Option<[u32; 2]>,
}
