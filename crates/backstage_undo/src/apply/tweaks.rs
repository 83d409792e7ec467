//! Keeping the edits to an entity of the game's code as a tweak.

use std::any::TypeId;

use backstage_core::{
    entities::{describe, is_content},
    ids::RuntimeId,
};
use backstage_format::SceneText;
use backstage_scene::{
    ComponentType, RecordLink, TWEAKS_FILE, Tweaked, Tweaks, erase_component, write_fields,
};
use bevy::prelude::*;

use super::{Applied, Step};
use crate::{DocumentId, Documents, Edit, EditError, History, documents::files};

fn tweaks_document(world: &mut World) -> Result<DocumentId, EditError> {
    files::load(world, TWEAKS_FILE, Some(SceneText::default())).map_err(EditError::new)
}

/// The document of tweaks, and the id of the entity's record in it.
fn tweak_of(world: &mut World, entity: Entity) -> Option<(DocumentId, String)> {
    let is_code = world.get::<RecordLink>(entity).is_none();
    let id = world
        .get::<Tweaked>(entity)
        .filter(|_| is_code)?
        .id()
        .to_owned();
    let document = tweaks_document(world).ok()?;
    world.resource::<Documents>()[document]
        .text()
        .contains(&id)
        .then_some((document, id))
}

/// The components of an entity that have edits which no file holds, each with a path, and whether
/// it was set in place rather than inserted.
fn unstored_fields(world: &World, id: RuntimeId) -> Vec<(TypeId, String, bool)> {
    let edits = world
        .resource::<History>()
        .unstored_steps()
        .flat_map(|(it, _)| &it.edits);
    let fields = edits.filter_map(|edit| match edit {
        Edit::Set {
            entity,
            component,
            path,
            ..
        } if *entity == id => Some((*component, path.clone(), true)),
        Edit::Insert {
            entity, component, ..
        }
        | Edit::Remove { entity, component }
            if *entity == id =>
        {
            Some((*component, String::new(), false))
        }
        _ => None,
    });
    fields.collect()
}

impl Applied {
    /// If the entity has a tweak, writes a field or the absence of a component into it.
    pub(super) fn extend_tweak(
        &mut self,
        world: &mut World,
        entity: Entity,
        kind: &ComponentType,
        path: &str,
    ) -> bool {
        let Some((document, id)) = (!self.live_only).then(|| tweak_of(world, entity)).flatten()
        else {
            return false;
        };
        let changed = self.change_record(world, entity, document, &id, |world, text| {
            match kind.try_get(world, entity)? {
                Some(value) => write_fields(world, text, &id, kind, &*value, &[path])?,
                None => erase_component(world, text, &id, kind),
            }
            Ok(())
        });
        if changed {
            self.revise(world, document);
        }
        true
    }

    /// Makes a tweak of an entity's edits. Returns the document that has it.
    pub(crate) fn start_tweak(
        &mut self,
        world: &mut World,
        entity: Entity,
    ) -> Result<DocumentId, EditError> {
        let (who, id) = (describe(world, entity), RuntimeId::of(world, entity));
        let (document, fields) = (tweaks_document(world)?, unstored_fields(world, id));
        if world.get::<RecordLink>(entity).is_some() {
            return Err(EditError::new(format!(
                "{who} is in a scene, which holds its edits"
            )));
        }
        if tweak_of(world, entity).is_none() {
            if fields.is_empty() {
                return Err(EditError::new(format!("{who} has no edits to keep")));
            }
            let is_foreign = |(ty, _, in_place): &&(TypeId, String, bool)| {
                !in_place || *ty == TypeId::of::<Name>()
            };
            let foreign: Vec<_> = fields.iter().filter(is_foreign).map(|it| it.0).collect();
            let record = Tweaks::identify(world, entity, &foreign, |it| is_content(world, it))
                .map_err(|why| EditError::new(format!("{who} cannot have a tweak: {why}")))?;
            let (record_id, position) = (
                record.id().to_owned(),
                world.resource::<Documents>()[document].text().len(),
            );
            self.mark(world, entity, Some(Tweaked::new(&record_id)));
            self.take(
                world,
                Step::Record {
                    document,
                    id: record_id,
                    record: Some((position, record)),
                },
            );
            self.revise(world, document);
        }
        for (component, path, _) in fields {
            if let Some(kind) = ComponentType::by_id(world, component) {
                self.extend_tweak(world, entity, &kind, &path);
            }
        }
        self.absorbed.insert(id, false);
        Ok(document)
    }

    /// Takes an entity's tweak out of the file. The entity stays as it is until the next launch.
    pub(crate) fn remove_tweak(
        &mut self,
        world: &mut World,
        entity: Entity,
    ) -> Result<DocumentId, EditError> {
        let (document, id) = tweak_of(world, entity)
            .ok_or_else(|| EditError::new(format!("{} has no tweak", describe(world, entity))))?;
        self.mark(world, entity, None);
        self.take(
            world,
            Step::Record {
                document,
                id,
                record: None,
            },
        );
        self.revise(world, document);
        Ok(document)
    }

    fn mark(&mut self, world: &mut World, entity: Entity, marker: Option<Tweaked>) {
        let (id, component) = (
            RuntimeId::of(world, entity),
            world.register_component::<Tweaked>(),
        );
        self.inverse
            .push(Step::restoring(world, id, entity, vec![component]));
        match marker {
            Some(marker) => world.entity_mut(entity).insert(marker),
            None => world.entity_mut(entity).remove::<Tweaked>(),
        };
    }
}
