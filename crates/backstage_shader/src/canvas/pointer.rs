//! Panning, zooming, selecting, moving, and what a link does when it is dropped on nothing.

use std::collections::BTreeSet;

use backstage_ui::theme;
use bevy::math::Vec2;
use egui::{LayerId, PointerButton, Pos2, Rect, Ui, emath::TSTransform};

use super::{
    LEAST_ZOOM, NodeCanvas, Work,
    layout::{Layout, Socket},
    menu::AddMenu,
};

/// The pointer has to go this far before a press is a drag.
const SLACK: f32 = 4.0;

pub(super) struct Drag {
    /// On the screen, and in the graph.
    from: (Pos2, Pos2),
    button: PointerButton,
    has_moved: bool,
    grip: Grip,
}

enum Grip {
    View,
    /// With what was selected before.
    Box(BTreeSet<u32>),
    /// Each selected node, with where it was.
    Nodes(Vec<(u32, Vec2)>),
    /// A node's id, a port's name, and whether that is an output.
    Socket(u32, String, bool),
}

/// Whether the pointer is on the canvas, and on no menu or window in front of it.
pub(super) fn is_over(ui: &Ui, area: Rect, own: LayerId) -> bool {
    let pointer = ui
        .ctx()
        .pointer_latest_pos()
        .filter(|it| area.intersect(ui.clip_rect()).contains(*it));
    pointer.is_some_and(|at| {
        ui.ctx()
            .layer_id_at(at)
            .is_none_or(|it| it == own || it == ui.layer_id())
    })
}

fn socket_grip(layout: &Layout, work: &Work, at: Pos2) -> Option<Grip> {
    let Socket {
        node,
        port,
        is_output,
    } = layout.socket_at(at).filter(|_| work.is_detailed())?;
    let name = layout.nodes[node].ports(is_output)[port].name.clone();
    Some(Grip::Socket(work.graph.nodes[node].id, name, is_output))
}

impl NodeCanvas {
    /// What a press of the primary button takes hold of. Nothing, if it is on a field.
    fn grip(&mut self, layout: &Layout, work: &Work, at: Pos2, adds: bool) -> Option<Grip> {
        if let Some(socket) = socket_grip(layout, work, at) {
            return Some(socket);
        }
        let Some(index) = layout.node_at(work.graph, &self.selected, at) else {
            self.selected.retain(|_| adds);
            return Some(Grip::Box(self.selected.clone()));
        };
        let (node, placed) = (&work.graph.nodes[index], layout.nodes[index]);
        let mut fields = (0..placed.ports(false).len()).filter_map(|it| placed.field(node, it));
        if (work.is_detailed() && fields.any(|it| it.expand(2.0).contains(at)))
            || (adds && self.selected.remove(&node.id))
        {
            return None;
        }
        if !adds && !self.selected.contains(&node.id) {
            self.selected.clear();
        }
        self.selected.insert(node.id);
        let held = work
            .graph
            .nodes
            .iter()
            .filter(|it| self.selected.contains(&it.id));
        Some(Grip::Nodes(held.map(|it| (it.id, it.position)).collect()))
    }

