//! From records to the list of entities that they bring, prefab instances expanded.

use std::sync::Arc;

use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

use super::{File, Prefab, nodes};
use crate::{Problem, Record, SceneText, chain, local_id};

/// How many entities the prefab instances of one scene may have together.
const MAX_SCENE_ENTITIES: usize = 2_000_000;

/// The prefab that a record comes from, and the instance for which it is read.
pub struct Source<E> {
    /// The file.
    pub file: Arc<File<E>>,
    instance: Arc<str>,
}

impl<E> Clone for Source<E> {
    fn clone(&self) -> Self {
        let (file, instance) = (self.file.clone(), self.instance.clone());
        Self { file, instance }
    }
}

impl<E> Source<E> {
    /// For a file that is used as it is, and not as an instance.
    pub fn whole(file: Arc<File<E>>) -> Self {
        let instance = "".into();
        Self { file, instance }
    }

    /// What an id in the prefab means in this instance.
    pub fn id_in_scene(&self, id: &str) -> String {
        chain(&self.instance, local_id(&self.file.root, id))
    }
}

/// One entity, and the records that have a say in it.
pub struct Part<E> {
    /// Its id and its parent's, unless they are those of `own`.
    pub(super) place: Option<(String, Option<String>)>,
    /// Innermost prefab first. One without a source is an earlier record of this file for the same node.
    pub(super) inherited: Vec<(Option<Source<E>>, Record)>,
    /// Its record in the file that is being expanded.
    pub own: Option<Record>,
    /// What `own` is an instance of.
    pub prefab: Option<Result<Arc<Prefab<E>>, Problem>>,
}

impl<E> Clone for Part<E> {
    fn clone(&self) -> Self {
        Self {
            place: self.place.clone(),
            inherited: self.inherited.clone(),
            own: self.own.clone(),
            prefab: self.prefab.clone(),
        }
    }
}

impl<E> Part<E> {
    /// The entity of a file's own record.
    pub fn own(record: &Record, prefab: Option<Result<Arc<Prefab<E>>, Problem>>) -> Self {
        let root = prefab.iter().flatten().find_map(|it| it.part(""));
        Self {
            place: None,
            inherited: root
                .map(|it| it.within(record.id()).inherited)
                .unwrap_or_default(),
            own: Some(record.clone()),
            prefab,
        }
    }

    /// The one record of a file that is not the scene's.
    pub fn shared(source: Source<E>, record: &Record) -> Self {
        Self {
            place: Some((record.id().to_owned(), None)),
            inherited: vec![(Some(source), record.clone())],
            own: None,
            prefab: None,
        }
    }

    /// Its id, which is a chain if it lies in an instance.
    pub fn id(&self) -> &str {
        match (&self.place, &self.own) {
            (Some((id, _)), _) => id,
            (None, own) => own.as_ref().map_or("", Record::id),
        }
    }

    /// For the node of a model, that is the model.
    pub fn parent(&self) -> Option<&str> {
        match (&self.place, &self.own) {
            (Some((_, parent)), _) => parent.as_deref(),
            (None, own) => own.as_ref().and_then(|it| it.instance().or(it.parent())),
        }
    }

    /// Its records, each of which overrides those before it.
    pub fn layers(&self) -> impl DoubleEndedIterator<Item = (Option<&Source<E>>, &Record)> {
        let inherited = self
            .inherited
            .iter()
            .map(|(source, record)| (source.as_ref(), record));
        inherited.chain(self.own.iter().map(|record| (None, record)))
    }

    /// Its `Name`.
    pub fn name(&self) -> Option<&str> {
        self.layers().rev().find_map(|(_, record)| record.name())
    }

    /// Its name path, if it is the node of a model.
    pub fn node(&self) -> Option<&str> {
        self.layers().next()?.1.node()
    }

    /// Whether an override takes it away.
    pub fn is_removed(&self) -> bool {
        self.layers().any(|(_, record)| record.is_removed())
    }

    /// Whether its own record only changes what something else has made.
    pub fn has_base(&self) -> bool {
        !self.inherited.is_empty() || self.node().is_some()
    }

    /// As it would be without its own record.
    pub fn base(&self) -> Self {
        let mut base = self.clone();
        base.own = (self.own.as_ref())
            .filter(|it| it.node().is_some())
            .map(nodes::bare);
        base.place = Some((self.id().to_owned(), self.parent().map(String::from)));
        base
    }

    /// A problem at this part's last record.
    pub fn problem(&self, message: String) -> Problem {
        let (source, record) = self.layers().next_back().unzip();
        let file = source.flatten().map(|it| it.file.path.as_str());
        let location = record.and_then(Record::location);
        Problem::new(message)
            .at(self.id(), None)
            .in_file(file, location)
    }

    /// A part of a prefab, as it is in the instance with this id.
    pub fn within(&self, instance: &str) -> Self {
        self.moved(|id| chain(instance, id))
    }

