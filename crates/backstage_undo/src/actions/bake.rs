//! Keeps what bakers make in step with the edits, and writes it to a file.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError},
    entities::EntityRef,
    notices::Notices,
    schedule::{EditorFrame, EditorSystems},
    selection::Selection,
    state::{Mode, PlayState},
};
use backstage_scene::{bake_outdated, baked_text};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{entity_or_selected, scene::settle};
use crate::{Documents, FileKind, History, documents::files};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Params {
    /// The new prefab's file, relative to the asset folder.
    path: String,
    /// The entity, which is baked with all below it. Left out, the selected one.
    entity: Option<EntityRef>,
}

fn bake_to_prefab(world: &mut World, params: Params) -> Result<String, ActionError> {
    settle(world);
    let path = FileKind::Prefab.path(world, &params.path)?;
    let root = entity_or_selected(world, params.entity.as_ref())?;
    let text = baked_text(world, root)
        .map_err(|it| ActionError::failed(format!("cannot bake `{path}`: {it}")))?;
    files::create(world, &path, &text)?;
    world
        .resource_mut::<Notices>()
        .info(format!("Saved {path}"));
    Ok(path)
}

/// A Play bakes only as the shipped game would.
fn follow_edits(world: &mut World, mut seen: Local<(usize, u64)>) {
    let versions = world
        .resource::<Documents>()
        .iter()
        .map(|it| it.1.version());
    let now = (
        world.resource::<History>().steps(),
        versions.fold(0, u64::wrapping_add),
    );
    if Mode::of(world).play == PlayState::Editing && std::mem::replace(&mut *seen, now) != now {
        bake_outdated(world);
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(EditorFrame, follow_edits.in_set(EditorSystems::Apply)).add_action(
        Action::new("prefab.bake", "Bake to prefab…", bake_to_prefab)
            .description("Writes an entity and all below it to a new prefab, with what was baked in place of the authoring components")
            .menu("Prefab", 500)
            .available_if(Mode::is_not_playing)
            .offered_if(Selection::is_not_empty),
    );
}
