//! Keeping the edits to an entity of the game's code as a tweak.

use std::{any::TypeId, collections::HashMap};

use backstage_core::{
    entities::{describe, is_content},
    ids::RuntimeId,
    notices::Notices,
};
use backstage_format::SceneText;
use backstage_scene::{
    ComponentType, RecordLink, TWEAKS_FILE, Tweaked, Tweaks, erase_component, read_tweak,
    write_fields,
};
use bevy::prelude::*;

use super::{Applied, Step};
use crate::{DocumentId, Documents, Edit, EditError, History, Value, documents::files, values};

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

/// What an edit did to a component.
enum Change {
    Set(String, Value),
    Insert(Value),
    Remove,
}

/// The edits to an entity's components that no file holds, oldest first.
fn unstored_changes(world: &World, id: RuntimeId) -> Vec<(TypeId, Change)> {
    let edits = world
        .resource::<History>()
        .unstored_steps()
        .flat_map(|(it, _)| &it.edits);
    let changes = edits.filter_map(|edit| match edit {
        Edit::Set {
            entity,
            component,
            path,
            value,
        } if *entity == id => Some((*component, Change::Set(path.clone(), value.clone()))),
        Edit::Insert {
            entity,
            component,
            value,
        } if *entity == id => Some((*component, Change::Insert(value.clone()))),
        Edit::Remove { entity, component } if *entity == id => Some((*component, Change::Remove)),
        _ => None,
    });
    changes.collect()
}

impl Change {
    /// Makes it again on a copy of the component, and returns the path of what it has changed.
    fn repeat(
        &self,
        world: &World,
        whole: &mut Option<Box<dyn Reflect>>,
    ) -> Result<&str, EditError> {
        let types = world.resource::<AppTypeRegistry>().read();
        match (self, whole) {
            (Self::Set(path, value), Some(whole)) => {
                return values::set_in_component(&mut **whole, path, &**value, &types);
            }
            (Self::Set(..), None) => return Err(EditError::new("the game has removed it")),
            (Self::Insert(value), whole) => {
                *whole = Some(values::copy_or_refuse(
                    (**value).as_partial_reflect(),
                    &types,
                )?);
            }
            (Self::Remove, whole) => *whole = None,
        }
        Ok("")
    }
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
        let Some(tweak) = (!self.live_only).then(|| tweak_of(world, entity)).flatten() else {
            return false;
        };
        match kind.try_get(world, entity) {
            Ok(whole) => self.write_tweak(world, entity, &tweak, kind, whole.as_deref(), path),
            Err(problem) => (self.unstored).push(format!("{}: {problem}", describe(world, entity))),
        }
        true
    }

    fn write_tweak(
        &mut self,
        world: &mut World,
        entity: Entity,
        (document, id): &(DocumentId, String),
        kind: &ComponentType,
        whole: Option<&dyn Reflect>,
        path: &str,
    ) {
        let changed = self.change_record(world, entity, *document, id, |world, text| {
            match whole {
                Some(whole) => {
                    // A list or an enum is written whole, and keeps what the tweak gave its other parts.
                    let tweaked = read_tweak(world, text, id, entity, kind).and_then(|it| {
                        values::graft(it, whole, path, &world.resource::<AppTypeRegistry>().read())
                    });
                    write_fields(
                        world,
                        text,
                        id,
                        kind,
                        tweaked.as_deref().unwrap_or(whole),
                        &[path],
                    )?;
                }
                None => erase_component(world, text, id, kind),
            }
            Ok(())
        });
        if changed {
            self.revise(world, *document);
        }
    }

    /// Writes the values that the user gave, whatever gameplay has made of them since.
    fn fill_tweak(
        &mut self,
        world: &mut World,
        entity: Entity,
        changes: Vec<(TypeId, Change)>,
    ) -> Option<()> {
        let (tweak, mut wholes) = (tweak_of(world, entity)?, HashMap::new());
        for (component, change) in changes {
            let Some(kind) = ComponentType::by_id(world, component) else {
                continue;
            };
            let live = || {
                kind.get(world, entity)
                    .or_else(|| kind.default_value(world))
            };
            let whole = wholes.entry(component).or_insert_with(live);
            match change.repeat(world, whole) {
                Ok(path) => self.write_tweak(world, entity, &tweak, &kind, whole.as_deref(), path),
                // As for a field of a variant that the component no longer has.
                Err(why) => world.resource_mut::<Notices>().warn(format!(
                    "The tweak lacks an edit to `{}`: {why}",
                    kind.short_name()
                )),
            }
        }
        Some(())
    }

    /// Makes a tweak of an entity's edits. Returns the document that has it.
    pub(crate) fn start_tweak(
        &mut self,
        world: &mut World,
        entity: Entity,
    ) -> Result<DocumentId, EditError> {
        let (who, id) = (describe(world, entity), RuntimeId::of(world, entity));
        let (document, changes) = (tweaks_document(world)?, unstored_changes(world, id));
        if world.get::<RecordLink>(entity).is_some() {
            return Err(EditError::new(format!(
                "{who} is in a scene, which holds its edits"
            )));
        }
        if tweak_of(world, entity).is_none() {
            if changes.is_empty() {
                return Err(EditError::new(format!("{who} has no edits to keep")));
            }
            let is_foreign = |(ty, change): &&(TypeId, Change)| {
                !matches!(change, Change::Set(..)) || *ty == TypeId::of::<Name>()
            };
            let foreign: Vec<_> = changes.iter().filter(is_foreign).map(|it| it.0).collect();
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
            self.fill_tweak(world, entity, changes);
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
