//! Holds the simulation while the game is frozen, and slows it with the game.
//!
//! `TimestepMode::Fixed` ignores the clock, so stopping that is not enough. The settings are only
//! borrowed for a frame: the inspector, the checkpoint and the game see the game's own.

use backstage_core::{
    guest,
    schedule::{EditorFrame, EditorReveal, EditorSystems},
};
use backstage_play::{game_runs_this_frame, speed_this_frame};
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

#[derive(Resource, Default)]
struct Borrowed {
    paused_contexts: Vec<Entity>,
    /// The game's own timestep, and the one that stands in for it.
    timestep: Option<(TimestepMode, TimestepMode)>,
}

fn borrow_settings(
    world: &mut World,
    contexts: &mut QueryState<(Entity, &mut RapierConfiguration)>,
) {
    if game_runs_this_frame(world) {
        scale_fixed_timestep(world);
        return;
    }
    let mut paused = Vec::new();
    for (context, mut configuration) in contexts.iter_mut(world) {
        if configuration.physics_pipeline_active {
            configuration
                .bypass_change_detection()
                .physics_pipeline_active = false;
            paused.push(context);
        }
    }
    world.resource_mut::<Borrowed>().paused_contexts = paused;
}

/// In a fixed schedule the clock already decides how often Rapier steps.
fn scale_fixed_timestep(world: &mut World) {
    let scale = speed_this_frame(world);
    if scale != 1.0
        && crate::runs_in_post_update(world)
        && let Some(mut mode) = world.get_resource_mut::<TimestepMode>()
        && let own @ TimestepMode::Fixed { dt, substeps } = *mode
    {
        let scaled = TimestepMode::Fixed {
            dt: dt * scale,
            substeps: substeps * scale.ceil().max(1.0) as usize,
        };
        *mode.bypass_change_detection() = scaled;
        world.resource_mut::<Borrowed>().timestep = Some((own, scaled));
    }
}

fn return_settings(world: &mut World) {
    let borrowed = std::mem::take(&mut *world.resource_mut::<Borrowed>());
    for context in borrowed.paused_contexts {
        if let Some(mut configuration) = world.get_mut::<RapierConfiguration>(context) {
            configuration
                .bypass_change_detection()
                .physics_pipeline_active = true;
        }
    }
    if let Some((own, scaled)) = borrowed.timestep
        && let Some(mut mode) = world.get_resource_mut::<TimestepMode>()
        && *mode == scaled
    {
        *mode.bypass_change_detection() = own;
    }
}

pub(crate) fn plugin(app: &mut App) {
    // Late where that is soon enough: the game's transitions, which run while it is frozen, may
    // change the settings. In `Update` and the fixed schedules, Rapier stops with the game.
    if crate::runs_in(app.world(), First) || crate::runs_in(app.world(), PreUpdate) {
        app.add_systems(EditorFrame, borrow_settings.after(EditorSystems::Freeze));
    } else {
        app.add_systems(EditorReveal, borrow_settings);
    }
    app.init_resource::<Borrowed>()
        .add_systems(Last, return_settings.after(crate::follow::follow_edits));
    guest::on_withdraw(app, return_settings);
}
