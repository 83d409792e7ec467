//! From the names that people and files use to component types, and back.

pub(crate) use backstage_format::names::{shorten, suggestion};
use backstage_format::{Record, SceneText};
use bevy::{prelude::*, reflect::TypeRegistry};

use crate::{ComponentType, Problem, adapter::Catalog, engine};

/// The component types that have `name` as their short or full name.
fn candidates(world: &World, name: &str) -> Vec<ComponentType> {
    let named = |ty: &ComponentType| ty.short_name() == name || ty.full_name() == name;
    let Some(registry) = world.get_resource::<AppTypeRegistry>() else {
        return Vec::new();
    };
    if registry.read().is_ambiguous(name) {
        let mut types = ComponentType::known(world);
        types.retain(named);
        types.sort_by_key(ComponentType::full_name);
        return types;
    }
    let registry = registry.read();
    let reflected = (registry.get_with_short_type_path(name))
        .or_else(|| registry.get_with_type_path(name))
        .map(|registration| registration.type_id());
    let catalog = world.get_resource::<Catalog>();
    let adapted = catalog
        .into_iter()
        .flat_map(|catalog| catalog.adapters.keys().copied());
    (adapted.filter(|&id| Some(id) != reflected).chain(reflected))
        .filter_map(|id| ComponentType::find(world, &registry, id))
        .filter(named)
        .collect()
}

fn only(
    name: &str,
    mut types: Vec<ComponentType>,
    world: &World,
) -> Result<ComponentType, Problem> {
    if types.len() > 1 {
        let names: Vec<_> = types
            .iter()
            .map(|ty| format!("`{}`", ty.full_name()))
            .collect();
        return Err(Problem::new(format!(
            "`{name}` could be {}; use the full name",
            names.join(" or ")
        )));
    }
    types.pop().ok_or_else(|| {
        let known = ComponentType::known(world);
        let mut hint = suggestion(&shorten(name), known.iter().map(ComponentType::short_name));
        if hint.is_empty() {
            hint.push_str(
                "; a game's component needs `#[derive(Reflect)]` and `#[reflect(Component)]`",
            );
        }
        Problem::new(format!("no component `{name}`{hint}"))
    })
}

pub(crate) fn find(world: &World, name: &str) -> Result<ComponentType, Problem> {
    only(name, candidates(world, name), world)
}

/// The type that the game says once had this name.
pub(crate) fn renamed(world: &World, former: &str) -> Option<std::any::TypeId> {
    let catalog = world.get_resource::<Catalog>()?;
    catalog.renamed.get(&shorten(former)).copied()
}

fn candidates_in_file(world: &World, text: &SceneText, name: &str) -> Vec<ComponentType> {
    let declared = text.full_type_name(name).unwrap_or(name);
    let mut types = candidates(world, declared);
    if types.is_empty() {
        // The type may have moved to another module since the file was written.
        types = candidates(world, &shorten(declared));
        types.retain(|ty| engine::owns(ty.full_name()) == engine::owns(declared));
        if types.is_empty() {
            types.extend(renamed(world, declared).and_then(|id| ComponentType::by_id(world, id)));
        }
    } else if types.len() > 1 && types.iter().any(|ty| engine::owns(ty.full_name())) {
        // The editor declares every type but Bevy's, so a game that later defines a `Node` of its
        // own does not change what its files mean.
        types.retain(|ty| engine::owns(ty.full_name()));
    }
    types
}

/// The type that `name` stands for in a file.
pub(crate) fn find_in_file(
    world: &World,
    text: &SceneText,
    name: &str,
) -> Result<ComponentType, Problem> {
    only(name, candidates_in_file(world, text, name), world)
}

/// [`find_in_file`] for the asset loader, which has no world, and so knows no adapters.
pub(crate) fn find_registered(
    registry: &TypeRegistry,
    text: &SceneText,
    name: &str,
) -> Option<&'static bevy::reflect::TypeInfo> {
    let declared = text.full_type_name(name).unwrap_or(name);
    let registration = (registry.get_with_type_path(declared))
        .or_else(|| registry.get_with_short_type_path(&shorten(declared)))?;
    Some(registration.type_info())
}

pub(crate) fn means(world: &World, text: &SceneText, name: &str, ty: &ComponentType) -> bool {
    matches!(&candidates_in_file(world, text, name)[..], [only] if only == ty)
}

/// The name under which `record` holds a component of this type. Of two, the last is the one that spawns.
pub(crate) fn key_in(
    world: &World,
    text: &SceneText,
    record: &Record,
    ty: &ComponentType,
) -> Option<String> {
    let names = record.components().map(|(name, _)| name);
    names
        .filter(|name| means(world, text, name, ty))
        .last()
        .map(str::to_owned)
}

/// The name for a component that is new to its record: the short one, unless that means another type.
pub(crate) fn new_key(world: &World, text: &SceneText, ty: &ComponentType) -> &'static str {
    if means(world, text, ty.short_name(), ty) {
        ty.short_name()
    } else {
        ty.full_name()
    }
}
