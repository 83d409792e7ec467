//! The kinds of file that are opened as documents.

use backstage_core::{action::ActionError, asset_folder::AssetFolder};
use bevy::prelude::*;

use super::SCENE_EXTENSION;

/// What a file holds, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// Entities, and the resources that go with them.
    Scene,
    /// Entities that other files have instances of.
    Prefab,
    /// Resources that scenes share.
    World,
    /// Changes to entities that the game's code spawns.
    Tweaks,
    /// One asset, such as a material. Its contents tell so, and not its name.
    Asset,
}

impl FileKind {
    /// The kind of the file with this name or path, in any case.
    pub fn of(path: &str) -> Option<Self> {
        let all = [Self::Scene, Self::Prefab, Self::World, Self::Tweaks];
        all.into_iter().find(|it| it.is_ending_of(path))
    }

    fn is_ending_of(self, path: &str) -> bool {
        path.to_ascii_lowercase().ends_with(self.extension())
    }

    /// How the name of such a file ends.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Scene => SCENE_EXTENSION,
            Self::Prefab => ".prefab.ron",
            Self::World => ".world.ron",
            Self::Tweaks => ".tweaks.ron",
            Self::Asset => ".ron",
        }
    }

    /// The asset path of such a file, from one that a user typed.
    pub(crate) fn path(self, world: &World, typed: &str) -> Result<String, ActionError> {
        let path = world
            .resource::<AssetFolder>()
            .clean(typed)
            .map_err(ActionError::failed)?;
        let noun = match self {
            _ if self.is_ending_of(&path) => return Ok(path),
            Self::Scene => "scene",
            Self::Prefab => "prefab",
            Self::World => "world file",
            Self::Tweaks => "file of tweaks",
            Self::Asset => "RON file",
        };
        Err(ActionError::failed(format!(
            "`{typed}` is not a {noun}: the name must end in `{}`",
            self.extension()
        )))
    }
}
