//! Reads and writes the JSON values of actions, in the shape that Bevy's reflection serialises.
//!
//! It is kinder than Bevy in three ways: an object may leave fields out, a handle is the path of
//! its asset, and an entity is named as in any other parameter.

mod reading;
mod writing;

use backstage_core::action::ActionError;
use backstage_format::schema::is_option;
use backstage_scene::{ComponentType, reflection};
use bevy::{
    prelude::*,
    reflect::{ReflectRef, VariantType},
};
use serde_json::Value;

pub use reading::MOST_REMOTE_NUMBER;
use reading::read;
pub use writing::to_json;

use crate::values;

/// The fields that `json` sets at `path`, each with its own path.
pub(super) fn fields(
    world: &World,
    whole: &dyn Reflect,
    path: &str,
    json: &Value,
) -> Result<Vec<(String, Box<dyn Reflect>)>, ActionError> {
    let target = values::field(whole, path)?;
    let place = format!("{} {path}", whole.reflect_short_type_path());
    let as_whole = |json: &Value| {
        let type_id = target.get_represented_type_info().map(|it| it.type_id());
        let value = read(world, type_id, json, place.trim_end())?;
        Ok(vec![(path.to_owned(), value)])
    };
    let Some(parts) = given_parts(target, path, json) else {
        return as_whole(json);
    };
    let now = || to_json(target, &world.resource::<AppTypeRegistry>().read());
    // A whole colour or option is one edit.
    if target.reflect_ref().as_struct().is_err() && covers(json, &now()) {
        return as_whole(json);
    }
    let mut all = Vec::new();
    for (below, part) in parts {
        match fields(world, whole, &below, part) {
            Ok(found) => all.extend(found),
            // A type's own serde may have other names for its parts.
            Err(error) => {
                let full = has_serde(world, target)
                    .then(|| overlaid(now(), json))
                    .flatten();
                return full.and_then(|it| as_whole(&it).ok()).ok_or(error);
            }
        }
    }
    Ok(all)
}

/// Whether `given` has every key of `base`, at every depth.
fn covers(given: &Value, base: &Value) -> bool {
    let (Value::Object(given), Value::Object(base)) = (given, base) else {
        return true;
    };
    base.iter()
        .all(|(key, it)| given.get(key).is_some_and(|own| covers(own, it)))
}

/// `base` with what is `given`. None for a key that it lacks, which serde might pass over.
fn overlaid(mut base: Value, given: &Value) -> Option<Value> {
    if covers(given, &base) {
        return Some(given.clone());
    }
    for (key, own) in given.as_object()? {
        let slot = base.get_mut(key)?;
        *slot = overlaid(slot.take(), own)?;
    }
    Some(base)
}

/// The path of each part of `target` that `json` gives, if it means to leave any others as they are.
fn given_parts<'j>(
    target: &dyn PartialReflect,
    path: &str,
    json: &'j Value,
) -> Option<Vec<(String, &'j Value)>> {
    let by_name = |json: &'j Value| {
        let given = json.as_object()?.iter();
        Some(
            given
                .map(|(name, it)| (reflection::field_path(path, target, name), it))
                .collect(),
        )
    };
    let inside = |json: &'j Value| {
        json.is_object()
            .then(|| vec![(reflection::field_path(path, target, "0"), json)])
    };
    match target.reflect_ref() {
        // These are only ever valid as a whole.
        _ if target.represents::<Quat>() || reflection::as_handle(target).is_some() => None,
        ReflectRef::Struct(_) => by_name(json),
        ReflectRef::TupleStruct(it) if it.field_len() == 1 => inside(json),
        ReflectRef::Enum(it)
            if it.variant_name() == "Some" && is_option(target.reflect_type_path()) =>
        {
            inside(json)
        }
        ReflectRef::Enum(it) => {
            let content = json
                .as_object()
                .filter(|it| it.len() == 1)?
                .get(it.variant_name())?;
            match it.variant_type() {
                VariantType::Struct => by_name(content),
                _ => inside(content).filter(|_| it.field_len() == 1),
            }
        }
        _ => None,
    }
}

fn has_serde(world: &World, value: &dyn PartialReflect) -> bool {
    let types = world.resource::<AppTypeRegistry>().read();
    (value.get_represented_type_info()).is_some_and(|it| {
        types
            .get_type_data::<ReflectDeserialize>(it.type_id())
            .is_some()
    })
}

/// A whole component. What `json` leaves out takes the type's default.
pub(super) fn component(
    world: &World,
    kind: &ComponentType,
    json: &Value,
) -> Result<Box<dyn Reflect>, ActionError> {
    let Some(mut value) = kind.default_value(world) else {
        return read(world, Some(kind.value_type_id()), json, kind.short_name());
    };
    if json.is_null() || json.as_object().is_some_and(|it| it.is_empty()) {
        return Ok(value);
    }
    for (path, field) in fields(world, &*value, "", json)? {
        values::set_field(
            &mut *value,
            &path,
            &*field,
            &world.resource::<AppTypeRegistry>().read(),
        )?;
    }
    Ok(value)
}
