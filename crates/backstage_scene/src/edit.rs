//! Reading and changing the components of records, and the resources of a file.

use std::any::TypeId;

use backstage_format::{FormatError, Record, SceneText};
use bevy::prelude::*;

use crate::{
    ComponentType, Problem, ResourceType, SceneFile, SceneFileInstance, engine,
    names::{key_in, means, new_key},
    prefab::{Part, find_part},
    values::Values,
    writing::Scene,
};

/// The value that a record gives a component, with left-out fields at their defaults, or `None` if
/// the record does not have it. `Name` is the record's `name`.
///
/// Entities and assets are those of the scene spawned on `root`. For the part of a prefab instance
/// or of a model, it is that part's value with the overrides on it.
pub fn read_component(
    world: &mut World,
    root: Entity,
    text: &SceneText,
    record_id: &str,
    ty: &ComponentType,
) -> Result<Option<Box<dyn Reflect>>, Problem> {
    let part = find(world, text, record_id)?;
    read(world, root, text, &part, ty)
}

/// What [`read_component`] would give without the scene's overrides: the prefab's or the model's value.
pub fn read_inherited(
    world: &mut World,
    root: Entity,
    text: &SceneText,
    record_id: &str,
    ty: &ComponentType,
) -> Result<Option<Box<dyn Reflect>>, Problem> {
    let part = find(world, text, record_id)?.base();
    read(world, root, text, &part, ty)
}

fn read(
    world: &mut World,
    root: Entity,
    text: &SceneText,
    part: &Part,
    ty: &ComponentType,
) -> Result<Option<Box<dyn Reflect>>, Problem> {
    if is_name(ty)
        && let Some(name) = part.name()
    {
        return Ok(Some(Box::new(Name::new(name.to_owned()))));
    }
    let instance = instance_of(world, root);
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let mut values = Values::new(world, &registry, text, &instance);
    let value = values.one(part, ty);
    values.errors.pop().map_or(Ok(value), Err)
}

/// Makes a record hold `value`, rewriting only the fields that differ from what it holds now.
/// Assets without a path are embedded. On an error the text is unchanged.
///
/// The part of a prefab instance or of a model gets an override with the fields in which `value`
/// differs from what it inherits.
pub fn write_component(
    world: &mut World,
    root: Entity,
    text: &mut SceneText,
    record_id: &str,
    ty: &ComponentType,
    value: &dyn Reflect,
) -> Result<(), Problem> {
    let mended = crate::mistakes::with_unit_rotation(value);
    let value = mended.as_ref().map_or(value, |it| it);
    let part = find(world, text, record_id)?;
    let mut record = own_record(text, record_id)?;
    let unplaced = |problem: Problem| problem.at(record_id, None);
    ty.check_storable()
        .and_then(|()| ty.check_value(value))
        .map_err(unplaced)?;
    let key = key_in(world, text, &record, ty);
    let base = match part.has_base() {
        true => read(world, root, text, &part.base(), ty).ok().flatten(),
        false => None,
    };
    set_without(world, text, &mut record, ty, false);
    if let Some(name) = value.downcast_ref::<Name>() {
        let is_inherited = base.is_some_and(|it| it.downcast_ref() == Some(name));
        record.set_name((!is_inherited).then_some(name));
        if let Some(key) = key {
            record.remove_component(&key);
        }
        text.put(record);
        return Ok(());
    }

    let source = key.as_deref().and_then(|key| record.component(key));
    let written = Scene::with(world, root, text, |scene| {
        scene.write(source, ty.value_info(), base.as_deref(), value)
    });
    match (written.map_err(|why| unplaced(ty.problem(why)))?, key) {
        (Some(written), key) => {
            let key =
                key.unwrap_or_else(|| declare(text, new_key(world, text, ty), ty.full_name()));
            record
                .set_component(&key, &written)
                .map_err(|it| unplaced(ty.problem(invalid(it))))?;
        }
        (None, key) => drop(key.map(|it| record.remove_component(&it))),
    }
    text.put(record);
    Ok(())
}

/// Makes a record give the fields of `value` at `paths`, beside those that it gives already. It is
/// for a record that changes an entity of which nothing else is known, as a tweak does.
pub fn write_fields(
    world: &mut World,
    text: &mut SceneText,
    record_id: &str,
    ty: &ComponentType,
    value: &dyn Reflect,
    paths: &[&str],
) -> Result<(), Problem> {
    let mut record = own_record(text, record_id)?;
    ty.check_storable()?;
    set_without(world, text, &mut record, ty, false);
    if let Some(name) = value.downcast_ref::<Name>() {
        record.set_name(Some(name));
    } else {
        let patch = Scene::with(world, Entity::PLACEHOLDER, text, |scene| {
            let encoded = scene.encode(value, Some(paths))?;
            scene.embed(encoded)
        });
        let patch = patch.map_err(|why| ty.problem(why))?;
        let key = key_in(world, text, &record, ty);
        let key = key.unwrap_or_else(|| declare(text, new_key(world, text, ty), ty.full_name()));
        record
            .patch_component(&key, &patch)
            .map_err(|it| ty.problem(invalid(it)))?;
    }
    text.put(record);
    Ok(())
}

