//! The Add component button, and its list.

use std::{collections::BTreeSet, sync::Arc};

use backstage_core::{
    action::{Action, ActionAppExt, ActionWorldExt, NoParams},
    notices::Notices,
    selection::Selection,
};
use backstage_scene::ComponentType;
use backstage_ui::{
    icons, reveal_panel, theme,
    widgets::{self, ListRow},
};
use bevy::prelude::*;
use egui::Ui;
use serde_json::json;

use crate::{
    grid::tooltip_text,
    model::{
        catalog::{self, Category, Entry},
        subject::{Subject, Watch},
    },
    picker::Cursor,
};

/// The list is to open when the panel is next drawn.
#[derive(Resource)]
struct Asked;

/// What the open list offers, and what has been typed. Finding the types is too slow for each frame.
#[derive(Clone, Default)]
struct List {
    entries: Arc<[(Category, Entry<ComponentType>)]>,
    search: String,
    /// The categories that are not as they start: the game's open, and the others folded.
    toggled: BTreeSet<String>,
    cursor: Cursor,
}

/// Each with the index of its entry, or of the first in the category.
#[derive(Clone, Copy)]
enum Row {
    Category(usize),
    Entry(usize),
}

pub(crate) fn show(ui: &mut Ui, world: &mut World, subject: &Subject) {
    let (_, row) = ui.allocate_space(egui::vec2(ui.available_width(), theme::ROW + 2.0));
    let rect = egui::Rect::from_center_size(
        row.center(),
        egui::vec2(row.width().min(180.0), row.height()),
    );
    let button = ui.place(
        rect,
        egui::Button::new(format!("{}  Add component", icons::PLUS)),
    );
    widgets::label_for_tools(&button, "Add component");
    let (id, is_asked) = (
        egui::Id::new("add component"),
        world.remove_resource::<Asked>().is_some(),
    );
    if button.clicked() || is_asked {
        let primary = world.entity(subject.primary);
        let entries = catalog::components(world, |it| {
            primary.contains_type_id(it) && !subject.findings.lacking.contains(&it)
        });
        ui.data_mut(|data| {
            data.insert_temp(
                id,
                List {
                    entries: entries.into(),
                    ..default()
                },
            )
        });
        ui.input_mut(|it| it.consume_key(egui::Modifiers::NONE, egui::Key::Enter));
    }
    // The button may be scrolled out of sight.
    let anchor = rect.translate(egui::vec2(
        0.0,
        rect.center()
            .y
            .min(ui.clip_rect().bottom())
            .max(ui.clip_rect().top())
            - rect.center().y,
    ));
    let popup = egui::Popup::from_response(&button)
        .id(id)
        .anchor(anchor)
        .align(egui::RectAlign::BOTTOM)
        .open_memory((button.clicked() || is_asked).then_some(egui::SetOpenCommand::Toggle))
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
    popup.show(|ui| {
        let mut list: List = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        match list.show(ui, world).map(|it| &list.entries[it].1) {
            Some(Entry { kind: Ok(kind), .. }) => {
                world.run_action_or_notify(
                    "entity.add_component",
                    json!({ "entities": subject.bits(world), "component": kind.full_name() }),
                );
                ui.close();
            }
            Some(Entry {
                kind: Err(fix),
                full_name,
                ..
            }) => copy_fix(ui, world, fix, full_name),
            None => {}
        }
        ui.data_mut(|data| data.insert_temp(id, list));
    });
}

/// Puts the attributes that a type lacks on the clipboard.
pub(crate) fn copy_fix(ui: &Ui, world: &mut World, fix: &str, type_name: &str) {
    ui.ctx().copy_text(format!("{fix}\n"));
    world
        .resource_mut::<Notices>()
        .info(format!("Copied. Paste it above `{}`", ShortName(type_name)));
}

/// Says which attributes a type lacks.
pub(crate) fn show_fix(ui: &mut Ui, fix: &str, type_name: &str) {
    ui.label(format!(
        "Click to copy this, and paste it above {}",
        ShortName(type_name)
    ));
    ui.label(
        egui::RichText::new(fix)
            .monospace()
            .color(theme::colors().text_strong),
    );
}

impl List {
    fn is_open(&self, category: &Category) -> bool {
        self.toggled.contains(&category.title) != (category.title == catalog::GAME)
    }

