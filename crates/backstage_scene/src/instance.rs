//! The components that tie a root and its entities to a scene file.

use std::{
    fmt,
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use backstage_format::SceneText;
use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        lifecycle::HookContext,
        world::DeferredWorld,
    },
    platform::collections::HashMap,
    prelude::*,
};

use crate::{
    Problem, SceneDocument, SharedFiles,
    assets::embedded::EmbeddedHandles,
    models::Models,
    resources::{self, Held},
};

/// Spawns a scene file once it has loaded, with this entity as its root.
///
/// If the root has a `Transform`, the file's top-level entities are its children. Otherwise they
/// have no parent. Either way they despawn with it. Setting another file replaces them.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Deref, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct SceneFile(pub Handle<SceneDocument>);

/// Triggered on a root when its entities have spawned. Models and textures may still be loading.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneFileReady {
    /// The root.
    pub entity: Entity,
}

/// Says which record of which spawned scene an entity stands for.
///
/// Inserting and removing it keeps [`SceneFileInstance::entity`] right.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect)]
#[component(immutable, on_insert = link, on_replace = unlink)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct RecordLink {
    #[entities]
    root: Entity,
    id: String,
}

impl RecordLink {
    /// A link to the record `id` of the scene on `root`.
    pub fn new(root: Entity, id: impl Into<String>) -> Self {
        Self {
            root,
            id: id.into(),
        }
    }

    /// How many links have been inserted in this world, for a tool to tell when there are new ones.
    pub fn count_made(world: &World) -> u64 {
        world
            .get_resource::<Links>()
            .map_or(0, |it| it.1.load(Ordering::Relaxed))
    }

    /// The scene's root.
    pub fn root(&self) -> Entity {
        self.root
    }

    /// The record's id.
    pub fn id(&self) -> &str {
        &self.id
    }
}

/// On a root whose scene has spawned, or has failed to load.
///
/// A copy that is inserted on another entity answers for the entities linked to that one, in
/// whichever order they and it arrive. That is what lets a despawned scene be restored.
#[derive(Component, Clone, Default, Reflect)]
#[component(on_insert = adopt_links, on_despawn = despawn_linked)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, Default)]
pub struct SceneFileInstance {
    entities: Table,
    embedded: Arc<Mutex<EmbeddedHandles>>,
    pub(crate) problems: Arc<[Problem]>,
    /// The root's [`SceneFile`] when it last spawned.
    pub(crate) source: Option<AssetId<SceneDocument>>,
    /// The file could not be loaded, so it spawns if a reload succeeds.
    pub(crate) failed: bool,
    load_number: u64,
    pub(crate) shown: Arc<Shown>,
    pub(crate) resources: Held,
}

/// The records that a root's entities stand for.
#[derive(Default)]
pub(crate) struct Shown {
    pub text: SceneText,
    /// Worked out when the first model is ready.
    pub models: OnceLock<Models>,
}

impl Shown {
    pub fn of(text: &SceneText) -> Arc<Self> {
        let (text, models) = (text.clone(), OnceLock::new());
        Arc::new(Self { text, models })
    }
}

impl SceneFileInstance {
    /// The live entity of a record.
    pub fn entity(&self, id: &str) -> Option<Entity> {
        lock(&self.entities).get(id).copied()
    }

    /// The same for any record of `text`. Of several for one node of a model, [`Self::entity`] knows only the last.
    pub fn entity_meant(&self, world: &World, text: &SceneText, id: &str) -> Option<Entity> {
        (self.entity(id)).or_else(|| crate::models::twin(world, text, self, id))
    }

    /// The live entities of all records, in no particular order.
    pub fn entities(&self) -> Vec<Entity> {
        lock(&self.entities).values().copied().collect()
    }

    /// What could not be loaded.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Whether the file as a whole could not be loaded. [`problems`](Self::problems) says why.
    pub fn failed(&self) -> bool {
        self.failed
    }

    /// A number that is new whenever the root's [`SceneFile`] has been spawned, or has failed to load.
    pub fn load_number(&self) -> u64 {
        self.load_number
    }

    /// Gives the instance on `root` a new such number, and returns whether there is such an entity.
    pub(crate) fn begin_load(world: &mut World, root: Entity) -> bool {
        static LOADS: AtomicU64 = AtomicU64::new(1);
        _ = Self::of(world, root);
        (world.get_mut::<Self>(root))
            .map(|mut it| it.load_number = LOADS.fetch_add(1, Ordering::Relaxed))
            .is_some()
    }

