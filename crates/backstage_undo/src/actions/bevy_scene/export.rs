//! Writing the active scene as a `.scn.ron`.

use std::collections::{HashMap, HashSet};

use backstage_core::{action::ActionError, asset_folder::AssetFolder};
use backstage_format::{Record, SceneText};
use backstage_scene::{ComponentType, SceneFileInstance, read_component};
use bevy::{
    ecs::entity::EntityHashMap,
    prelude::*,
    reflect::{TypeRegistry, serde::TypedReflectSerializer},
    scene::DynamicEntity,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Outcome, bevy_scene_path,
    values::{deserialize, is_relationship_target, mapped_by_bevy, redirect, references},
};
use crate::{
    Documents,
    apply::unpack,
    documents::{self, files::write_atomically},
    finish_gesture,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ExportParams {
    /// The `.scn.ron` file to write, relative to the asset folder.
    path: String,
    /// Whether to replace a file that is already there.
    #[serde(default)]
    overwrite: bool,
}

pub(super) fn export(world: &mut World, params: ExportParams) -> Result<Outcome, ActionError> {
    let path = bevy_scene_path(world, &params.path)?;
    let file = world.resource::<AssetFolder>().locate(&path);
    if !params.overwrite && file.symlink_metadata().is_ok() {
        return Err(ActionError::failed(format!(
            "`{path}` already exists; export under another name, or with `overwrite`"
        )));
    }
    finish_gesture(world);
    documents::sync(world);
    let documents = world.resource::<Documents>();
    let (active, mut left_out) = (documents.active(), Vec::new());
    let text = documents[active].text().clone();
    let entities = match Documents::live_root(world, active) {
        Some(root) => {
            let flat = flattened(world, &text, &mut left_out);
            extract(world, root, &text, &flat, &mut left_out)
        }
        None if text.is_empty() => Vec::new(),
        None => {
            return Err(ActionError::failed(
                "the active scene is not in the world; reset it first",
            ));
        }
    };

    let refuse = |why: String| ActionError::failed(format!("cannot export `{path}`: {why}"));
    let scene = DynamicScene {
        resources: Vec::new(),
        entities,
    };
    let written = scene.serialize(&world.resource::<AppTypeRegistry>().read());
    let written = written.map_err(|it| refuse(it.to_string()))? + "\n";
    write_atomically(&file, written.as_bytes()).map_err(|it| refuse(it.to_string()))?;
    // For games without a file watcher. It does nothing to an asset that is not loaded.
    world.resource::<AssetServer>().reload(path.clone());
    let entities = scene.entities.len();
    Ok(Outcome {
        path,
        entities,
        left_out,
    }
    .announce(world, "Exported", "to"))
}

/// The scene as plain records, under the ids that its entities have.
fn flattened(world: &World, text: &SceneText, left_out: &mut Vec<String>) -> SceneText {
    let (mut flat, mut refused) = (text.clone(), HashSet::new());
    // Unpacking an instance may uncover others.
    loop {
        let instances = flat
            .records()
            .filter(|it| it.prefab().is_some() && !refused.contains(it.id()));
        let instances: Vec<_> = instances.map(|it| it.id().to_owned()).collect();
        if instances.is_empty() {
            break;
        }
        for id in instances {
            if let Err(error) = unpack(world, &mut flat, &id) {
                left_out.push(error.to_string());
                refused.insert(id);
            }
        }
    }
    for record in flat.clone().records().filter(|it| it.instance().is_some()) {
        left_out.push(format!(
            "the override `{}` has no entity in the file",
            record.node().unwrap_or(record.id())
        ));
        flat.remove(record.id());
    }
    let resources = text.resources().map(|(name, _)| name).chain(text.world());
    left_out.extend(resources.map(|it| format!("`{it}`: resources are not exported")));
    flat
}

fn extract(
    world: &mut World,
    root: Entity,
    text: &SceneText,
    flat: &SceneText,
    left_out: &mut Vec<String>,
) -> Vec<DynamicEntity> {
    let instance = world
        .get::<SceneFileInstance>(root)
        .cloned()
        .unwrap_or_default();
    // By position, so that exporting the same scene gives the same file.
    let numbers = (0..).filter_map(Entity::from_raw_u32);
    let ids: HashMap<&str, Entity> = flat.records().map(Record::id).zip(numbers).collect();
    let of_live: EntityHashMap<Entity> = (ids
        .iter()
        .filter_map(|(id, number)| Some((instance.entity(id)?, *number))))
    .collect();
    let mut children: HashMap<&str, Vec<Entity>> = HashMap::new();
    for record in flat.records() {
        if let Some(parent) = record.parent() {
            children.entry(parent).or_default().push(ids[record.id()]);
        }
    }

    let types = world.resource::<AppTypeRegistry>().clone();
    let mut entities = Vec::new();
    for record in flat.records() {
        let mut note = |why: String| {
            left_out.push(format!("{}: {why}", record.name().unwrap_or(record.id())));
        };
        let mut components: Vec<Box<dyn PartialReflect>> = Vec::new();
        let live = instance.entity(record.id());
        for (kind, mut value) in authored(world, root, text, record, live, &mut note) {
            let (types, short) = (types.read(), kind.short_name());
            if let Err(why) = check(&kind, &mut *value, &types) {
                note(format!("`{short}` {why}"));
                continue;
            }
            if !redirect(&mut *value, &types, |it| of_live.get(&it).copied()).is_empty() {
                note(format!(
                    "`{short}` refers to an entity that is not in the scene"
                ));
            }
            components.push(value.into_partial_reflect());
        }
        if let Some(parent) = record.parent().and_then(|it| ids.get(it)) {
            components.push(Box::new(ChildOf(*parent)));
        }
        if let Some(children) = children.remove(record.id()) {
            components.push(Box::new(Children::from_collection_risky(children)));
        }
        let entity = ids[record.id()];
        entities.push(DynamicEntity { entity, components });
    }
    entities
}

/// The components that a record gives its entity. As in a save, what the game did to them is left out.
fn authored(
    world: &mut World,
    root: Entity,
    text: &SceneText,
    record: &Record,
    live: Option<Entity>,
    note: &mut impl FnMut(String),
) -> Vec<(ComponentType, Box<dyn Reflect>)> {
    let (mut kinds, mut found) = (Vec::new(), Vec::new());
    let infos = live.and_then(|it| world.inspect_entity(it).ok());
    for info in infos.into_iter().flatten() {
        let kind = info
            .type_id()
            .and_then(|it| ComponentType::by_id(world, it));
        match kind.filter(|it| !it.is_derived()) {
            // Bevy's spawner runs no relationship hooks, so it needs both ends in the file.
            Some(kind) if is_relationship_target(world, info.id()) => {
                found.extend(
                    live.and_then(|it| kind.get(world, it))
                        .map(|value| (kind, value)),
                );
            }
            kind => kinds.extend(kind),
        }
    }
    // The game may have removed some, or the whole entity.
    let named = record.components().map(|(name, _)| name);
    for name in named.chain(record.name().map(|_| Name::type_path())) {
        let full = text.full_type_name(name).unwrap_or(name);
        let short = ShortName(full).to_string();
        match ComponentType::by_name(world, full) {
            Ok(kind) if kinds.contains(&kind) => {}
            Ok(kind) => kinds.push(kind),
            Err(_) if kinds.iter().any(|it| it.short_name() == short) => {}
            Err(problem) => note(problem.to_string()),
        }
    }
    for kind in kinds {
        if kind.is_derived() || found.iter().any(|(other, _)| *other == kind) {
            continue;
        }
        match read_component(world, root, text, record.id(), &kind) {
            Ok(value) => found.extend(value.map(|value| (kind, value))),
            Err(problem) => note(problem.message().to_owned()),
        }
    }
    found
}

/// Fails, with the end of a sentence, for a component that Bevy would not bring back as it is.
fn check(
    kind: &ComponentType,
    value: &mut dyn Reflect,
    types: &TypeRegistry,
) -> Result<(), String> {
    let (registration, component) = (types.get(kind.type_id()))
        .filter(|_| kind.value_type_id() == kind.type_id())
        .and_then(|it| Some((it, it.data::<ReflectComponent>()?)))
        .ok_or("is stored through an adapter, which Bevy's loader does not have")?;
    let serializer = TypedReflectSerializer::new(value.as_partial_reflect(), types);
    let text = ron::to_string(&serializer).map_err(|error| match error.to_string() {
        why if why.contains("StrongHandle") => {
            "holds an asset, which a Bevy scene cannot".to_owned()
        }
        why => format!("cannot be written: {why}"),
    })?;
    deserialize(&text, &ron::Options::default(), registration, types)
        .map_err(|error| format!("could not be read back: {}", error.code))?;
    if matches!(
        backstage_format::names::crate_of(kind.full_name()),
        "backstage_runtime" | "backstage_scene"
    ) {
        return Err(
            "is one of bevy_backstage's, for which Bevy alone would refuse the whole file"
                .to_owned(),
        );
    }
    let mapped = mapped_by_bevy(value, component).len();
    if references(value, types).len() > mapped {
        return Err(
            "would point at the wrong entity; mark its field with `#[entities]`".to_owned(),
        );
    }
    Ok(())
}
