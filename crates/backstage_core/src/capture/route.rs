//! Chooses the route by which a component is copied.

use bevy::{
    ecs::component::{ComponentCloneBehavior, ComponentCloneFn, ComponentInfo},
    prelude::*,
    reflect::ReflectFromReflect,
};

use super::{
    bytes::{self, Plain},
    holders::Holders,
    rules::Rules,
    typed::TypedRoute,
};
use crate::ownership::{Owner, Ownership};

#[derive(Clone, Copy)]
pub(super) enum Route {
    Typed(TypedRoute),
    Reflect,
    Clone(ComponentCloneFn),
    Bytes(Plain),
    /// Reflection that has to leave out `#[reflect(ignore)]` fields.
    ReflectedFields,
    None,
}

impl Route {
    /// The best route for a component, which all of these entities have.
    pub fn of(info: &ComponentInfo, holders: Holders) -> Self {
        let world = holders.world;
        let rules = world.resource::<Rules>();
        if let Some(typed) = (info.type_id()).and_then(|it| rules.typed_components.get(&it)) {
            return Self::Typed(*typed);
        }
        if let Some(clone) = (info.type_id()).and_then(|it| rules.clone_functions.get(&it)) {
            return Self::Clone(*clone);
        }
        let owner = world.resource::<Ownership>().of_name(&info.name());
        let plain = plain(world, info, owner);
        let reflect = |holder: EntityRef| world.get_reflect(holder.id(), info.type_id()?).ok();
        // An ignored field may sit in one variant of an enum, or in the items of a list.
        let is_exact = |it: EntityRef| reflect(it).is_some_and(|it| it.reflect_clone().is_ok());
        let samples = if owner.is_gameplay() { usize::MAX } else { 1 };
        match (plain, holders.iter().next().and_then(reflect)) {
            // The other routes would give the same value, only slower.
            (Some(plain), _) if bytes::is_pointer_free(info) => Self::Bytes(plain),
            (_, Some(_)) if holders.iter().take(samples).all(is_exact) => Self::Reflect,
            _ if let ComponentCloneBehavior::Custom(clone) = *info.clone_behavior() => {
                Self::Clone(clone)
            }
            (Some(plain), _) => Self::Bytes(plain),
            (_, Some(value)) if can_be_rebuilt(world, value) => Self::ReflectedFields,
            _ => Self::None,
        }
    }
}

/// Whether a value of this type and owner may be copied by its bytes.
pub(super) fn plain(world: &World, info: &ComponentInfo, owner: Owner) -> Option<Plain> {
    // Code that keeps raw pointers lives in libraries far more often than in games.
    let is_trusted = match owner {
        Owner::Game => true,
        Owner::Library => bytes::is_pointer_free(info),
        Owner::Engine | Owner::Editor => false,
    };
    Plain::of(info).filter(|_| is_trusted && world.resource::<Rules>().allows_bytes)
}

fn can_be_rebuilt(world: &World, value: &dyn Reflect) -> bool {
    let registry = world.resource::<AppTypeRegistry>().read();
    (registry.get_type_data::<ReflectFromReflect>(value.as_any().type_id())).is_some()
}
