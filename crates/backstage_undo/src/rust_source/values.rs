//! Writes any reflected value as an expression, going by its shape.

use std::{borrow::Cow, path::PathBuf};

use backstage_core::entities::describe;
use backstage_scene::reflection::as_handle;
use backstage_scene::reflection::is_same;
use bevy::{
    prelude::*,
    reflect::{Enum, ReflectRef, TypeRegistry, VariantType},
};

use super::{
    engine,
    layout::{Item, call, fitted},
};
use crate::values::type_name;

/// An expression, or why there is none.
pub(super) type Source = Result<String, String>;

pub(super) struct Writer<'a> {
    pub world: &'a World,
    pub types: &'a TypeRegistry,
}

/// The name of a value's type, as an expression begins with it.
fn path(value: &dyn PartialReflect) -> String {
    type_name(value).replacen('<', "::<", 1)
}

fn field_name(name: &str) -> String {
    const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else \
        enum extern false final fn for gen if impl in let loop macro match mod move mut override \
        priv pub ref return static struct trait true try type typeof unsafe unsized use virtual \
        where while yield";
    let is_keyword = KEYWORDS.split(' ').any(|it| it == name);
    format!("{}{name}", if is_keyword { "r#" } else { "" })
}

fn items(codes: Vec<String>) -> Vec<Item> {
    codes.into_iter().map(Item::Code).collect()
}

impl Writer<'_> {
    pub fn write(&self, value: &dyn PartialReflect) -> Source {
        if let Some(source) = self.reference(value) {
            return source;
        }
        if let Some(code) = primitive(value).or_else(|| engine::write(value)) {
            return Ok(code);
        }
        match value.reflect_ref() {
            ReflectRef::Struct(it) => self.structure(it),
            ReflectRef::TupleStruct(it) => {
                let fields = self.all(it.iter_fields());
                // Its fields may be private, or some of them ignored.
                let is_bare = fields.is_err() || it.field_len() == 0;
                let is_foreign = value.reflect_type_path().starts_with("bevy_");
                match self.default_of(value) {
                    Some(default)
                        if (is_bare || is_foreign)
                            && is_same(default.as_partial_reflect(), value) =>
                    {
                        Ok(format!("{}::default()", path(value)))
                    }
                    _ => Ok(call(&path(value), fields?)),
                }
            }
            ReflectRef::Tuple(it) => Ok(match &self.all(it.iter_fields())?[..] {
                [only] => format!("({only},)"),
                fields => call("", fields.to_vec()),
            }),
            ReflectRef::Enum(it) => self.variant(it),
            ReflectRef::Array(it) => Ok(fitted("[", &items(self.all(it.iter())?), "]")),
            ReflectRef::List(it) if type_name(value).starts_with("Vec<") => {
                Ok(fitted("vec![", &items(self.all(it.iter())?), "]"))
            }
            ReflectRef::List(it) => Ok(collected(self.all(it.iter())?)),
            ReflectRef::Set(it) => {
                let mut entries = self.all(it.iter())?;
                entries.sort();
                Ok(collected(entries))
            }
            ReflectRef::Map(it) => {
                let entry = |(key, item)| Ok(call("", [self.write(key)?, self.write(item)?]));
                let mut entries = it.iter().map(entry).collect::<Result<Vec<_>, String>>()?;
                entries.sort();
                Ok(collected(entries))
            }
            _ => Err(format!(
                "reflection cannot see inside a `{}`",
                type_name(value)
            )),
        }
    }

    fn all<'v>(
        &self,
        values: impl Iterator<Item = &'v dyn PartialReflect>,
    ) -> Result<Vec<String>, String> {
        values.map(|it| self.write(it)).collect()
    }

    fn default_of(&self, value: &dyn PartialReflect) -> Option<Box<dyn Reflect>> {
        let id = value.get_represented_type_info()?.type_id();
        Some(self.types.get_type_data::<ReflectDefault>(id)?.default())
    }

    /// An entity or a handle, if the value is one.
    fn reference(&self, value: &dyn PartialReflect) -> Option<Source> {
        if let Some(entity) = value.try_downcast_ref::<Entity>() {
            return Some(match *entity == Entity::PLACEHOLDER {
                true => Ok("Entity::PLACEHOLDER".into()),
                false => Err(format!(
                    "it needs the `Entity` of {}",
                    describe(self.world, *entity)
                )),
            });
        }
        let handle = as_handle(value)?;
        let is_default = matches!(
            &handle,
            UntypedHandle::Uuid { uuid, .. } if *uuid == AssetId::<Mesh>::DEFAULT_UUID
        );
        Some(match handle.path() {
            Some(path) => Ok(format!("asset_server.load({:?})", path.to_string())),
            None if is_default => Ok("Handle::default()".into()),
            None => Err("its asset was made in code, and has no path".into()),
        })
    }

    fn structure(&self, value: &dyn Struct) -> Source {
        let name = path(value.as_partial_reflect());
        if value.field_len() == 0 && size_of_val(value) == 0 {
            return Ok(name);
        }
        let default = self.default_of(value.as_partial_reflect());
        let default = default
            .as_deref()
            .and_then(|it| it.reflect_ref().as_struct().ok());
        let mut fields = Vec::new();
        for (index, field) in value.iter_fields().enumerate() {
            let usual = default.and_then(|it| it.field_at(index));
            if usual.is_some_and(|it| is_same(it, field)) {
                continue;
            }
            let name = field_name(value.name_at(index).unwrap_or_default());
            fields.push(match self.write(field) {
                Ok(code) => Item::Code(format!("{name}: {code}")),
                Err(why) if default.is_some() => {
                    Item::Comment(format!("{name} is left out: {why}"))
                }
                Err(why) => return Err(why),
            });
        }
        if default.is_some() {
            if fields.is_empty() {
                return Ok(format!("{name}::default()"));
            }
            // Even after every reflected field, since there may be ignored ones.
            fields.push(Item::Rest);
        } else if fields.is_empty() {
            return Err(format!("reflection cannot see inside a `{name}`"));
        }
        Ok(fitted(&format!("{name} {{"), &fields, "}"))
    }

    fn variant(&self, value: &dyn Enum) -> Source {
        let is_in_prelude = ["core::option::", "core::result::"]
            .iter()
            .any(|it| value.reflect_type_path().starts_with(it));
        let name = match is_in_prelude {
            true => value.variant_name().to_owned(),
            false => format!(
                "{}::{}",
                path(value.as_partial_reflect()),
                value.variant_name()
            ),
        };
        let fields = self.all(value.iter_fields().map(|it| it.value()))?;
        Ok(match value.variant_type() {
            VariantType::Unit => name,
            VariantType::Tuple => call(&name, fields),
            VariantType::Struct => {
                let named = fields.iter().enumerate().map(|(index, code)| {
                    format!(
                        "{}: {code}",
                        field_name(value.name_at(index).unwrap_or_default())
                    )
                });
                fitted(&format!("{name} {{"), &items(named.collect()), "}")
            }
        })
    }
}