    pub(super) fn follow_pointer<'a>(
        &mut self,
        ui: &Ui,
        is_over: bool,
        layout: &mut Layout<'a>,
        work: &mut Work<'a>,
    ) {
        let (input, held) = ui.input(|it| (it.pointer.clone(), it.modifiers));
        let Some(pointer) = input.latest_pos() else {
            return;
        };
        let factor = ui.input(|it| it.zoom_delta() * (0.003 * it.smooth_scroll_delta.y).exp());
        if is_over && factor != 1.0 {
            let scaling = (work.view.scaling * factor).clamp(LEAST_ZOOM, 1.0);
            work.view = TSTransform::new(pointer - work.in_graph(pointer) * scaling, scaling);
        }
        let at = work.in_graph(pointer);
        let buttons = [
            PointerButton::Primary,
            PointerButton::Secondary,
            PointerButton::Middle,
        ];
        let pressed = buttons.into_iter().find(|it| input.button_pressed(*it));
        if let Some(button) = pressed.filter(|_| is_over && self.drag.is_none()) {
            let grip = match button {
                PointerButton::Primary => self.grip(layout, work, at, held.shift || held.command),
                _ => Some(Grip::View),
            };
            self.drag = grip.map(|grip| Drag {
                from: (pointer, at),
                button,
                has_moved: false,
                grip,
            });
        }
        let is_escaped = ui.input(|it| it.key_pressed(egui::Key::Escape));
        let Some(drag) = &mut self.drag else {
            return;
        };
        drag.has_moved |= pointer.distance(drag.from.0) > SLACK;
        match &drag.grip {
            _ if !drag.has_moved => {}
            Grip::View => work.view.translation = pointer - drag.from.1 * work.view.scaling,
            Grip::Box(before) => {
                let (area, accent) = (Rect::from_two_pos(drag.from.1, at), theme::colors().accent);
                let inside = work
                    .graph
                    .nodes
                    .iter()
                    .zip(&layout.nodes)
                    .filter(|it| it.1.rect.intersects(area));
                self.selected = inside
                    .map(|it| it.0.id)
                    .chain(before.iter().copied())
                    .collect();
                let front = LayerId::new(egui::Order::Foreground, self.shown.layer(ui).id);
                let painter = ui.ctx().layer_painter(front).with_clip_rect(work.area);
                painter.rect(
                    work.view * area,
                    0,
                    accent.gamma_multiply(0.15),
                    (1.0, accent),
                    egui::StrokeKind::Inside,
                );
            }
            Grip::Nodes(starts) => {
                let moved = if is_escaped {
                    egui::Vec2::ZERO
                } else {
                    (at - drag.from.1).round()
                };
                for (index, start) in starts
                    .iter()
                    .filter_map(|it| Some((*layout.positions.get(&it.0)?, it.1)))
                {
                    work.graph.nodes[index].position = start + Vec2::new(moved.x, moved.y);
                }
                (*layout, work.verb) =
                    (Layout::of(work.graph, work.catalog), Some("Move nodes of"));
            }
            Grip::Socket(..) => {}
        }
        let is_dropped = input.secondary_pressed() && matches!(drag.grip, Grip::Socket(..));
        self.drag.take_if(|_| is_escaped || is_dropped);
    }

    /// `is_loose` tells that the pointer is on the canvas, and has not just made a link.
    pub(super) fn end_drag(&mut self, ui: &Ui, is_loose: bool, layout: &Layout, work: &mut Work) {
        let ended = self
            .drag
            .take_if(|drag| !ui.input(|it| it.pointer.button_down(drag.button)));
        let Some((drag, pointer)) = ended
            .zip(ui.ctx().pointer_latest_pos())
            .filter(|_| is_loose)
        else {
            return;
        };
        let at = work.in_graph(pointer);
        let is_free = layout.node_at(work.graph, &self.selected, at).is_none()
            && layout.socket_at(at).is_none();
        let is_right_click = drag.button == PointerButton::Secondary && !drag.has_moved;
        let socket = match is_right_click {
            true => socket_grip(layout, work, at),
            false => Some(drag.grip).filter(|_| drag.has_moved && is_free),
        };
        let is_linked = |id, port: &str| {
            work.graph
                .node(id)
                .is_some_and(|it| it.link(port).is_some())
        };
        match socket {
            Some(Grip::Socket(id, port, false)) if is_linked(id, &port) => {
                work.graph.node_mut(id).map(|it| it.set(&port, None));
                work.verb = Some("Unlink nodes of");
            }
            Some(Grip::Socket(id, port, true)) if is_right_click => {
                work.graph
                    .disconnect(|node, output| (node, output) == (id, &port[..]));
                work.verb = Some("Unlink nodes of");
            }
            Some(Grip::Socket(id, port, is_output)) if !is_right_click => {
                self.menu = Some(AddMenu::new(pointer, Some(at), Some((id, port, is_output))));
            }
            None if is_right_click && is_free => {
                self.menu = Some(AddMenu::new(pointer, Some(at), None))
            }
            _ => {}
        }
    }
}
