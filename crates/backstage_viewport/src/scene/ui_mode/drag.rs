//! Follows a drag that moves nodes or resizes one.

use backstage_core::{entities::topmost, ids::RuntimeId, notices::Notices, selection::Selection};
use backstage_undo::{Edit, Transaction, cancel_gesture, finish_gesture, preview_anew, step_label};
use bevy::prelude::*;
use egui::Pos2;

use super::{
    canvas::{Canvas, Placed},
    measure, paint,
    placement::Placement,
};
use crate::scene::{Sight, picking::is_pickable, select::SLIP_PX};

/// What Ctrl snaps a drag to, in `Val::Px`.
const STEP: f32 = 10.0;

#[derive(Resource, Default)]
pub(in crate::scene) struct Dragging(Option<Stage>);

enum Stage {
    /// Until the pointer moves this may be a click. The node is one to select if it is not.
    Pressed(Pos2, Option<Entity>),
    Under(Drag),
}

struct Drag {
    label: String,
    from: Pos2,
    /// The edges that are dragged, or none for a move.
    edges: Option<IVec2>,
    nodes: Vec<(RuntimeId, Placement, Mat2)>,
}

/// The selected nodes that a drag takes. A selected child of a selected parent moves with it.
pub(super) fn movable(world: &World, canvas: &Canvas, sight: &Sight) -> Vec<Placed> {
    let is_movable = |it: &Entity| world.get::<Node>(*it).is_some() && is_pickable(world, *it);
    let selected: Vec<_> = Selection::entities(world).filter(is_movable).collect();
    topmost(world, &selected)
        .into_iter()
        .filter_map(|it| canvas.place(world, sight, it))
        .collect()
}

impl Drag {
    fn begin(world: &mut World, nodes: &[Placed], from: Pos2, edges: Option<IVec2>) -> Self {
        let entities: Vec<_> = nodes.iter().map(|it| it.entity).collect();
        let label = step_label(
            world,
            if edges.is_some() { "Resize" } else { "Move" },
            &entities,
        );
        let start = |it: &Placed| {
            let px_from_view = measure::px_from_view(world, it, edges.is_some())?;
            Some((
                RuntimeId::of(world, it.entity),
                measure::placement(world, it)?,
                px_from_view,
            ))
        };
        Self {
            label,
            from,
            edges,
            nodes: nodes.iter().filter_map(start).collect(),
        }
    }

    fn show(&self, world: &mut World, pointer: Pos2, keys: egui::Modifiers) {
        let dragged = Vec2::new(pointer.x - self.from.x, pointer.y - self.from.y);
        let step = if keys.command { STEP } else { 1.0 };
        let edits = self.nodes.iter().filter_map(|(id, start, px_from_view)| {
            let mut by = (*px_from_view * dragged / step).round() * step;
            if keys.shift && self.edges.is_none() {
                let lesser = usize::from(by.y.abs() < by.x.abs());
                by[lesser] = 0.0;
            }
            let to = self
                .edges
                .map_or_else(|| start.moved(by), |edges| start.resized(edges, by));
            id.entity(world).map(|_| differences(*id, &start.node, &to))
        });
        let transaction = Transaction::new(&self.label, edits.flatten());
        if let Err(error) = preview_anew(world, transaction) {
            world.resource_mut::<Notices>().error(error);
        }
    }
}

/// One edit for each field that differs, so that a file gets no others.
fn differences(id: RuntimeId, now: &Node, to: &Node) -> Vec<Edit> {
    let lengths = [
        ("left", now.left, to.left),
        ("right", now.right, to.right),
        ("top", now.top, to.top),
        ("bottom", now.bottom, to.bottom),
        ("width", now.width, to.width),
        ("height", now.height, to.height),
        ("flex_basis", now.flex_basis, to.flex_basis),
    ];
    let growth =
        (now.flex_grow != to.flex_grow).then(|| Edit::set::<Node>(id, "flex_grow", to.flex_grow));
    (lengths.into_iter().filter(|(_, now, to)| now != to))
        .map(|(field, _, to)| Edit::set::<Node>(id, field, to))
        .chain(growth)
        .collect()
}

/// Shows the handles and follows a drag. Returns whether that has the pointer.
pub(super) fn follow(
    ui: &egui::Ui,
    world: &mut World,
    canvas: &Canvas,
    sight: &Sight,
    view: &egui::Response,
) -> bool {
    let input = ui.input(Clone::clone);
    let pointer = input.pointer.latest_pos().unwrap_or_default();
    let mut nodes = movable(world, canvas, sight);
    let grip = match &nodes[..] {
        [only] => paint::handles(ui, only, view),
        _ => None,
    };
    let mut stage = world.resource_mut::<Dragging>().0.take();
    if !input.pointer.primary_down() || input.key_pressed(egui::Key::Escape) {
        let was_under_way = matches!(stage, Some(Stage::Under(_)));
        if was_under_way && input.pointer.primary_down() {
            cancel_gesture(world);
        } else if was_under_way {
            finish_gesture(world);
        }
        return was_under_way;
    }
    if input.pointer.primary_pressed() && view.is_pointer_button_down_on() && !input.modifiers.alt {
        let under = canvas.under(world, sight, pointer);
        stage = if grip.is_some() {
            Some(Stage::Under(Drag::begin(world, &nodes, pointer, grip)))
        } else if under.iter().any(|(it, _)| Selection::contains(world, *it)) {
            Some(Stage::Pressed(pointer, None))
        } else {
            // With a key held, or on a node that only holds others, the drag draws a box.
            let seen = under
                .first()
                .filter(|(_, is_painted)| *is_painted && input.modifiers.is_none());
            seen.map(|(it, _)| Stage::Pressed(pointer, Some(*it)))
        };
    }
    if let Some(Stage::Pressed(from, node)) = stage
        && from.distance(pointer) > SLIP_PX
    {
        if node.is_some() {
            Selection::set(world, node);
            nodes = movable(world, canvas, sight);
        }
        stage = Some(Stage::Under(Drag::begin(world, &nodes, from, None)));
    }
    let is_under_way = matches!(stage, Some(Stage::Under(_)));
    if let Some(Stage::Under(drag)) = &mut stage {
        drag.show(world, pointer, input.modifiers);
    }
    world.resource_mut::<Dragging>().0 = stage;
    is_under_way
}
