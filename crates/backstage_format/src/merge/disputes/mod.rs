//! Conflicts between changes that are not in the same place.

mod instances;
mod sides;

use std::collections::{HashMap, HashSet};

use super::{
    file::{File, Record},
    tree::Tree,
};
use sides::{NewLink, Sides};

/// The records and fields that go between markers as each side has them.
#[derive(Default)]
pub(super) struct Disputes {
    records: HashSet<String>,
    fields: HashMap<String, HashSet<&'static str>>,
    pub messages: Vec<String>,
}

impl Disputes {
    pub fn find(files: &[File; 3]) -> Self {
        let mut disputes = Self::default();
        let [base, ours, theirs] = files;
        let named = [(ours, "ours"), (theirs, "theirs")];
        for [(taker, taker_name), (keeper, keeper_name)] in [named, [named[1], named[0]]] {
            let sides = Sides {
                base,
                taker,
                keeper,
                taker_name,
                keeper_name,
            };
            let links = sides.new_links();
            disputes.find_deletions(&sides, &links);
            disputes.find_in_instances(&sides, &links);
        }
        disputes.find_twins(files);
        // Undoing one move for a side can close another cycle.
        loop {
            disputes.add_needed(base, ours, theirs);
            disputes.add_needed(base, theirs, ours);
            if !(disputes.find_cycles(files, 0) | disputes.find_cycles(files, 1)) {
                return disputes;
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    pub fn has_record(&self, id: &str) -> bool {
        self.records.contains(id)
    }

    pub fn has_fields(&self, id: &str) -> bool {
        self.fields.contains_key(id)
    }

    pub fn has_field(&self, id: &str, field: &str) -> bool {
        self.fields.get(id).is_some_and(|it| it.contains(field))
    }

    /// Whether what a record belongs to is in dispute.
    pub fn has_owner(&self, id: &str) -> bool {
        self.has_field(id, "parent") || self.has_field(id, "instance")
    }

    fn add_field(&mut self, id: &str, field: &'static str) -> bool {
        self.fields.entry(id.to_owned()).or_default().insert(field)
    }

    /// Disputes what two versions of a record belong to, and tells whether that is news.
    fn add_owner(&mut self, a: &Record, b: &Record) -> bool {
        let mut added = false;
        for field in ["parent", "instance"] {
            added |= a.field(field) != b.field(field) && self.add_field(a.id(), field);
        }
        added
    }

    fn find_deletions(&mut self, sides: &Sides, links: &[NewLink]) {
        let Sides {
            base,
            taker,
            keeper,
            taker_name,
            keeper_name,
        } = *sides;
        let deleted = |id: &str| keeper.get(id).filter(|_| base.has(id) && !taker.has(id));
        let mut below: Vec<&Record> = Vec::new();
        for record in keeper.records.iter().filter_map(|it| deleted(it.id())) {
            if sides.has_changed(record) {
                let (who, what) = (record.describe(), sides.changes(record));
                let message =
                    format!("{who}: {taker_name} deleted it, and {keeper_name} changed {what}");
                self.messages.push(message);
                below.push(record);
            }
        }
        for new in links.iter().filter(|it| it.link.field != "id") {
            if let Some(record) = deleted(keeper.holder(&new.link.target)) {
                let (who, how) = (record.describe(), sides.new_use(new));
                self.messages
                    .push(format!("{who}: {taker_name} deleted it, and {how}"));
                below.push(record);
            }
        }
        if below.is_empty() {
            return;
        }

        // Whoever keeps an entity wants all that is below it too.
        let mut children: HashMap<&str, Vec<&Record>> = HashMap::new();
        for record in &keeper.records {
            if let Some(owner) = &record.owner {
                children
                    .entry(keeper.holder(owner))
                    .or_default()
                    .push(record);
            }
        }
        while let Some(record) = below.pop() {
            match taker.get(record.id()) {
                None if self.records.insert(record.id().to_owned()) => {
                    below.extend(children.remove(record.id()).unwrap_or_default());
                }
                Some(other)
                    if base
                        .get(record.id())
                        .is_none_or(|it| it.owner != record.owner) =>
                {
                    self.add_owner(record, other);
                }
                _ => {}
            }
        }
    }

    /// Disputes the deletion of whatever the keeper's side of the other disputes leans on.
    fn add_needed(&mut self, base: &File, taker: &File, keeper: &File) {
        let targets = |record: &Record| record.links().into_iter().map(|it| it.target);
        let mut needed = Vec::new();
        for record in &keeper.records {
            if self.has_record(record.id()) {
                needed.extend(targets(record));
            } else if self.has_owner(record.id()) {
                needed.extend(record.owner.as_deref().map(String::from));
            }
        }
        while let Some(target) = needed.pop() {
            let id = keeper.holder(&target);
            if let Some(record) = keeper.get(id).filter(|_| base.has(id) && !taker.has(id))
                && self.records.insert(id.to_owned())
            {
                needed.extend(targets(record));
            }
        }
    }

    /// Disputes the moves that close a cycle when conflicts are resolved for `side`.
    fn find_cycles(&mut self, files: &[File; 3], side: usize) -> bool {
        let mut found = false;
        for cycle in Tree::merged(files, self, side).cycles() {
            let mut moved = Vec::new();
            for id in cycle {
                if let (Some(ours), Some(theirs)) = (files[1].get(id), files[2].get(id))
                    && ours.owner != theirs.owner
                    && self.add_owner(ours, theirs)
                {
                    moved.push(ours.describe());
                }
            }
            if !moved.is_empty() {
                found = true;
                self.messages.push(format!(
                    "{}: the `parent`s of the two sides together make an entity its own ancestor; take all from one side",
                    moved.join(" and ")
                ));
            }
        }
        found
    }
}