/// Any collection, whose type the compiler knows from the field that it goes into.
fn collected(entries: Vec<String>) -> String {
    if entries.is_empty() {
        return "default()".into();
    }
    fitted("[", &items(entries), "]") + ".into_iter().collect()"
}

/// A number's literal, which reads back as exactly the same number.
pub(super) fn float<F: std::fmt::Debug>(number: F) -> String {
    let kind = std::any::type_name::<F>();
    match format!("{number:?}").as_str() {
        "NaN" => format!("{kind}::NAN"),
        "inf" => format!("{kind}::INFINITY"),
        "-inf" => format!("{kind}::NEG_INFINITY"),
        digits => digits.into(),
    }
}

pub(super) fn primitive(value: &dyn PartialReflect) -> Option<String> {
    let value = value.try_as_reflect()?;
    macro_rules! literal {
        ($($type:ty),* => $write:expr) => {
            $(if let Some(it) = value.downcast_ref::<$type>() {
                return Some($write(Clone::clone(it)));
            })*
        };
    }
    literal!(f32, f64 => float);
    literal!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, bool, char, &'static str
        => |it| format!("{it:?}"));
    literal!(String => |it| format!("{it:?}.to_string()"));
    literal!(Cow<'static, str> => |it| format!("{it:?}.into()"));
    let path = value.downcast_ref::<PathBuf>()?.to_str()?;
    Some(format!("{path:?}.into()"))
}
