//! Prefabs that the game's code spawns: decoded once, and copied for each instance.

use std::{
    any::TypeId,
    sync::{Arc, Mutex},
};

use backstage_format::{Record, SceneText, expansion::tree_order};
use bevy::{asset::LoadState, platform::collections::HashMap, prelude::*};

use crate::{
    ComponentLimits, Problem, RecordLink, SceneDocument, SceneFileInstance, SharedFiles,
    instance::{Shown, lock},
    prefab::{self, Part, Prefab, expand},
    reflection::visit_leaves,
    spawn::spawn_parts,
    values::{Slot, Values},
};

/// Makes its entity the root of an instance of a prefab, in the `SpawnScene` schedule.
///
/// The entity keeps the components that it has by then, and gets the others from the prefab. Unlike
/// with a [`SceneFile`](crate::SceneFile), the instance is not tied to the file afterwards, which
/// makes it much faster to spawn.
///
/// ```
/// # use backstage_scene::*;
/// # use bevy::prelude::*;
/// fn fire(mut commands: Commands, assets: Res<AssetServer>) {
///     let arrow = PrefabRoot::new(assets.load("arrow.prefab.ron"));
///     commands.spawn((arrow, Transform::from_xyz(0.0, 1.0, 0.0)));
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Clone, Debug)]
pub struct PrefabRoot {
    prefab: Handle<SceneDocument>,
    pub(crate) is_waiting: bool,
}

impl PrefabRoot {
    /// An instance of this prefab.
    pub fn new(prefab: Handle<SceneDocument>) -> Self {
        let is_waiting = true;
        Self { prefab, is_waiting }
    }
}

struct Entry {
    part: usize,
    parent: Option<usize>,
    name: Option<Name>,
    transform: Option<Transform>,
    /// The other components. None if one names an entity, and so differs from instance to instance.
    slots: Option<Vec<Slot>>,
}

/// A prefab that is ready to be spawned any number of times.
pub struct Template {
    prefab: Arc<Prefab>,
    /// Parents first, and the root before all.
    entries: Vec<Entry>,
    /// It changes the nodes of a model, which arrive later and need their records then.
    has_nodes: bool,
}

/// Changed through a lock, so that nothing which watches change ticks takes it for game state.
#[derive(Resource, Default)]
pub(crate) struct Templates(Mutex<HashMap<String, Arc<Template>>>);

/// Does work with a reader, and returns what that has found wrong.
fn reading(
    world: &mut World,
    instance: &SceneFileInstance,
    work: impl FnOnce(&mut Values),
) -> Vec<Problem> {
    let (registry, text) = (
        world.resource::<AppTypeRegistry>().clone(),
        SceneText::default(),
    );
    let registry = registry.read();
    let mut values = Values::new(world, &registry, &text, instance);
    work(&mut values);
    values.into_problems()
}

/// Gives a root those of its part's components that it did not have at first.
fn complete(values: &mut Values, part: &Part, root: Entity, had: &[TypeId]) {
    let mut slots = values.of(part);
    slots.retain(|it| !had.contains(&it.ty.type_id()));
    values.write(part, root, slots);
}

fn names_an_entity(slot: &Slot) -> bool {
    let mut is_found = false;
    if let Some(value) = &slot.value {
        visit_leaves(value.as_partial_reflect(), &mut |it| {
            is_found |= it.represents::<Entity>()
        });
    }
    is_found
}

