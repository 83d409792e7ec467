//! What the ids and paths in a scene's values stand for in one world, in both directions.

use std::sync::MutexGuard;

use backstage_format::{Location, SceneText, Value, new_id};
use bevy::{
    asset::AssetPath,
    ecs::entity::EntityHashMap,
    platform::collections::HashSet,
    prelude::*,
    reflect::{TypeInfo, TypeRegistry},
};

use crate::{
    RecordLink, SceneFileInstance,
    assets::{
        embedded::{self, EmbeddedHandles},
        load::load,
    },
    codec::{
        Fault,
        decode::{Decoder, Resolver},
        encode::Namer,
        handle::HandleType,
    },
    instance::lock,
    names::{shorten, suggestion},
    prefab::Source,
};

/// How long a chain of embedded assets that hold each other's handles may be. It also ends cycles.
pub(crate) const MAX_ASSET_CHAIN: usize = 16;

fn too_deep() -> String {
    format!("embedded assets refer to each other in a circle, or more than {MAX_ASSET_CHAIN} deep")
}

/// Reads the values of one spawned scene.
pub(crate) struct Reader<'a> {
    pub world: &'a mut World,
    pub registry: &'a TypeRegistry,
    text: &'a SceneText,
    instance: &'a SceneFileInstance,
    /// The prefab that the values come from, unless they are the scene's own.
    pub source: Option<Source>,
    /// The ids of the nodes of models, whose entities may be yet to come.
    pub awaited: HashSet<String>,
    depth: usize,
    /// What was wrong in embedded assets that loaded all the same.
    pub asset_warnings: Vec<(Option<Location>, String)>,
}

impl<'a> Reader<'a> {
    pub fn new(
        world: &'a mut World,
        registry: &'a TypeRegistry,
        text: &'a SceneText,
        instance: &'a SceneFileInstance,
    ) -> Self {
        Self {
            world,
            registry,
            text,
            instance,
            source: None,
            awaited: HashSet::new(),
            depth: 0,
            asset_warnings: Vec::new(),
        }
    }

    /// The value, and the warnings about it.
    pub fn read(
        &mut self,
        source: &str,
        info: &'static TypeInfo,
    ) -> Result<(Box<dyn Reflect>, Vec<Fault>), Fault> {
        let mut decoder = Decoder::new(self.registry, self);
        Ok((decoder.read(source, info)?, decoder.warnings))
    }

    /// A copy of `base` with the fields that `source` gives, and the warnings about those.
    pub fn read_over(
        &mut self,
        source: &str,
        base: &dyn Reflect,
    ) -> Result<(Box<dyn Reflect>, Vec<Fault>), Fault> {
        let mut decoder = Decoder::new(self.registry, self);
        Ok((decoder.read_over(source, base)?, decoder.warnings))
    }

    /// The text that the values come from.
    pub fn text(&self) -> &SceneText {
        self.source.as_ref().map_or(self.text, |it| &it.file.text)
    }

    fn handles(&self) -> MutexGuard<'_, EmbeddedHandles> {
        match &self.source {
            Some(source) => lock(&source.file.embedded),
            None => self.instance.embedded(),
        }
    }

    fn build_asset(&mut self, ty: HandleType, id: &str) -> Result<UntypedHandle, String> {
        let text = self.text().clone();
        let Some(asset) = text.asset(id) else {
            let hint = suggestion(id, text.assets().take(1000).map(|asset| asset.id()));
            return Err(format!("the file has no asset `{id}`{hint}"));
        };
        let (given, needed) = (asset.type_name(), ty.asset.short_path());
        if shorten(text.full_type_name(given).unwrap_or(given)) != needed {
            return Err(format!("the asset `{id}` is a `{given}`, not a `{needed}`"));
        }
        if self.depth == MAX_ASSET_CHAIN {
            return Err(too_deep());
        }
        let value = Value::parse(asset.value()).map_err(|error| error.to_string())?;
        let info = embedded::stored_type(self.world, self.registry, ty, &value)?;

        self.depth += 1;
        let mut decoder = Decoder::new(self.registry, self);
        let (read, warnings) = (decoder.read_value(&value, info), decoder.warnings);
        self.depth -= 1;

        let warnings = warnings.into_iter().map(|Fault { offset, message }| {
            (asset.locate(offset), format!("the asset `{id}`: {message}"))
        });
        self.asset_warnings.extend(warnings);
        let read = read.map_err(|fault| match asset.locate(fault.offset) {
            _ if self.depth > 0 => fault.message,
            Some(location) => format!("the asset `{id}` ({location}): {}", fault.message),
            None => format!("the asset `{id}`: {}", fault.message),
        })?;
        embedded::add(self.world, self.registry, ty, read)
            .map_err(|why| format!("the asset `{id}`: {why}"))
    }
}

