//! Nodes and the links between their ports, for shaders and for graphs of a game's own.

mod kind;
mod order;

use std::collections::{BTreeSet, HashMap, HashSet};

use bevy::prelude::*;

pub use kind::{NodeKind, Port, PortField};
pub use order::Order;

/// What an input has.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Clone, PartialEq)]
#[non_exhaustive]
pub enum InputSource {
    /// As many numbers as the port takes. A colour is linear.
    Value(Vec4),
    /// An output of a node.
    Link {
        /// That node's id.
        node: u32,
        /// The output's name.
        port: String,
    },
    /// Words, such as a name.
    Text(String),
    /// An image.
    Image(Handle<Image>),
}

/// An input that does not have its default.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Clone, PartialEq)]
#[non_exhaustive]
pub struct NodeInput {
    /// Its name.
    pub port: String,
    /// What it has.
    pub source: InputSource,
}

/// A node of a [`NodeGraph`].
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub struct GraphNode {
    /// Unique in its graph.
    pub id: u32,
    /// The name of its [`NodeKind`].
    pub kind: String,
    /// Its top left corner on the canvas.
    pub position: Vec2,
    /// Those that have been set.
    pub inputs: Vec<NodeInput>,
}

impl GraphNode {
    /// What an input has, unless that is its default.
    pub fn input(&self, port: &str) -> Option<&InputSource> {
        let found = self.inputs.iter().find(|it| it.port == port);
        found.map(|it| &it.source)
    }

    /// The numbers of an input that is not linked.
    pub fn value(&self, port: &Port) -> Vec4 {
        match self.input(&port.name) {
            Some(InputSource::Value(value)) => *value,
            _ => port.default,
        }
    }

    /// The words of an input, if any.
    pub fn text(&self, port: &str) -> &str {
        match self.input(port) {
            Some(InputSource::Text(text)) => text,
            _ => "",
        }
    }

    /// The node and the output that an input is linked to.
    pub fn link(&self, port: &str) -> Option<(u32, &str)> {
        match self.input(port)? {
            InputSource::Link { node, port } => Some((*node, port)),
            _ => None,
        }
    }

    /// Each linked input, with its node and its output.
    pub fn links(&self) -> impl Iterator<Item = (&str, u32, &str)> {
        self.inputs.iter().filter_map(|input| match &input.source {
            InputSource::Link { node, port } => Some((&input.port[..], *node, &port[..])),
            _ => None,
        })
    }

    /// Gives an input something, or with none its default.
    pub fn set(&mut self, port: &str, source: Option<InputSource>) -> &mut Self {
        match (self.inputs.iter_mut().find(|it| it.port == port), source) {
            (Some(input), Some(source)) => input.source = source,
            (None, Some(source)) => self.inputs.push(NodeInput {
                port: port.to_owned(),
                source,
            }),
            (_, None) => self.inputs.retain(|it| it.port != port),
        }
        self
    }

    /// Links an input to the output of a node.
    pub fn connect(&mut self, port: &str, (node, output): (u32, &str)) -> &mut Self {
        let output = output.to_owned();
        self.set(port, Some(InputSource::Link { node, port: output }))
    }
}

/// Nodes, each with the links that lead into it. One of an unknown kind is kept as it is.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub struct NodeGraph {
    /// The nodes.
    pub nodes: Vec<GraphNode>,
}

impl NodeGraph {
    /// The node with an id.
    pub fn node(&self, id: u32) -> Option<&GraphNode> {
        self.nodes.iter().find(|it| it.id == id)
    }

    /// The same, to change it.
    pub fn node_mut(&mut self, id: u32) -> Option<&mut GraphNode> {
        self.nodes.iter_mut().find(|it| it.id == id)
    }

    /// Ids that no node has, and that no link names.
    fn free_ids(&self) -> impl Iterator<Item = u32> + use<> {
        let named = self
            .nodes
            .iter()
            .flat_map(|node| node.links().map(|it| it.1).chain([node.id]));
        let taken = HashSet::<u32>::from_iter(named);
        (1..=u32::MAX).filter(move |it| !taken.contains(it))
    }

