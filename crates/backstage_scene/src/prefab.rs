//! Prefabs: files whose entities other files use.

use std::{
    fmt,
    sync::{Arc, Mutex},
};

pub(crate) use backstage_format::expansion::expand;
use backstage_format::{SceneText, expansion, local_id};
use bevy::prelude::*;

use crate::{Problem, SharedFiles, assets::embedded::EmbeddedHandles, instance::lock};

/// A file's embedded assets are shared by all its instances, so that they are drawn in one batch.
pub(crate) type Handles = Mutex<EmbeddedHandles>;
pub(crate) type Prefab = expansion::Prefab<Handles>;
pub(crate) type Part = expansion::Part<Handles>;
pub(crate) type Source = expansion::Source<Handles>;

/// The prefab that the file at `path` holds at present.
pub(crate) fn current(world: &World, path: &str) -> Result<Arc<Prefab>, Problem> {
    lock(&SharedFiles::of(world).0).prefab(world, path)
}

/// Fails if the prefab at `path` cannot be spawned, or cannot be put into the file `into` because
/// it contains that.
pub fn check_prefab(world: &World, path: &str, into: Option<&str>) -> Result<(), Problem> {
    let prefab = current(world, path)?;
    let mut waiting = vec![vec![prefab.path.clone()]];
    let mut seen = bevy::platform::collections::HashSet::new();
    while let Some((into, route)) = into.zip(waiting.pop()) {
        let Some(last) = route.last().filter(|it| seen.insert((*it).clone())) else {
            continue;
        };
        if last == into {
            let chain = route.join(" -> ");
            return Err(Problem::new(format!(
                "a prefab cannot contain itself: {into} -> {chain}"
            )));
        }
        let inner = SharedFiles::text(world, last).map(|it| crate::shared_files::named_by(&it));
        waiting.extend(
            inner
                .into_iter()
                .flatten()
                .map(|it| [&route[..], &[it]].concat()),
        );
    }
    Ok(())
}

/// On an entity whose own record is an instance of a prefab.
#[derive(Component, Clone, Reflect)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug)]
pub struct PrefabInstance {
    path: String,
    /// As it was when the entities were last brought up to date. That is kept here, so that it goes
    /// wherever a copy of the entity goes.
    pub(crate) shown: Result<Arc<Prefab>, Problem>,
}

impl PrefabInstance {
    pub(crate) fn new(path: &str, shown: Result<Arc<Prefab>, Problem>) -> Self {
        let path = SharedFiles::normal_path(path).unwrap_or_else(|_| path.to_owned());
        Self { path, shown }
    }

    /// The asset path of the prefab.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Why the prefab could not be spawned.
    pub fn problem(&self) -> Option<&Problem> {
        self.shown.as_ref().err()
    }

    pub(crate) fn shows(&self, prefab: &Result<Arc<Prefab>, Problem>) -> bool {
        match (&self.shown, prefab) {
            (Ok(shown), Ok(prefab)) => Arc::ptr_eq(shown, prefab),
            (Err(shown), Err(problem)) => shown == problem,
            _ => false,
        }
    }
}

impl fmt::Debug for PrefabInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PrefabInstance").field(&self.path).finish()
    }
}

/// Where the entity with some id comes from, other than from its own record.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Provenance {
    /// Its name, as the files give it.
    pub name: Option<String>,
    /// The id of its parent. For a node, that of its model.
    pub parent: Option<String>,
    /// The innermost prefab that has a record for it.
    pub prefab: Option<String>,
    /// Whether it is the root of an instance, be that nested in another.
    pub is_instance: bool,
    /// Its name path, if it is the node of a model.
    pub node: Option<String>,
}

impl Provenance {
    /// `None` if `text` brings no entity with this id. One that the scene removes counts.
    pub fn of(world: &World, text: &SceneText, id: &str) -> Option<Self> {
        let part = find_part(world, text, id)?;
        Some(Self {
            name: part.name().map(String::from),
            parent: part.parent().map(String::from),
            prefab: part
                .layers()
                .find_map(|(source, _)| Some(source?.file.path.clone())),
            is_instance: part.layers().any(|(_, record)| record.prefab().is_some()),
            node: part.node().map(String::from),
        })
    }
}

/// What [`expand`] gives for one id.
pub(crate) fn find_part(world: &World, text: &SceneText, id: &str) -> Option<Part> {
    let part = find_alone(world, text, id)?;
    let Some(holder) = part.node().and_then(|_| text.owner(part.parent()?)) else {
        return Some(part);
    };
    let prefab = holder.prefab().and_then(|it| current(world, it).ok());
    Some(part.with_twins(text, prefab.as_deref().map(|it| (holder.id(), it))))
}

fn find_alone(world: &World, text: &SceneText, id: &str) -> Option<Part> {
    let owner = text.owner(id)?;
    let prefab = owner.prefab().map(|path| current(world, path));
    if owner.id() == id {
        return Some(Part::own(owner, prefab));
    }
    let local = local_id(owner.id(), id);
    let mut part = prefab?.ok()?.part(local)?.within(owner.id());
    part.own = text.get(id).cloned();
    Some(part)
}
