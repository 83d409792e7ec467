//! Making, opening and binding clips, and gathering them into sets.

use std::collections::HashSet;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Availability, Effect},
    asset_folder::split_label,
    entities::EntityRef,
    ids::RuntimeId,
    naming::numbered,
    selection::{Selection, Targets},
};
use backstage_runtime::animation::{
    AnimationSet, Animator, NamedClip, SET_EXTENSION, TIMELINE_EXTENSION, Timeline,
};
use backstage_ui::AssetSelection;
use backstage_undo::{
    AssetFile, Documents, Edit, Transaction, commit, create_asset_file, step_label,
};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::session::{ClipFile, Session};

fn ends_in(path: &str, extension: &str) -> bool {
    path.to_lowercase().ends_with(&format!(".{extension}"))
}

/// The path that was typed, or else the first free one like `stem`.
fn new_path(
    world: &World,
    typed: Option<String>,
    stem: &str,
    extension: &str,
) -> Result<String, ActionError> {
    match typed {
        Some(path) if ends_in(&path, extension) => Documents::free_path(world, &path),
        Some(path) => Err(ActionError::failed(format!(
            "`{path}` must end in `.{extension}`"
        ))),
        None => Documents::free_path_like(world, stem, &format!(".{extension}")),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewParams {
    /// The new `*.anim.ron`. Left out, one in `animations` that is named after the entity.
    path: Option<String>,
    /// The entity that plays it. Left out, the selected one.
    entity: Option<EntityRef>,
}

fn new(world: &mut World, params: NewParams) -> Result<Value, ActionError> {
    let entity = Targets::from(params.entity.map(|it| vec![it]))
        .find(world)?
        .pop();
    let name = entity
        .and_then(|it| world.get::<Name>(it))
        .map_or("", Name::as_str);
    let name = String::from_iter(
        name.chars()
            .filter(|it| it.is_alphanumeric() || " _-".contains(*it))
            .take(64),
    );
    let name = Some(name.trim())
        .filter(|it| !it.is_empty())
        .unwrap_or("clip");
    let stem = format!("animations/{}", name.to_lowercase());
    let path = new_path(world, params.path, &stem, TIMELINE_EXTENSION)?;
    create_asset_file(world, &path, &Timeline::default())?;
    bind_to(world, &path, entity.as_slice())?;
    Session::reveal(world);
    Ok(json!({ "path": path }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OpenParams {
    /// A `*.anim.ron`, or the clip of a glTF such as `fox.glb#Animation0`.
    path: String,
    /// The entity to show it on. Left out, one that plays it, or else the selected one.
    entity: Option<EntityRef>,
}

fn open(world: &mut World, params: OpenParams) -> Result<(), ActionError> {
    let root = params.entity.map(|it| it.find(world)).transpose()?;
    let file = ClipFile::open(world, &params.path)?;
    Session::open(world, file, root);
    Session::reveal(world);
    Ok(())
}

fn bind_to(world: &mut World, typed: &str, entities: &[Entity]) -> Result<(), ActionError> {
    let (new, file) = if ends_in(typed, SET_EXTENSION) {
        let set = AssetFile::<AnimationSet>::open(world, typed, "set of clips")?;
        let first = set.value(world).clips.into_iter().next();
        let name = first.map(|it| it.name).unwrap_or_default();
        (Animator::from_set(set.handle, name), None)
    } else {
        let file = ClipFile::open(world, typed)?;
        (Animator::new(file.clip.clone()), Some(file))
    };
    let label = step_label(world, "Animate", entities);
    let edits =
        entities.iter().map(
            |it| match (RuntimeId::of(world, *it), world.get::<Animator>(*it)) {
                (id, Some(_)) => Edit::set::<Animator>(id, "source", new.source.clone()),
                (id, None) => Edit::insert(id, new.clone()),
            },
        );
    let transaction = Transaction::new(label, edits);
    commit(world, transaction)?;
    if let Some(file) = file {
        Session::open(world, file, entities.last().copied());
    }
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BindParams {
    /// A `*.anim.ron`, a `*.animset.ron`, or the clip of a glTF such as `fox.glb#Animation0`.
    path: String,
    /// The entities that play it. Left out, the selection.
    entities: Option<Vec<EntityRef>>,
}

fn bind(world: &mut World, params: BindParams) -> Result<(), ActionError> {
    let entities = Targets::from(params.entities).find(world)?;
    bind_to(world, &params.path, &entities)
}

fn holds_clips(path: &str) -> bool {
    path.contains("#Animation")
        || [TIMELINE_EXTENSION, "glb", "gltf"]
            .iter()
            .any(|it| ends_in(path, it))
}

fn has_clips_selected(world: &World) -> Availability {
    let selected = world.resource::<AssetSelection>();
    (selected.iter().any(|it| holds_clips(it)).then_some(()))
        .ok_or("select clips, or a model that has some")
}

/// The clip at a path, or all those of a model.
fn clips_at(world: &mut World, path: &str) -> Result<Vec<NamedClip>, ActionError> {
    if ends_in(path, TIMELINE_EXTENSION) {
        let file = ClipFile::open(world, path)?;
        return Ok(vec![NamedClip::new(file.stem(), file.clip.clone())]);
    }
    let (model, label) = split_label(path);
    let parts = world.run_action("asset.parts", json!({ "path": model }))?;
    let mut clips = Vec::new();
    for part in parts["parts"].as_array().into_iter().flatten() {
        let [own, name] = ["label", "name"].map(|it| part[it].as_str().unwrap_or_default());
        if own.starts_with("Animation") && label.is_none_or(|it| it == own) {
            clips.push(NamedClip::new(
                name,
                ClipFile::open(world, &format!("{model}#{own}"))?.clip,
            ));
        }
    }
    Some(clips)
        .filter(|it| !it.is_empty())
        .ok_or_else(|| ActionError::failed(format!("`{path}` has no clip")))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GatherParams {
    /// Timelines, clips of glTFs, and glTFs for all their clips. Left out, those selected in the Assets panel.
    clips: Option<Vec<String>>,
    /// The new `*.animset.ron`. Left out, one beside the first clip.
    path: Option<String>,
}

fn gather(world: &mut World, params: GatherParams) -> Result<Value, ActionError> {
    let selected = world
        .resource::<AssetSelection>()
        .iter()
        .filter(|it| holds_clips(it));
    let sources = params.clips.unwrap_or_else(|| selected.cloned().collect());
    let first = sources
        .first()
        .ok_or_else(|| ActionError::failed("a set needs a clip"))?;
    let name_start = first.rfind('/').map_or(0, |it| it + 1);
    let stem = first[name_start..]
        .find('.')
        .map_or(&first[..], |it| &first[..name_start + it]);
    let path = new_path(world, params.path, stem, SET_EXTENSION)?;
    let (mut set, mut taken) = (AnimationSet::default(), HashSet::new());
    for source in &sources {
        for mut clip in clips_at(world, source)? {
            let name = numbered(&clip.name).find(|it| taken.insert(it.clone()));
            clip.name = name.unwrap_or_default();
            set.clips.push(clip);
        }
    }
    create_asset_file(world, &path, &set)?;
    AssetSelection::set(world, [path.clone()]);
    Ok(json!({ "path": path }))
}

pub(super) fn plugin(app: &mut App) {
    for action in [
        Action::new("animation.new", "Animate", new)
            .description("Makes a clip, has an entity play it, and opens it in the Animation panel")
            .menu("Assets", 600)
            .in_context_menu(520)
            .offered_if(Selection::is_not_empty),
        Action::new("animation.gather", "Gather clips into a set", gather)
            .description("Makes a set in which clips go by their names")
            .menu("Assets", 601)
            .offered_if(has_clips_selected),
        Action::new("animation.open", "Open clip", open)
            .description("Shows a clip in the Animation panel"),
        Action::new("animation.bind", "Bind clip", bind)
            .description("Has entities play a clip or a set")
            .effect(Effect::Edits),
    ] {
        app.add_action(action);
    }
}
