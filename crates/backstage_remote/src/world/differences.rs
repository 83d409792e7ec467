//! What differs between two copies of the world.

use backstage_protocol::limits;
use backstage_scene::reflection::is_same;
use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
    reflect::TypeRegistry,
};
use serde_json::{Map, Value, json};

use super::copy::{EntityCopy, ValueCopy, WorldCopy};

const MOST_ENTITIES: usize = 200;

/// From a path such as `Transform.translation` to its `old` and `new` value, of which one may be absent.
type Changes = Map<String, Value>;

pub(crate) struct Differences {
    /// Each row lacks its id, which only the main thread can give.
    pub entities: Vec<(Entity, Value)>,
    /// How many more entities differ.
    pub left_out: usize,
    pub resources: Changes,
    pub states: Changes,
}

fn compare_fields(changes: &mut Changes, path: String, old: &Value, new: &Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) => {
            for ((name, old), new) in old.iter().zip(new.values()) {
                compare_fields(changes, format!("{path}.{name}"), old, new);
            }
        }
        _ if old != new => _ = changes.insert(path, json!({ "old": old, "new": new })),
        _ => {}
    }
}

fn compare<'a>(
    old: impl Iterator<Item = (&'a String, &'a ValueCopy)>,
    new: impl Iterator<Item = (&'a String, &'a ValueCopy)>,
    types: &TypeRegistry,
) -> Changes {
    let (mut old, mut changes) = (Vec::from_iter(old), Changes::new());
    for (name, new) in new {
        let Some((_, old)) = old
            .iter()
            .position(|it| it.0 == name)
            .map(|it| old.remove(it))
        else {
            changes.insert(name.clone(), json!({ "new": new.to_json(types) }));
            continue;
        };
        let is_different = match old.value.as_ref().zip(new.value.as_ref()) {
            Some((old, new)) => !is_same(old.as_partial_reflect(), new.as_partial_reflect()),
            None => old.changed != new.changed,
        };
        if is_different {
            let count = changes.len();
            compare_fields(
                &mut changes,
                name.clone(),
                &old.to_json(types),
                &new.to_json(types),
            );
            if changes.len() == count {
                changes.insert(name.clone(), json!({ "written": true }));
            }
        }
    }
    changes.extend(
        old.iter()
            .map(|(name, it)| ((*name).clone(), json!({ "old": it.to_json(types) }))),
    );
    changes
}

fn row(old: Option<&EntityCopy>, new: Option<&EntityCopy>, types: &TypeRegistry) -> Option<Value> {
    let name = |it: &EntityCopy| it.name.as_ref().map(ToString::to_string);
    let (old, new) = match (old, new) {
        (None, Some(new)) => {
            return Some(json!({ "name": name(new), "spawned": new.components(types) }));
        }
        (old, None) => return Some(json!({ "name": name(old?), "despawned": true })),
        (Some(old), Some(new)) => (old, new),
    };
    let [before, after] = [old, new].map(|it| it.values().map(|(kind, it)| (&kind.name, it)));
    let mut changes = compare(before, after, types);
    compare_fields(
        &mut changes,
        "Name".into(),
        &name(old).into(),
        &name(new).into(),
    );
    let parent = |it: &EntityCopy| it.parent.map(Entity::to_bits).into();
    compare_fields(&mut changes, "ChildOf".into(), &parent(old), &parent(new));
    (!changes.is_empty()).then(|| json!({ "name": name(new), "changed": changes }))
}

impl Differences {
    /// Of the wanted entities, those that came or went are listed first.
    pub fn between(old: &WorldCopy, new: &WorldCopy, wanted: &EntityHashSet) -> Self {
        let [before, after] = [old, new]
            .map(|it| EntityHashMap::from_iter(it.entities.iter().map(|it| (it.entity, it))));
        let mut wanted = Vec::from_iter(wanted.iter().copied());
        wanted.sort_by_key(|it| {
            (
                before.contains_key(it) && after.contains_key(it),
                it.index_u32(),
            )
        });
        let mut rows = wanted.into_iter().filter_map(|it| {
            Some((
                it,
                row(
                    before.get(&it).copied(),
                    after.get(&it).copied(),
                    &new.types.read(),
                )?,
            ))
        });
        let (mut entities, mut bytes) = (Vec::new(), 0);
        while entities.len() < MOST_ENTITIES
            && bytes < limits::STATE_BYTES
            && let Some(row) = rows.next()
        {
            bytes += row.1.to_string().len();
            entities.push(row);
        }
        let globals = |old: &[(String, ValueCopy)], now: &[(String, ValueCopy)]| {
            let [old, now] = [old, now].map(|all| all.iter().map(|(name, it)| (name, it)));
            compare(old, now, &new.types.read())
        };
        Self {
            entities,
            left_out: rows.count(),
            resources: globals(&old.globals.resources, &new.globals.resources),
            states: globals(&old.globals.states, &new.globals.states),
        }
    }
}
