//! Setting a field of an asset, and of the text that a file holds for it.

use backstage_scene::{AssetHome, get_asset, set_asset};
use bevy::prelude::*;

use super::{Applied, Home, IN_NO_FILE, Step};
use crate::{Documents, EditError, documents::files, values};

/// Sets a field of a live asset, and of those that scenes have built in its place since. Returns
/// what it was.
pub(super) fn swap_field(
    world: &mut World,
    asset: &UntypedHandle,
    path: &str,
    value: &dyn Reflect,
) -> Result<Box<dyn Reflect>, EditError> {
    let mut old = swap_own_field(world, asset, path, value)?;
    for home in AssetHome::all(world, asset) {
        if let Some(successor) = home.in_scene(world).filter(|it| it != asset) {
            old = swap_own_field(world, &successor, path, value).unwrap_or(old);
        }
    }
    Ok(old)
}

fn swap_own_field(
    world: &mut World,
    asset: &UntypedHandle,
    path: &str,
    value: &dyn Reflect,
) -> Result<Box<dyn Reflect>, EditError> {
    let mut whole = get_asset(world, asset.id()).ok_or_else(|| {
        EditError::new("the asset is not loaded, or not reflected; a game's own needs `app.register_asset_reflect`")
    })?;
    let types = world.resource::<AppTypeRegistry>().clone();
    let old = values::copy_or_refuse(values::field(&*whole, path)?, &types.read())?;
    values::set_field(&mut *whole, path, value, &types.read())?;
    set_asset(world, asset.id(), &*whole);
    Ok(old)
}

impl Applied {
    pub(super) fn set_asset(
        &mut self,
        world: &mut World,
        asset: &UntypedHandle,
        path: &str,
        value: &dyn Reflect,
    ) -> Result<(), EditError> {
        if !values::is_finite(value.as_partial_reflect()) {
            return Err(EditError::new(format!("`{path}` must be a finite number")));
        }
        let old = swap_field(world, asset, path, value)?;
        let is_changed = !values::equal(old.as_partial_reflect(), value.as_partial_reflect());
        self.inverse.extend(is_changed.then(|| Step::Asset {
            asset: asset.clone(),
            path: path.to_owned(),
            value: old,
        }));
        let Some(live) = get_asset(world, asset.id()).filter(|_| !self.live_only) else {
            return Ok(());
        };
        let mut is_stored = false;
        for holder in AssetHome::all(world, asset) {
            is_stored |= self.rewrite_asset(world, &holder, &*live, path, value)?;
            if let AssetHome::Scene(_, id) = holder {
                self.embedded.push((asset.id(), id));
            }
        }
        if is_changed && !is_stored {
            let name = live.reflect_short_type_path();
            self.unstored.push(match asset.path() {
                Some(path) => format!("`{path}` is imported, so edits to it are {IN_NO_FILE}"),
                None => format!("A `{name}` that code has made was edited, and is {IN_NO_FILE}"),
            });
        }
        Ok(())
    }

    /// Sets the field in one text of an asset, and tells whether Save will write that.
    fn rewrite_asset(
        &mut self,
        world: &mut World,
        holder: &AssetHome,
        live: &dyn Reflect,
        path: &str,
        value: &dyn Reflect,
    ) -> Result<bool, EditError> {
        let (document, root) = match holder {
            AssetHome::Scene(root, _) => (Documents::of_root(world, *root), Some(*root)),
            AssetHome::File(file) | AssetHome::Shared(file, _) => (
                Some(files::load(world, file, None).map_err(EditError::new)?),
                None,
            ),
            _ => (None, None),
        };
        let Some(document) = document else {
            return Ok(false);
        };
        let file = &world.resource::<Documents>()[document];
        let (before, name) = (file.text().clone(), file.path().map(String::from));
        // Stop or Revert may have taken back the edit that embedded it.
        if holder.id().is_some_and(|id| before.asset(id).is_none()) {
            return Ok(false);
        }
        let (mut text, types) = (before.clone(), world.resource::<AppTypeRegistry>().clone());
        // The file's own value, so that what gameplay did to other fields is not saved.
        let rewritten = holder.rewrite(world, &mut text, live, |authored| {
            values::set_field(authored, path, value, &types.read()).is_ok()
        });
        rewritten.map_err(|it| it.or_in_file(name.as_deref()))?;
        if !text.is_same(&before) {
            self.swap_text(world, document, text);
            root.inspect(|&root| self.mark_changed(world, Home { document, root }));
        }
        // A row without a user is kept up to date for the next, but is not written.
        Ok(holder.id().is_none_or(|id| before.uses_asset(id)))
    }
}
