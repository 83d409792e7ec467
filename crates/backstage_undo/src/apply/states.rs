//! Changes of the game's states as steps of the history.

use backstage_core::state::Mode;
use bevy::{prelude::*, state::reflect::ReflectFreelyMutableState};

use super::Step;
use crate::history::commit_work;

/// Has the game enter a state, with its transitions.
pub(super) fn enter(world: &mut World, state: &dyn Reflect) {
    let types = world.resource::<AppTypeRegistry>().clone();
    let types = types.read();
    if let Some(next) = types.get_type_data::<ReflectFreelyMutableState>(state.as_any().type_id()) {
        next.set_next_state_if_neq(world, state, &types);
    }
}

/// Makes a step of a state that was just changed: undoing it enters the state from before.
///
/// In a Play it is no step, since Stop goes back to the state by itself.
pub fn note_state_change(world: &mut World, from: Box<dyn Reflect>, to: Box<dyn Reflect>) {
    if Mode::of(world).has_checkpoint || !world.contains_resource::<crate::History>() {
        return;
    }
    let label = format!("Set {}", to.reflect_short_type_path());
    // This work cannot fail.
    let _ = commit_work(world, label, |applied, _| {
        applied.inverse.push(Step::State {
            enter: from,
            leave: to,
        });
        Ok(())
    });
}
