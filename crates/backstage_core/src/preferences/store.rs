//! Between the resources of the pages and their file.

use std::{any::TypeId, collections::HashMap, time::SystemTime};

use backstage_format::Value;
use backstage_scene::reflection::{clear_runtime_only, copy, is_runtime_only};
use bevy::{
    ecs::change_detection::Tick,
    prelude::*,
    reflect::{
        ReflectFromReflect, ReflectMut, ReflectRef, TypeRegistry,
        serde::{TypedReflectDeserializer, TypedReflectSerializer},
    },
};
use serde::de::DeserializeSeed;

use super::{
    PreferencePage, PreferencePages,
    file::{Fields, PagesFile, WHOLE},
};
use crate::settings_file::{self, SettingsFile};

#[derive(Resource, Default)]
struct Stored(HashMap<TypeId, StoredPage>);

struct StoredPage {
    /// As the game set it up. A field that has this value stays out of the file, and so follows
    /// a later change of the default.
    own: Fields,
    /// As it was when the file was last read or written.
    last: Fields,
    /// When that was found to be so.
    compared: Tick,
}

fn access(types: &TypeRegistry, page: PreferencePage) -> Option<&ReflectResource> {
    types.get_type_data(page.type_id)
}

/// A field that cannot be written as text is left out, and lasts for one launch.
fn fields_of(world: &World, page: PreferencePage) -> Fields {
    let types = world.resource::<AppTypeRegistry>().read();
    let Some(whole) = access(&types, page).and_then(|it| it.reflect(world).ok()) else {
        return Fields::new();
    };
    let entry = |name: &str, value: &dyn PartialReflect| {
        if is_runtime_only(whole.as_partial_reflect(), name) {
            return None;
        }
        let mut copy = copy(value, &types).map(PartialReflect::into_partial_reflect);
        let is_cleared = (copy.as_deref_mut()).is_some_and(|it| clear_runtime_only(it, &types));
        let value = copy.as_deref().filter(|_| is_cleared).unwrap_or(value);
        let text = ron::to_string(&TypedReflectSerializer::new(value, &types)).ok()?;
        Some((name.to_owned(), text))
    };
    match whole.reflect_ref() {
        ReflectRef::Struct(fields) => (0..fields.field_len())
            .filter_map(|it| entry(fields.name_at(it)?, fields.field_at(it)?))
            .collect(),
        _ => entry(WHOLE, whole.as_partial_reflect())
            .into_iter()
            .collect(),
    }
}

fn is_finite(value: &Value) -> bool {
    let is_too_large = |it: f64| !(it as f32).is_finite();
    !value.text().parse().is_ok_and(is_too_large)
        && value.items().iter().all(|it| is_finite(it.value()))
}

fn assign(slot: &mut dyn PartialReflect, text: &str, types: &TypeRegistry) -> Result<(), String> {
    let info = slot.get_represented_type_info();
    let kind = info.and_then(|it| types.get(it.type_id()));
    let kind = kind.ok_or("its type is not registered")?;
    if !Value::parse(text).is_ok_and(|it| is_finite(&it)) {
        return Err("a number is not finite".into());
    }
    let mut source = ron::Deserializer::from_str(text).map_err(|it| it.code.to_string())?;
    let read = TypedReflectDeserializer::new(kind, types).deserialize(&mut source);
    let read = read.map_err(|it| it.to_string())?;
    source.end().map_err(|it| it.to_string())?;
    // `apply` would leave a list too long, but it can fill in a struct that has grown since.
    let whole = (kind.data::<ReflectFromReflect>()).and_then(|it| it.from_reflect(&*read));
    match (whole, slot.try_as_reflect_mut()) {
        (Some(whole), Some(slot)) => slot.set(whole).map_err(|_| "it has another type".into()),
        _ => slot.try_apply(&*read).map_err(|it| it.to_string()),
    }
}

/// Returns a complaint for each value that does not suit its field.
fn apply(world: &mut World, page: PreferencePage, fields: &Fields) -> Vec<String> {
    let types = world.resource::<AppTypeRegistry>().clone();
    let types = types.read();
    let Some(mut whole) = access(&types, page).and_then(|it| it.reflect_mut(world).ok()) else {
        return Vec::new();
    };
    let mut complaints = Vec::new();
    for (name, text) in fields {
        let slot = match whole.reflect_mut() {
            _ if name == WHOLE => Some(whole.as_partial_reflect_mut()),
            ReflectMut::Struct(fields) => fields.field_mut(name),
            _ => None,
        };
        if let Some(Err(error)) = slot.map(|it| assign(it, text, &types)) {
            complaints.push(format!("{} `{name}: {text}`: {error}", page.title));
        }
    }
    complaints
}

fn pages(world: &World, is_shared: bool) -> Vec<PreferencePage> {
    world
        .resource::<PreferencePages>()
        .iter()
        .filter(|it| it.is_shared == is_shared)
        .collect()
}

