//! An arrangement of panels, as files hold it.
//!
//! egui_dock's own state is not stored: it changes between releases, and panics where it is not
//! well formed. Any [`Layout`] builds a sound one.

use std::collections::HashSet;

use egui::{Context, pos2, vec2};
use egui_dock::{DockState, Node, NodeIndex, SurfaceIndex, TabIndex, Tree};
use serde::{Deserialize, Serialize};

use super::{Panel, State, placing};

/// egui_dock keeps a tree in an array that doubles with each level.
const MOST_DEPTH: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    docked: Area,
    #[serde(default)]
    floating: Vec<Floating>,
    /// Tells the panels that the user has closed from those that were added since.
    #[serde(default)]
    closed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Area {
    Tabs {
        panels: Vec<String>,
        #[serde(default)]
        front: String,
    },
    /// The share of the left side, and both sides.
    Row(f32, Box<Area>, Box<Area>),
    /// The share of the upper part, and both parts.
    Column(f32, Box<Area>, Box<Area>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Floating {
    position: (f32, f32),
    size: (f32, f32),
    area: Area,
}

fn within(number: f32, least: f32, most: f32) -> f32 {
    match number.is_nan() {
        true => least.midpoint(most),
        false => number.clamp(least, most),
    }
}

impl Default for Area {
    fn default() -> Self {
        let (panels, front) = Default::default();
        Self::Tabs { panels, front }
    }
}

impl Area {
    fn of(tree: &Tree<String>, index: NodeIndex) -> Self {
        let side = |index| Box::new(Self::of(tree, index));
        match tree.iter().nth(index.0) {
            Some(Node::Leaf(leaf)) => Self::Tabs {
                panels: leaf.tabs.clone(),
                front: leaf.tabs.get(leaf.active.0).cloned().unwrap_or_default(),
            },
            Some(Node::Horizontal(it)) => {
                Self::Row(it.fraction, side(index.left()), side(index.right()))
            }
            Some(Node::Vertical(it)) => {
                Self::Column(it.fraction, side(index.left()), side(index.right()))
            }
            Some(Node::Empty) | None => Self::default(),
        }
    }

    /// With only the panels that `keeps` accepts, and without the parts that are left empty.
    fn pruned(&self, keeps: &mut dyn FnMut(&str) -> bool) -> Option<Self> {
        match self {
            Self::Tabs { panels, front } => {
                let panels: Vec<_> = panels.iter().filter(|it| keeps(it)).cloned().collect();
                let front = front.clone();
                (!panels.is_empty()).then_some(Self::Tabs { panels, front })
            }
            Self::Row(share, first, second) | Self::Column(share, first, second) => {
                match (first.pruned(keeps), second.pruned(keeps), self) {
                    (Some(a), Some(b), Self::Row(..)) => {
                        Some(Self::Row(*share, a.into(), b.into()))
                    }
                    (Some(a), Some(b), _) => Some(Self::Column(*share, a.into(), b.into())),
                    (a, b, _) => a.or(b),
                }
            }
        }
    }

    fn panels(&self) -> Vec<String> {
        match self {
            Self::Tabs { panels, .. } => panels.clone(),
            Self::Row(_, a, b) | Self::Column(_, a, b) => [a.panels(), b.panels()].concat(),
        }
    }

    /// Makes the leaf at `index` into this area, which has no empty part.
    fn build(&self, tree: &mut Tree<String>, index: NodeIndex) {
        match self {
            Self::Row(share, first, second) | Self::Column(share, first, second)
                if index.level() < MOST_DEPTH =>
            {
                let (share, filler) = (within(*share, 0.02, 0.98), vec![String::new()]);
                let [a, b] = match self {
                    Self::Row(..) => tree.split_right(index, share, filler),
                    _ => tree.split_below(index, share, filler),
                };
                first.build(tree, a);
                second.build(tree, b);
            }
            _ => {
                let Some(leaf) = tree[index].get_leaf_mut() else {
                    return;
                };
                leaf.tabs = self.panels();
                let is_front =
                    |it: &String| matches!(self, Self::Tabs { front, .. } if front == it);
                leaf.active = TabIndex(leaf.tabs.iter().position(is_front).unwrap_or(0));
            }
        }
    }
}

impl Layout {
    /// How the panels stand. Only a `context` that has drawn them knows where windows float.
    pub fn of(state: &State, panels: &[Panel], context: Option<&Context>) -> Self {
        let windows = state.iter_surfaces().enumerate().skip(1);
        let floating = windows.filter_map(|(index, surface)| {
            let tree = surface.node_tree()?;
            let inside = tree.root_node()?.rect().filter(egui::Rect::is_finite);
            let inside = inside.unwrap_or(egui::Rect::from_x_y_ranges(80.0..=400.0, 80.0..=400.0));
            // The id that egui_dock gives the window, whose own record of its place stays empty.
            let id = egui::Id::new(format!("window {:?}", SurfaceIndex(index)));
            let outside = context.and_then(|it| it.memory(|memory| memory.area_rect(id)));
            Some(Floating {
                position: outside.unwrap_or(inside).min.round().into(),
                size: inside.size().round().into(),
                area: Area::of(tree, NodeIndex::root()),
            })
        });
        let main = state.iter_surfaces().next().and_then(|it| it.node_tree());
        let ids = panels.iter().map(|it| it.id.clone());
        Self {
            docked: main.map_or_else(Area::default, |it| Area::of(it, NodeIndex::root())),
            floating: floating.collect(),
            closed: ids.filter(|it| state.find_tab(it).is_none()).collect(),
        }
    }

    /// Arranges the panels that there are now. One that the layout does not know goes to its slot.
    pub fn build(&self, panels: &[Panel]) -> State {
        let mut placed = HashSet::new();
        let mut prune = |area: &Area, floats: bool| {
            area.pruned(&mut |id| {
                let panel = panels.iter().find(|it| it.id == id);
                panel.is_some_and(|it| !(floats && it.is_see_through) && placed.insert(&it.id))
            })
        };
        let mut state = DockState::new(Vec::new());
        if let Some(area) = prune(&self.docked, false) {
            area.build(state.main_surface_mut(), NodeIndex::root());
        }
        for window in &self.floating {
            let Some(area) = prune(&window.area, true) else {
                continue;
            };
            let surface = state.add_window(area.panels());
            area.build(&mut state[surface], NodeIndex::root());
            let ((x, y), (width, height)) = (window.position, window.size);
            if let Some(window) = state.get_window_state_mut(surface) {
                window.set_position(pos2(within(x, 0.0, 16e3), within(y, 0.0, 16e3)));
                window.set_size(vec2(within(width, 64.0, 8e3), within(height, 64.0, 8e3)));
            }
        }
        let is_new = |it: &&Panel| !placed.contains(&it.id) && !self.closed.contains(&it.id);
        for panel in panels
            .iter()
            .filter(|it| it.is_open_at_first)
            .filter(is_new)
        {
            placing::open(&mut state, panels, panel);
        }
        state
    }
}
