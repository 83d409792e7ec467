//! The components that can be added and the resources that can be shown, and why others cannot.

use std::any::TypeId;

use backstage_core::{
    ownership::{Owner, Ownership},
    preferences::PreferencePages,
};
use backstage_runtime::Tags;
use backstage_scene::{ComponentType, ResourceType, reflection::invent};
use backstage_ui::icons;
use bevy::prelude::*;

use crate::words::sentence;

/// A heading of the list of components.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Category {
    rank: usize,
    pub title: String,
    pub icon: &'static str,
}

pub(crate) const GAME: &str = "This game";

/// The categories of the engine's and Rapier's components, each with the starts of its types' names.
const CATEGORIES: [(&str, &str, &[&str]); 9] = [
    (
        "Physics",
        icons::ATOM,
        &["bevy_rapier", "avian", "backstage_runtime::rapier"],
    ),
    (
        "Meshes and rendering",
        icons::CUBE,
        &[
            "bevy_pbr",
            "bevy_mesh",
            "bevy_gltf",
            "bevy_camera::visibility",
            "bevy_scene",
        ],
    ),
    ("Lights", icons::LIGHTBULB, &["bevy_light"]),
    (
        "Cameras and effects",
        icons::VIDEO_CAMERA,
        &[
            "bevy_camera",
            "bevy_core_pipeline",
            "bevy_post_process",
            "bevy_anti_alias",
            "bevy_render",
        ],
    ),
    ("Sprites", icons::IMAGE, &["bevy_sprite"]),
    (
        "User interface",
        icons::LAYOUT,
        &["bevy_ui", "bevy_input_focus", "bevy_a11y"],
    ),
    ("Text", icons::TEXT_T, &["bevy_text"]),
    ("Sound", icons::SPEAKER_HIGH, &["bevy_audio"]),
    (
        "Animation",
        icons::FILM_STRIP,
        &["bevy_animation", "backstage_runtime::animation"],
    ),
];

/// The starts of the names of components that only the engine has a use for.
const MACHINERY: [&str; 7] = [
    "backstage_scene::",
    "bevy_pbr::components::Render",
    "bevy_picking::pointer::",
    "bevy_render::sync_world::",
    "bevy_render::view::visibility::Render",
    "bevy_render::view::window::",
    "bevy_window::",
];

fn category(owner: Owner, name: &str) -> Category {
    let is_listed = |(.., starts): &(_, _, &[&str])| starts.iter().any(|it| name.starts_with(it));
    let (rank, title, icon) = match (owner, CATEGORIES.iter().position(is_listed)) {
        (Owner::Game, _) => (0, GAME.to_owned(), icons::GAME_CONTROLLER),
        (_, Some(at)) => (1 + at, CATEGORIES[at].0.to_owned(), CATEGORIES[at].1),
        (Owner::Library, _) if !name.starts_with("backstage_") => (
            100,
            name.split("::").next().unwrap_or_default().to_owned(),
            icons::PACKAGE,
        ),
        _ => (200, "Other".to_owned(), icons::PUZZLE_PIECE),
    };
    Category { rank, title, icon }
}

/// A type, or else the attributes to paste above it so that the editor can use it.
#[derive(Clone)]
pub(crate) struct Entry<T> {
    pub title: String,
    pub full_name: String,
    pub kind: Result<T, String>,
}

impl<T> Entry<T> {
    fn new(full_name: &str, kind: Result<T, String>) -> Self {
        Self {
            title: sentence(&ShortName(full_name).to_string()),
            full_name: full_name.to_owned(),
            kind,
        }
    }
}

/// What a type lacks. `role` is `Component` or `Resource`, and `has_role` whether it reflects that.
fn lacks(world: &World, id: TypeId, name: &str, role: &str, has_role: bool) -> String {
    let info = world.resource::<AppTypeRegistry>().read().get_type_info(id);
    // A resource is only ever changed, while a component has to be made.
    let needs_default = role == "Component"
        && info
            .and_then(|it| invent(world, it))
            .is_none_or(|it| it.try_as_reflect().is_none());
    let wanted = |names: [(&str, bool); 2]| {
        let names: Vec<_> = names.iter().filter(|it| it.1).map(|it| it.0).collect();
        names.join(", ")
    };
    let derives = wanted([("Reflect", info.is_none()), ("Default", needs_default)]);
    let reflects = wanted([(role, !has_role), ("Default", needs_default)]);
    let mut lines = Vec::new();
    lines.extend((!derives.is_empty()).then(|| format!("#[derive({derives})]")));
    lines.extend((!reflects.is_empty()).then(|| format!("#[reflect({reflects})]")));
    if info.is_none() && name.contains('<') {
        lines.push(format!(
            "// And in a plugin: app.register_type::<{}>();",
            ShortName(name)
        ));
    }
    if lines.is_empty() {
        lines.push("// Remove `from_reflect = false` from its #[reflect(...)]".to_owned());
    }
    lines.join("\n")
}

