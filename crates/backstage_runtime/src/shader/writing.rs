//! Writes the WGSL of a graph that is sound. Of its file, only numbers reach that text.

use std::{collections::HashMap, fmt::Write};

use bevy::prelude::*;

use super::{
    GraphAlpha, ParameterValue, ShaderGraph, ShaderNodes, ShaderProblem, ShaderType,
    library::OUTPUT, node::Code, validation,
};
use crate::graph::{GraphNode, InputSource, NodeKind, PortField};

/// As in `interface.wgsl`.
pub(super) const MOST_VALUES: usize = 32;
pub(super) const TEXTURES: [char; 4] = ['a', 'b', 'c', 'd'];

const INTERFACE: &str = include_str!("wgsl/interface.wgsl");
const STAGES: &str = include_str!("wgsl/stages.wgsl");

/// Something that a material can set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// The name that its node was given, or else that of its kind.
    pub name: String,
    /// What it has in a material that does not set it.
    pub default: ParameterValue,
    /// Its position among the values, or among the textures.
    pub(super) slot: usize,
}

/// A compiled graph.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Program {
    /// A whole fragment shader for Bevy, which starts with the graph's own code.
    pub wgsl: String,
    /// In the order of their nodes' work.
    pub parameters: Vec<Parameter>,
    pub(super) alpha: GraphAlpha,
    pub(super) is_double_sided: bool,
}

/// Lower case words joined by underscores.
fn identifier(name: &str) -> String {
    let words = name
        .split(|it: char| !it.is_ascii_alphanumeric())
        .filter(|it| !it.is_empty());
    Vec::from_iter(words).join("_").to_ascii_lowercase()
}

/// An expression in a form that stays whole inside another.
fn enclosed(expression: &str) -> String {
    let is_path = expression
        .chars()
        .all(|it| it.is_alphanumeric() || "._".contains(it));
    match is_path {
        true => expression.to_owned(),
        false => format!("({expression})"),
    }
}

#[derive(Default)]
struct Writer<'a> {
    body: String,
    /// The node that each line of the body is from.
    lines: Vec<u32>,
    functions: Vec<&'a str>,
    parameters: Vec<Parameter>,
    outputs: HashMap<(u32, &'a str), (String, ShaderType)>,
}

impl<'a> Writer<'a> {
    fn line(&mut self, node: &GraphNode, text: &str) {
        for line in text.lines() {
            // Writing to a string cannot fail.
            let _ = writeln!(self.body, "    {line}");
            self.lines.push(node.id);
        }
    }

    /// The expression that reads a parameter. Nodes of one name share it.
    fn parameter(&mut self, node: &GraphNode, default: ParameterValue) -> Result<String, String> {
        let name = Some(node.text("Name").trim()).filter(|it| !it.is_empty());
        let name = name.unwrap_or(node.kind.trim_end_matches(" parameter"));
        let is_texture = |it: &ParameterValue| matches!(it, ParameterValue::Texture(_));
        let slot = match self.parameters.iter().find(|it| it.name == name) {
            Some(it) if it.default == default => it.slot,
            Some(_) => {
                return Err(
                    "Another parameter has this name and another value. Give one its own name"
                        .to_owned(),
                );
            }
            None => {
                let alike = self
                    .parameters
                    .iter()
                    .filter(|it| is_texture(&it.default) == is_texture(&default));
                let (name, default, slot) = (name.to_owned(), default.clone(), alike.count());
                self.parameters.push(Parameter {
                    name,
                    default,
                    slot,
                });
                slot
            }
        };
        match (default, TEXTURES.get(slot)) {
            (ParameterValue::Texture(_), Some(it)) => Ok(format!("texture_{it}, sampler_{it}")),
            (ParameterValue::Texture(_), None) => {
                Err(format!("A graph can have {} textures", TEXTURES.len()))
            }
            _ if slot >= MOST_VALUES => Err(format!("A graph can have {MOST_VALUES} parameters")),
            (ParameterValue::Number(_), _) => Ok(format!("parameters.values[{slot}].x")),
            (ParameterValue::Vector(_), _) => Ok(format!("parameters.values[{slot}].xyz")),
            (ParameterValue::Color(_), _) => Ok(format!("parameters.values[{slot}]")),
        }
    }