    /// Adds a node.
    pub fn add(&mut self, kind: &str, position: Vec2) -> &mut GraphNode {
        let id = self.free_ids().next().unwrap_or_default();
        self.nodes.push_mut(GraphNode {
            id,
            kind: kind.to_owned(),
            position,
            inputs: Vec::new(),
        })
    }

    /// Takes away the links from the outputs for which `is_meant` holds.
    pub fn disconnect(&mut self, is_meant: impl Fn(u32, &str) -> bool) {
        let stays = |it: &NodeInput| !matches!(&it.source, InputSource::Link { node, port } if is_meant(*node, port));
        self.nodes.iter_mut().for_each(|it| it.inputs.retain(stays));
    }

    /// Removes nodes, with their links.
    pub fn remove(&mut self, ids: &BTreeSet<u32>) {
        self.nodes.retain(|it| !ids.contains(&it.id));
        self.disconnect(|node, _| ids.contains(&node));
    }

    /// Some nodes, with the links among them.
    pub fn copy(&self, ids: &BTreeSet<u32>) -> Self {
        let mut copy = self.clone();
        copy.nodes.retain(|it| ids.contains(&it.id));
        copy.disconnect(|node, _| !ids.contains(&node));
        copy
    }

    /// Adds the nodes of another graph, shifted, and returns the ids that they get.
    pub fn paste(&mut self, other: &Self, shift: Vec2) -> BTreeSet<u32> {
        let ids: HashMap<_, _> = other
            .nodes
            .iter()
            .map(|it| it.id)
            .zip(self.free_ids())
            .collect();
        let mut other = other.clone();
        other.disconnect(|node, _| !ids.contains_key(&node));
        for node in &mut other.nodes {
            (node.id, node.position) = (ids[&node.id], node.position + shift);
            for input in &mut node.inputs {
                if let InputSource::Link { node, .. } = &mut input.source {
                    *node = ids[node];
                }
            }
        }
        self.nodes.extend(other.nodes);
        ids.into_values().collect()
    }

    /// Puts right what a merge or a hand may have got wrong: a node with the id of an earlier one
    /// gets its own, and one that is far out comes back.
    pub fn tidy(&mut self) {
        let (mut seen, mut free) = (HashSet::with_capacity(self.nodes.len()), None);
        for index in 0..self.nodes.len() {
            if !seen.insert(self.nodes[index].id) {
                let id = free.get_or_insert_with(|| self.free_ids()).next();
                self.nodes[index].id = id.unwrap_or_default();
            }
            let position = &mut self.nodes[index].position;
            *position = position.map(|it| if it.abs() < 1e6 { it } else { 0.0 });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_keeps_the_links_among_its_nodes_and_no_others() {
        let mut graph = NodeGraph::default();
        graph.add("A", Vec2::ZERO);
        graph.add("B", Vec2::X).connect("In", (1, "Out"));
        graph.add("C", Vec2::Y).connect("In", (2, "Out"));
        let pasted = graph.paste(&graph.copy(&[2, 3].into()), Vec2::ONE);
        assert_eq!(pasted, [4, 5].into());
        graph.remove(&[2].into());
        let links = Vec::from_iter(graph.nodes.iter().map(|it| (it.id, it.link("In"))));
        assert_eq!(
            links,
            [(1, None), (3, None), (4, None), (5, Some((4, "Out")))]
        );
        assert_eq!(graph.nodes[3].position, Vec2::new(1.0, 2.0));
    }

    #[test]
    fn a_new_node_is_not_caught_by_a_dangling_link_and_twins_are_told_apart() {
        let mut graph = NodeGraph::default();
        graph.add("A", Vec2::NAN).connect("In", (2, "Out"));
        assert_eq!(graph.add("B", Vec2::ZERO).id, 3);
        graph.nodes[1].id = 1;
        graph.tidy();
        assert_eq!(
            (graph.nodes[0].position, graph.nodes[1].id),
            (Vec2::ZERO, 3)
        );
    }
}
