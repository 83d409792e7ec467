//! The Scene view: its state, and the parts that make it up.

mod actions;
mod align;
mod bar;
pub(crate) mod camera;
mod compass;
mod game_gizmos;
mod grid;
mod isolation;
mod markers;
mod navigation;
mod panel;
pub(crate) mod picking;
mod render;
mod select;
mod sight;
mod steering;
mod streaming;
mod ui_mode;
mod visibility;

use std::sync::{Arc, Mutex};

use backstage_core::{preferences::PreferencesAppExt, session};
use backstage_ui::{DockSlot, Panel, UiAppExt, icons};
use bevy::prelude::*;

use navigation::{Flat, Orbit};
pub(crate) use picking::land;
pub use picking::{landing_point, mesh_under, surface_under};
pub use sight::Sight;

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

/// What the Scene view draws besides the game.
#[derive(Resource, Reflect, Clone, Copy, Debug)]
struct SceneViewPreferences {
    /// The grid on the ground, or in 2D and the axis views the one that faces you.
    grid: bool,
    /// An outline around what is selected.
    selection_outline: bool,
    /// Icons for cameras, lights and sounds, and the shapes of those that are selected.
    icons: bool,
    /// The lines that the game draws with Bevy's gizmos.
    game_gizmos: bool,
}

impl Default for SceneViewPreferences {
    fn default() -> Self {
        Self {
            grid: true,
            selection_outline: true,
            icons: true,
            game_gizmos: true,
        }
    }
}

/// Where the Scene view looks.
#[derive(Resource, Debug)]
pub struct SceneView {
    orbit: Orbit,
    flat: Flat,
    /// The view of the UI. None shows the whole screen.
    canvas: Option<Flat>,
    is_2d: bool,
    /// The UI mode lies over the 2D or 3D view, which stays as it was.
    is_ui: bool,
    shows_world: bool,
    shows_transform_handles: bool,
    /// Until the user moves it, the view starts from the game's camera whenever the editor opens.
    was_moved: bool,
    landing_step: Option<f32>,
    /// Where it was last drawn.
    rect: Option<egui::Rect>,
}

impl Default for SceneView {
    fn default() -> Self {
        Self {
            orbit: default(),
            flat: default(),
            canvas: None,
            is_2d: false,
            is_ui: false,
            shows_world: true,
            shows_transform_handles: true,
            was_moved: false,
            landing_step: None,
            rect: None,
        }
    }
}

impl SceneView {
    /// Has [`landing_point`] snap to a grid of this step, or not.
    pub fn snap_landings(&mut self, step: Option<f32>) {
        self.landing_step = step.filter(|it| it.is_normal());
    }

    /// What the view shows of the world, or in the UI mode what it showed before.
    pub fn sight(&self) -> Option<Sight> {
        let rect = self.rect?;
        Some(if self.is_2d {
            self.flat.sight(rect)
        } else {
            self.orbit.sight(rect)
        })
    }

    /// Where it is in the window, in egui's points, if it was showing in the last frame.
    pub fn shown_at(world: &World) -> Option<egui::Rect> {
        let rect = world.get_resource::<Self>()?.rect;
        rect.filter(|_| camera::is_active(world))
    }

    /// Whether it is in the UI mode, which shows bevy_ui in place of the world and runs no tools.
    pub fn is_ui(&self) -> bool {
        self.is_ui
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

    fn is_3d(&self) -> bool {
        !self.is_2d && !self.is_ui
    }

    /// Goes to the 3D or the 2D view, by the user's choice.
    fn choose(&mut self, is_2d: bool) {
        (self.is_2d, self.is_ui, self.was_moved) = (is_2d, false, true);
    }

    fn size(&self) -> Vec2 {
        self.rect
            .map_or(Vec2::splat(600.0), |it| Vec2::new(it.width(), it.height()))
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
    if let Some(carried) = session::take(world, "UI mode") {
        let mut view = world.resource_mut::<SceneView>();
        (view.is_ui, view.canvas) = carried;
    }
}

pub(crate) fn plugin(app: &mut App) {
    session::keep(app, "camera", describe);
    session::keep(app, "UI mode", |world| {
        let view = world.resource::<SceneView>();
        (view.is_ui, view.canvas)
    });
    app.init_resource::<SceneView>()
        .init_resource::<Tools>()
        .init_resource::<Pickers>()
        .init_resource::<select::Pointer>()
        .init_resource::<isolation::Visit>()
        .init_resource::<ui_mode::Dragging>()
        .add_preferences::<SceneViewPreferences>("Scene view")
        .add_systems(Startup, resume)
        .add_plugins((
            actions::plugin,
            align::plugin,
            camera::plugin,
            game_gizmos::plugin,
            render::plugin,
            streaming::plugin,
            visibility::plugin,
        ))
        .add_panel(Panel::new(
            "scene",
            "Scene",
            icons::CUBE,
            DockSlot::Centre,
            panel::show,
        ));
}
