//! Some of what a file holds, read without spawning it, for a tool that draws a picture of it.
//!
//! A sketch shares nothing with the game. It reads the files as they are on disk, and has assets of
//! its own: to load one more part of a glTF makes Bevy replace all of them, and respawn its scenes.

use std::any::TypeId;

use backstage_format::{SceneText, Value};
use bevy::{
    asset::{AssetPath, AssetServerMode, io::AssetSourceId},
    platform::collections::HashMap,
    prelude::*,
    reflect::{TypeInfo, TypeRegistry},
};

use crate::{
    AssetFileType, ComponentType, Problem,
    assets::{embedded, file, load::load},
    codec::{
        decode::{Decoder, Resolver},
        handle::HandleType,
    },
    models::name_paths,
    names::find_in_file,
    prefab::{Part, expand},
    resolve::MAX_ASSET_CHAIN,
    shared_files::Library,
};

/// A scene or a prefab with its instances expanded, or a file that consists of one asset.
pub struct Sketch {
    path: String,
    text: SceneText,
    parts: Vec<Part>,
    /// By the path of a file, and a name in it.
    types: HashMap<(String, String), Option<ComponentType>>,
    assets: Assets,
}

/// The assets that have been built, by the path of their file and their id in it.
type Assets = HashMap<(String, String), UntypedHandle>;

/// An entity of a [`Sketch`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SketchedEntity {
    /// Its id in the file.
    pub id: String,
    /// The id of its parent. For the node of a model, that of the model.
    pub parent: Option<String>,
    /// Its name.
    pub name: Option<String>,
    /// Its name path, if it stands for the node of a model.
    pub node: Option<String>,
    /// Whether it is such a node, and is taken out.
    pub is_removed: bool,
}

impl Sketch {
    /// Reads a file and the prefabs in it, on any thread.
    pub fn read(server: &AssetServer, path: &str) -> Result<Self, Problem> {
        let (mut world, mut library) = (World::new(), Library::default());
        world.insert_resource(server.clone());
        let text = library.file(&world, path)?.text.clone();
        let prefab_of = |_: &_, path: &str| library.prefab(&world, path);
        Ok(Self {
            path: path.to_owned(),
            parts: expand(&text, prefab_of, &mut Vec::new()),
            text,
            types: default(),
            assets: default(),
        })
    }

    /// Another spelling of a path, under which the asset server keeps a copy apart from the game's.
    pub fn private_path(server: &AssetServer, path: AssetPath<'static>) -> AssetPath<'static> {
        // A processor knows each file by one spelling only.
        if server.mode() == AssetServerMode::Processed || *path.source() != AssetSourceId::Default {
            return path;
        }
        let file = AssetPath::from_path_buf(std::path::Path::new(".").join(path.path()));
        match path.label_cow() {
            Some(label) => file.with_label(label),
            None => file,
        }
    }

    /// The nodes of a model's own world, each after its parent, with the path that a record has for it.
    pub fn nodes_of(scene: &Scene) -> Vec<(String, Entity)> {
        let world = &scene.world;
        let entities = world.archetypes().iter().flat_map(|it| it.entities());
        let tops = (entities.map(|it| it.id())).filter(|it| world.get::<ChildOf>(*it).is_none());
        name_paths(world, tops.collect(), |_| true, |_| None, default())
    }

    /// Its entities. A child may come before its parent.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = SketchedEntity> {
        self.parts.iter().map(|part| SketchedEntity {
            id: part.id().to_owned(),
            parent: part.parent().map(String::from),
            name: part.name().map(String::from),
            node: part.node().map(String::from),
            is_removed: part.is_removed(),
        })
    }

    /// The `wanted` components of the entity at a position, without those that cannot be read. A
    /// `Transform` is laid over `place`.
    ///
    /// A part of a glTF is found only if the whole is loaded under its [private path](Self::private_path).
    pub fn components(
        &mut self,
        world: &mut World,
        index: usize,
        place: Transform,
        wanted: impl Fn(&ComponentType) -> bool,
    ) -> Vec<Box<dyn Reflect>> {
        let registry = world.resource::<AppTypeRegistry>().clone();
        let mut values: Vec<(TypeId, Box<dyn Reflect>)> =
            vec![(TypeId::of::<Transform>(), Box::new(place))];
        for (source, record) in self.parts.get(index).into_iter().flat_map(Part::layers) {
            let (path, text) = source.map_or((&self.path, &self.text), |it| {
                (&it.file.path, &it.file.text)
            });
            let removed = record.without().iter().map(|name| (name.as_str(), None));
            for (name, value) in removed.chain(record.components().map(|it| (it.0, Some(it.1)))) {
                let ty = (self.types.entry((path.clone(), name.to_owned())))
                    .or_insert_with(|| find_in_file(world, text, name).ok());
                let Some(ty) = ty.as_ref().filter(|it| wanted(it)) else {
                    continue;
                };
                let known = values.iter().position(|it| it.0 == ty.type_id());
                let below = known.map(|it| values.swap_remove(it).1);
                let Some(value) = value else { continue };
                let registry = registry.read();
                let mut copies = Copies::new(world, &registry, path, text, &mut self.assets);
                let mut decoder = Decoder::new(&registry, &mut copies);
                let read = match &below {
                    Some(below) => decoder.read_over(value, &**below),
                    None => decoder.read(value, ty.value_info()),
                };
                values.extend(read.ok().or(below).map(|it| (ty.type_id(), it)));
            }
        }
        values.into_iter().map(|it| it.1).collect()
    }

