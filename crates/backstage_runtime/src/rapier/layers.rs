//! Names for Rapier's collision groups.

use bevy::prelude::*;
use bevy_rapier3d::prelude::Group;

/// The names that the editor shows for Rapier's 32 [`Group`]s.
///
/// Files store the bits, so a layer can be renamed at any time, but not moved.
///
/// ```
/// # use backstage_runtime::rapier::CollisionLayerNames;
/// # let mut app = bevy::app::App::new();
/// app.insert_resource(CollisionLayerNames::new(["World", "Player", "Pickups"]));
/// ```
#[derive(Resource, Clone, Debug, Default)]
pub struct CollisionLayerNames(Vec<String>);

impl CollisionLayerNames {
    /// Names `GROUP_1`, `GROUP_2` and so on. An empty name skips a group.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(names.into_iter().take(32).map(Into::into).collect())
    }

    /// The name of the group whose bit is `1 << index`, if it has one.
    pub fn name(&self, index: usize) -> Option<&str> {
        self.0
            .get(index)
            .map(String::as_str)
            .filter(|it| !it.is_empty())
    }

    /// The group with this name.
    pub fn group(&self, name: &str) -> Option<Group> {
        let index = (0..self.0.len()).find(|it| self.name(*it) == Some(name))?;
        Some(Group::from_bits_retain(1 << index))
    }
}
