//! The edits that would make Rapier panic.

use backstage_undo::EditLimits;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

fn has_unknown_flags(value: &dyn Reflect) -> bool {
    macro_rules! any_of {
        ($($flags:ty),*) => {
            $(value.downcast_ref::<$flags>().is_some_and(|it| <$flags>::from_bits(it.bits()).is_none()))||*
        };
    }
    any_of!(ActiveCollisionTypes, ActiveEvents, ActiveHooks, LockedAxes)
}

fn objection(world: &World, entity: Option<Entity>, value: &dyn Reflect) -> Option<&'static str> {
    let is_world = |it: Entity| world.get::<RapierContextSimulation>(it).is_some();
    if let Some(link) = value.downcast_ref::<RapierContextEntityLink>() {
        return (!is_world(link.0)).then_some("the link has to lead to a physics world");
    }
    if value.is::<DefaultRapierContext>() || value.is::<RapierConfiguration>() {
        return (!is_world(entity?)).then_some("only a physics world can have that");
    }
    has_unknown_flags(value).then_some("the number has bits that stand for no flag")
}

pub(crate) fn plugin(app: &mut App) {
    let mut limits = app.world_mut().get_resource_or_init::<EditLimits>();
    limits.values.push(objection);
    limits.fixtures.push(|it| {
        (it.contains::<RapierContextSimulation>())
            .then_some("Rapier needs its physics world as it is; only its values can be changed")
    });
}
