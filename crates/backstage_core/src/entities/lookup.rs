//! Finds the entity that an action's parameter names.

use backstage_scene::{RecordLink, family::has_name_path};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ancestors, content, is_present};
use crate::{action::ActionError, ids::RuntimeId};

/// An entity, as a parameter of an action.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, PartialEq, Eq)]
#[serde(
    untagged,
    expecting = "an entity: its bits as a number, or its id or name path as a string"
)]
pub enum EntityRef {
    /// `Entity::to_bits()`.
    Bits(u64),
    /// A run-time id, a record's id, or a name path such as `Level/Door`, tried in that order.
    Text(String),
}

impl EntityRef {
    /// The one entity that this names. Stale bits, no match and several matches are errors.
    pub fn find(&self, world: &World) -> Result<Entity, ActionError> {
        match self {
            Self::Bits(bits) => Entity::try_from_bits(*bits)
                .filter(|entity| is_present(world, *entity))
                .ok_or_else(|| ActionError::failed(format!("no entity has the bits {bits}"))),
            Self::Text(text) => find_by_text(world, text),
        }
    }

    /// A way to name an entity that also holds in another process: its record's id, or its name
    /// path. None if neither is its alone.
    pub fn lasting(world: &World, entity: Entity) -> Option<Self> {
        let id = world.get::<RecordLink>(entity).map(|it| it.id().to_owned());
        let line = std::iter::once(entity).chain(ancestors(world, entity));
        let names = line
            .map_while(|it| world.get::<Name>(it))
            .map(ToString::to_string);
        let path = names.reduce(|below, above| format!("{above}/{below}"));
        let from_top = path.as_ref().map(|it| format!("/{it}"));
        let mut ways = [id, path, from_top].into_iter().flatten().map(Self::Text);
        ways.find(|it| it.find(world) == Ok(entity))
    }

    /// The entities that a list names, or the first error.
    pub fn find_all(list: &[Self], world: &World) -> Result<Vec<Entity>, ActionError> {
        list.iter().map(|it| it.find(world)).collect()
    }
}

fn find_by_text(world: &World, text: &str) -> Result<Entity, ActionError> {
    if let Some(entity) = text.parse().ok().and_then(|id: RuntimeId| id.entity(world)) {
        return Ok(entity);
    }
    let has_record_id = |it: &Entity| {
        world
            .get::<RecordLink>(*it)
            .is_some_and(|it| it.id() == text)
    };
    let mut matches: Vec<Entity> = content(world).filter(has_record_id).collect();
    if matches.is_empty() {
        matches.extend(content(world).filter(|it| has_name_path(world, *it, text)));
    }
    match matches[..] {
        [entity] => Ok(entity),
        [] => Err(ActionError::failed(format!(
            "no entity has the id or name path `{text}`"
        ))),
        _ => Err(ActionError::failed(format!(
            "{} entities match `{text}`; put a parent's name in front, as in `Parent/{text}`, or use an id",
            matches.len()
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ids::RuntimeIds;

    #[test]
    fn name_paths_find_one_entity_or_say_why_not() {
        let mut world = World::new();
        world.init_resource::<RuntimeIds>();
        let level = world.spawn(Name::new("Level")).id();
        let inner = world.spawn((Name::new("Door"), ChildOf(level))).id();
        let outer = world.spawn(Name::new("Door")).id();
        let slashed = world.spawn((Name::new("A/B"), ChildOf(level))).id();
        let find = |text: &str| EntityRef::Text(text.into()).find(&world);

        assert_eq!(find("Level/Door").unwrap(), inner);
        assert_eq!(find("/Door").unwrap(), outer);
        assert_eq!(find("Level/A/B").unwrap(), slashed);
        assert!(find("Door").unwrap_err().to_string().contains("2 entities"));
        assert!(find("evel/Door").is_err());
        assert!(find("").is_err());
    }

    #[test]
    fn stale_and_impossible_bits_are_errors() {
        let mut world = World::new();
        let entity = world.spawn_empty().id();
        world.despawn(entity);
        for bits in [entity.to_bits(), 0, u64::MAX] {
            assert!(EntityRef::Bits(bits).find(&world).is_err());
        }
    }
}