/// When the project's file was last changed, and its length, as of its last reading.
#[derive(Resource, PartialEq)]
struct Stamp(Option<(SystemTime, u64)>);

/// Returns whether the project's file has changed since the last call.
fn restamp(world: &mut World) -> bool {
    let file = settings_file::path_of::<PagesFile<true>>(world)
        .metadata()
        .ok();
    let stamp = Stamp(file.and_then(|it| Some((it.modified().ok()?, it.len()))));
    let has_changed = world.get_resource() != Some(&stamp);
    if has_changed {
        world.insert_resource(stamp);
    }
    has_changed
}

pub(super) fn load<const IS_SHARED: bool>(world: &mut World) {
    if IS_SHARED {
        restamp(world);
    }
    let file = settings_file::read::<PagesFile<IS_SHARED>>(world);
    let mut complaints = Vec::new();
    for page in pages(world, IS_SHARED) {
        let own = fields_of(world, page);
        if let Some(fields) = file.pages.get(page.title) {
            complaints.extend(apply(world, page, fields));
        }
        let (last, compared) = (fields_of(world, page), world.change_tick());
        let state = StoredPage {
            own,
            last,
            compared,
        };
        world
            .get_resource_or_init::<Stored>()
            .0
            .insert(page.type_id, state);
    }
    complain::<IS_SHARED>(world, &complaints);
}

/// Takes up what another program, such as git, has done to the project's file.
fn follow_project_file(world: &mut World) -> Option<()> {
    restamp(world).then_some(())?;
    let file = settings_file::load::<PagesFile<true>>(world)?;
    let mut complaints = Vec::new();
    for page in pages(world, true) {
        let state = world.get_resource::<Stored>()?.0.get(&page.type_id)?;
        let mut fields = state.own.clone();
        fields.extend(file.pages.get(page.title).cloned().unwrap_or_default());
        fields.retain(|name, text| state.last.get(name) != Some(text));
        if !fields.is_empty() {
            // For a value that turns out to be of no use.
            let mut own = state.own.clone();
            own.retain(|name, _| fields.contains_key(name));
            apply(world, page, &own);
            complaints.extend(apply(world, page, &fields));
            // They are in the file already.
            changes(world, page);
        }
    }
    complain::<true>(world, &complaints);
    Some(())
}

fn complain<const IS_SHARED: bool>(world: &mut World, complaints: &[String]) {
    if !complaints.is_empty() {
        settings_file::complain(
            world,
            format!(
                "Some values in {} cannot be used, and have their default\n{}",
                PagesFile::<IS_SHARED>::NAME,
                complaints.join("\n")
            ),
        );
    }
}

/// The fields of a page that have changed, each with its text, or with none if it is as at first.
fn changes(world: &mut World, page: PreferencePage) -> Option<Vec<(String, Option<String>)>> {
    let now = world.change_tick();
    let id = world.components().get_resource_id(page.type_id)?;
    let changed = world.get_resource_change_ticks_by_id(id)?.changed;
    let compared = world
        .get_resource::<Stored>()?
        .0
        .get(&page.type_id)?
        .compared;
    if compared.is_newer_than(changed, now) {
        return None;
    }
    let fields = fields_of(world, page);
    let stored = world.resource_mut::<Stored>().into_inner();
    let state = stored.0.get_mut(&page.type_id)?;
    let changed = (fields.iter()).filter(|(name, text)| state.last.get(*name) != Some(text));
    let changes = changed.map(|(name, text)| {
        let is_chosen = state.own.get(name) != Some(text);
        (name.clone(), is_chosen.then(|| text.clone()))
    });
    let changes: Vec<_> = changes.collect();
    (state.last, state.compared) = (fields, now);
    (!changes.is_empty()).then_some(changes)
}

/// Writes the preferences that have changed to their file, and reads the project's again if that
/// has changed. Otherwise it costs next to nothing.
///
/// The overlay calls it between the user's drags.
pub fn save_preferences(world: &mut World) {
    save::<false>(world);
    save::<true>(world);
    follow_project_file(world);
}

fn save<const IS_SHARED: bool>(world: &mut World) {
    let changed = pages(world, IS_SHARED)
        .into_iter()
        .filter_map(|page| Some((page.title, changes(world, page)?)));
    let changed: Vec<_> = changed.collect();
    if changed.is_empty() {
        return;
    }
    settings_file::update(world, |file: &mut PagesFile<IS_SHARED>| {
        for (title, changes) in &changed {
            if changes.iter().any(|it| it.0 != WHOLE) {
                file.divide(title);
            }
        }
        for (title, changes) in changed {
            let fields = file.pages.entry(title.to_owned()).or_default();
            for (name, text) in changes {
                match text {
                    Some(text) => fields.insert(name, text),
                    None => fields.shift_remove(&name),
                };
            }
        }
    });
}
