//! One version of a file, and how its records hang together.

use std::{borrow::Cow, collections::HashMap};

use super::syntax::{Entry, Group, parse};
use crate::{Reference, VERSION, ValueKind};

/// The default stands for the missing ancestor of a file that both sides added.
#[derive(Default)]
pub(super) struct File<'a> {
    pub source: &'a str,
    pub before: &'a str,
    pub root: Option<Group<'a>>,
    pub after: &'a str,
    /// Keyed by id. A world file has none.
    pub entities: Option<Group<'a>>,
    pub records: Vec<Record<'a>>,
    index: HashMap<Cow<'a, str>, usize>,
}

pub(super) struct Record<'a> {
    pub entry: Entry<'a>,
    name: Option<Cow<'a, str>>,
    /// What it belongs to: the instance that it changes a part of, or else its parent.
    pub owner: Option<Cow<'a, str>>,
    /// It changes a part of a prefab instance, and makes no entity.
    pub is_override: bool,
    pub is_prefab: bool,
    pub is_removed: bool,
}

impl<'a> File<'a> {
    pub fn read(source: &'a str) -> Option<Self> {
        let value = parse(source, 1)?;
        let root = Group::of(source, &value).filter(is_struct)?;
        let version = root.get("version")?.value.trim_end_matches(".0");
        version.parse().ok().filter(|it: &u32| *it <= VERSION)?;
        let mut file = Self {
            source,
            before: &source[..value.start],
            after: &source[value.end()..],
            ..Self::default()
        };
        if let Some(list) = root.get("entities") {
            let mut list = Group::parse(list.value).filter(|it| it.kind == ValueKind::List)?;
            for (position, entry) in list.entries.iter_mut().enumerate() {
                file.records.push(Record::read(entry)?);
                if file.index.insert(entry.key.clone(), position).is_some() {
                    return None;
                }
            }
            file.entities = Some(list);
        }
        file.root = Some(root);
        Some(file)
    }

    pub fn get(&self, id: &str) -> Option<&Record<'a>> {
        self.index.get(id).map(|&it| &self.records[it])
    }

    pub fn has(&self, id: &str) -> bool {
        self.index.contains_key(id)
    }

    /// The top-level fields.
    pub fn fields(&self) -> impl Iterator<Item = &Entry<'a>> {
        self.root.iter().flat_map(|it| &it.entries)
    }

    /// The record without which there is no entity `id`. For `a1/lamp` that is the instance `a1`:
    /// a record of the lamp's own only overrides it.
    pub fn holder<'i>(&self, id: &'i str) -> &'i str {
        if self.get(id).is_some_and(|it| !it.is_override) {
            return id;
        }
        let is_instance = |outer: &&str| {
            self.get(outer)
                .is_some_and(|it| it.is_prefab && !it.is_override)
        };
        outer_ids(id).find(is_instance).unwrap_or(id)
    }
}

impl<'a> Record<'a> {
    /// Also makes the id the entry's key.
    fn read(entry: &mut Entry<'a>) -> Option<Self> {
        let fields = Group::parse(entry.value).filter(is_struct)?;
        let string = |name| fields.get(name).and_then(Entry::string);
        entry.key = string("id")?;
        Some(Self {
            entry: entry.clone(),
            name: string("name"),
            owner: string("instance").or_else(|| string("parent")),
            is_override: string("instance").is_some() && string("node").is_none(),
            is_prefab: string("prefab").is_some(),
            is_removed: fields.get("removed").is_some_and(|it| it.value == "true"),
        })
    }

    pub fn id(&self) -> &str {
        &self.entry.key
    }

    /// How a message names it.
    pub fn describe(&self) -> String {
        match &self.name {
            Some(name) => format!("entity `{}` ({name})", self.id()),
            None => format!("entity `{}`", self.id()),
        }
    }

    /// The text of a field's value.
    pub fn field(&self, name: &str) -> Option<&'a str> {
        Some(Group::parse(self.entry.value)?.get(name)?.value)
    }

    /// The ids that it names, each with the field or component that does.
    pub fn links(&self) -> Vec<Link> {
        let mut links = Vec::new();
        for field in Group::parse(self.entry.value)
            .into_iter()
            .flat_map(|it| it.entries)
        {
            if matches!(&*field.key, "id" | "parent" | "instance") {
                links.extend(field.string().map(|target| Link {
                    field: field.key.to_string(),
                    target: target.into_owned(),
                }));
            } else {
                links.extend(Link::all_in(&field));
            }
        }
        links
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Link {
    pub field: String,
    pub target: String,
}

impl Link {
    /// The entity references in a field. Those in a map, such as `components`, go by its keys.
    pub fn all_in(field: &Entry) -> Vec<Self> {
        let map = Group::parse(field.value).filter(|it| it.kind == ValueKind::Map);
        let parts = map
            .as_ref()
            .map_or(std::slice::from_ref(field), |it| &it.entries);
        let links = parts.iter().flat_map(|part| {
            let targets = references(Reference::Entity, part.value).into_iter();
            targets.map(|target| Self {
                field: part.key.to_string(),
                target,
            })
        });
        links.collect()
    }
}

/// The ids that a value refers to.
pub(super) fn references(kind: Reference, text: &str) -> Vec<String> {
    let mut found = Vec::new();
    if text.contains(kind.keyword())
        && let Some(value) = parse(text, usize::MAX)
    {
        kind.find(&value, &mut |id, _| found.push(id.into_owned()));
    }
    found
}

/// `a/b` and `a`, for `a/b/c`.
pub(super) fn outer_ids(id: &str) -> impl Iterator<Item = &str> {
    id.rmatch_indices('/').map(|(end, _)| &id[..end])
}

fn is_struct(group: &Group) -> bool {
    group.kind == ValueKind::Parens && group.is_keyed() && group.has_unique_keys()
}
