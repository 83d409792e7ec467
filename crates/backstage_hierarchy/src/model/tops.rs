//! The rows right below each heading, kept up to date entity by entity.

use backstage_core::{
    entities::{Machinery, Shelved, is_scene_holder},
    guest::EditorOnly,
};
use backstage_scene::{RecordLink, SceneFileInstance};
use backstage_undo::{DocumentId, Documents, Origin};
use bevy::{
    ecs::{archetype::Archetype, component::ComponentId},
    prelude::*,
};

use super::{
    Group, Item,
    ranked::{RankedSet, entity_at, index_of},
    scene::SceneRows,
};

/// Components of the entities in which an engine or a library keeps its own state.
const INTERNAL: [&str; 2] = [
    "bevy_rapier3d::plugin::context::RapierContextSimulation",
    "bevy_rapier2d::plugin::context::RapierContextSimulation",
];

/// Where the entities of an archetype are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Nowhere,
    Engine,
    Top,
    Child,
}

impl Class {
    fn of(world: &World, archetype: &Archetype) -> Self {
        let has = |id: Option<ComponentId>| id.is_some_and(|it| archetype.contains(it));
        let mut names =
            (archetype.iter_components()).filter_map(|it| world.components().get_name(it));
        if archetype.component_count() == 0
            || has(world.component_id::<EditorOnly>())
            || has(world.component_id::<Shelved>())
        {
            Self::Nowhere
        } else if Machinery::of(world).includes(archetype)
            || names.any(|it| INTERNAL.contains(&&*it))
        {
            Self::Engine
        } else if has(world.component_id::<ChildOf>()) {
            Self::Child
        } else {
            Self::Top
        }
    }
}

/// The class of each archetype.
#[derive(Default)]
pub(super) struct Classes(Vec<Class>);

impl Classes {
    pub fn of(&self, world: &World, entity: Entity) -> Class {
        let place = world.entities().get_spawned(entity).ok();
        let class = place.and_then(|it| self.0.get(it.archetype_id.index()));
        class.copied().unwrap_or(Class::Nowhere)
    }

    /// The entities that have a `C`, in the archetypes whose class is `wanted`.
    pub fn with<C: Component>(
        &self,
        world: &World,
        wanted: fn(Class) -> bool,
    ) -> impl Iterator<Item = Entity> {
        let id = world.component_id::<C>();
        let archetypes = world.archetypes().iter().zip(&self.0);
        archetypes
            .filter(move |(it, class)| wanted(**class) && id.is_some_and(|id| it.contains(id)))
            .flat_map(|(it, _)| it.entities().iter().map(|it| it.id()))
    }
}

/// Whether a scene's heading stands for this entity.
pub(super) fn is_heading(world: &World, entity: Entity) -> bool {
    is_scene_holder(world, entity) && Documents::of_root(world, entity).is_some()
}

#[derive(Default)]
pub(super) struct Tops {
    pub classes: Classes,
    scenes: Vec<SceneRows>,
    code: RankedSet,
    engine: RankedSet,
}

impl Tops {
    /// Takes in the entities that have `changed`. Returns whether any row may have.
    pub fn update(&mut self, world: &World, changed: &[Entity]) -> bool {
        let new = world.archetypes().iter().skip(self.classes.0.len());
        self.classes.0.extend(new.map(|it| Class::of(world, it)));

        let documents = world.resource::<Documents>();
        let (mut old, mut is_rebuilt) = (std::mem::take(&mut self.scenes), false);
        for (id, _) in documents.iter() {
            let kept = old
                .iter()
                .position(|it| it.id == id)
                .map(|it| old.swap_remove(it));
            let kept = kept.and_then(|it| it.if_current(world));
            is_rebuilt |= kept.is_none();
            (self.scenes).push(kept.unwrap_or_else(|| SceneRows::new(world, &self.classes, id)));
        }
        is_rebuilt |= !old.is_empty();

        for &entity in changed {
            is_rebuilt |= world.get::<SceneFileInstance>(entity).is_some();
            for scene in &mut self.scenes {
                scene.note(world, &self.classes, entity);
            }
            self.place(world, index_of(entity));
        }
        if is_rebuilt {
            // Which heading these belong under depends on the documents, and not on them alone.
            let is_top = |it| it == Class::Top;
            let linked = self.classes.with::<RecordLink>(world, is_top);
            let roots = self.classes.with::<SceneFileInstance>(world, is_top);
            for entity in linked.chain(roots).collect::<Vec<_>>() {
                self.place(world, index_of(entity));
            }
        }
        is_rebuilt || !changed.is_empty()
    }

    fn place(&mut self, world: &World, index: usize) {
        let entity = entity_at(world, index);
        let group = entity.and_then(|it| self.group_of(world, it));
        self.code.set(index, group == Some(Group::Code));
        self.engine.set(index, group == Some(Group::Engine));
        for scene in &mut self.scenes {
            let own = entity.filter(|_| group == Some(Group::Scene(scene.id)));
            scene.place(index, own);
        }
    }

    /// The heading that an entity is right below.
    pub fn group_of(&self, world: &World, entity: Entity) -> Option<Group> {
        match self.classes.of(world, entity) {
            Class::Engine => Some(Group::Engine),
            Class::Top if !is_heading(world, entity) => Some(match Origin::of(world, entity) {
                Origin::Record(document) => Group::Scene(document),
                _ => Group::Code,
            }),
            _ => None,
        }
    }

    /// The headings, in order.
    pub fn groups(&self, world: &World) -> Vec<Group> {
        if let Some(prefab) = Documents::isolated(world) {
            return vec![Group::Scene(prefab)];
        }
        let scenes = self.scenes.iter().filter(|it| it.has_heading(world));
        let others = [Group::Code, Group::Engine].into_iter();
        (scenes.map(|it| Group::Scene(it.id)))
            .chain(others.filter(|it| self.len(*it) > 0))
            .collect()
    }

    pub fn scene(&self, id: DocumentId) -> Option<&SceneRows> {
        self.scenes.iter().find(|it| it.id == id)
    }

    pub fn len(&self, group: Group) -> usize {
        match group {
            Group::Scene(id) => self.scene(id).map_or(0, SceneRows::len),
            Group::Code => self.code.len(),
            Group::Engine => self.engine.len(),
        }
    }

    pub fn nth(&self, world: &World, group: Group, index: usize) -> Option<Item> {
        match group {
            Group::Scene(id) => self.scene(id)?.nth(world, index),
            Group::Code => self.code.nth_entity(world, index).map(Item::Entity),
            Group::Engine => self.engine.nth_entity(world, index).map(Item::Entity),
        }
    }

    pub fn rank(&self, group: Group, entity: Entity) -> Option<usize> {
        match group {
            Group::Scene(id) => self.scene(id)?.rank(entity),
            Group::Code => self.code.rank(index_of(entity)),
            Group::Engine => self.engine.rank(index_of(entity)),
        }
    }

    /// The records that would be below an entity, had the game not despawned theirs.
    pub fn gone_below(&self, world: &World, entity: Entity) -> impl ExactSizeIterator<Item = Item> {
        let link = world.get::<RecordLink>(entity);
        let found = link.and_then(|link| self.scenes.iter().find_map(|it| it.gone_below(link)));
        found.map_or(&[][..], Vec::as_slice).iter().copied()
    }
}
