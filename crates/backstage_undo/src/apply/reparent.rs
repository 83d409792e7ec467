//! Moving an entity in the hierarchy, without moving it in the world.

use std::any::TypeId;

use backstage_core::{
    entities::{self, ancestors, children, describe, world_from_local},
    ids::RuntimeId,
};
use backstage_format::SceneText;
use backstage_scene::{
    ComponentType, Provenance, SceneFileInstance, read_component, write_component,
};
use bevy::prelude::*;

use super::{
    Applied, Step, find,
    prefabs::{is_borrowed, is_node, refuse_prefab_root},
    records::{Home, nearest_record, record_of, text},
    structure::{home_of, live_parent},
};
use crate::{EditError, documents::Documents, edit::without_rounding};

/// More than a scene spawns, and it ends a loop of parents.
const MAX_ANCESTORS: usize = 1024;

/// A `Transform` that puts an entity under `new` where `local` put it under `old`. None if it needs
/// no change, or if there is no such place, as under a parent of zero scale.
fn rebased(local: Transform, old: GlobalTransform, new: GlobalTransform) -> Option<Transform> {
    let moved = without_rounding(local, (old * local).reparented_to(&new));
    (old != new && moved != local && moved.is_finite()).then_some(moved)
}

fn live_frame(world: &World, entity: Entity) -> GlobalTransform {
    entities::parent(world, entity).map_or(default(), |it| world_from_local(world, it))
}

/// Where the node of a model is in that model. Its record knows nothing of the nodes above it.
fn node_in_model(world: &World, home: Home, text: &SceneText, id: &str) -> Option<Transform> {
    let model = Provenance::of(world, text, id)
        .filter(|it| it.node.is_some())?
        .parent?;
    let scene = world.get::<SceneFileInstance>(home.root)?;
    let (node, model) = (scene.entity(id)?, scene.entity(&model)?);
    Some(world_from_local(world, node).reparented_to(&world_from_local(world, model)))
}

/// A record's own `Transform`, and the space that its authored parents give it.
pub(super) fn authored_place(
    world: &mut World,
    home: Home,
    id: &str,
) -> Option<(Transform, GlobalTransform)> {
    let kind = ComponentType::by_id(world, TypeId::of::<Transform>())?;
    Documents::lend_text(world, home.document, |world, text| {
        let line = std::iter::successors(Some(id.to_owned()), |it| {
            Provenance::of(world, text, it)?.parent
        });
        // As in the live world, a place is not passed on through an ancestor that has none.
        let scene = world.get::<SceneFileInstance>(home.root);
        let has_place = |it: &String| {
            let entity = scene.and_then(|scene| scene.entity(it));
            it == id || entity.is_none_or(|it| world.get::<Transform>(it).is_some())
        };
        let line: Vec<_> = line.take(MAX_ANCESTORS).take_while(has_place).collect();
        let mut transforms = line.iter().map(|it| {
            node_in_model(world, home, text, it).unwrap_or_else(|| {
                let authored = read_component(world, home.root, text, it, &kind)
                    .ok()
                    .flatten();
                authored
                    .and_then(|it| it.take::<Transform>().ok())
                    .unwrap_or_default()
            })
        });
        let own = transforms.next()?;
        Some((
            own,
            transforms.fold(GlobalTransform::IDENTITY, |below, above| above * below),
        ))
    })
}

impl Applied {
    pub(super) fn reparent(
        &mut self,
        world: &mut World,
        id: RuntimeId,
        parent: Option<RuntimeId>,
        index: Option<usize>,
    ) -> Result<(), EditError> {
        let entity = find(world, id)?;
        let mut parent = super::find_parent(world, parent)?;
        if parent.is_some_and(|it| it == entity || ancestors(world, it).any(|it| it == entity)) {
            let who = describe(world, entity);
            return Err(EditError::new(format!("{who} cannot be put inside itself")));
        }
        refuse_prefab_root(world, entity, "moved")?;
        crate::limits::check_fixtures(world, &[entity])?;
        let recorded = record_of(world, entity).filter(|(home, id)| !is_node(world, *home, id));
        if let Some((home, record)) = &recorded {
            let home = *home;
            if is_borrowed(world, home, record) {
                let who = describe(world, entity);
                return Err(EditError::new(format!(
                    "{who} is part of a prefab; open the prefab to move it, or unpack the instance"
                )));
            }
            if parent
                .and_then(|it| home_of(world, it))
                .is_some_and(|it| it != home)
            {
                let who = describe(world, entity);
                return Err(EditError::new(format!(
                    "{who} cannot move into another scene"
                )));
            }
            parent = live_parent(world, home, parent);
        }
        let old_frame = live_frame(world, entity);
        let step = Step::Parent {
            entity: id,
            parent: parent.map(|it| RuntimeId::of(world, it)),
            index: index.unwrap_or(usize::MAX),
        };
        self.take(world, step);
        self.keep_live_place(world, id, entity, old_frame);
        match recorded {
            Some((home, record)) => self.move_record(world, home, entity, &record, index),
            None => self.note_without_record(world, entity),
        }
        Ok(())
    }

    /// Moves a record to where its entity now is.
    fn move_record(
        &mut self,
        world: &mut World,
        home: Home,
        entity: Entity,
        id: &str,
        index: Option<usize>,
    ) {
        let old_place = authored_place(world, home, id);
        let parent = entities::parent(world, entity);
        self.prepare_parent(world, home, parent);
        let mut records = self.remove_records(world, home, id);
        // Looked up after the removal, which rules out a loop where the game has rearranged things.
        let new_parent = nearest_record(world, home, parent);
        let scene = text(world, home);
        let is_sibling = |it: &&backstage_format::Record| {
            it.parent() == new_parent.as_deref() && it.instance().is_none()
        };
        let next = match parent {
            Some(parent) => (children(world, parent).iter())
                .skip_while(|it| **it != entity)
                .filter_map(|it| scene.get(&record_of(world, *it)?.1))
                .find(is_sibling),
            None => index.and_then(|index| scene.records().filter(is_sibling).nth(index)),
        };
        let position = scene.position_for(new_parent.as_deref(), next.map(|it| it.id()));
        for record in records.iter_mut().filter(|it| it.id() == id) {
            record.set_parent(new_parent.as_deref());
        }
        self.insert_records(world, home, position, records);
        if let Some((old, (_, new_frame))) = old_place.zip(authored_place(world, home, id)) {
            self.keep_authored_place(world, entity, old, new_frame);
        }
    }

    fn keep_live_place(
        &mut self,
        world: &mut World,
        id: RuntimeId,
        entity: Entity,
        old_frame: GlobalTransform,
    ) {
        let local = world.get::<Transform>(entity).copied();
        if let Some(moved) = local.and_then(|it| rebased(it, old_frame, live_frame(world, entity)))
        {
            let step = Step::Field {
                entity: id,
                component: TypeId::of::<Transform>(),
                path: String::new(),
                value: Box::new(moved),
            };
            self.take(world, step);
        }
    }

    /// Worked out from the records alone, so that a crate that has fallen keeps its authored height.
    fn keep_authored_place(
        &mut self,
        world: &mut World,
        entity: Entity,
        old: (Transform, GlobalTransform),
        new_frame: GlobalTransform,
    ) {
        let kind = ComponentType::by_id(world, TypeId::of::<Transform>())
            .filter(|it| it.contains(world, entity));
        if let Some((kind, moved)) = kind.zip(rebased(old.0, old.1, new_frame)) {
            self.rewrite_record(world, entity, |world, root, text, record| {
                write_component(world, root, text, record, &kind, &moved)
            });
        }
    }
}
