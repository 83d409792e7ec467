//! Files that consist of one reflected asset, such as a `*.material.ron`.

use backstage_format::{MAX_FILE_BYTES, SceneText};
use bevy::{
    asset::{AssetLoader, AssetPath, AsyncReadExt, LoadContext, ReflectAsset, io::Reader},
    prelude::*,
    reflect::{GetTypeRegistration, TypeInfo, TypeRegistry, TypeRegistryArc, Typed},
};

use crate::{
    Problem, SharedFiles,
    codec::{
        Fault,
        decode::{Decoder, Resolver},
        handle::HandleType,
    },
    names::shorten,
};

/// An asset that a file of its own can hold. Register it with
/// [`SceneFileAppExt::register_asset_file`](crate::SceneFileAppExt).
pub trait FileAsset: Asset + Reflect + FromReflect + Typed + GetTypeRegistration {}

impl<A: Asset + Reflect + FromReflect + Typed + GetTypeRegistration> FileAsset for A {}

/// Type data of an asset that a file of its own can hold.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AssetFileType {
    /// How the name of such a file ends, without the first dot.
    pub extension: &'static str,
    /// The asset's type.
    pub info: &'static TypeInfo,
    load: fn(&AssetServer, String) -> UntypedHandle,
}

impl AssetFileType {
    /// Every such type, by short name.
    pub fn all(world: &World) -> Vec<Self> {
        let registry = world.resource::<AppTypeRegistry>().read();
        let mut all = Vec::from_iter(registry.iter_with_data::<Self>().map(|(_, it)| *it));
        all.sort_by_key(|it| it.name());
        all
    }

    /// The type of the asset that a file consists of.
    pub fn of(world: &World, text: &SceneText) -> Result<Self, Problem> {
        let (name, _) = text.asset_value(None).ok_or_else(no_asset)?;
        let found = Self::all(world)
            .into_iter()
            .find(|it| is_named(it.info, name));
        found.ok_or_else(|| {
            Problem::new(format!(
                "no asset `{name}` is registered; a game's own needs `register_asset_file`"
            ))
        })
    }

    /// Its name without modules.
    pub fn name(&self) -> &'static str {
        self.info.type_path_table().short_path()
    }

    /// Starts to load a file as this type.
    pub fn load(&self, world: &World, path: &str) -> UntypedHandle {
        (self.load)(world.resource(), path.to_owned())
    }
}

/// A type is still found after it has moved to another module.
fn is_named(info: &TypeInfo, name: &str) -> bool {
    shorten(name) == info.type_path_table().short_path()
}

fn no_asset() -> Problem {
    Problem::new(
        "the file holds no asset; one looks like `(version: 1, type: \"StandardMaterial\", value: ())`",
    )
}

/// The file's asset, and the warnings about it.
pub(crate) fn decode(
    text: &SceneText,
    path: &str,
    info: &'static TypeInfo,
    registry: &TypeRegistry,
    load: impl FnMut(HandleType, AssetPath<'static>) -> Result<UntypedHandle, String>,
) -> Result<(Box<dyn Reflect>, Vec<Problem>), Problem> {
    let place = |fault: Fault| {
        Problem::new(fault.message).in_file(Some(path), text.locate_asset_value(fault.offset))
    };
    let (name, source) = text
        .asset_value(None)
        .ok_or_else(|| no_asset().in_file(Some(path), None))?;
    if !is_named(info, name) {
        let wanted = info.type_path_table().short_path();
        return Err(
            Problem::new(format!("it holds a `{name}`, not a `{wanted}`"))
                .in_file(Some(path), None),
        );
    }
    let mut resolver = PathsOnly(load);
    let mut decoder = Decoder::new(registry, &mut resolver);
    let value = decoder.read(source, info).map_err(place)?;
    Ok((value, decoder.warnings.into_iter().map(place).collect()))
}

struct PathsOnly<F>(F);

impl<F: FnMut(HandleType, AssetPath<'static>) -> Result<UntypedHandle, String>> Resolver
    for PathsOnly<F>
{
    fn entity(&mut self, _: &str) -> Result<Entity, String> {
        Err("an asset cannot refer to an entity".into())
    }

    fn file(&mut self, ty: HandleType, path: AssetPath<'static>) -> Result<UntypedHandle, String> {
        self.0(ty, path)
    }

    fn embedded(&mut self, _: HandleType, _: &str) -> Result<UntypedHandle, String> {
        Err("an asset's file can name other assets only by their paths".into())
    }
}

/// Has a loader add more to an asset that it has read, such as labelled parts.
pub type FinishAsset<A> = fn(&mut A, &mut LoadContext);

#[derive(TypePath)]
pub(super) struct Loader<A: FileAsset> {
    extensions: [&'static str; 1],
    pub registry: TypeRegistryArc,
    files: SharedFiles,
    finish: FinishAsset<A>,
}

impl<A: FileAsset> Loader<A> {
    pub fn new(world: &mut World, extension: &'static str, finish: FinishAsset<A>) -> Self {
        Self {
            extensions: [extension],
            registry: world.resource::<AppTypeRegistry>().0.clone(),
            files: world.get_resource_or_init::<SharedFiles>().clone(),
            finish,
        }
    }
}

impl<A: FileAsset> AssetLoader for Loader<A> {
    type Asset = A;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<A> {
        let (path, mut bytes) = (
            context
                .path()
                .without_label()
                .to_string()
                .replace('\\', "/"),
            Vec::new(),
        );
        reader
            .take(MAX_FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .await?;
        let text = self.files.loaded(&path, &bytes)?;
        let registry = self.registry.read();
        let (value, warnings) = decode(&text, &path, A::type_info(), &registry, |ty, path| {
            if !super::load::is_initialised(&registry, ty) {
                let name = ty.asset.short_path();
                return Err(format!(
                    "`{path}` cannot be loaded; call `app.register_scene_asset::<{name}>()`"
                ));
            }
            Ok(context.loader().with_dynamic_type(ty.asset.id()).load(path))
        })?;
        warnings.iter().for_each(|it| warn!("{it}"));
        let mut asset = value.take::<A>().map_err(|_| no_asset())?;
        (self.finish)(&mut asset, context);
        Ok(asset)
    }

    fn extensions(&self) -> &[&str] {
        &self.extensions
    }
}

pub(crate) fn register<A: FileAsset>(
    app: &mut App,
    extension: &'static str,
    finish: FinishAsset<A>,
) {
    if !app.world().contains_resource::<Assets<A>>() {
        app.init_asset::<A>();
    }
    let registry = app.world().resource::<AppTypeRegistry>().0.clone();
    if registry
        .read()
        .get_type_data::<AssetFileType>(A::type_info().type_id())
        .is_some()
    {
        return;
    }
    if registry
        .read()
        .get_type_data::<ReflectAsset>(A::type_info().type_id())
        .is_none()
    {
        app.register_asset_reflect::<A>();
    }
    super::load::register_loadable::<A>(app);
    if let Some(registration) = registry.write().get_mut(A::type_info().type_id()) {
        registration.insert(AssetFileType {
            extension,
            info: A::type_info(),
            load: |server, path| server.load::<A>(path).untyped(),
        });
    }
    let loader = Loader::new(app.world_mut(), extension, finish);
    app.register_asset_loader(loader);
}