    /// A part of the expanded `file`, as that prefab hands it to its instances.
    pub(super) fn shared_by(self, file: &Arc<File<E>>) -> Self {
        let mut part = self.moved(|id| local_id(&file.root, id).to_owned());
        part.inherited.extend(self.own.map(|own| (None, own)));
        for (source, _) in &mut part.inherited {
            source.get_or_insert_with(|| Source::whole(file.clone()));
        }
        // Whatever else is at the top level goes below the root.
        if let Some((id, parent @ None)) = &mut part.place {
            *parent = (!id.is_empty()).then(String::new);
        }
        part
    }

    fn moved(&self, rename: impl Fn(&str) -> String) -> Self {
        let moved = |Source { file, instance }: &Source<E>| {
            let (file, instance) = (file.clone(), rename(instance).into());
            Source { file, instance }
        };
        let inherited = (self.inherited.iter())
            .map(|(source, record)| (source.as_ref().map(moved), record.clone()));
        Self {
            place: Some((rename(self.id()), self.parent().map(&rename))),
            inherited: inherited.collect(),
            own: None,
            prefab: None,
        }
    }
}

/// The entities that `text` brings, siblings in order. `prefab_of` is asked with a record and the
/// path of its prefab.
pub fn expand<E>(
    text: &SceneText,
    mut prefab_of: impl FnMut(&Record, &str) -> Result<Arc<Prefab<E>>, Problem>,
    problems: &mut Vec<Problem>,
) -> Vec<Part<E>> {
    problems.extend(text.mistakes());
    let mut report = |record: &Record, message: String| {
        problems.push(Problem::new(message).at(record.id(), record.location()));
    };
    let (mut size, mut prefabs) = (0, HashMap::default());
    for record in text.records().filter(|it| it.instance().is_none()) {
        if let Some(prefab) = record.prefab().map(|path| prefab_of(record, path)) {
            size += prefab.as_ref().map_or(0, |it| it.parts.len());
            prefabs.insert(record.id(), prefab);
        }
    }
    if size > MAX_SCENE_ENTITIES {
        let why = format!("the scene's prefabs expand to more than {MAX_SCENE_ENTITIES} entities");
        prefabs
            .values_mut()
            .for_each(|it| *it = Err(Problem::new(why.as_str())));
    }

    let (mut parts, mut used) = (Vec::with_capacity(text.len()), HashMap::default());
    let mut overridden = HashSet::default();
    for record in text.records().filter(|it| !it.is_override()) {
        let prefab = prefabs.get(record.id());
        parts.push(Part::own(record, prefab.cloned()));
        let prefab = match prefab {
            None => continue,
            Some(Err(problem)) => {
                report(record, problem.message().to_owned());
                continue;
            }
            Some(Ok(prefab)) => prefab,
        };
        used.insert(&prefab.path, prefab);
        for shared in prefab.parts.iter().filter(|it| !it.id().is_empty()) {
            let mut part = shared.within(record.id());
            match text.get(part.id()) {
                Some(other) if !other.is_override() => {
                    let (id, path) = (other.id(), &prefab.path);
                    report(
                        other,
                        format!(
                            "the id `{id}` is also that of a part of `{path}`; give this entity another"
                        ),
                    );
                    continue;
                }
                own => part.own = own.cloned(),
            }
            overridden.extend(text.get(part.id()).map(Record::id));
            parts.push(part);
        }
    }
    for record in text
        .records()
        .filter(|it| it.is_override() && !overridden.contains(it.id()))
    {
        let id = record.id();
        match text.owner(id).and_then(|it| prefabs.get(it.id())) {
            // That the whole prefab is missing has been said.
            Some(Err(_)) => {}
            Some(Ok(prefab)) => report(
                record,
                format!(
                    "`{}` has no part `{id}` any more; the override is kept, and can be pointed at another",
                    prefab.path
                ),
            ),
            None => report(
                record,
                format!("the override `{id}` belongs to no prefab instance; it is kept"),
            ),
        }
    }
    problems.extend(used.values().flat_map(|it| &it.problems).cloned());
    nodes::join_twins(&mut parts);
    drop_removed(&mut parts);
    parts
}

/// Takes out the parts that an override removes, and all below them. The node of a model stays: it
/// has to be found before it can be removed.
fn drop_removed<E>(parts: &mut Vec<Part<E>>) {
    let removed = parts
        .iter()
        .filter(|it| it.is_removed() && it.node().is_none());
    let mut waiting: Vec<_> = removed.map(Part::id).collect();
    if waiting.is_empty() {
        return;
    }
    let mut children: HashMap<&str, Vec<&str>> = HashMap::default();
    for part in parts.iter() {
        if let Some(parent) = part.parent() {
            children.entry(parent).or_default().push(part.id());
        }
    }
    let mut gone = HashSet::default();
    while let Some(id) = waiting.pop() {
        gone.insert(id.to_owned());
        waiting.extend(children.remove(id).unwrap_or_default());
    }
    drop(children);
    parts.retain(|it| !gone.contains(it.id()));
}
