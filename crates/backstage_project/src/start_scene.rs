//! Opens the project's start scene in a game that has spawned nothing of its own.

use backstage_core::{
    action::ActionWorldExt,
    entities::content,
    project::GameSettings,
    session::Session,
    state::{EditorState, Mode},
};
use backstage_undo::Documents;
use bevy::prelude::*;
use serde_json::json;

fn open(world: &mut World) {
    let path = world
        .resource::<GameSettings>()
        .start_scene
        .trim()
        .to_owned();
    let is_blank = |world: &World| {
        let is_something = |it: Entity| {
            let it = world.entity(it);
            it.contains::<backstage_scene::SceneFile>()
                || it.contains::<Visibility>() && !it.contains::<Camera>()
        };
        world
            .resource::<Documents>()
            .iter()
            .all(|it| it.1.is_blank())
            && !content(world).any(is_something)
    };
    if !path.is_empty()
        && !world.contains_resource::<Session>()
        && !Mode::of(world).has_checkpoint
        && is_blank(world)
    {
        world.run_action_or_notify("scene.open", json!({ "path": path }));
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(EditorState::Open), open.run_if(run_once));
}
