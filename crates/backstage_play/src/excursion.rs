//! Runs the game for a while, and returns to where it was, in a Play or outside of one.

use backstage_core::{
    action::ActionError,
    capture::Loss,
    state::{Mode, PlayState},
};
use backstage_undo::play_changes::{PlayChanges, ShelvedChanges};
use bevy::prelude::*;

use crate::{
    StopReport,
    actions::set_play_state,
    checkpoint,
    rewind::{self, Rewind},
};

/// The names that users give have no space at their end.
const MARK: &str = "Experiment ";

/// The way back to a moment. Meanwhile the game is paused, and can be stepped.
pub struct Excursion {
    before: Mode,
    changes: Option<ShelvedChanges>,
}

impl Excursion {
    /// Takes a checkpoint, or within a Play sets a named one.
    pub fn begin(world: &mut World) -> Result<Self, ActionError> {
        if (world.get_resource::<Rewind>()).is_some_and(|it| it.position() < it.range().1) {
            return Err(ActionError::failed(
                "the game is rewound, and running it would drop the later frames; step, play or stop first",
            ));
        }
        let before = Mode::of(world);
        let changes = (world.get_resource_mut::<PlayChanges>())
            .filter(|_| !before.has_checkpoint)
            .map(|mut it| it.shelve());
        checkpoint::ensure(world);
        rewind::set_mark(world, MARK.to_owned());
        set_play_state(world, PlayState::Paused);
        Ok(Self { before, changes })
    }

    fn mark(world: &World) -> Option<usize> {
        let marks = world.get_resource::<Rewind>()?.marks();
        marks.iter().position(|it| it.name() == MARK)
    }

    /// Whether the user has not ended the Play since.
    pub fn is_under_way(&self, world: &World) -> bool {
        Self::mark(world).is_some()
    }

    /// Goes back, and returns what could not be put back. Nothing is done if it is not under way.
    pub fn end(self, world: &mut World) -> Vec<Loss> {
        let Some(mark) = Self::mark(world) else {
            return Vec::new();
        };
        let losses = if self.before.has_checkpoint {
            set_play_state(world, PlayState::Paused);
            rewind::return_for_good(world, mark).unwrap_or_default()
        } else {
            checkpoint::restore(world);
            if let Some(changes) = self.changes {
                world.resource_mut::<PlayChanges>().unshelve(changes);
            }
            world.resource::<StopReport>().losses().to_vec()
        };
        // A panic opens the editor, and so may the user. The game then stays frozen.
        if Mode::of(world).editor == self.before.editor {
            set_play_state(world, self.before.play);
        }
        losses
    }
}
