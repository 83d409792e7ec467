//! A scene file as an asset.

use std::sync::Arc;

use backstage_format::{MAX_FILE_BYTES, SceneText};
use bevy::{
    asset::{AssetLoader, AssetPath, AsyncReadExt, LoadContext, LoadedUntypedAsset, io::Reader},
    platform::collections::HashSet,
    prelude::*,
    reflect::{TypeRegistry, TypeRegistryArc},
};

use crate::{
    assets::load::is_initialised,
    codec::{
        decode::{Decoder, Resolver},
        handle::HandleType,
    },
    names::find_registered,
    shared_files::Bundled,
};

/// A loaded `*.scene.ron` or `*.prefab.ron` file. Spawn it with a [`SceneFile`](crate::SceneFile).
///
/// The assets that it names are its dependencies, so `AssetServer::is_loaded_with_dependencies`
/// tells a loading screen when the whole level is there.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct SceneDocument {
    pub(crate) text: Arc<SceneText>,
    /// Keeps the named assets loaded for as long as the document is.
    #[dependency]
    handles: Vec<UntypedHandle>,
    /// The named assets that have no handle of their own type until they have loaded.
    #[dependency]
    awaited: Vec<Handle<LoadedUntypedAsset>>,
    /// The prefabs and the world file that it uses, however indirectly.
    pub(crate) shared: Arc<Bundled>,
}

impl SceneDocument {
    /// A document that comes from no file. The assets that it names load when it spawns.
    pub fn new(text: SceneText) -> Self {
        Self {
            text: Arc::new(text),
            handles: Vec::new(),
            awaited: Vec::new(),
            shared: Arc::default(),
        }
    }

    /// The file's text.
    pub fn text(&self) -> &SceneText {
        &self.text
    }

    pub(crate) fn can_spawn(&self, server: &AssetServer) -> bool {
        !self
            .awaited
            .iter()
            .any(|handle| server.load_state(handle).is_loading())
    }
}

/// Lets an editor's unsaved records spawn in place of the file on disk.
///
/// While this resource exists, it is asked about each scene file that is about to spawn.
#[derive(Resource, Clone, Copy)]
pub struct UnsavedScenes(pub fn(&World, &AssetPath) -> Option<SceneText>);

/// Lets an editor name the file that it shows under a root, which need not be the root's own.
///
/// While this resource exists, it is asked before a problem is put down to a file.
#[derive(Resource, Clone, Copy)]
pub struct ShownScenes(pub fn(&World, Entity) -> Option<String>);

#[derive(TypePath)]
pub(crate) struct SceneDocumentLoader {
    registry: TypeRegistryArc,
}

impl FromWorld for SceneDocumentLoader {
    fn from_world(world: &mut World) -> Self {
        Self {
            registry: world.resource::<AppTypeRegistry>().0.clone(),
        }
    }
}

impl AssetLoader for SceneDocumentLoader {
    type Asset = SceneDocument;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<SceneDocument> {
        let mut bytes = Vec::new();
        // One byte more than the limit is enough for the parser to refuse the file.
        reader
            .take(MAX_FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .await?;
        let mut document = SceneDocument::new(SceneText::from_vec(bytes)?);
        document.shared = Bundled::read(&document.text, context).await.into();
        let (own, shared) = (document.text.clone(), document.shared.clone());
        for text in shared.texts().chain([&*own]) {
            request_dependencies(&mut document, text, &self.registry.read(), context);
        }
        Ok(document)
    }

    fn extensions(&self) -> &[&str] {
        &["scene.ron", "prefab.ron"]
    }
}

/// Only a value's type tells an asset path from other text, so values are read here once. What is
/// wrong with them is reported when they spawn.
fn request_dependencies(
    document: &mut SceneDocument,
    text: &SceneText,
    registry: &TypeRegistry,
    context: &mut LoadContext,
) {
    let SceneDocument {
        handles, awaited, ..
    } = document;
    let components = text
        .records()
        .filter(|it| it.has_strings())
        .flat_map(|record| record.components());
    let assets = text
        .assets()
        .map(|asset| (asset.type_name(), asset.value()));
    let mut requests = Requests {
        registry,
        context,
        handles,
        awaited,
    };
    let mut seen = HashSet::new();
    for (name, value) in components.chain(assets).chain(text.resources()) {
        if value.contains('"')
            && seen.insert((name, value))
            && let Some(info) = find_registered(registry, text, name)
        {
            let _ = Decoder::new(registry, &mut requests).read(value, info);
        }
    }
}

struct Requests<'a, 'c> {
    registry: &'a TypeRegistry,
    context: &'a mut LoadContext<'c>,
    handles: &'a mut Vec<UntypedHandle>,
    awaited: &'a mut Vec<Handle<LoadedUntypedAsset>>,
}

impl Resolver for Requests<'_, '_> {
    fn entity(&mut self, _: &str) -> Result<Entity, String> {
        Ok(Entity::PLACEHOLDER)
    }

    fn file(&mut self, ty: HandleType, path: AssetPath<'static>) -> Result<UntypedHandle, String> {
        let loader = self.context.loader();
        if is_initialised(self.registry, ty) {
            self.handles
                .push(loader.with_dynamic_type(ty.asset.id()).load(path));
        } else {
            self.awaited.push(loader.with_unknown_type().load(path));
        }
        Ok(ty.default_handle())
    }

    fn embedded(&mut self, ty: HandleType, _: &str) -> Result<UntypedHandle, String> {
        Ok(ty.default_handle())
    }
}
