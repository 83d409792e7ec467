//! The actions that make and cut sheets.

use std::{collections::HashSet, io::Cursor};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability},
    asset_folder::{AssetFolder, write_atomically},
    naming::numbered,
};
use backstage_runtime::{
    scene::{SharedFiles, asset_file_text},
    sprites::{SHEET_EXTENSION, SheetFrame, SpriteSheet},
};
use backstage_ui::{AssetKinds, AssetSelection};
use backstage_undo::{Documents, commit};
use bevy::prelude::*;
use image::RgbaImage;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    packing, panel,
    sheet::{change, image_of, open_sheet, read_pixels, read_size, replace_frames},
    slicing::{Grid, MOST_FRAMES, islands},
};

fn selected_images(world: &World) -> Vec<String> {
    let is_image = |path: &&String| {
        world
            .resource::<AssetKinds>()
            .of(path)
            .is_some_and(|it| it.label() == "Image")
    };
    world
        .resource::<AssetSelection>()
        .iter()
        .filter(is_image)
        .cloned()
        .collect()
}

fn has_images<const LEAST: usize>(world: &World) -> Availability {
    (selected_images(world).len() >= LEAST)
        .then_some(())
        .ok_or(if LEAST == 1 {
            "select an image"
        } else {
            "select two images or more"
        })
}

/// Writes a sheet beside its image, and opens it.
fn write_sheet(
    world: &mut World,
    path: &str,
    image: &str,
    size: UVec2,
    frames: Vec<SheetFrame>,
) -> Result<Value, ActionError> {
    let mut sheet = SpriteSheet::default();
    (sheet.image, sheet.size, sheet.frames) = (
        world.resource::<AssetServer>().load(image.to_owned()),
        size,
        frames,
    );
    let text = asset_file_text(world, &sheet).map_err(ActionError::failed)?;
    write(world, path, &text.to_bytes())?;
    panel::open(world, path)?;
    Ok(json!({ "path": path }))
}

fn write(world: &mut World, path: &str, bytes: &[u8]) -> Result<(), ActionError> {
    write_atomically(&world.resource::<AssetFolder>().locate(path), bytes)
        .map_err(|error| ActionError::failed(format!("cannot save `{path}`: {error}")))?;
    SharedFiles::renew(world, path);
    Ok(())
}

fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |it| it.0)
}

