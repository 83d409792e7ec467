//! The reversible pieces that edits are made of.
//!
//! The game may have despawned an entity since it was edited. A step on the live world then does
//! nothing, while the steps on its record still apply.

use std::any::TypeId;

use backstage_core::{
    capture::{ComponentsSnapshot, Shelf},
    entities::{self, ancestors, children},
    ids::{RuntimeId, RuntimeIds},
};
use backstage_format::{Record, SceneText};
use backstage_scene::RecordLink;
use bevy::{ecs::component::ComponentId, prelude::*};

use crate::{
    documents::{self, DocumentId, Documents, Revision},
    values,
};

pub(crate) enum Step {
    /// Gives a field this value, in place.
    Field {
        entity: RuntimeId,
        component: TypeId,
        path: String,
        value: Box<dyn Reflect>,
    },
    /// Makes the components `ids` those of the snapshot: the ones that it lacks are removed.
    Components {
        entity: RuntimeId,
        ids: Vec<ComponentId>,
        absent: Vec<ComponentId>,
        snapshot: ComponentsSnapshot,
    },
    /// Deletes an entity, or brings it back.
    Presence {
        entity: RuntimeId,
        present: bool,
        shelf: Option<Shelf>,
        document: Option<DocumentId>,
    },
    /// Puts an entity under a parent.
    Parent {
        entity: RuntimeId,
        parent: Option<RuntimeId>,
        index: usize,
    },
    /// Makes a record be this one at this position, or be absent.
    Record {
        document: DocumentId,
        id: String,
        record: Option<(usize, Record)>,
    },
    /// Makes a document's whole text be this one.
    Text {
        document: DocumentId,
        text: SceneText,
    },
    /// Makes an entity stand for this record of a document, or for none.
    Link {
        entity: RuntimeId,
        document: DocumentId,
        id: Option<String>,
    },
    /// One end of a run of steps that change only records. The first end notes what the entities
    /// stand for, and the last brings them up to date. Taken back, each end becomes the other.
    Follow {
        document: DocumentId,
        root: RuntimeId,
        is_last: bool,
    },
    /// Gives a field of a resource this value.
    Resource {
        resource: TypeId,
        path: String,
        value: Box<dyn Reflect>,
    },
    /// Gives a field of a live asset this value.
    Asset {
        asset: UntypedHandle,
        path: String,
        value: Box<dyn Reflect>,
    },
    /// Has the game go from one value of a state to another.
    State {
        enter: Box<dyn Reflect>,
        leave: Box<dyn Reflect>,
    },
    /// Names a document's contents, which is how undoing back to a save clears the unsaved mark.
    Revision {
        document: DocumentId,
        revision: Revision,
    },
}

impl Step {
    /// The step that puts these components back as they are now.
    pub fn restoring(
        world: &mut World,
        id: RuntimeId,
        entity: Entity,
        ids: Vec<ComponentId>,
    ) -> Self {
        let (present, absent): (Vec<_>, Vec<_>) = ids
            .iter()
            .partition(|it| world.entity(entity).contains_id(**it));
        let snapshot = ComponentsSnapshot::take(world, entity, &present);
        Self::Components {
            entity: id,
            ids,
            absent,
            snapshot,
        }
    }

    /// Carries the step out, and returns the one that takes it back.
    pub fn take(mut self, world: &mut World) -> Self {
        match &mut self {
            Self::Field {
                entity,
                component,
                path,
                value,
            } => {
                if let Some(old) = swap_field(world, *entity, *component, path, &**value) {
                    *value = old;
                }
            }
            Self::Components {
                entity: id,
                ids,
                absent,
                snapshot,
            } => {
                if let Some(entity) = id.entity(world) {
                    let inverse = Self::restoring(world, *id, entity, std::mem::take(ids));
                    world.entity_mut(entity).remove_by_ids(absent);
                    snapshot.insert_into(world, entity);
                    self = inverse;
                }
            }
            Self::Presence {
                entity,
                present,
                shelf,
                document,
            } => {
                set_presence(world, *entity, *present, shelf, *document);
                *present = !*present;
            }
            Self::Parent {
                entity,
                parent,
                index,
            } => {
                if let Some(old) = swap_parent(world, *entity, *parent, *index) {
                    (*parent, *index) = old;
                }
            }
            Self::Record {
                document,
                id,
                record,
            } => {
                if let Some(document) = world.resource_mut::<Documents>().get_mut(*document) {
                    *record = document.swap_record(id, record.take());
                }
            }
            Self::Text { document, text } => {
                if let Some(document) = world.resource_mut::<Documents>().get_mut(*document) {
                    document.swap_text(text);
                }
                documents::publish(world, *document);
            }
            Self::Link {
                entity,
                document,
                id,
            } => swap_link(world, *entity, *document, id),
            Self::Follow {
                document,
                root,
                is_last,
            } => {
                // The game may have given the root another file since.
                let is_its = |it: &Entity| Documents::of_root(world, *it) == Some(*document);
                match (root.entity(world).filter(is_its), *is_last) {
                    (Some(root), true) => documents::refresh(world, *document, root),
                    (Some(root), false) => documents::mark_refreshed(world, *document, root),
                    (None, _) => {}
                }
                *is_last = !*is_last;
            }
            Self::Resource {
                resource,
                path,
                value,
            } => {
                if let Ok(old) = super::resources::swap_field(world, *resource, path, &**value) {
                    *value = old;
                }
            }
            Self::Asset { asset, path, value } => {
                if let Ok(old) = super::assets::swap_field(world, asset, path, &**value) {
                    *value = old;
                }
            }
            Self::State { enter, leave } => {
                super::states::enter(world, &**enter);
                std::mem::swap(enter, leave);
            }
            Self::Revision { document, revision } => {
                Documents::swap_revision(world, *document, revision);
            }
        }
        world.flush();
        self
    }

