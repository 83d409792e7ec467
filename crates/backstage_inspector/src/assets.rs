//! The sections of assets: the material of the selected meshes, and the files selected in the Assets panel.

use std::{collections::BTreeSet, sync::Arc};

use backstage_scene::{AssetHome, get_asset, open_asset_file};
use backstage_ui::{AssetPreviews, AssetSelection, action_menu_item, icons, widgets};
use backstage_undo::material_of;
use bevy::prelude::*;
use egui::Ui;

use crate::{
    editor,
    grid::Look,
    model::{compare::mixed_paths, subject::Watch, target::Target},
    section_bar::{Bar, add_menu, show_bar},
    words::sentence,
};

/// They are compared in every frame, so more are not edited together.
const MOST_AT_ONCE: usize = 64;

/// The selected files, and their assets or why they have none. The handles keep those loaded.
#[derive(Resource, Default)]
struct Opened(AssetSelection, Option<Result<Arc<[UntypedHandle]>, String>>);

fn whereabouts(world: &World, assets: &[UntypedHandle]) -> String {
    let [asset] = assets else {
        return format!("{} together", assets.len());
    };
    match (AssetHome::of(world, asset), asset.path()) {
        (Some(AssetHome::File(path) | AssetHome::Shared(path, _)), _) => {
            widgets::shorten(path.rsplit('/').next().unwrap_or(&path), 24)
        }
        (Some(_), _) => "in the scene".into(),
        (None, Some(_)) => "imported, not saved".into(),
        (None, None) => "made by code, not saved".into(),
    }
}

/// Shows assets of one type, of which the last one's values. Returns whether the search has found anything.
fn show_section(
    ui: &mut Ui,
    world: &mut World,
    assets: Arc<[UntypedHandle]>,
    search: &str,
    is_of_entities: bool,
) -> Option<()> {
    let last = assets.last()?.id();
    let info = world
        .resource::<AppTypeRegistry>()
        .read()
        .get_type_info(last.type_id())?;
    let (title, target) = (
        sentence(info.type_path_table().short_path()),
        Target::Assets(assets.clone()),
    );
    let look = editor::searched(world, &target, Look::new(last, &title), search)?;
    let key = format!("asset {title} {is_of_entities}");
    let bar = Bar {
        key: &key,
        note: whereabouts(world, &assets),
        starts_open: Some(!is_of_entities),
        ..Bar::open(&title)
    };
    let (response, is_open) = show_bar(ui, &bar);
    // The menu acts on the selection.
    if is_of_entities && !Watch::is_pinned(world) {
        add_menu(ui, &response, &title, &mut |ui| {
            ["material.make_unique", "material.save_as"]
                .into_iter()
                .for_each(|it| action_menu_item(ui, world, it));
        });
    }
    if is_open || !look.search.is_empty() {
        let (shown, mut mixed) = (get_asset(world, last)?, BTreeSet::new());
        for other in assets
            .iter()
            .rev()
            .skip(1)
            .filter_map(|it| get_asset(world, it.id()))
        {
            mixed_paths(
                shown.as_partial_reflect(),
                other.as_partial_reflect(),
                &mut |path: &str| _ = mixed.insert(path.to_owned()),
            );
        }
        ui.add_space(2.0);
        if let Some(previews) = world
            .get_resource::<AssetPreviews>()
            .filter(|_| search.is_empty())
        {
            (previews.asset)(ui, world, assets.last()?);
        }
        editor::show(
            ui,
            world,
            &target,
            Look {
                mixed: Some(&mixed),
                ..look
            },
        );
        ui.add_space(4.0);
    }
    Some(())
}

/// Only the rows of one asset, for a panel of its own.
pub(crate) fn show_grid(ui: &mut Ui, world: &mut World, asset: &UntypedHandle) {
    let (target, look) = (
        Target::Assets([asset.clone()].into()),
        Look::new(ui.id(), "Asset"),
    );
    editor::scrolling(ui, "grid", |ui| _ = editor::show(ui, world, &target, look));
}

/// Returns whether the entities all have a material of one type, and the search has found anything of it.
pub(crate) fn show_materials(
    ui: &mut Ui,
    world: &mut World,
    entities: &[Entity],
    search: &str,
) -> bool {
    let few = Some(entities)
        .filter(|it| it.len() <= MOST_AT_ONCE)
        .unwrap_or_default();
    let mut materials: Vec<UntypedHandle> = Vec::new();
    for entity in few {
        match material_of(world, *entity)
            .filter(|(_, new)| materials.iter().all(|it| it.type_id() == new.type_id()))
        {
            Some((_, material)) => {
                materials.retain(|it| *it != material);
                materials.push(material);
            }
            None => return false,
        }
    }
    show_section(ui, world, materials.into(), search, true).is_some()
}

fn open_all(world: &mut World, paths: &[String]) -> Option<Result<Arc<[UntypedHandle]>, String>> {
    let types = backstage_scene::AssetFileType::all(world);
    let is_asset = |path: &String| {
        types
            .iter()
            .any(|it| path.to_lowercase().ends_with(&format!(".{}", it.extension)))
    };
    paths.iter().all(is_asset).then(|| {
        if paths.len() > MOST_AT_ONCE {
            return Err(format!("At most {MOST_AT_ONCE} files are edited together"));
        }
        let opened = paths
            .iter()
            .map(|it| open_asset_file(world, it).map_err(|it| it.to_string()));
        let assets: Arc<[UntypedHandle]> = opened.collect::<Result<_, _>>()?;
        let is_one_type = assets.iter().all(|it| it.type_id() == assets[0].type_id());
        is_one_type
            .then_some(assets)
            .ok_or_else(|| "Only assets of one type are edited together".into())
    })
}

/// Fills the panel if files are selected, and returns whether any is.
pub(crate) fn show_selected_files(ui: &mut Ui, world: &mut World) -> bool {
    let selected = world.resource::<AssetSelection>();
    if world
        .get_resource::<Opened>()
        .is_none_or(|it| it.0 != *selected)
    {
        let selected = selected.clone();
        let assets = open_all(world, &selected);
        world.insert_resource(Opened(selected, assets));
    }
    let Opened(selected, assets) = world.resource();
    if selected.is_empty() {
        return false;
    }
    match assets.clone() {
        Some(Ok(assets)) => {
            let search = editor::search_bar(ui, "Search properties");
            editor::scrolling(ui, "assets", |ui| {
                _ = show_section(ui, world, assets, &search, false)
            });
        }
        Some(Err(why)) => widgets::empty_state(ui, icons::WARNING, &why),
        None => {
            let selected = selected.clone();
            if let Some(AssetPreviews { files, .. }) = world.get_resource().copied() {
                editor::scrolling(ui, "files", |ui| files(ui, world, &selected));
            }
        }
    }
    true
}
