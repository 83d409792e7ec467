//! The order in which nodes can be worked out, and the cycles that have none.

use std::collections::HashMap;

use super::NodeGraph;

/// Positions in [`NodeGraph::nodes`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Order {
    /// Each after those that it is linked to. A node in a cycle, or behind one, is left out.
    pub sorted: Vec<usize>,
    /// The nodes in cycles, and on the way from one to another.
    pub cyclic: Vec<usize>,
}

/// Takes away, again and again, each node that no edge leads to. Returns them in that order.
fn peel(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let (mut waits_for, mut leads_to) = (vec![0; count], vec![Vec::new(); count]);
    for (from, to) in edges {
        waits_for[to] += 1;
        leads_to[from].push(to);
    }
    let mut peeled = Vec::from_iter((0..count).filter(|it| waits_for[*it] == 0));
    let mut next = 0;
    while let Some(&node) = peeled.get(next) {
        next += 1;
        for &to in &leads_to[node] {
            waits_for[to] -= 1;
            peeled.extend((waits_for[to] == 0).then_some(to));
        }
    }
    peeled
}

impl NodeGraph {
    /// The position of each id.
    pub fn positions(&self) -> HashMap<u32, usize> {
        self.nodes
            .iter()
            .enumerate()
            .map(|(at, it)| (it.id, at))
            .collect()
    }

    /// Sorts its nodes.
    pub fn order(&self) -> Order {
        let (count, positions, mut edges) = (self.nodes.len(), self.positions(), Vec::new());
        for (to, node) in self.nodes.iter().enumerate() {
            edges.extend(
                node.links()
                    .filter_map(|it| Some((*positions.get(&it.1)?, to))),
            );
        }
        let sorted = peel(count, edges.iter().copied());
        let backwards = peel(count, edges.iter().map(|it| (it.1, it.0)));
        let mut is_cyclic = vec![true; count];
        sorted
            .iter()
            .chain(&backwards)
            .for_each(|it| is_cyclic[*it] = false);
        Order {
            sorted,
            cyclic: (0..count).filter(|it| is_cyclic[*it]).collect(),
        }
    }
}
