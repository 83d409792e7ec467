//! The types of a shader's ports, and which can be linked to which.

use bevy::prelude::*;

use crate::graph::{Port, PortField};

/// What flows through a port.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ShaderType {
    /// An `f32`. It fits any input, as that number in each component.
    #[default]
    Number,
    /// A `vec2<f32>`.
    Vec2,
    /// A `vec3<f32>`. It fits a wider input with 1 as its last component.
    Vec3,
    /// A `vec4<f32>`. It fits a `Vec3` without its last component.
    Vec4,
    /// The same, as linear red, green, blue and alpha.
    Color,
    /// The widest of what is linked to its node's inputs of this type.
    Any,
}

impl ShaderType {
    /// What a [`Port`] calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Vec2 => "vector 2",
            Self::Vec3 => "vector 3",
            Self::Vec4 => "vector 4",
            Self::Color => "colour",
            Self::Any => "number or vector",
        }
    }

    /// The type of a socket, or of the numbers of a setting.
    pub fn of(port: &Port) -> Option<Self> {
        let all = [
            Self::Number,
            Self::Vec2,
            Self::Vec3,
            Self::Vec4,
            Self::Color,
            Self::Any,
        ];
        all.into_iter().find(|it| match port.type_name {
            Some(name) => it.name() == name,
            None => it.field() == port.field,
        })
    }

    pub(super) fn width(self) -> usize {
        match self {
            Self::Number | Self::Any => 1,
            Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Vec4 | Self::Color => 4,
        }
    }

    pub(super) fn field(self) -> PortField {
        match self {
            Self::Color => PortField::Color,
            _ => PortField::Numbers(self.width() as u8),
        }
    }

    /// Itself, or for `Any` what that stands for.
    pub fn or(self, any: Self) -> Self {
        if self == Self::Any { any } else { self }
    }

    /// Whether an output of this type can be linked to an input of that.
    pub fn fits(self, input: Self) -> bool {
        self.convert("", input).is_some()
    }

    /// An expression of this type as one of that.
    pub(super) fn convert(self, expression: &str, to: Self) -> Option<String> {
        match (self.width(), to.width()) {
            (from, to) if from == to => Some(expression.to_owned()),
            (1, to) => Some(format!("vec{to}({expression})")),
            (3, 4) => Some(format!("vec4({expression}, 1.0)")),
            (4, 3) => Some(format!("{expression}.xyz")),
            _ => None,
        }
    }

    pub(super) fn literal(self, value: Vec4) -> String {
        let numbers = value.to_array().map(|it| format!("{it:?}"));
        match self.width() {
            1 => numbers[0].clone(),
            width => format!("vec{width}({})", numbers[..width].join(", ")),
        }
    }
}
