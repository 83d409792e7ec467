//! The actions that make, move and delete files.

mod copying;
mod moving;
mod references;

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect},
    asset_folder::AssetFolder,
    loaders::loader_for,
    state::Mode,
};
use backstage_scene::TWEAKS_FILE;
use backstage_ui::{AssetKinds, AssetSelection};
use backstage_undo::{Documents, commit_file_work};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub(crate) use copying::free_name;
use copying::write_new;
use moving::Move;
pub(crate) use moving::meta_of;
pub(crate) use references::{References, named_file, resolve_uri};

use crate::{
    index::AssetIndex,
    kinds::{below, file_of, join, split_path, upwards},
};

/// Where deleted files go. It is the system's trash, unless a test puts another function here.
#[derive(Resource, Clone, Copy, Debug)]
pub struct Trash(pub fn(&Path) -> Result<(), String>);

impl Default for Trash {
    fn default() -> Self {
        Self(|file| trash::delete(file).map_err(|it| it.to_string()))
    }
}

/// The parameters of an action that works on some files.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Paths {
    /// Files or folders, relative to the asset folder. Left out, those selected in the Assets panel.
    pub paths: Option<Vec<String>>,
}

impl Paths {
    /// Clean paths of things that exist, without those that are inside another of them.
    pub fn find(&self, world: &World) -> Result<Vec<String>, ActionError> {
        let folder = world.resource::<AssetFolder>();
        let selected = world.resource::<AssetSelection>();
        let (mut found, mut all) = (Vec::new(), HashSet::new());
        for typed in self.paths.as_deref().unwrap_or(selected) {
            if file_of(typed) != typed {
                return Err(ActionError::failed(format!(
                    "`{typed}` is only a part of a file"
                )));
            }
            let path = folder.clean(typed).map_err(ActionError::failed)?;
            if !folder.locate(&path).exists() {
                return Err(ActionError::failed(format!(
                    "there is no `{path}` in the asset folder"
                )));
            }
            found.extend(all.insert(path.clone()).then_some(path));
        }
        found.retain(|path| !upwards(path).skip(1).any(|it| all.contains(it)));
        match found.is_empty() {
            true => Err(ActionError::failed("no asset is selected")),
            false => Ok(found),
        }
    }
}

