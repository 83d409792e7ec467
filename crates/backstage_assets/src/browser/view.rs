//! Which files the browser shows, apart from how they are drawn.

use std::{collections::HashMap, sync::Arc};

use backstage_ui::{AssetKinds, icons};

use crate::{
    index::{Entry, Folder, Listing},
    kinds::join,
    parts::Part,
};

/// What the user has asked to see.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Query {
    pub folder: String,
    /// With this, the files of one kind from all folders.
    pub category: Option<usize>,
    /// With this, only the files of one kind.
    pub filter: Option<usize>,
    /// Words that a path must all have. A search covers every folder.
    pub search: String,
}

impl Query {
    pub fn spans_folders(&self) -> bool {
        self.category.is_some() || !self.search.trim().is_empty()
    }
}

/// The parts of the glTFs that are unfolded, by path.
pub(super) type Unfolded = HashMap<String, Arc<[Part]>>;

/// A folder, a file, or a part of a file.
#[derive(Clone, Debug)]
pub(super) struct Item {
    folder: Arc<Folder>,
    index: usize,
    part: Option<(Arc<[Part]>, usize)>,
}

impl Item {
    pub fn entry(&self) -> &Entry {
        &self.folder.entries[self.index]
    }

    pub fn part(&self) -> Option<&Part> {
        self.part.as_ref().map(|(parts, index)| &parts[*index])
    }

    pub fn folder(&self) -> &str {
        &self.folder.path
    }

    pub fn path(&self) -> String {
        let file = join(&self.folder.path, &self.entry().name);
        self.part()
            .map_or(file.clone(), |it| format!("{file}#{}", it.label))
    }

    pub fn name(&self) -> &str {
        self.part().map_or(&self.entry().name, |it| &it.name)
    }

    /// The name of its kind, and its icon.
    pub fn kind(&self, kinds: &AssetKinds) -> (&'static str, &'static str) {
        match (self.part(), self.entry().kind.and_then(|it| kinds.get(it))) {
            (Some(part), _) => (part.kind, part.icon),
            (None, Some(kind)) => (kind.label(), kind.icon()),
            _ if self.entry().is_folder => ("Folder", icons::FOLDER_SIMPLE),
            _ => ("File", icons::FILE),
        }
    }
}

/// The items for a query. It is worked out again only when the query or the folder changes.
pub(super) fn items(listing: &Listing, query: &Query, unfolded: &Unfolded) -> Vec<Item> {
    let words: Vec<_> = query
        .search
        .split_whitespace()
        .map(str::to_lowercase)
        .collect();
    let folders: Vec<_> = match query.spans_folders() {
        true => listing.folders().collect(),
        false => listing.folder(&query.folder).into_iter().collect(),
    };
    let mut items = Vec::new();
    for folder in folders {
        let place = folder.path.to_lowercase();
        let is_shown = |entry: &Entry| {
            let is_wanted = match query.category.or(query.filter) {
                Some(kind) => {
                    entry.kind == Some(kind) || (entry.is_folder && !query.spans_folders())
                }
                None => true,
            };
            is_wanted
                && (words.is_empty() || {
                    let name = entry.name.to_lowercase();
                    words
                        .iter()
                        .all(|word| name.contains(word) || place.contains(word))
                })
        };
        for (index, _) in folder
            .entries
            .iter()
            .enumerate()
            .filter(|(_, it)| is_shown(it))
        {
            let item = Item {
                folder: folder.clone(),
                index,
                part: None,
            };
            let parts = (!unfolded.is_empty())
                .then(|| unfolded.get(&item.path()))
                .flatten();
            items.push(item.clone());
            if let Some(parts) = parts {
                items.extend((0..parts.len()).map(|at| Item {
                    part: Some((parts.clone(), at)),
                    ..item.clone()
                }));
            }
        }
    }
    items
}

/// How many files there are of each kind.
pub(super) fn counts(listing: &Listing, kinds: &AssetKinds) -> Vec<usize> {
    let mut counts = vec![0; kinds.len()];
    for kind in listing
        .folders()
        .flat_map(|it| &it.entries)
        .filter_map(|it| it.kind)
    {
        counts[kind] += 1;
    }
    counts
}

/// A size as people read it, such as `1.5 MB`.
pub(crate) fn size_in_words(bytes: u64) -> String {
    match (bytes.max(1).ilog10() / 3).min(4) {
        0 => format!("{bytes} B"),
        step => format!(
            "{:.1} {}B",
            bytes as f64 / 1000_f64.powi(step as i32),
            ["k", "M", "G", "T"][step as usize - 1]
        ),
    }
}
