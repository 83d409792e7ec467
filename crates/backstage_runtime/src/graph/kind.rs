//! What the nodes of one kind look like.

use bevy::prelude::*;

/// The widget that an input has while it is not linked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PortField {
    /// None.
    #[default]
    None,
    /// One to four numbers.
    Numbers(u8),
    /// A colour.
    Color,
    /// A line of text.
    Text,
    /// An image of the asset folder.
    Image,
}

/// An input or an output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Port {
    /// Files know it by this.
    pub name: String,
    /// The type of what flows through it, which gives its socket a colour. None for a setting, which has no socket.
    pub type_name: Option<&'static str>,
    /// Its widget.
    pub field: PortField,
    /// The numbers that it has until they are set.
    pub default: Vec4,
}

impl Port {
    /// One that can be linked.
    pub fn socket(name: impl Into<String>, type_name: &'static str) -> Self {
        Self {
            type_name: Some(type_name),
            ..Self::setting(name, PortField::None)
        }
    }

    /// One that only has a widget.
    pub fn setting(name: impl Into<String>, field: PortField) -> Self {
        Self {
            name: name.into(),
            type_name: None,
            field,
            default: Vec4::ZERO,
        }
    }

    /// Gives it a widget, and the numbers that this starts with.
    #[must_use]
    pub fn with_field(self, field: PortField, default: Vec4) -> Self {
        Self {
            field,
            default,
            ..self
        }
    }
}

/// A kind of node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodeKind {
    /// Its title. Files know it by this.
    pub name: String,
    /// What the add menu lists it under.
    pub category: String,
    /// What it does, in a sentence.
    pub description: String,
    /// From top to bottom.
    pub inputs: Vec<Port>,
    /// From top to bottom.
    pub outputs: Vec<Port>,
}

impl NodeKind {
    /// One without ports.
    pub fn new(name: impl Into<String>, category: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            category: category.into(),
            description: String::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
        }
    }

    /// Adds an input.
    #[must_use]
    pub fn with_input(mut self, port: Port) -> Self {
        self.inputs.push(port);
        self
    }

    /// Adds an output.
    #[must_use]
    pub fn with_output(mut self, port: Port) -> Self {
        self.outputs.push(port);
        self
    }
}
