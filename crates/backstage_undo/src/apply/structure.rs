//! Making, copying, deleting and moving entities.

use std::any::TypeId;

use backstage_core::{
    capture,
    entities::{self, ancestors, describe},
    ids::{RuntimeId, RuntimeIds},
    notices::Notices,
};
use backstage_scene::{BakedEntity, SceneFileInstance};
use bevy::{ecs::entity::EntityHashSet, prelude::*, scene::SceneInstance};

use super::{
    Applied, Step,
    components::{checked_copy, editable},
    find,
    prefabs::{is_borrowed, is_node, refuse_prefab_root},
    records::{Home, link, nearest_record, record_of, remember, text},
};
use crate::{EditError, Value, documents::Documents};

impl Applied {
    pub(super) fn spawn(
        &mut self,
        world: &mut World,
        id: RuntimeId,
        parent: Option<RuntimeId>,
        components: &[(TypeId, Value)],
    ) -> Result<(), EditError> {
        let parent = super::find_parent(world, parent)?;
        let checked = |(component, value): &(TypeId, Value)| {
            Ok((editable(world, *component)?, checked_copy(world, &**value)?))
        };
        let components: Vec<_> = components
            .iter()
            .map(checked)
            .collect::<Result<_, EditError>>()?;

        let home = home_for_child_of(world, parent);
        let parent = live_parent(world, home, parent);
        let entity = world.spawn_empty().id();
        self.made(world, id, entity, home);
        if let Some(parent) = parent {
            world.entity_mut(entity).insert(ChildOf(parent));
        }
        self.start_record(world, home, entity);
        for (kind, value) in &components {
            let value = checked_copy(world, &**value)?;
            kind.insert(world, entity, value)?;
        }
        crate::limits::check_place(world, entity)?;
        for (kind, value) in &components {
            self.record_nodes_in(world, value.as_partial_reflect());
            self.record_component(world, entity, kind, &**value);
        }
        self.record_place(world, entity);
        Ok(())
    }

    pub(super) fn duplicate(
        &mut self,
        world: &mut World,
        id: RuntimeId,
        copy_id: RuntimeId,
    ) -> Result<(), EditError> {
        let entity = find(world, id)?;
        let tree = entities::tree(world, entity);
        crate::limits::check_fixtures(world, &tree)?;
        if tree.iter().any(|it| is_scene_root(world, *it)) {
            return Err(EditError::new(format!(
                "{} holds a whole scene, which cannot be duplicated; duplicate what is in it",
                describe(world, entity)
            )));
        }
        refuse_prefab_root(world, entity, "duplicated")?;
        super::refuse_baked(world, entities::parent(world, entity))?;
        let recorded = record_of(world, entity).filter(|(home, id)| !is_node(world, *home, id));
        if let Some((home, id)) = recorded
            .as_ref()
            .filter(|(home, id)| is_borrowed(world, *home, id))
        {
            return self.duplicate_part(world, *home, id, copy_id);
        }
        let home = match &recorded {
            Some((home, _)) => *home,
            None => home_for_child_of(world, entities::parent(world, entity)),
        };
        let copy = capture::duplicate(world, entity);
        // The copy is the user's.
        world.entity_mut(copy.root).remove::<BakedEntity>();
        self.made(world, copy_id, copy.root, home);
        if !copy.left_out.is_empty() {
            world.resource_mut::<Notices>().warn(format!(
                "The copy lacks {}: derive `Clone` or `Reflect` to have it copied",
                copy.left_out.join(", ")
            ));
        }
        let Some((_, top)) = recorded else {
            let made: EntityHashSet = copy.copies.values().copied().collect();
            let mut tree = entities::tree(world, copy.root);
            let parts = brought_parts(world, &tree);
            tree.retain(|it| made.contains(it) && !parts.contains(it));
            self.record_as_they_are(world, home, &tree);
            self.record_place(world, copy.root);
            return Ok(());
        };

        let scene = text(world, home).clone();
        let (records, ids) = scene.copy_tree(&top, |id| scene.contains(id));
        let last = scene
            .tree(&top)
            .last()
            .and_then(|it| scene.position(it.id()));
        for (original, copy) in &copy.copies {
            if let Some(id) =
                record_of(world, *original).and_then(|(_, id)| scene.id_in_copy(&ids, &id))
            {
                link(world, home, *copy, &id);
            }
        }
        let position = last.map_or(scene.len(), |it| it + 1);
        drop(scene);
        self.insert_records(world, home, position, records);
        for copy in copy.copies.values() {
            remember(world, *copy);
        }
        Ok(())
    }

