//! The tree of folders, and the categories below it.

use backstage_ui::{AssetKinds, icons, theme, widgets::ListRow};
use bevy::prelude::*;
use egui::{Sense, Ui};

use super::{Browser, items::take_drop, view::Query};
use crate::{
    index::Listing,
    kinds::{join, split_path},
};

impl Browser {
    fn unfold_tree(&self, listing: &Listing) -> Vec<(String, usize)> {
        let (mut rows, mut waiting) = (Vec::new(), vec![(String::new(), 0)]);
        while let Some((path, depth)) = waiting.pop() {
            let folder = listing
                .folder(&path)
                .filter(|_| depth == 0 || self.open_folders.contains(&path));
            let inside = folder.into_iter().flat_map(|it| it.folders().iter().rev());
            waiting.extend(inside.map(|it| (join(&path, &it.name), depth + 1)));
            rows.push((path, depth));
        }
        rows
    }

    pub(super) fn show_sidebar(&mut self, ui: &mut Ui, world: &mut World, listing: &Listing) {
        let tree = self
            .tree
            .take()
            .unwrap_or_else(|| self.unfold_tree(listing));
        let categories = Vec::from_iter((0..self.counts.len()).filter(|it| self.counts[*it] > 0));
        let count = tree.len() + categories.len() + usize::from(!categories.is_empty());
        let mut has_changed = false;
        ui.spacing_mut().item_spacing.y = 0.0;
        egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .show_rows(ui, theme::ROW, count, |ui, rows| {
                for row in rows {
                    match (tree.get(row), row.checked_sub(tree.len() + 1)) {
                        (Some((path, depth)), _) => {
                            has_changed |= self.show_folder(ui, world, listing, path, *depth)
                        }
                        (None, Some(index)) => {
                            self.show_category(ui, world.resource(), categories[index])
                        }
                        (None, None) => {
                            _ = ListRow::new(icons::STACK, "Categories").strong(true).show(
                                ui,
                                ui.id().with("categories"),
                                Sense::hover(),
                            )
                        }
                    }
                }
            });
        self.tree = (!has_changed).then_some(tree);
    }

    /// Returns whether the tree has changed.
    fn show_folder(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        listing: &Listing,
        path: &str,
        depth: usize,
    ) -> bool {
        let has_folders = listing
            .folder(path)
            .is_some_and(|it| !it.folders().is_empty());
        let row = match depth.checked_sub(1) {
            None => ListRow::new(icons::FOLDERS, "Folders").strong(true),
            Some(depth) => ListRow::new(icons::FOLDER_SIMPLE, split_path(path).1)
                .in_tree(depth, has_folders.then(|| self.open_folders.contains(path))),
        };
        let is_shown = self.query.folder == path && !self.query.spans_folders();
        let (response, toggles) =
            row.selected(is_shown)
                .show(ui, egui::Id::new(("asset folder", path)), Sense::click());
        backstage_ui::widgets::label_for_tools(&response, &format!("Folder /{path}"));
        take_drop(ui, world, &response, path);
        if (toggles || response.double_clicked()) && !self.open_folders.remove(path) {
            self.open_folders.insert(path.to_owned());
        }
        if response.clicked() {
            self.go_to(path);
        }
        toggles || response.clicked()
    }

    fn show_category(&mut self, ui: &mut Ui, kinds: &AssetKinds, index: usize) {
        let (kind, count) = (&kinds[index], self.counts[index].to_string());
        let row = ListRow::new(kind.icon(), kind.label())
            .in_tree(0, None)
            .note(&count);
        let (response, _) = row.selected(self.query.category == Some(index)).show(
            ui,
            egui::Id::new(("asset category", index)),
            Sense::click(),
        );
        backstage_ui::widgets::label_for_tools(&response, &format!("Category {}", kind.label()));
        if response.clicked() {
            self.query = Query {
                folder: self.query.folder.clone(),
                category: Some(index),
                ..default()
            };
        }
    }
}
