//! Writes a trace or a graph to a file.

use std::{fs, path::PathBuf};

use backstage_core::{
    action::ActionError,
    asset_folder::{AssetFolder, write_atomically},
    notices::Notices,
};
use bevy::prelude::*;
use serde_json::{Value, json};

fn free_place(folder: &AssetFolder, stem: &str, extension: &str) -> std::io::Result<PathBuf> {
    let exports = folder.state_folder()?.join("exports");
    let stem: String = (stem.chars().take(60))
        .map(|it| if it.is_alphanumeric() { it } else { '-' })
        .collect();
    let mut names =
        (1..).map(|it| exports.join(format!("{}-{it}.{extension}", stem.trim_matches('-'))));
    Ok(names.find(|it| !it.exists()).unwrap_or_default())
}

/// Without a `path` in the asset folder, it makes a new file in the state folder.
pub(crate) fn write(
    world: &mut World,
    path: Option<String>,
    (stem, extension): (&str, &str),
    text: &str,
) -> Result<Value, ActionError> {
    let folder = world.resource::<AssetFolder>();
    let file = match path {
        Some(path) if !path.ends_with(&format!(".{extension}")) => {
            return Err(ActionError::failed(format!(
                "the path must end in `.{extension}`"
            )));
        }
        Some(path) => folder.locate(&folder.clean(&path).map_err(ActionError::failed)?),
        None => free_place(folder, stem, extension).map_err(ActionError::failed)?,
    };
    if file.exists() {
        return Err(ActionError::failed(format!(
            "{} exists already; choose another path",
            file.display()
        )));
    }
    (file.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| write_atomically(&file, text.as_bytes()))
        .map_err(|error| {
            ActionError::failed(format!("cannot write {}: {error}", file.display()))
        })?;
    (world.resource_mut::<Notices>()).info(format!("Exported {}", file.display()));
    Ok(json!({ "file": file.to_string_lossy() }))
}
