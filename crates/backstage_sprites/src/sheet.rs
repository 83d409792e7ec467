//! A sheet that is being edited, and the edits that turn it into another.

use std::sync::Arc;

use backstage_core::{action::ActionError, asset_folder::AssetFolder};
use backstage_runtime::sprites::{SheetFrame, SpriteSheet};
use backstage_ui::ImageFile;
use backstage_undo::{AssetFile, Transaction, Value};
use bevy::prelude::*;
use image::RgbaImage;

pub(crate) type SheetFile = AssetFile<SpriteSheet>;

pub(crate) fn open_sheet(world: &mut World, typed: &str) -> Result<SheetFile, ActionError> {
    AssetFile::open(world, typed, "sprite sheet")
}

/// The step that gives a sheet a new value.
pub(crate) fn change(world: &World, file: &SheetFile, verb: &str, new: SpriteSheet) -> Transaction {
    let old = file.value(world);
    let fields: [(_, _, Value); 3] = [
        (old.size != new.size, "size", Arc::new(new.size)),
        (old.frames != new.frames, "frames", Arc::new(new.frames)),
        (old.clips != new.clips, "clips", Arc::new(new.clips)),
    ];
    file.step(verb, fields)
}

fn read_image<T>(
    folder: &AssetFolder,
    path: &str,
    read: impl FnOnce(ImageFile) -> Result<T, String>,
) -> Result<T, String> {
    let file = folder.locate(&folder.clean(path).map_err(|it| it.to_string())?);
    (ImageFile::read(&file).and_then(read)).map_err(|why| format!("`{path}` cannot be read: {why}"))
}

pub(crate) fn read_pixels(folder: &AssetFolder, path: &str) -> Result<RgbaImage, String> {
    read_image(folder, path, |it| it.decode(u32::MAX))
}

pub(crate) fn read_size(folder: &AssetFolder, path: &str) -> Result<UVec2, String> {
    read_image(folder, path, |it| it.size())
}

/// The asset path of a sheet's image.
pub(crate) fn image_of(sheet: &SpriteSheet) -> Result<String, String> {
    let path = sheet
        .image
        .path()
        .ok_or("the sheet has no image; choose one in the inspector")?;
    Ok(path.to_string().replace('\\', "/"))
}

/// The first name like `stem 1` that is not taken.
pub(crate) fn free_name<'a>(stem: &str, taken: impl Iterator<Item = &'a String>) -> String {
    let taken: std::collections::HashSet<_> = taken.collect();
    (taken.len() + 1..)
        .map(|it| format!("{stem} {it}"))
        .find(|it| !taken.contains(it))
        .unwrap_or_default()
}

/// Keeps the frames that `moves_to` gives a new position, and has the clips follow.
pub(crate) fn renumber_clips(sheet: &mut SpriteSheet, moves_to: impl Fn(usize) -> Option<usize>) {
    for clip in &mut sheet.clips {
        clip.frames = clip.frames.iter().filter_map(|it| moves_to(*it)).collect();
    }
}

/// Gives a sheet these frames. One that covers the middle of an old frame takes over its name,
/// pivot, border and places in clips, so that slicing again loses no work.
pub(crate) fn replace_frames(sheet: &mut SpriteSheet, stem: &str, areas: &[URect]) {
    let covers =
        |area: &URect, point: UVec2| area.min.cmple(point).all() && point.cmplt(area.max).all();
    let heirs: Vec<_> = sheet
        .frames
        .iter()
        .map(|old| areas.iter().position(|it| covers(it, old.area().center())))
        .collect();
    let old = std::mem::take(&mut sheet.frames);
    let mut taken: std::collections::HashSet<_> = old
        .iter()
        .zip(&heirs)
        .filter(|it| it.1.is_some())
        .map(|it| it.0.name.clone())
        .collect();
    for (index, area) in areas.iter().enumerate() {
        let mut frame = heirs
            .iter()
            .position(|it| *it == Some(index))
            .map(|it| old[it].clone())
            .unwrap_or_else(|| {
                let name = (index + 1..)
                    .map(|it| format!("{stem} {it}"))
                    .find(|it| taken.insert(it.clone()));
                SheetFrame::new(name.unwrap_or_default(), *area)
            });
        (frame.position, frame.size) = (area.min, area.size());
        sheet.frames.push(frame);
    }
    renumber_clips(sheet, |it| *heirs.get(it)?);
}
