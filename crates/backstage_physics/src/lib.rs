//! Makes Rapier take part in editing, Play and Stop.
//!
//! With [`RapierEditorPlugin`] the simulation stands still while the game is frozen, whatever its
//! `TimestepMode`. Colliders follow edits at once, Step advances the simulation with the game, and
//! Stop builds it anew from the restored components.
//!
//! It also draws colliders in the Scene view, with handles that reshape them, and adds the Physics
//! menu and a picker for collision layers.

mod edges;
mod fit;
mod follow;
mod grips;
mod ground;
mod handles;
mod joints;
mod layers;
mod limits;
mod outlines;
mod pause;
mod rebuild;
mod scale;
mod solid;
mod tools;

use backstage_core::state::Mode;
use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
use bevy_rapier3d::prelude::*;

/// The editor's support for `bevy_rapier3d`. It does nothing in a game without Rapier, and can be
/// added before or after `RapierPhysicsPlugin`.
#[derive(Debug, Default)]
pub struct RapierEditorPlugin;

impl Plugin for RapierEditorPlugin {
    fn build(&self, _: &mut App) {}

    fn finish(&self, app: &mut App) {
        // Rapier's plugin is generic over the game's hooks, so it cannot be asked for by type.
        if app
            .world()
            .contains_resource::<RapierContextInitialization>()
        {
            follow::plugin(app);
            joints::plugin(app);
            limits::plugin(app);
            pause::plugin(app);
            rebuild::plugin(app);
            scale::plugin(app);
            if app.is_plugin_added::<backstage_viewport::SceneViewPlugin>() {
                tools::plugin(app);
            }
        }
    }
}

/// Whether Rapier is where it is by default, and so keeps up its work while the game is frozen.
fn runs_in_post_update(world: &World) -> bool {
    runs_in(world, PostUpdate)
}

fn runs_in(world: &World, label: impl ScheduleLabel) -> bool {
    let schedule = world.resource::<Schedules>().get(label);
    schedule.is_some_and(|it| it.graph().system_sets.contains(PhysicsSet::SyncBackend))
}

/// Whether the editor is doing anything to the game.
fn is_in_use(mode: Res<Mode>) -> bool {
    *mode != Mode::default()
}
