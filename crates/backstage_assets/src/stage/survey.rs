//! What a file needs, and whether Bevy can be trusted with that. This runs on another thread.

use std::fs;

use backstage_core::asset_folder::AssetFolder;
use backstage_scene::{SceneText, Sketch};
use backstage_ui::{AssetKinds, ImageFile};
use bevy::prelude::*;
use serde_json::Value;

use crate::{
    files::{named_file, resolve_uri},
    kinds::{self, file_of},
    parts,
    versions::Versions,
};

/// Of a file and all that it needs. A GPU may refuse a larger mesh, and Bevy then panics.
const MOST_BYTES: u64 = 256 << 20;
const MOST_TEXT_BYTES: u64 = 32 << 20;
const MOST_FILES: usize = 2_000;

/// What the file itself holds.
pub(super) enum Contents {
    /// The JSON of a glTF.
    Model(Value),
    Text(Box<Sketch>),
}

pub(super) struct Survey {
    pub contents: Contents,
    /// The glTFs among the files that it needs.
    pub models: Vec<String>,
}

/// `versions` gets the files that were looked at, also if this fails.
pub(super) fn survey(
    (folder, kinds, server): &(AssetFolder, AssetKinds, AssetServer),
    path: &str,
    versions: &mut Versions,
) -> Result<Survey, String> {
    let (own, mut models, mut own_json) = (file_of(path), Vec::new(), None);
    let mut waiting = vec![own.to_owned()];
    while let Some(path) = waiting.pop() {
        if !versions.add(folder, &path) {
            continue;
        } else if versions.bytes() > MOST_BYTES {
            return Err(format!(
                "with all that it needs, it has more than {} MiB",
                MOST_BYTES >> 20
            ));
        } else if versions.paths().count() > MOST_FILES {
            return Err(format!("it needs more than {MOST_FILES} files"));
        }
        let file = folder.locate(&path);
        let size = fs::metadata(&file).map(|it| it.len());
        match (size, kinds.of(&path).map_or("", |it| it.label())) {
            (Err(error), _) if path == own => return Err(error.to_string()),
            (Ok(0), _) if path == own => return Err("the file is empty".into()),
            (Err(_), _) => {}
            (_, kinds::MODEL) => {
                let json = match parts::read_json(&file) {
                    Err(why) if path == own => return Err(why),
                    Err(_) => continue,
                    Ok(json) => json,
                };
                waiting.extend(parts::uris_of(&json).filter_map(|it| resolve_uri(&path, it)));
                own_json = own_json.or((path == own).then_some(json));
                models.push(path);
            }
            // Bevy would decode it whatever its size.
            (_, kinds::IMAGE) => {
                if let Ok(image) = ImageFile::read(&file) {
                    image
                        .size()
                        .map_err(|why| format!("it needs `{path}`: {why}"))?;
                }
            }
            (Ok(size), _) if path.to_lowercase().ends_with(".ron") => {
                if size > MOST_TEXT_BYTES {
                    return Err(format!(
                        "`{path}` has more than {} MiB",
                        MOST_TEXT_BYTES >> 20
                    ));
                }
                if let Ok(text) = SceneText::from_bytes(&fs::read(file).unwrap_or_default()) {
                    let is_file = |it: &String| kinds.of(it).is_some();
                    text.visit_paths(|it| waiting.extend(named_file(it).filter(is_file)));
                }
                waiting.sort_unstable();
                waiting.dedup();
            }
            _ => {}
        }
    }
    let contents = match own_json {
        Some(json) => Contents::Model(json),
        None => Contents::Text(
            Sketch::read(server, own)
                .map_err(|it| it.to_string())?
                .into(),
        ),
    };
    Ok(Survey { contents, models })
}
