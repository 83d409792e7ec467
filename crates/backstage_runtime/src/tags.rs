//! Free-form labels on entities.

use std::collections::BTreeSet;

use bevy::prelude::*;

/// Labels that a level's author gives an entity, for the game to look for.
///
/// ```
/// # use backstage_runtime::prelude::*;
/// # use bevy::prelude::*;
/// fn count_enemies(tagged: Query<&Tags>) {
///     let enemies = tagged.iter().filter(|tags| tags.contains("enemy")).count();
/// #   let _ = enemies;
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Tags(Vec<String>);

impl Tags {
    /// Whether it has this tag.
    pub fn contains(&self, tag: &str) -> bool {
        self.0.iter().any(|it| it == tag)
    }

    /// Its tags.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Adds a tag, and tells whether it is new.
    pub fn insert(&mut self, tag: impl Into<String>) -> bool {
        let tag = tag.into();
        let is_new = !self.contains(&tag);
        self.0.extend(is_new.then_some(tag));
        is_new
    }

    /// Takes a tag away, and tells whether it was there.
    pub fn remove(&mut self, tag: &str) -> bool {
        let was_there = self.contains(tag);
        self.0.retain(|it| it != tag);
        was_there
    }
}

impl<T: Into<String>> FromIterator<T> for Tags {
    fn from_iter<I: IntoIterator<Item = T>>(tags: I) -> Self {
        let distinct: BTreeSet<_> = tags.into_iter().map(Into::into).collect();
        Self(distinct.into_iter().collect())
    }
}

/// Lets scene files hold [`Tags`]. Adding it more than once does no harm.
#[derive(Default)]
pub(crate) struct TagsPlugin;

impl Plugin for TagsPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<Tags>();
    }

    fn is_unique(&self) -> bool {
        false
    }
}
