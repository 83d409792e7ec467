//! What bakers leave on entities. It is all in components, so that it goes wherever a copy goes.

use std::{
    any::{Any, TypeId},
    sync::Arc,
};

use bevy::{
    ecs::{component::ComponentId, entity::MapEntities, entity_disabling::Disabled, query::Allow},
    prelude::*,
};

use super::{BakeError, tree};

/// On an entity that a baker of its parent has spawned. Neither it nor what is below it is saved.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct BakedEntity(pub(super) ComponentId);

impl BakedEntity {
    /// For a child that a system adds later on behalf of `C`. It goes when `C` is baked again.
    pub fn of<C: Component>(world: &mut World) -> Self {
        Self(world.register_component::<C>())
    }
}

#[derive(Clone)]
pub(super) struct Origin {
    pub baker: ComponentId,
    pub value: Arc<dyn Any + Send + Sync>,
    pub inputs: u64,
    pub error: Option<BakeError>,
}

/// The authoring components of an entity, as they were when they were baked.
#[derive(Component, Clone, Default, Reflect)]
#[reflect(opaque)]
#[reflect(Component, Clone)]
pub(crate) struct BakedFrom(Vec<Origin>);

impl BakedFrom {
    pub(super) fn find(world: &World, entity: Entity, baker: ComponentId) -> Option<&Origin> {
        world
            .get::<Self>(entity)?
            .0
            .iter()
            .find(|it| it.baker == baker)
    }

    pub(super) fn note(world: &mut World, entity: Entity, origin: Origin) {
        if let Ok(mut holder) = world.get_entity_mut(entity) {
            holder.entry::<Self>().or_default().get_mut().0.push(origin);
        }
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.0.iter().any(|it| it.error == Some(BakeError::Waiting))
    }
}

#[derive(Clone, Reflect, MapEntities)]
pub(super) struct Output {
    #[entities]
    pub owner: Entity,
    pub baker: ComponentId,
    pub components: Vec<ComponentId>,
    pub superseded: Option<ComponentId>,
}

/// The components that bakers have given an entity.
#[derive(Component, Clone, Default, Reflect)]
#[reflect(Component, Clone)]
pub(super) struct BakedComponents(#[entities] pub Vec<Output>);

pub(super) fn outputs(world: &World, entity: Entity) -> &[Output] {
    world.get::<BakedComponents>(entity).map_or(&[], |it| &it.0)
}

/// Whether a baker has spawned an entity, or one above it.
pub fn is_baked(world: &World, entity: Entity) -> bool {
    super::line(world, entity).any(|it| world.get::<BakedEntity>(it).is_some())
}

/// Whether a baker has given an entity this component, or it is [derived there](crate::is_derived_on).
pub fn is_baked_component(world: &World, entity: Entity, component: TypeId) -> bool {
    let mut all = outputs(world, entity).iter().flat_map(|it| &it.components);
    all.any(|it| world.components().get_valid_id(component) == Some(*it))
        || crate::is_derived_on(world, entity, component)
}

fn spawned_by(world: &World, owner: Entity, baker: ComponentId) -> Vec<Entity> {
    let children = world.get::<Children>(owner).into_iter().flatten().copied();
    children
        .filter(|it| world.get(*it) == Some(&BakedEntity(baker)))
        .collect()
}

pub(super) fn take_back(world: &mut World, owner: Entity, baker: ComponentId) {
    // From the end, where Bevy looks for a child in its parent's list.
    for child in spawned_by(world, owner, baker).into_iter().rev() {
        world.despawn(child);
    }
    if let Some(mut origins) = world.get_mut::<BakedFrom>(owner) {
        origins.0.retain(|it| it.baker != baker);
    }
    // Not only below it: an entity may have been moved since.
    let mut all = world.query_filtered::<(Entity, &mut BakedComponents), Allow<Disabled>>();
    let (is_ours, mut given) = (
        |it: &Output| (it.owner, it.baker) == (owner, baker),
        Vec::new(),
    );
    for (entity, mut noted) in all.iter_mut(world).filter(|it| it.1.0.iter().any(is_ours)) {
        given.extend(
            noted
                .0
                .extract_if(.., |it| is_ours(it))
                .map(|it| (entity, it.components)),
        );
    }
    for (entity, components) in given {
        if let Ok(mut holder) = world.get_entity_mut(entity) {
            holder.remove_by_ids(&components);
        }
    }
}

/// What came of one authoring component.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BakeResult {
    /// Why there is nothing.
    pub error: Option<BakeError>,
    /// The components that its entity was given.
    pub components: Vec<ComponentId>,
    /// The children that were spawned.
    pub children: Vec<Entity>,
    /// How many entities below it were given components.
    pub changed_below: usize,
}

impl BakeResult {
    /// None unless the entity has an authoring component of this type that has been baked.
    pub fn of(world: &World, entity: Entity, authoring: TypeId) -> Option<Self> {
        let baker = world.components().get_valid_id(authoring)?;
        let error = BakedFrom::find(world, entity, baker)?.error.clone();
        let ours = |it| {
            outputs(world, it)
                .iter()
                .filter(|it| (it.owner, it.baker) == (entity, baker))
        };
        let authored = world.get::<Children>(entity).into_iter().flatten();
        let authored = authored.filter(|it| world.get::<BakedEntity>(**it).is_none());
        let below = authored.flat_map(|it| tree(world, *it));
        Some(Self {
            error,
            components: ours(entity).flat_map(|it| it.components.clone()).collect(),
            children: spawned_by(world, entity, baker),
            changed_below: below.filter(|it| ours(*it).next().is_some()).count(),
        })
    }
}
