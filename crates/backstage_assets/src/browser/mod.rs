//! The Assets panel: its state, and how its parts are laid out.

mod commands;
mod deleting;
mod header;
mod items;
mod sidebar;
mod tile;
mod view;

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
};

use backstage_core::{asset_folder::AssetFolder, notices::Notices, preferences::PreferencesAppExt};
use backstage_ui::{
    AssetKinds, AssetSelection, DockSlot, Panel, UiAppExt, icons,
    payloads::{DraggedAsset, paint_dragged},
    reveal_panel, theme, widgets,
};
use bevy::prelude::*;
use egui::{DragAndDrop, Ui};

pub(crate) use view::size_in_words;
use view::{Item, Query, Unfolded};

use crate::{
    index::{AssetIndex, Listing},
    kinds::{below, file_of, split_path},
    parts,
};

const PANEL: &str = "assets";

#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
struct BrowserLook {
    /// Whether files are rows of a list, and not tiles.
    as_list: bool,
    /// The width of a tile, in pixels.
    #[reflect(@tile::SIZES)]
    tile_size: f32,
}

impl Default for BrowserLook {
    fn default() -> Self {
        Self {
            as_list: false,
            tile_size: 96.0,
        }
    }
}

#[derive(Resource, Default)]
struct Browser {
    query: Query,
    /// The folders that are unfolded in the tree.
    open_folders: BTreeSet<String>,
    unfolded: Unfolded,
    /// What the rest was worked out for.
    basis: Option<(Arc<Listing>, Query)>,
    items: Arc<[Item]>,
    counts: Vec<usize>,
    /// The rows of the tree, as paths and depths. None when it has to be worked out again.
    tree: Option<Vec<(String, usize)>>,
    /// Where a range that Shift selects begins.
    anchor: Option<String>,
    /// What to scroll to, as soon as it is listed.
    sought: Option<String>,
    renaming: Option<items::Renaming>,
    deleting: Option<deleting::Question>,
    /// Whether the arrow keys are for this panel.
    has_keys: bool,
}

impl Browser {
    fn go_to(&mut self, folder: &str) {
        self.query = Query {
            folder: folder.to_owned(),
            filter: self.query.filter,
            ..default()
        };
        self.open_folders.extend(
            folder
                .match_indices('/')
                .map(|(end, _)| folder[..end].to_owned()),
        );
        (self.tree, self.renaming) = (None, None);
    }

    fn go_up(&mut self) {
        let folder = std::mem::take(&mut self.query.folder);
        self.go_to(split_path(&folder).0);
    }

    fn toggle_parts(&mut self, world: &mut World, path: &str) {
        if self.unfolded.remove(path).is_none() {
            match parts::read_json(&world.resource::<AssetFolder>().locate(path)) {
                Ok(json) => {
                    _ = self
                        .unfolded
                        .insert(path.to_owned(), parts::parts_of(&json).into())
                }
                Err(why) => world
                    .resource_mut::<Notices>()
                    .error(format!("cannot read `{path}`: {why}")),
            }
        }
        self.basis = None;
    }

    fn catch_up(&mut self, world: &mut World, listing: &Arc<Listing>) {
        let old = self.basis.take();
        if old.as_ref().is_none_or(|(it, _)| !Arc::ptr_eq(it, listing)) {
            (self.counts, self.tree) = (view::counts(listing, world.resource()), None);
            let has_changed = |path: &&String| {
                old.as_ref()
                    .is_some_and(|(old, _)| old.entry(path) != listing.entry(path))
            };
            for path in Vec::from_iter(self.unfolded.keys().filter(has_changed).cloned()) {
                match parts::read_json(&world.resource::<AssetFolder>().locate(&path)) {
                    Ok(json) => self.unfolded.insert(path, parts::parts_of(&json).into()),
                    Err(_) => self.unfolded.remove(&path),
                };
            }
            let is_gone = |path: &str| {
                listing.folder(path).is_none()
                    && !world.resource::<AssetFolder>().locate(path).is_dir()
            };
            while !self.query.folder.is_empty() && is_gone(&self.query.folder) {
                self.query.folder = split_path(&self.query.folder).0.to_owned();
            }
        }
        if old.is_none_or(|(it, query)| !Arc::ptr_eq(&it, listing) || query != self.query) {
            self.items = view::items(listing, &self.query, &self.unfolded).into();
        }
        self.basis = Some((listing.clone(), self.query.clone()));
    }

