//! The Scene view's UI mode, in which the nodes of bevy_ui are selected, moved and resized.

mod canvas;
mod drag;
mod measure;
mod paint;
mod placement;

use backstage_ui::{icons, theme, widgets};
use bevy::{
    prelude::*,
    render::{sync_world::RenderEntity, view::Hdr},
};

pub(super) use drag::Dragging;

use super::{
    Flat, SceneView, Sight,
    camera::{self, Role},
    render::Drawing,
    select::{self, Request},
    steering::Steering,
};
use crate::{bounds::Bounds, game};
use canvas::{Canvas, in_view};

/// The room around the whole screen.
const BORDER_PX: f32 = 28.0;
/// The renderer draws the screen no larger than this, in physical pixels.
const LARGEST_PX: f32 = 8000.0;

fn whole_screen(canvas: &Canvas, view_size: Vec2) -> Flat {
    let room = (view_size - 2.0 * BORDER_PX).max(Vec2::splat(16.0));
    Flat {
        centre: Vec2::new(0.5, -0.5) * canvas.size,
        units_per_px: (canvas.size / room).max_element().max(1e-3),
    }
}

/// Moves the view to some nodes, or with none to the whole screen.
pub(super) fn frame(world: &mut World, nodes: &[Entity]) {
    let (canvas, size) = (Canvas::of(world), world.resource::<SceneView>().size());
    let mut flat = whole_screen(&canvas, size);
    let sight = flat.sight(egui::Rect::from_min_size(
        egui::Pos2::ZERO,
        egui::vec2(size.x, size.y),
    ));
    let placed = nodes
        .iter()
        .filter_map(|it| canvas.place(world, &sight, *it));
    let corners = placed.flat_map(|it| it.corners(it.area()));
    let bounds = Bounds::around(corners.map(|it| sight.ray(it).origin));
    world.resource_mut::<SceneView>().canvas = bounds.map(|bounds| {
        flat.frame(bounds, size);
        // Much larger than life, text is a blur.
        flat.units_per_px = flat.units_per_px.max(0.5);
        flat
    });
}

pub(super) fn show(
    ui: &mut egui::Ui,
    world: &mut World,
    view: &egui::Response,
    steering: &Steering,
) {
    let canvas = Canvas::of(world);
    let sight = steer(world, &canvas, steering, view.rect, ui.pixels_per_point());
    mirror(ui, world, &canvas, &sight);
    paint::screen(ui.painter(), &canvas, &sight);
    if canvas.cameras.is_empty() {
        let whole = ui.new_child(egui::UiBuilder::new().max_rect(view.rect));
        widgets::empty_state(
            &whole,
            icons::LAYOUT,
            "No camera shows any UI. Add a node from the Create menu",
        );
    }
    let pointer = view
        .hover_pos()
        .filter(|_| !ui.input(|it| it.pointer.any_down()));
    let hovered = pointer.and_then(|at| canvas.under(world, &sight, at).first().copied());
    if let Some(node) = hovered.and_then(|(it, _)| canvas.place(world, &sight, it)) {
        paint::edge(
            ui.painter(),
            &node,
            egui::Stroke::new(1.5, theme::scene_colors().accent),
        );
    }
    paint::nodes(ui, world, &canvas, &sight);

    let is_taken = drag::follow(ui, world, &canvas, &sight, view) || steering.has_pointer();
    let Some(request) = select::follow(ui, world, view, is_taken) else {
        return;
    };
    let found = match request {
        Request::Click(at) => canvas
            .under(world, &sight, at)
            .into_iter()
            .map(|(it, _)| it)
            .collect(),
        Request::Box(area) => {
            let inside = canvas.nodes(world, &sight).filter(|node| {
                node.corners(node.area())
                    .iter()
                    .all(|it| area.contains(*it))
            });
            let mut inside: Vec<_> = inside.map(|it| it.entity).collect();
            inside.reverse();
            backstage_core::entities::topmost(world, &inside)
        }
    };
    select::choose(ui, world, request, found);
}

fn steer(
    world: &mut World,
    canvas: &Canvas,
    steering: &Steering,
    rect: egui::Rect,
    pixels_per_point: f32,
) -> Sight {
    let mut view = world.resource_mut::<SceneView>();
    let before = view
        .canvas
        .unwrap_or_else(|| whole_screen(canvas, view.size()));
    let mut flat = before;
    steering.steer_flat(&mut flat);
    let least = canvas.size.max_element() * pixels_per_point / LARGEST_PX;
    if flat.units_per_px < least {
        flat = Flat {
            units_per_px: least,
            ..before
        };
    }
    if flat != before {
        view.canvas = Some(flat);
    }
    flat.sight(rect)
}

/// Has the renderer draw the game's UI into the view.
fn mirror(ui: &egui::Ui, world: &mut World, canvas: &Canvas, sight: &Sight) {
    game::keep_drawing(world);
    let is_hdr = canvas
        .cameras
        .last()
        .is_some_and(|(it, _)| world.get::<Hdr>(*it).is_some());
    camera::show(ui, world, Role::Ui { is_hdr }, sight);
    let physical = |point| {
        let at = (in_view(sight, point) - sight.rect().min) * ui.pixels_per_point();
        Vec2::new(at.x, at.y)
    };
    let mirrors = canvas.cameras.iter().filter_map(|(camera, area)| {
        let rendered = world.get::<RenderEntity>(*camera)?.id();
        Some((
            rendered,
            Rect::from_corners(physical(area.min), physical(area.max)),
        ))
    });
    world.resource_mut::<Drawing>().mirrors = mirrors.collect();
}
