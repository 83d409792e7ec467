//! Hides a restoration from the game's change detection, once the engine has seen it.

use std::ops::Range;

use bevy::{
    ecs::{
        change_detection::{ComponentTicks, MutUntyped, Tick},
        component::ComponentId,
    },
    prelude::*,
};

/// The values that a restoration wrote, with the change ticks that they had when they were copied.
///
/// They have to look changed for one frame, so that the engine moves, lays out and draws them.
/// After that, their old ticks keep the game's `Added` and `Changed` logic from firing again.
#[derive(Debug, Default)]
pub struct Rewritten(Vec<Entry>);

#[derive(Debug)]
struct Entry {
    /// None for a resource.
    entity: Option<Entity>,
    id: ComponentId,
    ticks: ComponentTicks,
}

impl Entry {
    fn live_ticks(&self, world: &World) -> Option<ComponentTicks> {
        match self.entity {
            Some(entity) => (world.get_entity(entity).ok()?).get_change_ticks_by_id(self.id),
            None => world.get_resource_change_ticks_by_id(self.id),
        }
    }

    fn ticks_after(&self, world: &World, edits: &[Range<Tick>]) -> ComponentTicks {
        let now = world.read_change_tick();
        let was_edited = |live: &ComponentTicks| {
            (edits.iter()).any(|it| {
                live.is_changed(it.start, now) && !live.changed.is_newer_than(it.end, now)
            })
        };
        let changed = self
            .live_ticks(world)
            .filter(was_edited)
            .unwrap_or(self.ticks)
            .changed;
        ComponentTicks {
            changed,
            ..self.ticks
        }
    }

    fn value<'a>(&self, world: &'a mut World) -> Option<MutUntyped<'a>> {
        match self.entity {
            Some(entity) => world.get_mut_by_id(entity, self.id),
            None => world.get_resource_mut_by_id(self.id),
        }
    }

    fn set(&self, world: &mut World, ticks: ComponentTicks) {
        if let Some(mut value) = self.value(world) {
            value.set_last_added(ticks.added);
            value.set_last_changed(ticks.changed);
        }
    }
}

impl Rewritten {
    pub(super) fn push(&mut self, entity: Option<Entity>, id: ComponentId, ticks: ComponentTicks) {
        self.0.push(Entry { entity, id, ticks });
    }

    pub(super) fn components(&self) -> impl Iterator<Item = (Entity, ComponentId)> {
        self.0.iter().filter_map(|it| Some((it.entity?, it.id)))
    }

    /// Adds the values of a later restoration.
    pub fn append(&mut self, mut later: Self) {
        match self.0.is_empty() {
            true => *self = later,
            false => self.0.append(&mut later.0),
        }
    }

    /// Has each value that was changed during one of the `edits` keep the tick of that change.
    pub fn keep_edits(&mut self, world: &World, edits: &[Range<Tick>]) {
        for entry in &mut self.0 {
            entry.ticks = entry.ticks_after(world, edits);
        }
    }

    /// Gives the values their old ticks. One that was changed during one of the `edits` only gets
    /// back the tick at which it was added. Immutable components keep their new ticks.
    pub fn backdate(&self, world: &mut World, edits: &[Range<Tick>]) {
        for entry in &self.0 {
            entry.set(world, entry.ticks_after(world, edits));
        }
    }

    /// Runs `look` on a world in which the values are backdated, and then undoes that.
    pub fn while_backdated<R>(
        &self,
        world: &mut World,
        edits: &[Range<Tick>],
        look: impl FnOnce(&mut World) -> R,
    ) -> R {
        let before: Vec<_> = self.0.iter().map(|it| it.live_ticks(world)).collect();
        self.backdate(world, edits);
        let result = look(world);
        for (entry, ticks) in self.0.iter().zip(before) {
            if let Some(ticks) = ticks {
                entry.set(world, ticks);
            }
        }
        result
    }
}
