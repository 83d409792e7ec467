//! What a game's types look like, for tools that do not link the game.
//!
//! Types are named by their full names, as Bevy's reflection spells them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The types that a game's files can hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Schema {
    /// How each component is stored.
    pub components: BTreeMap<String, Storage>,
    /// How each resource is stored.
    pub resources: BTreeMap<String, Storage>,
    /// The assets that can be embedded, each with the extension of a file of its own, if it has one.
    pub assets: BTreeMap<String, Option<String>>,
    /// The component or resource that each former short name stands for.
    pub renamed: BTreeMap<String, String>,
    /// All of those, and all that they are made of.
    pub types: BTreeMap<String, Type>,
}

/// How a component or a resource is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Storage {
    /// As itself.
    Plain,
    /// As the description that an adapter gives, which is of this type.
    Adapted(String),
    /// Not at all, as it is computed.
    Derived,
}

/// One reflected type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Type {
    /// What it is made of.
    #[serde(flatten)]
    pub shape: Shape,
    /// Whether it reflects `Default`.
    #[serde(default, skip_serializing_if = "is_false")]
    pub has_default: bool,
}

/// What a type is made of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// Named fields, or none.
    Struct(Vec<Field>),
    /// Numbered fields.
    TupleStruct(Vec<Field>),
    /// Numbered fields, and no name.
    Tuple(Vec<Field>),
    /// Variants, each with its fields.
    Enum(Vec<(String, Vec<Field>)>),
    /// Items of one type, in a list or a set.
    List(String),
    /// So many items of one type.
    Array(String, usize),
    /// Keys and values.
    Map(String, String),
    /// A handle to this type of asset.
    Handle(String),
    /// A type that reflection cannot look into, and whether a file can hold it.
    Opaque(bool),
}

/// One field of a struct or a variant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    /// Its name, or its number.
    pub name: String,
    /// Its type.
    #[serde(rename = "type")]
    pub ty: String,
    /// The names that it once had.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former_names: Vec<String>,
    /// Whether it is `#[reflect(skip_serializing)]`.
    #[serde(skip_serializing_if = "is_false")]
    pub is_skipped: bool,
    /// Whether what a file gives for it is passed over.
    #[serde(skip_serializing_if = "is_false")]
    pub is_runtime_only: bool,
    /// Whether the engine works it out, so that any value will do.
    #[serde(skip_serializing_if = "is_false")]
    pub is_computed: bool,
}

impl Field {
    /// Whether it has a number in place of a name.
    pub fn is_numbered(&self) -> bool {
        self.name.starts_with(|it: char| it.is_ascii_digit())
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// Whether a type is one of glam's vectors or quaternions, which are written as `(1.0, 2.0, 3.0)`.
pub fn is_vector(path: &str) -> bool {
    path.starts_with("glam::") && (path.contains("Vec") || path.contains("Quat"))
}

/// Whether a type is an `Option`.
pub fn is_option(path: &str) -> bool {
    path.starts_with("core::option::Option<")
}
