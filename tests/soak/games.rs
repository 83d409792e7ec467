//! The examples, without the commands that would reach beyond a run's folder.

#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../../examples/extend.rs"]
mod extend;
#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../../examples/platformer.rs"]
mod platformer;
#[path = "../../examples/playground/game/mod.rs"]
mod playground;

use backstage_assets::Trash;
use backstage_core::action::{Action, ActionAppExt, ActionError, Actions};
use bevy::{
    log::{Level, LogPlugin},
    prelude::*,
};
use bevy_backstage::prelude::*;
use serde_json::Value;

/// They start programs, end this one, open a port, or read other folders.
const BARRED: &[&str] = &[
    "asset.import",
    "asset.reveal",
    "editor.quit",
    "editor.restart",
    "project.build",
    "project.rebuild",
    "project.rebuild_on_change",
    "remote.listen",
    "source.open",
];

#[derive(Clone, Copy, Debug)]
pub enum Game {
    Playground,
    Platformer,
    Extend,
}

impl Game {
    pub const ALL: [Self; 3] = [Self::Playground, Self::Platformer, Self::Extend];

    pub fn of(seed: u64) -> Self {
        Self::ALL[seed as usize % Self::ALL.len()]
    }

    /// Adds it and the editor, which opens at launch. `DefaultPlugins` must come first, without a logger.
    pub fn add_to(self, app: &mut App) {
        app.add_plugins(LogPlugin {
            level: Level::ERROR,
            filter: String::new(),
            custom_layer: bevy_backstage::log_layer,
            ..default()
        })
        .insert_resource(EditorSettings::default().opening_at_launch());
        match self {
            Self::Playground => app
                .add_plugins((playground::plugin, EditorPlugins))
                .open_editor_in(playground::Screen::Level(playground::Level::Meadow)),
            Self::Platformer => app.add_plugins((platformer::game, EditorPlugins)),
            Self::Extend => {
                app.add_plugins((extend::game, EditorPlugins, extend::editor_extensions))
            }
        };
        app.insert_resource(Trash(|_| Err("a soak deletes nothing".to_owned())));
        for id in BARRED {
            let label = app
                .world()
                .resource::<Actions>()
                .find(id)
                .unwrap()
                .label()
                .to_owned();
            let refuse =
                |_: &mut World, _: Value| Err::<(), _>(ActionError::failed("not in a soak"));
            app.add_action(Action::new(*id, label, refuse));
        }
    }
}
