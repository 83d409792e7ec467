//! The records that change the nodes of a glTF, or of any other `SceneRoot`.
//!
//! Bevy spawns a model when it has loaded, and again when its file changes. Each time, its nodes
//! are found by their name paths, linked to their records, and changed as those say.

mod nodes;

use std::sync::Mutex;

use backstage_format::SceneText;
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
    scene::{SceneInstanceReady, SceneSpawnerSystems},
};

pub(crate) use nodes::name_paths;
use nodes::{live_nodes, members};
pub use nodes::{model_nodes, model_of};

use crate::{
    ComponentType, RecordLink, SceneFileInstance,
    instance::{Shown, lock},
    prefab::{self, Part, expand},
    refresh::{Reading, references, update},
    report,
    spawn::spawn_parts,
    values::Values,
};

/// The models of a scene that have records for their nodes, by id.
#[derive(Default)]
pub(crate) struct Models(HashMap<String, Model>);

#[derive(Default)]
struct Model {
    /// The model itself, its nodes, and all that hangs on those.
    parts: Vec<Part>,
    /// The parts that refer to one of its nodes, or to what hangs on one.
    referrers: Vec<Part>,
}

impl Models {
    fn of<'a>(world: &World, shown: &'a Shown) -> &'a Self {
        shown.models.get_or_init(|| {
            let may_have =
                |it: &backstage_format::Record| it.node().is_some() || it.prefab().is_some();
            if !shown.text.records().any(may_have) {
                return Self::default();
            }
            Self::new(&expand(
                &shown.text,
                |_, path| prefab::current(world, path),
                &mut Vec::new(),
            ))
        })
    }

    fn new(parts: &[Part]) -> Self {
        let mut children: HashMap<&str, Vec<&Part>> = HashMap::new();
        for part in parts {
            if let Some(parent) = part.parent() {
                children.entry(parent).or_default().push(part);
            }
        }
        let (mut models, mut homes) = (HashMap::new(), HashMap::<&str, Vec<&str>>::new());
        for model in parts {
            let below = |id| children.get(id).into_iter().flatten().copied();
            let mut members: Vec<_> = below(model.id()).filter(|it| it.node().is_some()).collect();
            let mut next = 0;
            while let Some(member) = members.get(next).copied().filter(|_| next < parts.len()) {
                homes.entry(member.id()).or_default().push(model.id());
                members.extend(below(member.id()).filter(|it| it.id() != model.id()));
                next += 1;
            }
            if !members.is_empty() {
                let parts = std::iter::once(model).chain(members).cloned().collect();
                models.insert(model.id().to_owned(), Model { parts, ..default() });
            }
        }
        for part in parts.iter().filter(|_| !homes.is_empty()) {
            let named: HashSet<_> = references(part)
                .filter_map(|id| homes.get(&*id))
                .flatten()
                .collect();
            for id in named {
                models
                    .entry((*id).to_owned())
                    .or_default()
                    .referrers
                    .push(part.clone());
            }
        }
        Self(models)
    }
}

/// A component of a node, as the model's file has it.
pub(crate) fn original(
    world: &World,
    model: Entity,
    node: &str,
    ty: &ComponentType,
) -> Option<Box<dyn Reflect>> {
    let file = &world
        .get_resource::<Assets<Scene>>()?
        .get(world.get::<SceneRoot>(model)?.id())?
        .world;
    let entities = file
        .archetypes()
        .iter()
        .flat_map(|it| it.entities())
        .map(|it| it.id());
    let tops = entities
        .filter(|it| file.get::<ChildOf>(*it).is_none())
        .collect();
    let (_, entity) = (name_paths(file, tops, |_| true, |_| None, default()).into_iter())
        .find(|it| it.0 == node)?;
    let registry = world.resource::<AppTypeRegistry>().read();
    ty.copy_from(file, entity, &registry).ok().flatten()
}

/// The node that the part `id` names, if a later part for the same node is linked to it.
pub(crate) fn twin(
    world: &World,
    text: &SceneText,
    instance: &SceneFileInstance,
    id: &str,
) -> Option<Entity> {
    let part = prefab::find_part(world, text, id)?;
    let (node, model) = (part.node()?, instance.entity(part.parent()?)?);
    let (_, entity) = (live_nodes(world, model, default()).into_iter()).find(|it| it.0 == node)?;
    world.get::<RecordLink>(entity).map(|_| entity)
}

