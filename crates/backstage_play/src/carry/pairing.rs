//! Finds the entities of one process again in another.
//!
//! Among the children of one parent, an entity is known by its record, or else by its name, or else
//! by the game's components on it. Those that are alike are paired in order, and then those that nearly are.

use std::collections::{HashMap, HashSet, VecDeque};

use backstage_core::{
    entities::{children, content, is_content, parent},
    ids::RuntimeId,
    ownership::{Owner, Ownership},
};
use backstage_scene::{BakedEntity, ComponentType, RecordLink, SceneFile, SceneFileInstance};
use bevy::{ecs::entity::EntityHashSet, prelude::*, scene::SceneInstance};
use serde::{Deserialize, Serialize};

/// Those of the engine's components that say what an entity is.
const LANDMARKS: [&str; 10] = [
    "Camera",
    "DirectionalLight",
    "Mesh2d",
    "Mesh3d",
    "Node",
    "PointLight",
    "SpotLight",
    "Sprite",
    "Text",
    "Transform",
];

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Kind {
    /// The file of its scene, and its id.
    Record(String, String),
    Scene(String),
    Named(String),
    Unnamed(Vec<String>),
}

impl Kind {
    /// The game's components, for one that is known by nothing else.
    pub fn marks(&self) -> Option<HashSet<&str>> {
        let Self::Unnamed(names) = self else {
            return None;
        };
        let names = names.iter().map(String::as_str);
        Some(names.filter(|it| !LANDMARKS.contains(it)).collect())
    }

