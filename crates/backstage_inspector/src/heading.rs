//! The top of the Inspector: the name, where the entity is from, and its tags.

use backstage_core::{action::ActionWorldExt, selection::Selection};
use backstage_ui::{
    icons, invoke, kinds, theme,
    widgets::{self, IconButton},
};
use bevy::prelude::*;
use egui::Ui;
use serde_json::json;

use crate::{
    grid,
    model::subject::{Subject, Watch},
    origin, tags,
};

/// Returns the search for properties, which is empty while its field is closed.
pub(crate) fn show(ui: &mut Ui, world: &mut World, subject: &Subject) -> String {
    let id = egui::Id::new("property search");
    let mut search: Option<String> = ui.data(|data| data.get_temp(id)).flatten();
    let was_searching = search.is_some();
    widgets::header(ui, |ui| {
        let icon = if subject.is_single() {
            kinds::kind(world, subject.primary).icon
        } else {
            icons::STACK
        };
        ui.label(egui::RichText::new(icon).size(18.0));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            show_pin(ui, world);
            let button = IconButton::new(icons::MAGNIFYING_GLASS, "Find a property")
                .small()
                .lit(was_searching);
            if ui.add(button).on_hover_text("Find a property").clicked() {
                search = (!was_searching).then(String::new);
            }
            ui.with_layout(
                egui::Layout::left_to_right(egui::Align::Center),
                |ui| match subject.is_single() {
                    true => show_name(ui, world, subject.primary),
                    false => {
                        _ = ui.label(widgets::strong(format!(
                            "{} entities",
                            subject.entities.len()
                        )))
                    }
                },
            );
        });
    });
    if let Some(search) = &mut search {
        let field = widgets::header(ui, |ui| {
            widgets::search_field(ui, search, "Search properties", f32::INFINITY)
        });
        if !was_searching {
            field.request_focus();
        }
    }
    ui.data_mut(|data| data.insert_temp(id, search.clone()));

    if subject.is_comparing {
        grid::note(ui, "Comparing them…");
        ui.ctx().request_repaint();
    } else if !subject.is_single() {
        grid::note(ui, "The components that all of them have");
    } else if Selection::primary(world) == Some(subject.primary) {
        // Its buttons act on the selection.
        origin::show(ui, world, subject.primary);
    } else {
        grid::note(ui, "Pinned to this entity");
    }
    tags::show(ui, world, subject);
    search.unwrap_or_default().trim().to_owned()
}

fn show_pin(ui: &mut Ui, world: &mut World) {
    let is_pinned = Watch::is_pinned(world);
    let icon = if is_pinned {
        icons::PUSH_PIN
    } else {
        icons::PUSH_PIN_SIMPLE
    };
    let button = ui.add(
        IconButton::new(icon, "Pin the inspector")
            .small()
            .lit(is_pinned),
    );
    if button
        .on_hover_text("Keep showing this while something else is selected")
        .clicked()
    {
        invoke(world, "inspector.pin");
    }
}

fn show_name(ui: &mut Ui, world: &mut World, entity: Entity) {
    let id = egui::Id::new(("name", entity));
    let own = world
        .get::<Name>(entity)
        .map(ToString::to_string)
        .unwrap_or_default();
    let mut text = ui.data(|data| data.get_temp(id)).unwrap_or(own);
    let field = egui::TextEdit::singleline(&mut text)
        .id(id)
        .font(theme::strong_font())
        .hint_text(kinds::label(world, entity).into_owned())
        .margin(egui::Margin::symmetric(6, 3))
        .desired_width(f32::INFINITY);
    let response = ui.add(field);
    widgets::label_for_tools(&response, "Name");
    let is_cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
    } else if let Some(name) = ui.data_mut(|data| data.remove_temp::<String>(id))
        && !is_cancelled
        && !name.trim().is_empty()
    {
        world.run_action_or_notify(
            "entity.rename",
            json!({ "entity": entity.to_bits(), "name": name.trim() }),
        );
    }
}
