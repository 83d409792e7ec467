//! The one function that carries an [`Edit`] out.
//!
//! An edit breaks down into [`Step`]s. Taking a step returns the step that takes it back, so undo
//! and redo are the same operation, and a failure halfway is mended by what has been collected.

mod adopt;
mod assets;
mod clipboard;
mod components;
mod follow;
mod mend;
mod places;
mod prefabs;
mod records;
mod reparent;
mod resources;
mod states;
mod step;
mod structure;
mod tweaks;

use std::collections::HashMap;

use backstage_core::{action::ActionError, entities::is_content, ids::RuntimeId};
use bevy::{asset::UntypedAssetId, prelude::*};

pub(crate) use clipboard::Clip;
pub(crate) use places::at_top_level;
pub(crate) use prefabs::{is_borrowed, unpack};
pub(crate) use records::{Home, record_of};
pub(crate) use resources::holder_of;
pub use states::note_state_change;
pub(crate) use step::Step;
pub(crate) use structure::home_of;

use crate::{DocumentId, Documents, Edit, EditError, FileKind, FileWork};

/// How the sentence for an edit ends, if that is to something which has no file, and so outlives any scene.
pub(crate) const IN_NO_FILE: &str = "in no file";

/// What has been done so far, and how to take it back.
#[derive(Default)]
pub(crate) struct Applied {
    /// In the order of the changes that they take back.
    inverse: Vec<Step>,
    /// Work on the asset folder. It is kept apart since, unlike a step, it can fail to be taken back.
    files: Option<Box<dyn FileWork>>,
    /// A sentence for each part that no file can hold.
    pub unstored: Vec<String>,
    /// The edits whose sentences end in [`IN_NO_FILE`]. A step keeps these only if it has changed a document too.
    pub beside_files: Vec<Edit>,
    /// The entities whose earlier unstored edits it has put into a file, and whether that takes
    /// in their place in the hierarchy.
    pub absorbed: HashMap<RuntimeId, bool>,
    /// The assets of scenes that it has changed, with the ids under which they are embedded.
    pub embedded: Vec<(UntypedAssetId, String)>,
    /// The roots whose entities it changes by itself. Those of any other follow the records.
    edited_roots: Vec<RuntimeId>,
    /// If it is made of several commits, the number of steps and those roots for each run of them
    /// that has the same. What follows the records has to do so between them.
    sections: Vec<(usize, Vec<RuntimeId>)>,
    /// Whether Stop leaves it standing. The history decides that.
    pub outlives_play: bool,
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
        self.inverse.is_empty() && self.files.is_none()
    }

    pub fn steps(&self) -> &[Step] {
        &self.inverse
    }

    /// The document whose records it changed.
    pub fn document(&self) -> Option<DocumentId> {
        self.documents().next()
    }

    /// Every such document. Some may repeat.
    pub fn documents(&self) -> impl Iterator<Item = DocumentId> {
        self.inverse.iter().filter_map(|step| match step {
            Step::Revision { document, .. } => Some(*document),
            _ => None,
        })
    }

    /// Takes over what a later piece of work did.
    pub fn append(&mut self, later: Self) {
        self.inverse.extend(later.inverse);
        self.unstored.extend(later.unstored);
        self.beside_files.extend(later.beside_files);
        self.absorbed.extend(later.absorbed);
        self.embedded.extend(later.embedded);
        for root in later.edited_roots {
            self.note_edited(root);
        }
    }

    /// The same for one that has been propagated.
    pub fn append_commit(&mut self, later: Self) {
        for (count, roots) in later.sections() {
            match self.sections.last_mut().filter(|it| it.1 == roots) {
                Some(last) => last.0 += count,
                None => self.sections.push((count, roots)),
            }
        }
        self.append(later);
    }

    fn sections(&self) -> Vec<(usize, Vec<RuntimeId>)> {
        match self.sections.is_empty() {
            true => vec![(self.inverse.len(), self.edited_roots.clone())],
            false => self.sections.clone(),
        }
    }

    /// Undoes what was done. Called again, it redoes it.
    pub fn flip(&mut self, world: &mut World) {
        let sections = self.sections();
        let mut steps = std::mem::take(&mut self.inverse).into_iter().rev();
        for (count, edited_roots) in sections.into_iter().rev() {
            let inverse = (&mut steps)
                .take(count)
                .map(|step| step.take(world))
                .collect();
            let section = Self {
                inverse,
                edited_roots,
                ..default()
            };
            section.propagate(world);
            self.inverse.extend(section.inverse);
        }
        self.sections.reverse();
        self.mend_references(world);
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
    pub fn all(self, world: &mut World, edits: &[Edit]) -> Result<Self, EditError> {
        self.attempt(world, |applied, world| {
            edits.iter().try_for_each(|edit| applied.apply(world, edit))
        })
    }

    /// Does all of a piece of work, or none.
    pub fn attempt(
        mut self,
        world: &mut World,
        work: impl FnOnce(&mut Self, &mut World) -> Result<(), EditError>,
    ) -> Result<Self, EditError> {
        // A game's hook or observer runs in the middle of an edit, and may panic there.
        let error = match backstage_core::guard::contain(world, |world| work(&mut self, world)) {
            Ok(Ok(())) => return Ok(self),
            Ok(Err(error)) => error,
            Err(panic) => panic.into(),
        };
        self.roll_back(world);
        Err(error)
    }

    fn note_edited(&mut self, root: RuntimeId) {
        if !self.edited_roots.contains(&root) {
            self.edited_roots.push(root);
        }
    }

    /// Takes note of work that has been done.
    pub fn note_files(&mut self, work: Box<dyn FileWork>) {
        self.files = Some(work);
    }

    /// Takes back that work, or repeats it. On an error nothing has changed.
    pub fn flip_files(&mut self, world: &mut World) -> Result<(), ActionError> {
        self.files.as_mut().map_or(Ok(()), |it| it.flip(world))
    }

    /// Whether all that it has changed are the files of single assets.
    pub fn is_on_asset_files(&self, world: &World) -> bool {
        let documents = world.resource::<Documents>();
        let is_asset = |id| {
            documents
                .get(id)
                .is_some_and(|it| it.kind() == FileKind::Asset)
        };
        let is_on_files = |step: &Step| match step {
            Step::Asset { .. } | Step::Text { .. } => self.unstored.is_empty(),
            Step::Revision { document, .. } => is_asset(*document),
            _ => false,
        };
        let has_file = |step: &Step| matches!(step, Step::Revision { .. });
        (self.files.is_some() || self.inverse.iter().any(has_file))
            && self.inverse.iter().all(is_on_files)
    }

    fn take(&mut self, world: &mut World, step: Step) {
        self.inverse.push(step.take(world));
    }

    pub fn apply(&mut self, world: &mut World, edit: &Edit) -> Result<(), EditError> {
        let known = self.unstored.len();
        self.carry_out(world, edit)?;
        if (self.unstored.iter().skip(known)).any(|it| it.ends_with(IN_NO_FILE)) {
            self.beside_files.push(edit.clone());
        }
        Ok(())
    }

    fn carry_out(&mut self, world: &mut World, edit: &Edit) -> Result<(), EditError> {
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
            Edit::Instantiate {
                entity,
                parent,
                prefab,
            } => self.instantiate(world, *entity, *parent, prefab),
            Edit::Paste {
                entities,
                parent,
                text,
            } => self.paste(world, entities, *parent, text),
            Edit::Override {
                entity,
                part,
                change,
            } => self.change_overrides(world, *entity, part.as_deref(), change),
            Edit::SetResource {
                resource,
                path,
                value,
            } => self.set_resource(world, *resource, path, &**value),
            Edit::SetAsset { asset, path, value } => self.set_asset(world, asset, path, &**value),
            Edit::StoreResource {
                resource,
                is_stored,
            } => self.store_resource(world, *resource, *is_stored),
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

/// The same for the parent that an edit names.
fn find_parent(world: &mut World, id: Option<RuntimeId>) -> Result<Option<Entity>, EditError> {
    let parent = id.map(|it| find(world, it)).transpose()?;
    refuse_baked(world, parent).map(|()| parent)
}

fn refuse_baked(world: &World, parent: Option<Entity>) -> Result<(), EditError> {
    match parent.filter(|it| backstage_scene::is_baked(world, *it)) {
        Some(it) => Err(EditError::new(format!(
            "{} was made by a baker, and what is put under it would go at the next bake",
            backstage_core::entities::describe(world, it)
        ))),
        None => Ok(()),
    }
}
