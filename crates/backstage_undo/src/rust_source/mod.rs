//! An entity's components as Rust source, to paste into the call that spawns it.

mod engine;
mod layout;
mod values;

use std::{any::TypeId, collections::HashSet};

use backstage_core::{
    capture::Checkpoint,
    entities::{describe, parent},
    ids::{RuntimeId, RuntimeIds},
    ownership::Ownership,
};
use backstage_scene::ComponentType;
use bevy::prelude::*;

use crate::{Edit, History, play_changes::target};
use layout::{Item, comment, tall};
use values::Writer;

/// Bevy takes no longer tuple for a bundle.
const MOST_IN_A_BUNDLE: usize = 15;

impl History {
    /// The components of an entity that the user has set, added or removed, and not undone.
    ///
    /// Edits that a scene holds are forgotten once they can no longer be undone.
    pub fn edited_components(&self, entity: RuntimeId) -> HashSet<TypeId> {
        let mut edited = HashSet::new();
        for edit in self.edits() {
            match (edit, target(edit).filter(|it| it.0 == entity)) {
                (_, None) => {}
                (Edit::Spawn { components, .. }, _) => {
                    edited.extend(components.iter().map(|it| it.0))
                }
                (Edit::Reparent { .. }, _) => {
                    edited.extend([TypeId::of::<ChildOf>(), TypeId::of::<Transform>()]);
                }
                (_, Some((_, component))) => edited.extend(component),
            }
        }
        edited
    }
}

/// A bundle of the entity's edited components, or of all if it has none or `all` is set.
///
/// It expects Bevy's prelude, the components' types and an `asset_server` to be in scope. What has
/// no source is named in a comment. An entity that does not exist gives an empty bundle.
pub fn rust_source(world: &World, entity: Entity, all: bool) -> String {
    let id = world.resource::<RuntimeIds>().get(entity);
    let edited = id.map(|it| world.resource::<History>().edited_components(it));
    let edited = edited.unwrap_or_default();
    let all = all || edited.is_empty();

    let (mut kinds, mut notes) = (Vec::new(), Vec::new());
    for info in world.inspect_entity(entity).into_iter().flatten() {
        let is_edited = info.type_id().is_some_and(|it| edited.contains(&it));
        if !(is_edited || (all && Checkpoint::covers(world, info.id()))) {
            continue;
        }
        match info
            .type_id()
            .and_then(|it| ComponentType::by_id(world, it))
        {
            Some(kind) if kind.is_derived() => {}
            Some(kind) => kinds.push(kind),
            None if (world.resource::<Ownership>().of_name(&info.name())).is_gameplay() => {
                notes.push(format!(
                    "{} is left out: it is not reflected",
                    info.name().shortname()
                ));
            }
            None => {}
        }
    }
    for kind in edited
        .iter()
        .filter_map(|it| ComponentType::by_id(world, *it))
    {
        if kind.type_id() == TypeId::of::<ChildOf>() {
            let place = parent(world, entity).map(|it| format!("under {}", describe(world, it)));
            notes.push(format!(
                "It was moved, and is now {}",
                place.as_deref().unwrap_or("at the top level")
            ));
        } else if !kind.contains(world, entity) && kind.type_id() != TypeId::of::<Transform>() {
            notes.push(format!("{} was removed", kind.short_name()));
        }
    }
    notes.sort();
    kinds.sort_by_key(|it| {
        let [is_name, is_transform] =
            [TypeId::of::<Name>(), TypeId::of::<Transform>()].map(|id| it.type_id() == id);
        (
            !is_name,
            !is_transform,
            !it.full_name().starts_with("bevy_"),
            it.short_name(),
        )
    });

    let mut items: Vec<_> = kinds
        .iter()
        .map(|it| component(world, entity, it))
        .collect();
    items.extend(notes.into_iter().map(Item::Comment));
    let is_code = |it: &&Item| matches!(it, Item::Code(_));
    while items.iter().filter(is_code).count() > MOST_IN_A_BUNDLE {
        let tuples = items.chunks(MOST_IN_A_BUNDLE);
        items = tuples.map(|it| Item::Code(tall("(", it, ")"))).collect();
    }
    format!(
        "{}\n{}",
        comment(&describe(world, entity)),
        tall("(", &items, ")")
    )
}

fn component(world: &World, entity: Entity, kind: &ComponentType) -> Item {
    let name = kind.short_name();
    let Some(value) = kind.get(world, entity) else {
        return Item::Comment(format!("{name} is left out: its value cannot be read"));
    };
    let types = world.resource::<AppTypeRegistry>().read();
    match (Writer {
        world,
        types: &types,
    })
    .write(value.as_partial_reflect())
    {
        Ok(code) if kind.value_type_id() == kind.type_id() => Item::Code(code),
        // Only its adapter knows how the component is made from this.
        Ok(code) => {
            let lines: Vec<_> = code.lines().map(str::trim).collect();
            Item::Comment(format!(
                "{name} is left out: build it as {}",
                lines.join(" ")
            ))
        }
        Err(why) => Item::Comment(format!("{name} is left out: {why}")),
    }
}
