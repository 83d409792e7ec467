//! Components in the text that Bevy's reflection gives them, and the entities in them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use backstage_core::capture::map_entities;
use bevy::{
    ecs::{
        component::ComponentId,
        entity::{EntityHashMap, EntityIndexSet},
        relationship::RelationshipAccessor,
    },
    prelude::*,
    reflect::{TypeRegistration, TypeRegistry, serde::TypedReflectDeserializer},
};
use ron::error::{Position, Span, SpannedError};

use crate::values;

/// Reads a value as Bevy's scene loader does.
pub(super) fn deserialize(
    text: &str,
    options: &ron::Options,
    registration: &TypeRegistration,
    types: &TypeRegistry,
) -> Result<Box<dyn Reflect>, SpannedError> {
    let refuse = |why: String| {
        let start = Position { line: 1, col: 1 };
        SpannedError {
            code: ron::Error::Message(why),
            span: Span { start, end: start },
        }
    };
    let seed = TypedReflectDeserializer::new(registration, types);
    // Reflection panics on a map whose keys it cannot hash.
    let read = catch_unwind(AssertUnwindSafe(|| options.from_str_seed(text, seed)));
    let value = read.map_err(|_| refuse("Bevy cannot read this type".to_owned()))??;
    values::copy_or_refuse(&*value, types).map_err(|error| refuse(error.to_string()))
}

/// Whether a component is the list that the hooks of a relationship keep, as `Children` is.
pub(super) fn is_relationship_target(world: &World, id: ComponentId) -> bool {
    let info = world.components().get_info(id);
    matches!(
        info.and_then(|it| it.relationship_accessor()),
        Some(RelationshipAccessor::RelationshipTarget { .. })
    )
}

#[derive(Default)]
struct Collector(EntityIndexSet);

impl EntityMapper for Collector {
    fn get_mapped(&mut self, entity: Entity) -> Entity {
        self.set_mapped(entity, entity);
        entity
    }

    fn set_mapped(&mut self, entity: Entity, _: Entity) {
        if entity != Entity::PLACEHOLDER {
            self.0.insert(entity);
        }
    }
}

/// The entities that a value refers to.
pub(super) fn references(value: &mut dyn Reflect, types: &TypeRegistry) -> Vec<Entity> {
    let mut found = Collector::default();
    map_entities(value, types, &mut found);
    found.0.into_iter().collect()
}

/// Those that Bevy's spawner would point at the entities that it spawns.
pub(super) fn mapped_by_bevy(value: &mut dyn Reflect, component: &ReflectComponent) -> Vec<Entity> {
    let mut found = Collector::default();
    component.map_entities(value, &mut found);
    found.0.into_iter().collect()
}

/// Points references at other entities. Returns those that `new` has none for, which now lead nowhere.
pub(super) fn redirect(
    value: &mut dyn Reflect,
    types: &TypeRegistry,
    new: impl Fn(Entity) -> Option<Entity>,
) -> Vec<Entity> {
    let mut old = references(value, types);
    // A reference can be mapped twice in one pass, and the ids of a file overlap those of the
    // world. So they go by way of ids from a generation that no world reaches.
    let unused = (0x7fff_0000_0000_0001_u64..).filter_map(Entity::try_from_bits);
    let mut there: EntityHashMap<Entity> = old.iter().copied().zip(unused).collect();
    let mut back: EntityHashMap<Entity> = (there.iter())
        .map(|(old, between)| (*between, new(*old).unwrap_or(Entity::PLACEHOLDER)))
        .collect();
    map_entities(value, types, &mut there);
    map_entities(value, types, &mut back);
    old.retain(|it| new(*it).is_none());
    old
}
