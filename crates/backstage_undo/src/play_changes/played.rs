//! Copies of what a Play has touched. Stop makes them, so nothing here compares values.

use std::{any::TypeId, collections::HashMap, sync::Arc};

use backstage_core::{
    capture::{Checkpoint, Differences, Saved},
    entities,
    ids::RuntimeId,
    ownership::{Owner, Ownership},
};
use backstage_scene::{ComponentType, SceneFileInstance};
use bevy::{
    ecs::{component::ComponentId, entity::EntityHashMap},
    prelude::*,
};

use super::{StandIns, pairs::Pairs};

#[derive(Default)]
pub(super) struct Played {
    pub subjects: Vec<Subject>,
    pub stand_ins: StandIns,
}

/// An entity that may differ from the checkpoint.
pub(super) struct Subject {
    pub id: RuntimeId,
    /// What it was in the Play, or before it if it was despawned.
    pub entity: Entity,
    saved: Option<Saved>,
    pub fate: Fate,
    pub parts: Vec<Part>,
    /// Whether it is the root of a scene file.
    pub is_scene: bool,
    /// If it has no name, the component that says most about it.
    pub hallmark: Option<Arc<Sort>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Stayed,
    Reparented {
        from: Option<RuntimeId>,
        to: Option<RuntimeId>,
    },
    Spawned {
        parent: Option<RuntimeId>,
        place: usize,
    },
    Despawned {
        parent: Option<RuntimeId>,
    },
}

/// A component that may differ.
pub(super) struct Part {
    pub sort: Arc<Sort>,
    pub was_there: bool,
    pub is_there: bool,
    pub old: Option<Box<dyn Reflect>>,
    pub new: Option<Box<dyn Reflect>>,
}

/// A type of component that the list shows.
pub(super) struct Sort {
    pub short_name: String,
    /// None without reflection.
    pub kind: Option<ComponentType>,
    /// If it is the game's own, in how many archetypes it occurs.
    spread: Option<usize>,
}

impl Subject {
    pub fn part<C: Component>(&self) -> Option<&Part> {
        let is_it = |kind: &ComponentType| kind.type_id() == TypeId::of::<C>();
        (self.parts.iter()).find(|part| part.sort.kind.as_ref().is_some_and(is_it))
    }
}

impl Played {
    /// Copies the played values. The old ones are read afterwards, from wherever they are then.
    pub fn copy(world: &mut World, checkpoint: &Checkpoint, differences: &Differences) -> Self {
        let pairs = Pairs::find(world, checkpoint, differences);
        let mut copier = Copier {
            world,
            checkpoint,
            sorts: HashMap::new(),
            played: Self::default(),
        };
        // Stop passes these ids on to the entities that it respawns.
        for saved in &differences.despawned {
            let id = RuntimeId::of(copier.world, saved.entity);
            let both = [Some(saved.entity), pairs.successor(saved.entity)];
            for entity in both.into_iter().flatten() {
                copier.played.stand_ins.insert(entity, id);
            }
        }
        for (saved, components) in &differences.changed {
            copier.survivor(*saved, saved.entity, components.clone());
        }
        for saved in &differences.despawned {
            match pairs.successor(saved.entity) {
                Some(entity) => {
                    let mut all = copier.components_of(entity);
                    all.extend(checkpoint.components(*saved));
                    all.sort();
                    all.dedup();
                    copier.survivor(*saved, entity, all);
                }
                None => copier.despawned(*saved),
            }
        }
        let mut places = Places::default();
        for entity in &differences.spawned {
            if pairs.is_new(copier.world, *entity) {
                let place = places.of(copier.world, *entity);
                copier.spawned(*entity, place);
            }
        }
        copier.played
    }

    pub fn read_old_from_checkpoint(&mut self, world: &World, checkpoint: &Checkpoint) {
        self.read_old(|_, saved, kind| checkpoint.value(world, saved, kind));
    }

    /// Far quicker than the checkpoint, whose copies are not made to be read.
    pub fn read_old_from_restored(&mut self, world: &World) {
        self.read_old(|id, _, kind| kind.get(world, id.entity(world)?));
    }

    fn read_old(
        &mut self,
        read: impl Fn(RuntimeId, Saved, &ComponentType) -> Option<Box<dyn Reflect>>,
    ) {
        for subject in &mut self.subjects {
            for part in subject.parts.iter_mut().filter(|it| it.was_there) {
                if let Some((saved, kind)) = subject.saved.zip(part.sort.kind.as_ref()) {
                    part.old = read(subject.id, saved, kind);
                }
            }
        }
    }
}

/// The places of entities among their siblings. One parent may hold thousands of bullets.
#[derive(Default)]
struct Places(EntityHashMap<usize>);

impl Places {
    fn of(&mut self, world: &World, entity: Entity) -> usize {
        if !self.0.contains_key(&entity)
            && let Some(parent) = entities::parent(world, entity)
        {
            (self.0).extend(entities::children(world, parent).iter().copied().zip(0..));
        }
        self.0.get(&entity).copied().unwrap_or_default()
    }
}

struct Copier<'a> {
    world: &'a mut World,
    checkpoint: &'a Checkpoint,
    sorts: HashMap<ComponentId, Option<Arc<Sort>>>,
    played: Played,
}

