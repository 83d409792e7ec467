//! Between reflected values and their text.
//!
//! Bevy's reflection serialisers hand a type that registers serde over to it whole. That would
//! make every field of a `Transform` required, hide handles and entities inside such types, and
//! let a cargo feature change the format. So values are walked here by their reflected structure,
//! and serde is used only for opaque types.

pub(crate) mod decode;
pub(crate) mod defaults;
pub(crate) mod detached;
pub(crate) mod encode;
pub(crate) mod handle;
pub(crate) mod patch;
mod scalar;
mod structure;

use backstage_format::schema;
use bevy::{
    prelude::*,
    reflect::{TypeInfo, TypeRegistry, serde::SerializationData},
};

/// Stands for [`Entity::PLACEHOLDER`].
const NO_ENTITY: &str = "Placeholder";

/// What is wrong at a byte offset of a value's text.
#[derive(Debug)]
pub(crate) struct Fault {
    pub offset: usize,
    pub message: String,
}

fn is_option(info: &TypeInfo) -> bool {
    schema::is_option(info.type_path())
}

fn is_vector(info: &TypeInfo) -> bool {
    schema::is_vector(info.type_path())
}

/// Tells which fields of a type have `#[reflect(skip_serializing)]`.
pub(crate) fn skipped<'r>(
    registry: &'r TypeRegistry,
    info: &TypeInfo,
) -> Option<&'r SerializationData> {
    registry.get_type_data(info.type_id())
}

fn is_hashable(key: &dyn PartialReflect) -> bool {
    key.reflect_hash().is_some() && key.reflect_partial_eq(key).is_some()
}

fn unhashable(key: &dyn PartialReflect) -> String {
    let name = key.reflect_short_type_path();
    format!("a `{name}` cannot be a key in a file; add `#[reflect(Hash, PartialEq)]` to it")
}
