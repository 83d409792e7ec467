//! Giving records to entities that have none, from the components that they have now.

use std::collections::HashSet;

use backstage_core::{
    entities::{self, Machinery, describe, is_present},
    ids::RuntimeId,
};
use backstage_scene::{BakedEntity, RecordLink, SceneFileInstance, model_of, record_entities};
use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{
    Applied, Home, Step,
    records::{fresh_id, text},
    structure::brought_parts,
};
use crate::{Documents, EditError};

impl Applied {
    /// Records entities of the game's code, with all that the code has put below them. Returns a
    /// sentence for each thing that no file can hold.
    pub(crate) fn adopt(
        &mut self,
        world: &mut World,
        home: Home,
        tops: &[Entity],
    ) -> Result<Vec<String>, EditError> {
        crate::limits::check_fixtures(world, tops)?;
        let (mut tree, before) = (Vec::new(), self.unstored.len());
        let machinery = Machinery::of(world);
        let is_content =
            |it| is_present(world, it) && !machinery.includes(world.entity(it).archetype());
        for &top in tops {
            let why = match world.get_entity(top) {
                Ok(it) if it.contains::<RecordLink>() => "is in a scene already",
                Ok(it) if it.contains::<SceneFileInstance>() => "holds a whole scene",
                _ if model_of(world, top).is_some() => "is part of a model; select the whole model",
                Ok(it) if it.contains::<BakedEntity>() => {
                    "was made by a baker; use Bake to prefab on its parent"
                }
                _ if !is_content(top) => "is not part of the game's content",
                _ => {
                    tree.extend(entities::tree(world, top));
                    continue;
                }
            };
            return Err(EditError::new(format!("{} {why}", describe(world, top))));
        }
        let (parts, tops) = (
            brought_parts(world, &tree),
            EntityHashSet::from_iter(tops.iter().copied()),
        );
        let is_foreign = |it: Entity| {
            world.get::<RecordLink>(it).is_some() || world.get::<BakedEntity>(it).is_some()
        };
        let is_own = |it: &Entity| {
            let mut line = std::iter::once(*it).chain(entities::ancestors(world, *it));
            let stop = line.find(|it| tops.contains(it) || is_foreign(*it));
            is_content(*it) && !parts.contains(it) && !stop.is_some_and(is_foreign)
        };
        tree.retain(is_own);
        self.record_as_they_are(world, home, &tree);
        let members = EntityHashSet::from_iter(tree.iter().copied());
        for &entity in &tree {
            if entities::parent(world, entity).is_some_and(|it| !members.contains(&it)) {
                self.record_place(world, entity);
            }
        }
        self.absorbed
            .extend(tree.iter().map(|it| (RuntimeId::of(world, *it), true)));
        Ok(self.unstored.split_off(before))
    }

    /// Gives entities that have no record one with their present components. They are in tree order.
    pub(super) fn record_as_they_are(&mut self, world: &mut World, home: Home, tree: &[Entity]) {
        let members: EntityHashSet = tree.iter().copied().collect();
        let parents = tree.iter().filter_map(|it| entities::parent(world, *it));
        for parent in EntityHashSet::from_iter(parents.filter(|it| !members.contains(it))) {
            self.prepare_parent(world, home, Some(parent));
        }
        // All links first, so that references between them can be written.
        let mut ids = HashSet::new();
        for entity in tree {
            let mut fresh = std::iter::repeat_with(|| fresh_id(text(world, home)));
            let id = fresh.find(|it| ids.insert(it.clone())).unwrap_or_default();
            self.relink(world, home, *entity, id);
        }
        let (records, problems) = Documents::lend_text(world, home.document, |world, text| {
            record_entities(world, home.root, text, tree)
        });
        let sentences = problems
            .iter()
            .map(|(entity, it)| format!("{}: {it}", describe(world, *entity)));
        self.unstored.extend(sentences);

        let mut position = 0;
        for record in records {
            // Below another of them, it comes right after the one before.
            position = match record.parent().is_some_and(|it| ids.contains(it)) {
                true => position + 1,
                false => text(world, home).position_for(record.parent(), None),
            };
            let (document, id) = (home.document, record.id().to_owned());
            self.take(
                world,
                Step::Record {
                    document,
                    id,
                    record: Some((position, record)),
                },
            );
        }
        if !tree.is_empty() {
            self.mark_changed(world, home);
        }
    }
}
