//! Reads and writes the JSON values of actions, in the shape that Bevy's reflection serialises.
//!
//! It is kinder than Bevy in three ways: an object may leave fields out, a handle is the path of
//! its asset, and an entity is named as in any other parameter.

use std::any::TypeId;

use backstage_core::{
    action::{ActionError, Caller},
    entities::EntityRef,
};
use backstage_scene::{ComponentType, reflection};
use bevy::{
    prelude::*,
    reflect::{
        ReflectRef, TypeRegistration, TypeRegistry,
        serde::{
            ReflectDeserializerProcessor, ReflectSerializerProcessor, TypedReflectDeserializer,
            TypedReflectSerializer,
        },
    },
};
use serde::{
    Deserialize, Deserializer, Serializer,
    de::{DeserializeSeed, Error},
};
use serde_json::Value;

use crate::values;

/// From another program, a larger fractional number is taken for a mistake.
pub const MOST_REMOTE_NUMBER: f64 = 1e9;

/// The fields that `json` sets at `path`, each with its own path.
pub(super) fn fields(
    world: &World,
    whole: &dyn Reflect,
    path: &str,
    json: &Value,
) -> Result<Vec<(String, Box<dyn Reflect>)>, ActionError> {
    let target = values::field(whole, path)?;
    // A rotation is only ever valid as a whole.
    let is_rotation = target.represents::<Quat>();
    if let (ReflectRef::Struct(_), Value::Object(given), false) =
        (target.reflect_ref(), json, is_rotation)
    {
        let mut all = Vec::new();
        for (name, json) in given {
            let path = if path.is_empty() {
                name.clone()
            } else {
                format!("{path}.{name}")
            };
            all.extend(fields(world, whole, &path, json)?);
        }
        return Ok(all);
    }
    let place = format!("{} {path}", whole.reflect_short_type_path());
    let type_id = target.get_represented_type_info().map(|it| it.type_id());
    Ok(vec![(
        path.to_owned(),
        read(world, type_id, json, place.trim_end())?,
    )])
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

fn read(
    world: &World,
    type_id: Option<TypeId>,
    json: &Value,
    place: &str,
) -> Result<Box<dyn Reflect>, ActionError> {
    let refuse = |why: &dyn std::fmt::Display| {
        ActionError::failed(format!("bad value for `{place}`: {why}"))
    };
    let types = world.resource::<AppTypeRegistry>().read();
    let registration = type_id
        .and_then(|it| types.get(it))
        .ok_or_else(|| refuse(&"its type is not registered"))?;
    let attempt = |json: &Value| {
        TypedReflectDeserializer::with_processor(registration, &types, &mut ByName(world))
            .deserialize(json)
    };
    // Bevy writes `Score(5)` as 5 or as [5], depending on its type's serde support.
    let wrapped = Value::Array(vec![json.clone()]);
    let unwrapped = json.as_array().filter(|it| it.len() == 1).map(|it| &it[0]);
    let is_newtype = registration
        .type_info()
        .as_tuple_struct()
        .is_ok_and(|it| it.field_len() == 1);
    let value = attempt(json)
        .or_else(|error| {
            is_newtype
                .then(|| attempt(unwrapped.unwrap_or(&wrapped)).ok())
                .flatten()
                .ok_or(error)
        })
        .map_err(|error| refuse(&error))?;
    if !values::is_finite(&*value) {
        return Err(refuse(&"a number is too large"));
    }
    if Caller::of(world) == Caller::Remote && is_absurd(&*value) {
        return Err(refuse(&format!(
            "a number is beyond ±{MOST_REMOTE_NUMBER:e}"
        )));
    }
    values::copy_or_refuse(&*value, &types).map_err(|error| refuse(&error))
}

fn is_absurd(value: &dyn PartialReflect) -> bool {
    let mut is_absurd = false;
    reflection::visit_leaves(value, &mut |leaf| {
        let single = leaf.try_downcast_ref::<f32>().map(|it| f64::from(*it));
        let number = single.or(leaf.try_downcast_ref::<f64>().copied());
        is_absurd |= number.is_some_and(|it| it.abs() > MOST_REMOTE_NUMBER);
    });
    is_absurd
}

struct ByName<'a>(&'a World);

impl ReflectDeserializerProcessor for ByName<'_> {
    fn try_deserialize<'de, D: Deserializer<'de>>(
        &mut self,
        registration: &TypeRegistration,
        _: &TypeRegistry,
        deserializer: D,
    ) -> Result<Result<Box<dyn PartialReflect>, D>, D::Error> {
        let info = registration.type_info();
        if info.is::<Entity>() {
            let entity = EntityRef::deserialize(deserializer)?
                .find(self.0)
                .map_err(D::Error::custom)?;
            return Ok(Ok(Box::new(entity)));
        }
        if reflection::is_handle(info) {
            let path = String::deserialize(deserializer)?;
            return reflection::load_handle(self.0, info, &path)
                .map(Ok)
                .map_err(D::Error::custom);
        }
        Ok(Err(deserializer))
    }
}

/// A value in the shape that `entity.set` takes, or else as `Debug` prints it.
pub fn to_json(value: &dyn PartialReflect, types: &TypeRegistry) -> Value {
    // By way of text, in which an `f32` has only its own digits.
    serde_json::to_string(&TypedReflectSerializer::with_processor(
        value, types, &ByPath,
    ))
    .and_then(|it| serde_json::from_str(&it))
    .unwrap_or_else(|_| format!("{value:?}").into())
}

struct ByPath;

impl ReflectSerializerProcessor for ByPath {
    fn try_serialize<S: Serializer>(
        &self,
        value: &dyn PartialReflect,
        _: &TypeRegistry,
        serializer: S,
    ) -> Result<Result<S::Ok, S>, S::Error> {
        match reflection::as_handle(value).map(|it| it.path().map(ToString::to_string)) {
            Some(Some(path)) => serializer.serialize_str(&path).map(Ok),
            Some(None) => serializer.serialize_none().map(Ok),
            None => Ok(Err(serializer)),
        }
    }
}
