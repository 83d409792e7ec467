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

#[derive(Resource)]
struct Away;

impl Excursion {
    /// Whether there is one. What starts anew with each Play leaves out the Play of an excursion.
    pub fn exists(world: &World) -> bool {
        world.contains_resource::<Away>()
    }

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
        world.insert_resource(Away);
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

    /// Goes back if it is still under way, and returns what could not be put back.
    pub fn end(self, world: &mut World) -> Vec<Loss> {
        let mark = Self::mark(world);
        let losses = match mark {
            None => Vec::new(),
            Some(mark) if self.before.has_checkpoint => {
                set_play_state(world, PlayState::Paused);
                rewind::return_for_good(world, mark).unwrap_or_default()
            }
            Some(_) => {
                checkpoint::restore(world);
                world.resource::<StopReport>().losses().to_vec()
            }
        };
        world.remove_resource::<Away>();
        let mode = Mode::of(world);
        if let Some(changes) = self.changes.filter(|_| !mode.has_checkpoint) {
            world.resource_mut::<PlayChanges>().unshelve(changes);
        }
        // A panic opens the editor, and the user may open or close it.
        match mark {
            Some(_) if mode.editor == self.before.editor => set_play_state(world, self.before.play),
            Some(_) if !mode.is_open() => set_play_state(world, PlayState::Playing),
            _ => {}
        }
        losses
    }
}
