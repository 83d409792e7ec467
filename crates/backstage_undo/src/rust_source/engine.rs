//! The engine's types that people write through constructors, or whose fields are private.

use std::time::Duration;

use bevy::{camera::visibility::RenderLayers, prelude::*, reflect::ReflectRef};

use super::{
    layout::call,
    values::{float, primitive},
};
use crate::values::type_name;

pub(super) fn write(value: &dyn PartialReflect) -> Option<String> {
    if value.reflect_type_path().starts_with("glam::") {
        return (value.try_downcast_ref().map(|it| rotation(*it))).or_else(|| vector(value));
    }
    let value = value.try_as_reflect()?;
    macro_rules! by_type {
        ($($it:ident: $type:ty => $code:expr,)*) => {
            $(if let Some($it) = value.downcast_ref::<$type>() {
                return $code;
            })*
        };
    }
    by_type! {
        it: Transform => transform(it),
        it: Color => color(*it),
        it: Name => Some(format!("Name::new({:?})", it.as_str())),
        it: Text => Some(format!("Text::new({:?})", it.0)),
        it: Text2d => Some(format!("Text2d::new({:?})", it.0)),
        it: Duration => Some(duration(*it)),
        it: Timer => Some(timer(it)),
        it: Dir2 => Some(format!("Dir2::new_unchecked({})", vector(&it.as_vec2())?)),
        it: Dir3 => Some(format!("Dir3::new_unchecked({})", vector(&it.as_vec3())?)),
        it: RenderLayers => Some(format!("RenderLayers::from_layers(&{:?})", Vec::from_iter(it.iter()))),
    }
    None
}

/// Any of glam's vectors and matrices.
fn vector(value: &dyn PartialReflect) -> Option<String> {
    let ReflectRef::Struct(fields) = value.reflect_ref() else {
        return None;
    };
    let name = type_name(value);
    if name.contains("Mat") {
        let columns: Option<Vec<_>> = fields.iter_fields().map(vector).collect();
        return Some(call(&format!("{name}::from_cols"), columns?));
    }
    let parts = fields
        .iter_fields()
        .map(primitive)
        .collect::<Option<Vec<_>>>()?;
    let common = parts
        .first()
        .filter(|first| parts.iter().all(|it| it == *first));
    Some(match common.map(String::as_str) {
        _ if name.contains("Quat") => call(&format!("{name}::from_xyzw"), parts),
        Some("0" | "0.0") => format!("{name}::ZERO"),
        Some("1" | "1.0") => format!("{name}::ONE"),
        Some(all) => format!("{name}::splat({all})"),
        None => call(&format!("{name}::new"), parts),
    })
}

/// In degrees about one axis, where that gives exactly the same rotation.
fn rotation(value: Quat) -> String {
    if value == Quat::IDENTITY {
        return "Quat::IDENTITY".into();
    }
    let axes: [(_, _, fn(f32) -> Quat); 3] = [
        ("x", value.x, Quat::from_rotation_x),
        ("y", value.y, Quat::from_rotation_y),
        ("z", value.z, Quat::from_rotation_z),
    ];
    for (axis, sine, turn) in axes {
        let degrees = (2.0 * sine.atan2(value.w).to_degrees() * 100.0).round() / 100.0;
        if turn(degrees.to_radians()) == value {
            return format!("Quat::from_rotation_{axis}(f32::to_radians({degrees:?}))");
        }
    }
    call("Quat::from_xyzw", value.to_array().map(float))
}

fn transform(value: &Transform) -> Option<String> {
    let mut parts = Vec::new();
    if value.translation != Vec3::ZERO {
        parts.push(("xyz", value.translation.to_array().map(float).join(", ")));
    }
    if value.rotation != Quat::IDENTITY {
        parts.push(("rotation", rotation(value.rotation)));
    }
    if value.scale != Vec3::ONE {
        parts.push(("scale", vector(&value.scale)?));
    }
    let Some(((first, arguments), rest)) = parts.split_first() else {
        return Some("Transform::IDENTITY".into());
    };
    let mut code = format!("Transform::from_{first}({arguments})");
    for (part, argument) in rest {
        code += &format!("\n    .with_{part}({argument})");
    }
    Some(code)
}

fn color(value: Color) -> Option<String> {
    let (space, [a, b, c, alpha]) = match value {
        _ if value == Color::WHITE => return Some("Color::WHITE".into()),
        _ if value == Color::BLACK => return Some("Color::BLACK".into()),
        _ if value == Color::NONE => return Some("Color::NONE".into()),
        Color::Srgba(it) => ("srgb", it.to_f32_array()),
        Color::LinearRgba(it) => ("linear_rgb", it.to_f32_array()),
        Color::Hsla(it) => ("hsl", it.to_f32_array()),
        Color::Hsva(it) => ("hsv", it.to_f32_array()),
        Color::Oklcha(it) => ("oklch", it.to_f32_array()),
        _ => return None,
    };
    Some(match alpha {
        1.0 => call(&format!("Color::{space}"), [a, b, c].map(float)),
        _ => call(&format!("Color::{space}a"), [a, b, c, alpha].map(float)),
    })
}

fn duration(value: Duration) -> String {
    match value.subsec_nanos() {
        0 => format!("Duration::from_secs({})", value.as_secs()),
        nanos if nanos % 1_000_000 == 0 => format!("Duration::from_millis({})", value.as_millis()),
        nanos => format!("Duration::new({}, {nanos})", value.as_secs()),
    }
}

/// A new timer: how far this one has run is no business of a spawn call.
fn timer(value: &Timer) -> String {
    let (seconds, mode) = (value.duration().as_secs_f32(), value.mode());
    if Duration::try_from_secs_f32(seconds) == Ok(value.duration()) {
        format!(
            "Timer::from_seconds({}, TimerMode::{mode:?})",
            float(seconds)
        )
    } else {
        format!(
            "Timer::new({}, TimerMode::{mode:?})",
            duration(value.duration())
        )
    }
}
