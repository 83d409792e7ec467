//! Reads and writes the JSON values of actions, in the shape that Bevy's reflection serialises.
//!
//! It is kinder than Bevy in three ways: an object may leave fields out, a handle is the path of
//! its asset, and an entity is named as in any other parameter.

use std::any::TypeId;

use backstage_core::{
    action::{ActionError, Caller},
    entities::EntityRef,
};
use backstage_format::schema::is_option;
use backstage_scene::{ComponentType, reflection};
use bevy::{
    prelude::*,
    reflect::{
        DynamicMap, DynamicSet, Map, ReflectRef, Set, TypeInfo, TypeRegistration, TypeRegistry,
        VariantType,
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
        types: &TypeRegistry,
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
            let handle = match Value::deserialize(deserializer)? {
                Value::String(path) => {
                    reflection::load_handle(self.0, info, &path).map_err(D::Error::custom)
                }
                constant if constant.get("Uuid").is_some() => {
                    TypedReflectDeserializer::new(registration, types)
                        .deserialize(constant)
                        .map_err(D::Error::custom)
                }
                _ => Err(D::Error::custom(
                    "a handle is the path of its asset, in a string",
                )),
            };
            return handle.map(Ok);
        }
        // Bevy's own reading panics on a key that is a struct, whose stand-in has no hash.
        let collection: Box<dyn PartialReflect> = match info {
            _ if registration.contains::<ReflectDeserialize>() => return Ok(Err(deserializer)),
            TypeInfo::Set(of) => {
                let mut set = DynamicSet::default();
                for item in Vec::<Value>::deserialize(deserializer)? {
                    set.insert_boxed(
                        self.key(types, of.value_ty().id(), &item)
                            .map_err(D::Error::custom)?,
                    );
                }
                set.set_represented_type(Some(info));
                Box::new(set)
            }
            TypeInfo::Map(of) => {
                let mut map = DynamicMap::default();
                for (name, item) in serde_json::Map::deserialize(deserializer)? {
                    // JSON has numbers and truth values in quotes there.
                    let key = self
                        .key(types, of.key_ty().id(), &name.as_str().into())
                        .or_else(|error| {
                            self.key(types, of.key_ty().id(), &name.parse().map_err(|_| error)?)
                        });
                    let item = self.part(types, of.value_ty().id(), &item);
                    map.insert_boxed(
                        key.map_err(D::Error::custom)?,
                        item.map_err(D::Error::custom)?,
                    );
                }
                map.set_represented_type(Some(info));
                Box::new(map)
            }
            _ => return Ok(Err(deserializer)),
        };
        Ok(Ok(collection))
    }
}

impl ByName<'_> {
    fn part(
        &mut self,
        types: &TypeRegistry,
        ty: TypeId,
        json: &Value,
    ) -> Result<Box<dyn PartialReflect>, String> {
        let registration = types
            .get(ty)
            .ok_or("the type of its items is not registered")?;
        let read =
            TypedReflectDeserializer::with_processor(registration, types, self).deserialize(json);
        read.map_err(|it| it.to_string())
    }

    fn key(
        &mut self,
        types: &TypeRegistry,
        ty: TypeId,
        json: &Value,
    ) -> Result<Box<dyn PartialReflect>, String> {
        let key = self.part(types, ty, json)?;
        let key = values::copy(&*key, types).map_or(key, PartialReflect::into_partial_reflect);
        match key.reflect_hash().is_some() && key.reflect_partial_eq(&*key).is_some() {
            true => Ok(key),
            false => Err(format!(
                "`{}` needs `#[reflect(Hash, PartialEq)]` to be a key",
                values::type_name(&*key)
            )),
        }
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
        let handle =
            reflection::as_handle(value).filter(|it| matches!(it, UntypedHandle::Strong(_)));
        match handle.map(|it| it.path().map(ToString::to_string)) {
            Some(Some(path)) => serializer.serialize_str(&path).map(Ok),
            Some(None) => serializer.serialize_none().map(Ok),
            None => Ok(Err(serializer)),
        }
    }
}
