//! What the overlay needs of bevy_egui's renderer and of Bevy's.

use backstage_core::{
    schedule::{EditorReveal, RevealSystems},
    state::editor_is_open,
};
use bevy::{
    ecs::schedule::ScheduleLabel,
    prelude::*,
    render::{Render, RenderApp, RenderSystems, camera::ExtractedCamera},
};
use bevy_egui::{EguiPlugin, free_egui_textures_system, update_egui_textures_system};

use crate::overlay::CAMERA_ORDER;

/// All 2D cameras of a window share one depth texture, and wgpu panics unless they all have its
/// sample count. In the render world, since the game can add such a camera at any time in a frame.
fn match_samples_of_2d_cameras(mut cameras: Query<(&ExtractedCamera, &mut Msaa), With<Camera2d>>) {
    let is_ours =
        |camera: &ExtractedCamera| camera.order.unsigned_abs() == CAMERA_ORDER.unsigned_abs();
    let games: Vec<_> = cameras
        .iter()
        .filter(|(it, _)| !is_ours(it))
        .map(|(it, msaa)| (it.target.clone(), *msaa))
        .collect();
    for (camera, mut msaa) in cameras.iter_mut().filter(|(it, _)| is_ours(it)) {
        *msaa = games
            .iter()
            .find(|(target, _)| *target == camera.target)
            .map_or(Msaa::Off, |(_, it)| *it);
    }
}

pub(crate) fn plugin(app: &mut App) {
    if let Some(render) = app.get_sub_app_mut(RenderApp) {
        let system = match_samples_of_2d_cameras.after(RenderSystems::ExtractCommands);
        render.add_systems(Render, system.before(RenderSystems::ManageViews));
    }
}

/// Borrows bevy_egui's renderer in a game that does not use egui itself.
///
/// Called from `Plugin::finish`: only then is it known whether the game adds `EguiPlugin`.
pub(crate) fn add_if_absent(app: &mut App) {
    if app.is_plugin_added::<EguiPlugin>() {
        return;
    }
    // The plugin puts two dozen systems into these, for input and for contexts, which the editor
    // has no use for and a closed editor must not cost. It gets empty schedules to put them in.
    let labels = [
        PreStartup.intern(),
        PreUpdate.intern(),
        PostUpdate.intern(),
        Last.intern(),
    ];
    let mut schedules = app.world_mut().resource_mut::<Schedules>();
    let own = labels.map(|label| {
        schedules
            .remove(label)
            .unwrap_or_else(|| Schedule::new(label))
    });
    // Not through `add_plugins`, which Bevy would not follow with a call to `finish`.
    let egui = EguiPlugin::default();
    egui.build(app);
    egui.finish(app);
    for schedule in own {
        app.add_schedule(schedule);
    }
    app.add_systems(
        EditorReveal,
        (update_egui_textures_system, free_egui_textures_system)
            .chain()
            .run_if(editor_is_open)
            .after(RevealSystems),
    );
}
