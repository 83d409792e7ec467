//! The typed route: plain vectors of the components that nearly every entity has.

use std::{any::TypeId, collections::HashMap};

use bevy::{
    camera::{primitives::Aabb, visibility::ViewVisibility},
    ecs::{
        component::{ComponentId, Mutable},
        entity_disabling::{DefaultQueryFilters, Disabled},
        storage::TableId,
    },
    prelude::*,
    transform::components::TransformTreeChanged,
    utils::TypeIdMap,
};

use super::{column::put, holders::Holders};
use crate::entities::Shelved;

/// Copies of whole tables, by their number.
type ByTable = HashMap<u32, Box<dyn TypedColumn>>;

/// Lists the entities whose component has changed since the world's last change tick.
pub(super) type Finder = Box<dyn FnMut(&World) -> Vec<Entity> + Send + Sync>;

#[derive(Clone, Copy)]
pub(super) struct TypedRoute {
    /// Copies the component of all these entities, which must have it.
    column: fn(Holders) -> Box<dyn TypedColumn>,
    tables: fn(&World) -> ByTable,
    /// None for a component that the engine works out anew in every frame.
    pub finder: Option<fn(&mut World) -> Finder>,
}

/// Copies of whole tables, made as they are first asked for. It pays only for all of a world.
#[derive(Default)]
pub(super) struct TableCopies(HashMap<ComponentId, ByTable>);

impl TypedRoute {
    pub fn copy(
        self,
        id: ComponentId,
        from: Holders,
        all: Option<&mut TableCopies>,
    ) -> Box<dyn TypedColumn> {
        let whole = all.zip(from.table).and_then(|(all, (table, _))| {
            let tables = all.0.entry(id);
            (tables.or_insert_with(|| (self.tables)(from.world))).remove(&table.as_u32())
        });
        whole.unwrap_or_else(|| (self.column)(from))
    }
}

/// Copies of one component, which holds no `Entity`.
pub(super) trait TypedColumn: Send + Sync {
    fn insert(&self, row: usize, entity: &mut EntityWorldMut);
    fn overwrite(&self, row: usize, entity: &mut EntityWorldMut);
    fn write(&mut self, row: usize, live: EntityRef);
    fn one_row(&self, row: usize) -> Box<dyn TypedColumn>;
}

impl<C: Component<Mutability = Mutable> + Clone> TypedColumn for Vec<C> {
    fn insert(&self, row: usize, entity: &mut EntityWorldMut) {
        entity.insert(self[row].clone());
    }

    fn overwrite(&self, row: usize, entity: &mut EntityWorldMut) {
        if let Some(mut live) = entity.get_mut::<C>() {
            C::clone_from(&mut live, &self[row]);
        }
    }

    fn write(&mut self, row: usize, live: EntityRef) {
        if let Some(value) = live.get::<C>() {
            put(self, row, value.clone());
        }
    }

    fn one_row(&self, row: usize) -> Box<dyn TypedColumn> {
        Box::new(vec![self[row].clone()])
    }
}

/// It also finds the entities that are disabled, in whichever way.
pub(super) fn finder<C: Component>(world: &mut World) -> Finder {
    let filters = world.remove_resource::<DefaultQueryFilters>();
    let mut changed = world.query_filtered::<Entity, Changed<C>>();
    if let Some(filters) = filters {
        world.insert_resource(filters);
    }
    Box::new(move |world| {
        let mut found = Vec::new();
        // Far quicker than `collect`, which steps through the query from outside.
        changed.iter(world).for_each(|it| found.push(it));
        found
    })
}

fn recomputed<C: Component<Mutability = Mutable> + Clone>() -> (TypeId, TypedRoute) {
    let (type_id, route) = entry::<C>();
    (
        type_id,
        TypedRoute {
            finder: None,
            ..route
        },
    )
}

fn column<C: Component<Mutability = Mutable> + Clone>(from: Holders) -> Box<dyn TypedColumn> {
    Box::new(Vec::from_iter(
        from.iter().filter_map(|it| it.get::<C>().cloned()),
    ))
}

/// A query is several times faster than a look at each entity, but cannot be held to one table.
fn tables<C: Component<Mutability = Mutable> + Clone>(world: &World) -> ByTable {
    let Some(mut query) = world.try_query::<(Entity, &C)>() else {
        return ByTable::new();
    };
    // Each stretch of rows that follow one another, with the table of the first.
    let (mut done, mut table, mut values) = (ByTable::new(), None, Vec::new());
    let mut finish = |table: Option<TableId>, values: Vec<C>| {
        let whole =
            table.filter(|it| world.storages().tables[*it].entities().len() == values.len());
        done.extend(whole.map(|it| (it.as_u32(), Box::new(values) as _)));
    };
    let mut expected = [].iter();
    query.iter(world).for_each(|(entity, value)| {
        if expected.next() != Some(&entity) {
            let location = world.entity(entity).location();
            let (id, row) = (location.table_id, location.table_row.index());
            let rows = world.storages().tables[id].entities();
            expected = rows[row + 1..].iter();
            let next = Vec::with_capacity(if row == 0 { rows.len() } else { 0 });
            finish(table.replace(id), std::mem::replace(&mut values, next));
        }
        values.push(value.clone());
    });
    finish(table, values);
    done
}

fn entry<C: Component<Mutability = Mutable> + Clone>() -> (TypeId, TypedRoute) {
    let route = TypedRoute {
        column: column::<C>,
        tables: tables::<C>,
        finder: Some(finder::<C>),
    };
    (TypeId::of::<C>(), route)
}

pub(super) fn common_components() -> TypeIdMap<TypedRoute> {
    TypeIdMap::from_iter([
        entry::<Name>(),
        entry::<Transform>(),
        entry::<GlobalTransform>(),
        recomputed::<TransformTreeChanged>(),
        entry::<Visibility>(),
        entry::<InheritedVisibility>(),
        recomputed::<ViewVisibility>(),
        entry::<Aabb>(),
        entry::<Disabled>(),
        entry::<Shelved>(),
    ])
}
