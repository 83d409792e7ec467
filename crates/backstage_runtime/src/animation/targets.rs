//! Which entities the tracks of a clip mean.

use bevy::{
    animation::{AnimatedBy, AnimationTargetId},
    prelude::*,
};

use super::Animator;

/// Deeper than any rig. It also ends a loop of parents.
const MOST_DEPTH: usize = 256;

/// An entity and those above it.
pub(super) fn upwards(
    entity: Entity,
    parent: impl Fn(Entity) -> Option<Entity>,
) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), move |it| parent(*it)).take(MOST_DEPTH + 1)
}

fn line(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    upwards(entity, |it| world.get(it).map(ChildOf::parent))
}

/// The [target](super::Track::target) that means `entity`, if that is `root`, or is below it and has a name.
pub fn path_from(world: &World, root: Entity, entity: Entity) -> Option<Vec<String>> {
    let depth = line(world, entity).position(|it| it == root)?;
    let names = line(world, entity).take(depth);
    let mut names = Vec::from_iter(names.filter_map(|it| world.get(it).map(Name::to_string)));
    names.reverse();
    (depth == 0 || world.get::<Name>(entity).is_some()).then_some(names)
}

/// `root` and the named entities below it, each with the id of its path. Namesakes share one.
pub fn targets_below(world: &World, root: Entity) -> Vec<(Entity, AnimationTargetId)> {
    let (mut found, mut names) = (Vec::new(), Vec::<&str>::new());
    let mut waiting = vec![(root, 0, 0)];
    while let Some((entity, depth, named_above)) = waiting.pop() {
        names.truncate(named_above);
        let name = world.get::<Name>(entity).filter(|_| depth > 0);
        names.extend(name.map(Name::as_str));
        if depth == 0 || name.is_some() {
            found.push((entity, names.iter().collect()));
        }
        let children = world.get::<Children>(entity).filter(|_| depth < MOST_DEPTH);
        let children = children.into_iter().flatten().rev();
        waiting.extend(children.map(|it| (*it, depth + 1, names.len())));
    }
    found
}

/// The clips of a graph, in the order of their nodes.
pub(super) fn clips_of(graph: &AnimationGraph) -> impl Iterator<Item = &Handle<AnimationClip>> {
    (graph.graph.node_weights()).filter_map(|it| match &it.node_type {
        AnimationNodeType::Clip(clip) => Some(clip),
        _ => None,
    })
}

/// Whether an animator has [bound](bind) an entity.
pub(super) fn is_bound(world: &World, entity: Entity) -> bool {
    let player = world.get::<AnimatedBy>(entity);
    player.is_some_and(|it| world.get::<Animator>(it.0).is_some())
}

/// Has the player on `root` animate the entities that its clips mean, and no others.
pub(super) fn bind(world: &mut World, root: Entity) {
    let graph = world.get::<AnimationGraphHandle>(root);
    let Some(graph) = graph.and_then(|it| world.resource::<Assets<AnimationGraph>>().get(it))
    else {
        return;
    };
    let clips = clips_of(graph).filter_map(|it| world.resource::<Assets<AnimationClip>>().get(it));
    let clips = Vec::from_iter(clips);
    let mut changes = Vec::new();
    for (entity, id) in targets_below(world, root) {
        let player = world.get::<AnimatedBy>(entity).map(|it| it.0);
        // An entity has one player, and the nearest wins.
        let is_nearer = |other: Entity| {
            let mut between = line(world, entity).take_while(|it| *it != root);
            world.get::<Animator>(other).is_some() && between.any(|it| it == other)
        };
        let is_meant = clips.iter().any(|it| it.curves_for_target(id).is_some());
        let is_own = player == Some(root);
        if is_meant && !player.is_some_and(is_nearer) && !(is_own && world.get(entity) == Some(&id))
        {
            changes.push((entity, Some(id)));
        } else if !is_meant && is_own {
            changes.push((entity, None));
        }
    }
    for (entity, id) in changes {
        match (world.get_entity_mut(entity), id) {
            (Ok(mut entity), Some(id)) => _ = entity.insert((id, AnimatedBy(root))),
            (Ok(mut entity), None) => _ = entity.remove::<AnimatedBy>(),
            (Err(_), _) => {}
        }
    }
}
