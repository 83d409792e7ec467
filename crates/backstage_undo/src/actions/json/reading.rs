//! From JSON to a whole value.

use std::any::TypeId;

use backstage_core::{
    action::{ActionError, Caller},
    entities::EntityRef,
};
use backstage_scene::reflection;
use bevy::{
    prelude::*,
    reflect::{
        DynamicMap, DynamicSet, Map, Set, TypeInfo, TypeRegistration, TypeRegistry,
        serde::{ReflectDeserializerProcessor, TypedReflectDeserializer},
    },
};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, Error},
};
use serde_json::Value;

use crate::values;

/// From another program, a larger fractional number is taken for a mistake.
pub const MOST_REMOTE_NUMBER: f64 = 1e9;

pub(super) fn read(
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
