//! The heading, and a section for each component.

use backstage_core::{
    action::ActionWorldExt,
    entities::{describe, is_present},
    ids::RuntimeId,
    notices::Notices,
    selection::Selection,
};
use backstage_scene::ComponentType;
use backstage_ui::{Drawers, icons, kinds, theme, widgets};
use backstage_undo::{
    Edit, Transaction, Value, cancel_gesture, commit, drifted_components, finish_gesture, preview,
};
use bevy::prelude::*;
use egui::Ui;
use serde_json::json;

use crate::{
    add_component, grid, origin,
    overrides::Overrides,
    scene_settings,
    section_bar::{Bar, add_menu, show_bar},
    sections::Sections,
    words::sentence,
};

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    let Some(entity) = Selection::primary(world) else {
        return show_without_selection(ui, world);
    };
    show_heading(ui, world, entity);
    if !is_present(world, entity) {
        return;
    }
    let sections = Sections::of(world, entity);
    let drifted = drifted_components(world, entity);
    let area = egui::ScrollArea::vertical()
        .auto_shrink(false)
        .min_scrolled_height(0.0);
    area.show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let overrides = Overrides::of(ui, world, entity);
        overrides.show_list(ui, world);
        if !is_present(world, entity) {
            return;
        }
        for kind in &sections.editable {
            show_component(
                ui,
                world,
                entity,
                kind,
                drifted.contains(&kind.type_id()),
                &overrides,
            );
        }
        ui.add_space(theme::GAP);
        add_component::show(ui, world, entity);
        ui.add_space(theme::GAP);
        if !sections.opaque.is_empty()
            && show_bar(ui, &Bar::folded("Without Reflect", sections.opaque.len())).1
        {
            for name in &sections.opaque {
                grid::note(ui, name).on_hover_text(
                    "Add #[derive(Reflect)] and #[reflect(Component)] to see its fields",
                );
            }
        }
        if !sections.derived.is_empty()
            && show_bar(
                ui,
                &Bar::folded("Computed by the engine", sections.derived.len()),
            )
            .1
        {
            for kind in &sections.derived {
                if let Some(value) = kind.get(world, entity) {
                    grid::show_read_only(ui, world, &sentence(kind.short_name()), value);
                }
            }
        }
    });
}

fn show_without_selection(ui: &mut Ui, world: &mut World) {
    let area = egui::ScrollArea::vertical()
        .id_salt("scene")
        .auto_shrink(false)
        .min_scrolled_height(0.0);
    area.show(ui, |ui| {
        let states = backstage_play::game_states(world);
        ui.spacing_mut().item_spacing.y = 2.0;
        if !states.is_empty() && show_bar(ui, &Bar::open("States of the game")).1 {
            ui.add_space(2.0);
            crate::states::show(ui, world, states);
            ui.add_space(4.0);
        }
        scene_settings::show(ui, world);
        if ui.available_height() > 140.0 {
            widgets::empty_state(
                ui,
                icons::CURSOR_CLICK,
                "Select an entity in the Scene view or the hierarchy",
            );
        }
    });
}

fn show_heading(ui: &mut Ui, world: &mut World, entity: Entity) {
    widgets::header(ui, |ui| {
        ui.label(egui::RichText::new(kinds::kind(world, entity).icon).size(18.0));
        let id = ui.id().with(("name", entity));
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
    });
    match Selection::entities(world).count() {
        1 => origin::show(ui, world, entity),
        count => drop(grid::note(
            ui,
            &format!("The last of {count} selected entities"),
        )),
    }
}