fn sheet_beside(image: &str) -> String {
    format!("{}.{SHEET_EXTENSION}", without_extension(image))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OpenParams {
    /// A `*.sheet.ron`, or an image. An image gets a sheet beside it, unless it has one. Left out, the selected file.
    path: Option<String>,
}

fn open(world: &mut World, params: OpenParams) -> Result<Value, ActionError> {
    let typed = params
        .path
        .or_else(|| world.resource::<AssetSelection>().last().cloned());
    let folder = world.resource::<AssetFolder>();
    let given = folder
        .clean(&typed.ok_or_else(|| ActionError::failed("no asset is selected"))?)
        .map_err(ActionError::failed)?;
    let show =
        |world: &mut World, path: &str| panel::open(world, path).map(|()| json!({ "path": path }));
    if given.to_lowercase().ends_with(".ron") {
        return show(world, &given);
    }
    let size = read_size(folder, &given).map_err(ActionError::failed)?;
    // The first name may be that of another image's sheet.
    for path in numbered(without_extension(&given)).map(|it| format!("{it}.{SHEET_EXTENSION}")) {
        if Documents::free_path(world, &path).is_ok() {
            return write_sheet(world, &path, &given, size, Vec::new());
        }
        let sheet = open_sheet(world, &path)?.value(world);
        if image_of(&sheet).is_ok_and(|it| it == given) {
            return show(world, &path);
        }
    }
    Err(ActionError::failed("no name for its sheet is free"))
}

fn slice(
    world: &mut World,
    path: &str,
    find: impl FnOnce(&RgbaImage) -> Result<Vec<URect>, String>,
) -> Result<Value, ActionError> {
    let file = open_sheet(world, path)?;
    let mut sheet = file.value(world);
    let refuse = |why| ActionError::failed(format!("cannot slice `{path}`: {why}"));
    let pixels = image_of(&sheet)
        .and_then(|it| read_pixels(world.resource(), &it))
        .map_err(refuse)?;
    let areas = find(&pixels).map_err(refuse)?;
    if areas.is_empty() {
        return Err(refuse("that finds no frame".into()));
    }
    sheet.size = pixels.dimensions().into();
    replace_frames(&mut sheet, file.stem(), &areas);
    commit(world, change(world, &file, "Slice", sheet))?;
    Ok(json!({ "frames": areas.len() }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GridParams {
    /// The sheet.
    path: String,
    /// The cells: `cell` or `count`, and `offset`, `padding` and `keep_empty`.
    grid: Grid,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct IslandParams {
    /// The sheet.
    path: String,
    /// Specks with no side of this many pixels are left out.
    #[serde(default)]
    least_size: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PackParams {
    /// The images. Left out, those selected in the Assets panel.
    images: Option<Vec<String>>,
    /// The new `*.png`, which gets a sheet beside it. Left out, `atlas.png` beside the first image.
    path: Option<String>,
    /// The pixels around each image, up to 64. Left out, 1.
    padding: Option<u8>,
}

fn pack(world: &mut World, params: PackParams) -> Result<Value, ActionError> {
    let images = params.images.unwrap_or_else(|| selected_images(world));
    let first = images.first().filter(|_| images.len() <= MOST_FRAMES);
    let first = first
        .ok_or_else(|| ActionError::failed(format!("an atlas needs 1 to {MOST_FRAMES} images")))?;
    let free = |path: &str| {
        Ok::<_, ActionError>((
            Documents::free_path(world, path)?,
            Documents::free_path(world, &sheet_beside(path))?,
        ))
    };
    let folder = &first[..first.rfind('/').map_or(0, |it| it + 1)];
    let (image, sheet) = match &params.path {
        Some(path) if !path.ends_with(".png") => {
            return Err(ActionError::failed("the atlas's name must end in `.png`"));
        }
        Some(path) => free(path)?,
        None => (2..100).fold(free(&format!("{folder}atlas.png")), |found, it| {
            found.or_else(|_| free(&format!("{folder}atlas {it}.png")))
        })?,
    };
    let refuse = |why| ActionError::failed(format!("cannot pack the images: {why}"));
    let sizes = images.iter().map(|it| read_size(world.resource(), it));
    packing::check_room(sizes).map_err(refuse)?;
    let pixels = images
        .iter()
        .map(|it| read_pixels(world.resource(), it))
        .collect::<Result<Vec<_>, _>>()
        .map_err(refuse)?;
    let (atlas, areas) =
        packing::pack(&pixels, params.padding.unwrap_or(1).min(64).into()).map_err(refuse)?;
    let mut png = Cursor::new(Vec::new());
    atlas
        .write_to(&mut png, image::ImageFormat::Png)
        .map_err(ActionError::failed)?;
    write(world, &image, png.get_ref())?;
    let mut taken = HashSet::new();
    let frames = images.iter().zip(areas).map(|(path, area)| {
        let name = without_extension(path.rsplit('/').next().unwrap_or(path));
        let name = numbered(name).find(|it| taken.insert(it.clone()));
        SheetFrame::new(name.unwrap_or_default(), area)
    });
    write_sheet(
        world,
        &sheet,
        &image,
        atlas.dimensions().into(),
        frames.collect(),
    )
}

pub(crate) fn plugin(app: &mut App) {
    let by_grid =
        |world: &mut World, GridParams { path, grid }| slice(world, &path, |it| grid.cells(it));
    let by_islands = |world: &mut World, IslandParams { path, least_size }| {
        slice(world, &path, |it| islands(it, least_size))
    };
    app.add_action(
        Action::new("sheet.open", "Slice into sprites", open)
            .description("Opens a sprite sheet in the Sprites panel, after making one for an image")
            .menu("Assets", 500)
            .offered_if(has_images::<1>),
    )
    .add_action(
        Action::new("sheet.pack", "Pack into an atlas", pack)
            .description("Packs images into a new one, with a sheet that has a frame for each")
            .menu("Assets", 501)
            .offered_if(has_images::<2>),
    )
    .add_action(
        Action::new("sheet.slice_grid", "Slice by a grid", by_grid)
            .description("Cuts a sheet into equal cells, by their size or their number"),
    )
    .add_action(
        Action::new("sheet.slice_islands", "Slice by islands", by_islands)
            .description("Gives a sheet a frame for each group of pixels that are not clear"),
    );
}
