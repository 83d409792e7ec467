//! What an action does to the user's work, and on whose behalf it runs.

use bevy::prelude::*;

/// What an action does. It decides whether a remote client may run it, and whether a batch can hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// It only returns data.
    Reads,
    /// All that it changes, it changes through edits or the selection, so Undo takes it back.
    Edits,
    /// It changes something else, such as the state of the Play or the view, or writes a new file.
    #[default]
    Other,
    /// It does what cannot be taken back. The words follow "it", as in "deletes files".
    Risky(&'static str),
    /// It is the user's own say in what remote clients may do.
    Consent,
}

/// On whose behalf actions run at present.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caller {
    /// The user, or the game's own code.
    #[default]
    Local,
    /// Another program.
    Remote,
}

impl Caller {
    /// The present one.
    pub fn of(world: &World) -> Self {
        world.get_resource().copied().unwrap_or_default()
    }

    /// Does some work on its behalf. The work must not panic.
    pub fn lend<R>(self, world: &mut World, work: impl FnOnce(&mut World) -> R) -> R {
        let before = std::mem::replace(&mut *world.get_resource_or_init::<Self>(), self);
        let result = work(world);
        world.insert_resource(before);
        result
    }
}
