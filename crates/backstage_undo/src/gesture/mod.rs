//! A drag, or a value being typed: many changes on screen, and one step in the history.

mod placing;

use std::{any::TypeId, collections::HashMap};

use backstage_core::{action::Caller, ids::RuntimeId, notices::Notices};
use bevy::{asset::UntypedAssetId, prelude::*};

pub use placing::Placement;
use placing::Placements;

use crate::{Diversion, Edit, EditError, Transaction, apply::Applied, commit, diversion};

#[derive(Resource, Default)]
pub(crate) struct Gesture(Option<Preview>);

impl Gesture {
    pub fn is_under_way(&self) -> bool {
        self.0.is_some()
    }
}

/// What has the field that an edit sets.
#[derive(PartialEq, Eq, Hash)]
enum Holder {
    Component(RuntimeId, TypeId),
    Resource(TypeId),
    Asset(UntypedAssetId),
}

struct Preview {
    label: String,
    /// The latest edit of each field, with a count that keeps them in order.
    latest: HashMap<(Holder, String), (u64, Edit)>,
    count: u64,
    applied: Applied,
    placements: Placements,
}

/// Shows edits that set fields in the live world, as part of a gesture that is still going on.
///
/// End it with [`finish_gesture`] or [`cancel_gesture`]. Any other commit, an undo, or a preview
/// with another label finishes it too, so its work is never lost.
pub fn preview(world: &mut World, transaction: Transaction) -> Result<(), EditError> {
    diversion::pass(world, transaction, |world, transaction| {
        go_on(world, &transaction.label, |preview, world| {
            (transaction.edits.into_iter()).try_for_each(|edit| preview.show(world, edit))
        })
    })
}

/// Like [`preview`], for edits that tell all that differs from the start of the gesture.
pub fn preview_anew(world: &mut World, transaction: Transaction) -> Result<(), EditError> {
    if (world.resource::<Gesture>().0.as_ref()).is_some_and(|it| it.label == transaction.label) {
        cancel_gesture(world);
    }
    preview(world, transaction)
}

/// Like [`preview`] for `Transform`s, and fast enough for thousands. Each call gives all entities
/// that the gesture moves.
pub fn preview_placements(
    world: &mut World,
    label: &str,
    placements: Vec<Placement>,
) -> Result<(), EditError> {
    if world.contains_resource::<Diversion>() {
        // That takes only edits.
        let edits = placements.iter().flat_map(Placement::edits);
        return preview_anew(world, Transaction::new(label, edits));
    }
    go_on(world, label, |preview, world| {
        preview.placements.show(world, placements)
    })
}

fn go_on(
    world: &mut World,
    label: &str,
    show: impl FnOnce(&mut Preview, &mut World) -> Result<(), EditError>,
) -> Result<(), EditError> {
    crate::History::end_trial(world);
    let current = world.resource::<Gesture>().0.as_ref();
    if current.is_some_and(|it| it.label != label) {
        finish_gesture(world);
    }
    let mut preview = (world.resource_mut::<Gesture>().0.take()).unwrap_or_else(|| Preview {
        label: label.to_owned(),
        latest: HashMap::new(),
        count: 0,
        applied: Applied::live_only(),
        placements: Placements::default(),
    });
    let result = show(&mut preview, world);
    world.resource_mut::<Gesture>().0 = Some(preview);
    result
}

impl Preview {
    fn show(&mut self, world: &mut World, edit: Edit) -> Result<(), EditError> {
        let field = match &edit {
            Edit::Set {
                entity,
                component,
                path,
                ..
            } => (Holder::Component(*entity, *component), path.clone()),
            Edit::SetResource { resource, path, .. } => (Holder::Resource(*resource), path.clone()),
            Edit::SetAsset { asset, path, .. } => (Holder::Asset(asset.id()), path.clone()),
            _ => {
                return Err(EditError::new(
                    "only the setting of fields can be previewed",
                ));
            }
        };
        let applied = Applied::live_only().all(world, std::slice::from_ref(&edit))?;
        // Only a field's first change knows its value from before the gesture.
        if !self.latest.contains_key(&field) {
            if applied.is_empty() {
                return Ok(());
            }
            self.applied.append(applied);
        }
        self.count += 1;
        self.latest.insert(field, (self.count, edit));
        Ok(())
    }

    /// What finishing it would commit.
    fn transaction(&self, world: &World) -> Transaction {
        let mut edits: Vec<_> = self.latest.values().collect();
        edits.sort_by_key(|(count, _)| *count);
        let edits = edits.into_iter().map(|(_, edit)| edit.clone());
        // What the game despawned in mid-drag drops out, and the rest still counts.
        let is_live = |edit: &Edit| !matches!(edit, Edit::Set { entity, .. } if entity.entity(world).is_none());
        Transaction::new(
            &self.label,
            edits.chain(self.placements.edits()).filter(is_live),
        )
    }

    fn roll_back(mut self, world: &mut World) {
        self.placements.roll_back(world);
        self.applied.roll_back(world);
    }
}

fn take(world: &mut World) -> Option<Preview> {
    world.resource_mut::<Gesture>().0.take()
}

/// For a gesture whose changes are gone from the world already.
pub(crate) fn abandon_gesture(world: &mut World) -> Option<Transaction> {
    take(world)
        .map(|it| it.transaction(world))
        .filter(|it| !it.edits.is_empty())
}

/// Commits the gesture that is going on, if any, as one step.
pub fn finish_gesture(world: &mut World) {
    let Some(preview) = take(world) else {
        return;
    };
    let transaction = preview.transaction(world);
    preview.roll_back(world);
    // It is the user's, also if a remote call has ended it.
    if let Err(error) = Caller::Local.lend(world, |world| commit(world, transaction)) {
        world.resource_mut::<Notices>().error(error);
    }
    // Whatever has ended it, such as a click on another entity, is no part of it.
    crate::history::close_edit(world);
}

/// Takes back the gesture that is going on, if any, and leaves no step.
pub fn cancel_gesture(world: &mut World) {
    if let Some(preview) = take(world) {
        preview.roll_back(world);
    }
}
