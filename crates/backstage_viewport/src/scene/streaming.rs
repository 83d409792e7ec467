//! Has streamed prefabs appear around the Scene view too, so that they can be seen where they are edited.

use backstage_core::{
    capture::CaptureAppExt,
    schedule::{EditorFrame, EditorSystems},
    state::{Mode, PlayState},
};
use backstage_runtime::bakers::StreamingSettings;
use bevy::prelude::*;

use super::SceneView;

fn lend_viewpoint(
    mode: Res<Mode>,
    view: Res<SceneView>,
    mut settings: If<ResMut<StreamingSettings>>,
    mut is_lent: Local<bool>,
) {
    let sight = view.sight().filter(|_| mode.play == PlayState::Editing);
    // A flat view is far in front of what it shows.
    let point = sight.map(|it| it.eye().translation * Vec3::new(1.0, 1.0, f32::from(!it.is_2d())));
    if std::mem::replace(&mut *is_lent, point.is_some()) || point.is_some() {
        settings.bypass_change_detection().viewpoint = point;
    }
}

pub(super) fn plugin(app: &mut App) {
    app.never_restore::<StreamingSettings>()
        .add_systems(EditorFrame, lend_viewpoint.in_set(EditorSystems::Apply));
}