fn show_component(
    ui: &mut Ui,
    world: &mut World,
    entity: Entity,
    kind: &ComponentType,
    has_drifted: bool,
    overrides: &Overrides,
) {
    let title = sentence(kind.short_name());
    let info = world
        .resource::<AppTypeRegistry>()
        .read()
        .get_type_info(kind.value_type_id());
    let is_marker = info.is_some_and(|it| it.as_struct().is_ok_and(|it| it.field_len() == 0));
    let bar = Bar {
        title: &title,
        key: kind.full_name(),
        note: match overrides.is_added(kind) {
            _ if has_drifted => "changed by the game",
            true => "added",
            false => "",
        }
        .to_owned(),
        starts_open: (!is_marker).then_some(true),
        is_dim: false,
    };
    let (response, is_open) = show_bar(ui, &bar);
    let overridden = overrides.fields(kind);
    if overrides.is_added(kind) || !overridden.is_empty() {
        crate::overrides::paint_mark(ui, response.rect);
    }
    add_menu(
        ui,
        &response.on_hover_text(kind.full_name()),
        &title,
        |ui| {
            if overrides.is_added(kind) || !overridden.is_empty() {
                overrides.menu(ui, world, kind, "");
                ui.separator();
            }
            component_menu(ui, world, entity, kind);
        },
    );
    if !is_open || !is_present(world, entity) {
        return;
    }
    ui.add_space(2.0);
    match kind.try_get(world, entity) {
        Ok(Some(value)) => {
            let id = egui::Id::new((RuntimeId::of(world, entity), kind.type_id()));
            let mut outcome = grid::show(ui, world, id, &title, value, &overridden);
            let marks = std::mem::take(&mut outcome.marks);
            let (who, target) = (describe(world, entity), RuntimeId::of(world, entity));
            submit(ui, world, &who, outcome, |path, value| Edit::Set {
                entity: target,
                component: kind.type_id(),
                path,
                value,
            });
            for mark in marks {
                overrides.show_mark(ui, world, kind, &mark);
            }
        }
        Ok(None) => {}
        Err(problem) => drop(grid::note(ui, problem.message()).on_hover_text(problem.message())),
    }
    if let Some(footer) = Drawers::footer(world, kind.type_id()) {
        let margin = egui::Margin {
            left: 22,
            right: 8,
            top: 2,
            bottom: 0,
        };
        egui::Frame::NONE
            .inner_margin(margin)
            .show(ui, |ui| footer(ui, world, entity));
    }
    ui.add_space(4.0);
}

/// A drag or a typed value is previewed as it goes, and becomes one step when it ends.
pub(crate) fn submit(
    ui: &Ui,
    world: &mut World,
    owner: &str,
    outcome: grid::Outcome,
    edit: impl Fn(String, Value) -> Edit,
) {
    let is_typing = ui.ctx().wants_keyboard_input();
    if let Some(error) = outcome.error {
        world.resource_mut::<Notices>().error(error);
    }
    for change in outcome.changes {
        let label = format!("Set {} of {owner}", change.label);
        let edit = edit(change.path, change.value.into());
        // On its way to 0.5, a number is 0 for a moment.
        let is_final = !is_typing || outcome.ending.is_some();
        if let (Err(error), true) = (preview(world, Transaction::new(label, [edit])), is_final) {
            world.resource_mut::<Notices>().error(error);
        }
    }
    match outcome.ending {
        Some(grid::Ending::Confirmed) => finish_gesture(world),
        Some(grid::Ending::Cancelled) => cancel_gesture(world),
        None => {}
    }
}

fn component_menu(ui: &mut Ui, world: &mut World, entity: Entity, kind: &ComponentType) {
    let default = kind.default_value(world);
    if ui
        .add_enabled(default.is_some(), egui::Button::new("Reset to default"))
        .clicked()
        && let Some(value) = default
    {
        let label = format!("Reset {} of {}", kind.short_name(), describe(world, entity));
        let edit = Edit::Insert {
            entity: RuntimeId::of(world, entity),
            component: kind.type_id(),
            value: value.into(),
        };
        if let Err(error) = commit(world, Transaction::new(label, [edit])) {
            world.resource_mut::<Notices>().error(error);
        }
    }
    if ui.button("Remove component").clicked() {
        let params = json!({ "entity": entity.to_bits(), "component": kind.full_name() });
        world.run_action_or_notify("entity.remove_component", params);
    }
}
