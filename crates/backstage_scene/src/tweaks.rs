//! Changes to entities that the game's code spawns, applied again whenever it spawns them.

use std::{
    any::TypeId,
    hash::{BuildHasher, Hash, Hasher},
    sync::{Arc, Mutex},
};

use backstage_format::Record;
use bevy::{
    ecs::{archetype::Archetype, component::ComponentId, entity_disabling::Disabled},
    platform::{collections::HashMap, hash::FixedHasher},
    prelude::*,
    scene::SceneSpawnerSystems,
};

use crate::{
    ComponentType, PrefabRoot, Problem, RecordLink, SceneFileInstance, SharedFiles, engine,
    family::has_name_path,
    instance::lock,
    names::shorten,
    prefab::{Part, Source},
    shared_files::{File, Unread},
    values::Values,
};

/// The file in the asset folder that holds a game's tweaks.
pub const TWEAKS_FILE: &str = "game.tweaks.ron";

/// On an entity that a tweak has been applied to.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct Tweaked(String);

impl Tweaked {
    /// Says that the record `id` of the [`TWEAKS_FILE`] is in effect on the entity.
    pub fn new(id: impl Into<String>) -> Self {
        Self(id.into())
    }

    /// The id of the tweak's record.
    pub fn id(&self) -> &str {
        &self.0
    }
}

/// The state of the tweaks in the [`TWEAKS_FILE`], which is read at launch if it exists.
///
/// A tweak is applied to an entity in the frame in which that becomes the only one to fit it.
#[derive(Resource, Default)]
pub struct Tweaks(Mutex<State>);

#[derive(Default)]
struct State {
    /// For each tweak, a digest of the entities that it was last tried on.
    tried: HashMap<String, u64>,
    /// The components by their short names, and how many the world had then.
    components: (HashMap<String, Vec<ComponentId>>, usize),
    problems: Vec<Problem>,
}

impl Tweaks {
    /// What could not be applied so far, oldest first. Each is also logged.
    pub fn problems(&self) -> Vec<Problem> {
        lock(&self.0).problems.clone()
    }

    /// An empty tweak that finds `entity` and no other of those that `counts`, or why there is none.
    /// It does not lean on the components `ignoring`, which the game's code may not have given it.
    pub fn identify(
        world: &World,
        entity: Entity,
        ignoring: &[TypeId],
        counts: impl Fn(Entity) -> bool,
    ) -> Result<Record, Problem> {
        let line = std::iter::successors(Some(entity), |it| {
            world.get::<ChildOf>(*it).map(ChildOf::parent)
        });
        let mut paths: Vec<String> = Vec::new();
        for name in line.take(64).map_while(|it| world.get::<Name>(it)) {
            paths.push(
                paths
                    .last()
                    .map_or_else(|| name.to_string(), |below| format!("{name}/{below}")),
            );
        }
        paths.retain(|_| !ignoring.contains(&TypeId::of::<Name>()));
        let is_telling = |id: TypeId, name: &str| {
            let is_plain =
                ComponentType::by_id(world, id).map_or(!engine::owns(name), |it| !it.is_derived());
            is_plain && id != TypeId::of::<Name>() && !ignoring.contains(&id)
        };
        let mut types: Vec<_> = (world.inspect_entity(entity).into_iter().flatten())
            .filter(|it| it.type_id().is_some_and(|id| is_telling(id, &it.name())))
            .map(|it| (engine::owns(&it.name()), shorten(&it.name())))
            .collect();
        // The game's own come first, as they say most about an entity.
        types.sort();
        let own: Vec<_> = types
            .iter()
            .filter(|it| !it.0)
            .map(|it| it.1.clone())
            .collect();
        let by_name = paths.iter().map(|path| (Some(path), Vec::new()));
        let by_type = types
            .iter()
            .map(|(_, name)| (paths.first(), vec![name.clone()]));
        let mut state = State::default();
        for (path, with) in by_name.chain(by_type).chain([(paths.last(), own)]) {
            let mut record = Record::new(backstage_format::new_id());
            record.set_target(path.map(String::as_str), &with);
            let archetypes = state.archetypes(world, &record);
            if fitting(world, &archetypes, &record)
                .filter(|it| counts(*it))
                .eq([entity])
            {
                return Ok(record);
            }
        }
        Err(Problem::new(
            "it cannot be told apart from others; give it a `Name` or a marker component of its own in the code",
        ))
    }
}