/// The component of `entity` with the fields that a tweak gives it, if that gives any.
pub fn read_tweak(
    world: &mut World,
    text: &SceneText,
    record_id: &str,
    entity: Entity,
    ty: &ComponentType,
) -> Option<Box<dyn Reflect>> {
    let part = find_part(world, text, record_id)?;
    let (registry, scene) = (
        world.resource::<AppTypeRegistry>().clone(),
        SceneFileInstance::default(),
    );
    let slots = Values::new(world, &registry.read(), text, &scene).over(&part, entity);
    slots.into_iter().find(|it| it.ty == *ty)?.value
}

/// Takes a component out of a record, if the record exists and has it. One that the entity would
/// inherit, or get from the game's code, is listed in the record's `without`.
pub fn erase_component(world: &World, text: &mut SceneText, record_id: &str, ty: &ComponentType) {
    let Some(mut record) = text.record_or_override(record_id) else {
        return;
    };
    if is_name(ty) {
        record.set_name(None);
    }
    // By hand, one type can be written under both of its names.
    while let Some(key) = key_in(world, text, &record, ty) {
        record.remove_component(&key);
    }
    let is_tweak = record.target().is_some() || !record.with().is_empty();
    let is_inherited = find_part(world, text, record_id).is_some_and(|part| {
        let mut inherited = part
            .layers()
            .filter_map(|(source, it)| Some((&source?.file.text, it)));
        part.node().is_some() || inherited.any(|(text, it)| key_in(world, text, it, ty).is_some())
    });
    set_without(world, text, &mut record, ty, is_tweak || is_inherited);
    text.put(record);
}

/// The name under which a file itself holds a resource of this type.
pub fn resource_key(world: &World, text: &SceneText, ty: &ResourceType) -> Option<String> {
    let names = text.resources().map(|(name, _)| name);
    let means = |name: &&str| ResourceType::in_file(world, text, name).is_ok_and(|it| it == *ty);
    names.filter(means).last().map(String::from)
}

/// Makes a file hold a resource, as [`write_component`] does for a component.
pub fn write_resource(
    world: &mut World,
    root: Entity,
    text: &mut SceneText,
    ty: &ResourceType,
    value: &dyn Reflect,
) -> Result<(), Problem> {
    let (key, before) = (resource_key(world, text, ty), text.clone());
    let source = before
        .resources()
        .filter(|(name, _)| Some(*name) == key.as_deref())
        .last();
    let written = Scene::with(world, root, text, |scene| {
        scene.write(source.map(|(_, source)| source), ty.info(), None, value)
    });
    let written = written.map_err(|why| ty.problem(why))?.unwrap_or_default();
    let key = key.unwrap_or_else(|| {
        let is_clear =
            ResourceType::in_file(world, text, ty.short_name()).is_ok_and(|it| it == *ty);
        declare(
            text,
            if is_clear {
                ty.short_name()
            } else {
                ty.full_name()
            },
            ty.full_name(),
        )
    });
    text.set_resource(&key, &written)
        .map_err(|it| ty.problem(invalid(it)))
}

fn unknown(id: &str) -> Problem {
    Problem::new(format!("the scene has no entity with the id `{id}`"))
}

fn find(world: &World, text: &SceneText, id: &str) -> Result<Part, Problem> {
    find_part(world, text, id).ok_or_else(|| unknown(id))
}

fn own_record(text: &SceneText, id: &str) -> Result<Record, Problem> {
    text.record_or_override(id).ok_or_else(|| unknown(id))
}

pub(crate) fn invalid(error: FormatError) -> String {
    format!("it cannot be saved: {}", error.kind())
}

fn set_without(
    world: &World,
    text: &SceneText,
    record: &mut Record,
    ty: &ComponentType,
    is_listed: bool,
) {
    let listed: Vec<_> = record
        .without()
        .iter()
        .filter(|it| means(world, text, it, ty))
        .cloned()
        .collect();
    if is_listed && listed.is_empty() {
        record.set_without(new_key(world, text, ty), true);
    }
    for name in listed {
        record.set_without(&name, is_listed);
    }
}

/// Records outlive their root, and can be edited before it has spawned. Giving a waiting root an
/// instance would say that it has.
pub(crate) fn instance_of(world: &mut World, root: Entity) -> SceneFileInstance {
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

/// Notes in the file what a name stands for, and returns the name.
pub(crate) fn declare(text: &mut SceneText, key: &str, full_name: &str) -> String {
    if key != full_name && !engine::owns(full_name) {
        text.declare_type(key, full_name);
    }
    key.to_owned()
}
