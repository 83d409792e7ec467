//! The condition of a set that holds both systems that stop and systems that go on.
//!
//! It has to be asked while the game is frozen, for those that go on. So it is asked under a last
//! run of the freeze's own, which leaves `resource_changed` and its like as they were. A yes that
//! it does not repeat when asked again at once, as with `run_once` and `on_message`, has been used
//! up. That yes is owed to the stopped systems, who get it in their next frame.

use std::sync::{Arc, Mutex};

use bevy::{
    ecs::{
        change_detection::Tick,
        schedule::{BoxedCondition, ConditionWithAccess},
    },
    prelude::*,
};

use super::conditions::{ask, lock};

/// What the freeze remembers of one such condition.
#[derive(Clone, Default)]
pub(super) struct Account(Arc<Mutex<Entries>>);

#[derive(Default)]
struct Entries {
    /// When it was last asked in the present freeze.
    frozen_run: Option<Tick>,
    is_owed: bool,
    /// Whether this frame's yes is only the owed one, which the running systems have had.
    is_repaying: bool,
    /// Whether what it sees next is left over from a Play that has been stopped.
    is_stale: bool,
}

impl Account {
    pub fn is_owed(&self) -> bool {
        lock(&self.0).is_owed
    }

    /// After Stop, nothing is owed for what happened in the Play.
    pub fn close(&self) {
        *lock(&self.0) = Entries {
            is_stale: true,
            ..default()
        };
    }

    /// Asks the condition on behalf of the whole set.
    pub fn ask(&self, condition: &mut ConditionWithAccess, world: &World, is_frozen: bool) -> bool {
        let entries = &mut *lock(&self.0);
        let is_stale = std::mem::take(&mut entries.is_stale);
        if !is_frozen {
            let answer = ask(condition, world);
            entries.frozen_run = None;
            entries.is_repaying = std::mem::take(&mut entries.is_owed) && !answer;
            return answer || entries.is_repaying;
        }
        let own_run = condition.get_last_run();
        let since = entries.frozen_run.unwrap_or(own_run);
        let mut ask_since = || {
            condition.set_last_run(since);
            ask(condition, world)
        };
        let answer = ask_since();
        entries.is_owed = entries.is_owed || (answer && !is_stale && !ask_since());
        entries.is_repaying = false;
        entries.frozen_run = Some(condition.get_last_run());
        condition.set_last_run(own_run);
        answer
    }

    /// One more condition for each system of the set that does not stop.
    pub fn unless_repaying(&self) -> BoxedCondition {
        let account = self.clone();
        Box::new(IntoSystem::into_system(move || {
            !lock(&account.0).is_repaying
        }))
    }
}
