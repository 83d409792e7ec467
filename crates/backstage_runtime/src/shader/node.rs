//! The kinds of node that a shader can have, each with its WGSL.

use std::borrow::Cow;

use bevy::prelude::*;

use super::{ShaderType, library};
use crate::graph::{NodeKind, Port, PortField};

/// The WGSL of a kind of node.
#[derive(Clone, Debug, Default)]
pub(super) struct Code {
    /// For each input, what stands for it while it is not linked, if that is no number.
    pub fallbacks: Vec<Option<String>>,
    /// For each output.
    pub expressions: Vec<String>,
    pub functions: Vec<Cow<'static, str>>,
    /// Whether a material can set its `Value` or its `Image`, by its `Name`.
    pub is_parameter: bool,
}

/// A kind of node, for [`add_shader_node`](super::ShaderGraphAppExt::add_shader_node).
///
/// Its expressions can read `in.uv`, `in.position`, `in.local_position`, `in.normal`, `in.tangent`,
/// `in.view`, `in.color`, `in.screen` and `in.time`.
#[derive(Clone, Debug)]
pub struct ShaderNode {
    kind: NodeKind,
    code: Code,
}

impl ShaderNode {
    /// One without ports. Files know it by its name, and the add menu lists it under its category.
    pub fn new(name: impl Into<String>, category: impl Into<String>) -> Self {
        Self {
            kind: NodeKind::new(name, category),
            code: default(),
        }
    }

    /// Says what it does, in a sentence.
    #[must_use]
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.kind.description = description.into();
        self
    }

    pub(super) fn port(mut self, port: Port, fallback: Option<String>) -> Self {
        self.kind.inputs.push(port);
        self.code.fallbacks.push(fallback);
        self
    }

    /// Adds an input with a field, which starts with this number in each component.
    #[must_use]
    pub fn input(self, name: &str, ty: ShaderType, default: f32) -> Self {
        let alpha = if ty == ShaderType::Color {
            1.0
        } else {
            default
        };
        let default = Vec3::splat(default).extend(alpha);
        self.port(
            Port::socket(name, ty.name()).with_field(ty.field(), default),
            None,
        )
    }

    /// Adds an input that is an expression, such as `in.uv`, while it is not linked.
    #[must_use]
    pub fn input_or(self, name: &str, ty: ShaderType, expression: impl Into<String>) -> Self {
        self.port(Port::socket(name, ty.name()), Some(expression.into()))
    }

    /// Adds an output. In its expression, `{Name}` stands for an input or an earlier output.
    #[must_use]
    pub fn output(mut self, name: &str, ty: ShaderType, expression: impl Into<String>) -> Self {
        self.kind.outputs.push(Port::socket(name, ty.name()));
        self.code.expressions.push(expression.into());
        self
    }

    /// Adds functions that its expressions call. A text that several kinds share is written once.
    /// It cannot import, or declare bindings.
    #[must_use]
    pub fn functions(mut self, wgsl: impl Into<Cow<'static, str>>) -> Self {
        self.code.functions.push(wgsl.into());
        self
    }

    pub(super) fn parameter(mut self) -> Self {
        self.code.is_parameter = true;
        self.port(Port::setting("Name", PortField::Text), None)
    }
}

/// Every kind of node that shader graphs can have.
#[derive(Resource, Clone, Debug)]
pub struct ShaderNodes {
    kinds: Vec<NodeKind>,
    codes: Vec<Code>,
}

impl Default for ShaderNodes {
    fn default() -> Self {
        let (kinds, codes) = library::all()
            .into_iter()
            .map(|it| (it.kind, it.code))
            .unzip();
        Self { kinds, codes }
    }
}

impl ShaderNodes {
    /// Their names and ports.
    pub fn kinds(&self) -> &[NodeKind] {
        &self.kinds
    }

    pub(super) fn add(&mut self, ShaderNode { kind, code }: ShaderNode) {
        if let Some(known) = self.kinds.iter().position(|it| it.name == kind.name) {
            (self.kinds[known], self.codes[known]) = (kind, code);
        } else {
            self.kinds.push(kind);
            self.codes.push(code);
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<(&NodeKind, &Code)> {
        self.kinds
            .iter()
            .zip(&self.codes)
            .find(|it| it.0.name == name)
    }
}
