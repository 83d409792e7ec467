//! The strip at the top: the Create button, the search field and its filters.

use std::collections::BTreeSet;

use backstage_runtime::Tags;
use backstage_ui::{
    action_menu_item, icons, menu_items, theme,
    widgets::{self, IconButton},
};
use bevy::prelude::*;
use egui::{Key, Popup, Ui};

use super::Hierarchy;

/// The filters that are offered by name. Any component can be typed.
const KINDS: [(&str, &str); 8] = [
    ("Cameras", "has:\"Camera\""),
    ("Lights", "has:Light"),
    ("Meshes", "has:MeshMaterial"),
    ("Sprites", "has:\"Sprite\""),
    ("Texts", "has:\"TextLayout\""),
    ("UI nodes", "has:\"Node\""),
    ("Prefab instances", "has:PrefabInstance"),
    ("Colliders", "has:\"Collider\""),
];

/// More would not fit into a menu.
const MOST_TAGS: usize = 12;

/// Returns the term that was chosen.
fn filter_menu(ui: &mut Ui, world: &mut World) -> Option<String> {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().button_padding.x = theme::GAP;
    let mut tagged = world.query::<&Tags>();
    let tags: BTreeSet<_> = tagged.iter(world).flat_map(Tags::iter).collect();
    let tags = tags.into_iter().take(MOST_TAGS);
    let tags = tags.map(|it| {
        (
            format!("Tagged {}", widgets::shorten(it, 32)),
            format!("tag:\"{it}\""),
        )
    });
    let kinds = KINDS.map(|(label, term)| (label.to_owned(), term.to_owned()));
    let mut chosen = None;
    for (label, term) in kinds.into_iter().chain(tags) {
        let button = widgets::menu_button(&label)
            .shortcut_text(widgets::shorten(&term.replace('"', ""), 32));
        let response = ui.add(button);
        widgets::label_for_tools(&response, &label);
        if response.clicked() {
            chosen = Some(term);
        }
    }
    ui.separator();
    action_menu_item(ui, world, "hierarchy.unfold_all");
    action_menu_item(ui, world, "hierarchy.fold_all");
    chosen
}

impl Hierarchy {
    /// Returns whether a key has left the search field for the list.
    pub(super) fn show_search_bar(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        takes_focus: bool,
    ) -> bool {
        widgets::header(ui, |ui| {
            let create = ui.add(IconButton::new(icons::PLUS, "Create entity").small());
            Popup::menu(&create.on_hover_text("Create"))
                .show(|ui| widgets::menu_scroll(ui, |ui| menu_items(ui, world, "Create")));

            let width = ui.available_width() - theme::FIELD - ui.spacing().item_spacing.x;
            let field = widgets::search_field(ui, &mut self.search, "Search entities", width);
            if takes_focus {
                widgets::focus_and_select(ui, field.id, self.search.chars().count());
            }
            if field.changed() {
                self.offset = 0.0;
            }
            let pressed = |key| ui.input(|input| input.key_pressed(key));
            let enters_list = (field.has_focus() && pressed(Key::ArrowDown))
                || (field.lost_focus() && pressed(Key::Enter));
            if enters_list {
                field.surrender_focus();
            }
            self.has_keyboard |= takes_focus || enters_list;

            let filter = ui.add(IconButton::new(icons::FUNNEL_SIMPLE, "Filter entities").small());
            let menu = Popup::menu(&filter.on_hover_text("Filter and fold"));
            if let Some(term) = menu
                .show(|ui| filter_menu(ui, world))
                .and_then(|it| it.inner)
            {
                self.search = format!("{} {term}", self.search.trim()).trim().to_owned();
            }
            enters_list
        })
    }

    /// The line that says how many a search has found.
    pub(super) fn show_tally(&mut self, ui: &mut Ui, world: &mut World) {
        if !self.tree.is_searching() {
            self.selects_found = false;
            return;
        }
        let size = egui::vec2(ui.available_width(), theme::ROW);
        ui.allocate_ui_with_layout(
            size,
            egui::Layout::right_to_left(egui::Align::Center),
            |ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                ui.add_space(6.0);
                let mut button = |icon, label| {
                    let response = ui.add(IconButton::new(icon, label).small());
                    response.on_hover_text(label).clicked()
                };
                if button(icons::X, "Clear search") {
                    self.search.clear();
                }
                self.selects_found |= button(icons::SELECTION_ALL, "Select found");
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.add_space(theme::GAP + 4.0);
                    let more = if self.tree.is_busy() { " so far" } else { "" };
                    ui.weak(format!("{} found{more}", self.tree.len()));
                });
            },
        );
        if self.tree.is_busy() {
            ui.ctx().request_repaint();
        } else if std::mem::take(&mut self.selects_found) {
            let found = self.tree.entities(world, (0..self.tree.len()).rev());
            self.select(world, self.cursor, found);
        }
    }
}