    pub(super) fn start_record(&mut self, world: &mut World, home: Home, entity: Entity) {
        let parent = self.parent_record(world, home, entities::parent(world, entity));
        self.add_record(world, home, entity, parent.as_deref());
    }

    /// The id that the record of a child of `parent` names as its parent.
    pub(super) fn parent_record(
        &mut self,
        world: &mut World,
        home: Home,
        parent: Option<Entity>,
    ) -> Option<String> {
        self.prepare_parent(world, home, parent);
        nearest_record(world, home, parent)
    }

    /// Notes that `entity` is new, so that undo deletes it.
    fn made(&mut self, world: &mut World, id: RuntimeId, entity: Entity, home: Home) {
        world.resource_mut::<RuntimeIds>().bind(id, entity);
        self.inverse.push(Step::Presence {
            entity: id,
            present: false,
            shelf: None,
            document: Some(home.document),
        });
    }

    pub(super) fn despawn(&mut self, world: &mut World, id: RuntimeId) -> Result<(), EditError> {
        let entity = find(world, id)?;
        let tree = entities::tree(world, entity);
        if tree.iter().any(|it| entities::is_scene_holder(world, *it)) {
            return Err(EditError::new(
                "this entity holds an open scene; use New scene to close it",
            ));
        }
        refuse_prefab_root(world, entity, "deleted")?;
        crate::limits::check_fixtures(world, &tree)?;
        self.record_node(world, entity);
        let own = record_of(world, entity);
        match &own {
            Some((home, id)) if is_borrowed(world, *home, id) => {
                return self.remove_part(world, *home, id);
            }
            Some(_) => {}
            None => self.note_without_record(world, entity),
        }
        for part in entities::parent(world, entity).into_iter().chain(tree) {
            remember(world, part);
        }
        // Only what was authored below it: the game may have hung other records on it since.
        if let Some((home, record)) = &own {
            self.remove_records(world, *home, record);
        }
        let step = Step::Presence {
            entity: id,
            present: false,
            shelf: None,
            document: own.map(|(home, _)| home.document),
        };
        self.take(world, step);
        Ok(())
    }

    /// Gives a parent a record if it can have one, and else notes that it has none.
    pub(super) fn prepare_parent(&mut self, world: &mut World, home: Home, parent: Option<Entity>) {
        if let Some(parent) = parent {
            self.record_node(world, parent);
        }
        if let Some(parent) =
            parent.filter(|it| *it != home.root && record_of(world, *it).is_none())
        {
            let who = describe(world, parent);
            self.unstored.push(format!(
                "{who} is in no file, so what was put under it is saved without that parent"
            ));
        }
    }
}

/// The entities that the `SceneRoot`s and the bakers in a tree have spawned, and will spawn again on loading.
pub(super) fn brought_parts(world: &World, tree: &[Entity]) -> EntityHashSet {
    let instances = tree.iter().filter_map(|it| {
        world
            .get::<SceneInstance>(*it)
            .zip(world.get_resource::<SceneSpawner>())
    });
    let children = tree.iter().flat_map(|it| entities::children(world, *it));
    let baked = children.filter(|it| world.get::<BakedEntity>(**it).is_some());
    instances
        .flat_map(|(instance, spawner)| spawner.iter_instance_entities(**instance))
        .chain(baked.flat_map(|it| entities::tree(world, *it)))
        .collect()
}

fn is_scene_root(world: &World, entity: Entity) -> bool {
    world.get::<SceneFileInstance>(entity).is_some()
}

/// The scene that an entity is in or is the root of, also through ancestors.
pub(crate) fn home_of(world: &World, entity: Entity) -> Option<Home> {
    std::iter::once(entity)
        .chain(ancestors(world, entity))
        .find_map(|it| {
            let as_root = Documents::of_root(world, it).map(|document| Home { document, root: it });
            as_root.or_else(|| Some(record_of(world, it)?.0))
        })
}

pub(super) fn home_for_child_of(world: &mut World, parent: Option<Entity>) -> Home {
    parent.and_then(|it| home_of(world, it)).unwrap_or_else(|| {
        let (document, root) = Documents::spawned_active(world);
        Home { document, root }
    })
}

/// Top-level records are children of their scene's root only if it has a `Transform`.
pub(super) fn parent_at_top(world: &World, root: Entity) -> Option<Entity> {
    world.get::<Transform>(root).map(|_| root)
}

/// A prefab has one entity at the top, and all others below that.
pub(super) fn live_parent(world: &World, home: Home, wanted: Option<Entity>) -> Option<Entity> {
    (wanted.filter(|it| *it != home.root))
        .or_else(|| super::prefabs::prefab_root(world, home))
        .or_else(|| parent_at_top(world, home.root))
}