    /// One that belongs to no root, and only answers for these ids.
    pub(crate) fn listing<'a>(ids: impl IntoIterator<Item = (&'a str, Entity)>) -> Self {
        let instance = Self::default();
        lock(&instance.entities).extend(ids.into_iter().map(|(id, it)| (id.to_owned(), it)));
        instance
    }

    pub(crate) fn reserve(&self, entities: usize) {
        lock(&self.entities).reserve(entities);
    }

    pub(crate) fn embedded(&self) -> MutexGuard<'_, EmbeddedHandles> {
        lock(&self.embedded)
    }

    /// A handle to the instance on `root`, which gets one if it has none.
    pub(crate) fn of(world: &mut World, root: Entity) -> Result<Self, Problem> {
        world.init_resource::<Links>();
        world.init_resource::<SharedFiles>();
        let mut holder = (world.get_entity_mut(root))
            .map_err(|_| Problem::new(format!("the scene's root {root} does not exist")))?;
        if !holder.contains::<Self>() {
            let source = holder.get::<SceneFile>().map(|file| file.id());
            holder.insert(Self {
                source,
                ..default()
            });
        }
        Ok(world.get::<Self>(root).cloned().unwrap_or_default())
    }
}

impl fmt::Debug for SceneFileInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneFileInstance")
            .field("entities", &lock(&self.entities).len())
            .field("problems", &self.problems)
            .finish_non_exhaustive()
    }
}

type Table = Arc<Mutex<HashMap<String, Entity>>>;

pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The entities that are linked to each root. They are kept here, and only shared with the root's
/// instance, because a link may be inserted before the instance is.
///
/// It is changed through a lock, so that nothing which watches change ticks takes it for game state.
#[derive(Resource, Default)]
pub(crate) struct Links(Mutex<EntityHashMap<Table>>, AtomicU64);

impl Links {
    fn table(world: &World, root: Entity) -> Option<Table> {
        Some(
            lock(&world.get_resource::<Self>()?.0)
                .entry(root)
                .or_default()
                .clone(),
        )
    }
}

fn link(world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(RecordLink { root, id }) = world.get(entity).cloned()
        && let Some(table) = Links::table(&world, root)
    {
        lock(&table).insert(id, entity);
        world.resource::<Links>().1.fetch_add(1, Ordering::Relaxed);
    }
}

fn unlink(world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(RecordLink { root, id }) = world.get(entity)
        && let Some(links) = world.get_resource::<Links>()
    {
        let mut tables = lock(&links.0);
        let Some(table) = tables.get(root) else {
            return;
        };
        let mut entities = lock(table);
        // Another entity may have taken the record over.
        if entities.get(id) == Some(&entity) {
            entities.remove(id);
        }
        let abandoned = entities.is_empty() && Arc::strong_count(table) == 1;
        drop(entities);
        if abandoned {
            tables.remove(root);
        }
    }
}

fn adopt_links(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(table) = Links::table(&world, entity)
        && let Some(mut instance) = world.get_mut::<SceneFileInstance>(entity)
    {
        instance.entities = table;
    }
}

fn despawn_linked(mut world: DeferredWorld, HookContext { entity: root, .. }: HookContext) {
    let held = world
        .get::<SceneFileInstance>(root)
        .map(|it| it.resources.clone());
    world.commands().queue(move |world: &mut World| {
        despawn_entities(world, root);
        resources::release(world, root, &held.unwrap_or_default());
        if let Some(links) = world.get_resource::<Links>() {
            lock(&links.0).remove(&root);
        }
    });
}

/// Despawns everything that is linked to `root`.
pub(crate) fn despawn_entities(world: &mut World, root: Entity) {
    let Some(table) = Links::table(world, root) else {
        return;
    };
    let linked: EntityHashSet = lock(&table).values().copied().collect();
    let parent_of = |world: &World, entity| world.get::<ChildOf>(entity).map(ChildOf::parent);
    let mut tops: Vec<_> = (linked.iter().copied())
        .filter(|&entity| parent_of(world, entity).is_none_or(|parent| !linked.contains(&parent)))
        .collect();
    // Bevy looks for a child from the end of its parent's list, so any other order is quadratic.
    let siblings = world
        .get::<Children>(root)
        .map(|children| children.to_vec())
        .unwrap_or_default();
    tops.sort();
    let last_first = siblings
        .into_iter()
        .rev()
        .filter(|child| linked.contains(child));
    for entity in last_first.chain(tops) {
        if let Ok(entity) = world.get_entity_mut(entity) {
            entity.despawn();
        }
    }
}
