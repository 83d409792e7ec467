//! Writes saved values over those that have changed.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{Repair, Restoration};
use crate::capture::{
    column::{Column, Values},
    instances,
    loss::LossKind,
    recording::Source,
    reflected,
    route::Route,
    snapshot::Group,
};

impl Restoration<'_> {
    pub(super) fn overwrite_values(&mut self, world: &mut World) {
        let now = world.change_tick();
        let mut changed = Vec::new();
        for group in &self.snapshot.groups {
            let columns: Vec<_> = (group.columns.iter())
                .filter(|column| column.is_overwritable)
                .collect();
            for (row, &saved) in group.entities.iter().enumerate() {
                let Some(live) = self.live(world, saved).map(|it| world.entity(it)) else {
                    continue;
                };
                for column in &columns {
                    if self.differs(live, saved, column, now) {
                        changed.push((group, *column, row, live.id()));
                    }
                }
            }
        }
        for (group, column, row, entity) in changed {
            if self.overwrite(world, group, column, row, entity) {
                (self.rewritten).push(Some(entity), column.id, column.ticks[row]);
            }
        }
    }

    /// For a world that is known to differ in these values alone.
    pub(super) fn overwrite_only(&mut self, world: &mut World, written: &[(usize, usize, usize)]) {
        for &(group, column, row) in written {
            let group = &self.snapshot.groups[group];
            let (column, entity) = (&group.columns[column], group.entities[row]);
            if self.overwrite(world, group, column, row, entity) {
                (self.rewritten).push(Some(entity), column.id, column.ticks[row]);
            }
        }
        instances::settle(self, world);
    }

    /// Writes single values to live entities, and returns whether any had to be inserted.
    pub(in crate::capture) fn write(
        &mut self,
        world: &mut World,
        values: &[(Entity, Source)],
    ) -> bool {
        let mut repairs = Vec::new();
        for &(entity, Source { group, column, row }) in values {
            if column.is_overwritable {
                if self.overwrite(world, group, column, row, entity) {
                    (self.rewritten).push(Some(entity), column.id, column.ticks[row]);
                }
            } else if self.can_insert(world, column, row, world.entity(entity)) {
                repairs.push(Repair {
                    group,
                    row,
                    entity,
                    insert: vec![column],
                    remove: Vec::new(),
                });
            }
        }
        let has_repairs = !repairs.is_empty();
        self.carry_out(world, repairs);
        has_repairs
    }

    fn overwrite(
        &mut self,
        world: &mut World,
        group: &Group,
        column: &Column,
        row: usize,
        entity: Entity,
    ) -> bool {
        match &column.values {
            Values::Typed(values) => values.overwrite(row, &mut world.entity_mut(entity)),
            Values::Bytes(values) => values.overwrite(row, &mut world.entity_mut(entity)),
            Values::Children(children) => self.reorder(world, entity, &children[row]),
            Values::InVault => {
                let mut remap = |_, entity| self.mapped(entity);
                let saved = (self.snapshot.vault).peek(group.rows[row], column.id, &mut remap);
                let live = (saved.as_ref())
                    .and_then(|it| world.get_reflect_mut(entity, it.as_any().type_id()).ok());
                match (live, saved, column.route) {
                    (Some(mut live), Some(saved), Route::Reflect) => {
                        return live.set(saved).is_ok();
                    }
                    (Some(mut live), Some(saved), _) => {
                        let saved = saved.as_partial_reflect();
                        reflected::overwrite_fields(live.as_partial_reflect_mut(), saved);
                        self.report(world, column, LossKind::IgnoredFields);
                    }
                    _ => self.report(world, column, LossKind::Component),
                }
            }
            Values::Parents(_) | Values::None => {
                self.report(world, column, LossKind::Component);
                return false;
            }
        }
        true
    }

    /// Children that the snapshot does not know go last.
    fn reorder(&self, world: &mut World, parent: Entity, saved: &[Entity]) {
        let places: EntityHashMap<usize> = (saved.iter().enumerate())
            .map(|(place, child)| (self.mapped(*child), place))
            .collect();
        if let Some(mut children) = world.get_mut::<Children>(parent) {
            children.sort_by_cached_key(|child| places.get(child).copied().unwrap_or(usize::MAX));
        }
    }
}
