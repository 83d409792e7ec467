//! Shader graphs, the WGSL that they compile to, and the material that draws with it.

mod analysis;
mod library;
mod material;
mod node;
mod programs;
#[cfg(test)]
mod tests;
mod types;
mod validation;
mod writing;

pub use backstage_format::files::SHADER_EXTENSION;
use backstage_scene::SceneFileAppExt;
use bevy::prelude::*;

pub use analysis::{Analysis, ShaderProblem};
pub use material::{GraphMaterial, ParameterValue};
pub use node::{ShaderNode, ShaderNodes};
pub use programs::ShaderPrograms;
pub use types::ShaderType;
pub use writing::{Parameter, Program};

use crate::{MATERIAL_EXTENSION, attributes::HideInInspector, graph::NodeGraph};

/// What a surface's alpha does.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub enum GraphAlpha {
    /// Nothing.
    #[default]
    Opaque,
    /// Below a half there is a hole, also in the shadow.
    Mask,
    /// It lets through what is behind.
    Blend,
    /// It scales the light that the surface adds to what is behind.
    Add,
}

/// A `*.shader.ron`. A [`GraphMaterial`] draws with it.
#[derive(Asset, Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub struct ShaderGraph {
    /// Unlit, it shows its colour and its emission as they are.
    pub is_lit: bool,
    /// What its alpha does.
    pub alpha: GraphAlpha,
    /// Whether the backs of faces are drawn too.
    pub is_double_sided: bool,
    /// Its nodes, of which one is the `Output`.
    #[reflect(@HideInInspector)]
    pub graph: NodeGraph,
}

impl Default for ShaderGraph {
    fn default() -> Self {
        let mut graph = NodeGraph::default();
        graph.add(library::OUTPUT, Vec2::ZERO);
        Self {
            is_lit: true,
            alpha: GraphAlpha::Opaque,
            is_double_sided: false,
            graph,
        }
    }
}

/// Adds to the nodes that shader graphs can have.
pub trait ShaderGraphAppExt {
    /// Adds a kind of node, or replaces the one of that name. A shipped game calls it too.
    ///
    /// ```
    /// use backstage_runtime::{prelude::*, shader::*};
    /// use bevy::prelude::*;
    ///
    /// App::new().add_shader_node(
    ///     ShaderNode::new("Posterize", "Game")
    ///         .input("In", ShaderType::Any, 0.0)
    ///         .input("Steps", ShaderType::Number, 4.0)
    ///         .output("Out", ShaderType::Any, "floor({In} * {Steps}) / {Steps}"),
    /// );
    /// ```
    fn add_shader_node(&mut self, node: ShaderNode) -> &mut Self;
}

impl ShaderGraphAppExt for App {
    fn add_shader_node(&mut self, node: ShaderNode) -> &mut Self {
        self.world_mut()
            .get_resource_or_init::<ShaderNodes>()
            .add(node);
        self
    }
}

pub(crate) struct ShaderGraphPlugin;

impl Plugin for ShaderGraphPlugin {
    fn build(&self, app: &mut App) {
        let world = app.world();
        if world.contains_resource::<Assets<ShaderGraph>>()
            || !world.contains_resource::<Assets<StandardMaterial>>()
        {
            return;
        }
        app.init_resource::<ShaderNodes>()
            .register_asset_file::<ShaderGraph>(SHADER_EXTENSION)
            .add_plugins((MaterialPlugin::<GraphMaterial>::default(), programs::plugin))
            .register_asset_file::<GraphMaterial>(MATERIAL_EXTENSION);
    }

    fn is_unique(&self) -> bool {
        false
    }
}
