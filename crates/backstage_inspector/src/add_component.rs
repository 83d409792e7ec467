//! The Add component button, and its list.

use backstage_core::{
    action::ActionWorldExt,
    ownership::{Owner, Ownership},
};
use backstage_scene::ComponentType;
use backstage_ui::{
    icons, theme,
    widgets::{self, ListRow},
};
use bevy::prelude::*;
use egui::Ui;
use serde_json::json;

use crate::words::sentence;

/// What the open list offers, and what has been typed. Finding the types is too slow for each frame.
#[derive(Clone, Default)]
struct Choices {
    types: std::sync::Arc<[(String, ComponentType)]>,
    search: String,
}

/// The types that the entity lacks and that can be made from nothing, the game's own first.
fn addable(world: &World, entity: Entity) -> Vec<(String, ComponentType)> {
    let owners = world.resource::<Ownership>();
    let is_machinery = |name: &str| {
        owners.of_name(name) == Owner::Editor
            || name.starts_with("backstage_scene::")
            || name.starts_with("bevy_window::")
    };
    let mut types = ComponentType::all(world);
    types.retain(|it| {
        !it.is_derived()
            && !it.contains(world, entity)
            && !is_machinery(it.full_name())
            && it.default_value(world).is_some()
    });
    types.sort_by_key(|it| it.full_name().starts_with("bevy_"));
    types
        .into_iter()
        .map(|it| (sentence(it.short_name()), it))
        .collect()
}

pub(crate) fn show(ui: &mut Ui, world: &mut World, entity: Entity) {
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
    let id = egui::Id::new("add component");
    if button.clicked() {
        let (types, search) = (addable(world, entity).into(), String::new());
        ui.data_mut(|data| data.insert_temp(id, Choices { types, search }));
    }
    let popup = egui::Popup::from_toggle_button_response(&button)
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
    popup.show(|ui| {
        let mut choices: Choices = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        if let Some(kind) = choices.show(ui) {
            let params = json!({ "entity": entity.to_bits(), "component": kind.full_name() });
            world.run_action_or_notify("entity.add_component", params);
            ui.close();
        }
        ui.data_mut(|data| data.insert_temp(id, choices));
    });
}

impl Choices {
    fn show(&mut self, ui: &mut Ui) -> Option<ComponentType> {
        ui.set_width(280.0);
        widgets::search_field(ui, &mut self.search, "Search components", f32::INFINITY)
            .request_focus();
        let wanted = self.search.replace(' ', "");
        let mut shown: Vec<_> = self
            .types
            .iter()
            .filter(|(_, it)| widgets::matches_search(it.short_name(), &self.search))
            .collect();
        // Enter takes the first, which should be the one that was typed in full.
        shown.sort_by_key(|(_, it)| !it.short_name().eq_ignore_ascii_case(&wanted));
        let mut chosen = shown
            .first()
            .filter(|_| !wanted.is_empty() && ui.input(|it| it.key_pressed(egui::Key::Enter)));

        ui.spacing_mut().item_spacing.y = 0.0;
        let list = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(240.0)
            .max_height(240.0);
        list.show_rows(ui, theme::ROW, shown.len(), |ui, range| {
            if shown.is_empty() {
                let advice = "No such component. A type is listed once it has #[reflect(Component, Default)].";
                widgets::empty_state(ui, icons::MAGNIFYING_GLASS, advice);
            }
            for index in range {
                let (title, kind) = shown[index];
                let from = kind.full_name().split("::").next().unwrap_or_default();
                let row = ListRow::new(icons::PUZZLE_PIECE, title).note(from).selected(index == 0 && !wanted.is_empty());
                if row.show(ui, ui.id().with(kind.type_id()), egui::Sense::click()).0.on_hover_text(kind.full_name()).clicked() {
                    chosen = shown.get(index);
                }
            }
        });
        chosen.map(|(_, kind)| kind.clone())
    }
}
