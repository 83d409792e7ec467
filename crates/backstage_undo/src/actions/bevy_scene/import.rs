//! Turning the entities of a `.scn.ron` into records of the active scene.

use std::{any::TypeId, fs, sync::Arc};

use backstage_core::{
    action::ActionError,
    asset_folder::AssetFolder,
    ids::{RuntimeId, RuntimeIds},
    selection::Selection,
};
use backstage_format::files::file_name;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Outcome, bevy_scene_path,
    read::{Part, Source, read},
    values::{redirect, references},
};
use crate::{
    Edit, EditError, History, Transaction, Value, apply::Applied, documents, finish_gesture,
};

/// As many as a scene file loads.
const MAX_ANCESTORS: usize = 256;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ImportParams {
    /// The `.scn.ron` file, relative to the asset folder.
    path: String,
}

pub(super) fn import(world: &mut World, params: ImportParams) -> Result<Outcome, ActionError> {
    let path = bevy_scene_path(world, &params.path)?;
    let bytes = fs::read(world.resource::<AssetFolder>().locate(&path))
        .map_err(|error| ActionError::failed(format!("cannot import `{path}`: {error}")))?;
    let mut left_out = Vec::new();
    let mut sources = read(world, &path, &bytes, &mut left_out).map_err(ActionError::failed)?;
    let order = tree_order(&sources, &mut left_out);

    finish_gesture(world);
    documents::sync(world);
    let mut import = Import {
        applied: Applied::default(),
        edits: Vec::new(),
        made: EntityHashMap::new(),
        referring: Vec::new(),
        left_out,
    };
    let mut tops = Vec::new();
    for (index, parent) in order {
        let parent = parent.and_then(|it| import.made.get(&sources[it].id).copied());
        match import.spawn(world, &mut sources[index], parent) {
            Ok(id) => tops.extend(parent.is_none().then_some(id)),
            Err(error) => import
                .left_out
                .push(format!("{}: {error}", sources[index].place)),
        }
    }
    import.add_references(world);

    let Import {
        applied,
        edits,
        made,
        mut left_out,
        ..
    } = import;
    left_out.extend(applied.unstored.iter().cloned());
    let name = file_name(&path);
    History::push(
        world,
        Transaction::new(format!("Import {name}"), edits),
        applied,
    );
    let tops: Vec<_> = tops.iter().filter_map(|it| it.entity(world)).collect();
    Selection::set(world, tops);
    let entities = made.len();
    Ok(Outcome {
        path,
        entities,
        left_out,
    }
    .announce(world, "Imported", "from"))
}

/// One step of the history in the making. It is not one `commit`, since a reference can only be
/// written once its entity exists, and since an edit that is refused must not stop the rest.
struct Import {
    applied: Applied,
    edits: Vec<Edit>,
    /// By their ids in the file.
    made: EntityHashMap<RuntimeId>,
    /// The components that wait for all entities to exist.
    referring: Vec<(RuntimeId, Part)>,
    left_out: Vec<String>,
}

impl Import {
    fn apply(&mut self, world: &mut World, edit: Edit) -> Result<(), EditError> {
        let applied = Applied::default().all(world, std::slice::from_ref(&edit))?;
        self.applied.append(applied);
        self.edits.push(edit);
        Ok(())
    }

    fn spawn(
        &mut self,
        world: &mut World,
        source: &mut Source,
        parent: Option<RuntimeId>,
    ) -> Result<RuntimeId, EditError> {
        // The order in which a scene file loads, which a game's hooks and observers may rely on.
        let first = [TypeId::of::<Name>(), TypeId::of::<Transform>()];
        source.components.sort_by_key(|it| {
            let rank = first.iter().position(|first| *first == it.kind.type_id());
            (
                rank.unwrap_or(first.len()),
                !it.kind.full_name().starts_with("bevy_"),
            )
        });
        let types = world.resource::<AppTypeRegistry>().clone();
        let (mut components, mut places, mut referring) = (Vec::new(), Vec::new(), Vec::new());
        for mut part in source.components.drain(..) {
            if references(&mut *part.value, &types.read()).is_empty() {
                components.push((part.kind.type_id(), Value::from(part.value)));
                places.push(part.place);
            } else {
                referring.push(part);
            }
        }

        let mut spawn = |components| {
            let entity = world.resource_mut::<RuntimeIds>().reserve();
            let edit = Edit::Spawn {
                entity,
                parent,
                components,
            };
            self.apply(world, edit).map(|()| entity)
        };
        let entity = match spawn(components.clone()) {
            Ok(entity) => entity,
            // One at a time, to find those that are refused.
            Err(_) => {
                let entity = spawn(Vec::new())?;
                for (value, place) in components.into_iter().zip(places) {
                    self.insert(world, entity, value, &place);
                }
                entity
            }
        };
        self.made.insert(source.id, entity);
        self.referring
            .extend(referring.into_iter().map(|it| (entity, it)));
        Ok(entity)
    }

