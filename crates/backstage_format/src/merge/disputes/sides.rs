//! What one side changed, for the other side's deletions to be checked against.

use std::collections::{HashMap, HashSet};

use crate::merge::{
    file::{File, Link, Record},
    syntax::{Entry, Group, same_meaning},
};

/// The three versions, seen from one side that may have taken something away from the other.
pub(super) struct Sides<'f> {
    pub base: &'f File<'f>,
    pub taker: &'f File<'f>,
    pub keeper: &'f File<'f>,
    /// "ours" or "theirs".
    pub taker_name: &'static str,
    pub keeper_name: &'static str,
}

/// An id that only the keeper names.
pub(super) struct NewLink<'f> {
    /// The record that names it, unless a resource does.
    pub user: Option<&'f Record<'f>>,
    pub link: Link,
}

impl<'f> Sides<'f> {
    pub fn has_changed(&self, record: &Record) -> bool {
        (self.base.get(record.id())).is_none_or(|old| !record.entry.is_untouched(&old.entry))
    }

    pub fn new_links(&self) -> Vec<NewLink<'f>> {
        let (mut found, others) = (Vec::new(), [self.base, self.taker]);
        for record in self.keeper.records.iter().filter(|it| self.has_changed(it)) {
            let old = others.iter().filter_map(|it| it.get(record.id()));
            let old: HashSet<Link> = old.flat_map(Record::links).collect();
            let new = record.links().into_iter().filter(|it| !old.contains(it));
            found.extend(new.map(|link| NewLink {
                user: Some(record),
                link,
            }));
        }
        let of_file = |file: &File| -> Vec<Link> {
            let fields = file.fields().filter(|it| it.key != "entities");
            fields.flat_map(Link::all_in).collect()
        };
        let old: HashSet<Link> = others.into_iter().flat_map(of_file).collect();
        let new = of_file(self.keeper)
            .into_iter()
            .filter(|it| !old.contains(it));
        found.extend(new.map(|link| NewLink { user: None, link }));
        found
    }

    pub fn new_use(&self, NewLink { user, link }: &NewLink) -> String {
        let user = user.map_or_else(|| "the scene".to_owned(), Record::describe);
        format!(
            "{} needs it for the `{}` of {user}",
            self.keeper_name, link.field
        )
    }

    /// Names what the keeper changed in a record.
    pub fn changes(&self, record: &Record) -> String {
        let records = [self.base.get(record.id()), Some(record)];
        let fields = records.map(|it| {
            let fields = it.and_then(|it| Group::parse(it.entry.value));
            let mut fields = fields.map(|it| it.entries).unwrap_or_default();
            fields.retain(|it| !matches!(&*it.key, "id" | "instance" | "components"));
            fields.extend(entries(it, "components"));
            fields
        });
        let mut names = changed(&fields[0], &fields[1]);
        names.extend(changed(&fields[1], &fields[0]));
        names.sort();
        names.dedup();
        match names.is_empty() {
            true => "it".to_owned(),
            false => format!("`{}`", names.join("`, `")),
        }
    }
}

pub(super) fn entries<'a>(record: Option<&Record<'a>>, field: &str) -> Vec<Entry<'a>> {
    let group = record.and_then(|it| Group::parse(it.field(field)?));
    group.map(|it| it.entries).unwrap_or_default()
}

/// The keys that are new, or have another value.
pub(super) fn changed(old: &[Entry], new: &[Entry]) -> Vec<String> {
    let old: HashMap<&str, &str> = old.iter().map(|it| (&*it.key, it.value)).collect();
    (new.iter())
        .filter(|new| (old.get(&*new.key)).is_none_or(|old| !same_meaning(old, new.value)))
        .map(|it| it.key.to_string())
        .collect()
}
