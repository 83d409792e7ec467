//! Entities to scene text, and such text to new entities.

use std::any::TypeId;

use backstage_core::{
    entities::{self, ancestors, describe, is_content, world_from_local},
    ids::RuntimeId,
    notices::Notices,
};
use backstage_format::{Record, SceneText, new_id};
use backstage_scene::{
    ComponentType, RecordLink, SceneFileInstance, check_prefab, record_entities, write_component,
};
use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};

use super::{
    Applied, Home,
    places::{authored_place, live_frame, rebased},
    prefabs::{christen, is_borrowed, is_node, unpack},
    records::{record_of, text},
    structure::{brought_parts, home_for_child_of, live_parent},
};
use crate::{Document, Documents, EditError, FileKind};

/// The text of a clip is spawned on no root.
const NO_ROOT: Entity = Entity::PLACEHOLDER;

/// Entities as a scene of their own, whose top-level records stand where they did in the world.
#[derive(Default)]
pub(crate) struct Clip {
    pub text: SceneText,
    /// A sentence for each thing that no text can hold.
    pub left_out: Vec<String>,
    /// The ids in the text of the entities that were asked for, and of those that have no record.
    ids: EntityHashMap<String>,
}

/// The record that stands for all of an entity. That of a model's node has only its overrides.
fn whole_record(world: &World, entity: Entity) -> Option<(Home, String)> {
    record_of(world, entity).filter(|(home, id)| !is_node(world, *home, id))
}

impl Clip {
    /// Entities of a scene are taken as they were authored, and others as they are now. None of
    /// `tops` may be below another.
    pub fn of(world: &mut World, tops: &[Entity]) -> Result<Self, EditError> {
        Self::bound_for(world, tops, None)
    }

    /// The same for entities that are to keep their place in the world when they are pasted `to` a scene.
    pub fn bound_for(
        world: &mut World,
        tops: &[Entity],
        to: Option<Home>,
    ) -> Result<Self, EditError> {
        let (mut bare, mut recorded) = (Vec::new(), Vec::new());
        let mut waiting: Vec<_> = tops.iter().rev().copied().collect();
        // The game may have made a loop of parents.
        let mut seen = EntityHashSet::from_iter(tops.iter().copied());
        while let Some(entity) = waiting.pop() {
            if world.get::<SceneFileInstance>(entity).is_some() {
                return Err(EditError::new(format!(
                    "{} holds a whole scene, which cannot be copied; copy what is in it",
                    describe(world, entity)
                )));
            }
            if let Some((home, id)) = whole_record(world, entity) {
                recorded.push((entity, home, id));
                continue;
            }
            bare.push(entity);
            let parts = brought_parts(world, &[entity]);
            let below = entities::children(world, entity).iter().rev();
            let is_own = |it: &&Entity| !parts.contains(*it) && seen.insert(**it);
            waiting.extend(below.filter(is_own).filter(|it| is_content(world, **it)));
        }
        let mut clip = Self::default();
        for run in recorded.chunk_by(|a, b| a.1 == b.1) {
            clip.add_records(world, run)?;
        }
        clip.add_bare(world, &bare);
        for (entity, ..) in &recorded {
            let above = ancestors(world, *entity).find_map(|it| clip.ids.get(&it));
            if let Some(mut record) = clip.record(*entity).filter(|_| above.is_some()).cloned() {
                record.set_parent(above.map(String::as_str));
                clip.text.replace(record);
            }
        }
        for top in tops {
            clip.detach(world, *top, to);
        }
        Ok(clip)
    }

    /// The record of an entity that was asked for.
    pub fn record(&self, entity: Entity) -> Option<&Record> {
        self.text.get(self.ids.get(&entity)?)
    }

    fn add_records(
        &mut self,
        world: &World,
        run: &[(Entity, Home, String)],
    ) -> Result<(), EditError> {
        let mut source = text(world, run[0].1).clone();
        for (_, home, id) in run {
            // The part of an instance goes as plain records.
            while let Some(owner) = (source.owner(id).map(|it| it.id().to_owned()))
                .filter(|it| it != id && is_borrowed(world, *home, id))
            {
                unpack(world, &mut source, &owner)?;
            }
        }
        let tops: Vec<_> = run.iter().map(|(.., id)| id.as_str()).collect();
        let renamed = self.text.append_copies(&source, &tops, |_| false);
        let id_of = |(entity, _, id): &(Entity, Home, String)| {
            renamed.get(id).map(|it| (*entity, it.clone()))
        };
        self.ids.extend(run.iter().filter_map(id_of));
        Ok(())
    }

