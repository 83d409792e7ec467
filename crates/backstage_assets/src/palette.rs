//! The files of the asset folder, in the command palette.

use std::collections::VecDeque;

use backstage_core::asset_folder::AssetFolder;
use backstage_ui::{PaletteItem, PaletteItems, PaletteSource, open_scene, reveal_panel};
use bevy::prelude::*;

use crate::{
    browser::Browser,
    listing::{Kind, list},
    place::place_in_view,
};

pub(crate) struct AssetSource;

impl PaletteSource for AssetSource {
    fn title(&self) -> &str {
        "Assets"
    }

    fn prefix(&self) -> Option<char> {
        Some('/')
    }

    fn list(&self, world: &World) -> PaletteItems {
        let root = world.resource::<AssetFolder>().clone();
        let (mut folders, mut files) = (VecDeque::from([String::new()]), VecDeque::new());
        PaletteItems::lazy(move |_| {
            while files.is_empty() {
                let folder = folders.pop_front()?;
                for entry in list(&root.locate(&folder)).unwrap_or_default() {
                    let path = format!("{folder}{}", entry.name);
                    if entry.kind != Kind::Folder {
                        files.push_back(
                            PaletteItem::new(entry.kind.icon(), entry.name).detail(&folder),
                        );
                    // A link could lead round in a circle.
                    } else if !root.locate(&path).is_symlink() {
                        folders.push_back(path + "/");
                    }
                }
            }
            files.pop_front()
        })
    }

    fn help(&self, _: &World, item: &PaletteItem) -> String {
        let text = match Kind::of_file(item.label()) {
            Kind::Scene => "Opens it. With Shift, shows it in the Assets panel",
            Kind::Prefab => "Places it where the Scene view looks. With Shift, opens it",
            kind if kind.can_be_placed() => {
                "Places it where the Scene view looks. With Shift, shows it in the Assets panel"
            }
            _ => "Shows it in the Assets panel",
        };
        text.to_owned()
    }

    fn choose(&self, world: &mut World, item: &PaletteItem, is_shifted: bool) {
        let path = format!("{}{}", item.details(), item.label());
        match (Kind::of_file(&path), is_shifted) {
            (Kind::Scene, false) | (Kind::Prefab, true) => open_scene(world, &path),
            (kind, false) if kind.can_be_placed() => place_in_view(world, &path, None),
            _ => {
                world
                    .resource_mut::<Browser>()
                    .show_file(item.details(), item.label());
                reveal_panel(world, "assets");
            }
        }
    }
}
