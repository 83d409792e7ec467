//! Lets a tool stand between edits and the world, as the timeline does while it poses the scene.

use bevy::prelude::*;

use crate::{EditError, Transaction};

/// Commits or previews a transaction.
pub type Submit = fn(&mut World, Transaction) -> Result<(), EditError>;

/// While this resource exists, its function gets each transaction that is committed or previewed.
/// It submits that, submits another in its place, or refuses it.
#[derive(Resource, Clone, Copy, Debug)]
pub struct Diversion(pub fn(&mut World, Transaction, Submit) -> Result<(), EditError>);

pub(crate) fn pass(
    world: &mut World,
    transaction: Transaction,
    submit: Submit,
) -> Result<(), EditError> {
    match world.get_resource() {
        Some(&Diversion(divert)) => divert(world, transaction, submit),
        None => submit(world, transaction),
    }
}
