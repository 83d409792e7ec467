//! Describes reflected types, with the JSON that stands for them.

use std::any::TypeId;

use backstage_core::{
    action::ActionError,
    ownership::{Owner, Ownership},
};
use backstage_protocol::params::Schema;
use backstage_scene::{ComponentType, ResourceType, reflection};
use backstage_ui::widgets::{matches_search, shorten};
use backstage_undo::to_json;
use bevy::{
    prelude::*,
    reflect::{NamedField, TypeInfo, VariantInfo},
};
use serde_json::{Map, Value, json};

use crate::{jobs::Outcome, values::within};

const MOST_TYPES: usize = 24;

fn short(info: &TypeInfo) -> &'static str {
    info.type_path_table().short_path()
}

/// The first paragraph.
fn summary(docs: Option<&str>) -> Option<String> {
    let lines = docs?.lines().map(str::trim).take_while(|it| !it.is_empty());
    Some(shorten(&lines.collect::<Vec<_>>().join(" "), 300))
}

/// The types that have been met, of which those that are made of others get described in turn.
struct Met(Vec<&'static TypeInfo>);

impl Met {
    fn name(&mut self, info: Option<&'static TypeInfo>) -> Option<&'static str> {
        let info = info?;
        if self.0.iter().all(|it| it.type_id() != info.type_id()) {
            self.0.push(info);
        }
        Some(short(info))
    }

    fn fields<'a>(&mut self, fields: impl Iterator<Item = &'a NamedField>) -> Value {
        let field = |it: &NamedField| {
            let value = json!({ "type": self.name(it.type_info()), "docs": summary(it.docs()) });
            (it.name().to_owned(), value)
        };
        fields.map(field).collect::<Map<_, _>>().into()
    }

    fn shape(&mut self, info: &'static TypeInfo) -> Option<Value> {
        Some(match info {
            _ if reflection::is_handle(info) => json!({ "is": "the path of an asset" }),
            _ if info.is::<Entity>() => json!({ "is": "the id or name path of an entity" }),
            // Their JSON is a list, which the default shows.
            _ if info.type_path().starts_with("glam::") => json!({}),
            TypeInfo::Struct(it) => json!({ "fields": self.fields(it.iter()) }),
            TypeInfo::TupleStruct(it) => {
                json!({ "items": Value::from_iter(it.iter().map(|it| self.name(it.type_info()))) })
            }
            TypeInfo::Tuple(it) => {
                json!({ "items": Value::from_iter(it.iter().map(|it| self.name(it.type_info()))) })
            }
            TypeInfo::List(it) => json!({ "list_of": self.name(it.item_info()) }),
            TypeInfo::Array(it) => json!({ "list_of": self.name(it.item_info()) }),
            TypeInfo::Map(it) => {
                json!({ "from": self.name(it.key_info()), "to": self.name(it.value_info()) })
            }
            TypeInfo::Enum(it) if short(info).starts_with("Option<") => {
                let some = it.variant("Some")?.as_tuple_variant().ok()?.field_at(0)?;
                json!({ "null_or": self.name(some.type_info()) })
            }
            TypeInfo::Enum(it) => {
                let variant = |variant: &VariantInfo| match variant {
                    VariantInfo::Unit(it) => json!(it.name()),
                    VariantInfo::Struct(it) => json!({ it.name(): self.fields(it.iter()) }),
                    VariantInfo::Tuple(it) if it.field_len() == 1 => {
                        json!({ it.name(): self.name(it.field_at(0).and_then(|it| it.type_info())) })
                    }
                    VariantInfo::Tuple(it) => {
                        json!({ it.name(): Value::from_iter(it.iter().map(|it| self.name(it.type_info()))) })
                    }
                };
                json!({ "one_of": Value::from_iter(it.iter().map(variant)) })
            }
            TypeInfo::Set(_) | TypeInfo::Opaque(_) => return None,
        })
    }
}

fn list(world: &World, search: &str) -> Value {
    let components = ComponentType::all(world)
        .into_iter()
        .filter(|it| !it.is_derived());
    let components = components.map(|it| ("components", it.short_name(), it.full_name()));
    let resources = ResourceType::all(world).into_iter();
    let resources = resources.map(|it| ("resources", it.short_name(), it.full_name()));
    let mut answer = json!({
        "game": { "components": [], "resources": [] },
        "engine": { "components": [], "resources": [] },
    });
    for (kind, name, full_name) in components
        .chain(resources)
        .filter(|it| matches_search(it.1, search))
    {
        let group = match world.resource::<Ownership>().of_name(full_name) {
            Owner::Game => "game",
            Owner::Editor => continue,
            _ => "engine",
        };
        if let Value::Array(names) = &mut answer[group][kind] {
            names.push(name.into());
        }
    }
    answer
}

fn find(world: &World, name: &str) -> Result<(&'static str, TypeId), ActionError> {
    let any = || {
        let types = world.resource::<AppTypeRegistry>().read();
        let found =
            (types.get_with_type_path(name)).or_else(|| types.get_with_short_type_path(name));
        found.map(|it| ("value", it.type_id()))
    };
    let component = ComponentType::by_name(world, name);
    (component.map(|it| ("component", it.value_type_id()))).or_else(|problem| {
        let resource = ResourceType::by_name(world, name).map(|it| ("resource", it.type_id()));
        resource
            .ok()
            .or_else(any)
            .ok_or_else(|| ActionError::failed(problem))
    })
}

pub(super) fn describe(world: &mut World, params: Schema) -> Outcome {
    let Some(name) = params.name else {
        let search = params.search.unwrap_or_default();
        within("search.length", search.len(), 0..=200)?;
        return Ok(list(world, &search));
    };
    let (kind, id) = find(world, &name)?;
    let info = world.resource::<AppTypeRegistry>().read().get_type_info(id);
    let info = info.ok_or_else(|| ActionError::failed(format!("`{name}` is not registered")))?;
    let (mut met, mut types, mut next) = (Met(vec![info]), Map::new(), 0..);
    while let Some(&info) = next
        .next()
        .and_then(|it| met.0.get(it))
        .filter(|_| types.len() < MOST_TYPES)
    {
        if let Some(mut shape) = met.shape(info).or(types.is_empty().then(|| json!({}))) {
            let default = reflection::invent(world, info).filter(|_| !reflection::is_handle(info));
            shape["default"] = default
                .map(|it| to_json(&*it, &world.resource::<AppTypeRegistry>().read()))
                .into();
            types.insert(short(info).to_owned(), shape);
        }
    }
    let mut answer = types.remove(short(info)).unwrap_or_default();
    (answer["type"], answer["kind"]) = (info.type_path().into(), kind.into());
    (answer["docs"], answer["types"]) = (summary(info.docs()).into(), types.into());
    Ok(answer)
}
