//! Where the memory goes.

use std::collections::HashMap;

use backstage_core::{
    capture::{bytes_of, bytes_of_bulk},
    entities::Machinery,
    ownership::Ownership,
};
use backstage_play::rewind::Rewind;
use backstage_ui::{
    theme,
    widgets::{self, Column, Table},
};
use bevy::{
    asset::ReflectAsset,
    ecs::{archetype::Archetype, change_detection::ComponentTicks},
    prelude::*,
};
use egui::Ui;
use serde::Serialize;

const ASSETS: &str = "bevy_asset::assets::Assets<";
/// The rest of a kind are taken to be like these.
const MOST_WEIGHED: usize = 500;

#[derive(Serialize)]
struct Item {
    name: String,
    /// Unknown for assets without reflection.
    count: Option<usize>,
    bytes: Option<usize>,
}

/// The largest come first.
#[derive(Serialize)]
pub(super) struct Usage {
    process_bytes: Option<usize>,
    rewind_bytes: usize,
    /// What their tables take, without what the components point to.
    archetypes: Vec<Item>,
    /// What they take in main memory.
    assets: Vec<Item>,
}

fn archetype(world: &World, archetype: &Archetype) -> Item {
    let mut infos: Vec<_> = (archetype.iter_components())
        .filter_map(|it| world.components().get_info(it))
        .collect();
    // The game's own components say best what such an entity is.
    let ownership = world.resource::<Ownership>();
    infos.sort_by_cached_key(|it| {
        std::cmp::Reverse((ownership.of_name(&it.name()) as u8, it.layout().size()))
    });
    let names: Vec<_> = infos
        .iter()
        .map(|it| it.name().shortname().to_string())
        .collect();
    let each: usize = infos
        .iter()
        .map(|it| it.layout().size() + size_of::<ComponentTicks>())
        .sum();
    let count = archetype.len() as usize;
    Item {
        name: if names.is_empty() {
            "No components".to_owned()
        } else {
            names.join(", ")
        },
        count: Some(count),
        bytes: Some(count * (each + size_of::<Entity>())),
    }
}

fn assets(world: &World) -> Vec<Item> {
    let types = world.resource::<AppTypeRegistry>().read();
    let reflected: HashMap<_, _> = (types.iter_with_data::<ReflectAsset>())
        .map(|(_, it)| (it.assets_resource_type_id(), it))
        .collect();
    let no_assets = World::new();
    let kinds = world.iter_resources().filter_map(|(info, _)| {
        let name = ShortName(info.name().strip_prefix(ASSETS)?.strip_suffix('>')?).to_string();
        let access = reflected.get(&info.type_id()?);
        let bytes = access.map(|access| {
            let (mut bulk, mut sampled, mut sample_bytes) = (0, 0, 0);
            for id in access.ids(world) {
                bulk += bytes_of_bulk(world, id).unwrap_or(0);
                if let Some(asset) = access.get(world, id).filter(|_| sampled < MOST_WEIGHED) {
                    // Its images are counted under their own kind.
                    (sampled, sample_bytes) =
                        (sampled + 1, sample_bytes + bytes_of(&no_assets, asset));
                }
            }
            bulk + sample_bytes * access.len(world) / sampled.max(1)
        });
        Some(Item {
            name,
            count: access.map(|it| it.len(world)),
            bytes,
        })
    });
    kinds.filter(|it| it.count != Some(0)).collect()
}

impl Usage {
    pub fn of(world: &World) -> Self {
        let machinery = Machinery::of(world);
        let content =
            (world.archetypes().iter()).filter(|it| !it.is_empty() && !machinery.includes(it));
        let mut lists = [
            content.map(|it| archetype(world, it)).collect(),
            assets(world),
        ];
        for list in &mut lists {
            list.sort_by(|a, b| (b.bytes, &a.name).cmp(&(a.bytes, &b.name)));
        }
        let [archetypes, assets] = lists;
        Self {
            process_bytes: memory_stats::memory_stats().map(|it| it.physical_mem),
            rewind_bytes: world.get_resource().map_or(0, Rewind::bytes),
            archetypes,
            assets,
        }
    }

    pub fn summary(&self) -> String {
        let total = |list: &[Item]| list.iter().filter_map(|it| it.bytes).sum();
        let parts = [
            ("Process", self.process_bytes),
            ("Components", Some(total(&self.archetypes))),
            ("Assets", Some(total(&self.assets))),
            ("Rewind", Some(self.rewind_bytes)),
        ];
        let known = parts
            .iter()
            .filter_map(|(name, it)| Some(format!("{name} {}", widgets::memory((*it)?))));
        known.collect::<Vec<_>>().join("  ·  ")
    }

    pub fn show(&self, ui: &mut Ui) {
        let parts = widgets::split(ui, (ui.available_width() * 0.4).max(320.0), 200.0);
        let lists = [
            ("Archetype", "Entities", &self.archetypes),
            ("Kind of asset", "Assets", &self.assets),
        ];
        for (mut ui, (title, unit, items)) in parts.into_iter().zip(lists) {
            let columns = [
                Column::text(title, 0.0),
                Column::number("Memory", 80.0),
                Column::number(unit, 70.0),
            ];
            let (table, colors) = (Table(&columns), theme::colors());
            table.heading(&mut ui, None);
            table.body(&mut ui, items.len(), |ui, index| {
                let Item { name, count, bytes } = &items[index];
                let row = table.row(ui, index, name, false);
                let color = if bytes.is_some() { colors.text } else { colors.text_dim };
                row.text(0, name, color);
                row.text(1, &bytes.map_or("unknown".into(), widgets::memory), color);
                row.text(2, &count.map_or(String::new(), |it| it.to_string()), color);
                row.response.on_hover_text_at_pointer(match bytes {
                    Some(_) => name.clone(),
                    None => format!("`{name}` can be weighed once it is registered with `register_asset_reflect`"),
                });
            });
        }
    }
}