    /// Only linked entities can be written and referred to, so they are linked for the moment.
    fn add_bare(&mut self, world: &mut World, bare: &[Entity]) {
        if bare.is_empty() {
            return;
        }
        self.ids.extend(bare.iter().map(|it| (*it, new_id())));
        let lend = |(entity, id): (&Entity, &String)| {
            let own = world.get::<RecordLink>(*entity).cloned();
            let link = RecordLink::new(NO_ROOT, id);
            world.get_entity_mut(*entity).ok()?.insert(link);
            Some((*entity, own))
        };
        let lent: Vec<_> = self.ids.iter().filter_map(lend).collect();
        let (records, problems) = record_entities(world, NO_ROOT, &mut self.text, bare);
        for (entity, own) in lent {
            match (world.get_entity_mut(entity), own) {
                (Ok(mut entity), Some(own)) => _ = entity.insert(own),
                (Ok(mut entity), None) => _ = entity.remove::<RecordLink>(),
                (Err(_), _) => {}
            }
        }
        for (position, record) in records.into_iter().enumerate() {
            let refused = self.text.insert(position, record).err();
            self.left_out.extend(refused.map(|it| it.to_string()));
        }
        let sentence = |(entity, it): &(Entity, _)| format!("{}: {it}", describe(world, *entity));
        self.left_out.extend(problems.iter().map(sentence));
    }

    /// Works the parents that stay behind into a top's own `Transform`.
    fn detach(&mut self, world: &mut World, top: Entity, to: Option<Home>) -> Option<()> {
        let live = *world.get::<Transform>(top)?;
        let of_root = |world: &World, home: Option<Home>| {
            home.map_or(default(), |it| world_from_local(world, it.root))
        };
        let (own, frame) = match whole_record(world, top) {
            Some((home, id)) => {
                let (own, frame) = authored_place(world, home, &id)?;
                (own, of_root(world, to.map(|_| home)) * frame)
            }
            None => (live, live_frame(world, top)),
        };
        let place = rebased(own, frame, of_root(world, to))?;
        let kind = ComponentType::by_id(world, TypeId::of::<Transform>())?;
        let id = self.ids.get(&top)?;
        write_component(world, NO_ROOT, &mut self.text, id, &kind, &place).ok()
    }
}

impl Applied {
    pub(super) fn paste(
        &mut self,
        world: &mut World,
        reserved: &[RuntimeId],
        parent: Option<RuntimeId>,
        clip: &SceneText,
    ) -> Result<(), EditError> {
        let parent = super::find_parent(world, parent)?;
        let home = home_for_child_of(world, parent);
        let parent = live_parent(world, home, parent);
        let documents = world.resource::<Documents>();
        for prefab in clip.records().filter_map(Record::prefab) {
            // One that this game lacks is reported and kept, as it is when a scene opens.
            if check_prefab(world, prefab, None).is_ok() {
                check_prefab(world, prefab, documents[home.document].path())?;
            }
        }
        let mut scene = text(world, home).clone();
        let (first, tops) = (scene.len(), Vec::from_iter(clip.tops().map(Record::id)));
        // What was cut gets its id back, and with that the references that led to it.
        let missed = scene.lost_references();
        let is_taken = |id: &str| {
            // A prefab's root has the id of the entity that it was made of.
            let is_root = |it: &Document| {
                it.kind() == FileKind::Prefab && it.text().root().is_some_and(|it| it.id() == id)
            };
            let mut holders = documents.iter().filter(|(_, it)| it.text().contains(id));
            match missed.contains(id) {
                true => holders.any(|(_, it)| !is_root(it)),
                // The id of an unpacked part would make it look like a part of whatever has its prefix.
                false => id.contains('/') || holders.next().is_some(),
            }
        };
        let renamed = scene.append_copies(clip, &tops, is_taken);
        let lost = scene.clear_lost_references(first);
        let lost: Vec<_> = (lost.iter())
            .map(|id| {
                scene
                    .get(id)
                    .and_then(Record::name)
                    .unwrap_or(id)
                    .to_owned()
            })
            .collect();
        self.following(world, home, |applied, world| {
            applied.rewrite_text(world, home.document, scene);
            Ok(())
        })?;
        for (id, top) in reserved.iter().zip(&tops) {
            christen(world, home, &renamed[*top], *id)?;
            if id.entity(world).and_then(|it| entities::parent(world, it)) != parent {
                let parent = parent.map(|it| RuntimeId::of(world, it));
                self.reparent(world, *id, parent, None)?;
            }
        }
        if !lost.is_empty() {
            world.resource_mut::<Notices>().warn(format!(
                "References to entities that are not in this scene were emptied, in {}",
                lost[..lost.len().min(8)].join(", ")
            ));
        }
        Ok(())
    }
}
