//! Moving an entity in the hierarchy, without moving it in the world.

use std::any::TypeId;

use backstage_core::{
    entities::{self, ancestors, children, describe},
    ids::RuntimeId,
};
use bevy::prelude::*;

use super::{
    Applied, Step, find,
    places::{authored_place, live_frame, rebased},
    prefabs::{is_borrowed, is_node, refuse_prefab_root},
    records::{Home, nearest_record, record_of, text},
    structure::{home_of, live_parent},
};
use crate::{EditError, limits};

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
        limits::check_fixtures(world, &[entity])?;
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
        limits::check_place(world, entity)?;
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
        // Worked out from the records alone, so that a crate that has fallen keeps its authored height.
        if let Some(((own, old), (_, new))) = old_place.zip(authored_place(world, home, id))
            && let Some(place) = rebased(own, old, new)
        {
            self.write_place(world, entity, place);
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
}