impl Template {
    /// The prefab as it is at present. It is none while that is loading, which only the web waits for.
    pub fn of(
        world: &mut World,
        prefab: &Handle<SceneDocument>,
    ) -> Result<Option<Arc<Self>>, Problem> {
        let path = prefab
            .path()
            .ok_or_else(|| Problem::new("no prefab file is chosen"))?;
        let path = SharedFiles::normal_path(&path.to_string().replace('\\', "/"))?;
        let files = SharedFiles::of(world);
        match world.resource::<Assets<SceneDocument>>().get(prefab) {
            Some(document) => {
                files.offer(&document.shared);
                lock(&files.0).adopt(&path, &document.text);
            }
            None if cfg!(target_family = "wasm") => {
                return match world.resource::<AssetServer>().load_state(prefab) {
                    LoadState::Failed(error) => Err(Problem::new(error.to_string())),
                    _ => Ok(None),
                };
            }
            None => {}
        }
        let prefab = prefab::current(world, &path)?;
        let known = lock(&world.resource::<Templates>().0).get(&path).cloned();
        if let Some(known) = known.filter(|it| Arc::ptr_eq(&it.prefab, &prefab)) {
            return Ok(Some(known));
        }
        let template = Arc::new(Self::decode(world, prefab));
        lock(&world.resource::<Templates>().0).insert(path, template.clone());
        Ok(Some(template))
    }

    /// A number that is another once the prefab has been edited.
    pub fn version(world: &World, prefab: &Handle<SceneDocument>) -> u64 {
        let found = prefab
            .path()
            .and_then(|it| prefab::current(world, &it.to_string()).ok());
        found.map_or(0, |it| it.serial)
    }

    /// How many entities an instance has, without those of models.
    pub fn entity_count(&self) -> usize {
        self.entries.len()
    }

    fn decode(world: &mut World, prefab: Arc<Prefab>) -> Self {
        let (parts, mut problems) = (&prefab.parts, prefab.problems.clone());
        let mut order = tree_order(parts, &mut problems);
        // What a cycle or its depth has moved to the top level goes below the root.
        let root = parts.iter().position(|it| it.id().is_empty());
        order.sort_by_key(|it| Some(it.0) != root);
        let has_nodes = parts.iter().any(|it| it.node().is_some());
        let mut entries = Vec::new();
        problems.extend(reading(world, &default(), |values| {
            values
                .reader
                .awaited
                .extend(parts.iter().map(|it| it.id().to_owned()));
            for (index, parent) in order {
                let (part, mut transform) = (&parts[index], None);
                let mut slots = if has_nodes {
                    Vec::new()
                } else {
                    values.of(part)
                };
                slots.retain(|slot| {
                    let own = slot
                        .value
                        .as_ref()
                        .and_then(|it| it.downcast_ref().copied());
                    transform = transform.or(own);
                    slot.value.is_some() && own.is_none()
                });
                let refers = part.layers().any(|(_, it)| !it.references().is_empty());
                entries.push(Entry {
                    part: index,
                    parent: parent.or(root).filter(|_| Some(index) != root),
                    name: part.name().map(|it| Name::new(it.to_owned())),
                    transform,
                    slots: Some(slots).filter(|it| !refers && !it.iter().any(names_an_entity)),
                });
            }
        }));
        problems.iter().for_each(|it| error!("{it}"));
        Self {
            prefab,
            entries,
            has_nodes,
        }
    }