    fn show(&mut self, ui: &mut Ui, world: &mut World) {
        if ui.input(|it| it.pointer.any_pressed()) {
            self.has_keys = ui.rect_contains_pointer(ui.max_rect());
        }
        widgets::header(ui, |ui| self.show_header(ui, world));
        let Some(listing) = world.resource::<AssetIndex>().listing().cloned() else {
            return widgets::empty_state(ui, icons::HOURGLASS, "Reading the asset folder…");
        };
        self.catch_up(world, &listing);
        if ui.available_width() > 420.0 {
            let frame = egui::Frame::NONE.fill(theme::colors().panel);
            let sidebar = egui::SidePanel::left("asset folders")
                .frame(frame)
                .default_width(176.0)
                .width_range(100.0..=320.0);
            sidebar.show_inside(ui, |ui| self.show_sidebar(ui, world, &listing));
            self.catch_up(world, &listing);
        }
        self.show_items(ui, world);
        if let Some(dragged) = DragAndDrop::payload::<DraggedAsset>(ui.ctx()) {
            let icon = world
                .resource::<AssetKinds>()
                .of(file_of(&dragged.0))
                .map_or(icons::FILE, |it| it.icon());
            paint_dragged(ui.ctx(), icon, split_path(&dragged.0).1);
        }
    }
}

/// What the panel has to do with the whole world, once its own state is back in there. The actions
/// that it runs may change that state too.
#[derive(Resource, Default)]
struct Errands(VecDeque<Box<dyn FnOnce(&mut World) + Send + Sync>>);

fn later(world: &mut World, errand: impl FnOnce(&mut World) + Send + Sync + 'static) {
    world
        .resource_mut::<Errands>()
        .0
        .push_back(Box::new(errand));
}

fn show(ui: &mut Ui, world: &mut World) {
    let mut browser = std::mem::take(&mut *world.resource_mut::<Browser>());
    browser.show(ui, world);
    world.insert_resource(browser);
    while let Some(errand) = world.resource_mut::<Errands>().0.pop_front() {
        errand(world);
    }
    deleting::show(ui.ctx(), world);
}

/// Brings the panel to the front with a file selected and in sight.
pub(crate) fn show_in_browser(world: &mut World, path: &str) {
    if !world
        .resource::<AssetFolder>()
        .locate(file_of(path))
        .exists()
    {
        return;
    }
    let mut browser = world.resource_mut::<Browser>();
    browser.query.filter = None;
    browser.go_to(split_path(path).0);
    (browser.sought, browser.anchor) = (Some(path.to_owned()), Some(path.to_owned()));
    AssetSelection::set(world, [path.to_owned()]);
    reveal_panel(world, PANEL);
}

/// Keeps the panel on a folder, and the selection on files, that have moved.
pub(crate) fn follow_move(world: &mut World, from: &str, to: &str) {
    let follow = |path: &String| {
        below(from, file_of(path))
            .map_or_else(|| path.clone(), |_| format!("{to}{}", &path[from.len()..]))
    };
    let selected = Vec::from_iter(world.resource::<AssetSelection>().iter().map(follow));
    AssetSelection::set(world, selected);
    let mut browser = world.resource_mut::<Browser>();
    browser.query.folder = follow(&browser.query.folder);
    browser.open_folders = browser.open_folders.iter().map(follow).collect();
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Browser>()
        .init_resource::<Errands>()
        .add_preferences::<BrowserLook>("Assets")
        .add_panel(Panel::new(
            PANEL,
            "Assets",
            icons::FOLDER_SIMPLE,
            DockSlot::Bottom,
            show,
        ))
        .add_plugins(commands::plugin);
}
