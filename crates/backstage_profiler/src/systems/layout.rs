//! Places a schedule's systems: order runs from left to right, and each set is a band.

use std::sync::Arc;

use backstage_play::probe::{Plan, PlannedSystem};
use egui::{Pos2, Rect, Vec2, pos2, vec2};

use crate::owners::Owners;

const NODE: Vec2 = vec2(190.0, 24.0);
const CELL: Vec2 = vec2(NODE.x + 44.0, NODE.y + 8.0);
pub(super) const TITLE: f32 = 22.0;
const MARGIN: f32 = 10.0;
/// Systems without any order are spread over at least this many columns.
const LEAST_COLUMNS: usize = 3;

pub(super) struct Node {
    /// Its index in the plan.
    pub system: usize,
    pub name: String,
    pub rect: Rect,
}

/// The systems whose innermost named set is the same.
pub(super) struct Band {
    /// That set after those around it. Empty for the systems that are in none.
    pub name: String,
    pub nodes: Vec<usize>,
    pub rect: Rect,
}

pub(super) struct Layout {
    pub plan: Arc<Plan>,
    pub nodes: Vec<Node>,
    /// From a node to one that waits for it, less those that follow from others.
    pub edges: Vec<(usize, usize)>,
    pub bands: Vec<Band>,
    pub size: Vec2,
}

/// An order that comes about by way of a hidden system is kept.
fn direct_edges(systems: &[(usize, &PlannedSystem)]) -> Vec<(usize, usize)> {
    let mut edges = Vec::new();
    for (from, (_, system)) in systems.iter().enumerate() {
        let first = edges.len();
        for (to, (index, _)) in systems.iter().enumerate().skip(from + 1) {
            let is_implied = |(_, via): &(usize, usize)| systems[*via].1.precedes(*index);
            if system.precedes(*index) && !edges[first..].iter().any(is_implied) {
                edges.push((from, to));
            }
        }
    }
    edges
}

impl Layout {
    pub fn of(plan: Arc<Plan>, owners: &Owners) -> Self {
        let systems = plan.systems.iter().enumerate();
        let systems: Vec<_> = systems.filter(|it| owners.has(it.1.info.owner)).collect();
        let edges = direct_edges(&systems);
        let mut columns = vec![None; systems.len()];
        for &(from, to) in &edges {
            let column = *columns[from].get_or_insert(0);
            columns[to] = columns[to].max(Some(column + 1));
        }
        let width = (columns.iter().flatten().max())
            .map_or(0, |it| it + 1)
            .max(LEAST_COLUMNS);
        let (mut nodes, mut bands) = (Vec::new(), Vec::<Band>::new());
        for (node, (system, planned)) in systems.iter().enumerate() {
            let (name, rect) = (planned.info.short_name(), Rect::NOTHING);
            nodes.push(Node {
                system: *system,
                name,
                rect,
            });
            let sets: Vec<_> = planned.sets.iter().rev().map(String::as_str).collect();
            let name = sets.join(" › ");
            match bands.iter_mut().find(|it| it.name == name) {
                Some(band) => band.nodes.push(node),
                None => bands.push(Band {
                    name,
                    nodes: vec![node],
                    rect,
                }),
            }
        }
        // Bands whose columns do not meet share their height.
        let mut floors = vec![MARGIN; width];
        for band in &mut bands {
            let ordered = band.nodes.iter().filter_map(|it| columns[*it]);
            let first = ordered.clone().min().unwrap_or(0);
            let spread = first
                + band
                    .nodes
                    .iter()
                    .filter(|it| columns[**it].is_none())
                    .count()
                    .min(LEAST_COLUMNS);
            let end = ordered.max().map_or(0, |it| it + 1).max(spread).min(width);
            let top = floors[first..end].iter().copied().fold(0.0, f32::max);
            let mut rows = vec![0; width];
            band.nodes.sort_by_key(|it| columns[*it].is_none());
            for &node in &band.nodes {
                let column = columns[node]
                    .or_else(|| (first..end).min_by_key(|it| rows[*it]))
                    .unwrap_or(0);
                let corner = pos2(2.0 * MARGIN, top + TITLE)
                    + vec2(column as f32, rows[column] as f32) * CELL;
                nodes[node].rect = Rect::from_min_size(corner, NODE);
                band.rect |= nodes[node].rect;
                rows[column] += 1;
            }
            band.rect = band.rect.expand(MARGIN).with_min_y(top);
            floors[first..end].fill(band.rect.bottom() + MARGIN);
        }
        let size = (bands.iter()).fold(NODE, |size, it| {
            size.max(it.rect.max.to_vec2() + Vec2::splat(MARGIN))
        });
        Self {
            plan,
            nodes,
            edges,
            bands,
            size,
        }
    }

    pub fn system(&self, node: &Node) -> &PlannedSystem {
        &self.plan.systems[node.system]
    }

    /// The four points of an edge's Bézier curve.
    pub fn curve(&self, (from, to): (usize, usize)) -> [Pos2; 4] {
        let (start, end) = (
            self.nodes[from].rect.right_center(),
            self.nodes[to].rect.left_center(),
        );
        let bend = vec2(((end.x - start.x) / 2.0).min(80.0), 0.0);
        [start, start + bend, end - bend, end]
    }
}
