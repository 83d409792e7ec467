//! A prefab with the prefabs inside it.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use rustc_hash::FxHashMap as HashMap;

use super::{File, Part, expand};
use crate::Problem;
#[cfg(doc)]
use crate::local_id;

static SERIALS: AtomicU64 = AtomicU64::new(1);

type Found<E> = Result<Arc<Prefab<E>>, Problem>;
type ReadFile<'a, E> = dyn FnMut(&str) -> Result<Arc<File<E>>, Problem> + 'a;

/// The prefabs that have been expanded, by path.
pub type Prefabs<E> = HashMap<String, Found<E>>;

/// How many prefabs may lie inside one another.
const MAX_PREFAB_NESTING: usize = 32;

/// How many entities one instance may have. Ten prefabs with ten instances of the next in each
/// would otherwise ask for ten thousand million.
const MAX_PREFAB_ENTITIES: usize = 100_000;

/// A prefab with the instances inside it expanded.
pub struct Prefab<E> {
    /// Its asset path.
    pub path: String,
    /// Under their [`local_id`]s.
    pub parts: Vec<Part<E>>,
    index: HashMap<String, usize>,
    /// What is wrong in it or in those that it contains.
    pub problems: Vec<Problem>,
    /// No two expansions have the same.
    pub serial: u64,
    nesting: usize,
}

impl<E> Prefab<E> {
    /// The part with a [`local_id`].
    pub fn part(&self, local: &str) -> Option<&Part<E>> {
        self.parts.get(*self.index.get(local)?)
    }

    /// The prefab at `path`, which is expanded now unless it is `known`.
    pub fn find(known: &mut Prefabs<E>, read: &mut ReadFile<E>, path: &str) -> Found<E> {
        if let Some(known) = known.get(path) {
            return known.clone();
        }
        let found = Self::resolve(known, read, path, &mut Vec::new()).flatten();
        known.insert(path.to_owned(), found.clone());
        found
    }

    /// The outer error refuses the prefabs around this one too: `outer`, which are being resolved.
    fn resolve(
        known: &mut Prefabs<E>,
        read: &mut ReadFile<E>,
        path: &str,
        outer: &mut Vec<String>,
    ) -> Result<Found<E>, Problem> {
        let file = match read(path) {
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
        if let Some(Ok(known)) = known.get(&file.path) {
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
        let (mut inner, mut size, mut nesting) = (HashMap::default(), file.text.len(), 1);
        for path in file.text.records().filter_map(|it| it.prefab()) {
            if !inner.contains_key(path) {
                inner.insert(path, Self::resolve(known, read, path, outer)?);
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
            *problem = problem.clone().or_in_file(Some(&file.path));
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
            serial: SERIALS.fetch_add(1, Ordering::Relaxed),
            nesting,
        });
        known.insert(file.path.clone(), Ok(prefab.clone()));
        Ok(Ok(prefab))
    }
}
