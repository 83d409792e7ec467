//! Making, copying, deleting and moving entities.

use std::{any::TypeId, collections::HashMap};

use backstage_core::{
    capture,
    entities::{self, ancestors, describe},
    ids::{RuntimeId, RuntimeIds},
    notices::Notices,
};
use backstage_scene::{ComponentType, SceneFileInstance};
use bevy::{ecs::entity::EntityHashSet, prelude::*, scene::SceneInstance};

use super::{
    Applied, Step,
    components::{checked_copy, editable},
    find,
    records::{Home, fresh_id, link, nearest_record, record_of, record_tree, remember, text},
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
        let parent = parent.map(|it| find(world, it)).transpose()?;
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
        for (kind, value) in &components {
            self.record_component(world, entity, kind, &**value);
        }
        Ok(())
    }

    pub(super) fn duplicate(
        &mut self,
        world: &mut World,
        id: RuntimeId,
        copy_id: RuntimeId,
    ) -> Result<(), EditError> {
        let entity = find(world, id)?;
        if entities::tree(world, entity)
            .iter()
            .any(|it| is_scene_root(world, *it))
        {
            return Err(EditError::new(format!(
                "{} holds a whole scene, which cannot be duplicated; duplicate what is in it",
                describe(world, entity)
            )));
        }
        let recorded = record_of(world, entity);
        let home = match &recorded {
            Some((home, _)) => *home,
            None => home_for_child_of(world, entities::parent(world, entity)),
        };
        let copy = capture::duplicate(world, entity);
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
            let parts = model_parts(world, &tree);
            tree.retain(|it| made.contains(it) && !parts.contains(it));
            self.record_as_they_are(world, home, &tree);
            return Ok(());
        };

        let scene = text(world, home);
        let originals = record_tree(scene, &top);
        let new_ids: HashMap<String, String> = originals
            .iter()
            .map(|it| (it.id().to_owned(), fresh_id(scene)))
            .collect();
        let last = originals.last().and_then(|it| scene.position(it.id()));
        let position = last.map_or(scene.len(), |it| it + 1);
        let copies = originals
            .iter()
            .map(|it| it.duplicate(&new_ids[it.id()], &new_ids));
        self.insert_records(world, home, position, copies);
        for (original, copy) in &copy.copies {
            if let Some(id) = record_of(world, *original).and_then(|(_, id)| new_ids.get(&id)) {
                link(world, home, *copy, id);
            }
        }
        Ok(())
    }

    /// Gives entities that have no record one with their present components.
    fn record_as_they_are(&mut self, world: &mut World, home: Home, tree: &[Entity]) {
        // All records first, so that references between them can be written.
        for entity in tree {
            self.start_record(world, home, *entity);
        }
        for entity in tree {
            let components = world.inspect_entity(*entity).into_iter().flatten();
            let components: Vec<_> = components.map(|it| (it.type_id(), it.name())).collect();
            for (type_id, name) in components {
                let kind = type_id.and_then(|it| ComponentType::by_id(world, it));
                if kind.as_ref().is_some_and(ComponentType::is_derived) {
                    continue;
                }
                match kind.and_then(|kind| Some((kind.get(world, *entity)?, kind))) {
                    Some((value, kind)) => self.record_component(world, *entity, &kind, &*value),
                    None if name.starts_with("bevy_") => {}
                    None => self.unstored.push(format!(
                        "{}: `{}` cannot be saved without `#[derive(Reflect)]` and `#[reflect(Component)]`",
                        describe(world, *entity),
                        name.shortname()
                    )),
                }
            }
        }
    }

    fn start_record(&mut self, world: &mut World, home: Home, entity: Entity) {
        let parent = entities::parent(world, entity);
        self.note_parent_without_record(world, home, parent);
        let parent = nearest_record(world, home, parent);
        self.add_record(world, home, entity, parent.as_deref());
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
        let own = record_of(world, entity);
        if own.is_none() {
            self.note_without_record(world, entity);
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

    pub(super) fn note_parent_without_record(
        &mut self,
        world: &World,
        home: Home,
        parent: Option<Entity>,
    ) {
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

/// The entities that the `SceneRoot`s in a tree have spawned, and will spawn again on loading.
fn model_parts(world: &World, tree: &[Entity]) -> EntityHashSet {
    let instances = tree.iter().filter_map(|it| {
        world
            .get::<SceneInstance>(*it)
            .zip(world.get_resource::<SceneSpawner>())
    });
    instances
        .flat_map(|(instance, spawner)| spawner.iter_instance_entities(**instance))
        .collect()
}

fn is_scene_root(world: &World, entity: Entity) -> bool {
    world.get::<SceneFileInstance>(entity).is_some()
}

/// The scene that an entity is in or is the root of, also through ancestors.
pub(super) fn home_of(world: &World, entity: Entity) -> Option<Home> {
    std::iter::once(entity)
        .chain(ancestors(world, entity))
        .find_map(|it| {
            let as_root = Documents::of_root(world, it).map(|document| Home { document, root: it });
            as_root.or_else(|| Some(record_of(world, it)?.0))
        })
}

fn home_for_child_of(world: &mut World, parent: Option<Entity>) -> Home {
    parent.and_then(|it| home_of(world, it)).unwrap_or_else(|| {
        let (document, root) = Documents::spawned_active(world);
        Home { document, root }
    })
}

/// Top-level records are children of their scene's root only if it has a `Transform`.
pub(super) fn live_parent(world: &World, home: Home, wanted: Option<Entity>) -> Option<Entity> {
    let top = world.get::<Transform>(home.root).map(|_| home.root);
    wanted.filter(|it| *it != home.root).or(top)
}
