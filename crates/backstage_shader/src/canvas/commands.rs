//! The actions on nodes. They go to the canvas that was last clicked in, when that is next drawn.

use std::sync::{Mutex, MutexGuard, PoisonError};

use backstage_core::{
    action::{Action, ActionAppExt, Availability, NoParams},
    schedule::{EditorFrame, EditorSystems},
};
use backstage_runtime::graph::NodeGraph;
use bevy::prelude::*;
use egui::Ui;

use super::{NodeCanvas, Work, layout::ROW, menu::AddMenu};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Command {
    Add,
    SelectAll,
    Copy,
    Cut,
    Paste,
    Duplicate,
    Delete,
    Fit,
}

#[derive(Default)]
struct Shared {
    focused: Option<egui::Id>,
    /// Whether that has been drawn since the last frame began.
    was_drawn: bool,
    waiting: Vec<Command>,
    copied: NodeGraph,
}

/// A canvas only reads the world.
#[derive(Resource, Default)]
struct Canvases(Mutex<Shared>);

impl Canvases {
    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn corner(graph: &NodeGraph) -> Vec2 {
    graph
        .nodes
        .iter()
        .map(|it| it.position)
        .reduce(Vec2::min)
        .unwrap_or_default()
}

impl NodeCanvas {
    pub(super) fn obey(&mut self, ui: &Ui, world: &World, is_over: bool, work: &mut Work) {
        let Some(mut shared) = world.get_resource().map(Canvases::lock) else {
            return;
        };
        // A press on one of its menus leaves it the keys.
        if ui.input(|it| it.pointer.any_pressed())
            && !egui::Popup::is_any_open(ui.ctx())
            && self.menu.is_none()
        {
            shared.focused = if is_over {
                Some(ui.id())
            } else {
                shared.focused.filter(|it| *it != ui.id())
            };
        }
        if self.menu.is_some() {
            shared.focused = Some(ui.id());
        }
        if shared.focused != Some(ui.id()) {
            return;
        }
        shared.was_drawn = true;
        let pointer = ui
            .ctx()
            .pointer_latest_pos()
            .filter(|_| is_over)
            .unwrap_or(work.area.center());
        let at = work.in_graph(pointer).round();
        for command in std::mem::take(&mut shared.waiting) {
            if matches!(command, Command::Copy | Command::Cut) && !self.selected.is_empty() {
                shared.copied = work.graph.copy(&self.selected);
            }
            match command {
                Command::Add => self.menu = Some(AddMenu::new(pointer, Some(at), None)),
                Command::SelectAll => {
                    self.selected = work.graph.nodes.iter().map(|it| it.id).collect()
                }
                Command::Copy => {}
                Command::Cut | Command::Delete => {
                    work.graph.remove(&std::mem::take(&mut self.selected));
                    work.verb = Some("Delete nodes of");
                }
                Command::Paste => {
                    self.selected = work.graph.paste(
                        &shared.copied,
                        Vec2::new(at.x, at.y) - corner(&shared.copied),
                    );
                    work.verb = Some("Paste nodes into");
                }
                Command::Duplicate => {
                    self.selected = work
                        .graph
                        .paste(&work.graph.copy(&self.selected), Vec2::splat(ROW));
                    work.verb = Some("Duplicate nodes of");
                }
                Command::Fit => self.wants_fit = true,
            }
        }
    }
}

fn has_focus(world: &World) -> Availability {
    let focused = world.resource::<Canvases>().lock().focused;
    focused.map(drop).ok_or("click in a canvas of nodes first")
}

fn forget_unseen(canvases: Res<Canvases>) {
    let mut shared = canvases.lock();
    if !std::mem::take(&mut shared.was_drawn) {
        (shared.focused, shared.waiting) = (None, Vec::new());
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Canvases>()
        .add_systems(EditorFrame, forget_unseen.in_set(EditorSystems::Apply));
    let all: [(_, _, _, &[_], _); 8] = [
        (
            Command::Add,
            "add",
            "Add a node",
            &["Space"],
            "Lists the nodes that can be added at the pointer",
        ),
        (
            Command::SelectAll,
            "select_all",
            "Select all nodes",
            &["Ctrl+A"],
            "Selects every node of the graph",
        ),
        (
            Command::Copy,
            "copy",
            "Copy nodes",
            &["Ctrl+C"],
            "Copies the selected nodes, with the links among them",
        ),
        (
            Command::Cut,
            "cut",
            "Cut nodes",
            &["Ctrl+X"],
            "Copies the selected nodes, and deletes them",
        ),
        (
            Command::Paste,
            "paste",
            "Paste nodes",
            &["Ctrl+V"],
            "Puts the copied nodes at the pointer",
        ),
        (
            Command::Duplicate,
            "duplicate",
            "Duplicate nodes",
            &["Ctrl+D"],
            "Repeats the selected nodes beside them",
        ),
        (
            Command::Delete,
            "delete",
            "Delete nodes",
            &["Delete", "Ctrl+Backspace"],
            "Deletes the selected nodes",
        ),
        (
            Command::Fit,
            "fit",
            "Fit to nodes",
            &["F"],
            "Brings the selected nodes into view, or else all",
        ),
    ];
    for (command, id, label, keys, description) in all {
        let run = move |world: &mut World, _: NoParams| {
            world.resource::<Canvases>().lock().waiting.push(command);
            world.write_message(bevy::window::RequestRedraw);
            Ok(())
        };
        let action = Action::new(format!("nodes.{id}"), label, run).description(description);
        let action = keys.iter().fold(action, |action, it| action.shortcut(*it));
        app.add_action(action.taking_precedence().available_if(has_focus));
    }
}
