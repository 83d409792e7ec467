//! Finds the components that gameplay has moved away from their record.

use std::any::TypeId;

use backstage_core::state::{Mode, PlayState};
use backstage_format::Record;
use backstage_scene::{
    ComponentType, RecordLink, read_component, reflection::differ_only_at_run_time,
};
use bevy::{
    ecs::{change_detection::Tick, entity::EntityHashMap},
    prelude::*,
};

use super::{Documents, Origin};
use crate::gesture::Gesture;

/// More than any panel shows at once.
const MOST_REMEMBERED: usize = 4096;

/// The last verdict on each entity that was asked about. Reading a record is too slow for each frame.
#[derive(Resource, Default)]
pub(super) struct Verdicts(EntityHashMap<Verdict>);

struct Verdict {
    record: Record,
    /// When each of the record's components had last changed, if the entity had it.
    ticks: Vec<(TypeId, Option<Tick>)>,
    drifted: Vec<TypeId>,
}

fn last_changed(world: &World, entity: Entity, component: TypeId) -> Option<Tick> {
    let id = world.components().get_valid_id(component)?;
    Some(
        world
            .get_entity(entity)
            .ok()?
            .get_change_ticks_by_id(id)?
            .changed,
    )
}

fn differ(world: &World, live: &dyn Reflect, authored: &dyn Reflect) -> bool {
    // Physics writes a resting body's transform back with its own rounding.
    if let (Some(live), Some(authored)) = (
        live.downcast_ref::<Transform>(),
        authored.downcast_ref::<Transform>(),
    ) {
        return !live
            .compute_affine()
            .abs_diff_eq(authored.compute_affine(), 1e-3);
    }
    let (live, authored) = (live.as_partial_reflect(), authored.as_partial_reflect());
    live.reflect_partial_eq(authored) == Some(false)
        && !differ_only_at_run_time(live, authored, &world.resource::<AppTypeRegistry>().read())
}

/// The components of an entity's record whose live value differs from it, or is gone.
///
/// Only while editing: in a Play that is true of everything that moves.
pub fn drifted_components(world: &mut World, entity: Entity) -> Vec<TypeId> {
    if Mode::of(world).play != PlayState::Editing {
        return Vec::new();
    }
    find(world, entity).unwrap_or_default()
}

fn find(world: &mut World, entity: Entity) -> Option<Vec<TypeId>> {
    let Origin::Record(document) = Origin::of(world, entity) else {
        return None;
    };
    let link = world.get::<RecordLink>(entity)?;
    let (root, record) = (
        link.root(),
        world.resource::<Documents>()[document]
            .text()
            .get(link.id())?,
    );
    let known = world.resource::<Verdicts>().0.get(&entity);
    let holds = |it: &&Verdict| {
        it.record == *record
            && it
                .ticks
                .iter()
                .all(|(id, tick)| last_changed(world, entity, *id) == *tick)
    };
    // A drag in progress has not reached the record yet.
    if known.as_ref().is_some_and(holds) || world.resource::<Gesture>().is_under_way() {
        return Some(known?.drifted.clone());
    }

    let record = record.clone();
    let kinds: Vec<_> = record
        .components()
        .filter_map(|(name, _)| ComponentType::by_name(world, name).ok())
        .collect();
    let drifted: Vec<TypeId> = Documents::lend_text(world, document, |world, text| {
        let differs =
            |kind: &&ComponentType| match read_component(world, root, text, record.id(), kind) {
                Ok(Some(authored)) => match kind.get(world, entity) {
                    Some(live) => {
                        differ(world, &*live, &*authored)
                            && differ(world, &*live, &*kind.settle(authored))
                    }
                    None => !kind.contains(world, entity),
                },
                _ => false,
            };
        kinds
            .iter()
            .filter(differs)
            .map(ComponentType::type_id)
            .collect()
    });
    let ticks = kinds
        .iter()
        .map(|it| (it.type_id(), last_changed(world, entity, it.type_id())))
        .collect();
    let verdicts = &mut world.resource_mut::<Verdicts>().into_inner().0;
    if verdicts.len() >= MOST_REMEMBERED {
        verdicts.clear();
    }
    verdicts.insert(
        entity,
        Verdict {
            record,
            ticks,
            drifted: drifted.clone(),
        },
    );
    Some(drifted)
}
