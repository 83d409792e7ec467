//! Setting resources, and keeping them in the active scene or in its world file.

use std::any::TypeId;

use backstage_scene::{
    ResourceType, SharedFiles, read_resource, reflection::is_runtime_only, resource_key,
    write_resource,
};
use bevy::prelude::*;

use super::{Applied, Home, IN_NO_FILE, Step, records::text};
use crate::{DocumentId, Documents, EditError, documents::files, values};

fn resource_type(world: &World, id: TypeId) -> Result<ResourceType, EditError> {
    ResourceType::by_id(world, id).ok_or_else(|| {
        EditError::new(
            "this resource is not reflected; add `#[derive(Reflect)]` and `#[reflect(Resource)]`",
        )
    })
}

/// Sets a field of a live resource, and returns what it was.
pub(super) fn swap_field(
    world: &mut World,
    id: TypeId,
    path: &str,
    value: &dyn Reflect,
) -> Result<Box<dyn Reflect>, EditError> {
    let ty = resource_type(world, id)?;
    let mut whole = (ty.get(world))
        .ok_or_else(|| EditError::new(format!("the game has no `{}`", ty.short_name())))?;
    let types = world.resource::<AppTypeRegistry>().clone();
    let old = values::copy_or_refuse(values::field(&*whole, path)?, &types.read())?;
    values::set_field(&mut *whole, path, value, &types.read())?;
    ty.set(world, &*whole)?;
    Ok(old)
}

/// The path of the file from which the active scene has a resource: `Some(None)` for its own.
pub(crate) fn holder_of(world: &World, ty: &ResourceType) -> Option<Option<String>> {
    let documents = world.resource::<Documents>();
    let scene = documents[documents.active_scene()].text();
    if resource_key(world, scene, ty).is_some() {
        return Some(None);
    }
    let path = SharedFiles::normal_path(scene.world()?).ok()?;
    resource_key(world, &SharedFiles::text(world, &path).ok()?, ty).map(|_| Some(path))
}

impl Applied {
    pub(super) fn set_resource(
        &mut self,
        world: &mut World,
        id: TypeId,
        path: &str,
        value: &dyn Reflect,
    ) -> Result<(), EditError> {
        let ty = resource_type(world, id)?;
        if !values::is_finite(value.as_partial_reflect()) {
            return Err(EditError::new(format!(
                "`{path}` of `{}` must be a finite number",
                ty.short_name()
            )));
        }
        let old = swap_field(world, id, path, value)?;
        let is_changed = !values::equal(old.as_partial_reflect(), value.as_partial_reflect());
        if is_changed {
            let path = path.to_owned();
            self.inverse.push(Step::Resource {
                resource: id,
                path,
                value: old,
            });
        }
        if (ty.get(world)).is_some_and(|it| is_runtime_only(it.as_partial_reflect(), path)) {
            return Ok(());
        }
        let Some(holder) = holder_of(world, &ty).filter(|_| !self.live_only) else {
            let sentence = format!(
                "`{}` is in no scene, so its edits are {IN_NO_FILE}",
                ty.short_name()
            );
            self.unstored.extend(is_changed.then_some(sentence));
            return Ok(());
        };
        let home = active_home(world);
        let document = holding_document(world, home, holder)?;
        let mut file = world.resource::<Documents>()[document].text().clone();
        // The file's own value, so that what gameplay did to other fields is not saved.
        let types = world.resource::<AppTypeRegistry>().clone();
        let authored = match read_resource(world, home.root, &file, &ty) {
            Ok(authored) => authored,
            Err(_) if path.is_empty() => None,
            // Writing it anew would replace the fields that can be read, too.
            Err(problem) => {
                self.unstored.push(problem.to_string());
                return Ok(());
            }
        };
        let live = ty.get(world);
        let edited = (authored.zip(live.as_deref()))
            .and_then(|(authored, live)| values::graft(authored, live, path, &types.read()));
        if let Some(edited) = edited.or(live) {
            write_resource(world, home.root, &mut file, &ty, &*edited)?;
        }
        self.rewrite_text(world, document, file);
        if document == home.document && self.documents().any(|it| it == document) {
            self.mark_changed(world, home);
        }
        Ok(())
    }

    pub(super) fn store_resource(
        &mut self,
        world: &mut World,
        id: TypeId,
        is_stored: bool,
    ) -> Result<(), EditError> {
        let ty = resource_type(world, id)?;
        let holder = holder_of(world, &ty);
        if holder.is_some() == is_stored {
            return Ok(());
        }
        let home = active_home(world);
        let document = holding_document(world, home, holder.flatten())?;
        let mut file = world.resource::<Documents>()[document].text().clone();
        if is_stored {
            let value = (ty.get(world).or_else(|| ty.default_value(world))).ok_or_else(|| {
                EditError::new(format!(
                    "the game has no `{}`, and it has no default",
                    ty.short_name()
                ))
            })?;
            // A resource that cannot be set, such as gravity without physics, is refused now.
            ty.set(world, &*value)?;
            write_resource(world, home.root, &mut file, &ty, &*value)?;
        }
        while let Some(key) = resource_key(world, &file, &ty).filter(|_| !is_stored) {
            file.remove_resource(&key);
        }
        self.following(world, home, |applied, world| {
            applied.rewrite_text(world, document, file);
            Ok(())
        })
    }

    /// Has the active scene use a world file, or none. A new file gets the scene's own resources.
    pub(crate) fn set_world_file(
        &mut self,
        world: &mut World,
        path: Option<&str>,
    ) -> Result<(), EditError> {
        let home = active_home(world);
        let mut scene = text(world, home).clone();
        match path {
            Some(path) if files::check_free(world, path).is_ok() => {
                let mut shared = backstage_format::SceneText::empty_world();
                if let Some(Ok(old)) = scene.world().map(|it| SharedFiles::text(world, it)) {
                    shared.copy_resources(&old);
                }
                shared.copy_resources(&scene);
                files::create(world, path, &shared).map_err(EditError::new)?;
                for (name, _) in scene.clone().resources() {
                    scene.remove_resource(name);
                }
            }
            Some(path) => {
                let document = files::load(world, path, None).map_err(EditError::new)?;
                crate::documents::publish(world, document);
            }
            None => {}
        }
        scene.set_world(path);
        self.rewrite_text(world, home.document, scene);
        Ok(())
    }
}

/// The active scene, also while a prefab is being edited.
fn active_home(world: &mut World) -> Home {
    let document = world.resource::<Documents>().active_scene();
    Home {
        document,
        root: Documents::spawned(world, document),
    }
}

fn holding_document(
    world: &mut World,
    home: Home,
    path: Option<String>,
) -> Result<DocumentId, EditError> {
    path.map_or(Ok(home.document), |it| {
        files::load(world, &it, None).map_err(EditError::new)
    })
}
