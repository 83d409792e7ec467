//! Writes down the result of baking, so that the game need not do it.

use backstage_format::{SceneText, new_id};
use bevy::{
    ecs::{component::ComponentId, entity::EntityHashSet},
    prelude::*,
};

use super::{
    BakeError, BakedEntity, Bakers,
    traces::{BakedFrom, is_baked, outputs},
    tree,
};
use crate::{Problem, RecordLink, Recorder, SceneFile, is_derived_on, model_of};

/// A prefab of an entity and all below it as they are now, with what was baked in place of the
/// authoring components. It fails if any of that could not be baked or cannot be stored.
pub fn baked_text(world: &mut World, root: Entity) -> Result<SceneText, Problem> {
    super::bake_outdated(world);
    let bakers = world.resource::<Bakers>().0.iter();
    let bakers: Vec<(ComponentId, bool)> = bakers
        .filter_map(|it| {
            Some((
                world.components().get_valid_id(it.type_id)?,
                it.is_ahead_of_time,
            ))
        })
        .collect();
    let is_ahead = |baker: ComponentId| bakers.contains(&(baker, true));
    let blame = |world: &World, entity: Entity, why: &str| {
        Problem::new(format!(
            "{}: {why}",
            world.get::<Name>(entity).map_or("An entity", Name::as_str)
        ))
    };
    let (mut entities, mut later) = (tree(world, root), EntityHashSet::new());
    for &entity in entities.iter().skip(1) {
        if world
            .get::<BakedEntity>(entity)
            .is_some_and(|it| !is_ahead(it.0))
        {
            later.extend(tree(world, entity));
        }
    }
    // A `SceneFile` spawns its scene again.
    let holders = EntityHashSet::from_iter(
        entities
            .iter()
            .copied()
            .filter(|it| world.get::<SceneFile>(*it).is_some()),
    );
    let scene_of = |it: Entity| world.get::<RecordLink>(it).map(RecordLink::root);
    let is_merged_outwards = |entity: Entity| {
        outputs(world, entity).iter().any(|it| {
            it.superseded.is_some()
                && scene_of(it.owner) != scene_of(entity)
                && entities.contains(&it.owner)
        })
    };
    for &entity in &entities {
        if world
            .get::<RecordLink>(entity)
            .is_some_and(|it| holders.contains(&it.root()))
            && !later.contains(&entity)
        {
            if tree(world, entity).into_iter().any(is_merged_outwards) {
                return Err(blame(
                    world,
                    entity,
                    "it is in a nested scene, and is baked into something outside that; make the scene a prefab",
                ));
            }
            later.extend(tree(world, entity));
        }
    }
    entities.retain(|it| !later.contains(it) && (*it == root || model_of(world, *it).is_none()));
    let is_on_node = |it: &&Entity| {
        let parent = world.get::<ChildOf>(**it);
        parent.is_some_and(|it| model_of(world, it.parent()).is_some())
    };
    if let Some(&entity) = entities.iter().skip(1).find(is_on_node) {
        return Err(blame(
            world,
            entity,
            "it is on a node of a model, which a baked prefab cannot say; move it off that",
        ));
    }
    for (&entity, &(baker, _)) in entities
        .iter()
        .flat_map(|it| std::iter::repeat(it).zip(&bakers))
    {
        match BakedFrom::find(world, entity, baker).and_then(|it| it.error.as_ref()) {
            Some(BakeError::Failed(why)) => return Err(blame(world, entity, why)),
            Some(BakeError::Waiting) => {
                return Err(blame(world, entity, "its assets are still loading"));
            }
            None => {}
        }
    }
    let inside = EntityHashSet::from_iter(entities.iter().copied());
    let keeps = |world: &World, entity: Entity, id: ComponentId| {
        let is_dropped = outputs(world, entity).iter().any(|it| {
            let is_temporary = it.superseded.is_some() || !is_ahead(it.baker);
            // What stands in for it is not in the prefab if its baker is above the root.
            (it.superseded == Some(id) && inside.contains(&it.owner))
                || (is_temporary && it.components.contains(&id))
        });
        let type_id = world.components().get_info(id).and_then(|it| it.type_id());
        let is_derived = type_id.is_some_and(|it| is_derived_on(world, entity, it));
        !is_dropped && !is_derived && !is_ahead(id)
    };
    // What an authoring component brings along would go with it.
    let mut recorder = Recorder::new(entities.iter().map(|it| (*it, new_id()))).exhaustive();
    let (records, problems) = recorder.records(world, &entities, &keeps);
    // Elsewhere, what has no reflection was put there by the game's systems.
    let is_result = |it: Entity| is_baked(world, it) || !outputs(world, it).is_empty();
    if let Some((entity, problem)) = problems
        .iter()
        .find(|it| is_result(it.0) || !it.1.message().contains("derive(Reflect)"))
    {
        return Err(blame(world, *entity, problem.message()));
    }
    let mut text = recorder.into_text();
    for record in records {
        text.insert(text.len(), record)?;
    }
    Ok(text)
}
