//! The one function that carries an [`Edit`] out.
//!
//! An edit breaks down into [`Step`]s. Taking a step returns the step that takes it back, so undo
//! and redo are the same operation, and a failure halfway is mended by what has been collected.

mod components;
mod records;
mod reparent;
mod step;
mod structure;

use backstage_core::{entities::is_content, ids::RuntimeId};
use bevy::prelude::*;

pub(crate) use step::Step;

use crate::{DocumentId, Edit, EditError};

/// What has been done so far, and how to take it back.
#[derive(Default)]
pub(crate) struct Applied {
    /// In the order of the changes that they take back.
    inverse: Vec<Step>,
    /// A sentence for each part that no file can hold.
    pub unstored: Vec<String>,
    /// For previews: records are left alone.
    live_only: bool,
}

impl Applied {
    pub fn live_only() -> Self {
        Self {
            live_only: true,
            ..default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.inverse.is_empty()
    }

    /// The document whose records it changed.
    pub fn document(&self) -> Option<DocumentId> {
        self.inverse.iter().find_map(|step| match step {
            Step::Revision { document, .. } => Some(*document),
            _ => None,
        })
    }

    /// Takes over what a later piece of work did.
    pub fn append(&mut self, later: Self) {
        self.inverse.extend(later.inverse);
        self.unstored.extend(later.unstored);
    }

    /// Undoes what was done. Called again, it redoes it.
    pub fn flip(&mut self, world: &mut World) {
        let steps = std::mem::take(&mut self.inverse).into_iter().rev();
        self.inverse = steps.map(|step| step.take(world)).collect();
    }

    /// Gives up the way back, and frees the deleted entities that it holds.
    pub fn forget(self, world: &mut World) {
        for step in self.inverse {
            step.forget(world);
        }
    }

    /// Undoes what was done, for good.
    pub fn roll_back(mut self, world: &mut World) {
        self.flip(world);
        self.forget(world);
    }

    /// Applies all of the edits, or none.
    pub fn all(mut self, world: &mut World, edits: &[Edit]) -> Result<Self, EditError> {
        match edits.iter().try_for_each(|edit| self.apply(world, edit)) {
            Ok(()) => Ok(self),
            Err(error) => {
                self.roll_back(world);
                Err(error)
            }
        }
    }

    fn take(&mut self, world: &mut World, step: Step) {
        self.inverse.push(step.take(world));
    }

    fn apply(&mut self, world: &mut World, edit: &Edit) -> Result<(), EditError> {
        match edit {
            Edit::Set {
                entity,
                component,
                path,
                value,
            } => self.set(world, *entity, *component, path, &**value),
            Edit::Insert {
                entity,
                component,
                value,
            } => self.insert(world, *entity, *component, &**value),
            Edit::Remove { entity, component } => self.remove(world, *entity, *component),
            Edit::Spawn {
                entity,
                parent,
                components,
            } => self.spawn(world, *entity, *parent, components),
            Edit::Duplicate { entity, copy } => self.duplicate(world, *entity, *copy),
            Edit::Despawn { entity } => self.despawn(world, *entity),
            Edit::Reparent {
                entity,
                parent,
                index,
            } => self.reparent(world, *entity, *parent, *index),
        }?;
        // Hooks and observers may have queued commands.
        world.flush();
        Ok(())
    }
}

/// The entity that an edit names. From now on its id follows its record through any respawn.
fn find(world: &mut World, id: RuntimeId) -> Result<Entity, EditError> {
    let entity = (id.entity(world)).ok_or_else(|| EditError::new("the entity no longer exists"))?;
    if !is_content(world, entity) {
        return Err(EditError::new(format!(
            "entity {entity} is a window, a device or an observer, which the editor leaves alone"
        )));
    }
    records::remember(world, entity);
    Ok(entity)
}
