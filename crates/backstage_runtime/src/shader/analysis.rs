//! Finds the type of each node, and what is wrong with a graph.

use std::{collections::HashMap, fmt};

use super::{ShaderGraph, ShaderNodes, ShaderType, library::OUTPUT};
use crate::graph::{GraphNode, InputSource, NodeKind};

/// Drivers take seconds over more, and some give up.
const MOST_NODES: usize = 1000;

/// Something that is wrong with a graph.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShaderProblem {
    /// The id of the node that it is in, if it is in one.
    pub node: Option<u32>,
    /// What it is.
    pub message: String,
}

impl ShaderProblem {
    pub(super) fn new(node: Option<u32>, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { node, message }
    }
}

impl fmt::Display for ShaderProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.node {
            Some(node) => write!(f, "node {node}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for ShaderProblem {}

/// What can be told of a graph without writing its WGSL.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Analysis {
    /// What [`ShaderType::Any`] stands for in each node that is sound, by its id.
    pub types: HashMap<u32, ShaderType>,
    /// Also those of nodes that the output does not need, which do no harm.
    pub problems: Vec<ShaderProblem>,
    /// The positions of the nodes that the output needs, in the order of their work.
    pub(super) needed: Vec<usize>,
    /// The first of the problems that are in the output's way.
    pub(super) obstacle: Option<ShaderProblem>,
}

/// The type of a node, unless it depends on one that is not sound. `source` gives that of a link.
fn check(
    node: &GraphNode,
    kind: &NodeKind,
    source: impl Fn(u32, &str) -> Result<Option<ShaderType>, String>,
) -> Result<Option<ShaderType>, String> {
    let mut linked = Vec::new();
    for input in &node.inputs {
        let name = &input.port;
        let port = kind.inputs.iter().find(|it| it.name == *name);
        let port = port.ok_or_else(|| format!("It has no input {name}"))?;
        match (
            &input.source,
            ShaderType::of(port).filter(|_| port.type_name.is_some()),
        ) {
            (InputSource::Value(value), _) if !value.is_finite() => {
                return Err(format!("{name} is not a finite number"));
            }
            (InputSource::Link { .. }, None) => return Err(format!("{name} cannot be linked")),
            (InputSource::Link { node, port }, Some(wanted)) => match source(*node, port)? {
                Some(given) => linked.push((name, given, wanted)),
                None => return Ok(None),
            },
            _ => {}
        }
    }
    let any = linked
        .iter()
        .filter(|it| it.2 == ShaderType::Any)
        .map(|it| it.1)
        .max();
    let any = any.unwrap_or_default();
    match linked
        .iter()
        .find(|(_, given, wanted)| !given.fits(wanted.or(any)))
    {
        Some((name, given, wanted)) => {
            let (given, wanted) = (given.name(), wanted.or(any).name());
            Err(format!(
                "{name} takes a {wanted}, not a {given}. Split or Combine makes one"
            ))
        }
        None => Ok(Some(any)),
    }
}

impl ShaderGraph {
    /// Checks its nodes and their links.
    pub fn analyse(&self, library: &ShaderNodes) -> Analysis {
        let (nodes, order, positions) = (
            &self.graph.nodes,
            self.graph.order(),
            self.graph.positions(),
        );
        let (mut types, mut problems) = (HashMap::new(), Vec::new());
        let mut report =
            |node: &GraphNode, why: &str| problems.push(ShaderProblem::new(Some(node.id), why));
        order
            .cyclic
            .iter()
            .for_each(|it| report(&nodes[*it], "It is linked to itself, in a cycle"));
        for node in order.sorted.iter().map(|it| &nodes[*it]) {
            let source = |id: u32, output: &str| {
                let from = positions
                    .get(&id)
                    .ok_or("It is linked to a node that is gone")?;
                let (Some((kind, _)), Some(any)) =
                    (library.get(&nodes[*from].kind), types.get(&id))
                else {
                    return Ok(None);
                };
                let port = kind.outputs.iter().find(|it| it.name == output);
                let port = port.ok_or_else(|| format!("{} has no output {output}", kind.name))?;
                Ok(ShaderType::of(port).map(|it| it.or(*any)))
            };
            let kind = library
                .get(&node.kind)
                .ok_or("The game has no such kind of node".to_owned());
            match kind.and_then(|(kind, _)| check(node, kind, source)) {
                Ok(any) => types.extend(any.map(|it| (node.id, it))),
                Err(why) => report(node, &why),
            }
        }
        let mut outputs = (0..nodes.len()).filter(|it| nodes[*it].kind == OUTPUT);
        let mut waiting = Vec::from_iter(outputs.next());
        outputs.for_each(|it| report(&nodes[it], "Only the first Output counts"));

        let mut is_needed = vec![false; nodes.len()];
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut is_needed[index], true) {
                waiting.extend(nodes[index].links().filter_map(|it| positions.get(&it.1)));
            }
        }
        let whole = match is_needed.iter().filter(|it| **it).count() {
            _ if positions.len() < nodes.len() => Some("Two nodes have the same id. The next edit gives the later one its own: check their links".to_owned()),
            0 => Some("The graph needs an Output node".to_owned()),
            count => (count > MOST_NODES)
                .then(|| format!("The output needs more than {MOST_NODES} nodes")),
        };
        problems.splice(..0, whole.map(|it| ShaderProblem::new(None, it)));
        let obstacle = problems
            .iter()
            .find(|it| it.node.is_none_or(|id| is_needed[positions[&id]]));
        Analysis {
            types,
            obstacle: obstacle.cloned(),
            needed: order
                .sorted
                .into_iter()
                .filter(|it| is_needed[*it])
                .collect(),
            problems,
        }
    }
}