fn has_data<D: bevy::reflect::TypeData>(world: &World, id: TypeId) -> bool {
    world
        .resource::<AppTypeRegistry>()
        .read()
        .get_type_data::<D>(id)
        .is_some()
}

/// The components to offer, by category, without those that `is_there` already.
pub(crate) fn components(
    world: &World,
    is_there: impl Fn(TypeId) -> bool,
) -> Vec<(Category, Entry<ComponentType>)> {
    let owners = world.resource::<Ownership>();
    let fix = |id, name: &str| {
        lacks(
            world,
            id,
            name,
            "Component",
            has_data::<ReflectComponent>(world, id),
        )
    };
    let mut entries = Vec::new();
    for kind in ComponentType::all(world) {
        let (id, name) = (kind.type_id(), kind.full_name());
        let is_machinery = owners.of_name(name) == Owner::Editor
            || MACHINERY.iter().any(|it| name.starts_with(it));
        // The panel's heading edits these two.
        let is_in_heading = [TypeId::of::<Name>(), TypeId::of::<Tags>()].contains(&id);
        if kind.is_derived() || is_there(id) || is_machinery || is_in_heading {
            continue;
        }
        if kind.default_value(world).is_some() {
            entries.push(Entry::new(name, Ok(kind)));
        } else if owners.of_name(name) == Owner::Game {
            entries.push(Entry::new(name, Err(fix(id, name))));
        }
    }
    // Any that a system of the game names is known to the world, reflected or not.
    for info in world.components().iter_registered() {
        let name = info.name().to_string();
        if let Some(id) = info.type_id()
            && world.components().get_valid_id(id) == Some(info.id())
            && owners.of_name(&name) == Owner::Game
            && !is_there(id)
            && ComponentType::by_id(world, id).is_none_or(|it| !it.is_insertable())
        {
            entries.push(Entry::new(&name, Err(fix(id, &name))));
        }
    }
    let mut entries: Vec<_> = (entries.into_iter())
        .map(|it| (category(owners.of_name(&it.full_name), &it.full_name), it))
        .collect();
    entries.sort_by_cached_key(|(category, it)| {
        (category.clone(), it.kind.is_err(), it.title.clone())
    });
    entries
}

/// Of the engine's many resources, those that belong to a level. An action can store any other.
const ENGINE_SETTINGS: [&str; 7] = [
    "ClearColor",
    "DirectionalLightShadowMap",
    "FixedTimestep",
    "GlobalAmbientLight",
    "GlobalVolume",
    "Gravity",
    "PointLightShadowMap",
];

/// What a resource is to the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Game,
    /// One of the engine's that is meant to be set.
    Setting,
    Library,
    /// What the engine keeps for itself, which is only shown.
    Internal,
}

/// None for the editor's own resources, and for the pages of the preferences.
pub(crate) fn role_of(world: &World, id: TypeId, name: &str) -> Option<Role> {
    let is_page = world
        .resource::<PreferencePages>()
        .iter()
        .any(|it| it.type_id == id);
    match world.resource::<Ownership>().of_name(name) {
        _ if is_page => None,
        Owner::Editor => None,
        Owner::Game => Some(Role::Game),
        _ if ENGINE_SETTINGS.contains(&ShortName(name).to_string().as_str()) => Some(Role::Setting),
        Owner::Library => Some(Role::Library),
        // A state has a row of its own.
        Owner::Engine => (!name.starts_with("bevy_state::")).then_some(Role::Internal),
    }
}

/// The resources that the world has at present, by title.
pub(crate) fn resources(world: &World) -> Vec<(Role, Entry<ResourceType>)> {
    let mut entries = Vec::new();
    for ty in ResourceType::all(world) {
        if let Some(role) =
            role_of(world, ty.type_id(), ty.full_name()).filter(|_| ty.get(world).is_some())
        {
            let mut entry = Entry::new(ty.full_name(), Ok(ty.clone()));
            // `Time<Real>` and `Time<Fixed>` would read alike.
            entry
                .title
                .extend(ty.short_name().find('<').map(|at| &ty.short_name()[at..]));
            entries.push((role, entry));
        }
    }
    for (info, _) in world.iter_resources() {
        let name = info.name().to_string();
        if let Some(id) = info
            .type_id()
            .filter(|it| ResourceType::by_id(world, *it).is_none())
            && role_of(world, id, &name) == Some(Role::Game)
        {
            let fix = lacks(
                world,
                id,
                &name,
                "Resource",
                has_data::<ReflectResource>(world, id),
            );
            entries.push((Role::Game, Entry::new(&name, Err(fix))));
        }
    }
    entries.sort_by_cached_key(|(_, it)| (it.kind.is_err(), it.title.clone()));
    entries
}