    /// A copy of the asset that the file consists of.
    pub fn asset(&mut self, world: &mut World) -> Result<UntypedHandle, Problem> {
        let registry = world.resource::<AppTypeRegistry>().clone();
        let info = AssetFileType::of(world, &self.text)?.info;
        let registry = registry.read();
        Copies::new(world, &registry, &self.path, &self.text, &mut self.assets)
            .whole_file(&self.path, &self.text, info)
    }
}

struct Copies<'a> {
    world: &'a mut World,
    registry: &'a TypeRegistry,
    path: &'a str,
    text: &'a SceneText,
    assets: &'a mut Assets,
    depth: usize,
}

impl<'a> Copies<'a> {
    fn new(
        world: &'a mut World,
        registry: &'a TypeRegistry,
        path: &'a str,
        text: &'a SceneText,
        assets: &'a mut Assets,
    ) -> Self {
        Self {
            world,
            registry,
            path,
            text,
            assets,
            depth: 0,
        }
    }

    fn whole_file(
        &mut self,
        path: &str,
        text: &SceneText,
        info: &'static TypeInfo,
    ) -> Result<UntypedHandle, Problem> {
        let registry = self.registry;
        let (value, _) = file::decode(text, path, info, registry, |ty, it| self.file(ty, it))?;
        let access = registry.get_type_data::<bevy::asset::ReflectAsset>(info.type_id());
        let access = access.ok_or_else(|| Problem::new("its type is not a reflected asset"))?;
        Ok(access.add(self.world, value.as_partial_reflect()))
    }

    /// Builds an asset once. The count of levels also ends circles.
    fn once(
        &mut self,
        key: (String, String),
        ty: HandleType,
        build: impl FnOnce(&mut Self) -> Result<UntypedHandle, String>,
    ) -> Result<UntypedHandle, String> {
        let known = self.assets.get(&key);
        if let Some(known) = known.filter(|it| it.type_id() == ty.asset.id()) {
            return Ok(known.clone());
        } else if self.depth == MAX_ASSET_CHAIN {
            return Err("assets refer to each other in a circle".into());
        }
        self.depth += 1;
        let built = build(self);
        self.depth -= 1;
        built.inspect(|it| _ = self.assets.insert(key, it.clone()))
    }
}

impl Resolver for Copies<'_> {
    fn entity(&mut self, _: &str) -> Result<Entity, String> {
        Ok(Entity::PLACEHOLDER)
    }

    fn file(&mut self, ty: HandleType, path: AssetPath<'static>) -> Result<UntypedHandle, String> {
        let server = self.world.resource::<AssetServer>().clone();
        let file = path.without_label().to_string().replace('\\', "/");
        let own_type = self.registry.get_type_data::<AssetFileType>(ty.asset.id());
        if let Some(own) =
            own_type.filter(|it| it.extension == backstage_format::files::MATERIAL_EXTENSION)
            && path.label().is_none()
        {
            return self.once((file.clone(), String::new()), ty, |this| {
                let read = Library::default().file(this.world, &file);
                (read.and_then(|it| this.whole_file(&file, &it.text, own.info)))
                    .map_err(|it| it.to_string())
            });
        } else if file.to_lowercase().ends_with(".ron") {
            // Its loader tells the game's library of what it reads, so it has to be the game's.
            return load(self.world, self.registry, ty, path);
        }
        let private = Sketch::private_path(&server, path.clone());
        match path.label() {
            // Bevy never says that a part has failed to load.
            Some(_) => (server.get_path_and_type_id_handle(&private, ty.asset.id()))
                .ok_or_else(|| format!("`{path}` cannot be loaded")),
            None => load(self.world, self.registry, ty, private),
        }
    }

    fn embedded(&mut self, ty: HandleType, id: &str) -> Result<UntypedHandle, String> {
        let (text, registry) = (self.text, self.registry);
        self.once((self.path.to_owned(), id.to_owned()), ty, |this| {
            let asset = text.asset(id).ok_or("the file has no such asset")?;
            let value = Value::parse(asset.value()).map_err(|it| it.to_string())?;
            let info = embedded::stored_type(this.world, registry, ty, &value)?;
            let read = Decoder::new(registry, this).read_value(&value, info);
            embedded::add(this.world, registry, ty, read.map_err(|it| it.message)?)
        })
    }
}
