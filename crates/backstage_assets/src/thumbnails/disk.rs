//! Thumbnails in `.backstage/`, so that each is made only once for a version of its files.
//!
//! One is a line of JSON with those [`Versions`], and then a PNG. A cache that cannot be read or
//! written only makes things slower.

use std::{fs, io::Cursor, path::PathBuf};

use backstage_core::asset_folder::{AssetFolder, write_atomically};
use image::{ImageFormat, ImageReader, RgbaImage};

use super::SIZE_PX;
use crate::versions::Versions;

/// Each asset has one place, which its next version takes over, so the cache cannot grow past the folder.
fn place_of(folder: &AssetFolder, path: &str) -> PathBuf {
    let name = &blake3::hash(path.as_bytes()).to_hex()[..32];
    folder.state_path().join("thumbnails/1").join(name)
}

pub(super) fn read(folder: &AssetFolder, path: &str) -> Option<(Versions, RgbaImage)> {
    let bytes = fs::read(place_of(folder, path)).ok()?;
    let (heading, png) = bytes.split_at(bytes.iter().position(|it| *it == b'\n')?);
    let versions: Versions = serde_json::from_slice(heading).ok()?;
    let mut reader = ImageReader::with_format(Cursor::new(&png[1..]), ImageFormat::Png);
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(SIZE_PX), Some(SIZE_PX));
    reader.limits(limits);
    versions.are_current(folder).then_some(())?;
    Some((versions, reader.decode().ok()?.into_rgba8()))
}

pub(super) fn write(
    folder: &AssetFolder,
    path: &str,
    versions: &Versions,
    image: &RgbaImage,
) -> Option<()> {
    let (heading, mut png) = (serde_json::to_vec(versions).ok()?, Cursor::new(Vec::new()));
    image.write_to(&mut png, ImageFormat::Png).ok()?;
    if !folder.state_path().is_dir() {
        folder.state_folder().ok()?;
    }
    write_atomically(
        &place_of(folder, path),
        &[&heading, &b"\n"[..], png.get_ref()].concat(),
    )
    .ok()
}

/// Has a thumbnail be made again.
pub(super) fn remove(folder: &AssetFolder, path: &str) {
    let _ = fs::remove_file(place_of(folder, path));
}
