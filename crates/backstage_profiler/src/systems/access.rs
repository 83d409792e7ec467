//! What a system reads and writes.

use backstage_play::probe::SystemInfo;
use bevy::{
    ecs::{
        archetype::Archetype,
        component::ComponentId,
        query::{ComponentAccessKind, FilteredAccess, FilteredAccessSet},
    },
    prelude::*,
};

/// The short names of components and resources. What is written is not listed as read.
#[derive(Clone, Default)]
pub(super) struct Uses {
    pub reads: Vec<String>,
    pub writes: Vec<String>,
}

fn short_name(world: &World, id: ComponentId) -> String {
    let name = world.components().get_name(id);
    name.map(|it| it.shortname().to_string())
        .unwrap_or_default()
}

impl Uses {
    /// All that a system of the main world has asked for, if that is known and can be listed.
    pub fn of(world: &World, system: &SystemInfo) -> Option<Self> {
        let access = system
            .access()
            .filter(|_| !system.is_renderer && !system.is_exclusive)?;
        let (access, mut uses) = (access.combined_access(), Self::default());
        for kind in access.try_iter_component_access().ok()? {
            match kind {
                ComponentAccessKind::Shared(id) => uses.reads.push(short_name(world, id)),
                ComponentAccessKind::Exclusive(id) => uses.writes.push(short_name(world, id)),
                ComponentAccessKind::Archetypal(_) => {}
            }
        }
        (uses.reads).extend(access.resource_reads().map(|it| short_name(world, it)));
        (uses.writes).extend(access.resource_writes().map(|it| short_name(world, it)));
        Some(uses)
    }
}

/// For each component of an archetype, a query that reads it there and one that writes it.
///
/// A system uses what it conflicts with, so Bevy's own check tells whose filters rule the entity out.
pub(super) struct Reach(Vec<(String, FilteredAccessSet, FilteredAccessSet)>);

impl Reach {
    pub fn of(world: &World, archetype: &Archetype) -> Self {
        let mut here = FilteredAccess::matches_everything();
        for id in world.components().iter_registered().map(|it| it.id()) {
            match archetype.contains(id) {
                true => here.and_with(id),
                false => here.and_without(id),
            }
        }
        let queries = |id| {
            let (mut reading, mut writing) = (here.clone(), here.clone());
            reading.add_component_read(id);
            writing.add_component_write(id);
            (short_name(world, id), reading.into(), writing.into())
        };
        Self(archetype.iter_components().map(queries).collect())
    }

    /// None for a system whose queries do not reach it.
    pub fn uses(&self, system: &SystemInfo) -> Option<Uses> {
        let (access, mut uses) = (
            system.access().filter(|_| !system.is_renderer)?,
            Uses::default(),
        );
        for (name, reading, writing) in &self.0 {
            if !access.is_compatible(reading) {
                uses.writes.push(name.clone());
            } else if !access.is_compatible(writing) {
                uses.reads.push(name.clone());
            }
        }
        (!uses.reads.is_empty() || !uses.writes.is_empty()).then_some(uses)
    }
}
