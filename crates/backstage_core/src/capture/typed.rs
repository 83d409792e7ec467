//! The typed route: plain vectors of the components that nearly every entity has.

use std::any::TypeId;

use bevy::{
    camera::{primitives::Aabb, visibility::ViewVisibility},
    ecs::{
        change_detection::ComponentTicks,
        component::Mutable,
        entity_disabling::{DefaultQueryFilters, Disabled},
    },
    prelude::*,
    transform::components::TransformTreeChanged,
    utils::TypeIdMap,
};

use super::column::put;
use crate::entities::Shelved;

/// Copies one component of all these entities, which must have it, and its ticks.
type NewColumn = fn(&[EntityRef]) -> (Box<dyn TypedColumn>, Vec<ComponentTicks>);

/// Lists the entities whose component has changed since the world's last change tick.
pub(super) type Finder = Box<dyn FnMut(&World) -> Vec<Entity> + Send + Sync>;

#[derive(Clone, Copy)]
pub(super) struct TypedRoute {
    pub column: NewColumn,
    /// None for a component that the engine works out anew in every frame.
    pub finder: Option<fn(&mut World) -> Finder>,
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

fn entry<C: Component<Mutability = Mutable> + Clone>() -> (TypeId, TypedRoute) {
    let column: NewColumn = |entities| {
        let mut values = Vec::with_capacity(entities.len());
        let mut ticks = Vec::with_capacity(entities.len());
        for value in entities.iter().filter_map(EntityRef::get_ref::<C>) {
            ticks.push(ComponentTicks {
                added: value.added(),
                changed: value.last_changed(),
            });
            values.push(C::clone(&value));
        }
        (Box::new(values), ticks)
    };
    let finder = Some(finder::<C> as _);
    (TypeId::of::<C>(), TypedRoute { column, finder })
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
