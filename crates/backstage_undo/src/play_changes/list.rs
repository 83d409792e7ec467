//! The changes of a Play as rows: the user's edits, then entities with their components and fields.

use std::{any::TypeId, ops::Range, sync::Arc};

use backstage_core::{capture::Checkpoint, ids::RuntimeId};
use backstage_scene::ComponentType;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use serde::Serialize;

use super::{PlayChanges, played::Played, rows};
use crate::{Edit, Value};

pub(super) const EDIT_PREFIX: &str = "edit:";

/// What a [`Change`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// A step that the user made.
    Edit,
    /// An entity of the checkpoint. What differs is in the rows below it.
    Entity,
    /// A new entity. Its components and new children are below it.
    Spawned,
    /// An entity that is gone. The children that went with it are below it.
    Despawned,
    /// Another parent, together with the entity's `Transform` under it.
    Reparented,
    /// A component with another value. Its fields are below it, unless it only differs as a whole.
    Component,
    /// A component that the entity did not have.
    Added,
    /// A component that the entity has lost.
    Removed,
    /// A field with another value.
    Field,
}

/// One row of a [`ChangeList`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// Names it to `play.keep_changes`, before and after Stop.
    pub id: String,
    /// What it is.
    pub kind: ChangeKind,
    /// The label of the step, the name of the entity or the component, or the path of the field.
    pub label: String,
    /// The index of the row that it is a part of.
    pub part_of: Option<usize>,
    /// The indices of all rows below it.
    pub below: Range<usize>,
    /// The value at the checkpoint.
    pub old: Option<Value>,
    /// The value in the Play.
    pub new: Option<Value>,
    /// Whether the user has edited this, or its component.
    pub is_edited: bool,
    /// Why it cannot be kept.
    pub obstacle: Option<&'static str>,
    /// The entity that it is about. An edit has none.
    pub entity: Option<RuntimeId>,
    pub(super) component: Option<ComponentType>,
}

impl Change {
    pub(super) fn new(
        id: String,
        kind: ChangeKind,
        label: String,
        entity: Option<RuntimeId>,
    ) -> Self {
        Self {
            id,
            kind,
            label,
            part_of: None,
            below: 0..0,
            old: None,
            new: None,
            is_edited: false,
            obstacle: None,
            entity,
            component: None,
        }
    }

    /// Its id, and those of the wholes within its entity that it is a part of.
    pub fn covering_ids(&self) -> impl Iterator<Item = &str> {
        let ends = self.id.match_indices(['/', '.']).map(|(end, _)| end);
        ends.chain([self.id.len()]).map(|end| &self.id[..end])
    }
}

/// What differs from the checkpoint, each row before its parts.
///
/// After Stop it leaves out what the world has again, so keeping a change takes it off the list,
/// and undoing that puts it back.
#[derive(Default)]
pub struct ChangeList {
    rows: Vec<Change>,
    pub(super) played: Arc<Played>,
    /// The names of entities that may not exist.
    pub(super) names: EntityHashMap<String>,
}

impl ChangeList {
    /// The changes of the Play that is under way, or else of the last one.
    pub fn of(world: &mut World) -> Self {
        let live = world.try_resource_scope(|world, checkpoint: Mut<Checkpoint>| {
            let differences = checkpoint.differences(world);
            let mut played = Played::copy(world, &checkpoint, &differences);
            played.read_old_from_checkpoint(world, &checkpoint);
            Arc::new(played)
        });
        let is_stopped = live.is_none();
        let played = live.or_else(|| world.resource::<PlayChanges>().stopped.clone());
        let played = played.unwrap_or_default();
        let (rows, names) = rows::build(world, &played, is_stopped);
        Self {
            rows,
            played,
            names,
        }
    }

    /// The rows. The user's edits come first, then the entities that those have touched.
    pub fn rows(&self) -> &[Change] {
        &self.rows
    }

    /// For each row, whether it or a whole that it is a part of has an id that `is_named`.
    pub fn covered(&self, is_named: impl Fn(&str) -> bool) -> Vec<bool> {
        let mut covered = Vec::<bool>::with_capacity(self.rows.len());
        for row in &self.rows {
            let is_inherited = row.part_of.is_some_and(|it| covered[it]);
            covered.push(is_inherited || row.covering_ids().any(&is_named));
        }
        covered
    }

    /// The labels from a row's entity down to the row, as in "Hero > Health > current".
    pub fn describe(&self, index: usize) -> String {
        let line = std::iter::successors(Some(&self.rows[index]), |row| {
            Some(&self.rows[row.part_of?]).filter(|it| it.entity == row.entity)
        });
        let mut labels: Vec<_> = line.map(|it| it.label.as_str()).collect();
        labels.reverse();
        labels.join(" > ")
    }
}

/// The entity that an edit changes or makes, and the component if it is about one.
pub(crate) fn target(edit: &Edit) -> Option<(RuntimeId, Option<TypeId>)> {
    if let Edit::Set {
        entity, component, ..
    }
    | Edit::Insert {
        entity, component, ..
    }
    | Edit::Remove { entity, component } = edit
    {
        return Some((*entity, Some(*component)));
    }
    match edit {
        Edit::Spawn { entity, .. }
        | Edit::Duplicate { copy: entity, .. }
        | Edit::Despawn { entity }
        | Edit::Instantiate { entity, .. }
        | Edit::Override { entity, .. }
        | Edit::Reparent { entity, .. } => Some((*entity, None)),
        Edit::Paste { entities, .. } => Some((*entities.first()?, None)),
        _ => None,
    }
}
