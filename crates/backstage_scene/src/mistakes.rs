//! What people type by mistake, and would otherwise go unnoticed or make Bevy panic.

use backstage_format::{IgnoredField, SceneText, Value};
use bevy::prelude::*;

use crate::{Problem, codec::Fault, names::suggestion};

/// Lets a tool keep values that would bring the process down from being spawned.
///
/// While this resource exists, it is asked about each component that a file is about to give an
/// entity. If it names a reason, that is reported, and the entity is left as it is.
#[derive(Resource, Clone, Copy)]
pub struct ComponentLimits(pub fn(&World, Entity, &dyn Reflect) -> Option<&'static str>);

/// The fields of a file and of its records that look as if they were meant to have an effect.
/// One that is like no known field is left to a later version.
pub(crate) fn in_fields(text: &SceneText) -> impl Iterator<Item = Problem> {
    let explain = |field: &IgnoredField| {
        let name = &field.name;
        let hint = suggestion(name, field.known.iter().copied());
        let message = match field.expected {
            Some(shape) => format!("`{name}` must be {shape}"),
            None if hint.is_empty() => return None,
            None => format!("no field `{name}`{hint}"),
        };
        Some(Problem::new(message).in_file(None, field.location))
    };
    let of_records = text.records().flat_map(move |record| {
        let fields = record.ignored_fields();
        fields.filter_map(move |it| Some(explain(&it)?.at(record.id(), it.location)))
    });
    (text.ignored_fields().iter().filter_map(explain)).chain(of_records)
}

/// Gives a `Transform` a rotation of length 1: `Transform::forward` and the like panic on any
/// other in a debug build. Warns unless that only makes up for digits that were left off.
pub(crate) fn normalise_rotation(read: &mut dyn Reflect, text: &Value) -> Option<Fault> {
    let rotation = &mut read.downcast_mut::<Transform>()?.rotation;
    if rotation.is_normalized() {
        return None;
    }
    let typed = Vec4::from(*rotation);
    *rotation = typed
        .try_normalize()
        .map_or(Quat::IDENTITY, Quat::from_vec4);
    ((typed.length() - 1.0).abs() > 0.05).then(|| Fault {
        offset: text.get("rotation").unwrap_or(text).offset(),
        message: "a rotation is a quaternion `(x, y, z, w)` of length 1, such as `(0, 0, 0, 1)`"
            .to_owned(),
    })
}
