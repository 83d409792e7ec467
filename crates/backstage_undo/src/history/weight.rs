//! Estimates the memory that a step of the history keeps alive.

use backstage_core::capture::{Shelf, bytes_of};
use backstage_format::{Record, SceneText};
use bevy::prelude::*;

use crate::{
    Documents, Edit, Transaction,
    apply::{Applied, Step},
};

/// A record's parsed form, and the text around its components.
const BYTES_PER_RECORD: usize = 256;
/// A record's place in a text's order and in its index.
const BYTES_PER_SLOT: usize = 64;

pub(super) fn of_transaction(world: &World, transaction: &Transaction) -> usize {
    let value_bytes = |value: &crate::Value| bytes_of(world, (**value).as_partial_reflect());
    let of_edit = |edit: &Edit| match edit {
        Edit::Set { path, value, .. }
        | Edit::SetResource { path, value, .. }
        | Edit::SetAsset { path, value, .. } => path.len() + value_bytes(value),
        Edit::Insert { value, .. } => value_bytes(value),
        Edit::Paste { text, .. } => of_text(text, None),
        Edit::Spawn { components, .. } => (components.iter())
            .map(|it| size_of_val(it) + value_bytes(&it.1))
            .sum(),
        _ => 0,
    };
    let edits = transaction.edits.iter();
    transaction.label.len() + edits.map(|it| size_of_val(it) + of_edit(it)).sum::<usize>()
}

pub(super) fn of_applied(world: &World, applied: &Applied) -> usize {
    let steps = applied.steps().iter();
    let sentences = applied.unstored.iter();
    (steps.map(|it| size_of_val(it) + of_step(world, it)))
        .chain(sentences.map(|it| size_of_val(it) + it.len()))
        .sum()
}

fn of_step(world: &World, step: &Step) -> usize {
    match step {
        Step::Field { path, value, .. }
        | Step::Resource { path, value, .. }
        | Step::Asset { path, value, .. } => {
            path.len() + bytes_of(world, value.as_partial_reflect())
        }
        Step::State { enter, .. } => 2 * bytes_of(world, enter.as_partial_reflect()),
        Step::Components { snapshot, .. } => snapshot.bytes(),
        Step::Presence { shelf, .. } => shelf.as_ref().map_or(0, Shelf::bytes),
        Step::Record { record, .. } => record.as_ref().map_or(0, |(_, it)| of_record(it)),
        Step::Text { document, text } => {
            let now = world.resource::<Documents>().get(*document);
            of_text(text, now.map(|it| it.text()))
        }
        Step::Parent { .. } | Step::Link { .. } | Step::Follow { .. } | Step::Revision { .. } => 0,
    }
}

fn of_record(record: &Record) -> usize {
    let components = record.components();
    // Each name is in the text, and again beside it.
    let text = components.map(|(name, value)| 2 * name.len() + value.len());
    BYTES_PER_RECORD + 2 * record.name().map_or(0, str::len) + text.sum::<usize>()
}

/// A text shares the records and assets that have not changed with the one that followed it.
fn of_text(text: &SceneText, next: Option<&SceneText>) -> usize {
    let records = (text.records()).filter(|it| next.and_then(|next| next.get(it.id())) != Some(it));
    let assets = text.assets().filter(|it| {
        let same = next.and_then(|next| next.asset(it.id()));
        same.is_none_or(|same| same.value() != it.value())
    });
    text.len() * BYTES_PER_SLOT
        + text.asset_value(None).map_or(0, |(_, value)| value.len())
        + records.map(of_record).sum::<usize>()
        + assets.map(|it| it.value().len()).sum::<usize>()
}
