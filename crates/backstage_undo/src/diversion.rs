//! Lets a tool stand between edits and the world, as the timeline does while it poses the scene.

use bevy::prelude::*;

use crate::{EditError, Transaction};

/// Commits or previews a transaction.
pub type Submit = fn(&mut World, Transaction) -> Result<(), EditError>;

/// A tool that shows the world otherwise than it is, for as long as this resource exists.
#[derive(Resource, Clone, Copy, Debug)]
pub struct Diversion {
    /// Gets each transaction that is committed or previewed. It submits that, submits another in
    /// its place, or refuses it.
    pub divert: fn(&mut World, Transaction, Submit) -> Result<(), EditError>,
    /// Puts on what the tool shows, which every action begins by taking off.
    pub show: fn(&mut World),
}

impl Diversion {
    /// For an action that goes by what the user sees, and changes the world only by committing.
    pub fn look_as_shown(world: &mut World) {
        if let Some(&Self { show, .. }) = world.get_resource() {
            show(world);
        }
    }
}

pub(crate) fn pass(
    world: &mut World,
    transaction: Transaction,
    submit: Submit,
) -> Result<(), EditError> {
    match world.get_resource() {
        Some(&Diversion { divert, .. }) => divert(world, transaction, submit),
        None => submit(world, transaction),
    }
}
