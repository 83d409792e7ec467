//! What people type by mistake, and would otherwise go unnoticed or make Bevy panic.

use backstage_format::Value;
use bevy::prelude::*;

use crate::codec::Fault;

/// Lets a tool keep values that would bring the process down from being spawned.
///
/// While this resource exists, it is asked about each component that a file is about to give an
/// entity. If it names a reason, that is reported, and the entity is left as it is.
#[derive(Resource, Clone, Copy)]
pub struct ComponentLimits(pub fn(&World, Entity, &dyn Reflect) -> Option<&'static str>);

fn unit(rotation: Quat) -> Quat {
    (Vec4::from(rotation).try_normalize()).map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// What to write for a `Transform` whose rotation is not of length 1, as that of a sheared place is not.
pub(crate) fn with_unit_rotation(value: &dyn Reflect) -> Option<Transform> {
    let transform = value.downcast_ref::<Transform>()?;
    (transform.is_finite() && !transform.rotation.is_normalized())
        .then(|| transform.with_rotation(unit(transform.rotation)))
}

/// Gives a `Transform` a rotation of length 1: `Transform::forward` and the like panic on any
/// other in a debug build. Warns unless that only makes up for digits that were left off.
pub(crate) fn normalise_rotation(read: &mut dyn Reflect, text: &Value) -> Option<Fault> {
    let rotation = &mut read.downcast_mut::<Transform>()?.rotation;
    if rotation.is_normalized() {
        return None;
    }
    let typed = Vec4::from(*rotation);
    *rotation = unit(*rotation);
    ((typed.length() - 1.0).abs() > 0.05).then(|| Fault {
        offset: text.get("rotation").unwrap_or(text).offset(),
        message: "a rotation is a quaternion `(x, y, z, w)` of length 1, such as `(0, 0, 0, 1)`"
            .to_owned(),
    })
}
