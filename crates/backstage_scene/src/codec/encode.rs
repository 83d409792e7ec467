//! From a reflected value to its canonical text: one line, the same for equal values.

use backstage_format::{Reference, quote};
use bevy::{
    asset::AssetIndex,
    prelude::*,
    reflect::{Enum, ReflectRef, TypeInfo, TypeRegistry, VariantField, VariantType},
};

use super::{
    NO_ENTITY, defaults,
    handle::{self, HandleType},
    is_hashable, is_vector, scalar, skipped, unhashable,
};
use crate::{engine, runtime_only};

/// Gives ids to the things outside a value that it points at.
pub(crate) trait Namer {
    fn entity(&mut self, entity: Entity) -> Result<String, String>;
    /// Stores an asset that has no path, unless it is stored already.
    fn embed(&mut self, ty: HandleType, handle: UntypedHandle) -> Result<String, String>;
}

/// Why a value cannot be written, and the fields that lead to the culprit, innermost first.
pub(crate) struct Unwritable {
    why: String,
    fields: Vec<String>,
}

impl From<String> for Unwritable {
    fn from(why: String) -> Self {
        Self {
            why,
            fields: Vec::new(),
        }
    }
}

impl Unwritable {
    pub(super) fn into_sentence(self) -> String {
        let Self { why, mut fields } = self;
        fields.reverse();
        match fields.is_empty() {
            true => format!("it cannot be saved: {why}"),
            false => format!("the field `{}` cannot be saved: {why}", fields.join(".")),
        }
    }

    pub(super) fn within(mut self, field: &str) -> Self {
        self.fields.push(field.to_owned());
        self
    }
}

pub(super) type Encoded = Result<String, Unwritable>;

pub(crate) fn encode(
    value: &dyn PartialReflect,
    registry: &TypeRegistry,
    namer: &mut dyn Namer,
) -> Result<String, String> {
    let encoded = Encoder { registry, namer }.value(value);
    encoded.map_err(Unwritable::into_sentence)
}

pub(super) struct Encoder<'a> {
    pub registry: &'a TypeRegistry,
    pub namer: &'a mut dyn Namer,
}

