//! A shader graph that is being edited, and the edits that turn it into another.

use std::sync::Arc;

use backstage_core::action::ActionError;
use backstage_runtime::shader::ShaderGraph;
use backstage_undo::{AssetFile, Transaction, Value};
use bevy::prelude::*;

pub(crate) type ShaderFile = AssetFile<ShaderGraph>;

pub(crate) fn open(world: &mut World, typed: &str) -> Result<ShaderFile, ActionError> {
    AssetFile::open(world, typed, "shader graph")
}

pub(crate) fn tidied(mut shader: ShaderGraph) -> ShaderGraph {
    shader.graph.tidy();
    shader
}

/// The step that gives it a new value.
pub(crate) fn change(
    world: &World,
    file: &ShaderFile,
    verb: &str,
    new: ShaderGraph,
) -> Transaction {
    let old = file.value(world);
    let fields: [(_, _, Value); 4] = [
        (old.is_lit != new.is_lit, "is_lit", Arc::new(new.is_lit)),
        (old.alpha != new.alpha, "alpha", Arc::new(new.alpha)),
        (
            old.is_double_sided != new.is_double_sided,
            "is_double_sided",
            Arc::new(new.is_double_sided),
        ),
        (old.graph != new.graph, "graph", Arc::new(new.graph)),
    ];
    file.step(verb, fields)
}
