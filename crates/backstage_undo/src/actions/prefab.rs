//! Creating, placing and opening prefabs.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, Effect, NoParams},
    entities::{self, EntityRef, topmost, world_from_local},
    ids::{RuntimeId, RuntimeIds},
    notices::Notices,
    selection::{Selection, Targets},
    state::Mode,
};
use backstage_format::files::file_name;
use backstage_scene::{PrefabInstance, Provenance, SharedFiles};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Made, entity::FreeNames, scene::settle};
use crate::{
    Documents, Edit, EditError, FileKind, Transaction,
    apply::{Applied, Home, record_of},
    documents::{files, stage},
    history::commit_work,
    instance_of,
};

fn stem(path: &str) -> &str {
    file_name(path).trim_end_matches(FileKind::Prefab.extension())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CreateParams {
    /// The new file, relative to the asset folder.
    path: String,
    /// The entities. Several get a new parent. Left out, the selection.
    entities: Option<Vec<EntityRef>>,
}

fn create(world: &mut World, params: CreateParams) -> Result<Made, ActionError> {
    settle(world);
    let path = FileKind::Prefab.path(world, &params.path)?;
    files::check_free(world, &path)?;
    let tops = topmost(world, &Targets::from(params.entities).find(world)?);
    let (mut root, mut left_out) = (
        *tops
            .first()
            .ok_or_else(|| ActionError::failed("no entity is named"))?,
        Vec::new(),
    );
    commit_work(
        world,
        format!("Create prefab {}", stem(&path)),
        |applied, world| {
            let (recorded, of_code): (Vec<Entity>, Vec<_>) =
                tops.iter().partition(|it| record_of(world, **it).is_some());
            let home = recorded
                .first()
                .and_then(|it| record_of(world, *it))
                .map(|(home, _)| home);
            let home = home.unwrap_or_else(|| {
                let (document, root) = Documents::spawned_active(world);
                Home { document, root }
            });
            left_out = applied.adopt(world, home, &of_code)?;
            if tops.len() > 1 {
                root = group(applied, world, home, &tops, stem(&path))?;
            }
            applied.extract_prefab(world, root, &path)
        },
    )?;
    Selection::set(world, [root]);
    super::code_first::announce(world, &path, &left_out, "");
    Ok(Made::of(world, root))
}

/// Puts entities under a new one in their midst.
fn group(
    applied: &mut Applied,
    world: &mut World,
    home: Home,
    members: &[Entity],
    name: &str,
) -> Result<Entity, EditError> {
    let parent = entities::parent(world, members[0]);
    let centre = members
        .iter()
        .map(|it| world_from_local(world, *it).translation())
        .sum::<Vec3>()
        / members.len() as f32;
    let place = GlobalTransform::from_translation(centre).reparented_to(
        &parent
            .map(|it| world_from_local(world, it))
            .unwrap_or_default(),
    );
    let group = world.resource_mut::<RuntimeIds>().reserve();
    let spawn = Edit::Spawn {
        entity: group,
        parent: Some(RuntimeId::of(
            world,
            parent
                .filter(|it| record_of(world, *it).is_some())
                .unwrap_or(home.root),
        )),
        components: vec![
            Edit::component(Name::new(FreeNames::of(world).take(name))),
            Edit::component(Some(place).filter(Transform::is_finite).unwrap_or_default()),
            Edit::component(Visibility::Inherited),
        ],
    };
    applied.apply(world, &spawn)?;
    for member in members {
        let entity = RuntimeId::of(world, *member);
        applied.apply(
            world,
            &Edit::Reparent {
                entity,
                parent: Some(group),
                index: None,
            },
        )?;
    }
    group
        .entity(world)
        .ok_or_else(|| EditError::new("the game despawned the new entity at once"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PlaceParams {
    /// The prefab's file, relative to the asset folder.
    path: String,
    /// The instance's parent. Left out, it goes to the top level of the active scene.
    parent: Option<EntityRef>,
    /// Where it goes in its parent, or without one in the world. Left out, where the prefab has its root.
    position: Option<[f32; 3]>,
    /// Whether it is raised until its meshes are nowhere lower than `position`. Models do not count.
    #[serde(default)]
    resting: bool,
}

/// How far the meshes in and below an entity reach under its origin.
fn depth_below(world: &World, entity: Entity) -> f32 {
    let lowest = |it: Entity| {
        let mesh = world
            .get_resource::<Assets<Mesh>>()?
            .get(world.get::<Mesh3d>(it)?)?;
        let points = mesh
            .try_attribute(Mesh::ATTRIBUTE_POSITION)
            .ok()?
            .as_float3()?;
        let place = world_from_local(world, it);
        let heights = points
            .iter()
            .map(|it| place.transform_point((*it).into()).y);
        heights.filter(|it| it.is_finite()).reduce(f32::min)
    };
    let origin = world_from_local(world, entity).translation().y;
    let all = entities::tree(world, entity).into_iter().filter_map(lowest);
    ((origin - all.fold(origin, f32::min)) * 1e3).round() / 1e3
}

fn place(world: &mut World, params: PlaceParams) -> Result<Made, ActionError> {
    let prefab = FileKind::Prefab.path(world, &params.path)?;
    let parent = params.parent.map(|it| it.find(world)).transpose()?;
    // One that was missing or broken when a scene asked for it may be whole by now.
    if SharedFiles::text(world, &prefab).is_err() {
        SharedFiles::replace(world, &prefab, &files::read(world, &prefab)?);
    }
    let text = SharedFiles::text(world, &prefab).map_err(ActionError::failed)?;
    let root = text
        .root()
        .and_then(|it| Provenance::of(world, &text, it.id()));
    let name = root
        .and_then(|it| it.name)
        .unwrap_or_else(|| stem(&prefab).to_owned());
    let name = FreeNames::of(world).take(&name);
    let (entity, label) = (
        world.resource_mut::<RuntimeIds>().reserve(),
        format!("Place {name}"),
    );
    let parent = parent.map(|it| RuntimeId::of(world, it));
    let mut edits = vec![
        Edit::Instantiate {
            entity,
            parent,
            prefab,
        },
        Edit::insert(entity, Name::new(name)),
    ];

    // Whether it has a `Transform` to set shows only once it has spawned.
    crate::finish_gesture(world);
    crate::documents::sync(world);
    let applied = Applied::default().attempt(world, |applied, world| {
        edits
            .iter()
            .try_for_each(|edit| applied.apply(world, edit))?;
        let placed = (entity.entity(world)).filter(|it| world.get::<Transform>(*it).is_some());
        let position = params.position.zip(placed).map(|(position, it)| {
            let lift = if params.resting {
                depth_below(world, it)
            } else {
                0.0
            };
            let position = Vec3::from(position) + Vec3::Y * lift;
            match parent {
                Some(_) => position,
                None => crate::apply::at_top_level(world, position),
            }
        });
        edits.extend(position.map(|it| Edit::set::<Transform>(entity, "translation", it)));
        edits[2..]
            .iter()
            .try_for_each(|edit| applied.apply(world, edit))
    })?;
    crate::History::push(world, Transaction::new(label, edits), applied);
    let entity = entity
        .entity(world)
        .ok_or_else(|| ActionError::failed("the game despawned the new entity at once"))?;
    Selection::set(world, [entity]);
    Ok(Made::of(world, entity))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OpenParams {
    /// The prefab's file. Left out, that of the selected instance.
    path: Option<String>,
}

fn selected_prefab(world: &World) -> Option<&str> {
    let instance = instance_of(world, Selection::primary(world)?)?;
    Some(world.get::<PrefabInstance>(instance)?.path())
}

pub(super) fn is_prefab_selected(world: &World) -> Availability {
    selected_prefab(world)
        .map(drop)
        .ok_or("no prefab instance is selected")
}

fn open(world: &mut World, params: OpenParams) -> Result<(), ActionError> {
    settle(world);
    let path = params
        .path
        .or_else(|| selected_prefab(world).map(String::from));
    stage::enter(
        world,
        &path.ok_or_else(|| ActionError::failed("no prefab instance is selected"))?,
    )
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("prefab.create", "Create prefab…", create)
            .description("Saves entities as a prefab, and makes them its first instance. From an instance it makes a variant")
            .menu("Prefab", 100)
            .in_context_menu(400)
            .available_if(Mode::is_not_playing)
            .offered_if(Selection::is_not_empty),
    )
    .add_action(
        Action::new("prefab.place", "Place prefab…", place)
            .effect(Effect::Edits)
            .description("Adds an instance of a prefab to the active scene")
            .menu("Prefab", 101),
    )
    .add_action(
        Action::new("prefab.open", "Open prefab", open)
            .description("Shows a prefab alone, to be edited. Its instances follow at once")
            .menu("Prefab", 200)
            .in_context_menu(401)
            .available_if(Mode::is_not_playing)
            .offered_if(is_prefab_selected),
    )
    .add_action(
        Action::new("prefab.close", "Leave prefab", |world, _: NoParams| {
            settle(world);
            let title = Documents::isolated(world).map(|it| &world.resource::<Documents>()[it]);
            let unsaved = title.filter(|it| it.is_unsaved()).map(|it| it.title().to_owned());
            stage::leave(world);
            if let Some(title) = unsaved {
                world.resource_mut::<Notices>().info(format!("{title} keeps its unsaved edits. Save all writes them."));
            }
            Ok(())
        })
        .description("Goes back from the prefab that is being edited")
        .menu("Prefab", 201)
        .available_if(|world| Documents::isolated(world).map(drop).ok_or("no prefab is open")),
    );
}
