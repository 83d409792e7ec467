//! Each level is a scene file, spawned on entering its state and despawned on leaving it.

use backstage_runtime::prelude::*;
use bevy::{input::common_conditions::input_just_pressed, prelude::*};

use super::Screen;

pub fn plugin(app: &mut App) {
    for level in Level::ALL {
        app.add_systems(OnEnter(Screen::Level(level)), spawn_level)
            .add_systems(
                Update,
                return_to_menu.run_if(
                    in_state(Screen::Level(level)).and(input_just_pressed(KeyCode::Escape)),
                ),
            );
    }
}

/// One of the islands.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// Grass, trees and crates.
    Meadow,
    /// Stone platforms at dusk.
    Ruins,
}

impl Level {
    /// The levels, in the order in which they are played.
    pub const ALL: [Self; 2] = [Self::Meadow, Self::Ruins];

    /// The name that the player sees.
    pub fn title(self) -> &'static str {
        match self {
            Self::Meadow => "Meadow",
            Self::Ruins => "Ruins",
        }
    }

    /// The scene file.
    pub fn path(self) -> &'static str {
        match self {
            Self::Meadow => "levels/meadow.scene.ron",
            Self::Ruins => "levels/ruins.scene.ron",
        }
    }

    /// Where finishing this level leads.
    pub fn next_screen(self) -> Screen {
        match self {
            Self::Meadow => Screen::Level(Self::Ruins),
            Self::Ruins => Screen::Menu,
        }
    }
}

fn spawn_level(mut commands: Commands, screen: Res<State<Screen>>, assets: Res<AssetServer>) {
    if let Screen::Level(level) = **screen {
        commands.spawn((
            Name::new(level.title()),
            SceneFile(assets.load(level.path())),
            DespawnOnExit(**screen),
        ));
    }
}

fn return_to_menu(mut next: ResMut<NextState<Screen>>) {
    next.set(Screen::Menu);
}
