//! Where nodes and their sockets are, in the space of the graph. It follows from their kinds alone,
//! so it is also known of those that are not drawn.

use std::collections::{BTreeSet, HashMap};

use backstage_runtime::graph::{GraphNode, NodeGraph, NodeKind, Port, PortField};
use egui::{Pos2, Rect, Vec2, emath::TSTransform, pos2, vec2};

use super::{LEAST_ZOOM, NodeCatalog};

pub(super) const WIDTH: f32 = 168.0;
pub(super) const ROW: f32 = 22.0;
/// How far from the middle of a socket a press still takes it.
pub(super) const REACH: f32 = 8.0;

/// One port of one node, by their positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Socket {
    pub node: usize,
    pub port: usize,
    pub is_output: bool,
}

/// A title, then a row for each output, and then one for each input.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    /// None if the catalog has no such.
    pub kind: Option<&'a NodeKind>,
    pub rect: Rect,
}

impl<'a> Placed<'a> {
    pub fn ports(&self, is_output: bool) -> &'a [Port] {
        self.kind
            .map_or(&[], |it| if is_output { &it.outputs } else { &it.inputs })
    }

    pub fn title(&self) -> Rect {
        self.rect.with_max_y(self.rect.top() + ROW)
    }

    pub fn row(&self, port: usize, is_output: bool) -> Rect {
        let above = 1 + port + if is_output { 0 } else { self.ports(true).len() };
        self.title().translate(vec2(0.0, above as f32 * ROW))
    }

    pub fn socket(&self, port: usize, is_output: bool) -> Pos2 {
        let row = self.row(port, is_output);
        if is_output {
            row.right_center()
        } else {
            row.left_center()
        }
    }

    /// Where an input's widget is, if it has one.
    pub fn field(&self, node: &GraphNode, port: usize) -> Option<Rect> {
        let input = self
            .ports(false)
            .get(port)
            .filter(|it| node.link(&it.name).is_none())?;
        let width = match input.field {
            PortField::None => return None,
            PortField::Numbers(1) | PortField::Color => 72.0,
            _ => 104.0,
        };
        let row = self.row(port, false).shrink2(vec2(REACH, 2.0));
        Some(row.with_min_x(row.right() - width))
    }
}

pub(super) struct Layout<'a> {
    /// In the order of the graph's nodes.
    pub nodes: Vec<Placed<'a>>,
    pub positions: HashMap<u32, usize>,
}

impl<'a> Layout<'a> {
    pub fn of(graph: &NodeGraph, catalog: &'a dyn NodeCatalog) -> Self {
        let place = |node: &GraphNode| {
            let kind = catalog.kinds().iter().find(|it| it.name == node.kind);
            let rows = 1 + kind.map_or(1, |it| it.inputs.len() + it.outputs.len());
            let corner = pos2(node.position.x, node.position.y).round();
            let rect = Rect::from_min_size(corner, vec2(WIDTH, rows as f32 * ROW + 4.0));
            Placed { kind, rect }
        };
        Self {
            nodes: graph.nodes.iter().map(place).collect(),
            positions: graph.positions(),
        }
    }

    /// The view that shows the selected nodes, or else all.
    pub fn fit(&self, graph: &NodeGraph, selected: &BTreeSet<u32>, size: Vec2) -> TSTransform {
        let meant = graph
            .nodes
            .iter()
            .zip(&self.nodes)
            .filter(|it| selected.is_empty() || selected.contains(&it.0.id));
        let mut bounds = meant
            .map(|it| it.1.rect)
            .reduce(Rect::union)
            .unwrap_or(Rect::ZERO);
        // What feeds a first node will be to its left.
        if let [only] = &self.nodes[..] {
            bounds.min.x = only.rect.right() - size.x + 48.0;
        }
        let scaling = (size / bounds.expand(16.0).size())
            .min_elem()
            .clamp(LEAST_ZOOM, 1.0);
        TSTransform::new(
            (size / 2.0 - bounds.center().to_vec2() * scaling).round(),
            scaling,
        )
    }

    /// The node at a point: a selected one, which is drawn in front, or else the last.
    pub fn node_at(&self, graph: &NodeGraph, selected: &BTreeSet<u32>, at: Pos2) -> Option<usize> {
        let hits = (0..self.nodes.len()).filter(|it| self.nodes[*it].rect.contains(at));
        hits.max_by_key(|it| selected.contains(&graph.nodes[*it].id))
    }

    pub fn socket_at(&self, at: Pos2) -> Option<Socket> {
        let near = self
            .nodes
            .iter()
            .enumerate()
            .filter(|it| it.1.rect.expand(REACH).contains(at));
        let mut sides = near.flat_map(|(node, placed)| [false, true].map(|it| (node, placed, it)));
        sides.find_map(|(node, placed, is_output)| {
            let is_hit = |(index, port): (usize, &Port)| {
                port.type_name.is_some()
                    && (placed.socket(index, is_output) - at).abs().max_elem() <= REACH
            };
            let port = placed
                .ports(is_output)
                .iter()
                .enumerate()
                .position(is_hit)?;
            Some(Socket {
                node,
                port,
                is_output,
            })
        })
    }

    /// Each link that has both of its ports, from its output to its input.
    pub fn links<'g>(&'g self, graph: &'g NodeGraph) -> impl Iterator<Item = [Socket; 2]> + 'g {
        let socket = move |node: usize, name: &str, is_output| {
            let port = self.nodes[node]
                .ports(is_output)
                .iter()
                .position(|it| it.name == name)?;
            Some(Socket {
                node,
                port,
                is_output,
            })
        };
        graph.nodes.iter().enumerate().flat_map(move |(to, node)| {
            node.links().filter_map(move |(input, from, output)| {
                Some([
                    socket(*self.positions.get(&from)?, output, true)?,
                    socket(to, input, false)?,
                ])
            })
        })
    }
}
