//! Reading and changing reflected assets: live ones, and the text that a file holds for them.

use backstage_format::SceneText;
use bevy::{
    asset::{LoadState, ReflectAsset, UntypedAssetId},
    prelude::*,
};

use super::{
    derived,
    file::{AssetFileType, decode},
    load::load,
};
use crate::{
    Problem, SceneFileInstance, SharedFiles,
    codec::{defaults, patch::carry},
    compare::is_stored_alike,
    edit::{instance_of, invalid},
    resolve::Reader,
    writing::Scene,
};

/// Where the text of an asset is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AssetHome {
    /// A file consists of it.
    File(String),
    /// The scene on this root embeds it under this id.
    Scene(Entity, String),
    /// The prefab or world file with this path embeds it under this id.
    Shared(String, String),
}

impl AssetHome {
    /// None for an asset that code has made, or that is part of a file in another format.
    pub fn of(world: &World, asset: &UntypedHandle) -> Option<Self> {
        Self::all(world, asset).into_iter().next()
    }

    /// Every place. An asset of the game's code is embedded in each scene that has a copy of its user.
    pub fn all(world: &World, asset: &UntypedHandle) -> Vec<Self> {
        if let Some(path) = asset.path() {
            let registry = world.resource::<AppTypeRegistry>().read();
            let is_file = path.label().is_none()
                && registry
                    .get_type_data::<AssetFileType>(asset.type_id())
                    .is_some();
            let file = SharedFiles::normal_path(&path.to_string().replace('\\', "/")).ok();
            return Vec::from_iter(file.filter(|_| is_file).map(Self::File));
        }
        let mut homes = Vec::new();
        if let Some(mut scenes) = world.try_query::<(Entity, &SceneFileInstance)>() {
            homes.extend(scenes.iter(world).filter_map(|(root, it)| {
                let id = it.embedded().origin(asset)?;
                Some(Self::Scene(root, id))
            }));
        }
        let shared = SharedFiles::of(world).embedding(asset).into_iter();
        homes.extend(shared.map(|(path, id)| Self::Shared(path, id)));
        homes
    }

    /// The id under which the asset is embedded, if it is.
    pub fn id(&self) -> Option<&str> {
        self.root_and_id().1
    }

    /// The asset that a scene has for it at present. A respawn or a reload builds another.
    pub fn in_scene(&self, world: &World) -> Option<UntypedHandle> {
        let (root, id) = self.root_and_id();
        world.get::<SceneFileInstance>(root)?.embedded().handle(id?)
    }

    fn root_and_id(&self) -> (Entity, Option<&str>) {
        match self {
            Self::File(_) => (Entity::PLACEHOLDER, None),
            Self::Scene(root, id) => (*root, Some(id)),
            Self::Shared(_, id) => (Entity::PLACEHOLDER, Some(id)),
        }
    }

    /// Lets `change` edit the value that `text` gives an asset, and rewrites the fields that then differ.
    /// `live` stands in if `change` fails. On an error the text is unchanged.
    pub fn rewrite(
        &self,
        world: &mut World,
        text: &mut SceneText,
        live: &dyn Reflect,
        change: impl FnOnce(&mut dyn Reflect) -> bool,
    ) -> Result<(), Problem> {
        let ((root, id), before, info) =
            (self.root_and_id(), text.clone(), live.reflect_type_info());
        let (_, source) = before
            .asset_value(id)
            .ok_or_else(|| Problem::new("its file no longer has it"))?;
        let (instance, registry) = (
            instance_of(world, root),
            world.resource::<AppTypeRegistry>().clone(),
        );
        let authored = Reader::new(world, &registry.read(), &before, &instance).read(source, info);
        // Writing the live value over it would lose all that was typed with the mistake.
        let (mut authored, _) = authored.map_err(|fault| {
            let location = match id {
                Some(id) => before.asset(id).and_then(|it| it.locate(fault.offset)),
                None => before.locate_asset_value(fault.offset),
            };
            Problem::new(format!("{}; mend that first", fault.message)).in_file(None, location)
        })?;
        let edited = change(&mut *authored).then_some(authored);
        let mut new = before.clone();
        let written = Scene::with(world, root, &mut new, |scene| {
            scene.write(Some(source), info, None, edited.as_deref().unwrap_or(live))
        });
        let written = written.map_err(Problem::new)?.unwrap_or_default();
        if id.is_none() && new.assets().count() > before.assets().count() {
            return Err(needs_paths());
        }
        new.set_asset_value(id, &written)
            .map_err(|it| Problem::new(invalid(it)))?;
        *text = new;
        Ok(())
    }
}

fn needs_paths() -> Problem {
    Problem::new("it uses an asset that is in no file; save that one as a file first")
}

