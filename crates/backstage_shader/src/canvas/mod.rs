//! A canvas for any [`NodeGraph`].
//!
//! egui-snarl draws the nodes that are in sight, and drags new links. It takes too long over a large
//! graph, so the links, the selection and the view from afar are this module's own.

mod commands;
mod layout;
mod menu;
mod nodes;
mod painting;
mod pointer;

use std::{collections::BTreeSet, hash::BuildHasher};

use backstage_runtime::graph::{GraphNode, NodeGraph, NodeKind, Port};
use backstage_ui::{theme, widgets};
use bevy::{platform::hash::FixedHasher, prelude::*};
use egui::{Color32, Pos2, Rect, Ui, emath::TSTransform};

pub(crate) use commands::plugin;
use layout::Layout;

/// Below this zoom, nodes are plain boxes.
const LEAST_DETAILED: f32 = 0.55;
const LEAST_ZOOM: f32 = 0.05;

/// What a [`NodeCanvas`] is told about the nodes of its graph. A list of kinds will do.
pub trait NodeCatalog {
    /// The kinds that nodes can be of, in the order of the add menu.
    fn kinds(&self) -> &[NodeKind];

    /// The colour of a socket and its links. Left out, one that follows from the name of its type.
    fn port_color(&self, _node: &GraphNode, port: &Port) -> Color32 {
        let hue = FixedHasher.hash_one(port.type_name) % 360;
        egui::ecolor::Hsva::new(hue as f32 / 360.0, 0.7, 0.7, 1.0).into()
    }

    /// What is wrong with the node that has this id, which it then shows.
    fn problem(&self, _node: u32) -> Option<&str> {
        None
    }
}

impl NodeCatalog for Vec<NodeKind> {
    fn kinds(&self) -> &[NodeKind] {
        self
    }
}

/// The view, the selection and the drag of one canvas. Keep it from frame to frame.
#[derive(Default)]
pub struct NodeCanvas {
    /// From the graph to points from the canvas's corner. None until it has been fitted.
    view: Option<TSTransform>,
    selected: BTreeSet<u32>,
    wants_fit: bool,
    drag: Option<pointer::Drag>,
    menu: Option<menu::AddMenu>,
    shown: nodes::Shown,
}

/// What the parts of the canvas work on in one frame.
struct Work<'a> {
    graph: &'a mut NodeGraph,
    catalog: &'a dyn NodeCatalog,
    area: Rect,
    /// From the graph to the screen.
    view: TSTransform,
    /// What the user has done to `graph`.
    verb: Option<&'static str>,
}

impl Work<'_> {
    fn is_detailed(&self) -> bool {
        self.view.scaling >= LEAST_DETAILED
    }

    fn in_graph(&self, point: Pos2) -> Pos2 {
        self.view.inverse() * point
    }
}

impl NodeCanvas {
    /// Fills the room that is left, and lets the user edit a graph, which should be a
    /// [tidy](NodeGraph::tidy) copy. If that has changed, it returns how, as in "Move nodes of".
    /// Pass the copy to `preview`: a whole drag then becomes one step.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        world: &World,
        graph: &mut NodeGraph,
        catalog: &dyn NodeCatalog,
    ) -> Option<&'static str> {
        let area =
            Some(ui.available_rect_before_wrap()).filter(|it| it.size().min_elem() > theme::GAP)?;
        let mut layout = Layout::of(graph, catalog);
        self.selected.retain(|it| layout.positions.contains_key(it));
        self.view.take_if(|_| std::mem::take(&mut self.wants_fit));
        let own = *self
            .view
            .get_or_insert_with(|| layout.fit(graph, &self.selected, area.size()));
        let corner = TSTransform::from_translation(area.min.to_vec2());
        let mut work = Work {
            graph,
            catalog,
            area,
            view: corner * own,
            verb: None,
        };
        widgets::label_for_tools(
            &ui.interact(area, ui.id().with("canvas"), egui::Sense::hover()),
            "Node canvas",
        );
        let is_over = pointer::is_over(ui, area, self.shown.layer(ui));
        self.obey(ui, world, is_over, &mut work);
        if work.verb.is_some() {
            layout = Layout::of(work.graph, catalog);
        }
        self.follow_pointer(ui, is_over, &mut layout, &mut work);
        self.view = Some(corner.inverse() * work.view);

        let painter = ui.painter_at(area);
        painting::background(&painter, &work);
        painting::links(&painter, &layout, &work);
        painting::boxes(ui, &layout, &work, &self.selected);
        let has_linked = self.shown.show(ui, world, &layout, &mut work);
        self.end_drag(ui, is_over && !has_linked, &layout, &mut work);
        self.show_menu(ui, &mut work);
        work.verb
    }

    /// Opens the add menu at a point of the screen, for a node in the middle of the view.
    pub fn offer_nodes(&mut self, at: Pos2) {
        self.menu = Some(menu::AddMenu::new(at, None, None));
    }

    /// The ids of the selected nodes.
    pub fn selected(&self) -> &BTreeSet<u32> {
        &self.selected
    }

    /// Selects a node, and brings it into view.
    pub fn reveal(&mut self, node: u32) {
        (self.selected, self.wants_fit) = ([node].into(), true);
    }
}