    pub fn forget(self, world: &mut World) {
        if let Self::Presence {
            shelf: Some(shelf), ..
        } = self
        {
            shelf.discard(world);
        }
    }
}

fn swap_field(
    world: &mut World,
    entity: RuntimeId,
    component: TypeId,
    path: &str,
    value: &dyn Reflect,
) -> Option<Box<dyn Reflect>> {
    let entity = entity.entity(world)?;
    let types = world.resource::<AppTypeRegistry>().clone();
    let mut whole = world.get_reflect_mut(entity, component).ok()?;
    let types = types.read();
    let old = values::copy(values::field(&*whole, path).ok()?, &types)?;
    values::set_field(&mut *whole, path, value, &types).ok()?;
    Some(old)
}

fn swap_link(world: &mut World, entity: RuntimeId, document: DocumentId, id: &mut Option<String>) {
    let live = entity.entity(world);
    let link = live.and_then(|it| world.get::<RecordLink>(it));
    let root = link
        .map(RecordLink::root)
        .or_else(|| Documents::live_root(world, document));
    let mut old = link.map(|it| it.id().to_owned());
    if let Some(document) = world.resource_mut::<Documents>().get_mut(document) {
        let known = match id {
            Some(id) => document.known.insert(entity, id.clone()),
            None => document.known.remove(&entity),
        };
        old = old.or(known.filter(|_| live.is_none()));
    }
    match (live, id.take().zip(root)) {
        (Some(live), Some((id, root))) => {
            _ = world.entity_mut(live).insert(RecordLink::new(root, id))
        }
        (Some(live), None) => _ = world.entity_mut(live).remove::<RecordLink>(),
        (None, _) => {}
    }
    *id = old;
}

fn set_presence(
    world: &mut World,
    id: RuntimeId,
    present: bool,
    shelf: &mut Option<Shelf>,
    document: Option<DocumentId>,
) {
    match (present, id.entity(world)) {
        (false, Some(entity)) => {
            // One is left over if the scene was respawned from its records in the meantime.
            if let Some(stale) = shelf.replace(Shelf::take(world, entity)) {
                stale.discard(world);
            }
        }
        (true, None) => {
            let root = document.map(|it| Documents::live_root(world, it));
            // With its scene gone from the world, only its record comes back.
            if root == Some(None) {
                return;
            }
            if let Some(shelf) = shelf.take() {
                let entity = shelf.put_back(world);
                // What was cut and pasted has had this id in the meantime.
                world.resource_mut::<RuntimeIds>().bind(id, entity);
                if let Some(Some(root)) = root {
                    relink(world, entity, root);
                }
            }
        }
        _ => {}
    }
}

/// Points the records of a tree at `root`, if the root that they knew is gone or has another file now.
fn relink(world: &mut World, top: Entity, root: Entity) {
    let switched = (world.get::<RecordLink>(top).map(RecordLink::root))
        .filter(|it| Documents::of_root(world, *it) != Documents::of_root(world, root));
    if switched.is_some() && entities::parent(world, top) == switched {
        match super::structure::parent_at_top(world, root) {
            Some(parent) => world.entity_mut(top).insert(ChildOf(parent)),
            None => world.entity_mut(top).remove::<ChildOf>(),
        };
    }
    for entity in entities::tree(world, top) {
        if let Some(link) = world.get::<RecordLink>(entity)
            && (world.get_entity(link.root()).is_err() || Some(link.root()) == switched)
        {
            let link = RecordLink::new(root, link.id());
            world.entity_mut(entity).insert(link);
        }
    }
}

fn swap_parent(
    world: &mut World,
    entity: RuntimeId,
    parent: Option<RuntimeId>,
    index: usize,
) -> Option<(Option<RuntimeId>, usize)> {
    let entity = entity.entity(world)?;
    let parent = match parent {
        Some(parent) => Some(parent.entity(world)?),
        None => None,
    };
    if parent.is_some_and(|parent| ancestors(world, parent).any(|it| it == entity)) {
        return None;
    }
    let old_parent = entities::parent(world, entity);
    let old_index =
        old_parent.and_then(|it| children(world, it).iter().position(|it| *it == entity));

    world.entity_mut(entity).remove::<ChildOf>();
    world.flush();
    if let Some(parent) = parent {
        let index = index.min(children(world, parent).len());
        world
            .get_entity_mut(parent)
            .ok()?
            .insert_child(index, entity);
    }
    let old_parent = old_parent.map(|it| RuntimeId::of(world, it));
    Some((old_parent, old_index.unwrap_or(0)))
}