impl Copier<'_> {
    fn id(&mut self, entity: Entity) -> RuntimeId {
        (self.played.stand_ins.get(entity)).unwrap_or_else(|| RuntimeId::of(self.world, entity))
    }

    fn live_parent(&mut self, entity: Entity) -> Option<RuntimeId> {
        entities::parent(self.world, entity).map(|it| self.id(it))
    }

    fn had<C: Component>(&self, saved: Saved) -> bool {
        let id = self.world.component_id::<C>();
        self.checkpoint.components(saved).any(|it| Some(it) == id)
    }

    fn components_of(&self, entity: Entity) -> Vec<ComponentId> {
        self.world.entity(entity).archetype().components().to_vec()
    }

    fn parts(
        &mut self,
        saved: Option<Saved>,
        entity: Option<Entity>,
        components: impl IntoIterator<Item = ComponentId>,
    ) -> Vec<Part> {
        let (world, checkpoint) = (&*self.world, self.checkpoint);
        let part = |id| {
            let sort = self.sorts.entry(id).or_insert_with(|| sort(world, id));
            let is_baked = entity
                .zip(world.components().get_info(id).and_then(|it| it.type_id()))
                .is_some_and(|it| backstage_scene::is_baked_component(world, it.0, it.1));
            let sort = sort.clone().filter(|_| !is_baked)?;
            Some(Part {
                was_there: saved.is_some_and(|it| checkpoint.components(it).any(|it| it == id)),
                is_there: entity.is_some_and(|it| world.entity(it).contains_id(id)),
                old: None,
                new: (entity.zip(sort.kind.as_ref())).and_then(|(it, kind)| kind.get(world, it)),
                sort,
            })
        };
        components.into_iter().filter_map(part).collect()
    }

    fn survivor(&mut self, saved: Saved, entity: Entity, mut components: Vec<ComponentId>) {
        let mut fate = Fate::Stayed;
        if (self.world.component_id::<ChildOf>()).is_some_and(|it| components.contains(&it)) {
            let from = self.checkpoint.parent(saved).map(|it| self.id(it));
            let to = self.live_parent(entity);
            if from != to {
                fate = Fate::Reparented { from, to };
                // Its place under the new parent is part of the move, changed or not.
                let transform = self.world.component_id::<Transform>();
                components.extend(transform.filter(|it| !components.contains(it)));
            }
        }
        let parts = self.parts(Some(saved), Some(entity), components);
        if !parts.is_empty() || fate != Fate::Stayed {
            self.add(entity, Some(saved), fate, parts, false);
        }
    }

    fn despawned(&mut self, saved: Saved) {
        let is_scene = self.had::<SceneFileInstance>(saved);
        let is_holder = is_scene && !self.had::<Transform>(saved);
        let is_baked = self.had::<backstage_scene::BakedEntity>(saved);
        if is_holder || is_baked || self.checkpoint.components(saved).next().is_none() {
            return;
        }
        let parent = self.checkpoint.parent(saved).map(|it| self.id(it));
        let parts = self.parts(Some(saved), None, self.world.component_id::<Name>());
        let fate = Fate::Despawned { parent };
        self.add(saved.entity, Some(saved), fate, parts, is_scene);
    }

    fn spawned(&mut self, entity: Entity, place: usize) {
        let parent = self.live_parent(entity);
        let parts = self.parts(None, Some(entity), self.components_of(entity));
        let is_scene = self.world.get::<SceneFileInstance>(entity).is_some();
        self.add(
            entity,
            None,
            Fate::Spawned { parent, place },
            parts,
            is_scene,
        );
    }

    fn add(
        &mut self,
        entity: Entity,
        saved: Option<Saved>,
        fate: Fate,
        parts: Vec<Part>,
        is_scene: bool,
    ) {
        let id = self.id(entity);
        let components = match saved {
            Some(saved) if self.had::<Name>(saved) => Vec::new(),
            Some(saved) => self.checkpoint.components(saved).collect(),
            None if self.world.get::<Name>(entity).is_some() => Vec::new(),
            None => self.components_of(entity),
        };
        // `Brick` says more than the `Collider` that walls have too.
        let world = &*self.world;
        let hallmark = (components.into_iter())
            .filter_map(|id| {
                self.sorts
                    .entry(id)
                    .or_insert_with(|| sort(world, id))
                    .clone()
            })
            .filter(|it| it.spread.is_some())
            .min_by_key(|it| it.spread);
        self.played.subjects.push(Subject {
            id,
            entity,
            saved,
            fate,
            parts,
            is_scene,
            hallmark,
        });
    }
}

/// None for what is derived, and for the engine's own business.
fn sort(world: &World, id: ComponentId) -> Option<Arc<Sort>> {
    let info = world.components().get_info(id)?;
    let kind = info
        .type_id()
        .and_then(|it| ComponentType::by_id(world, it));
    let owner = world.resource::<Ownership>().of_name(&info.name());
    let short_name = match &kind {
        _ if !Checkpoint::covers(world, id) => return None,
        Some(kind) if kind.is_derived() => return None,
        Some(kind) => kind.short_name().to_owned(),
        None if owner.is_gameplay() => info.name().shortname().to_string(),
        None => return None,
    };
    let spread = (world.archetypes().component_index().get(&id)).map(|it| it.len());
    let spread = spread.filter(|_| owner == Owner::Game);
    Some(Arc::new(Sort {
        short_name,
        kind,
        spread,
    }))
}
