//! Takes the work of dead processes over, or throws it away.

use std::{cmp::Reverse, fs, io};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Effect},
    asset_folder::AssetFolder,
    notices::Notices,
    state::Mode,
};
use backstage_format::SceneText;
use backstage_scene::SceneFileInstance;
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Journal,
    entry::Step,
    file::{Abandoned, Access},
    offer::{abandoned, file_of, is_unchanged},
    scenes::unsaved,
    work::{SceneWork, Work},
};
use crate::{
    Documents, SCENE_EXTENSION,
    documents::{self, files::write_atomically},
    finish_gesture,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RecoverParams {
    /// The journals, as `recovery.list` names them. Left out, all that can be read.
    journals: Option<Vec<String>>,
    /// Whether to drop the edits that were made in a Play and not kept yet.
    #[serde(default)]
    without_play_edits: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DiscardParams {
    /// The journals, as `recovery.list` names them. Left out, all that can be read.
    journals: Option<Vec<String>>,
}

#[derive(Default, Serialize)]
struct Recovered {
    /// The scenes that have their edits back.
    scenes: Vec<String>,
    /// The files that were written in place of that.
    copies: Vec<String>,
    /// The labels of the steps that were made again.
    edits: Vec<String>,
    /// What cannot be recovered at present, and why. It stays on offer.
    left: Vec<String>,
    /// The labels of the steps that never can be in full.
    lost: Vec<String>,
}

/// Locks the journals that are named, or else all that this editor can read.
fn take(world: &World, names: Option<&[String]>) -> Result<Vec<Abandoned>, ActionError> {
    let is_wanted = |name: &str| names.is_none_or(|it| it.iter().any(|it| it == name));
    let mut taken = abandoned(world, Access::Take, is_wanted);
    let is_missing = |name: &&String| taken.iter().all(|it| it.name != **name);
    if let Some(name) = names.into_iter().flatten().find(is_missing) {
        return Err(ActionError::failed(format!(
            "there is no journal `{name}`, or another process has it"
        )));
    }
    taken.retain(|it| names.is_some() || it.read().is_ok());
    if taken.is_empty() {
        return Err(ActionError::failed("no earlier run has left unsaved work"));
    }
    Ok(taken)
}

fn recover(world: &mut World, params: RecoverParams) -> Result<Recovered, ActionError> {
    let mut all = Vec::new();
    for journal in take(world, params.journals.as_deref())? {
        let work = journal.read().map_err(|problem| {
            ActionError::failed(format!("cannot recover `{}`: {problem}", journal.name))
        })?;
        all.push((journal, work));
    }
    finish_gesture(world);
    documents::sync(world);

    // The newest work wins: it gets the document, and its fields are set last.
    all.sort_by_key(|(journal, work)| (Reverse(work.time), journal.name.clone()));
    let mut done = Recovered::default();
    for (_, work) in &mut all {
        work.scenes.retain(|_, scene| {
            let (bytes, is_whole) = scene.to_bytes();
            work.is_damaged |= !is_whole;
            let error = recover_scene(world, scene, &bytes, &mut done).err();
            let left = error.map(|it| format!("{}: cannot write a copy: {it}", scene.name()));
            left.map(|it| done.left.push(it)).is_some()
        });
    }
    for (_, work) in all.iter_mut().rev() {
        if params.without_play_edits {
            work.play_edits.clear();
        }
        done.lost.extend(work.lost());
        for steps in [&mut work.edits, &mut work.play_edits] {
            steps.retain_mut(|step| !repeat(world, step, &mut done));
        }
    }
    // Otherwise they stay as they are. Recovering the same work twice does no harm.
    if Journal::secure(world) {
        for (journal, rest) in all {
            retire(world, journal, rest);
        }
    }
    report(world, &done);
    Ok(done)
}

fn recover_scene(
    world: &mut World,
    scene: &SceneWork,
    bytes: &[u8],
    done: &mut Recovered,
) -> io::Result<()> {
    let (path, file) = file_of(world, scene).unzip();
    let (path, file) = (path.as_deref(), file.flatten());
    let name = path.unwrap_or("Untitled");
    let open: Vec<_> = unsaved(world).filter(|(_, it)| it.path() == path).collect();
    let is_there = open.iter().any(|(_, it)| it.text().to_bytes() == bytes);
    if is_there || file.as_deref() == Some(bytes) {
        done.scenes.push(name.to_owned());
        return Ok(());
    }
    let file = path.zip(file.as_deref().filter(|it| is_unchanged(scene, it)));
    let why = match SceneText::from_bytes(bytes) {
        Err(error) => format!("cannot be opened with them ({error})"),
        Ok(_) if path.is_some() && file.is_none() => "has changed since".to_owned(),
        Ok(_) if path.is_some() && !open.is_empty() => "has other unsaved edits now".to_owned(),
        Ok(text) => {
            let id = documents::restore(world, file, text, scene.start.placement);
            if Documents::live_root(world, id).is_none()
                && name.to_lowercase().ends_with(SCENE_EXTENSION)
            {
                world.resource_mut::<Notices>().info(format!(
                    "{name} will have its edits when the game spawns it, or when you open it"
                ));
            }
            done.scenes.push(name.to_owned());
            return Ok(());
        }
    };
    let copy = write_copy(world.resource::<AssetFolder>(), path, bytes)?;
    world.resource_mut::<Notices>().warn(format!(
        "Your edits were recovered to {copy}, because {name} {why}"
    ));
    done.copies.push(copy);
    Ok(())
}

/// Writes `level.recovered.scene.ron` beside `level.scene.ron`, with a number if that is taken.
fn write_copy(folder: &AssetFolder, path: Option<&str>, bytes: &[u8]) -> io::Result<String> {
    let untitled = format!("untitled{SCENE_EXTENSION}");
    let path = path.unwrap_or(&untitled);
    let name_start = path.rfind('/').map_or(0, |it| it + 1);
    let dots = path[name_start..].rmatch_indices('.').take(2);
    let end_of_stem = dots.last().map_or(path.len(), |(at, _)| name_start + at);
    let (stem, extension) = path.split_at(end_of_stem);
    fs::create_dir_all(folder.locate(&path[..name_start]))?;
    let (mut copy, mut number) = (format!("{stem}.recovered{extension}"), 1);
    loop {
        let file = folder.locate(&copy);
        // Making the file is what takes the name, so two processes cannot both have it.
        match fs::File::create_new(&file).map(drop) {
            Ok(()) => {
                let written = write_atomically(&file, bytes);
                written.inspect_err(|_| drop(fs::remove_file(&file)))?;
                return Ok(copy);
            }
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            Err(_) if fs::read(&file).is_ok_and(|it| it == bytes) => return Ok(copy),
            Err(_) => number += 1,
        }
        copy = format!("{stem}.recovered-{number}{extension}");
    }
}

/// Sets a step's fields again, leaves in it those that fail, and tells whether it is done with.
fn repeat(world: &mut World, step: &mut Step, done: &mut Recovered) -> bool {
    let (count, mut first_error) = (step.sets.len(), None);
    step.sets.retain(|set| {
        let result = set_field(world, serde_json::from_str(set).unwrap_or_default());
        result.map_err(|it| first_error.get_or_insert(it)).is_err()
    });
    // What it lacks has been named as lost now.
    step.complete = true;
    match first_error {
        Some(error) => done.left.push(format!("{}: {error}", step.label)),
        None if count > 0 => done.edits.push(step.label.clone()),
        None => {}
    }
    step.sets.is_empty()
}

/// Runs `entity.set`. With a `scene`, the entity is a record of that file.
fn set_field(world: &mut World, mut params: serde_json::Value) -> Result<(), ActionError> {
    let scene = params.as_object_mut().and_then(|it| it.remove("scene"));
    // One that has been renamed since can only be known by its ids.
    let exists = |path: &&str| world.resource::<AssetFolder>().locate(path).exists();
    if let Some(path) = scene.as_ref().and_then(|it| it.as_str()).filter(exists) {
        let root = (world.resource::<Documents>().with_path(path))
            .and_then(|it| Documents::live_root(world, it))
            .ok_or_else(|| {
                ActionError::failed(format!("it was made in {path}; open that scene"))
            })?;
        let id = params["entity"].as_str().unwrap_or_default();
        let entity = (world
            .get::<SceneFileInstance>(root)
            .and_then(|it| it.entity(id)))
        .ok_or_else(|| ActionError::failed(format!("{path} has no entity `{id}`")))?;
        params["entity"] = entity.to_bits().into();
    }
    world.run_action("entity.set", params).map(drop)
}

/// Deletes a journal, or leaves in it only the work that is still to be recovered.
pub(super) fn retire(world: &mut World, journal: Abandoned, rest: Work) {
    let (name, mut notices) = (journal.name.clone(), world.resource_mut::<Notices>());
    let copy = rest.is_damaged.then(|| journal.keep_copy()).transpose();
    let result = copy.and_then(|copy| {
        if let Some(copy) = copy {
            notices.warn(format!(
                "A crash journal is damaged, so its last steps are missing.\nIt is kept as {}",
                copy.display()
            ));
        }
        match rest.is_recoverable() {
            true => journal.reduce_to(rest),
            false => journal.remove(),
        }
    });
    if let Err(error) = result {
        notices.warn(format!(
            "The crash journal {name} could not be removed, and will be offered again: {error}"
        ));
    }
}

/// A few lines of a list that may have thousands.
fn some_of(lines: &[String]) -> String {
    const SHOWN: usize = 8;
    match lines.split_at_checked(SHOWN) {
        Some((shown, rest @ [_, ..])) => format!("{}\nand {} more", shown.join("\n"), rest.len()),
        _ => lines.join("\n"),
    }
}

pub(super) fn lost_sentence(lost: &[String]) -> Option<String> {
    let start = "These steps of an earlier run were in no file, and cannot be made again:";
    (!lost.is_empty()).then(|| format!("{start}\n{}", some_of(lost)))
}

fn report(world: &mut World, done: &Recovered) {
    let mut notices = world.resource_mut::<Notices>();
    let mut parts = done.scenes.clone();
    match &done.edits[..] {
        [] => {}
        [only] => parts.push(format!("\"{only}\"")),
        several => parts.push(format!("{} steps outside the scenes", several.len())),
    }
    if !parts.is_empty() {
        notices.info(format!("Recovered {}", parts.join(", ")));
    }
    if !done.left.is_empty() {
        notices.warn(format!(
            "Some work cannot be recovered at present. Try again from the File menu.\n{}",
            some_of(&done.left)
        ));
    }
    if let Some(sentence) = lost_sentence(&done.lost) {
        notices.warn(sentence);
    }
}

fn discard(world: &mut World, params: DiscardParams) -> Result<(), ActionError> {
    for journal in take(world, params.journals.as_deref())? {
        let name = journal.name.clone();
        (journal.remove())
            .map_err(|error| ActionError::failed(format!("cannot discard `{name}`: {error}")))?;
    }
    Ok(())
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("recovery.recover", "Recover unsaved work…", recover)
            .risky_if(|_, params| (params["without_play_edits"] == true).then_some("drops unsaved edits"))
            .description(
                "Brings back what earlier runs left unsaved, to a copy if the file has changed since",
            )
            .menu("File", 301)
            .available_if(Mode::is_not_playing)
            .offered_if(|world| {
                let found = abandoned(world, Access::Look, |_| true).pop();
                found.map(drop).ok_or("no earlier run has left any")
            }),
    )
    .add_action(
        Action::new("recovery.discard", "Discard unsaved work", discard)
            .effect(Effect::Risky("deletes files"))
            .description("Deletes what earlier runs left unsaved").for_programs(),
    );
}
