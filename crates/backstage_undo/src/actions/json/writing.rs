//! From a value to JSON.

use backstage_scene::reflection;
use bevy::{
    prelude::*,
    reflect::{
        TypeRegistry,
        serde::{ReflectSerializerProcessor, TypedReflectSerializer},
    },
};
use serde::Serializer;
use serde_json::Value;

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
