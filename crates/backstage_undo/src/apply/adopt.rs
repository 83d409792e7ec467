//! Giving records to entities that have none, from the components that they have now.

use backstage_core::{
    entities::{self, describe, is_content},
    ids::RuntimeId,
};
use backstage_scene::{ComponentType, RecordLink, SceneFileInstance, model_of};
use bevy::prelude::*;

use super::{Applied, Home, structure::model_parts};
use crate::EditError;

impl Applied {
    /// Records entities of the game's code, with all that the code has put below them. Returns a
    /// sentence for each thing that no file can hold.
    pub(crate) fn adopt(
        &mut self,
        world: &mut World,
        home: Home,
        tops: &[Entity],
    ) -> Result<Vec<String>, EditError> {
        let (mut tree, before) = (Vec::new(), self.unstored.len());
        for &top in tops {
            let why = match world.get_entity(top) {
                Ok(it) if it.contains::<RecordLink>() => "is in a scene already",
                Ok(it) if it.contains::<SceneFileInstance>() => "holds a whole scene",
                _ if model_of(world, top).is_some() => "is part of a model; select the whole model",
                _ if !is_content(world, top) => "is not part of the game's content",
                _ => {
                    tree.extend(entities::tree(world, top));
                    continue;
                }
            };
            return Err(EditError::new(format!("{} {why}", describe(world, top))));
        }
        let parts = model_parts(world, &tree);
        let is_foreign = |it: Entity| world.get::<RecordLink>(it).is_some();
        let is_own = |it: &Entity| {
            let mut line = std::iter::once(*it).chain(entities::ancestors(world, *it));
            let stop = line.find(|it| tops.contains(it) || is_foreign(*it));
            is_content(world, *it) && !parts.contains(it) && !stop.is_some_and(is_foreign)
        };
        tree.retain(is_own);
        self.record_as_they_are(world, home, &tree);
        self.absorbed
            .extend(tree.iter().map(|it| (RuntimeId::of(world, *it), true)));
        Ok(self.unstored.split_off(before))
    }

    /// Gives entities that have no record one with their present components.
    pub(super) fn record_as_they_are(&mut self, world: &mut World, home: Home, tree: &[Entity]) {
        // All records first, so that references between them can be written.
        for entity in tree {
            self.start_record(world, home, *entity);
        }
        for entity in tree {
            let components = world.inspect_entity(*entity).into_iter().flatten();
            let mut components: Vec<_> = components.map(|it| (it.type_id(), it.name())).collect();
            // As the inspector lists them, rather than in the order in which the game first used them.
            components.sort_by_cached_key(|(id, name)| {
                (
                    *id != Some(std::any::TypeId::of::<Transform>()),
                    name.shortname().to_string(),
                )
            });
            for (type_id, name) in components {
                let kind = type_id.and_then(|it| ComponentType::by_id(world, it));
                if kind.as_ref().is_some_and(ComponentType::is_derived) {
                    continue;
                }
                match kind.and_then(|kind| Some((kind.get(world, *entity)?, kind))) {
                    Some((value, kind)) => self.record_component(world, *entity, &kind, &*value),
                    None if name.starts_with("bevy_") => {}
                    None => self.unstored.push(format!(
                        "{}: `{}` cannot be saved without `#[derive(Reflect)]` and `#[reflect(Component)]`",
                        describe(world, *entity),
                        name.shortname()
                    )),
                }
            }
        }
    }
}