/// The text of a new file that consists of this asset.
pub fn asset_file_text(world: &mut World, value: &dyn Reflect) -> Result<SceneText, Problem> {
    let encoded = Scene::with(
        world,
        Entity::PLACEHOLDER,
        &mut SceneText::default(),
        |scene| scene.encode(value, None),
    );
    let (source, embedded) = encoded.map_err(Problem::new)?;
    if !embedded.is_empty() {
        return Err(needs_paths());
    }
    SceneText::asset_file(value.reflect_short_type_path(), &source)
        .map_err(|it| Problem::new(invalid(it)))
}

fn access(world: &World, asset: UntypedAssetId) -> Option<ReflectAsset> {
    let registry = world.resource::<AppTypeRegistry>().read();
    let access = registry.get_type_data::<ReflectAsset>(asset.type_id())?;
    let store = world
        .components()
        .get_valid_resource_id(access.assets_resource_type_id())?;
    world.contains_resource_by_id(store).then(|| access.clone())
}

/// A copy of a live asset, if it is loaded and reflected. Looking does not mark it as changed.
pub fn get_asset(world: &World, asset: UntypedAssetId) -> Option<Box<dyn Reflect>> {
    let live = access(world, asset)?.get(world, asset)?;
    defaults::copy(
        live.as_partial_reflect(),
        &world.resource::<AppTypeRegistry>().read(),
    )
}

/// Gives a live asset this value, field by field, which keeps those that reflection does not see.
pub fn set_asset(world: &mut World, asset: UntypedAssetId, value: &dyn Reflect) {
    let registry = world.resource::<AppTypeRegistry>().clone();
    let old = get_asset(world, asset).filter(|it| {
        !is_stored_alike(
            it.as_partial_reflect(),
            value.as_partial_reflect(),
            &registry.read(),
        )
    });
    if let Some((old, access)) = old.zip(access(world, asset))
        && let Some(live) = access.get_mut(world, asset)
    {
        carry(
            live.as_partial_reflect_mut(),
            old.as_partial_reflect(),
            value.as_partial_reflect(),
            &registry.read(),
        );
        let server = world.get_resource::<AssetServer>();
        if let Some(path) = server.and_then(|it| Some(it.get_path(asset)?.into_owned())) {
            derived::renew(world, &path, value);
        }
    }
}

/// Adds a copy of a live asset, in no file.
pub fn copy_asset(world: &mut World, asset: UntypedAssetId) -> Option<UntypedHandle> {
    let value = get_asset(world, asset)?;
    Some(access(world, asset)?.add(world, value.as_partial_reflect()))
}

/// The asset that a file consists of, with its unsaved edits. It is there at once, where
/// the `AssetServer` takes some frames, and stays for as long as the handle does.
pub fn open_asset_file(world: &mut World, path: &str) -> Result<UntypedHandle, Problem> {
    let text = SharedFiles::text(world, path)?;
    let ty = AssetFileType::of(world, &text).map_err(|it| it.or_in_file(Some(path)))?;
    let value = read(world, path, &text, ty)?;
    let handle = ty.load(world, path);
    if let Some(access) =
        access(world, handle.id()).filter(|it| it.get(world, handle.id()).is_none())
    {
        // The handle is strong, so its id is valid.
        let _ = access.insert(world, handle.id(), value.as_partial_reflect());
    }
    Ok(handle)
}

fn read(
    world: &World,
    path: &str,
    text: &SceneText,
    ty: AssetFileType,
) -> Result<Box<dyn Reflect>, Problem> {
    let registry = world.resource::<AppTypeRegistry>().read();
    decode(text, path, ty.info, &registry, |ty, path| {
        load(world, &registry, ty, path)
    })
    .map(|(value, _)| value)
}

/// Gives the live assets of the files that a tool has replaced their new values.
pub(crate) fn follow_files(world: &mut World) {
    for (path, text) in SharedFiles::of(world).take_replaced_assets() {
        let Ok(ty) = AssetFileType::of(world, &text) else {
            continue;
        };
        let (server, asset_path) = (world.resource::<AssetServer>().clone(), path.clone().into());
        let own = server.get_path_and_type_id_handle(&asset_path, ty.info.type_id());
        let handles = own.clone().into_iter();
        let handles = handles.chain(derived::handle(world, &asset_path, ty));
        let states = Vec::from_iter(handles.map(|it| server.load_state(&it)));
        if states.is_empty() {
            continue;
        }
        // A load that is under way may have read the earlier text, and will put that in its place.
        if states.iter().any(LoadState::is_loading) {
            SharedFiles::of(world).put_back_replaced_asset(&path, &text);
        }
        match read(world, &path, &text, ty) {
            Ok(_) if states.iter().any(LoadState::is_failed) => server.reload(path),
            Ok(value) => {
                own.inspect(|it| set_asset(world, it.id(), &*value));
                derived::renew(world, &asset_path, &*value);
            }
            Err(problem) => warn!("{problem}"),
        }
    }
}
