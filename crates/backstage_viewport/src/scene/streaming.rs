//! Has streamed prefabs appear around the Scene view too, so that they can be seen where they are edited.

use backstage_core::{
    capture::CaptureAppExt,
    schedule::{EditorFrame, EditorSystems},
    state::{Mode, PlayState},
};
use backstage_runtime::bakers::{EditorViewpoint, StreamingSettings};
use bevy::prelude::*;

use super::SceneView;

fn lend_viewpoint(mode: Res<Mode>, view: Res<SceneView>, mut viewpoint: ResMut<EditorViewpoint>) {
    let sight = view.sight().filter(|_| mode.play == PlayState::Editing);
    // A flat view is far in front of what it shows.
    viewpoint.0 =
        sight.map(|it| it.eye().translation * Vec3::new(1.0, 1.0, f32::from(!it.is_2d())));
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<EditorViewpoint>()
        .never_restore::<EditorViewpoint>()
        .restore_by_clone::<StreamingSettings>()
        .add_systems(EditorFrame, lend_viewpoint.in_set(EditorSystems::Apply));
}
