//! Thumbnails in `.backstage/`, so that a file is decoded only once for each of its versions.

use std::{
    fs,
    io::Cursor,
    path::{Path, PathBuf},
};

use backstage_ui::ImageFile;
use image::{ImageFormat, RgbaImage};

use super::{SIZE_PX, Stamp};

/// Each file has one place, which its next version takes over, so the cache cannot grow past the folder.
fn place_of(state_folder: &Path, path: &str) -> PathBuf {
    state_folder
        .join("thumbnails/1")
        .join(&blake3::hash(path.as_bytes()).to_hex()[..32])
}

/// The thumbnail of an image. A cache that cannot be read or written only makes this slower.
pub(super) fn of_image(
    file: &Path,
    path: &str,
    stamp: Stamp,
    state_folder: Option<&Path>,
) -> Result<RgbaImage, String> {
    let (place, heading) = (
        state_folder.map(|it| place_of(it, path)),
        format!("{stamp:?}\n"),
    );
    let cached = place
        .as_ref()
        .and_then(|it| fs::read(it).ok())
        .and_then(|bytes| {
            image::load_from_memory_with_format(
                bytes.strip_prefix(heading.as_bytes())?,
                ImageFormat::Png,
            )
            .ok()
        });
    if let Some(image) = cached.filter(|it| it.width().max(it.height()) <= SIZE_PX) {
        return Ok(image.into_rgba8());
    }
    let image = ImageFile::read(file)?.decode(SIZE_PX)?;
    let mut png = Cursor::new(Vec::new());
    if let Some(place) = place.filter(|_| image.write_to(&mut png, ImageFormat::Png).is_ok()) {
        let _ = backstage_core::asset_folder::write_atomically(
            &place,
            &[heading.as_bytes(), png.get_ref()].concat(),
        );
    }
    Ok(image)
}
