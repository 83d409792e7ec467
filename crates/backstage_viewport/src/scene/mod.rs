//! The Scene view: its state, its panel and its actions.

mod camera;
mod grid;
mod isolation;
mod markers;
mod navigation;
mod picking;
mod sight;

use std::sync::{Arc, Mutex, PoisonError};

use backstage_core::{
    action::{Action, ActionAppExt, NoParams},
    entities::{content, topmost},
    selection::Selection,
    session,
};
use backstage_ui::{DockSlot, Panel, ToolbarButton, UiAppExt, icons, theme};
use backstage_undo::Documents;
use bevy::prelude::*;
use egui::{Align2, Color32, Sense, vec2};

use navigation::{Flat, Orbit};
pub use picking::{landing_point, surface_under};
pub use sight::Sight;

use crate::bounds::{Bounds, drawn_corners, world_bounds};

/// Draws into the Scene view and reads its input. Returns whether it is using the pointer, in
/// which case a click selects nothing and a drag starts no box.
///
/// [`add_scene_tool`](crate::SceneViewAppExt::add_scene_tool) also takes a closure of this shape.
pub type SceneTool = fn(&mut egui::Ui, &mut World, &Sight, &egui::Response) -> bool;

type AnyTool = dyn FnMut(&mut egui::Ui, &mut World, &Sight, &egui::Response) -> bool + Send;

/// Shared and not taken out to run, so that a tool's panic loses none.
#[derive(Resource, Default)]
pub(crate) struct Tools(pub Vec<Arc<Mutex<AnyTool>>>);

/// Finds the entity that a click selects among what a tool has drawn.
pub type ScenePicker = fn(&mut World, &Sight, egui::Pos2) -> Option<Entity>;

#[derive(Resource, Default)]
pub(crate) struct Pickers(pub Vec<ScenePicker>);

/// Where the Scene view looks.
#[derive(Resource, Debug)]
pub struct SceneView {
    orbit: Orbit,
    flat: Flat,
    is_2d: bool,
    shows_grid: bool,
    shows_world: bool,
    shows_transform_handles: bool,
    /// Until the user moves it, the view starts from the game's camera whenever the editor opens.
    was_moved: bool,
    /// Where it was last drawn.
    rect: Option<egui::Rect>,
    /// Whether it has been drawn in this frame.
    is_drawn: bool,
}

impl Default for SceneView {
    fn default() -> Self {
        Self {
            orbit: default(),
            flat: default(),
            is_2d: false,
            shows_grid: true,
            shows_world: true,
            shows_transform_handles: true,
            was_moved: false,
            rect: None,
            is_drawn: false,
        }
    }
}

impl SceneView {
    /// What the view showed when it was last drawn.
    pub fn sight(&self) -> Option<Sight> {
        let rect = self.rect?;
        Some(if self.is_2d {
            self.flat.sight(rect)
        } else {
            self.orbit.sight(rect)
        })
    }

    /// Whether it shows the game's meshes and sprites, and not only what tools draw.
    pub fn shows_world(&self) -> bool {
        self.shows_world
    }

    /// Shows or hides the game's meshes and sprites. Hidden, they cannot be clicked either.
    pub fn show_world(&mut self, is_shown: bool) {
        self.shows_world = is_shown;
    }

    /// Whether the selection has its move, rotate or scale handles.
    pub fn shows_transform_handles(&self) -> bool {
        self.shows_transform_handles
    }

    /// Hides those handles for a tool that has its own. Choosing a transform tool shows them again.
    pub fn show_transform_handles(&mut self, is_shown: bool) {
        self.shows_transform_handles = is_shown;
    }

    fn frame(&mut self, bounds: Bounds) {
        let size = self
            .rect
            .map_or(Vec2::splat(600.0), |it| Vec2::new(it.width(), it.height()));
        self.was_moved = true;
        if self.is_2d {
            self.flat.frame(bounds, size);
        } else {
            self.orbit.frame(bounds, size.x / size.y);
        }
    }
}

fn show(ui: &mut egui::Ui, world: &mut World) {
    let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    let response = ui.interact(rect, ui.id().with("view"), Sense::CLICK | Sense::DRAG);
    backstage_ui::widgets::label_for_tools(&response, "Scene view");
    ui.shrink_clip_rect(rect);
    if !camera::exists(world) && !world.resource::<SceneView>().was_moved {
        camera::start_from_game_camera(world, rect);
    }

    isolation::follow(world);

    let mut view = world.resource_mut::<SceneView>();
    (view.rect, view.is_drawn) = (Some(rect), true);
    let is_navigating = navigation::navigate(ui, &response, &mut view);
    let (Some(sight), shows_grid) = (view.sight(), view.shows_grid) else {
        return;
    };
    if let Some(texture) = camera::aim(world, &sight, ui.pixels_per_point()) {
        let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        ui.painter().image(texture, rect, whole, Color32::WHITE);
    }
    if shows_grid && sight.is_2d() {
        grid::paint_flat(ui.painter(), &sight);
    }
    let markers = markers::paint(ui.painter(), world, &sight);
    paint_hint(ui, &response, &sight);
    isolation::paint_frame(ui, world, rect);

    let mut is_taken = is_navigating;
    for tool in world.resource::<Tools>().0.clone() {
        let mut tool = tool.lock().unwrap_or_else(PoisonError::into_inner);
        is_taken |= tool(ui, world, &sight, &response);
    }
    if let Some(pointer) = response
        .interact_pointer_pos()
        .filter(|_| response.clicked() && !is_taken)
    {
        let pickers = world.resource::<Pickers>().0.clone();
        let hit = markers
            .at(pointer)
            .or_else(|| pickers.iter().find_map(|pick| pick(world, &sight, pointer)))
            .or_else(|| picking::under(world, &sight, pointer).first().copied())
            .filter(|it| picking::is_pickable(world, *it));
        match hit {
            Some(entity) if ui.input(|it| it.modifiers.command || it.modifiers.shift) => {
                Selection::toggle(world, entity)
            }
            None if ui.input(|it| it.modifiers.any()) => {}
            _ => Selection::set(world, hit),
        }
    }
}