    fn rows(&self) -> Vec<Row> {
        let entries = self.entries.iter().enumerate();
        let wanted = self.search.replace(' ', "").to_lowercase();
        if wanted.is_empty() {
            let rows = entries.flat_map(|(index, (category, _))| {
                let is_first = index == 0 || self.entries[index - 1].0 != *category;
                [
                    is_first.then_some(Row::Category(index)),
                    self.is_open(category).then_some(Row::Entry(index)),
                ]
            });
            return rows.flatten().collect();
        }
        let ranked = entries.filter_map(|(index, (category, entry))| {
            let name = entry.title.replace(' ', "").to_lowercase();
            let by_name = widgets::matches_search(&name, &self.search);
            let is_found = by_name
                || widgets::matches_search(&format!("{name} {}", category.title), &self.search);
            // Enter takes the first, which should be the one that was typed in full.
            is_found.then(|| {
                (
                    (name != wanted, !name.starts_with(&wanted), !by_name),
                    index,
                )
            })
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort();
        ranked
            .into_iter()
            .map(|(_, index)| Row::Entry(index))
            .collect()
    }

    /// Returns the entry that was chosen.
    fn show(&mut self, ui: &mut Ui, world: &World) -> Option<usize> {
        ui.set_width(290.0);
        let field = widgets::search_field(ui, &mut self.search, "Search components", f32::INFINITY);
        field.request_focus();
        if field.changed() {
            self.cursor = Cursor::at(0);
        }
        let (rows, mut cursor) = (self.rows(), self.cursor);
        let entered = cursor.steer(ui, rows.len());
        let clicked = cursor.show_rows(
            ui,
            rows.len(),
            11.0 * theme::ROW,
            |ui, index, is_at_cursor| self.show_row(ui, rows[index], is_at_cursor),
        );
        self.cursor = cursor;
        ui.separator();
        self.describe(ui, world, rows.get(cursor.index).copied());
        match *rows.get(entered.or(clicked)?)? {
            Row::Entry(index) => Some(index),
            Row::Category(index) => {
                let title = &self.entries[index].0.title;
                if !self.toggled.remove(title) {
                    self.toggled.insert(title.clone());
                }
                None
            }
        }
    }

    fn show_row(&self, ui: &mut Ui, row: Row, is_at_cursor: bool) -> egui::Response {
        let (Row::Category(index) | Row::Entry(index)) = row;
        let (category, entry) = &self.entries[index];
        let id = ui.id().with((index, matches!(row, Row::Entry(_))));
        let count;
        let drawn = match row {
            Row::Category(_) => {
                count = self
                    .entries
                    .iter()
                    .filter(|it| it.0 == *category)
                    .count()
                    .to_string();
                let arrow = if self.is_open(category) {
                    icons::CARET_DOWN
                } else {
                    icons::CARET_RIGHT
                };
                ListRow::new(arrow, &category.title)
                    .strong(true)
                    .note(&count)
            }
            Row::Entry(_) if entry.kind.is_err() => ListRow::new(icons::CODE, &entry.title)
                .dim(true)
                .note("needs a derive"),
            Row::Entry(_) => ListRow::new(category.icon, &entry.title),
        };
        let drawn = match row {
            Row::Entry(_) if self.search.trim().is_empty() => drawn.in_tree(0, None),
            _ => drawn,
        };
        drawn
            .selected(is_at_cursor)
            .show(ui, id, egui::Sense::click())
            .0
    }

    /// What there is to say about the row under the cursor, in a room that does not change its size.
    fn describe(&self, ui: &mut Ui, world: &World, row: Option<Row>) {
        let (_, rect) = ui.allocate_space(egui::vec2(ui.available_width(), 72.0));
        let ui =
            &mut ui.new_child(egui::UiBuilder::new().max_rect(rect.shrink2(egui::vec2(4.0, 2.0))));
        ui.shrink_clip_rect(rect);
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
        match row {
            None => _ = ui.weak("No such component. A type of the game is listed once it derives Reflect, or a system names it"),
            Some(Row::Category(_)) => _ = ui.weak("Type to search. The arrow keys and Enter choose"),
            Some(Row::Entry(index)) => match &self.entries[index].1 {
                Entry { kind: Err(fix), full_name, .. } => show_fix(ui, fix, full_name),
                Entry { kind: Ok(kind), full_name, .. } => {
                    ui.add(egui::Label::new(egui::RichText::new(full_name).small().weak()).truncate());
                    let info = world.resource::<AppTypeRegistry>().read().get_type_info(kind.value_type_id());
                    let docs = tooltip_text(info.and_then(|it| it.docs()).unwrap_or_default());
                    ui.label(widgets::shorten(docs.lines().next().unwrap_or_default(), 130));
                }
            },
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    let open = |world: &mut World, _: NoParams| {
        reveal_panel(world, "inspector");
        if world.contains_resource::<backstage_ui::Overlay>() {
            world.insert_resource(Asked);
        }
        Ok(())
    };
    app.add_action(
        Action::new("inspector.add_component", "Add component…", open)
            .description("Opens the inspector's list of components")
            .shortcut("Shift+A")
            .menu("Edit", 152)
            .available_if(|world| {
                if Watch::is_pinned(world) {
                    Ok(())
                } else {
                    Selection::is_not_empty(world)
                }
            }),
    );
}
