//! Finds the work that dead processes left, and says so.

use std::{cmp::Reverse, fs};

use backstage_core::{
    action::{Action, ActionAppExt, Effect, NoParams},
    asset_folder::AssetFolder,
    notices::Notices,
    schedule::{LaunchedSystems, OnLaunched},
    session,
    state::EditorState,
};
use bevy::prelude::*;
use serde::Serialize;

use super::{
    Journal,
    entry::{Step, file_hash},
    file::{Abandoned, Access, remove_unfinished},
    recover::{lost_sentence, retire},
    scenes::unsaved,
    work::{SceneWork, Work},
};
use crate::documents::PartlyRepeated;

/// The unsaved work that one process left when it ended.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Recoverable {
    /// Names it to `recovery.recover` and `recovery.discard`.
    pub journal: String,
    /// When it was last added to, in seconds since 1970.
    pub time: u64,
    /// The label of the last step.
    pub last_step: Option<String>,
    /// The paths of the scenes with unsaved edits, or "Untitled".
    pub scenes: Vec<String>,
    /// Those whose file has changed since, so that they would be recovered to a copy.
    pub changed: Vec<String>,
    /// The labels of the steps that no file holds, and that can be made again.
    pub edits: Vec<String>,
    /// The same for the steps of a Play that were not kept yet.
    pub play_edits: Vec<String>,
    /// The labels of the steps that cannot be made again in full.
    pub lost: Vec<String>,
    /// Whether the journal is cut short or damaged, so that its last steps are missing.
    pub damaged: bool,
    /// Why this editor cannot read the journal at all.
    pub problem: Option<String>,
}

/// The journals that are on offer, of those whose name `is_wanted`.
pub(super) fn abandoned(
    world: &World,
    access: Access,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Abandoned> {
    let own = world.resource::<Journal>();
    Abandoned::all(world.resource::<AssetFolder>(), access, |name| {
        name != own.name && Some(name) != own.inherited.as_deref() && is_wanted(name)
    })
}

/// The path of a scene as one that stays in the asset folder, and what that file holds now.
pub(super) fn file_of(world: &World, scene: &SceneWork) -> Option<(String, Option<Vec<u8>>)> {
    let folder = world.resource::<AssetFolder>();
    let path = folder.clean(scene.start.path.as_ref()?).ok()?;
    let bytes = fs::read(folder.locate(&path)).ok();
    Some((path, bytes))
}

/// Whether these are the bytes that a scene's edits were made to.
pub(super) fn is_unchanged(scene: &SceneWork, file: &[u8]) -> bool {
    scene.start.file_hash == Some(file_hash(file))
}

fn describe(world: &World, work: &Work) -> Recoverable {
    let labels = |steps: &[Step]| {
        let repeatable = steps.iter().filter(|it| !it.sets.is_empty());
        repeatable.map(|it| it.label.clone()).collect()
    };
    let has_changed = |scene: &&SceneWork| {
        file_of(world, scene)
            .is_some_and(|(_, file)| !file.is_some_and(|it| is_unchanged(scene, &it)))
    };
    let (scenes, name) = (work.scenes.values(), |it: &SceneWork| it.name().to_owned());
    Recoverable {
        time: work.time,
        last_step: work.last_step.clone(),
        scenes: scenes.clone().map(name).collect(),
        changed: scenes.filter(has_changed).map(name).collect(),
        edits: labels(&work.edits),
        play_edits: labels(&work.play_edits),
        lost: work.lost(),
        damaged: work.is_damaged,
        ..default()
    }
}

/// The unsaved work of processes that have ended, newest first. It reads their journals.
pub fn recoverable(world: &World) -> Vec<Recoverable> {
    let describe = |journal: Abandoned| {
        let found = match journal.read() {
            Ok(work) => work.is_recoverable().then(|| describe(world, &work))?,
            Err(problem) => Recoverable {
                problem: Some(problem),
                ..default()
            },
        };
        let journal = journal.name;
        Some(Recoverable { journal, ..found })
    };
    let journals = abandoned(world, Access::Look, |_| true).into_iter();
    let mut all: Vec<_> = journals.filter_map(describe).collect();
    all.sort_by_key(|it| (Reverse(it.time), it.journal.clone()));
    all
}

fn inherit(world: &mut World) {
    let name = session::take(world, "journal");
    world.resource_mut::<Journal>().inherited = name;
}

/// A Restart carries the work over by itself. Once this journal holds that work, the old one
/// keeps only the edits that could not be repeated.
fn release_inherited(world: &mut World) {
    let Some(name) = world.resource_mut::<Journal>().inherited.take() else {
        return;
    };
    for journal in abandoned(world, Access::Take, |it| it == name) {
        let has_arrived = |scene: &SceneWork| {
            unsaved(world).any(|(_, it)| it.path() == scene.start.path.as_deref())
        };
        let work = journal.read().ok();
        let Some(work) = work.filter(|it| it.scenes.values().all(has_arrived)) else {
            continue;
        };
        let mut rest = Work {
            time: work.time,
            ..default()
        };
        // As for an entity that the game spawns only later.
        if let Some(PartlyRepeated(made)) = world.remove_resource() {
            rest.edits = work.edits;
            rest.edits.retain_mut(|step| {
                step.sets.retain(|it| !made.contains(it));
                !step.sets.is_empty()
            });
        }
        if Journal::secure(world) {
            retire(world, journal, rest);
        }
    }
}

/// For a game that is launched with the editor closed, where only the log can tell.
fn announce(world: &mut World) {
    for found in recoverable(world).iter().filter(|it| it.problem.is_none()) {
        let what = match found.scenes.is_empty() {
            true => "edits that no file holds".to_owned(),
            false => found.scenes.join(", "),
        };
        warn!("An earlier run left unsaved work: {what}. Open the editor to recover it");
    }
}

/// Tells of the journals that have nothing to offer, and clears away those that never will.
fn tidy(world: &mut World) {
    remove_unfinished(world.resource::<AssetFolder>());
    let mut spent = Vec::new();
    for journal in abandoned(world, Access::Look, |_| true) {
        match journal.read() {
            Ok(work) if work.is_recoverable() => {}
            Ok(work) => spent.push((journal.name, work)),
            Err(problem) => world.resource_mut::<Notices>().warn(format!(
                "The crash journal {} is left as it is: {problem}",
                journal.name
            )),
        }
    }
    for (name, work) in spent {
        if let Some(journal) = abandoned(world, Access::Take, |it| it == name).pop() {
            if let Some(sentence) = lost_sentence(&work.lost()) {
                world.resource_mut::<Notices>().warn(sentence);
            }
            retire(world, journal, work);
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    session::keep(app, "journal", |world| {
        world.resource::<Journal>().name.clone()
    });
    app.add_systems(Startup, inherit)
        .add_systems(
            OnLaunched,
            (release_inherited, announce)
                .chain()
                .after(LaunchedSystems::Spawn),
        )
        .add_systems(OnEnter(EditorState::Open), tidy.run_if(run_once))
        .add_action(
            Action::new(
                "recovery.list",
                "List unsaved work",
                |world, _: NoParams| Ok(recoverable(world)),
            )
            .effect(Effect::Reads)
            .description("Lists the unsaved work that earlier runs left, newest first")
            .for_programs(),
        );
}
