//! Reading and changing the components of records.

use std::any::TypeId;

use backstage_format::{Record, SceneText, rewrite};
use bevy::{prelude::*, reflect::TypeRegistry};

use crate::{
    ComponentType, Problem, SceneFile, SceneFileInstance,
    codec::encode::encode,
    engine,
    names::{key_in, new_key},
    resolve::{NewAsset, Reader, Writer},
};

/// The value that a record gives a component, with left-out fields at their defaults, or `None` if
/// the record does not have it. `Name` is the record's `name`.
///
/// Entities and assets are those of the scene spawned on `root`.
pub fn read_component(
    world: &mut World,
    root: Entity,
    text: &SceneText,
    record_id: &str,
    ty: &ComponentType,
) -> Result<Option<Box<dyn Reflect>>, Problem> {
    let record = find_record(text, record_id)?;
    if is_name(ty)
        && let Some(name) = record.name()
    {
        return Ok(Some(Box::new(Name::new(name.to_owned()))));
    }
    let key = key_in(world, text, record, ty);
    let Some((key, source)) = key
        .as_deref()
        .and_then(|key| Some((key, record.component(key)?)))
    else {
        return Ok(None);
    };
    let instance = instance_of(world, root);
    let registry = world.resource::<AppTypeRegistry>().clone();
    match Reader::new(world, &registry.read(), text, &instance).read(source, ty.value_info()) {
        Ok((value, _)) => Ok(Some(value)),
        Err(fault) => Err(ty
            .problem(fault.message)
            .at(record_id, record.locate(key, fault.offset))),
    }
}

/// Makes a record hold `value`, rewriting only the fields that differ from what it holds now.
/// Assets without a path are embedded. On an error the text is unchanged.
pub fn write_component(
    world: &mut World,
    root: Entity,
    text: &mut SceneText,
    record_id: &str,
    ty: &ComponentType,
    value: &dyn Reflect,
) -> Result<(), Problem> {
    let mut record = find_record(text, record_id)?.clone();
    let unplaced = |problem: Problem| problem.at(record_id, None);
    ty.check_storable()
        .and_then(|()| ty.check_value(value))
        .map_err(unplaced)?;
    let key = key_in(world, text, &record, ty);
    if let Some(name) = value.downcast_ref::<Name>() {
        record.set_name(Some(name));
        if let Some(key) = key {
            record.remove_component(&key);
        }
        text.replace(record);
        return Ok(());
    }

    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let instance = instance_of(world, root);
    let mut scene = Scene {
        world,
        registry: &registry,
        root,
        instance: &instance,
        text,
    };
    let (canonical, new_assets) = scene
        .encode(value)
        .map_err(|why| unplaced(ty.problem(why)))?;
    // Parsing can still refuse a value that nests too deep, so it goes before any change.
    let invalid = |error: backstage_format::FormatError| {
        unplaced(ty.problem(format!("it cannot be saved: {}", error.kind())))
    };
    for source in new_assets
        .iter()
        .map(|asset| &asset.text)
        .chain([&canonical])
    {
        backstage_format::Value::parse(source).map_err(invalid)?;
    }
    for asset in new_assets {
        scene.embed(asset).map_err(invalid)?;
    }

    match key {
        Some(key) => {
            let rewritten = record
                .component(&key)
                .and_then(|source| scene.rewrite(source, ty, &canonical));
            record
                .set_component(&key, rewritten.as_ref().unwrap_or(&canonical))
                .map_err(invalid)?;
        }
        None => {
            let key = new_key(world, text, ty);
            record.set_component(key, &canonical).map_err(invalid)?;
            declare(text, key, ty.full_name());
        }
    }
    text.replace(record);
    Ok(())
}

/// Takes a component out of a record, if the record exists and has it.
pub fn erase_component(world: &World, text: &mut SceneText, record_id: &str, ty: &ComponentType) {
    let Some(mut record) = text.get(record_id).cloned() else {
        return;
    };
    if is_name(ty) {
        record.set_name(None);
    }
    // By hand, one type can be written under both of its names.
    while let Some(key) = key_in(world, text, &record, ty) {
        record.remove_component(&key);
    }
    text.replace(record);
}

fn find_record<'t>(text: &'t SceneText, id: &str) -> Result<&'t Record, Problem> {
    text.get(id)
        .ok_or_else(|| Problem::new(format!("the scene has no entity with the id `{id}`")))
}

/// Records outlive their root, and can be edited before it has spawned. Giving a waiting root an
/// instance would say that it has.
fn instance_of(world: &mut World, root: Entity) -> SceneFileInstance {
    let waiting =
        world.get::<SceneFile>(root).is_some() && world.get::<SceneFileInstance>(root).is_none();
    if waiting {
        return SceneFileInstance::default();
    }
    SceneFileInstance::of(world, root).unwrap_or_default()
}

fn is_name(ty: &ComponentType) -> bool {
    ty.type_id() == TypeId::of::<Name>()
}

fn declare(text: &mut SceneText, key: &str, full_name: &str) {
    if key != full_name && !engine::owns(full_name) {
        text.declare_type(key, full_name);
    }
}

/// A scene's text together with its spawned instance.
struct Scene<'a> {
    world: &'a mut World,
    registry: &'a TypeRegistry,
    root: Entity,
    instance: &'a SceneFileInstance,
    text: &'a mut SceneText,
}

impl Scene<'_> {
    fn encode(&self, value: &dyn Reflect) -> Result<(String, Vec<NewAsset>), String> {
        let mut writer = Writer::new(
            self.world,
            self.registry,
            self.text,
            self.root,
            self.instance,
        );
        Ok((
            encode(value.as_partial_reflect(), self.registry, &mut writer)?,
            writer.new_assets,
        ))
    }

    fn embed(
        &mut self,
        NewAsset {
            id,
            ty,
            handle,
            text,
        }: NewAsset,
    ) -> Result<(), backstage_format::FormatError> {
        // The handle that refers to an asset gives its type, so the short name is never in doubt.
        self.text.add_asset(&id, ty.asset.short_path(), &text)?;
        self.instance.embedded().link(id, handle);
        Ok(())
    }

    /// What the editor would write for the value that `source` stands for.
    fn canonical(&mut self, source: &str, ty: &ComponentType) -> Option<String> {
        let mut reader = Reader::new(self.world, self.registry, self.text, self.instance);
        let (value, _) = reader.read(source, ty.value_info()).ok()?;
        Some(self.encode(&*value).ok()?.0)
    }

    /// `source`, changed as little as it takes to mean `after`.
    fn rewrite(&mut self, source: &str, ty: &ComponentType, after: &str) -> Option<String> {
        let rewritten = rewrite(source, &self.canonical(source, ty)?, after).ok()?;
        // The rewrite knows no types, and people spell values in many ways: keeping their spelling
        // is never worth a wrong value.
        (self.canonical(&rewritten, ty)? == after).then_some(rewritten)
    }
}