fn paint_hint(ui: &egui::Ui, response: &egui::Response, sight: &Sight) {
    let hint = if sight.is_2d() {
        "Right-drag pans  ·  Wheel zooms  ·  F frames"
    } else if response.dragged_by(egui::PointerButton::Secondary) {
        "W A S D fly  ·  Q E go down and up  ·  Shift is faster"
    } else {
        "Alt-drag orbits  ·  Middle-drag pans  ·  Right-drag flies  ·  F frames"
    };
    let galley = ui.painter().layout_no_wrap(
        hint.into(),
        egui::FontId::proportional(11.0),
        theme::colors().text,
    );
    let place = Align2::LEFT_BOTTOM.anchor_size(
        sight.rect().left_bottom() + vec2(14.0, -11.0),
        galley.size(),
    );
    if response.contains_pointer() && sight.rect().contains_rect(place) {
        ui.painter().rect_filled(
            place.expand2(vec2(6.0, 3.0)),
            theme::CORNER,
            theme::colors().chrome.gamma_multiply(0.7),
        );
        ui.painter().galley(place.min, galley, theme::colors().text);
    }
}

fn frame_selection(world: &mut World) {
    let selected: Vec<_> = Selection::entities(world).collect();
    let bounds = if selected.is_empty() {
        let placed = content(world)
            .filter(|it| Documents::is_in_sight(world, *it))
            .filter_map(|it| Some((it, world.get::<GlobalTransform>(it)?.affine())));
        Bounds::around(placed.flat_map(|(entity, place)| drawn_corners(world, entity, place)))
    } else {
        world_bounds(world, &topmost(world, &selected))
    };
    if let Some(bounds) = bounds {
        world.resource_mut::<SceneView>().frame(bounds);
    }
}

/// The 3D view, the 2D view, and whether the latter is shown.
type Carried = Option<(Orbit, Flat, bool)>;

fn describe(world: &mut World) -> Carried {
    let view = world.resource::<SceneView>();
    view.rect.map(|_| (view.orbit, view.flat, view.is_2d))
}

fn resume(world: &mut World) {
    if let Some(Some(carried)) = session::take::<Carried>(world, "camera") {
        let mut view = world.resource_mut::<SceneView>();
        (view.orbit, view.flat, view.is_2d) = carried;
        view.was_moved = true;
    }
}

pub(crate) fn plugin(app: &mut App) {
    session::keep(app, "camera", describe);
    app.init_resource::<SceneView>()
        .add_systems(Startup, resume)
        .init_resource::<Tools>()
        .init_resource::<Pickers>()
        .add_plugins((camera::plugin, grid::plugin, isolation::plugin))
        .add_panel(Panel::new(
            "scene",
            "Scene",
            icons::CUBE,
            DockSlot::Centre,
            show,
        ))
        .add_action(
            Action::new("view.frame", "Frame selection", |world, _: NoParams| {
                frame_selection(world);
                Ok(())
            })
            .description("Moves the Scene view to the selection, or with none to everything")
            .shortcut("F")
            .menu("View", 0)
            .in_context_menu(301),
        )
        .add_action(
            Action::new("view.toggle_2d", "2D view", |world, _: NoParams| {
                let mut view = world.resource_mut::<SceneView>();
                (view.is_2d, view.was_moved) = (!view.is_2d, true);
                Ok(())
            })
            .description("Switches the Scene view between 3D, and sprites and 2D meshes")
            .menu("View", 1)
            .checked_if(|world| world.resource::<SceneView>().is_2d),
        )
        .add_action(
            Action::new("view.toggle_grid", "Grid", |world, _: NoParams| {
                world.resource_mut::<SceneView>().shows_grid ^= true;
                Ok(())
            })
            .description("Shows or hides the grid of the Scene view")
            .shortcut("G")
            .menu("View", 2)
            .checked_if(|world| world.resource::<SceneView>().shows_grid),
        )
        .add_toolbar_button(ToolbarButton::new("view.frame", icons::CROSSHAIR).starting_a_group())
        .add_toolbar_button(ToolbarButton::new("view.toggle_grid", icons::GRID_FOUR))
        .add_toolbar_button(ToolbarButton::new("view.toggle_2d", icons::SQUARE));
}
