//! The preview of a drag that moves many entities, which reflection would make too slow.

use backstage_core::ids::RuntimeId;
use bevy::prelude::*;

use crate::{Edit, EditError, limits};

/// Where a gesture has taken an entity so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The entity.
    pub entity: RuntimeId,
    /// Its `Transform` when the gesture began.
    pub from: Transform,
    /// Its `Transform` now. A part that equals that of `from` is left to the game, whose physics
    /// may be changing it meanwhile.
    pub to: Transform,
}

impl Placement {
    pub(super) fn edits(&self) -> Vec<Edit> {
        Edit::transform(self.entity, self.from, self.to)
    }

    /// Writes the parts of `value` in which this placement differs from its start.
    fn write(&self, live: &mut Mut<Transform>, value: Transform) {
        let mut new = **live;
        if self.to.translation != self.from.translation {
            new.translation = value.translation;
        }
        if self.to.rotation != self.from.rotation {
            new.rotation = value.rotation;
        }
        if self.to.scale != self.from.scale {
            new.scale = value.scale;
        }
        live.set_if_neq(new);
    }

    fn check(&self, world: &World) -> Result<(), EditError> {
        if !self.to.is_finite()
            || (self.to.rotation != self.from.rotation && !self.to.rotation.is_normalized())
        {
            return Err(EditError::new(
                "a transform must be finite, and its rotation normalised",
            ));
        }
        match self.to.scale == self.from.scale {
            true => Ok(()),
            false => limits::check(world, self.entity.entity(world), &self.to),
        }
    }
}

/// The placements that the world shows.
#[derive(Default)]
pub(super) struct Placements {
    shown: Vec<Placement>,
    /// What each was shown over. That is not its `from` if a commit has cut the drag in two.
    before: Vec<Transform>,
}

impl Placements {
    /// Shows `new` in place of the last ones, or if one is refused, changes nothing.
    pub fn show(&mut self, world: &mut World, new: Vec<Placement>) -> Result<(), EditError> {
        new.iter().try_for_each(|it| it.check(world))?;
        let shown = self.shown.iter().map(|it| it.entity);
        if !shown.eq(new.iter().map(|it| it.entity)) {
            self.roll_back(world);
            let live = |it: &Placement| world.get(it.entity.entity(world)?).copied();
            self.before = new.iter().map(|it| live(it).unwrap_or(it.from)).collect();
        }
        let mut transforms = world.query::<&mut Transform>();
        for (index, placement) in new.iter().enumerate() {
            if let Some(entity) = placement.entity.entity(world)
                && let Ok(mut live) = transforms.get_mut(world, entity)
            {
                if let Some(last) = self.shown.get(index) {
                    last.write(&mut live, self.before[index]);
                }
                placement.write(&mut live, placement.to);
            }
        }
        self.shown = new;
        Ok(())
    }

    pub fn edits(&self) -> impl Iterator<Item = Edit> {
        self.shown.iter().flat_map(Placement::edits)
    }

    pub fn roll_back(&mut self, world: &mut World) {
        for (placement, before) in self.shown.drain(..).zip(self.before.drain(..)) {
            let entity = placement.entity.entity(world);
            if let Some(mut live) = entity.and_then(|it| world.get_mut(it)) {
                placement.write(&mut live, before);
            }
        }
    }
}
