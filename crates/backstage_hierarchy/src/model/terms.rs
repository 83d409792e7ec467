//! What the user types into the search field, and whether an entity answers to it.

use backstage_runtime::Tags;
use backstage_ui::kinds;
use bevy::{ecs::archetype::Archetype, prelude::*};

/// A piece of text to look for, in lower case.
#[derive(Debug, PartialEq, Eq)]
struct Word {
    text: String,
    /// A tag or a component then has to be all of it.
    is_quoted: bool,
}

impl Word {
    fn is_in(&self, text: &str) -> bool {
        let wanted = self.text.as_bytes();
        if wanted.is_empty() || !text.is_ascii() {
            return text.to_lowercase().contains(&self.text);
        }
        let mut pieces = text.as_bytes().windows(wanted.len());
        pieces.any(|it| it.eq_ignore_ascii_case(wanted))
    }

    fn names(&self, text: &str) -> bool {
        self.is_in(text) && (!self.is_quoted || text.to_lowercase() == self.text)
    }
}

/// The terms of a search, all of which must hold.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Terms {
    names: Vec<Word>,
    tags: Vec<Word>,
    components: Vec<Word>,
    /// The number in each name that could be an entity as logs print it, such as `12v0`.
    indices: Vec<u32>,
}

impl Terms {
    /// Any text is a search. A quote that is not closed yet runs to the end.
    pub fn parse(text: &str) -> Self {
        let (mut terms, text) = (
            Self::default(),
            text.to_lowercase().replace(['“', '”'], "\""),
        );
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let (list, value) = match rest.split_once(':') {
                Some(("tag", value)) => (&mut terms.tags, value.trim_start()),
                Some(("has", value)) => (&mut terms.components, value.trim_start()),
                _ => (&mut terms.names, rest),
            };
            let (split, whole) = match value.strip_prefix('"') {
                Some(quoted) => (quoted.split_once('"'), quoted),
                None => (value.split_once(char::is_whitespace), value),
            };
            let (word, after) = split.unwrap_or((whole, ""));
            list.push(Word {
                text: word.to_owned(),
                is_quoted: value.starts_with('"') && split.is_some(),
            });
            rest = after.trim_start();
        }
        let index = |it: &Word| it.text.split_once('v')?.0.parse::<u32>().ok();
        terms.indices = terms.names.iter().filter_map(index).collect();
        terms
    }

    pub fn reads_labels(&self) -> bool {
        !self.names.is_empty()
    }

    /// Whether any entity with these components could answer.
    pub fn admit(&self, world: &World, archetype: &Archetype) -> bool {
        let has_tags = (world.component_id::<Tags>()).is_some_and(|it| archetype.contains(it));
        let has = |word: &Word| {
            let mut names =
                (archetype.iter_components()).filter_map(|it| world.components().get_name(it));
            names.any(|name| match word.text.contains("::") {
                true => word.names(&name),
                false => word.names(&name.shortname().to_string()),
            })
        };
        (has_tags || self.tags.is_empty()) && self.components.iter().all(has)
    }

    /// For an entity whose archetype is [admitted](Self::admit).
    pub fn hold_for(&self, world: &World, entity: Entity) -> bool {
        let has_tag = |word: &Word| {
            (world.get::<Tags>(entity)).is_some_and(|tags| tags.iter().any(|it| word.names(it)))
        };
        let has_names = || {
            let label = kinds::label(world, entity);
            let id = (self.indices.contains(&entity.index_u32())).then(|| entity.to_string());
            (self.names.iter()).all(|it| it.is_in(&label) || id.as_ref() == Some(&it.text))
        };
        self.tags.iter().all(has_tag) && (self.names.is_empty() || has_names())
    }
}
