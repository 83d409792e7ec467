//! The kinds of file that every game has.

use backstage_core::asset_folder::split_label;
use backstage_runtime::MATERIAL_EXTENSION;
use backstage_scene::{AssetFileType, Record, SceneText, asset_file_text, reflection::invent};
use backstage_ui::{AssetKind, AssetKinds, UiAppExt, icons, open_scene, widgets::words::sentence};
use bevy::prelude::*;

use crate::place::place_in_view;

pub(crate) const SCENE: &str = "Scene";
pub(crate) const PREFAB: &str = "Prefab";
pub(crate) const MODEL: &str = "Model";
pub(crate) const IMAGE: &str = "Image";
pub(crate) const MATERIAL: &str = "Material";
pub(crate) const SOUND: &str = "Sound";
pub(crate) const FONT: &str = "Font";
pub(crate) const SHADER: &str = "Shader";
pub(crate) const TEXT: &str = "Text";

/// The label of the kind of a file, or of the file that a part is in. Empty for an unknown one.
pub(crate) fn label_of(world: &World, path: &str) -> &'static str {
    world
        .resource::<AssetKinds>()
        .of(file_of(path))
        .map_or("", AssetKind::label)
}

/// Whether it takes the renderer to make a picture of a file, or of a part of one.
pub(crate) fn is_staged(world: &World, path: &str) -> bool {
    matches!(label_of(world, path), MODEL | MATERIAL | PREFAB | SCENE)
}

/// An asset path without its label.
pub(crate) fn file_of(path: &str) -> &str {
    split_label(path).0
}

/// A path as its folder, which is empty at the top, and its name.
pub(crate) fn split_path(path: &str) -> (&str, &str) {
    file_of(path)
        .rfind('/')
        .map_or(("", path), |at| (&path[..at], &path[at + 1..]))
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

/// What follows `folder` in a path that is it or lies in it: nothing, or a slash and more.
pub(crate) fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(folder)
        .filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A path, and then each folder that it is in.
pub(crate) fn upwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |it| Some(it.rsplit_once('/')?.0))
}

fn new_prefab(_: &mut World) -> Result<Vec<u8>, String> {
    let components = [("Transform", "()"), ("Visibility", "Inherited")];
    let mut text = SceneText::default();
    Record::with_components(&backstage_format::new_id(), None, Some("Root"), components)
        .and_then(|root| text.insert(0, root))
        .map_err(|it| it.to_string())?;
    Ok(text.to_bytes())
}

/// Lists each type that the game loads from files of its own in the Create menu.
pub(crate) fn add_asset_files(world: &mut World) {
    for ty in AssetFileType::all(world) {
        let name = sentence(ty.name());
        let known = world
            .resource::<AssetKinds>()
            .iter()
            .find(|it| it.extensions().first() == Some(&ty.extension));
        let kind = AssetKind::new(known.map_or(ty.name(), AssetKind::label), [ty.extension])
            .with_icon(icons::SLIDERS_HORIZONTAL);
        let kind = kind.with_named_template(name, move |world| {
            let value = invent(world, ty.info).and_then(|it| it.try_into_reflect().ok());
            let value =
                value.ok_or_else(|| format!("`{}` needs `#[reflect(Default)]`", ty.name()))?;
            asset_file_text(world, &*value)
                .map(|it| it.to_bytes())
                .map_err(|it| it.to_string())
        });
        world.resource_mut::<AssetKinds>().add(kind);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let place = |world: &mut World, path: &str| {
        let kinds = world.resource::<AssetKinds>().clone();
        let part = kinds.of_asset(path).filter(|_| file_of(path) != path);
        if !part.is_some_and(|it| it.open(world, path)) {
            place_in_view(world, path, None);
        }
    };
    let images = [
        "png", "jpg", "jpeg", "webp", "bmp", "tga", "gif", "qoi", "dds", "ktx2", "hdr", "exr",
    ];
    for kind in [
        AssetKind::new(SCENE, ["scene.ron"])
            .with_icon(icons::FILM_SLATE)
            .with_template(SceneText::default().to_bytes())
            .on_open(open_scene),
        AssetKind::new(PREFAB, ["prefab.ron"])
            .with_icon(icons::CUBE_FOCUS)
            .with_named_template(PREFAB, new_prefab)
            .on_open(open_scene),
        AssetKind::new(MODEL, ["glb", "gltf"])
            .with_icon(icons::PACKAGE)
            .on_open(place),
        AssetKind::new(IMAGE, images)
            .with_icon(icons::IMAGE)
            .on_open(place),
        AssetKind::new(MATERIAL, [MATERIAL_EXTENSION])
            .with_icon(icons::SPHERE)
            .with_parts("Material")
            .given_by("material.assign"),
        AssetKind::new(SOUND, ["ogg", "oga", "wav", "mp3", "flac"]).with_icon(icons::MUSIC_NOTES),
        AssetKind::new(FONT, ["ttf", "otf"]).with_icon(icons::TEXT_AA),
        AssetKind::new(SHADER, ["wgsl", "wesl", "glsl", "vert", "frag", "comp"])
            .with_icon(icons::CODE),
        AssetKind::new("World", ["world.ron"])
            .with_icon(icons::GLOBE_SIMPLE)
            .with_template(SceneText::empty_world().to_bytes()),
        AssetKind::new(
            TEXT,
            [
                "txt", "md", "ron", "json", "toml", "yaml", "yml", "csv", "xml", "ftl",
            ],
        )
        .with_icon(icons::FILE_TEXT),
    ] {
        app.add_asset_kind(kind);
    }
}
