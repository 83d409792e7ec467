//! Finds what has changed in the world since the last look, without looking at any value.

use std::{collections::HashMap, sync::Arc};

use bevy::{
    ecs::{
        archetype::ArchetypeId,
        change_detection::Tick,
        component::ComponentId,
        entity::{EntityHashMap, EntityHashSet},
    },
    prelude::*,
    scene::InstanceId,
};

use crate::{
    capture::{
        instances::{self, Instance},
        rules::{Role, Rules, role},
        snapshot::Snapshot,
        typed::{self, Finder},
    },
    entities::Machinery,
};

/// The components of an entity that are copied, in the order of their ids.
pub(super) type Shape = Arc<[ComponentId]>;

/// An archetype of the game's content.
struct Kind {
    shape: Shape,
    /// The components whose ticks have to be looked up entity by entity.
    untyped: Vec<ComponentId>,
    has_scene: bool,
    entities: Vec<Entity>,
}

#[derive(Default)]
pub(super) struct Census {
    /// For each archetype. None for machinery.
    kinds: Vec<Option<Kind>>,
    /// For each component that has a typed route. None if the engine writes it anew in each frame.
    finders: HashMap<ComponentId, Option<Finder>>,
    /// The instance that each scene's root had.
    instances: EntityHashMap<Option<InstanceId>>,
}

impl Census {
    /// Starts from the world as a snapshot found it.
    pub fn new(world: &mut World, start: &Snapshot) -> Self {
        let mut census = Self::default();
        let typed: Vec<_> = (world.resource::<Rules>().typed_components.iter())
            .filter_map(|(type_id, it)| Some((world.components().get_id(*type_id)?, it.finder)))
            .collect();
        for (id, finder) in typed {
            census.finders.insert(id, finder.map(|new| new(world)));
        }
        census.finders.extend([
            (
                world.register_component::<ChildOf>(),
                Some(typed::finder::<ChildOf>(world)),
            ),
            (
                world.register_component::<Children>(),
                Some(typed::finder::<Children>(world)),
            ),
        ]);
        (census.finders).retain(|id, _| {
            let info = world.components().get_info(*id);
            Some(*id) == world.component_id::<Children>()
                || info.is_some_and(|it| role(world, it) == Role::State)
        });
        census.meet_archetypes(world);
        for group in &start.groups {
            if let Some(kind) = &mut census.kinds[group.archetype.index()] {
                kind.entities.clone_from(&group.entities);
            }
        }
        let instances = start.instances.iter().map(|it| (it.root(), it.id()));
        census.instances.extend(instances);
        census
    }

    fn meet_archetypes(&mut self, world: &World) {
        let machinery = Machinery::of(world);
        for archetype in world.archetypes().iter().skip(self.kinds.len()) {
            let infos = (archetype.iter_components())
                .filter_map(|id| world.components().get_info(id))
                .filter(|info| role(world, info) == Role::State);
            let kind = (!machinery.includes(archetype)).then(|| {
                let mut infos: Vec<_> = infos.collect();
                infos.sort_by_key(|it| it.id());
                let untyped = (infos.iter())
                    .filter(|it| it.layout().size() > 0 && !self.finders.contains_key(&it.id()));
                Kind {
                    shape: infos.iter().map(|it| it.id()).collect(),
                    untyped: untyped.map(|it| it.id()).collect(),
                    has_scene: instances::root_components(world).any(|it| archetype.contains(it)),
                    entities: Vec::new(),
                }
            });
            self.kinds.push(kind);
        }
    }

    pub fn shape_of_archetype(&self, archetype: ArchetypeId) -> Option<&Shape> {
        Some(&self.kinds.get(archetype.index())?.as_ref()?.shape)
    }

    /// None for an entity that is gone, or is machinery.
    pub fn shape(&self, world: &World, entity: Entity) -> Option<&Shape> {
        self.shape_of_archetype(world.entities().get_spawned(entity).ok()?.archetype_id)
    }

    /// Adds the entities that may have come, gone or changed their archetype since the last call.
    pub fn find_moved(&mut self, world: &World, moved: &mut EntityHashSet) {
        self.meet_archetypes(world);
        for (archetype, kind) in world.archetypes().iter().zip(&mut self.kinds) {
            let Some(Kind { entities, .. }) = kind else {
                continue;
            };
            let live = archetype.entities();
            for (old, new) in entities.iter_mut().zip(live) {
                if *old != new.id() {
                    moved.extend([std::mem::replace(old, new.id()), new.id()]);
                }
            }
            let shared = entities.len().min(live.len());
            moved.extend(entities.drain(shared..));
            entities.extend(live[shared..].iter().map(|it| it.id()));
            moved.extend(entities[shared..].iter().copied());
        }
    }

    /// The roots whose scene has been spawned, replaced or asked for since the last call.
    pub fn find_new_instances(&mut self, world: &World) -> Vec<Entity> {
        let roots = (self.kinds.iter().flatten())
            .filter(|it| it.has_scene)
            .flat_map(|it| it.entities.iter().copied());
        let (mut count, mut found) = (0, Vec::new());
        for root in roots {
            count += 1;
            let id = Instance::current_id(world, root);
            if self.instances.insert(root, id) != Some(id) {
                found.push(root);
            }
        }
        if self.instances.len() > 2 * count {
            (self.instances).retain(|root, _| world.entities().contains_spawned(*root));
        }
        found
    }

    /// The components that were written after `since`, each with its entities. The last look for
    /// moved entities must still hold.
    pub fn find_written(
        &mut self,
        world: &mut World,
        since: Tick,
    ) -> Vec<(ComponentId, Vec<Entity>)> {
        let mut found = Vec::new();
        world.last_change_tick_scope(since, |world| {
            for (id, find) in &mut self.finders {
                found.extend(find.as_mut().map(|find| (*id, find(world))));
            }
        });
        for (_, entities) in &mut found {
            entities.retain(|it| self.shape(world, *it).is_some());
        }
        let now = world.change_tick();
        let kinds = self.kinds.iter().flatten();
        for kind in kinds.filter(|it| !it.untyped.is_empty() && !it.entities.is_empty()) {
            let first = found.len();
            found.extend(kind.untyped.iter().map(|id| (*id, Vec::new())));
            for entity in (kind.entities.iter()).filter_map(|it| world.get_entity(*it).ok()) {
                for (id, written) in &mut found[first..] {
                    let ticks = entity.get_change_ticks_by_id(*id);
                    if ticks.is_some_and(|it| it.is_changed(since, now)) {
                        written.push(entity.id());
                    }
                }
            }
        }
        found.retain(|it| !it.1.is_empty());
        found
    }
}
