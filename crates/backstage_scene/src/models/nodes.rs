//! The nodes of a spawned model, and the name paths by which records find them.

use bevy::{
    ecs::entity::EntityHashSet, platform::collections::HashSet, prelude::*, scene::SceneInstance,
};

use super::Models;
use crate::{RecordLink, SceneFileInstance, family::ancestors, prefab::find_part};

/// The entities of a model's instance, once it has spawned.
pub(super) fn members(world: &World, model: Entity) -> Option<EntityHashSet> {
    let (id, spawner) = (
        **world.get::<SceneInstance>(model)?,
        world.get_resource::<SceneSpawner>()?,
    );
    (spawner.instance_is_ready(id)).then(|| spawner.iter_instance_entities(id).collect())
}

/// The entity with a `SceneRoot` that has spawned this one.
pub fn model_of(world: &World, node: Entity) -> Option<Entity> {
    ancestors(world, node)
        .filter(|it| world.get::<SceneRoot>(*it).is_some())
        .find(|it| members(world, *it).is_some_and(|members| members.contains(&node)))
}

/// Each node with its name path. Of siblings with one name, the second is `Name[2]`. The unnamed
/// entity that Bevy puts around a glTF's nodes has the empty path.
///
/// `recorded` gives the path of a node that is linked, as it may have been renamed since, and no
/// other node gets one of the paths in `taken`.
pub(crate) fn name_paths(
    world: &World,
    tops: Vec<Entity>,
    is_member: impl Fn(Entity) -> bool,
    recorded: impl Fn(Entity) -> Option<String>,
    mut taken: HashSet<String>,
) -> Vec<(String, Entity)> {
    let is_wrapped = matches!(tops[..], [only] if world.get::<Name>(only).is_none());
    let (mut paths, mut waiting) = (Vec::new(), vec![(String::new(), tops)]);
    while let Some((above, siblings)) = waiting.pop() {
        taken.extend(siblings.iter().filter_map(|it| recorded(*it)));
        for entity in siblings {
            let name = world.get::<Name>(entity).map_or("", Name::as_str);
            let plain = if above.is_empty() {
                name.to_owned()
            } else {
                format!("{above}/{name}")
            };
            let first =
                (!name.is_empty() || (is_wrapped && paths.is_empty())).then(|| plain.clone());
            let numbered = (1 + usize::from(first.is_some())..).map(|it| format!("{plain}[{it}]"));
            let free = || {
                first
                    .into_iter()
                    .chain(numbered)
                    .find(|it| taken.insert(it.clone()))
            };
            let path = recorded(entity).or_else(free).unwrap_or_default();
            let children = world.get::<Children>(entity).into_iter().flatten().copied();
            waiting.push((path.clone(), children.filter(|it| is_member(*it)).collect()));
            paths.push((path, entity));
        }
    }
    paths
}

/// The nodes of a spawned model, each with the name path by which a record finds it.
pub fn model_nodes(world: &World, model: Entity) -> Vec<(String, Entity)> {
    let link = world.get::<RecordLink>(model);
    let scene = link.and_then(|it| world.get::<SceneFileInstance>(it.root()));
    let known = link
        .zip(scene)
        .and_then(|(link, scene)| Models::of(world, &scene.shown).0.get(link.id()));
    let removed = known
        .into_iter()
        .flat_map(|it| &it.parts)
        .filter(|it| it.is_removed());
    live_nodes(
        world,
        model,
        removed
            .filter_map(|it| Some(it.node()?.to_owned()))
            .collect(),
    )
}

pub(super) fn live_nodes(
    world: &World,
    model: Entity,
    taken: HashSet<String>,
) -> Vec<(String, Entity)> {
    let members = members(world, model).unwrap_or_default();
    let tops = world.get::<Children>(model).into_iter().flatten().copied();
    let recorded = |entity| {
        let link = world.get::<RecordLink>(entity)?;
        let text = &world.get::<SceneFileInstance>(link.root())?.shown.text;
        find_part(world, text, link.id())?.node().map(String::from)
    };
    let is_member = |it| members.contains(&it);
    name_paths(
        world,
        tops.filter(|it| is_member(*it)).collect(),
        is_member,
        recorded,
        taken,
    )
}
