//! The files of the asset folder, in the command palette.

use backstage_ui::{
    AssetKind, AssetKinds, PaletteItem, PaletteItems, PaletteSource, UiAppExt, icons, open_scene,
};
use bevy::prelude::*;

use crate::{
    browser::show_in_browser,
    index::{AssetIndex, read_now},
    kinds::{self, label_of},
    place::{can_be_placed, place_in_view},
};

struct AssetSource;

impl PaletteSource for AssetSource {
    fn title(&self) -> &str {
        "Assets"
    }

    fn prefix(&self) -> Option<char> {
        Some('/')
    }

    fn list(&self, world: &World) -> PaletteItems {
        let known = world.resource::<AssetIndex>().listing().cloned();
        let folders = Vec::from_iter(
            known
                .unwrap_or_else(|| read_now(world).into())
                .folders()
                .cloned(),
        );
        let files = folders.into_iter().flat_map(|folder| {
            (folder.folders().len()..folder.entries.len()).map(move |it| (folder.clone(), it))
        });
        let kinds = world.resource::<AssetKinds>().clone();
        let mut items = files.map(move |(folder, index)| {
            let entry = &folder.entries[index];
            let icon = entry
                .kind
                .and_then(|it| kinds.get(it))
                .map_or(icons::FILE, AssetKind::icon);
            PaletteItem::new(icon, entry.name.clone()).detail(&kinds::join(&folder.path, ""))
        });
        PaletteItems::lazy(move |_| items.next())
    }

    fn help(&self, world: &World, item: &PaletteItem) -> String {
        let text = match label_of(world, item.label()) {
            kinds::SCENE => "Opens it. With Shift, shows it in the Assets panel",
            kinds::PREFAB => "Places it where the Scene view looks. With Shift, opens it",
            _ if can_be_placed(world, item.label()) => {
                "Places it where the Scene view looks. With Shift, shows it in the Assets panel"
            }
            _ => "Shows it in the Assets panel",
        };
        text.to_owned()
    }

    fn choose(&self, world: &mut World, item: &PaletteItem, is_shifted: bool) {
        let path = format!("{}{}", item.details(), item.label());
        match (label_of(world, &path), is_shifted) {
            (kinds::SCENE, false) | (kinds::PREFAB, true) => open_scene(world, &path),
            (_, false) if can_be_placed(world, &path) => place_in_view(world, &path, None),
            _ => show_in_browser(world, &path),
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_palette_source(AssetSource);
}
