//! Values as text outside any file, as on the clipboard. The spelling is that of scene files.

use bevy::{
    asset::AssetPath,
    platform::collections::HashMap,
    prelude::*,
    reflect::{TypeInfo, TypeRegistry},
};

use crate::{
    Problem, RecordLink,
    assets::load::load,
    codec::{
        Fault,
        decode::{Decoder, Resolver},
        encode::Namer,
        handle::HandleType,
        patch::encode_fields,
    },
};

/// Writes and reads single values. It remembers the entities, and the assets without a path, that
/// it has written, so that it can read them back.
#[derive(Clone, Debug, Default)]
pub struct Snippets {
    entities: HashMap<String, Entity>,
    assets: HashMap<String, UntypedHandle>,
}

impl Snippets {
    /// A value's text, with every field that a file can hold.
    pub fn write(&mut self, world: &World, value: &dyn PartialReflect) -> Result<String, Problem> {
        let types = world.resource::<AppTypeRegistry>().read();
        let mut namer = Naming { world, known: self };
        encode_fields(value, &[""], &types, &mut namer).map_err(Problem::new)
    }

    /// The value that a text stands for, and warnings about it. Fields that the text leaves out
    /// are those of `base`, or without one their defaults.
    pub fn read(
        &self,
        world: &World,
        text: &str,
        info: &'static TypeInfo,
        base: Option<&dyn Reflect>,
    ) -> Result<(Box<dyn Reflect>, Vec<String>), Problem> {
        let types = &world.resource::<AppTypeRegistry>().read();
        let known = self;
        let mut finder = Finding {
            world,
            types,
            known,
        };
        let mut decoder = Decoder::new(types, &mut finder);
        let value = match base {
            Some(base) => decoder.read_over(text, base),
            None => decoder.read(text, info),
        };
        let message = |fault: Fault| fault.message;
        let warnings = decoder.warnings.into_iter().map(message).collect();
        Ok((value.map_err(message).map_err(Problem::new)?, warnings))
    }
}

struct Naming<'a> {
    world: &'a World,
    known: &'a mut Snippets,
}

impl Namer for Naming<'_> {
    fn entity(&mut self, entity: Entity) -> Result<String, String> {
        // Copies of a scene share their ids.
        let is_free = |id: &&str| self.known.entities.get(*id).is_none_or(|it| *it == entity);
        let own = self.world.get::<RecordLink>(entity).map(RecordLink::id);
        let id = (own.filter(is_free)).map_or_else(backstage_format::new_id, String::from);
        self.known.entities.insert(id.clone(), entity);
        Ok(id)
    }

    fn embed(&mut self, _: HandleType, handle: UntypedHandle) -> Result<String, String> {
        let id = backstage_format::new_id();
        self.known.assets.insert(id.clone(), handle);
        Ok(id)
    }
}

struct Finding<'a> {
    world: &'a World,
    types: &'a TypeRegistry,
    known: &'a Snippets,
}

impl Resolver for Finding<'_> {
    fn entity(&mut self, id: &str) -> Result<Entity, String> {
        let remembered = self.known.entities.get(id).copied();
        let by_record = || {
            let mut links = self.world.try_query::<(Entity, &RecordLink)>()?;
            Some(links.iter(self.world).find(|(_, it)| it.id() == id)?.0)
        };
        (remembered.filter(|it| self.world.get_entity(*it).is_ok()))
            .or_else(by_record)
            .ok_or_else(|| format!("there is no entity with the id `{id}` here"))
    }

    fn file(&mut self, ty: HandleType, path: AssetPath<'static>) -> Result<UntypedHandle, String> {
        load(self.world, self.types, ty, path)
    }

    fn embedded(&mut self, ty: HandleType, id: &str) -> Result<UntypedHandle, String> {
        match self.known.assets.get(id) {
            Some(handle) if handle.type_id() == ty.asset.id() => Ok(handle.clone()),
            Some(_) => Err(format!("the asset is not a `{}`", ty.asset.short_path())),
            None => Err(format!(
                "the asset `{id}` has no file, and was not copied in this run of the game"
            )),
        }
    }
}
