//! Import settings, which are Bevy's own `.meta` files, and having the game load a file again.

mod fields;
mod meta;
mod panel;
mod sampler;

use std::{collections::BTreeMap, fs};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect},
    asset_folder::{AssetFolder, write_atomically},
    loaders::needed_meta,
};
use backstage_ui::AssetSelection;
use backstage_undo::{FileWork, commit_file_work};
use bevy::{asset::AssetPath, prelude::*};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use meta::Meta;
pub(crate) use panel::show;
use sampler::SamplerChange;

use crate::{
    files::{Paths, meta_of},
    index::read_now,
    kinds::{self, below, label_of, split_path},
    parts, thumbnails,
};

/// The `.meta` of each of some files: what it holds, and what it is to hold. None for no such file.
struct Rewrite(Vec<(String, [Option<Vec<u8>>; 2])>);

fn store(world: &World, path: &str, bytes: Option<&[u8]>) -> Result<(), ActionError> {
    let file = world.resource::<AssetFolder>().locate(&meta_of(path));
    match bytes {
        Some(bytes) => write_atomically(&file, bytes),
        None => fs::remove_file(file),
    }
    .map_err(|error| ActionError::failed(format!("cannot write `{}`: {error}", meta_of(path))))
}

impl FileWork for Rewrite {
    fn flip(&mut self, world: &mut World) -> Result<(), ActionError> {
        // What has been deleted since does not hold up the history.
        let folder = world.resource::<AssetFolder>();
        self.0.retain(|(path, _)| folder.locate(path).exists());
        for (path, [now, _]) in &self.0 {
            if meta::bytes_of(world, path).map_err(ActionError::failed)? != *now {
                return Err(ActionError::failed(format!(
                    "another program has changed `{}` since",
                    meta_of(path)
                )));
            }
        }
        for (done, (path, [_, next])) in self.0.iter().enumerate() {
            store(world, path, next.as_deref()).inspect_err(|_| {
                self.0[..done]
                    .iter()
                    .for_each(|(path, [old, _])| _ = store(world, path, old.as_deref()));
            })?;
        }
        for (path, texts) in &mut self.0 {
            texts.reverse();
            reload(world, path);
        }
        panel::forget(world);
        Ok(())
    }
}

/// Gives each file's `.meta` the contents that `new` has for it, as one step.
fn rewrite(
    world: &mut World,
    verb: &str,
    paths: Paths,
    new: impl Fn(&World, &str) -> Result<Option<Vec<u8>>, String>,
) -> Result<(), ActionError> {
    let (mut files, paths) = (Vec::new(), paths.find(world)?);
    for path in &paths {
        let refuse = |why| {
            ActionError::failed(format!(
                "the import settings of `{path}` stay as they are: {why}"
            ))
        };
        let texts = [
            meta::bytes_of(world, path).map_err(refuse)?,
            new(world, path).map_err(refuse)?,
        ];
        files.extend((texts[0] != texts[1]).then(|| (path.clone(), texts)));
    }
    let label = match &files[..] {
        [] => return Ok(()),
        [(only, _)] => format!("{verb} import settings of {}", split_path(only).1),
        _ => format!("{verb} import settings of {} files", files.len()),
    };
    commit_file_work(world, label, Rewrite(files))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SetParams {
    /// The files. Left out, those selected in the Assets panel.
    paths: Option<Vec<String>>,
    /// Settings of their loader, by name. Each is a boolean, a number, or RON in a string.
    settings: BTreeMap<String, Value>,
}

fn set(world: &mut World, SetParams { paths, settings }: SetParams) -> Result<(), ActionError> {
    // A `.meta` would still tie the file to one loader, which may not be that of its type.
    if settings.is_empty() {
        return Err(ActionError::failed("no setting is named"));
    }
    rewrite(world, "Change", Paths { paths }, |world, path| {
        let mut meta = Meta::read(world, path)?.ok_or("the game has no loader for it")?;
        for (name, value) in &settings {
            meta.set(
                name,
                &value
                    .as_str()
                    .map_or_else(|| value.to_string(), String::from),
            )?;
        }
        Ok(Some(meta.text.into_bytes()))
    })
}

/// `shown` is the setting as the panel shows it.
fn change_samplers(
    world: &mut World,
    paths: &[String],
    (name, shown): (&str, &str),
    change: SamplerChange,
) -> Result<(), ActionError> {
    let paths = Some(paths.to_vec());
    rewrite(world, "Change", Paths { paths }, |world, path| {
        let mut meta = Meta::read(world, path)?.ok_or("the game has no loader for it")?;
        let old = meta.settings().into_iter().find(|it| it.0 == name);
        meta.set(name, &change.apply(name, &old.unwrap_or_default().1, shown))?;
        Ok(Some(meta.text.into_bytes()))
    })
}

/// No `.meta`, unless a file has one that it cannot do without.
fn defaults(world: &World, path: &str) -> Result<Option<Vec<u8>>, String> {
    let has_one = world
        .resource::<AssetFolder>()
        .locate(&meta_of(path))
        .exists();
    Ok(needed_meta(world, path).filter(|_| has_one))
}

/// Has the game load a file again, if it has it.
pub(crate) fn reload(world: &mut World, path: &str) {
    let (server, whole) = (
        world.resource::<AssetServer>(),
        AssetPath::from_path_buf(path.into()),
    );
    let has_a_part = || {
        let json =
            parts::read_json(&world.resource::<AssetFolder>().locate(path)).unwrap_or_default();
        (parts::parts_of(&json).into_iter()).any(|it| {
            server
                .get_path_id(whole.clone().with_label(it.label))
                .is_some()
        })
    };
    // Unless it watches files, Bevy reloads nothing of a glTF of which the game holds only parts.
    if label_of(world, path) == kinds::MODEL && server.get_path_id(&whole).is_none() && has_a_part()
    {
        let server = server.clone();
        bevy::tasks::IoTaskPool::get()
            .spawn(async move { _ = server.load_untyped_async(whole).await })
            .detach();
    } else {
        server.reload(whole);
    }
    thumbnails::forget(world, path);
}

fn reimport(world: &mut World, paths: Paths) -> Result<Value, ActionError> {
    let paths = paths.find(world)?;
    let all = read_now(world);
    let files = all.files().map(|(it, _)| it);
    let files =
        Vec::from_iter(files.filter(|file| paths.iter().any(|it| below(it, file).is_some())));
    files.iter().for_each(|it| reload(world, it));
    Ok(json!({ "paths": files }))
}

pub(crate) fn plugin(app: &mut App) {
    let reset = |world: &mut World, paths: Paths| rewrite(world, "Reset", paths, defaults);
    app.add_plugins(panel::plugin)
        .add_action(
            Action::new("asset.set_import_settings", "Set import settings", set).description(
                "Changes settings in the `.meta` of files, and has the game load those again",
            ),
        )
        .add_action(
            Action::new(
                "asset.reset_import_settings",
                "Reset import settings",
                reset,
            )
            .effect(Effect::Risky("deletes files"))
            .description("Removes the `.meta` of files, so that they load with the defaults")
            .offered_if(AssetSelection::is_not_empty),
        )
        .add_action(
            Action::new("asset.reimport", "Reimport", reimport)
                .description("Has the game load a file again, or all in a folder")
                .menu("Assets", 200)
                .offered_if(AssetSelection::is_not_empty),
        );
}
