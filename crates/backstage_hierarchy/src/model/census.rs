//! Finds the entities that have come, gone or changed archetype, at a cost for each of those.
//!
//! It keeps a copy of each archetype's list of entities, and adds nothing to the world. Bevy
//! appends to such a list, and fills a gap with the last entry. So the slots that differ from the
//! copy form chains: what a slot held is in another now, or is gone. Each chain reaches the end of
//! a list, or has an entity that lost a component, which Bevy announces. Following the chains from
//! there finds them all.

use bevy::{
    ecs::{archetype::ArchetypeId, lifecycle::RemovedComponentEntity, message::MessageCursor},
    prelude::*,
};

use super::ranked::index_of;

/// An archetype, and a row in it.
type Slot = (u32, u32);

#[derive(Default)]
pub(super) struct Census {
    lists: Vec<Vec<Entity>>,
    /// By the index of an entity, the last one that had it and its slot in the copy.
    slots: Vec<Option<(Entity, Slot)>>,
    /// By component.
    cursors: Vec<MessageCursor<RemovedComponentEntity>>,
}

impl Census {
    /// The entities that were spawned or despawned since the last call, or are in another archetype.
    pub fn changes(&mut self, world: &World) -> Vec<Entity> {
        let (mut suspects, mut changed) = (self.suspects(world), Vec::new());
        while let Some(slot @ (list, row)) = suspects.pop() {
            let live = world.archetypes()[ArchetypeId::new(list as usize)].entities();
            let now = (live.get(row as usize)).map_or(Entity::PLACEHOLDER, |it| it.id());
            let was = std::mem::replace(&mut self.lists[list as usize][row as usize], now);
            if was == now {
                continue;
            }
            match world.entities().get_spawned(was) {
                Ok(it) => {
                    suspects.push((it.archetype_id.index() as u32, it.archetype_row.index_u32()))
                }
                Err(_) => changed.extend(Some(was).filter(|it| *it != Entity::PLACEHOLDER)),
            }
            if now != Entity::PLACEHOLDER {
                if self.slots.len() <= index_of(now) {
                    self.slots.resize(index_of(now) + 1, None);
                }
                let before = self.slots[index_of(now)].replace((now, slot));
                let before = before.filter(|(it, _)| *it == now).map(|(_, slot)| slot);
                suspects.extend(before);
                changed.extend(before.is_none_or(|it| it.0 != list).then_some(now));
            }
        }
        for (list, archetype) in self.lists.iter_mut().zip(world.archetypes().iter()) {
            list.truncate(archetype.entities().len());
        }
        changed
    }

    /// A slot of each chain. It also makes the copies long enough for those that have grown.
    fn suspects(&mut self, world: &World) -> Vec<Slot> {
        let (mut suspects, mut has_missed) = (Vec::new(), false);
        for (component, messages) in world.removed_components().iter() {
            if self.cursors.len() <= component.index() {
                self.cursors.resize_with(component.index() + 1, default);
            }
            let cursor = &mut self.cursors[component.index()];
            // They last two frames, so that happens after the panel has been out of sight.
            has_missed |= cursor.missed_messages(messages) > 0;
            for entity in cursor.read(messages).cloned().map(Into::<Entity>::into) {
                let known = self.slots.get(index_of(entity)).copied().flatten();
                let slot = known.filter(|(it, _)| *it == entity).map(|(_, slot)| slot);
                suspects.extend(slot);
            }
        }
        self.lists.resize_with(world.archetypes().len(), default);
        for (index, archetype) in world.archetypes().iter().enumerate() {
            let list = &mut self.lists[index];
            let (then, now) = (list.len() as u32, archetype.len());
            let first = if has_missed { 0 } else { then.min(now) };
            suspects.extend((first..then.max(now)).map(|row| (index as u32, row)));
            list.resize(then.max(now) as usize, Entity::PLACEHOLDER);
        }
        // An entity that was reported as gone keeps its entry, and may be announced again.
        suspects.retain(|(list, row)| (*row as usize) < self.lists[*list as usize].len());
        suspects
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[derive(Component)]
    struct Part<const N: u8>;

    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Sparse;

    #[test]
    fn it_reports_exactly_what_differs_whatever_the_game_does() {
        let (mut world, mut census) = (World::new(), Census::default());
        let (mut alive, mut before) = (Vec::new(), BTreeMap::new());
        let mut state = 1_u64;
        let mut random = move |below: usize| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            (state >> 33) as usize % below
        };
        for frame in 0..3_000 {
            for _ in 0..random(9) {
                let choice = if alive.len() < 12 { 0 } else { random(9) };
                let at = random(alive.len().max(1));
                match choice {
                    0 => alive.push(world.spawn(Part::<0>).id()),
                    1 => alive.push(world.spawn((Part::<0>, Part::<1>)).id()),
                    2 | 3 => _ = world.despawn(alive.swap_remove(at)),
                    4 | 5 => _ = world.entity_mut(alive[at]).insert(Part::<1>),
                    6 => _ = world.entity_mut(alive[at]).remove::<Part<1>>(),
                    7 => _ = world.entity_mut(alive[at]).insert(Sparse),
                    _ => _ = world.entity_mut(alive[at]).take::<Sparse>(),
                }
            }
            world.clear_trackers();
            if frame % 50 > 45 {
                continue;
            }
            let archetype = |it: &Entity| (*it, world.entity(*it).archetype().id());
            let now: BTreeMap<_, _> = alive.iter().map(archetype).collect();
            let all = now.keys().chain(before.keys()).copied();
            let differing: BTreeSet<_> = all.filter(|it| now.get(it) != before.get(it)).collect();
            assert_eq!(
                BTreeSet::from_iter(census.changes(&world)),
                differing,
                "frame {frame}"
            );
            before = now;
        }
    }
}