    fn insert(
        &mut self,
        world: &mut World,
        entity: RuntimeId,
        (component, value): (TypeId, Value),
        place: &str,
    ) {
        let short = value.reflect_short_type_path().to_owned();
        if let Err(error) = self.apply(
            world,
            Edit::Insert {
                entity,
                component,
                value,
            },
        ) {
            self.left_out.push(format!("{place}: `{short}`: {error}"));
        }
    }

    fn add_references(&mut self, world: &mut World) {
        let types = world.resource::<AppTypeRegistry>().clone();
        for (entity, mut part) in std::mem::take(&mut self.referring) {
            let live = |id| self.made.get(&id)?.entity(world);
            for missing in redirect(&mut *part.value, &types.read(), live) {
                let (place, short, id) = (&part.place, part.kind.short_name(), missing.to_bits());
                self.left_out.push(format!(
                    "{place}: `{short}` refers to the entity {id}, which is not in the file"
                ));
            }
            let component = (part.kind.type_id(), Arc::from(part.value));
            self.insert(world, entity, component, &part.place);
        }
    }
}

/// Each entity's index with that of its parent: parents first, and siblings as `Children` has them.
fn tree_order(sources: &[Source], left_out: &mut Vec<String>) -> Vec<(usize, Option<usize>)> {
    let indices: EntityHashMap<usize> = sources.iter().map(|it| it.id).zip(0..).collect();
    let mut parents = vec![None; sources.len()];
    for (source, parent) in sources.iter().zip(&mut parents) {
        *parent = source.parent.and_then(|it| indices.get(&it).copied());
        if source.parent.is_some() && parent.is_none() {
            let place = &source.place;
            left_out.push(format!(
                "{place}: the parent is not in the file, so this entity is at the top level"
            ));
        }
    }
    let mut children = vec![Vec::new(); sources.len()];
    for (index, source) in sources.iter().enumerate() {
        for &child in source.children.iter().filter_map(|it| indices.get(it)) {
            if *parents[child].get_or_insert(index) == index {
                children[index].push(child);
            }
        }
    }
    // After the listed ones. The walk skips what comes up twice.
    for (child, parent) in parents.iter().enumerate() {
        if let Some(parent) = parent {
            children[*parent].push(child);
        }
    }

    let (mut order, mut seen) = (Vec::new(), vec![false; sources.len()]);
    let tops = (0..sources.len()).filter(|it| parents[*it].is_none());
    for top in tops.chain(0..sources.len()) {
        if !seen[top] && parents[top].is_some() {
            let place = &sources[top].place;
            left_out.push(format!(
                "{place}: the ancestors form a cycle, so this entity is at the top level"
            ));
        }
        let mut waiting = vec![(top, None, 0)];
        while let Some((index, mut parent, mut depth)) = waiting.pop() {
            if std::mem::replace(&mut seen[index], true) {
                continue;
            }
            if depth > MAX_ANCESTORS {
                let place = &sources[index].place;
                left_out.push(format!(
                    "{place}: it has more than {MAX_ANCESTORS} ancestors, so this entity is at the top level"
                ));
                (parent, depth) = (None, 0);
            }
            order.push((index, parent));
            let below = children[index].iter().rev();
            waiting.extend(below.map(|it| (*it, Some(index), depth + 1)));
        }
    }
    order
}