    /// Makes `root` the root of an instance now. It keeps the components that it has.
    pub fn spawn_on(&self, world: &mut World, root: Entity) {
        let Ok(had) = world.inspect_entity(root) else {
            return;
        };
        let had: Vec<_> = had.filter_map(|it| it.type_id()).collect();
        if self.has_nodes {
            return self.spawn_linked(world, root, &had);
        }
        let parts = &self.prefab.parts;
        let mut entities = vec![root; parts.len()];
        for entry in &self.entries {
            let parent = entry.parent.map(|it| ChildOf(entities[it]));
            let mut entity = match (parent, &entry.name, entry.transform) {
                (Some(parent), Some(name), Some(place)) => {
                    entities[entry.part] = world.spawn((parent, name.clone(), place)).id();
                    continue;
                }
                (Some(parent), ..) => world.spawn(parent),
                (None, ..) => world.entity_mut(root),
            };
            entities[entry.part] = entity.id();
            match (entry.name.clone(), entry.transform) {
                (Some(name), Some(place)) => entity.insert_if_new((name, place)),
                (Some(name), None) => entity.insert_if_new(name),
                (None, Some(place)) => entity.insert_if_new(place),
                (None, None) => continue,
            };
        }
        let registry = world.resource::<AppTypeRegistry>().clone();
        let (limits, mut ids) = (world.get_resource::<ComponentLimits>().copied(), None);
        for entry in &self.entries {
            let (entity, part) = (entities[entry.part], &parts[entry.part]);
            let had = if entity == root { &had[..] } else { &[] };
            let Some(slots) = &entry.slots else {
                let all = || parts.iter().map(Part::id).zip(entities.iter().copied());
                let ids = ids.get_or_insert_with(|| SceneFileInstance::listing(all()));
                // What is wrong was said when the prefab was decoded.
                reading(world, ids, |values| complete(values, part, entity, had));
                continue;
            };
            let registry = registry.read();
            for slot in slots.iter().filter(|it| !had.contains(&it.ty.type_id())) {
                let Some(value) = slot.value.as_deref() else {
                    continue;
                };
                let inserted = match limits.and_then(|it| it.0(world, entity, value)) {
                    Some(why) => Err(slot.ty.problem(why)),
                    None => slot.ty.insert_copy(world, entity, value, &registry),
                };
                if let Err(problem) = inserted {
                    error!("{}", part.problem(problem.message().to_owned()));
                }
            }
        }
    }

    /// The root is both the scene and its one instance.
    fn spawn_linked(&self, world: &mut World, root: Entity, had: &[TypeId]) {
        const ID: &str = "prefab";
        let (mut text, mut record) = (SceneText::default(), Record::new(ID));
        record.set_prefab(Some(&self.prefab.path));
        text.put(record);
        let parts = expand(&text, |_, _| Ok(self.prefab.clone()), &mut Vec::new());
        let Ok(instance) = SceneFileInstance::of(world, root) else {
            return;
        };
        let mut holder = world.entity_mut(root);
        holder.insert(RecordLink::new(root, ID));
        if let Some(name) = parts[0].name() {
            holder.insert_if_new(Name::new(name.to_owned()));
        }
        if let Some(mut instance) = holder.get_mut::<SceneFileInstance>() {
            instance.shown = Shown::of(&text);
        }
        // Twice, since the children need a parent that is in place, and it may name them.
        reading(world, &instance, |values| {
            complete(values, &parts[0], root, had)
        });
        let problems = reading(world, &instance, |values| {
            spawn_parts(values, root, &instance, &parts, |it| it.id() != ID);
            let mut slots = values.of(&parts[0]);
            slots.retain(|it| names_an_entity(it) && !had.contains(&it.ty.type_id()));
            values.write(&parts[0], root, slots);
        });
        crate::report::revise(world, root, |_| true, problems);
    }
}

pub(crate) fn spawn_prefabs(
    world: &mut World,
    roots: &mut QueryState<(Entity, &PrefabRoot), Changed<PrefabRoot>>,
    mut waiting: Local<Vec<Entity>>,
) {
    waiting.extend(
        roots
            .iter(world)
            .filter(|it| it.1.is_waiting)
            .map(|it| it.0),
    );
    let mut templates = HashMap::new();
    waiting.retain(|&root| {
        let Some(own) = world
            .get::<PrefabRoot>(root)
            .filter(|it| it.is_waiting)
            .cloned()
        else {
            return false;
        };
        let found = templates
            .entry(own.prefab.id())
            .or_insert_with(|| Template::of(world, &own.prefab).inspect_err(|it| error!("{it}")));
        if let Ok(None) = found {
            return true;
        }
        if let Some(mut own) = world.get_mut::<PrefabRoot>(root) {
            own.is_waiting = false;
        }
        if let Ok(Some(template)) = found {
            template.spawn_on(world, root);
        }
        false
    });
}
