//! Copying whole trees of records from one text into another, as a clipboard does.

use std::collections::{HashMap, HashSet};

use super::{Renamed, rename_through};
use crate::{Record, Reference, SceneText, new_id};

impl SceneText {
    /// The records that no other holds, in file order.
    pub fn tops(&self) -> impl Iterator<Item = &Record> {
        self.records().filter(|it| {
            it.instance().is_none() && self.holder(it).is_none_or(|id| !self.contains(id))
        })
    }

    /// Appends copies of the records `tops` of `from` at the top level, with all that they hold
    /// and the types and assets that they need. Returns the new ids by the old ones.
    ///
    /// A record keeps its id unless this text has that, or it `is_taken`. References among the
    /// copies follow them, and those to other entities stay as they are.
    pub fn append_copies(
        &mut self,
        from: &Self,
        tops: &[&str],
        is_taken: impl Fn(&str) -> bool,
    ) -> Renamed {
        let trees = from.trees(tops);
        let mut ids = Renamed::new();
        for record in trees.iter().filter(|it| !it.is_override()) {
            let fresh = std::iter::repeat_with(new_id).filter(|it| !from.contains(it));
            let mut choices = std::iter::once(record.id().to_owned()).chain(fresh);
            let id =
                choices.find(|it| !self.contains(it) && self.owner(it).is_none() && !is_taken(it));
            ids.extend(id.map(|it| (record.id().to_owned(), it)));
        }
        let tops: HashSet<_> = tops.iter().copied().collect();
        for record in trees {
            let rename = |id: &str| rename_through(from, &ids, id).filter(|new| new != id);
            let mut copy = self.transplant(from, record).with_ids(rename);
            if tops.contains(record.id()) {
                copy.set_parent(None);
            }
            // Only an override that reaches into no instance can have an id that is in use.
            let _ = self.insert(self.len(), copy);
        }
        ids
    }

    /// The ids that this text refers to and lacks, as after a cut.
    pub fn lost_references(&self) -> HashSet<String> {
        let in_resources = self.resources().flat_map(|it| Reference::Entity.ids(it.1));
        let all = self
            .records()
            .flat_map(Record::references)
            .chain(in_resources);
        all.filter(|it| self.owner(it).is_none()).collect()
    }

    /// Empties the references to entities that this text lacks, in the records from `first` on.
    /// Returns the ids of the records that had one.
    pub fn clear_lost_references(&mut self, first: usize) -> Vec<String> {
        let cleared = self.records().skip(first).filter_map(|record| {
            let mut copy = record.clone();
            copy.replace_references(Reference::Entity, |id| {
                self.owner(id).is_none().then(|| "Placeholder".to_owned())
            });
            (copy != *record).then_some(copy)
        });
        let cleared: Vec<_> = cleared.collect();
        let replaced = cleared.into_iter().filter_map(|it| self.replace(it));
        replaced.map(|it| it.id().to_owned()).collect()
    }

    /// The trees of `tops` one after the other, each with its top first, in one pass over the file.
    fn trees<'a>(&'a self, tops: &[&'a str]) -> Vec<&'a Record> {
        let mut held: HashMap<&str, Vec<&str>> = HashMap::new();
        for record in self.records() {
            if let Some(holder) = self.holder(record) {
                held.entry(holder).or_default().push(record.id());
            }
        }
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        let mut waiting: Vec<_> = tops.iter().rev().copied().collect();
        while let Some(id) = waiting.pop() {
            found.extend(self.get(id).filter(|_| seen.insert(id)));
            waiting.extend(held.remove(id).into_iter().flatten().rev());
        }
        found
    }
}
