//! The order of the lists that Bevy keeps for a game's own relationships.
//!
//! A source that comes back is put at the end of its target's list. Only a reflected list can be
//! read and sorted without its type.

use std::any::TypeId;

use bevy::{
    ecs::{entity::EntityHashMap, relationship::RelationshipAccessor},
    prelude::*,
    reflect::ReflectRef,
};

use super::{restore::Restoration, snapshot::Snapshot};

pub(super) struct Order {
    holder: Entity,
    list: TypeId,
    /// Those that are in the snapshot, each with its index.
    members: Vec<(usize, Entity)>,
}

/// The reflection path of a relationship target's list, and what that holds.
fn read(world: &World, holder: Entity, list: TypeId) -> Option<(String, &Vec<Entity>)> {
    let (sign, fields) = match world.get_reflect(holder, list).ok()?.reflect_ref() {
        ReflectRef::Struct(it) => ('#', Vec::from_iter(it.iter_fields())),
        ReflectRef::TupleStruct(it) => ('.', Vec::from_iter(it.iter_fields())),
        _ => return None,
    };
    let mut lists = fields.into_iter().enumerate();
    let (index, members) = lists.find_map(|(index, it)| Some((index, it.try_downcast_ref()?)))?;
    Some((format!("{sign}{index}"), members))
}

impl Order {
    /// Those of the entities that a snapshot's relationships lead to.
    pub fn all(world: &World, snapshot: &Snapshot) -> Vec<Self> {
        let accessor = |id| world.components().get_info(id)?.relationship_accessor();
        let mut ties = Vec::new();
        for it in &snapshot.references {
            ties.extend(accessor(it.component).map(|_| (it.target, it.holder)));
        }
        ties.sort_unstable();
        let mut all = Vec::new();
        for sources in ties.chunk_by(|a, b| a.0 == b.0) {
            let holder = sources[0].0;
            for info in world.inspect_entity(holder).into_iter().flatten() {
                if let Some(RelationshipAccessor::RelationshipTarget { .. }) =
                    info.relationship_accessor()
                    && let Some(list) = info.type_id().filter(|it| *it != TypeId::of::<Children>())
                    && let Some((_, listed)) = read(world, holder, list).filter(|it| it.1.len() > 1)
                {
                    let places = listed.iter().copied().enumerate();
                    let members =
                        places.filter(|it| sources.binary_search(&(holder, it.1)).is_ok());
                    all.push(Self {
                        holder,
                        list,
                        members: members.collect(),
                    });
                }
            }
        }
        all
    }

    pub fn restore(&self, restoration: &Restoration, world: &mut World) -> Option<()> {
        let holder = restoration.live(world, self.holder)?;
        let (path, listed) = read(world, holder, self.list)?;
        let saved = self
            .members
            .iter()
            .map(|it| (restoration.mapped(it.1), it.0));
        let places: EntityHashMap<usize> = saved.collect();
        let (mut known, others): (Vec<Entity>, Vec<Entity>) =
            listed.iter().partition(|it| places.contains_key(*it));
        known.sort_unstable_by_key(|it| places[it]);
        let (mut sorted, mut others) = (Vec::with_capacity(listed.len()), others.into_iter());
        for member in known {
            sorted.extend(
                others
                    .by_ref()
                    .take(places[&member].saturating_sub(sorted.len())),
            );
            sorted.push(member);
        }
        sorted.extend(others);
        if sorted != *listed {
            let mut list = world.get_reflect_mut(holder, self.list).ok()?;
            *list.path_mut::<Vec<Entity>>(path.as_str()).ok()? = sorted;
        }
        Some(())
    }
}
