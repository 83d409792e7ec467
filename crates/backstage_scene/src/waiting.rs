//! Roots whose [`SceneFile`] has yet to spawn.

use std::sync::Arc;

use backstage_format::{FormatError, SceneText};
use bevy::{
    asset::{AssetLoadError, LoadState},
    prelude::*,
};

use crate::{
    Problem, RecordLink, SceneDocument, SceneFile, SceneFileInstance, SharedFiles, UnsavedScenes,
    instance::despawn_entities, report::finish, spawn::spawn_scene,
};

/// How deep a [`SceneFile`] in a scene file may nest.
const MAX_SCENE_NESTING: usize = 32;

pub(crate) fn spawn_loaded_scenes(
    world: &mut World,
    roots: &mut QueryState<(Entity, &SceneFile, Option<&SceneFileInstance>)>,
) {
    let waiting: Vec<_> = (roots.iter(world))
        .filter_map(|(root, file, instance)| match instance {
            // An instance with no source was spawned from text, and given its file afterwards.
            Some(instance) if instance.source.is_none_or(|source| source == file.id()) => {
                instance.failed.then(|| (root, file.clone(), true))
            }
            _ => Some((root, file.clone(), false)),
        })
        .collect();
    for (root, file, reported) in waiting {
        match loaded_text(world, root, &file) {
            Ok(Some(text)) if SceneFileInstance::begin_load(world, root) => {
                spawn_scene(world, root, &text);
            }
            Err(problem) if !reported && SceneFileInstance::begin_load(world, root) => {
                despawn_entities(world, root);
                finish(world, root, vec![problem], true);
            }
            _ => {}
        }
    }
}

/// `None` while the file is loading.
fn loaded_text(
    world: &World,
    root: Entity,
    file: &SceneFile,
) -> Result<Option<Arc<SceneText>>, Problem> {
    check_nesting(world, root, file)?;
    let server = world.resource::<AssetServer>();
    let document = world.resource::<Assets<SceneDocument>>().get(file.id());
    let state = server.load_state(file.id());
    if document.map_or(state.is_loading(), |document| !document.can_spawn(server)) {
        return Ok(None);
    }
    if let Some(document) = document {
        world.resource::<SharedFiles>().offer(&document.shared);
    }
    let unsaved = world.get_resource::<UnsavedScenes>().zip(file.0.path());
    if let Some(text) = unsaved.and_then(|(UnsavedScenes(find), path)| find(world, path)) {
        return Ok(Some(Arc::new(text)));
    }
    match (document, state) {
        (Some(document), _) => Ok(Some(document.text.clone())),
        (None, LoadState::Failed(error)) => Err(load_problem(&error)),
        (None, _) => Ok(None),
    }
}

fn load_problem(error: &AssetLoadError) -> Problem {
    match error {
        AssetLoadError::AssetLoaderError(error)
            if let Some(format) = error.error().downcast_ref::<FormatError>() =>
        {
            format.clone().into()
        }
        _ => Problem::new(error.to_string()),
    }
}

/// A record may have a [`SceneFile`] of its own, so a scene could go on spawning itself.
fn check_nesting(world: &World, root: Entity, file: &SceneFile) -> Result<(), Problem> {
    let outer_root = |&inner: &Entity| world.get::<RecordLink>(inner).map(RecordLink::root);
    let name = |file: &SceneFile| {
        file.0
            .path()
            .map_or_else(|| "a scene".to_owned(), ToString::to_string)
    };
    let mut chain = Vec::new();
    for (depth, outer) in std::iter::successors(outer_root(&root), outer_root).enumerate() {
        if depth == MAX_SCENE_NESTING {
            return Err(Problem::new(format!(
                "scenes are nested more than {MAX_SCENE_NESTING} deep"
            )));
        }
        let outer = world.get::<SceneFile>(outer);
        chain.extend(outer.map(name));
        if outer == Some(file) {
            chain.reverse();
            return Err(Problem::new(format!(
                "the scene contains itself: {} -> {}",
                chain.join(" -> "),
                name(file)
            )));
        }
    }
    Ok(())
}
