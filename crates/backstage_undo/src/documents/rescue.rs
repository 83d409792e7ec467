//! Keeps a copy of unsaved scenes when the app ends, be it by the game's own Quit or by a panic.
//!
//! Both drop the world, and nothing else is sure to run.

use std::{
    io,
    path::PathBuf,
    time::{SystemTime, UNIX_EPOCH},
};

use backstage_core::asset_folder::AssetFolder;
use bevy::prelude::*;

use super::{Document, Documents, SCENE_EXTENSION, files::write_atomically};

fn write_copy(folder: &AssetFolder, document: &Document, number: u64) -> io::Result<PathBuf> {
    let time = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs();
    let stem = document.title().trim_end_matches(SCENE_EXTENSION);
    let file = folder
        .state_folder()?
        .join(format!("unsaved/{stem}-{time}-{number}{SCENE_EXTENSION}"));
    write_atomically(&file, &document.permanent().0.to_bytes())?;
    Ok(file)
}

impl Drop for Documents {
    fn drop(&mut self) {
        let Some(folder) = &self.rescue_folder else {
            return;
        };
        for (id, document) in self.iter().filter(|(_, it)| it.is_unsaved()) {
            let title = document.title();
            match write_copy(folder, document, id.0) {
                Ok(file) => warn!(
                    "{title} had unsaved edits. A copy with them is at {}",
                    file.display()
                ),
                Err(error) => {
                    error!("{title} had unsaved edits, and no copy could be written: {error}")
                }
            }
        }
    }
}

/// An editor that was never opened writes nothing.
pub(super) fn arm(mut documents: ResMut<Documents>, folder: Res<AssetFolder>) {
    documents.rescue_folder = Some(folder.clone());
}
