//! Prefabs: files whose entities other files use.

pub(crate) mod parts;

use std::{fmt, sync::Arc};

use backstage_format::{SceneText, local_id};
use bevy::{platform::collections::HashMap, prelude::*};

use crate::{Problem, SharedFiles, instance::lock, shared_files::Library};
use parts::{Part, expand};

/// How many prefabs may lie inside one another.
const MAX_PREFAB_NESTING: usize = 32;

/// How many entities one instance may have. Ten prefabs with ten instances of the next in each
/// would otherwise ask for ten thousand million.
const MAX_PREFAB_ENTITIES: usize = 100_000;

/// A prefab with the instances inside it expanded.
pub(crate) struct Prefab {
    pub path: String,
    /// Under their [`local_id`]s.
    pub parts: Vec<Part>,
    index: HashMap<String, usize>,
    /// What is wrong in it or in those that it contains.
    pub problems: Vec<Problem>,
    nesting: usize,
}

impl Prefab {
    pub fn part(&self, local: &str) -> Option<&Part> {
        self.parts.get(*self.index.get(local)?)
    }

    /// The prefab that the file at `path` holds at present.
    pub fn current(world: &World, path: &str) -> Result<Arc<Self>, Problem> {
        Self::in_library(&mut lock(&SharedFiles::of(world).0), world, path)
    }

    pub fn in_library(
        library: &mut Library,
        world: &World,
        path: &str,
    ) -> Result<Arc<Self>, Problem> {
        if let Some(known) = library.prefabs.get(path) {
            return known.clone();
        }
        let found = Self::resolve(library, world, path, &mut Vec::new()).flatten();
        library.prefabs.insert(path.to_owned(), found.clone());
        found
    }

    /// The outer error refuses the prefabs around this one too: `outer`, which are being resolved.
    fn resolve(
        library: &mut Library,
        world: &World,
        path: &str,
        outer: &mut Vec<String>,
    ) -> Result<Result<Arc<Self>, Problem>, Problem> {
        let file = match library.file(world, path) {
            Ok(file) => file,
            Err(problem) => return Ok(Err(problem)),
        };
        let too_deep = || {
            Problem::new(format!(
                "prefabs are nested more than {MAX_PREFAB_NESTING} deep"
            ))
        };
        if let Some(first) = outer.iter().position(|it| *it == file.path) {
            let chain = outer[first..].join(" -> ");
            return Err(Problem::new(format!(
                "a prefab contains itself: {chain} -> {}",
                file.path
            )));
        }
        if let Some(Ok(known)) = library.prefabs.get(&file.path) {
            return Ok(Ok(known.clone()));
        }
        if outer.len() == MAX_PREFAB_NESTING {
            return Err(too_deep());
        }
        if file.text.root().is_none() {
            return Ok(Err(Problem::new(format!(
                "the prefab `{path}` has no entity"
            ))));
        }

        outer.push(file.path.clone());
        let (mut inner, mut size, mut nesting) = (HashMap::new(), file.text.len(), 1);
        for path in file.text.records().filter_map(|it| it.prefab()) {
            if !inner.contains_key(path) {
                inner.insert(path, Self::resolve(library, world, path, outer)?);
            }
            if let Ok(prefab) = &inner[path] {
                size += prefab.parts.len() - 1;
                nesting = nesting.max(prefab.nesting + 1);
            }
        }
        outer.pop();
        if nesting > MAX_PREFAB_NESTING {
            return Err(too_deep());
        }
        if size > MAX_PREFAB_ENTITIES {
            return Err(Problem::new(format!(
                "the prefab `{path}` expands to more than {MAX_PREFAB_ENTITIES} entities"
            )));
        }

        let mut problems = Vec::new();
        let parts = expand(&file.text, |_, path| inner[path].clone(), &mut problems);
        for problem in &mut problems {
            problem.file.get_or_insert_with(|| file.path.clone());
        }
        let parts: Vec<_> = parts.into_iter().map(|it| it.shared_by(&file)).collect();
        let index = parts
            .iter()
            .enumerate()
            .map(|(at, it)| (it.id().to_owned(), at));
        let prefab = Arc::new(Self {
            path: file.path.clone(),
            index: index.collect(),
            parts,
            problems,
            nesting,
        });
        library
            .prefabs
            .insert(file.path.clone(), Ok(prefab.clone()));
        Ok(Ok(prefab))
    }
}

/// Fails if the prefab at `path` cannot be spawned, or cannot be put into the file `into` because
/// it contains that.
pub fn check_prefab(world: &World, path: &str, into: Option<&str>) -> Result<(), Problem> {
    let prefab = Prefab::current(world, path)?;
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
    let owner = text.owner(id)?;
    let prefab = owner.prefab().map(|path| Prefab::current(world, path));
    if owner.id() == id {
        return Some(Part::own(owner, prefab));
    }
    let local = local_id(owner.id(), id);
    let mut part = prefab?.ok()?.part(local)?.within(owner.id());
    part.own = text.get(id).cloned();
    Some(part)
}