    fn node(
        &mut self,
        node: &'a GraphNode,
        (kind, code): (&'a NodeKind, &'a Code),
        any: ShaderType,
        is_used: impl Fn(&str) -> bool,
    ) -> Result<(), String> {
        let stem = format!("n{}_{}", node.id, identifier(&kind.name));
        let mut names: Vec<(&str, String)> = Vec::new();
        for (port, fallback) in kind.inputs.iter().zip(&code.fallbacks) {
            let (own, value) = (ShaderType::of(port).unwrap_or_default(), node.value(port));
            let (text, ty) = match (node.link(&port.name), fallback, port.field) {
                (Some(link), ..) => self
                    .outputs
                    .get(&link)
                    .cloned()
                    .ok_or("Its link is broken")?,
                (_, Some(expression), _) => (enclosed(expression), own),
                (.., PortField::Text) => continue,
                (.., PortField::Image) => {
                    let image = match node.input(&port.name) {
                        Some(InputSource::Image(image)) => Some(image.clone()),
                        _ => None,
                    };
                    (self.parameter(node, ParameterValue::Texture(image))?, own)
                }
                _ if code.is_parameter => {
                    (self.parameter(node, ParameterValue::of(own, value))?, own)
                }
                _ => {
                    // Written into its expression, a division by zero would not compile.
                    let name = format!("{stem}_{}", identifier(&port.name));
                    self.line(node, &format!("let {name} = {};", own.literal(value)));
                    (name, own)
                }
            };
            names.push((
                &port.name,
                ty.convert(&text, own.or(any))
                    .ok_or("Its types do not fit")?,
            ));
        }
        if kind.name == OUTPUT {
            let fields = Vec::from_iter(names.iter().map(|it| &it.1[..])).join(", ");
            self.line(node, &format!("return Surface({fields});"));
        }
        for (index, (port, expression)) in kind.outputs.iter().zip(&code.expressions).enumerate() {
            let mark = format!("{{{}}}", port.name);
            if !is_used(&port.name)
                && !code.expressions[index + 1..]
                    .iter()
                    .any(|it| it.contains(&mark))
            {
                continue;
            }
            let name = match kind.outputs.len() {
                1 => stem.clone(),
                _ => format!("{stem}_out_{}", identifier(&port.name)),
            };
            let fill = |text: String, (port, name): &(&str, String)| {
                text.replace(&format!("{{{port}}}"), name)
            };
            let ty = ShaderType::of(port).unwrap_or_default().or(any);
            let wgsl_type = ["f32", "vec2f", "vec3f", "vec4f"][ty.width() - 1];
            let expression = names.iter().fold(expression.clone(), fill);
            self.line(node, &format!("let {name}: {wgsl_type} = {expression};"));
            names.push((&port.name, name.clone()));
            self.outputs.insert((node.id, &port.name), (name, ty));
        }
        for text in &code.functions {
            if !self.functions.contains(&&**text) {
                self.functions.push(text);
            }
        }
        Ok(())
    }
}

impl ShaderGraph {
    /// Its shader, which has been validated, or the first problem that is in the way of that.
    pub fn compile(&self, library: &ShaderNodes) -> Result<Program, ShaderProblem> {
        let analysis = self.analyse(library);
        analysis.obstacle.map_or(Ok(()), Err)?;
        let nodes = Vec::from_iter(analysis.needed.iter().map(|it| &self.graph.nodes[*it]));
        let links = nodes
            .iter()
            .flat_map(|it| it.links())
            .map(|it| (it.1, it.2));
        let (used, mut writer) = (
            std::collections::HashSet::<_>::from_iter(links),
            Writer::default(),
        );
        for node in nodes {
            let known = library.get(&node.kind).zip(analysis.types.get(&node.id));
            let known = known.ok_or("It cannot be worked out".to_owned());
            known
                .and_then(|(kind, any)| {
                    writer.node(node, kind, *any, |it| used.contains(&(node.id, it)))
                })
                .map_err(|why| ShaderProblem::new(Some(node.id), why))?;
        }
        let (least_alpha, is_blended) = match self.alpha {
            GraphAlpha::Opaque => (0.0, false),
            GraphAlpha::Mask => (0.5, false),
            GraphAlpha::Blend | GraphAlpha::Add => (0.05, true),
        };
        let head = "fn surface(in: GraphInput) -> Surface {\n";
        let settings = format!(
            "const IS_LIT = {};\nconst IS_BLENDED = {is_blended};\nconst LEAST_ALPHA: f32 = {least_alpha:?};\n",
            self.is_lit
        );
        let start = format!("{head}{}}}\n", writer.body);
        let own = [
            &[&start[..]],
            &writer.functions[..],
            &[&settings, INTERFACE],
        ]
        .concat()
        .join("\n");
        validation::check(&own).map_err(|(line, why)| {
            let line = line.and_then(|it| it.checked_sub(head.lines().count() + 1));
            let node = line.and_then(|it| writer.lines.get(it).copied());
            ShaderProblem::new(node, format!("Its WGSL is not valid: {why}"))
        })?;
        Ok(Program {
            wgsl: format!("{own}\n{STAGES}"),
            parameters: writer.parameters,
            alpha: self.alpha,
            is_double_sided: self.is_double_sided,
        })
    }
}