impl Resolver for Reader<'_> {
    fn entity(&mut self, id: &str) -> Result<Entity, String> {
        let chain = self.source.as_ref().map(|it| it.id_in_scene(id));
        let in_scene = chain.as_deref().unwrap_or(id);
        (self.instance.entity_meant(self.world, self.text, in_scene))
            .or_else(|| {
                self.awaited
                    .contains(in_scene)
                    .then_some(Entity::PLACEHOLDER)
            })
            .ok_or_else(|| format!("the scene has no entity with the id `{id}`"))
    }

    fn file(&mut self, ty: HandleType, path: AssetPath<'static>) -> Result<UntypedHandle, String> {
        load(self.world, self.registry, ty, path)
    }

    fn embedded(&mut self, ty: HandleType, id: &str) -> Result<UntypedHandle, String> {
        let known = self.handles().handle(id);
        if let Some(handle) = known.filter(|handle| handle.type_id() == ty.asset.id()) {
            return Ok(handle);
        }
        let handle = self.build_asset(ty, id)?;
        self.handles().link(id.to_owned(), handle.clone());
        Ok(handle)
    }
}

/// An asset that a value needs in the file. It is added only once the whole value could be written.
pub(crate) struct NewAsset {
    pub id: String,
    pub ty: HandleType,
    pub handle: UntypedHandle,
    pub text: String,
}

/// Where the ids of entities come from.
#[derive(Clone, Copy)]
pub(crate) enum Naming<'a> {
    /// From their links to this root.
    Linked(Entity),
    Listed(&'a EntityHashMap<String>),
}

impl<'a> Naming<'a> {
    pub fn id(self, world: &'a World, entity: Entity) -> Option<&'a str> {
        match self {
            Self::Linked(root) => Some(
                world
                    .get::<RecordLink>(entity)
                    .filter(|it| it.root() == root)?
                    .id(),
            ),
            Self::Listed(ids) => ids.get(&entity).map(String::as_str),
        }
    }
}

/// Names what the values of one spawned scene point at.
pub(crate) struct Writer<'a> {
    world: &'a World,
    registry: &'a TypeRegistry,
    text: &'a SceneText,
    naming: Naming<'a>,
    instance: &'a SceneFileInstance,
    depth: usize,
    pub new_assets: Vec<NewAsset>,
}

impl<'a> Writer<'a> {
    pub fn new(
        world: &'a World,
        registry: &'a TypeRegistry,
        text: &'a SceneText,
        naming: Naming<'a>,
        instance: &'a SceneFileInstance,
    ) -> Self {
        Self {
            world,
            registry,
            text,
            naming,
            instance,
            depth: 0,
            new_assets: Vec::new(),
        }
    }
}

impl Namer for Writer<'_> {
    fn entity(&mut self, entity: Entity) -> Result<String, String> {
        match self.naming.id(self.world, entity) {
            Some(id) => Ok(id.to_owned()),
            _ => Err(match self.world.get::<Name>(entity) {
                Some(name) => format!("it refers to `{name}`, which is outside this scene"),
                None => format!("it refers to the entity {entity}, which is outside this scene"),
            }),
        }
    }

    fn embed(&mut self, ty: HandleType, handle: UntypedHandle) -> Result<String, String> {
        if let Some(new) = self.new_assets.iter().find(|new| new.handle == handle) {
            return Ok(new.id.clone());
        }
        let known = self.instance.embedded().id(&handle);
        if let Some(id) = known.as_deref().filter(|id| self.text.asset(id).is_some()) {
            return Ok(id.to_owned());
        }
        if self.depth == MAX_ASSET_CHAIN {
            return Err(too_deep());
        }
        self.depth += 1;
        let text = embedded::write(self.world, self.registry, ty, &handle, self);
        self.depth -= 1;
        let id = known.unwrap_or_else(new_id);
        self.new_assets.push(NewAsset {
            id: id.clone(),
            ty,
            handle,
            text: text?,
        });
        Ok(id)
    }
}
