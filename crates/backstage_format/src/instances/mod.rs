//! Prefab instances as text: the chains of ids that reach into them, and what moves between an
//! instance and its prefab.

mod copies;
mod extract;
mod overrides;
mod transplant;
mod unpack;

use std::collections::{HashMap, HashSet};

pub use overrides::OverrideScope;

use crate::{Record, Reference, SceneText, Value};

/// The entities whose ids have changed, from the old id to the new.
pub type Renamed = HashMap<String, String>;

/// Respells a record of a text, and the override that is about to be worked into it, where that
/// takes a knowledge of their types.
pub type Prepare<'a> = &'a dyn Fn(&SceneText, &mut Record, &mut Record);

/// The id that a prefab's part has in an instance, given its [`local_id`].
pub fn chain(instance: &str, local: &str) -> String {
    match (instance, local) {
        (id, "") | ("", id) => id.to_owned(),
        _ => format!("{instance}/{local}"),
    }
}

/// An id in a prefab, as seen from its root: empty for the root itself. The root's id is no link
/// of a chain, so a part has the same id in an instance of a prefab and in one of its variant.
pub fn local_id<'a>(root: &str, id: &'a str) -> &'a str {
    match id.strip_prefix(root) {
        Some("") => "",
        Some(rest) => rest.strip_prefix('/').unwrap_or(id),
        None => id,
    }
}

impl SceneText {
    /// The record that an instance of this file stands for: the first one at the top level.
    pub fn root(&self) -> Option<&Record> {
        self.records().find(|it| self.holder(it).is_none())
    }

    /// The record that brings the entity with this id: its own, or the prefab instance that its
    /// chain of ids reaches into. Whether the prefab has such a part is not checked.
    pub fn owner(&self, id: &str) -> Option<&Record> {
        self.get(id).filter(|it| !it.is_override()).or_else(|| {
            (id.rmatch_indices('/'))
                .filter_map(|(end, _)| self.get(&id[..end]))
                .find(|it| it.prefab().is_some() && !it.is_override())
        })
    }

    /// The id of the record that this one is below, and is moved, copied and deleted with.
    pub fn holder<'a>(&'a self, record: &'a Record) -> Option<&'a str> {
        let above = record.instance().or(record.parent())?;
        let owner = above.contains('/').then(|| self.owner(above)).flatten();
        Some(owner.map_or(above, Record::id))
    }

    /// A record and all that it [holds](Self::holder), in file order.
    pub fn tree(&self, top: &str) -> Vec<Record> {
        if self.records().all(|it| self.holder(it) != Some(top)) {
            return self.get(top).cloned().into_iter().collect();
        }
        let mut held: HashMap<&str, Vec<&str>> = HashMap::new();
        for record in self.records() {
            if let Some(holder) = self.holder(record) {
                held.entry(holder).or_default().push(record.id());
            }
        }
        let (mut inside, mut waiting) = (HashSet::new(), vec![top]);
        while let Some(id) = waiting.pop() {
            inside.insert(id);
            waiting.extend(held.remove(id).unwrap_or_default());
        }
        let records = self.records().filter(|it| inside.contains(it.id()));
        records.cloned().collect()
    }

    /// The record with this id, or an empty override if the id reaches into an instance.
    pub fn record_or_override(&self, id: &str) -> Option<Record> {
        self.get(id).cloned().or_else(|| {
            let mut record = Record::new(id);
            record.set_instance(Some(self.owner(id)?.id()));
            Some(record)
        })
    }

    /// Replaces the record with the same id, or adds it as the last that its holder has. An
    /// override that changes nothing is taken out instead.
    pub fn put(&mut self, record: Record) {
        if record.is_override() && record.changes_nothing() {
            self.remove(record.id());
        } else if self.contains(record.id()) {
            self.replace(record);
        } else {
            let position = self.position_for(self.holder(&record), None);
            // Neither the id nor the position can be refused.
            let _ = self.insert(position, record);
        }
    }

    fn remove_tree(&mut self, top: &str) {
        for record in self.tree(top).iter().rev() {
            self.remove(record.id());
        }
    }

    /// Has every record and resource follow the entities whose ids have changed.
    fn follow(&mut self, rename: impl Fn(&str) -> Option<String>) {
        for record in self.order.clone().iter() {
            let renamed = record.with_ids(|id| rename(id).filter(|_| id != record.id()));
            if renamed != *record {
                self.replace(renamed);
            }
        }
        let replaced = self.resources().filter_map(|(name, text)| {
            let write = |id: &str| Some(Reference::Entity.write(&rename(id)?));
            let text = Reference::Entity.replace(text, &Value::parse(text).ok()?, write)?;
            Some((name.to_owned(), text))
        });
        for (name, text) in Vec::from_iter(replaced) {
            // It was a value of this map before.
            let _ = self.set_resource(&name, &text);
        }
    }
}

/// The id that `id` has once the records in `moved` have other ids, also if it reaches into one.
fn rename_through(text: &SceneText, moved: &Renamed, id: &str) -> Option<String> {
    let owner = text.owner(id)?.id();
    Some(format!("{}{}", moved.get(owner)?, &id[owner.len()..]))
}

/// The name under which `record` has the component that another file calls `name`.
fn key_for<'r>(mut names: impl Iterator<Item = &'r str> + Clone, name: &str) -> Option<String> {
    let is_short = |it: &str| !it.contains("::");
    let alike = |it: &&str| (is_short(it) || is_short(name)) && shorten(it) == shorten(name);
    let found = names.clone().find(|it| *it == name);
    found.or_else(|| names.find(alike)).map(String::from)
}

fn component_key(record: &Record, name: &str) -> Option<String> {
    let names: Vec<_> = record.components().map(|(name, _)| name).collect();
    key_for(names.into_iter(), name)
}

/// A type's name without modules, also in its generic arguments.
fn shorten(name: &str) -> String {
    let pieces = name.split_inclusive(['<', '>', ',', '(', '[', ' ']);
    pieces.filter_map(|it| it.rsplit("::").next()).collect()
}

/// Gives a component a value that was taken from another, or with none removes it.
fn set_or_remove(record: &mut Record, name: &str, value: Option<&str>) {
    match value {
        // It is made of values that parsed, and nests no deeper than they did.
        Some(value) => drop(record.set_component(name, value)),
        None => drop(record.remove_component(name)),
    }
}

/// Makes `below` mean what it meant with `above` laid over it. Both are of `text`.
fn absorb(text: &SceneText, below: &mut Record, above: &Record, prepare: Prepare) {
    let above = &mut above.clone();
    prepare(text, below, above);
    let inherits = below.prefab().is_some() || below.instance().is_some();
    for name in above.without() {
        if let Some(key) = component_key(below, name) {
            below.remove_component(&key);
        }
        below.set_without(name, inherits);
    }
    for (name, patch) in above.components() {
        let key = component_key(below, name).unwrap_or_else(|| name.to_owned());
        // Both parsed, and together they nest no deeper.
        let _ = below.patch_component(&key, patch);
    }
    if above.name().is_some() {
        below.set_name(above.name());
    }
    if above.is_removed() {
        below.set_removed(true);
    }
}