/// Links the nodes of a model that are not linked yet, and applies their records.
fn bind(world: &mut World, model: Entity) -> Option<()> {
    let link = world.get::<RecordLink>(model)?.clone();
    let instance = world.get::<SceneFileInstance>(link.root())?.clone();
    let Model { parts, referrers } = Models::of(world, &instance.shown).0.get(link.id())?;
    members(world, model)?;
    let live: HashMap<_, _> = live_nodes(world, model, default()).into_iter().collect();
    let file = world
        .get::<SceneRoot>(model)?
        .0
        .path()
        .map(|it| it.without_label().to_string());

    let (mut found, mut lost) = (Vec::new(), Vec::new());
    let below = || parts.iter().filter(|it| it.parent() == Some(link.id()));
    // Of several parts for one node, the last has the records of all.
    let heirs: HashMap<_, _> = below().map(|it| (it.node(), it.id())).collect();
    for part in
        below().filter(|it| heirs[&it.node()] == it.id() && instance.entity(it.id()).is_none())
    {
        match part.node().map(|node| (node, live.get(node))) {
            Some((_, Some(&entity))) => found.push((part, entity)),
            Some((node, None)) if !has_node(world, model, node) => lost.push(part.problem(format!(
                "{} has no node `{node}` any more; the override is kept, and can be pointed at another",
                file.as_ref().map_or_else(|| "the model".to_owned(), |it| format!("`{it}`"))
            ))),
            _ => {}
        }
    }
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let mut values = Values::new(world, &registry, &instance.shown.text, &instance);
    let referring: Vec<_> = (referrers.iter().filter(|_| !found.is_empty()))
        .filter_map(|part| {
            Some((
                part,
                instance.entity(part.id())?,
                Reading::of(&mut values, part),
            ))
        })
        .collect();

    let mut values = Values::new(world, &registry, &instance.shown.text, &instance);
    for (part, entity) in &found {
        if let Ok(mut node) = values.reader.world.get_entity_mut(*entity) {
            node.insert(RecordLink::new(link.root(), part.id()));
            if let Some(name) = part.name() {
                node.insert(Name::new(name.to_owned()));
            }
        }
    }
    // What hung on the nodes of an earlier instance went with them.
    let is_fresh = !found.is_empty() || !lost.is_empty();
    let is_missing = |it: &Part| is_fresh && instance.entity(it.id()).is_none();
    spawn_parts(&mut values, link.root(), &instance, parts, is_missing);
    // The model's own parent is not among these parts.
    values.errors.retain(|it| it.record() != Some(link.id()));
    for (part, entity) in &found {
        let slots = values.over(part, *entity);
        values.write(part, *entity, slots);
        let attached = parts.iter().filter(|it| it.parent() == Some(part.id()));
        for child in attached.filter_map(|it| instance.entity(it.id())) {
            if let Ok(mut child) = values.reader.world.get_entity_mut(child) {
                child.insert(ChildOf(*entity));
            }
        }
    }
    for (part, entity, old) in referring {
        update(&mut values, part, entity, old);
    }
    lost.extend(values.into_problems());
    drop(registry);
    for (_, entity) in found.iter().filter(|(part, _)| part.is_removed()) {
        let _ = world.try_despawn(*entity);
    }
    let is_mended = |id: &str| found.iter().any(|(part, _)| part.id() == id);
    report::revise(
        world,
        link.root(),
        |it| !it.record().is_some_and(is_mended),
        lost,
    );
    Some(())
}

/// Tells a node that the model's file has lost from one that was despawned.
fn has_node(world: &World, model: Entity, node: &str) -> bool {
    let transform = ComponentType::by_id(world, std::any::TypeId::of::<Transform>());
    transform.is_some_and(|ty| original(world, model, node, &ty).is_some())
}

/// After a refresh: applies the records of nodes that are new, and has a model spawn again if one
/// of its nodes has to get back what a record took.
pub(crate) fn follow(world: &mut World, instance: &SceneFileInstance, old: &[Part], new: &[Part]) {
    fn nodes(parts: &[Part]) -> HashSet<(&str, &str, &str, bool)> {
        let nodes = parts
            .iter()
            .filter_map(|it| Some((it.id(), it.parent()?, it.node()?, it.is_removed())));
        nodes.collect()
    }
    let (before, after) = (nodes(old), nodes(new));
    let mut respawned = HashSet::new();
    for &(id, model, node, was_removed) in before.difference(&after) {
        let live = instance.entity(id);
        if !was_removed && after.contains(&(id, model, node, true)) {
            live.map(|it| world.try_despawn(it));
        } else if (was_removed || live.is_some())
            && let Some(mut root) = instance
                .entity(model)
                .and_then(|it| world.get_mut::<SceneRoot>(it))
        {
            root.set_changed();
            respawned.insert(model);
        }
    }
    let models: HashSet<_> = after
        .difference(&before)
        .map(|&(_, model, ..)| model)
        .collect();
    for model in models
        .difference(&respawned)
        .filter_map(|it| instance.entity(it))
    {
        bind(world, model);
    }
}

/// The models that have just spawned.
#[derive(Resource, Default)]
struct Ready(Mutex<Vec<Entity>>);

fn bind_ready_models(world: &mut World) {
    let ready = std::mem::take(&mut *lock(&world.resource::<Ready>().0));
    for model in ready {
        bind(world, model);
        crate::bake::bake_above(world, model);
    }
}

pub(crate) fn plugin(app: &mut App) {
    // Not at once: an editor that restores a model spawns it first, and links its nodes afterwards.
    let note =
        |event: On<SceneInstanceReady>, ready: Res<Ready>, linked: Query<(), With<RecordLink>>| {
            if linked.contains(event.entity) {
                lock(&ready.0).push(event.entity);
            }
        };
    let has_any = |ready: Res<Ready>| !lock(&ready.0).is_empty();
    app.init_resource::<Ready>().add_observer(note).add_systems(
        SpawnScene,
        bind_ready_models
            .run_if(has_any)
            .after(SceneSpawnerSystems::Spawn),
    );
}
