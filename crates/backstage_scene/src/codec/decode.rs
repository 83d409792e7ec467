//! From text to a reflected value: the entry point, and the types that have a spelling of their own.

use std::{any::TypeId, ops::Range};

use backstage_format::{Reference, Value};
use bevy::{
    asset::{AssetPath, uuid::Uuid},
    prelude::*,
    reflect::{TypeInfo, TypeRegistry},
};

use super::{
    Fault, NO_ENTITY, defaults,
    handle::{self, HandleType},
    scalar,
};
use crate::mistakes::normalise_rotation;

/// Gives meaning to what a value says about things outside itself.
pub(crate) trait Resolver {
    /// The entity of a record. An error is only a warning: the value gets a placeholder.
    fn entity(&mut self, id: &str) -> Result<Entity, String>;
    fn file(&mut self, ty: HandleType, path: AssetPath<'static>) -> Result<UntypedHandle, String>;
    fn embedded(&mut self, ty: HandleType, id: &str) -> Result<UntypedHandle, String>;
}

pub(super) type Decoded = Result<Box<dyn PartialReflect>, Fault>;

pub(crate) struct Decoder<'a> {
    pub(super) registry: &'a TypeRegistry,
    resolver: &'a mut dyn Resolver,
    /// What was wrong without keeping the value from loading.
    pub warnings: Vec<Fault>,
    /// Where a field has a former name, and its name today.
    pub renamed: Vec<(Range<usize>, &'static str)>,
}

impl<'a> Decoder<'a> {
    pub fn new(registry: &'a TypeRegistry, resolver: &'a mut dyn Resolver) -> Self {
        Self {
            registry,
            resolver,
            warnings: Vec::new(),
            renamed: Vec::new(),
        }
    }

    pub fn read(&mut self, text: &str, info: &'static TypeInfo) -> Result<Box<dyn Reflect>, Fault> {
        let value = Value::parse(text).map_err(|error| Fault {
            offset: 0,
            message: error.kind().to_string(),
        })?;
        self.read_value(&value, info)
    }

    pub fn read_value(
        &mut self,
        value: &Value,
        info: &'static TypeInfo,
    ) -> Result<Box<dyn Reflect>, Fault> {
        let mut read = self.decode(value, Some(info), None)?.try_into_reflect().map_err(|_| {
            let name = info.type_path_table().short_path();
            fault(value, format!("a `{name}` cannot be made through reflection; add `#[reflect(Default)]` to it"))
        })?;
        self.warnings.extend(normalise_rotation(&mut *read, value));
        Ok(read)
    }

    /// `inherited` is this value in the default of the one that holds it.
    pub(super) fn decode(
        &mut self,
        value: &Value,
        info: Option<&'static TypeInfo>,
        inherited: Option<&dyn PartialReflect>,
    ) -> Decoded {
        let info =
            info.ok_or_else(|| fault(value, "a dynamic value cannot be stored in a file"))?;
        if let TypeInfo::Opaque(_) = info {
            return self.opaque(value, info);
        }
        match HandleType::of(info) {
            Some(ty) => {
                let handle = handle::reflected(self.handle(value, ty)?);
                Ok(defaults::concrete(Box::new(handle), info, self.registry))
            }
            None => self.structure(value, info, inherited),
        }
    }

    fn opaque(&mut self, value: &Value, info: &'static TypeInfo) -> Decoded {
        if let Some(read) = scalar::read(info.type_id(), value) {
            return read.map_err(|what| expected(value, &what));
        }
        if info.type_id() == TypeId::of::<Entity>() {
            return Ok(Box::new(self.entity(value)?));
        }
        let name = info.type_path_table().short_path();
        let Some(serde) = self
            .registry
            .get_type_data::<ReflectDeserialize>(info.type_id())
        else {
            return Err(fault(
                value,
                format!(
                    "a `{name}` cannot be read; add `#[reflect(Serialize, Deserialize)]` to it"
                ),
            ));
        };
        let invalid = |error: &dyn std::fmt::Display| {
            fault(value, format!("this is not a valid `{name}`: {error}"))
        };
        let mut ron =
            ron::Deserializer::from_str(value.text()).map_err(|error| invalid(&error.code))?;
        let read = serde
            .deserialize(&mut ron)
            .map_err(|error| invalid(&error))?;
        ron.end().map_err(|error| invalid(&error))?;
        Ok(read.into_partial_reflect())
    }

    fn entity(&mut self, value: &Value) -> Result<Entity, Fault> {
        if value.text() == NO_ENTITY {
            return Ok(Entity::PLACEHOLDER);
        }
        let id = Reference::Entity
            .read(value)
            .ok_or_else(|| expected(value, "`Entity(\"id\")`"))?;
        Ok(self.resolver.entity(&id).unwrap_or_else(|why| {
            self.warnings.push(fault(value, why));
            Entity::PLACEHOLDER
        }))
    }

    fn handle(&mut self, value: &Value, ty: HandleType) -> Result<UntypedHandle, Fault> {
        let found =
            if let Some(path) = value.as_path() {
                handle::checked_path(&path).and_then(|path| self.resolver.file(ty, path))
            } else if let Some(id) = Reference::Asset.read(value) {
                self.resolver.embedded(ty, &id)
            } else if value.text() == handle::DEFAULT {
                Ok(ty.default_handle())
            } else if let (handle::UUID, [item]) = (value.name(), value.items()) {
                let uuid = item
                    .value()
                    .as_str()
                    .and_then(|text| Uuid::try_parse(&text).ok());
                Ok(ty.with_uuid(
                    uuid.ok_or_else(|| expected(item.value(), "a UUID in double quotes"))?,
                ))
            } else {
                return Err(expected(
                    value,
                    "an asset path in double quotes, or `Asset(\"id\")`",
                ));
            };
        found.map_err(|why| fault(value, why))
    }
}

pub(super) fn fault(value: &Value, message: impl Into<String>) -> Fault {
    Fault {
        offset: value.offset(),
        message: message.into(),
    }
}

pub(super) fn expected(value: &Value, what: &str) -> Fault {
    fault(value, value.complaint(what))
}
