//! Draws the Scene view, and hands its pointer to the navigation, the tools and the selection.

use std::sync::PoisonError;

use backstage_core::selection::Selection;
use backstage_ui::{theme, widgets};
use backstage_undo::instance_of;
use bevy::prelude::*;
use egui::{Align2, Sense, vec2};

use super::{
    Pickers, SceneView, SceneViewPreferences, Sight, Tools, align, bar,
    camera::{self, Role},
    compass, grid, isolation,
    markers::Markers,
    picking,
    render::Drawing,
    select::{self, Request},
    steering::Steering,
    ui_mode,
};

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    bar::show(ui, world);
    let (rect, _) = ui.allocate_exact_size(
        ui.available_size().max(egui::Vec2::splat(1.0)),
        Sense::hover(),
    );
    let response = ui.interact(rect, ui.id().with("view"), Sense::CLICK | Sense::DRAG);
    widgets::label_for_tools(&response, "Scene view");
    ui.shrink_clip_rect(rect);

    world.resource_mut::<SceneView>().rect = Some(rect);
    if !camera::exists(world) && !world.resource::<SceneView>().was_moved {
        align::start_from_game_camera(world);
    }
    isolation::follow(world);
    let steering = Steering::read(ui, &response);
    if world.resource::<SceneView>().is_ui {
        ui_mode::show(ui, world, &response, &steering);
    } else {
        show_world(ui, world, &response, &steering);
    }
    isolation::paint_frame(ui, world, rect);
    // It would cover the measurements of a node at the bottom of the screen.
    if !world.resource::<SceneView>().is_ui || Selection::primary(world).is_none() {
        paint_hint(ui, world.resource(), &response);
    }
}

fn show_world(
    ui: &mut egui::Ui,
    world: &mut World,
    response: &egui::Response,
    steering: &Steering,
) {
    let view = world.resource_mut::<SceneView>().into_inner();
    let before = (view.orbit, view.flat);
    if view.is_2d {
        steering.steer_flat(&mut view.flat);
    } else {
        steering.steer_orbit(&mut view.orbit, response.rect);
    }
    view.was_moved |= before != (view.orbit, view.flat);
    let Some(sight) = view.sight() else {
        return;
    };
    let shown = *world.resource::<SceneViewPreferences>();
    paint_world(ui, world, &sight, shown);
    let markers = if shown.icons {
        Markers::paint(ui.painter(), world, &sight)
    } else {
        Markers::default()
    };

    let mut is_taken = steering.has_pointer();
    for tool in world.resource::<Tools>().0.clone() {
        let mut tool = tool.lock().unwrap_or_else(PoisonError::into_inner);
        is_taken |= tool(ui, world, &sight, response);
    }
    if let Some(request) = select::follow(ui, world, response, is_taken) {
        let found = find(
            world,
            &sight,
            &markers,
            request,
            ui.input(|it| it.modifiers),
        );
        select::choose(ui, world, request, found);
    }
    if !sight.is_2d() {
        compass::show(ui, world, &sight);
    }
}

/// What a click or a box would select, from the front to the back.
fn find(
    world: &mut World,
    sight: &Sight,
    markers: &Markers,
    request: Request,
    keys: egui::Modifiers,
) -> Vec<Entity> {
    let mut icons = markers.find(request);
    icons.retain(|it| picking::is_pickable(world, *it));
    let (of_tools, drawn, may_enter) = match request {
        Request::Click(at) => {
            let pickers = world.resource::<Pickers>().0.clone();
            let picked = Vec::from_iter(pickers.iter().filter_map(|pick| pick(world, sight, at)));
            // Ctrl-click on a selected instance takes that out, and on a part goes on with parts.
            let has_whole =
                Selection::primary(world).is_some_and(|it| instance_of(world, it) == Some(it));
            let is_toggle = keys.command || keys.shift;
            (
                picked,
                picking::under(world, sight, at),
                !(is_toggle && has_whole),
            )
        }
        Request::Box(area) => (Vec::new(), picking::inside(world, sight, area), false),
    };
    let whole = |it| picking::whole_of(world, it, may_enter);
    (icons.into_iter().map(whole))
        .chain(of_tools)
        .chain(drawn.into_iter().map(whole))
        .collect()
}

/// The pictures that the editor's cameras take later in this frame.
fn paint_world(ui: &egui::Ui, world: &mut World, sight: &Sight, shown: SceneViewPreferences) {
    camera::show(ui, world, Role::World, sight);
    if shown.grid && sight.is_2d() {
        grid::paint_flat(ui.painter(), sight);
    }
    let has_outline = shown.selection_outline
        && world.resource::<SceneView>().shows_world
        && Selection::primary(world).is_some();
    if has_outline {
        camera::show(ui, world, Role::Outline, sight);
    }
    let mut drawing = world.resource_mut::<Drawing>();
    drawing.grid = (shown.grid && !sight.is_2d()).then_some(*sight);
    drawing.hides_gizmos = !shown.game_gizmos;
    drawing.pixels_per_point = ui.pixels_per_point();
}

fn paint_hint(ui: &egui::Ui, view: &SceneView, response: &egui::Response) {
    let hint = if view.is_ui {
        "Drag a node or its handles  ·  Right-drag pans  ·  Wheel zooms  ·  F frames"
    } else if view.is_2d {
        "Right-drag pans  ·  Wheel zooms  ·  F frames"
    } else if view.orbit.is_orthographic() {
        "Alt-drag orbits  ·  Right-drag pans  ·  Wheel zooms  ·  F frames"
    } else if response.dragged_by(egui::PointerButton::Secondary) {
        "W A S D fly  ·  Q E go down and up  ·  Shift is faster"
    } else {
        "Alt-drag orbits  ·  Middle-drag pans  ·  Right-drag flies  ·  F frames"
    };
    let colors = theme::scene_colors();
    let galley =
        ui.painter()
            .layout_no_wrap(hint.into(), egui::FontId::proportional(11.0), colors.text);
    let place = Align2::LEFT_BOTTOM.anchor_size(
        response.rect.left_bottom() + vec2(14.0, -11.0),
        galley.size(),
    );
    if response.contains_pointer() && response.rect.contains_rect(place) {
        ui.painter().rect_filled(
            place.expand2(vec2(6.0, 3.0)),
            theme::CORNER,
            colors.chrome.gamma_multiply(0.9),
        );
        ui.painter().galley(place.min, galley, colors.text);
    }
}
