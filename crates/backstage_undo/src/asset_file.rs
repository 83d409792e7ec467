//! A file that consists of one asset, as a panel that edits it holds it.

use backstage_core::{action::ActionError, asset_folder::AssetFolder};
use backstage_format::files::file_name;
use backstage_scene::open_asset_file;
use bevy::prelude::*;

use crate::{Documents, Edit, Transaction, Value};

/// The path of such a file, and its live asset.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AssetFile<A: Asset> {
    /// Its asset path.
    pub path: String,
    /// Its asset, with its unsaved edits.
    pub handle: Handle<A>,
}

impl<A: Asset + Clone + Default> AssetFile<A> {
    /// Opens a path as a user typed it. A file of another type is refused as being no `noun`.
    pub fn open(world: &mut World, typed: &str, noun: &str) -> Result<Self, ActionError> {
        let path = world
            .resource::<AssetFolder>()
            .clean(typed)
            .map_err(ActionError::failed)?;
        let handle = open_asset_file(world, &path)
            .map_err(ActionError::failed)?
            .try_typed();
        let handle = handle.map_err(|_| ActionError::failed(format!("`{path}` is no {noun}")))?;
        Ok(Self { path, handle })
    }

    /// Whether it is on disk, or has edits that Save would put there.
    pub fn exists(&self, world: &World) -> bool {
        world
            .resource::<Documents>()
            .with_path(&self.path)
            .is_some()
            || world.resource::<AssetFolder>().locate(&self.path).exists()
    }

    /// A copy of its asset.
    pub fn value(&self, world: &World) -> A {
        world
            .resource::<Assets<A>>()
            .get(&self.handle)
            .cloned()
            .unwrap_or_default()
    }

    /// Its name without folders and extensions.
    pub fn stem(&self) -> &str {
        let name = file_name(&self.path);
        name.split('.').next().unwrap_or(name)
    }

    /// Its name, with a star if it has unsaved edits.
    pub fn title(&self, world: &World) -> String {
        let documents = world.resource::<Documents>();
        let is_unsaved = documents
            .with_path(&self.path)
            .is_some_and(|it| documents[it].is_unsaved());
        let name = file_name(&self.path);
        format!("{name}{}", if is_unsaved { "*" } else { "" })
    }

    /// The step that sets those fields which are new. Each comes with that, its path and its value.
    /// `verb` is as in "Move keys of".
    pub fn step<'a>(
        &self,
        verb: &str,
        fields: impl IntoIterator<Item = (bool, &'a str, Value)>,
    ) -> Transaction {
        let edits = fields
            .into_iter()
            .filter(|it| it.0)
            .map(|(_, path, value)| Edit::SetAsset {
                asset: self.handle.clone().untyped(),
                path: path.to_owned(),
                value,
            });
        Transaction::new(format!("{verb} {}", self.stem()), edits)
    }
}
