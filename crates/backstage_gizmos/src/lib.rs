//! Move, rotate and scale handles in the Scene view, and the actions that arrange a selection.

mod arrange;
mod drag;
mod handles;
mod motion;
mod paint;
mod snapping;
mod space;
mod stepping;
mod subject;
mod tools;

use backstage_viewport::SceneViewAppExt;
use bevy::prelude::*;

/// The transform handles with their keys and snapping, and Align and Distribute.
#[derive(Debug, Default)]
pub struct GizmosPlugin;

impl Plugin for GizmosPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<handles::Handles>()
            .add_scene_tool(handles::show)
            .add_plugins((
                tools::plugin,
                snapping::plugin,
                arrange::plugin,
                stepping::plugin,
            ));
    }
}
