//! Copies of the world's values, which another thread can compare or write as JSON.

use std::{collections::HashMap, sync::Arc};

use backstage_core::ownership::{Owner, Ownership};
use backstage_play::game_states;
use backstage_scene::{ComponentType, ResourceType};
use backstage_undo::to_json;
use bevy::{
    ecs::{archetype::ArchetypeId, change_detection::Tick, component::ComponentId},
    prelude::*,
    reflect::TypeRegistry,
};
use serde_json::{Map, Value, json};

use super::filter::shown_parent;

const MOST_VALUE_BYTES: usize = 16 << 10;

/// A type of component that is worth telling of.
pub(crate) struct Kind {
    pub id: ComponentId,
    pub name: String,
    reflected: Option<ComponentType>,
}

/// A component or a resource.
pub(crate) struct ValueCopy {
    /// None without `Reflect`.
    pub value: Option<Box<dyn Reflect>>,
    pub changed: Option<Tick>,
}

impl ValueCopy {
    pub fn to_json(&self, types: &TypeRegistry) -> Value {
        let Some(value) = &self.value else {
            return "(not reflected)".into();
        };
        let json = to_json(value.as_partial_reflect(), types);
        match json.to_string().len() {
            bytes if bytes > MOST_VALUE_BYTES => format!("({bytes} bytes, left out)").into(),
            _ => json,
        }
    }
}

pub(crate) struct EntityCopy {
    pub entity: Entity,
    pub name: Option<Name>,
    pub parent: Option<Entity>,
    kinds: Arc<[Kind]>,
    values: Vec<ValueCopy>,
}

impl EntityCopy {
    pub fn values(&self) -> impl Iterator<Item = (&Kind, &ValueCopy)> {
        self.kinds.iter().zip(&self.values)
    }

    pub fn components(&self, types: &TypeRegistry) -> Map<String, Value> {
        (self
            .values()
            .map(|(kind, it)| (kind.name.clone(), it.to_json(types))))
        .collect()
    }
}

#[derive(Default)]
pub(crate) struct Copier {
    /// Left out, all but the engine's own bookkeeping.
    wanted: Option<Vec<ComponentType>>,
    known: HashMap<ArchetypeId, Arc<[Kind]>>,
}

impl Copier {
    pub fn of(wanted: Option<Vec<ComponentType>>) -> Self {
        Self {
            wanted,
            ..default()
        }
    }

    pub fn kinds(&mut self, world: &World, entity: Entity) -> Arc<[Kind]> {
        let holder = world.entity(entity);
        let apart = [
            world.component_id::<Name>(),
            world.component_id::<ChildOf>(),
            world.component_id::<Children>(),
        ];
        let kind = |id: &ComponentId| {
            let info = world.components().get_info(*id)?;
            let reflected = info
                .type_id()
                .and_then(|it| ComponentType::by_id(world, it));
            let owner = || world.resource::<Ownership>().of_name(&info.name());
            let is_wanted = match (&self.wanted, &reflected) {
                (Some(wanted), _) => wanted.iter().any(|it| Some(it.type_id()) == info.type_id()),
                (None, Some(it)) if !it.is_derived() => !apart.contains(&Some(*id)),
                (None, _) => owner() == Owner::Game,
            };
            let name = info.name().shortname().to_string();
            is_wanted.then_some(Kind {
                id: *id,
                name,
                reflected,
            })
        };
        let kinds = self
            .known
            .entry(holder.archetype().id())
            .or_insert_with(|| {
                let mut kinds: Vec<_> = holder
                    .archetype()
                    .components()
                    .iter()
                    .filter_map(kind)
                    .collect();
                kinds.sort_by(|a, b| a.name.cmp(&b.name));
                kinds.into()
            });
        kinds.clone()
    }

    pub fn copy(&mut self, world: &World, entity: Entity) -> EntityCopy {
        let (kinds, holder) = (self.kinds(world, entity), world.entity(entity));
        let values = kinds.iter().map(|kind| ValueCopy {
            value: kind.reflected.as_ref().and_then(|it| it.get(world, entity)),
            changed: holder.get_change_ticks_by_id(kind.id).map(|it| it.changed),
        });
        EntityCopy {
            entity,
            name: holder.get().cloned(),
            parent: shown_parent(world, entity),
            values: values.collect(),
            kinds,
        }
    }
}

/// Resources and states, by name.
pub(crate) struct Globals {
    pub resources: Vec<(String, ValueCopy)>,
    pub states: Vec<(String, ValueCopy)>,
}

impl Globals {
    /// With no resources named, it has the game's own.
    pub fn of(world: &World, named: Option<Vec<ResourceType>>) -> Self {
        let reflected = |value| ValueCopy {
            value,
            changed: None,
        };
        let mut resources: Vec<_> = match named {
            Some(named) => (named.iter())
                .filter_map(|it| {
                    Some((it.short_name().to_owned(), reflected(Some(it.get(world)?))))
                })
                .collect(),
            None => {
                let owners = world.resource::<Ownership>();
                let own = world.iter_resources().map(|it| it.0);
                let own = own.filter(|it| owners.of_name(&it.name()) == Owner::Game);
                own.map(|info| {
                    let copy = ValueCopy {
                        value: (info.type_id())
                            .and_then(|it| ResourceType::by_id(world, it)?.get(world)),
                        changed: world
                            .get_resource_change_ticks_by_id(info.id())
                            .map(|it| it.changed),
                    };
                    (info.name().shortname().to_string(), copy)
                })
                .collect()
            }
        };
        resources.sort_by(|a, b| a.0.cmp(&b.0));
        let states = game_states(world).into_iter();
        let states = states.map(|it| (ShortName(&it.name).to_string(), reflected(it.value)));
        Self {
            resources,
            states: states.collect(),
        }
    }

    pub fn to_json(&self, types: &TypeRegistry) -> Value {
        let map = |all: &[(String, ValueCopy)]| -> Map<_, _> {
            all.iter()
                .map(|(name, it)| (name.clone(), it.to_json(types)))
                .collect()
        };
        json!({ "states": map(&self.states), "resources": map(&self.resources) })
    }
}

pub(crate) struct WorldCopy {
    pub entities: Vec<EntityCopy>,
    pub globals: Globals,
    pub types: AppTypeRegistry,
}

impl WorldCopy {
    pub fn of(world: &World, entities: impl IntoIterator<Item = Entity>) -> Self {
        let mut copier = Copier::default();
        Self {
            entities: entities
                .into_iter()
                .map(|it| copier.copy(world, it))
                .collect(),
            globals: Globals::of(world, None),
            types: world.resource::<AppTypeRegistry>().clone(),
        }
    }

    /// Entities are named by their bits, as in the values that refer to them.
    pub fn to_json(&self) -> Value {
        let mut json = self.globals.to_json(&self.types.read());
        let entity = |it: &EntityCopy| {
            json!({
                "entity": it.entity.to_bits(),
                "name": it.name.as_ref().map(Name::as_str),
                "parent": it.parent.map(Entity::to_bits),
                "components": it.components(&self.types.read()),
            })
        };
        json["entities"] = self.entities.iter().map(entity).collect();
        json
    }
}
