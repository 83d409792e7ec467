//! The values of a list, each in a few words.

use std::time::Duration;

use backstage_core::entities::describe;
use backstage_scene::reflection::as_handle;
use bevy::{prelude::*, reflect::ReflectRef};

use super::{Change, ChangeKind, ChangeList};

/// How many items of a collection are spelt out.
const MOST_ITEMS: usize = 8;

impl ChangeList {
    /// A row's old and new value, each in a line.
    pub fn summary(&self, world: &World, row: &Change) -> [Option<String>; 2] {
        let both = |is_exact| {
            let words = Words {
                list: self,
                world,
                is_exact,
            };
            [&row.old, &row.new].map(|value| match value {
                Some(value) => Some(words.of((**value).as_partial_reflect())),
                None => (row.kind == ChangeKind::Reparented).then(|| "Top level".into()),
            })
        };
        match both(false) {
            [Some(old), Some(new)] if old == new => both(true),
            rounded => rounded,
        }
    }
}

struct Words<'a> {
    list: &'a ChangeList,
    world: &'a World,
    is_exact: bool,
}

impl Words<'_> {
    fn number(&self, value: impl std::fmt::Display) -> String {
        if self.is_exact {
            return value.to_string();
        }
        let text = format!("{value:.3}");
        match text.trim_end_matches('0').trim_end_matches('.') {
            "-0" => "0".into(),
            short => short.into(),
        }
    }

    fn known(&self, value: &dyn PartialReflect) -> Option<String> {
        let value = value.try_as_reflect()?;
        Some(if let Some(number) = value.downcast_ref::<f32>() {
            self.number(number)
        } else if let Some(number) = value.downcast_ref::<f64>() {
            self.number(number)
        } else if let Some(entity) = value.downcast_ref::<Entity>() {
            (self.list.names.get(entity).cloned()).unwrap_or_else(|| describe(self.world, *entity))
        } else if let Some(name) = value.downcast_ref::<Name>() {
            format!("{:?}", name.as_str())
        } else if let Some(time) = value.downcast_ref::<Duration>() {
            format!("{} s", self.number(time.as_secs_f64()))
        } else if let Some(color) = value.downcast_ref::<Color>().filter(|_| !self.is_exact) {
            color.to_srgba().to_hex()
        } else if let Some(rotation) = value.downcast_ref::<Quat>().filter(|it| it.is_normalized())
        {
            let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
            let [x, y, z] = [x, y, z].map(|it| self.number(it.to_degrees()));
            format!("({x}°, {y}°, {z}°)")
        } else {
            let handle = as_handle(value.as_partial_reflect())?;
            (handle.path()).map_or_else(|| "An asset without a file".into(), ToString::to_string)
        })
    }

    fn of(&self, value: &dyn PartialReflect) -> String {
        if let Some(words) = self.known(value) {
            return words;
        }
        let join = |items: &mut dyn Iterator<Item = String>| {
            let mut items: Vec<_> = items.take(MOST_ITEMS + 1).collect();
            if let Some(last) = items.get_mut(MOST_ITEMS) {
                *last = "…".into();
            }
            items.join(", ")
        };
        let all = |items: &mut dyn Iterator<Item = &dyn PartialReflect>| {
            join(&mut items.map(|it| self.of(it)))
        };
        match value.reflect_ref() {
            ReflectRef::Struct(it) if value.reflect_type_path().starts_with("glam::") => {
                format!("({})", all(&mut it.iter_fields()))
            }
            ReflectRef::Struct(it) => {
                join(&mut it.iter_fields().enumerate().map(|(index, field)| {
                    format!(
                        "{}: {}",
                        it.name_at(index).unwrap_or_default(),
                        self.of(field)
                    )
                }))
            }
            ReflectRef::TupleStruct(it) => all(&mut it.iter_fields()),
            ReflectRef::Tuple(it) => format!("({})", all(&mut it.iter_fields())),
            ReflectRef::List(it) => format!("[{}]", all(&mut it.iter())),
            ReflectRef::Array(it) => format!("[{}]", all(&mut it.iter())),
            ReflectRef::Set(it) => format!("{{{}}}", all(&mut it.iter())),
            ReflectRef::Map(it) => {
                let entry = |(key, item)| format!("{}: {}", self.of(key), self.of(item));
                format!("{{{}}}", join(&mut it.iter().map(entry)))
            }
            ReflectRef::Enum(it) if it.field_len() == 0 => it.variant_name().into(),
            ReflectRef::Enum(it) => {
                let fields = all(&mut it.iter_fields().map(|it| it.value()));
                format!("{}({fields})", it.variant_name())
            }
            _ => format!("{value:?}"),
        }
    }
}
