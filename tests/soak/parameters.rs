//! Parameters for any action, from its schema. Most make sense, and some do not.

use backstage_core::{action::Actions, asset_folder::AssetFolder, entities};
use backstage_scene::ComponentType;
use bevy::{prelude::*, reflect::ReflectRef};
use fastrand::Rng;
use serde_json::{Value, json};

/// None has a slash, so none leads out of the run's folder.
pub const TEXTS: &[&str] = &[
    "0", "1", "-1", "2.5", "40", "1e30", "NaN", "1+", "a", "Coin", "a b", "é", "\"", "#0", "cube",
];
const NUMBERS: &[f64] = &[0.0, 0.001, 0.5, 1.0, 1.0, 2.0, 7.0, 300.0, -1.0, -40.0, 1e9];

/// The file that an action is likely to want, by how its id begins.
const EXTENSIONS: &[(&str, &str)] = &[
    ("animation.", ".anim.ron"),
    ("create.", ".prefab.ron"),
    ("entity.save", ".scene.ron"),
    ("entity.spawn", ".glb"),
    ("layout.", ".layout.ron"),
    ("material.", ".material.ron"),
    ("particles.", ".particle.ron"),
    ("prefab.", ".prefab.ron"),
    ("scene.export", ".scn.ron"),
    ("scene.import", ".scn.ron"),
    ("scene.set_world", ".world.ron"),
    ("scene.", ".scene.ron"),
    ("shader.", ".shader.ron"),
    ("sheet.", ".sheet.ron"),
];

struct Inventor<'a> {
    world: &'a World,
    random: &'a mut Rng,
    action: &'a str,
    schema: &'a Value,
    entities: Vec<Entity>,
}

pub fn invent(world: &World, action: &str, random: &mut Rng) -> Value {
    let schema = world
        .resource::<Actions>()
        .find(action)
        .unwrap()
        .parameters();
    let mut inventor = Inventor {
        world,
        random,
        action,
        schema: schema.as_value(),
        entities: entities::content(world).collect(),
    };
    let mut params = inventor.value("", schema.as_value(), 0);
    // An entity, one of its components, a field of that and a value for it belong together.
    if params.get("component").is_some()
        && action != "entity.add_component"
        && let Some(field) = inventor.field()
    {
        for (name, value) in params.as_object_mut().unwrap() {
            *value = field.get(name).unwrap_or(value).clone();
        }
    }
    params
}

impl Inventor<'_> {
    fn pick<T: Clone>(&mut self, all: &[T]) -> Option<T> {
        self.random.choice(all).cloned()
    }

    fn entity(&mut self) -> Option<Entity> {
        self.random.choice(&self.entities).copied()
    }

    fn field(&mut self) -> Option<Value> {
        let (world, entity) = (self.world, self.entity()?);
        let kinds = world
            .inspect_entity(entity)
            .ok()?
            .filter_map(|it| ComponentType::by_id(world, it.type_id()?));
        let mut kinds: Vec<_> = kinds.filter(|it| !it.is_derived()).collect();
        kinds.sort_by_key(ComponentType::full_name);
        let kind = self.pick(&kinds)?;
        let whole = kind.get(world, entity)?;
        let (mut part, mut path) = (whole.as_partial_reflect(), String::new());
        while let Some(fields) = backstage_scene::reflection::paired_fields(part, part)
            && let Some((name, field, _)) = self.random.choice(fields)
        {
            (part, path) = (field, format!("{path}.{name}"));
        }
        let value = match part.reflect_ref() {
            ReflectRef::Enum(it) => {
                let variants = it.get_represented_enum_info()?.iter();
                let plain = Vec::from_iter(variants.filter_map(|it| it.as_unit_variant().ok()));
                json!(
                    self.pick(&plain)
                        .map(|it| it.name())
                        .filter(|it| *it != "None")
                )
            }
            _ if part.represents::<bool>() => json!(self.random.bool()),
            _ if part.represents::<f32>() => json!(self.pick(NUMBERS)),
            _ if part.represents::<String>() => json!(self.pick(TEXTS)),
            _ => json!(self.pick(&[0, 1, 3, 100])),
        };
        let path = path.trim_start_matches('.');
        Some(
            json!({ "entity": entity.to_bits(), "component": kind.full_name(), "path": path, "value": value }),
        )
    }

    fn file(&mut self) -> Value {
        let wanted = EXTENSIONS.iter().find(|it| self.action.starts_with(it.0));
        let ending = wanted
            .filter(|_| self.random.f32() < 0.9)
            .map_or("", |it| it.1);
        let mut files = self.world.resource::<AssetFolder>().files();
        files.retain(|it| it.ends_with(ending));
        files.sort();
        let found = self.pick(&files).filter(|_| self.random.f32() < 0.7);
        found
            .unwrap_or_else(|| format!("made/{}{ending}", self.random.u8(..6)))
            .into()
    }

    fn value(&mut self, name: &str, schema: &Value, depth: usize) -> Value {
        if let Some(pointer) = schema["$ref"].as_str() {
            if pointer.ends_with("EntityRef") {
                return json!(self.entity().map(Entity::to_bits));
            }
            return self.value(name, self.schema.pointer(&pointer[1..]).unwrap(), depth);
        }
        for (key, is_schema) in [("anyOf", true), ("oneOf", true), ("enum", false)] {
            if let Some(one) = schema[key].as_array().and_then(|it| self.pick(it)) {
                return if is_schema {
                    self.value(name, &one, depth)
                } else {
                    one
                };
            }
        }
        let kind = schema["type"].as_str().or(schema["type"][0].as_str());
        match (kind, name) {
            _ if !schema["const"].is_null() => schema["const"].clone(),
            (Some("null"), _) => Value::Null,
            (Some("boolean"), _) => json!(self.random.bool()),
            (Some("integer"), _) => json!(self.pick(&[0, 1, 1, 2, 3, 30])),
            (Some("string"), "path" | "paths" | "to" | "images" | "clips" | "asset") => self.file(),
            (Some("string"), "component") => {
                let mut all = Vec::from_iter(
                    ComponentType::all(self.world)
                        .iter()
                        .map(ComponentType::full_name),
                );
                all.sort_unstable();
                json!(self.pick(&all))
            }
            (Some("string"), _) => json!(self.pick(TEXTS)),
            (Some("array"), _) if depth < 4 => {
                let length = schema["minItems"]
                    .as_u64()
                    .unwrap_or(self.random.u64(1..=3));
                (0..length)
                    .map(|_| self.value(name, &schema["items"], depth + 1))
                    .collect()
            }
            (Some("object"), _) if depth < 4 => {
                let mut object = json!({});
                for (name, field) in schema["properties"].as_object().into_iter().flatten() {
                    let is_required = schema["required"]
                        .as_array()
                        .is_some_and(|it| it.contains(&json!(name)));
                    if is_required
                        || self.random.bool()
                        || (name == "path" && !schema["properties"]["component"].is_null())
                    {
                        object[name] = self.value(name, field, depth + 1);
                    }
                }
                object
            }
            _ => json!(self.pick(NUMBERS)),
        }
    }
}
