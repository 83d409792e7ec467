//! Writes down the result of baking, so that the game need not do it.

use backstage_format::{SceneText, new_id};
use bevy::{ecs::component::ComponentId, prelude::*};

use super::{
    BakeError, BakedEntity, Bakers,
    traces::{BakedFrom, outputs},
    tree,
};
use crate::{Problem, Recorder, model_of};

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
    let (mut entities, mut later) = (tree(world, root), bevy::ecs::entity::EntityHashSet::new());
    for &entity in entities.iter().skip(1) {
        if world
            .get::<BakedEntity>(entity)
            .is_some_and(|it| !is_ahead(it.0))
        {
            later.extend(tree(world, entity));
        }
    }
    entities.retain(|it| !later.contains(it) && (*it == root || model_of(world, *it).is_none()));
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
    let keeps = |world: &World, entity: Entity, id: ComponentId| {
        let is_dropped = outputs(world, entity).iter().any(|it| {
            let is_temporary = it.superseded.is_some() || !is_ahead(it.baker);
            it.superseded == Some(id) || (is_temporary && it.components.contains(&id))
        });
        !is_dropped && !is_ahead(id)
    };
    let mut recorder = Recorder::new(entities.iter().map(|it| (*it, new_id())));
    let (records, problems) = recorder.records(world, &entities, &keeps);
    // What cannot be described is missed. What has no reflection is the game's own doing.
    if let Some((entity, problem)) = problems
        .iter()
        .find(|it| !it.1.message().contains("derive(Reflect)"))
    {
        return Err(blame(world, *entity, problem.message()));
    }
    let mut text = recorder.into_text();
    for record in records {
        text.insert(text.len(), record)?;
    }
    Ok(text)
}