    /// How many of the game's components two share, if gameplay or new code has only added some to one.
    fn likeness(&self, other: &Self) -> Option<usize> {
        let (a, b) = self.marks().zip(other.marks())?;
        Some(a.len().min(b.len())).filter(|it| *it > 0 && (a.is_subset(&b) || b.is_subset(&a)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Origin {
    /// Its record is all of it.
    Whole,
    /// A scene, a model or a baker brings it.
    Brought,
    /// Without its components that have no reflection, the game would not know it.
    Partial,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub id: String,
    pub parent: Option<String>,
    pub kind: Kind,
    pub origin: Origin,
}

fn own_components(
    world: &World,
    entity: Entity,
) -> impl Iterator<Item = &bevy::ecs::component::ComponentInfo> {
    let all = world.inspect_entity(entity).into_iter().flatten();
    all.filter(|it| world.resource::<Ownership>().of_name(&it.name()) == Owner::Game)
}

fn kind(world: &World, entity: Entity) -> Kind {
    let file = |root| {
        world
            .get::<SceneFile>(root)
            .and_then(|it| it.0.path())
            .map(ToString::to_string)
            .unwrap_or_default()
    };
    let it = world.entity(entity);
    match (it.get::<RecordLink>(), it.get::<Name>()) {
        (Some(link), _) => Kind::Record(file(link.root()), link.id().to_owned()),
        _ if it.contains::<SceneFileInstance>() || it.contains::<SceneFile>() => {
            Kind::Scene(file(entity))
        }
        (_, Some(name)) => Kind::Named(name.to_string()),
        _ => {
            let mut names: Vec<_> = own_components(world, entity)
                .map(|it| it.name().shortname().to_string())
                .collect();
            let all = world.inspect_entity(entity).into_iter().flatten();
            let all = all.map(|it| it.name().shortname().to_string());
            names.extend(all.filter(|it| LANDMARKS.contains(&it.as_str())));
            names.sort();
            Kind::Unnamed(names)
        }
    }
}

/// At the top level only places give an order that another process has too.
fn siblings(world: &World, above: Option<Entity>) -> Vec<Entity> {
    if let Some(above) = above {
        return children(world, above)
            .iter()
            .copied()
            .filter(|it| is_content(world, *it))
            .collect();
    }
    let mut tops: Vec<_> = content(world)
        .filter(|it| parent(world, *it).is_none())
        .collect();
    let place = |it: &Entity| {
        world
            .get::<Transform>(*it)
            .map_or([0.0; 3], |it| it.translation.to_array())
    };
    tops.sort_by(|a, b| {
        let by_axis = place(a)
            .into_iter()
            .zip(place(b))
            .map(|(a, b)| a.total_cmp(&b));
        by_axis
            .chain([a.index_u32().cmp(&b.index_u32())])
            .find(|it| it.is_ne())
            .unwrap_or(std::cmp::Ordering::Equal)
    });
    tops
}

/// All of the game's entities, parents first.
pub(super) fn list(world: &mut World) -> Vec<(Entity, Entry)> {
    let (mut brought, mut models) = (EntityHashSet::new(), world.query::<&SceneInstance>());
    if let Some(spawner) = world.get_resource::<SceneSpawner>() {
        brought.extend(
            models
                .iter(world)
                .flat_map(|it| spawner.iter_instance_entities(**it)),
        );
    }
    let (mut found, mut waiting) = (Vec::new(), VecDeque::from([(None, None, false)]));
    while let Some((above, parent, is_baked)) = waiting.pop_front() {
        for entity in siblings(world, above) {
            let (id, kind) = (
                RuntimeId::of(world, entity).to_string(),
                kind(world, entity),
            );
            let is_baked = is_baked || world.get::<BakedEntity>(entity).is_some();
            let is_stored =
                |id| ComponentType::by_id(world, id).is_some_and(|it| it.is_insertable());
            let origin = match kind {
                _ if is_baked || brought.contains(&entity) => Origin::Brought,
                Kind::Record(..) => Origin::Brought,
                _ if own_components(world, entity)
                    .all(|it| it.type_id().is_some_and(is_stored)) =>
                {
                    Origin::Whole
                }
                _ => Origin::Partial,
            };
            waiting.push_back((Some(entity), Some(id.clone()), is_baked));
            found.push((
                entity,
                Entry {
                    id,
                    parent: parent.clone(),
                    kind,
                    origin,
                },
            ));
        }
    }
    found
}

/// The entity of this process for each id of the last.
#[derive(Default)]
pub(super) struct Pairs {
    pub by_id: HashMap<String, Entity>,
    /// What the new code starts with and the old did not have.
    pub novelties: EntityHashSet,
}

impl Pairs {
    /// The parent of an entry, unless that has no entity.
    pub fn parent(&self, entry: &Entry) -> Option<Option<Entity>> {
        entry
            .parent
            .as_ref()
            .map_or(Some(None), |it| self.by_id.get(it).copied().map(Some))
    }

    /// Pairs those that have no entity yet. Returns the siblings of theirs that are left over.
    pub fn complete(&mut self, world: &World, entries: &[Entry]) -> Vec<(Kind, Entity)> {
        self.by_id.retain(|_, it| is_content(world, *it));
        let mut taken = self.novelties.clone();
        taken.extend(self.by_id.values().copied());
        let mut pools: HashMap<Option<Entity>, HashMap<Kind, VecDeque<Entity>>> = HashMap::new();
        for is_loose in [false, true] {
            for entry in entries {
                let Some(above) = self.parent(entry) else {
                    continue;
                };
                let pool = pools.entry(above).or_insert_with(|| {
                    let mut pool = HashMap::<_, VecDeque<_>>::new();
                    let free = siblings(world, above)
                        .into_iter()
                        .filter(|it| !taken.contains(it));
                    free.for_each(|it| pool.entry(kind(world, it)).or_default().push_back(it));
                    pool
                });
                if self.by_id.contains_key(&entry.id) {
                    continue;
                }
                let exact = pool.get_mut(&entry.kind).and_then(VecDeque::pop_front);
                let found = exact.or_else(|| {
                    let left = is_loose
                        .then_some(pool)?
                        .iter_mut()
                        .filter(|it| !it.1.is_empty());
                    let rated = left
                        .filter_map(|(kind, all)| Some(((kind.likeness(&entry.kind)?, kind), all)));
                    rated.max_by_key(|it| it.0)?.1.pop_front()
                });
                self.by_id.extend(found.map(|it| (entry.id.clone(), it)));
            }
        }
        let left = pools.into_values().flatten();
        left.flat_map(|(kind, all)| all.into_iter().map(move |it| (kind.clone(), it)))
            .collect()
    }
}
