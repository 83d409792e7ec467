//! Checks the parameters of the tools, and makes Bevy's values of them.

use std::{fmt::Display, ops::RangeInclusive};

use backstage_core::{
    action::ActionError,
    entities::{EntityRef, is_content},
    ids::RuntimeId,
};
use backstage_protocol::params::{EntityName, Paint};
use bevy::prelude::*;
use serde_json::{Value, json};

/// Beyond this, neighbouring `f32`s are a whole unit apart.
const MOST_DISTANCE: f32 = 1e7;

pub(crate) fn within<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T, ActionError> {
    if range.contains(&value) {
        return Ok(value);
    }
    let (least, most) = range.into_inner();
    Err(ActionError::failed(format!(
        "`{name}` is {value}, and must be from {least} to {most}"
    )))
}

pub(crate) fn vector(name: &str, numbers: [f32; 3]) -> Result<Vec3, ActionError> {
    for number in numbers {
        within(name, number, -MOST_DISTANCE..=MOST_DISTANCE)?;
    }
    Ok(numbers.into())
}

/// The rotation that turns -Z from one point to another, with Y up where that can be.
pub(crate) fn facing(from: Vec3, look_at: [f32; 3]) -> Result<Quat, ActionError> {
    let ahead = Dir3::new(vector("look_at", look_at)? - from)
        .map_err(|_| ActionError::failed("`look_at` must differ from the position"))?;
    let up = if ahead.y.abs() > 0.9999 {
        Dir3::NEG_Z
    } else {
        Dir3::Y
    };
    Ok(Transform::IDENTITY.looking_to(ahead, up).rotation)
}

pub(crate) fn color(name: &str, paint: &Paint) -> Result<Color, ActionError> {
    let color = match paint {
        Paint::Hex(text) => Srgba::hex(text).ok(),
        Paint::Channels(all) if all.iter().any(|it| !(0.0..=1.0).contains(it)) => None,
        Paint::Channels(all) => match all[..] {
            [red, green, blue] => Some(Srgba::rgb(red, green, blue)),
            [red, green, blue, alpha] => Some(Srgba::new(red, green, blue, alpha)),
            _ => None,
        },
    };
    color.map(Color::from).ok_or_else(|| {
        ActionError::failed(format!(
            "`{name}` must be like \"#ff8800\", or 3 or 4 numbers from 0 to 1"
        ))
    })
}

pub(crate) fn entity(world: &World, name: &EntityName) -> Result<Entity, ActionError> {
    let entity = match name {
        EntityName::Text(text) => EntityRef::Text(text.clone()),
        EntityName::Bits(bits) => EntityRef::Bits(*bits),
    };
    Some(entity.find(world)?)
        .filter(|it| is_content(world, *it))
        .ok_or_else(|| ActionError::failed("that entity is a window, a device or an observer"))
}

/// An entity's run-time id, which outlasts Stop and undo, and its name.
pub(crate) fn identify(world: &mut World, entity: Entity) -> Value {
    let mut value = json!({ "id": RuntimeId::of(world, entity).to_string() });
    if let Some(name) = world.get::<Name>(entity) {
        value["name"] = backstage_ui::widgets::shorten(name, 200).into();
    }
    value
}

/// A number without the digits that widening it would add.
pub(crate) fn rounded(number: impl Into<f64>) -> f64 {
    (number.into() * 1e4).round() / 1e4 + 0.0
}
