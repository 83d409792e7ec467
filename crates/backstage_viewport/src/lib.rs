//! The Scene view, through a camera of the editor's own, and the Game view, through the game's.
//!
//! Tools such as the transform handles draw into the Scene view and take its pointer through
//! [`SceneViewAppExt::add_scene_tool`].

mod bounds;
mod create;
mod game;
mod lookup;
mod messages;
pub mod pictures;
mod scene;

use std::sync::{Arc, Mutex};

use bevy::prelude::*;

pub use bounds::{Bounds, world_bounds};
pub use scene::{
    ScenePicker, SceneTool, SceneView, Sight, landing_point, mesh_under, surface_under,
};

/// The Scene view, and the actions that create things in front of it.
#[derive(Debug, Default)]
pub struct SceneViewPlugin;

impl Plugin for SceneViewPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((scene::plugin, create::plugin, messages::plugin));
    }
}

/// The Game view.
#[derive(Debug, Default)]
pub struct GameViewPlugin;

impl Plugin for GameViewPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(game::plugin);
    }
}

/// Adds to the Scene view.
pub trait SceneViewAppExt {
    /// Adds a [`SceneTool`], which runs whenever the view is drawn in 2D or 3D.
    fn add_scene_tool(
        &mut self,
        tool: impl FnMut(&mut egui::Ui, &mut World, &Sight, &egui::Response) -> bool + Send + 'static,
    ) -> &mut Self;

    /// Adds a tool that runs before the others, so that their handles cover what it draws.
    fn add_scene_tool_below(
        &mut self,
        tool: impl FnMut(&mut egui::Ui, &mut World, &Sight, &egui::Response) -> bool + Send + 'static,
    ) -> &mut Self;

    /// Adds something that a click can select. It is asked before the game's meshes and sprites.
    fn add_scene_picker(&mut self, picker: ScenePicker) -> &mut Self;
}

impl SceneViewAppExt for App {
    fn add_scene_tool(
        &mut self,
        tool: impl FnMut(&mut egui::Ui, &mut World, &Sight, &egui::Response) -> bool + Send + 'static,
    ) -> &mut Self {
        self.world_mut()
            .get_resource_or_init::<scene::Tools>()
            .0
            .push(Arc::new(Mutex::new(tool)));
        self
    }

    fn add_scene_tool_below(
        &mut self,
        tool: impl FnMut(&mut egui::Ui, &mut World, &Sight, &egui::Response) -> bool + Send + 'static,
    ) -> &mut Self {
        let mut tools = self.world_mut().get_resource_or_init::<scene::Tools>();
        tools.0.insert(0, Arc::new(Mutex::new(tool)));
        self
    }

    fn add_scene_picker(&mut self, picker: ScenePicker) -> &mut Self {
        let mut pickers = self.world_mut().get_resource_or_init::<scene::Pickers>();
        pickers.0.push(picker);
        self
    }
}
