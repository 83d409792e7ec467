//! Names the messages of the window and the renderer that the freeze has no types for.

use backstage_play::PlayAppExt;
use bevy::prelude::*;
use bevy_egui::input::EguiInputEvent;
use bevy_winit::RawWinitWindowEvent;

pub(crate) fn plugin(app: &mut App) {
    app.age_while_frozen::<RawWinitWindowEvent>()
        .age_while_frozen::<EguiInputEvent>()
        .age_while_frozen::<AssetEvent<GizmoAsset>>()
        .age_while_frozen::<AssetEvent<StandardMaterial>>()
        .age_while_frozen::<AssetEvent<ColorMaterial>>();
}
