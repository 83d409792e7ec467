//! A second type that an asset's file loads as, such as Bevy's own clip for a timeline.

use std::{any::TypeId, sync::Arc};

use bevy::{
    asset::{AssetLoader, AssetPath, LoadContext, io::Reader},
    prelude::*,
    reflect::TypeRegistry,
};

use super::file::{AssetFileType, FileAsset, Loader};

/// Makes one asset of another.
pub type DeriveAsset<A, B> = fn(&A, &TypeRegistry) -> B;

/// Type data of the authored asset.
#[derive(Clone)]
struct Derivation {
    derived: TypeId,
    renew: Arc<dyn Fn(&mut World, &AssetPath, &dyn Reflect) + Send + Sync>,
}

#[derive(TypePath)]
struct DerivedLoader<A: FileAsset, B: Asset>(Loader<A>, DeriveAsset<A, B>);

impl<A: FileAsset, B: Asset> AssetLoader for DerivedLoader<A, B> {
    type Asset = B;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<B> {
        let authored = self.0.load(reader, &(), context).await?;
        Ok(self.1(&authored, &self.0.registry.read()))
    }

    fn extensions(&self) -> &[&str] {
        self.0.extensions()
    }
}

fn derivation(world: &World, authored: TypeId) -> Option<Derivation> {
    let registry = world.resource::<AppTypeRegistry>().read();
    registry.get_type_data(authored).cloned()
}

/// The asset that has been derived from a file, if anything holds it.
pub(super) fn handle(world: &World, path: &AssetPath, ty: AssetFileType) -> Option<UntypedHandle> {
    let derived = derivation(world, ty.info.type_id())?.derived;
    (world.resource::<AssetServer>()).get_path_and_type_id_handle(path, derived)
}

/// Has the asset that has been derived from a file follow its new value.
pub(super) fn renew(world: &mut World, path: &AssetPath, authored: &dyn Reflect) {
    if let Some(derivation) = derivation(world, authored.reflect_type_info().type_id()) {
        (derivation.renew)(world, path, authored);
    }
}

pub(crate) fn register<A: FileAsset, B: Asset>(
    app: &mut App,
    extension: &'static str,
    derive: DeriveAsset<A, B>,
) {
    if derivation(app.world(), TypeId::of::<A>()).is_some() {
        return;
    }
    super::file::register::<A>(app, extension, |_, _| {});
    super::load::register_loadable::<B>(app);
    let renew = move |world: &mut World, path: &AssetPath, authored: &dyn Reflect| {
        let handle = world.resource::<AssetServer>().get_handle::<B>(path);
        if let Some((handle, authored)) = handle.zip(authored.downcast_ref()) {
            let derived = derive(authored, &world.resource::<AppTypeRegistry>().read());
            // The handle is strong, so its id is valid.
            let _ = world.resource_mut::<Assets<B>>().insert(&handle, derived);
        }
    };
    let registry = app.world().resource::<AppTypeRegistry>().clone();
    if let Some(registration) = registry.write().get_mut(TypeId::of::<A>()) {
        registration.insert(Derivation {
            derived: TypeId::of::<B>(),
            renew: Arc::new(renew),
        });
    }
    let authored = Loader::new(app.world_mut(), extension, |_, _| {});
    app.register_asset_loader(DerivedLoader(authored, derive));
}