impl State {
    /// The archetypes of the entities that could fit a tweak.
    fn archetypes<'w>(&mut self, world: &'w World, tweak: &Record) -> Vec<&'w Archetype> {
        if self.components.1 != world.components().num_registered() {
            let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
            for info in world.components().iter_registered() {
                by_name
                    .entry(shorten(&info.name()))
                    .or_default()
                    .push(info.id());
            }
            self.components = (by_name, world.components().num_registered());
        }
        let named = |name: &String| {
            self.components
                .0
                .get(&shorten(name))
                .cloned()
                .unwrap_or_default()
        };
        let mut needed: Vec<_> = tweak.with().iter().map(named).collect();
        needed.extend(
            tweak
                .target()
                .map(|_| Vec::from_iter(world.component_id::<Name>())),
        );
        let barred = [
            world.component_id::<RecordLink>(),
            world.component_id::<Disabled>(),
        ];
        let fits = |it: &&Archetype| {
            !needed.is_empty()
                && needed
                    .iter()
                    .all(|ids| ids.iter().any(|id| it.contains(*id)))
                && !barred.iter().flatten().any(|id| it.contains(*id))
        };
        world
            .archetypes()
            .iter()
            .filter(|it| !it.is_empty())
            .filter(fits)
            .collect()
    }

    /// The entities that fit a tweak, unless they are those that it was last tried on.
    fn news(&mut self, world: &World, tweak: &Record) -> Option<Vec<Entity>> {
        let archetypes = self.archetypes(world, tweak);
        let mut digest = FixedHasher.build_hasher();
        for archetype in &archetypes {
            // A new entity is always its archetype's last.
            (
                archetype.len(),
                archetype.entities().last().map(|it| it.id()),
            )
                .hash(&mut digest);
        }
        if self.tried.get(tweak.id()) == Some(&digest.finish()) {
            return None;
        }
        self.tried.insert(tweak.id().to_owned(), digest.finish());
        Some(fitting(world, &archetypes, tweak).collect())
    }

    fn report(&mut self, problem: Problem) {
        if !self.problems.contains(&problem) {
            error!("{problem}");
            self.problems.push(problem);
        }
    }
}

fn fitting(
    world: &World,
    archetypes: &[&Archetype],
    tweak: &Record,
) -> impl Iterator<Item = Entity> {
    let entities = archetypes
        .iter()
        .flat_map(|it| it.entities())
        .map(|it| it.id());
    entities.filter(move |it| {
        tweak
            .target()
            .is_none_or(|path| has_name_path(world, *it, path))
    })
}

fn apply_tweaks(world: &mut World) {
    let mut state = std::mem::take(&mut *lock(&world.resource::<Tweaks>().0));
    match world.resource::<SharedFiles>().peek(TWEAKS_FILE) {
        Some(Ok(file)) => {
            for problem in file.text.mistakes() {
                state.report(problem.or_in_file(Some(TWEAKS_FILE)));
            }
            // All are matched before one renames a parent, and once more for those that have its new name.
            for _ in 0..2 {
                let tweaks = file.text.records();
                let due =
                    Vec::from_iter(tweaks.filter_map(|it| Some((it, state.news(world, it)?))));
                if due.is_empty() {
                    break;
                }
                for (tweak, found) in due {
                    try_tweak(world, &mut state, &file, tweak, &found);
                }
            }
        }
        Some(Err(unread @ Unread::Refused(_))) => state.report(unread.problem(TWEAKS_FILE)),
        _ => {}
    }
    *lock(&world.resource::<Tweaks>().0) = state;
}

fn try_tweak(
    world: &mut World,
    state: &mut State,
    file: &Arc<File>,
    tweak: &Record,
    found: &[Entity],
) {
    let part = Part::shared(Source::whole(file.clone()), tweak);
    match found[..] {
        [] => {}
        [entity]
            if world
                .get::<Tweaked>(entity)
                .is_some_and(|it| it.id() == tweak.id()) => {}
        // Its prefab has yet to give it the values that the tweak changes.
        [entity]
            if world
                .get::<PrefabRoot>(entity)
                .is_some_and(|it| it.is_waiting) =>
        {
            state.tried.remove(tweak.id());
        }
        [entity] if let Some(other) = world.get::<Tweaked>(entity) => {
            state.report(part.problem(format!(
                "the tweak `{}` is for the same entity; join the two",
                other.id()
            )))
        }
        // Unless a hook has despawned it, under an earlier tweak.
        [entity] => {
            let Ok(mut holder) = world.get_entity_mut(entity) else {
                return;
            };
            holder.insert(Tweaked::new(tweak.id()));
            if let Some(name) = tweak.name() {
                holder.insert(Name::new(name.to_owned()));
                state.tried.clear();
            }
            let (registry, scene) = (
                world.resource::<AppTypeRegistry>().clone(),
                SceneFileInstance::default(),
            );
            let registry = registry.read();
            let mut values = Values::new(world, &registry, &file.text, &scene);
            let slots = values.over(&part, entity);
            values.write(&part, entity, slots);
            values
                .into_problems()
                .into_iter()
                .for_each(|it| state.report(it));
        }
        _ => {
            let what = tweak
                .target()
                .map_or_else(|| tweak.with().join(", "), String::from);
            state.report(part.problem(format!(
                "several entities fit `{what}`, so the tweak is not applied to them; give the one that is meant a `Name` of its own"
            )));
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    let fetch =
        |files: Res<SharedFiles>, server: Res<AssetServer>| files.fetch(&server, TWEAKS_FILE);
    let exists = |files: Res<SharedFiles>| {
        !matches!(files.peek(TWEAKS_FILE), None | Some(Err(Unread::Missing)))
    };
    app.init_resource::<Tweaks>()
        .register_type::<Tweaked>()
        .add_systems(
            PostStartup,
            (fetch, apply_tweaks)
                .chain()
                .before(TransformSystems::Propagate),
        )
        .add_systems(
            SpawnScene,
            apply_tweaks
                .run_if(exists)
                .after(SceneSpawnerSystems::Spawn),
        );
}
