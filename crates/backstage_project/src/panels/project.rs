//! The Project panel.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use backstage_core::{asset_folder::AssetFolder, project::GameSettings};
use backstage_ui::{
    icons, invoke, open_scene, theme,
    widgets::{self, IconButton, ListRow},
};
use backstage_undo::FileKind;
use bevy::prelude::*;
use egui::{RichText, Sense, Ui};

use super::tree::{Opens, Row, Tree};
use crate::{code_editor::open_at, project::Project};

/// The folders are read again after this long, or after a hundred times as long as that takes.
const PAUSE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct ProjectPanel {
    toggled: HashSet<String>,
    selected: Option<String>,
    rows: Vec<Row>,
    fresh_until: Option<Instant>,
    had_facts: bool,
}

impl ProjectPanel {
    fn list(&mut self, world: &World, project: &Project) {
        let (start, assets) = (Instant::now(), world.resource::<AssetFolder>());
        let mut tree = Tree {
            toggled: &self.toggled,
            rows: Vec::new(),
            above: Vec::new(),
        };
        let (mut files, first) = (
            assets.files(),
            &world.resource::<GameSettings>().start_scene,
        );
        files.sort();
        tree.scenes(
            (icons::FILM_SLATE, "Scenes"),
            &files,
            FileKind::Scene.extension(),
            first,
        );
        tree.scenes(
            (icons::CUBE_FOCUS, "Prefabs"),
            &files,
            FileKind::Prefab.extension(),
            first,
        );
        if let Some(Ok(facts)) = project.peek() {
            tree.workspace(facts, assets.root());
        }
        (self.rows, self.fresh_until) = (
            tree.rows,
            Some(Instant::now() + PAUSE.max(start.elapsed() * 100)),
        );
    }

    fn show_row(&mut self, ui: &mut Ui, world: &mut World, row: &Row) {
        let drawn = ListRow::new(row.icon, &row.label)
            .in_tree(row.depth, row.is_open)
            .note(&row.note)
            .dim(row.is_dim);
        let (response, is_unfolded) = drawn
            .selected(self.selected.as_ref() == Some(&row.key))
            .show(ui, ui.id().with(&row.key), Sense::click());
        if response.clicked() || is_unfolded {
            self.selected = Some(row.key.clone());
            if row.is_open.is_some() && !self.toggled.remove(&row.key) {
                self.toggled.insert(row.key.clone());
            }
            self.fresh_until = None;
        }
        match &row.opens {
            Opens::File(path) if response.double_clicked() => open_at(world, path, 1, 1),
            Opens::Scene(path) if response.double_clicked() => open_scene(world, path),
            Opens::Scene(path) => {
                _ = response.context_menu(|ui| {
                    if ui.button("Open in code editor").clicked() {
                        open_at(world, &world.resource::<AssetFolder>().locate(path), 1, 1);
                    }
                    if FileKind::of(path) == Some(FileKind::Scene)
                        && ui.button("Make it the start scene").clicked()
                    {
                        world
                            .resource_mut::<GameSettings>()
                            .start_scene
                            .clone_from(path);
                        self.fresh_until = None;
                    }
                })
            }
            _ => {}
        }
    }

    pub fn show(&mut self, ui: &mut Ui, world: &mut World) {
        let project = Project::of(world);
        widgets::header(ui, |ui| {
            let mut button = |icon, label| {
                ui.add(IconButton::new(icon, label))
                    .on_hover_text(label)
                    .clicked()
            };
            if button(icons::HAMMER, "Rebuild and relaunch") {
                invoke(world, "project.rebuild");
            }
            if button(icons::GEAR, "Project settings") {
                invoke(world, "project.settings");
            }
            if button(icons::ARROWS_CLOCKWISE, "Ask cargo again") {
                Project::refresh(world);
            }
        });
        let complaint = match project.peek() {
            None => Some("Asking cargo".to_owned()),
            Some(Err(why)) => Some(format!("No sources: {why}")),
            Some(Ok(facts)) => facts
                .launch
                .as_ref()
                .err()
                .map(|why| format!("No rebuilding: {why}")),
        };
        if let Some(complaint) = complaint {
            egui::Frame::NONE
                .inner_margin(theme::GAP)
                .show(ui, |ui| ui.label(RichText::new(complaint).weak()));
        }
        let has_facts = project.peek().is_some();
        if std::mem::replace(&mut self.had_facts, has_facts) != has_facts
            || self.fresh_until.is_none_or(|it| it < Instant::now())
        {
            self.list(world, &project);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        area.show_rows(ui, theme::ROW, self.rows.len(), |ui, range| {
            for index in range {
                self.show_row(ui, world, &self.rows[index].clone());
            }
        });
    }
}
