//! The typed route: plain vectors of the components that nearly every entity has.

use std::any::TypeId;

use bevy::{
    camera::{primitives::Aabb, visibility::ViewVisibility},
    ecs::{change_detection::ComponentTicks, component::Mutable, entity_disabling::Disabled},
    prelude::*,
    transform::components::TransformTreeChanged,
    utils::TypeIdMap,
};

use crate::entities::Shelved;

/// Copies one component of all these entities, which must have it, and its ticks.
pub(super) type NewColumn = fn(&[EntityRef]) -> (Box<dyn TypedColumn>, Vec<ComponentTicks>);

/// Copies of one component, which holds no `Entity`.
pub(super) trait TypedColumn: Send + Sync {
    fn insert(&self, row: usize, entity: &mut EntityWorldMut);
    fn overwrite(&self, row: usize, entity: &mut EntityWorldMut);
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
}

fn entry<C: Component<Mutability = Mutable> + Clone>() -> (TypeId, NewColumn) {
    (TypeId::of::<C>(), |entities| {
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
    })
}

pub(super) fn common_components() -> TypeIdMap<NewColumn> {
    TypeIdMap::from_iter([
        entry::<Name>(),
        entry::<Transform>(),
        entry::<GlobalTransform>(),
        entry::<TransformTreeChanged>(),
        entry::<Visibility>(),
        entry::<InheritedVisibility>(),
        entry::<ViewVisibility>(),
        entry::<Aabb>(),
        entry::<Disabled>(),
        entry::<Shelved>(),
    ])
}
