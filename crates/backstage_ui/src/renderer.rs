//! Borrows bevy_egui's renderer in a game that does not use egui itself.

use backstage_core::{
    schedule::{EditorReveal, RevealSystems},
    state::editor_is_open,
};
use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
use bevy_egui::{EguiPlugin, free_egui_textures_system, update_egui_textures_system};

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
