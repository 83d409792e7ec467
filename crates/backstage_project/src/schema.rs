//! Writes the game's type schema, and keeps it up to date.

use std::{fs, sync::Arc, time::SystemTime};

use backstage_check::schema_file;
use backstage_core::{
    action::{Action, ActionAppExt, ActionError, NoParams},
    asset_folder::write_atomically,
    notices::Notices,
    ownership::{Owner, Ownership},
    preferences::PreferencePages,
    state::EditorState,
};
use backstage_format::schema::Schema;
use bevy::prelude::*;

use crate::project::layout;

/// Types do not come and go while a game runs.
#[derive(Resource)]
struct Known(Arc<Schema>);

#[derive(Resource)]
struct LaunchTime(SystemTime);

pub(crate) fn of(world: &mut World) -> Arc<Schema> {
    if !world.contains_resource::<Known>() {
        let (owners, types) = (
            world.resource::<Ownership>(),
            world.resource::<AppTypeRegistry>().clone(),
        );
        let pages = world.resource::<PreferencePages>().iter();
        let pages: Vec<_> = pages
            .filter_map(|it| Some(types.read().get_type_info(it.type_id)?.type_path()))
            .collect();
        let is_ours = |name: &str| {
            owners
                .of_arguments(name)
                .chain([owners.of_name(name)])
                .any(|it| it == Owner::Editor)
        };
        let schema =
            backstage_scene::schema_of(world, |name| !is_ours(name) && !pages.contains(&name));
        world.insert_resource(Known(schema.into()));
    }
    world.resource::<Known>().0.clone()
}

/// Returns whether the file has changed.
fn write(world: &mut World) -> Result<bool, ActionError> {
    let (file, text) = (layout(world).schema, schema_file::text(&of(world)));
    // Git may have changed its line ends, and a write would have cargo build the game again.
    if fs::read_to_string(&file).is_ok_and(|it| it.lines().eq(text.lines())) {
        return Ok(false);
    }
    let written = write_atomically(&file, text.as_bytes());
    written
        .map(|()| true)
        .map_err(|it| ActionError::failed(format!("cannot write {}: {it}", file.display())))
}

/// Only a project that has a schema wants one.
pub(crate) fn renew(world: &mut World) {
    let file = layout(world).schema;
    let is_newer =
        || schema_file::read(&file).is_err_and(|it| it.message().contains("has version"));
    // One that came after the launch, as by a pull, may describe later code than this.
    let launch = world.resource::<LaunchTime>().0;
    let is_from_before = fs::metadata(&file)
        .and_then(|it| it.modified())
        .is_ok_and(|it| it <= launch);
    if is_from_before && !is_newer() {
        _ = write(world).map_err(|it| world.resource_mut::<Notices>().warn(it));
    }
}

fn export(world: &mut World, _: NoParams) -> Result<String, ActionError> {
    let news = if write(world)? {
        "Saved"
    } else {
        "Nothing has changed in"
    };
    let file = layout(world).schema.display().to_string();
    world
        .resource_mut::<Notices>()
        .info(format!("{news} {file}"));
    Ok(file)
}

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(LaunchTime(SystemTime::now()));
    app.add_systems(OnEnter(EditorState::Open), renew.run_if(run_once)).add_action(
        Action::new("project.export_schema", "Export schema", export)
            .description("Writes the game's types to `backstage.schema.json`, for `backstage check` and generated code. From then on the editor keeps that up to date")
            .menu("Project", 310),
    );
}
