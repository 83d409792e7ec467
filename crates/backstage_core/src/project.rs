//! The settings that every project has.

use bevy::prelude::*;

use crate::preferences::PreferencesAppExt;

/// The page "Game" of the project's settings.
#[derive(Resource, Reflect, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GameSettings {
    /// The asset path of the scene that the game begins with. Generated code has it as
    /// `scenes::START`, and the editor opens it in a game that has spawned nothing.
    pub start_scene: String,
    /// The tags that the inspector offers, beside those that are in use.
    pub tags: Vec<String>,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_project_settings::<GameSettings>("Game");
}