impl Encoder<'_> {
    pub fn value(&mut self, value: &dyn PartialReflect) -> Encoded {
        let info = (value.get_represented_type_info())
            .ok_or_else(|| "a dynamic value has no type to load it as".to_owned())?;
        if let Some(ty) = HandleType::of(info) {
            return Ok(self.handle(value, ty)?);
        }
        if value.represents::<AssetIndex>() {
            return Err("an `AssetId` means nothing in another run; use a `Handle`"
                .to_owned()
                .into());
        }
        let parens = |items: Vec<String>| format!("({})", items.join(", "));
        let brackets = |items: Vec<String>| format!("[{}]", items.join(", "));
        Ok(match value.reflect_ref() {
            ReflectRef::Struct(vector) if is_vector(info) => {
                parens(self.all(vector.iter_fields())?)
            }
            ReflectRef::Struct(fields) => parens(self.fields(fields, info)?),
            ReflectRef::TupleStruct(fields) => {
                let skipped = skipped(self.registry, info);
                let stored = (fields.iter_fields().enumerate()).filter(|&(index, _)| {
                    !skipped.is_some_and(|skipped| skipped.is_field_skipped(index))
                });
                let stored = stored.map(|(index, field)| self.positional(value, index, field));
                parens(stored.collect::<Result<_, _>>()?)
            }
            ReflectRef::Tuple(fields) => parens(self.all(fields.iter_fields())?),
            ReflectRef::Array(items) => parens(self.all(items.iter())?),
            ReflectRef::List(items) => brackets(self.all(items.iter())?),
            // Sorted, since hash order would change the file at every save.
            ReflectRef::Set(items) => brackets(sorted(items.iter().map(|item| self.key(item)))?),
            ReflectRef::Map(map) => {
                let entries = map
                    .iter()
                    .map(|(key, value)| Ok(format!("{}: {}", self.key(key)?, self.value(value)?)));
                format!("{{{}}}", sorted(entries)?.join(", "))
            }
            ReflectRef::Enum(variant) => self.variant(variant)?,
            _ => self.opaque(value, info)?,
        })
    }

    fn all<'v>(
        &mut self,
        items: impl Iterator<Item = &'v dyn PartialReflect>,
    ) -> Result<Vec<String>, Unwritable> {
        items.map(|item| self.value(item)).collect()
    }

    /// A field without a name cannot be left out, so a runtime-only one is written as it loads.
    fn positional(
        &mut self,
        owner: &dyn PartialReflect,
        index: usize,
        field: &dyn PartialReflect,
    ) -> Encoded {
        if !runtime_only::is_marked(owner, index) {
            return self.value(field);
        }
        let initial = runtime_only::initial(owner, index, self.registry)
            .ok_or_else(|| "a runtime-only field without a name needs a default".to_owned())?;
        self.value(initial.as_partial_reflect())
    }

    fn key(&mut self, key: &dyn PartialReflect) -> Encoded {
        if !is_hashable(key) {
            return Err(unhashable(key).into());
        }
        self.value(key)
    }

    fn fields(&mut self, value: &dyn Struct, info: &TypeInfo) -> Result<Vec<String>, Unwritable> {
        let default = defaults::declared(info, self.registry);
        let default = default
            .as_ref()
            .and_then(|default| default.reflect_ref().as_struct().ok());
        let (omits_defaults, skipped) = (
            engine::omits_defaults(info.type_path()),
            skipped(self.registry, info),
        );
        let mut written = Vec::new();
        for (index, field) in value.iter_fields().enumerate() {
            let name = value.name_at(index).unwrap_or_default();
            let default = default.and_then(|default| default.field_at(index));
            let is_default = default.is_some_and(|default| crate::compare::equal(field, default));
            if omits_defaults && is_default
                || skipped.is_some_and(|skipped| skipped.is_field_skipped(index))
                || runtime_only::is_marked(value.as_partial_reflect(), index)
            {
                continue;
            }
            match self.value(field) {
                Ok(text) => written.push(format!("{name}: {text}")),
                // Leaving it out loses nothing.
                Err(_) if is_default => {}
                Err(error) => return Err(error.within(name)),
            }
        }
        Ok(written)
    }

    fn variant(&mut self, value: &dyn Enum) -> Encoded {
        if value.variant_type() == VariantType::Unit {
            return Ok(value.variant_name().to_owned());
        }
        let owner = value.as_partial_reflect();
        let fields = value.iter_fields().enumerate();
        let fields = fields.filter(|(index, field)| {
            field.name().is_none() || !runtime_only::is_marked(owner, *index)
        });
        let fields = fields.map(|(index, field)| match field {
            VariantField::Struct(name, field) => Ok(format!(
                "{name}: {}",
                self.value(field).map_err(|error| error.within(name))?
            )),
            VariantField::Tuple(field) => self.positional(owner, index, field),
        });
        Ok(format!(
            "{}({})",
            value.variant_name(),
            fields.collect::<Result<Vec<_>, _>>()?.join(", ")
        ))
    }

    fn opaque(&mut self, value: &dyn PartialReflect, info: &TypeInfo) -> Result<String, String> {
        let name = info.type_path_table().short_path();
        let unserialisable = || {
            format!(
                "a `{name}` has no text form; it needs `#[reflect(Serialize, Deserialize)]`, or the field `#[reflect(skip_serializing)]`"
            )
        };
        let value = value.try_as_reflect().ok_or_else(unserialisable)?;
        if let Some(text) = scalar::write(value) {
            return text;
        }
        match value.downcast_ref::<Entity>() {
            Some(&entity) if entity == Entity::PLACEHOLDER => return Ok(NO_ENTITY.to_owned()),
            Some(&entity) => return Ok(Reference::Entity.write(&self.namer.entity(entity)?)),
            None => {}
        }
        let serde = (self.registry.get(info.type_id()))
            .filter(|registration| registration.contains::<ReflectDeserialize>())
            .and_then(|registration| registration.data::<ReflectSerialize>())
            .ok_or_else(unserialisable)?;
        ron::to_string(&*serde.get_serializable(value)).map_err(|error| error.to_string())
    }

    fn handle(&mut self, value: &dyn PartialReflect, ty: HandleType) -> Result<String, String> {
        let handle = ty
            .untyped(value)
            .ok_or("the handle is of an unknown kind")?;
        if let Some(path) = handle.path() {
            let path = path.to_string().replace('\\', "/");
            return handle::checked_path(&path).map(|_| quote(&path));
        }
        Ok(match handle {
            _ if handle == ty.default_handle() => handle::DEFAULT.to_owned(),
            UntypedHandle::Uuid { uuid, .. } => format!("{}(\"{uuid}\")", handle::UUID),
            UntypedHandle::Strong(_) => Reference::Asset.write(&self.namer.embed(ty, handle)?),
        })
    }
}

fn sorted(items: impl Iterator<Item = Encoded>) -> Result<Vec<String>, Unwritable> {
    let mut items = items.collect::<Result<Vec<_>, _>>()?;
    items.sort();
    Ok(items)
}