/// The asset path of a folder, which is empty for the asset folder itself.
fn folder_path(world: &World, typed: &str) -> Result<String, ActionError> {
    match typed {
        "" | "." | "./" => Ok(String::new()),
        _ => world
            .resource::<AssetFolder>()
            .clean(typed)
            .map_err(ActionError::failed),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CreateParams {
    /// An item of the Create menu, such as `Folder`, `Scene` or `Standard material`.
    kind: String,
    /// The new file, relative to the asset folder. Its extension may be left out.
    path: String,
}

fn create(
    world: &mut World,
    CreateParams { kind, path }: CreateParams,
) -> Result<Value, ActionError> {
    let kinds = world.resource::<AssetKinds>().clone();
    let template = kinds
        .iter()
        .find_map(|it| Some((it, it.contents(world, &kind)?)));
    let path = match &template {
        Some((kind, _)) if kind.ending_of(&path).is_none() => {
            format!("{path}.{}", kind.extensions().first().unwrap_or(&"txt"))
        }
        _ => path,
    };
    let path = Documents::free_path(world, &path)?;
    let file = world.resource::<AssetFolder>().locate(&path);
    let made = match template {
        Some((_, contents)) => {
            contents.and_then(|it| write_new(&file, &it[..]).map_err(|it| it.to_string()))
        }
        None if kind.eq_ignore_ascii_case("Folder") => {
            fs::create_dir_all(file).map_err(|it| it.to_string())
        }
        None => Err(format!(
            "`{kind}` is none of: Folder, {}",
            Vec::from_iter(kinds.iter().flat_map(|it| it.templates())).join(", ")
        )),
    };
    made.map_err(|why| ActionError::failed(format!("cannot create `{path}`: {why}")))?;
    AssetIndex::touch(world, &path);
    backstage_scene::SharedFiles::renew(world, &path);
    Ok(json!({ "path": path }))
}

fn duplicate(world: &mut World, paths: Paths) -> Result<Value, ActionError> {
    let (paths, folder) = (paths.find(world)?, world.resource::<AssetFolder>().clone());
    let copy = |path: &String| copying::copy(world, &folder.locate(path), path);
    let copies = paths.iter().map(copy).collect::<Result<Vec<_>, _>>()?;
    AssetSelection::set(world, copies.clone());
    Ok(json!({ "paths": copies }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ImportParams {
    /// Files or folders anywhere on this computer.
    files: Vec<PathBuf>,
    /// The folder that they are copied to. Left out, the asset folder itself.
    #[serde(default)]
    folder: String,
}

fn import(world: &mut World, params: ImportParams) -> Result<Value, ActionError> {
    let folder = folder_path(world, &params.folder)?;
    if let Some(missing) = params.files.iter().find(|it| !it.is_file() && !it.is_dir()) {
        return Err(ActionError::failed(format!(
            "there is no file `{}`",
            missing.display()
        )));
    }
    let copies = params
        .files
        .iter()
        .map(|it| copying::import(world, it, &folder));
    Ok(json!({ "paths": copies.collect::<Result<Vec<_>, _>>()? }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RenameParams {
    /// A file or a folder.
    path: String,
    /// Its new path, which must be free.
    to: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MoveParams {
    /// Files or folders. Left out, those selected in the Assets panel.
    paths: Option<Vec<String>>,
    /// The folder that they go to. Empty for the asset folder itself.
    folder: String,
}

fn rename(world: &mut World, RenameParams { path, to }: RenameParams) -> Result<(), ActionError> {
    let from = Paths {
        paths: Some(vec![path]),
    }
    .find(world)?;
    let to = world
        .resource::<AssetFolder>()
        .clean(&to)
        .map_err(ActionError::failed)?;
    if to.split('/').any(|it| it.starts_with('.')) || to.ends_with(".meta") {
        return Err(ActionError::failed(format!(
            "`{to}` would be hidden; choose another name"
        )));
    }
    relocate(world, "Rename", from.into_iter().zip([to]).collect())
}

fn move_into(
    world: &mut World,
    MoveParams { paths, folder }: MoveParams,
) -> Result<(), ActionError> {
    let folder = folder_path(world, &folder)?;
    let pairs = Paths { paths }
        .find(world)?
        .into_iter()
        .map(|it| (it.clone(), join(&folder, split_path(&it).1)));
    relocate(world, "Move", pairs.collect())
}

fn relocate(
    world: &mut World,
    verb: &str,
    mut pairs: Vec<(String, String)>,
) -> Result<(), ActionError> {
    pairs.retain(|(from, to)| from != to);
    let label = match &pairs[..] {
        [] => return Ok(()),
        [(only, _)] => format!("{verb} {}", split_path(only).1),
        _ => format!("{verb} {} files", pairs.len()),
    };
    let asset_type = |path| Some(loader_for(world, path)?.asset_type_id());
    for (from, to) in &pairs {
        if from == TWEAKS_FILE {
            return Err(ActionError::failed(format!(
                "cannot move `{from}`: the game looks for its tweaks only there"
            )));
        }
        if asset_type(from).is_some_and(|it| asset_type(to) != Some(it)) {
            return Err(ActionError::failed(format!(
                "cannot move `{from}` to `{to}`: the end of its name says what it holds, and has to stay"
            )));
        }
    }
    commit_file_work(world, label, Move::new(pairs))
}

fn delete(world: &mut World, paths: Paths) -> Result<Value, ActionError> {
    let paths = paths.find(world)?;
    let users = References::find(world).users_of(&paths);
    let (Trash(trash), folder) = (
        *world.resource::<Trash>(),
        world.resource::<AssetFolder>().clone(),
    );
    for path in &paths {
        trash(&folder.locate(path)).map_err(|why| {
            ActionError::failed(format!("`{path}` cannot go to the trash: {why}"))
        })?;
        let meta = folder.locate(&meta_of(path));
        let _ = meta.exists().then(|| trash(&meta));
        Documents::follow_deletion(world, |it| below(path, it).is_some());
        AssetIndex::touch(world, path);
    }
    AssetSelection::set(world, []);
    Ok(json!({ "paths": paths, "used_by": users }))
}

fn reveal(world: &mut World, paths: Paths) -> Result<(), ActionError> {
    let file = world
        .resource::<AssetFolder>()
        .locate(&paths.find(world)?[0]);
    // Opening the file itself would run it, if it is a program.
    let folder = file.ancestors().find(|it| it.is_dir()).unwrap_or(&file);
    opener::open(folder)
        .map_err(|error| ActionError::failed(format!("no file manager could be started: {error}")))
}

pub(crate) fn plugin(app: &mut App) {
    let on_selection = |action: Action, order| {
        action
            .menu("Assets", order)
            .offered_if(AssetSelection::is_not_empty)
    };
    app.init_resource::<Trash>()
        .add_action(
            Action::new("asset.create", "Create asset", create)
                .description("Makes a folder, or a file from a template"),
        )
        .add_action(
            Action::new("asset.import", "Import files", import)
                .effect(Effect::Risky("reads files outside the asset folder"))
                .description("Copies files into the asset folder, under free names"),
        )
        .add_action(
            Action::new("asset.rename", "Rename asset", rename)
                .description(
                    "Gives a file or a folder another path, and rewrites the files that name it",
                )
                .available_if(Mode::is_not_playing),
        )
        .add_action(
            Action::new("asset.move", "Move assets", move_into)
                .description("Moves files into a folder, and rewrites the files that name them")
                .available_if(Mode::is_not_playing),
        )
        .add_action(
            Action::new("asset.delete", "Delete assets", delete)
                .effect(Effect::Risky("deletes files"))
                .description("Moves files to the trash, and returns what used them"),
        )
        .add_action(
            on_selection(
                Action::new("asset.duplicate", "Duplicate asset", duplicate),
                101,
            )
            .description("Copies files, under free names")
            .shortcut("Ctrl+D"),
        )
        .add_action(
            on_selection(
                Action::new("asset.reveal", "Show in the file manager", reveal)
                    .effect(Effect::Risky("starts a program")),
                201,
            )
            .description("Opens the folder that a file is in"),
        );
}
