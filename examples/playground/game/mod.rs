//! The game itself. It is written like any other Bevy game, and loads its levels from scene files.

pub mod camera;
pub mod gate;
mod hud;
mod level;
mod loading;
mod menu;
pub mod pickup;
pub mod player;
mod quality;
mod widgets;

use backstage_runtime::prelude::*;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

pub use level::Level;

/// Adds the whole game. `DefaultPlugins` must come first.
pub fn plugin(app: &mut App) {
    app.add_plugins((RuntimePlugins, RapierPhysicsPlugin::<NoUserData>::default()))
        .init_state::<Screen>()
        .register_type_mutable_state::<Screen>()
        .insert_resource(ClearColor(Color::srgb(0.64, 0.815, 0.94)))
        .insert_resource(GlobalAmbientLight {
            color: Color::srgb(0.78, 0.87, 1.0),
            brightness: 650.0,
            ..default()
        })
        .add_plugins((
            camera::plugin,
            gate::plugin,
            hud::plugin,
            level::plugin,
            loading::plugin,
            menu::plugin,
            pickup::plugin,
            player::plugin,
            quality::plugin,
        ));
}

/// What the player is looking at.
#[derive(States, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Screen {
    /// Waiting for the levels and everything that they use.
    #[default]
    Loading,
    /// The title screen.
    Menu,
    /// Playing a level.
    Level(Level),
}
