//! Keeps numbers away from Rapier that it would panic on, or spread as NaN.

use bevy::prelude::*;

pub(super) fn finite(number: f32) -> Result<f32, String> {
    if number.is_finite() {
        return Ok(number);
    }
    Err(format!("{number} is not a finite number"))
}

pub(super) fn size(size: f32) -> Result<f32, String> {
    if size.is_finite() && size >= 0.0 {
        return Ok(size);
    }
    Err(format!(
        "a size or strength must be zero or more, not {size}"
    ))
}

pub(super) fn point(point: Vec3) -> Result<Vec3, String> {
    if point.is_finite() {
        return Ok(point);
    }
    Err(format!("{point} is not a finite point"))
}

pub(super) fn unit_rotation(rotation: Quat) -> Result<Quat, String> {
    match Vec4::from(rotation).try_normalize() {
        Some(_) if rotation.is_normalized() => Ok(rotation),
        Some(unit) => Ok(Quat::from_vec4(unit)),
        None => Err(format!("{rotation} is not a rotation")),
    }
}
