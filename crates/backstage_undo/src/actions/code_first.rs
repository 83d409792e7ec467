//! Keeping the edits to entities that the game's code spawns: as tweaks, or as a scene.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability},
    entities::{EntityRef, topmost},
    notices::Notices,
    schedule::{EditorFrame, EditorSystems},
    selection::{Selection, Targets},
    state::Mode,
};
use backstage_scene::{RecordLink, Tweaked, Tweaks};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{scene::settle, step_label};
use crate::{
    DocumentId, EditError, FileKind, History,
    apply::{Applied, Home},
    documents::files,
    history::commit_work,
};

/// Says that a file has been written, and what it lacks.
pub(super) fn announce(world: &mut World, path: &str, left_out: &[String], advice: &str) {
    let mut notices = world.resource_mut::<Notices>();
    match left_out {
        [] => notices.info(format!("Saved {path}{advice}")),
        _ => notices.warn(format!(
            "Saved {path}, but not everything:\n{}{advice}",
            left_out.join("\n")
        )),
    }
}

/// Changes the tweaks of some entities, and writes the file.
fn change_tweaks(
    world: &mut World,
    targets: &Targets,
    verb: &str,
    change: fn(&mut Applied, &mut World, Entity) -> Result<DocumentId, EditError>,
) -> Result<(), ActionError> {
    let entities = targets.find(world)?;
    let (mut document, mut left_out) = (None, Vec::new());
    commit_work(
        world,
        step_label(world, verb, &entities),
        |applied, world| {
            for entity in &entities {
                document = Some(change(applied, world, *entity)?);
            }
            left_out.clone_from(&applied.unstored);
            Ok(())
        },
    )?;
    // The step stands if the file cannot be written: the document is then marked as unsaved.
    match document.map(|it| files::save(world, it, None, false)) {
        Some(Ok(path)) => announce(world, &path, &left_out, ""),
        Some(Err(error)) => world.resource_mut::<Notices>().error(error),
        None => {}
    }
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SaveParams {
    /// The new scene's file, relative to the asset folder.
    path: String,
    /// The entities, which are saved with all below them. Left out, the selection.
    entities: Option<Vec<EntityRef>>,
}

#[derive(Serialize)]
struct SavedScene {
    path: String,
    /// What the file could not hold.
    left_out: Vec<String>,
    /// The line that takes the place of the code that spawned them.
    code: String,
}

fn save_as_scene(world: &mut World, params: SaveParams) -> Result<SavedScene, ActionError> {
    settle(world);
    let path = FileKind::Scene.path(world, &params.path)?;
    let tops = topmost(world, &Targets::from(params.entities).find(world)?);
    if tops.is_empty() {
        return Err(ActionError::failed("no entity is named"));
    }
    let (document, root) = files::add_empty(world, &path)?;
    let (label, mut left_out) = (step_label(world, "Save", &tops), Vec::new());
    let recorded = commit_work(world, format!("{label} as a scene"), |applied, world| {
        left_out = applied.adopt(world, Home { document, root }, &tops)?;
        Ok(())
    });
    let saved = (recorded.map_err(ActionError::from)).and_then(|()| {
        files::save(world, document, None, false).inspect_err(|_| History::retract(world))
    });
    if let Err(error) = saved {
        files::close(world, document)?;
        return Err(error);
    }
    let code = format!("commands.spawn(SceneFile(asset_server.load({path:?})));");
    announce(
        world,
        &path,
        &left_out,
        &format!("\nReplace the code that spawns it by: {code}"),
    );
    Ok(SavedScene {
        path,
        left_out,
        code,
    })
}

fn is_code_selected(world: &World) -> Availability {
    let selected = Selection::primary(world).filter(|it| world.get::<RecordLink>(*it).is_none());
    selected
        .map(drop)
        .ok_or("no entity of the game's code is selected")
}

/// A tweak that cannot be applied is logged when that shows. The editor says so too, once it is open.
fn show_problems(tweaks: Res<Tweaks>, mut notices: ResMut<Notices>, mut shown: Local<usize>) {
    for problem in tweaks.problems().iter().skip(*shown) {
        notices.warn(problem);
        *shown += 1;
    }
}

pub(super) fn plugin(app: &mut App) {
    let is_open = |mode: Res<Mode>| mode.is_open();
    app.add_systems(EditorFrame, show_problems.run_if(is_open.and(resource_exists::<Tweaks>)).in_set(EditorSystems::Sync))
        .add_action(
            Action::new("tweak.save", "Save as tweak", |world, targets: Targets| {
                change_tweaks(world, &targets, "Tweak", Applied::start_tweak)
            })
            .description("Saves the edits to entities of the game's code, to be applied again at every launch")
            .menu("Edit", 400)
            .in_context_menu(500)
            .available_if(Mode::is_not_playing)
            .offered_if(is_code_selected),
        )
        .add_action(
            Action::new("tweak.remove", "Remove tweak", |world, targets: Targets| {
                change_tweaks(world, &targets, "Remove the tweak of", Applied::remove_tweak)
            })
            .description("Leaves entities as the game's code spawns them, from the next launch on")
            .menu("Edit", 401)
            .in_context_menu(501)
            .available_if(Mode::is_not_playing)
            .offered_if(|world| {
                let selected = Selection::primary(world).and_then(|it| world.get::<Tweaked>(it));
                selected.map(drop).ok_or("no entity with a tweak is selected")
            }),
        )
        .add_action(
            Action::new("entity.save_as_scene", "Save as scene…", save_as_scene)
                .description("Turns entities of the game's code into a new scene, and returns the line that spawns it")
                .menu("Edit", 402)
            .in_context_menu(502)
                .available_if(Mode::is_not_playing)
                .offered_if(is_code_selected),
        );
}
