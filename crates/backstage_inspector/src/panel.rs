//! The heading, and a section for each component.

use backstage_core::{
    action::ActionWorldExt,
    entities::{describe, is_present},
    ids::RuntimeId,
    notices::Notices,
    selection::Selection,
};
use backstage_scene::ComponentType;
use backstage_ui::{
    Drawers, icons, kinds, theme,
    widgets::{self, IconButton},
};
use backstage_undo::{
    Documents, Edit, Origin, Transaction, cancel_gesture, commit, drifted_components,
    finish_gesture, preview,
};
use bevy::prelude::*;
use egui::{Align2, Sense, Ui, vec2};
use serde_json::json;

use crate::{add_component, grid, sections::Sections, words::sentence};

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    let Some(entity) = Selection::primary(world) else {
        let states = backstage_play::game_states(world);
        ui.spacing_mut().item_spacing.y = 2.0;
        if !states.is_empty() && show_bar(ui, &Bar::open("States of the game")).1 {
            ui.add_space(2.0);
            crate::states::show(ui, world, states);
        }
        return widgets::empty_state(
            ui,
            icons::CURSOR_CLICK,
            "Select an entity in the Scene view or the hierarchy",
        );
    };
    show_heading(ui, world, entity);
    let sections = Sections::of(world, entity);
    let drifted = drifted_components(world, entity);
    let area = egui::ScrollArea::vertical()
        .auto_shrink(false)
        .min_scrolled_height(0.0);
    area.show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for kind in &sections.editable {
            show_component(ui, world, entity, kind, drifted.contains(&kind.type_id()));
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
    let origin = match Origin::of(world, entity) {
        Origin::Record(document) => {
            format!("In {}", world.resource::<Documents>()[document].title())
        }
        Origin::Model => "Part of a model, so edits are not saved".to_owned(),
        _ => "Spawned by code, so edits are not saved".to_owned(),
    };
    match Selection::entities(world).count() {
        1 => grid::note(ui, &origin),
        count => grid::note(ui, &format!("The last of {count} selected entities")),
    };
}

/// The title bar of a section.
struct Bar<'a> {
    title: &'a str,
    /// Tells sections with one title apart.
    key: &'a str,
    note: String,
    /// None for a section with nothing in it.
    starts_open: Option<bool>,
    is_dim: bool,
}

impl<'a> Bar<'a> {
    fn open(title: &'a str) -> Self {
        Self {
            title,
            key: title,
            note: String::new(),
            starts_open: Some(true),
            is_dim: false,
        }
    }

    fn folded(title: &'a str, count: usize) -> Self {
        Self {
            title,
            key: title,
            note: count.to_string(),
            starts_open: Some(false),
            is_dim: true,
        }
    }
}

/// Returns its response, and whether the section is open. That is remembered for each type.
fn show_bar(ui: &mut Ui, bar: &Bar) -> (egui::Response, bool) {
    let id = egui::Id::new(("section", bar.key));
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW + 2.0));
    let response = ui.interact(rect, id, Sense::CLICK);
    widgets::label_for_tools(&response, &format!("{} section", bar.title));
    let is_open = bar
        .starts_open
        .map(|starts_open| grid::is_unfolded(ui, id, starts_open, response.clicked()));

    let painter = ui.painter().with_clip_rect(rect.intersect(ui.clip_rect()));
    let (font, color) = if bar.is_dim {
        (theme::body_font(), theme::TEXT_DIM)
    } else {
        (theme::strong_font(), theme::TEXT_STRONG)
    };
    if !bar.is_dim || response.hovered() {
        painter.rect_filled(
            rect,
            0,
            if response.hovered() {
                theme::CONTROL
            } else {
                theme::RAISED
            },
        );
    }
    if let Some(is_open) = is_open {
        grid::paint_arrow(&painter, rect.left_center() + vec2(12.0, 0.0), is_open);
    }
    let title = painter.text(
        rect.left_center() + vec2(22.0, 0.0),
        Align2::LEFT_CENTER,
        bar.title,
        font,
        color,
    );
    let note_font = egui::FontId::proportional(11.0);
    painter.text(
        title.right_center() + vec2(theme::GAP, 0.5),
        Align2::LEFT_CENTER,
        &bar.note,
        note_font,
        theme::TEXT_DIM,
    );
    (response, is_open == Some(true))
}

fn show_component(
    ui: &mut Ui,
    world: &mut World,
    entity: Entity,
    kind: &ComponentType,
    has_drifted: bool,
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
        note: if has_drifted {
            "changed by the game"
        } else {
            ""
        }
        .to_owned(),
        starts_open: (!is_marker).then_some(true),
        is_dim: false,
    };
    let (response, is_open) = show_bar(ui, &bar);
    let corner = Align2::RIGHT_CENTER.align_size_within_rect(
        egui::Vec2::splat(theme::FIELD),
        response.rect.shrink2(vec2(theme::GAP, 0.0)),
    );
    let more = ui.place(
        corner,
        IconButton::new(icons::DOTS_THREE, &format!("{title} menu")).small(),
    );
    egui::Popup::menu(&more).show(|ui| component_menu(ui, world, entity, kind));
    response
        .on_hover_text(kind.full_name())
        .context_menu(|ui| component_menu(ui, world, entity, kind));
    if !is_open || !is_present(world, entity) {
        return;
    }
    ui.add_space(2.0);
    match kind.try_get(world, entity) {
        Ok(Some(value)) => {
            let id = egui::Id::new((RuntimeId::of(world, entity), kind.type_id()));
            let outcome = grid::show(ui, world, id, &title, value);
            submit(
                world,
                entity,
                kind,
                outcome,
                ui.ctx().wants_keyboard_input(),
            );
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
fn submit(
    world: &mut World,
    entity: Entity,
    kind: &ComponentType,
    outcome: grid::Outcome,
    is_typing: bool,
) {
    if let Some(error) = outcome.error {
        world.resource_mut::<Notices>().error(error);
    }
    for change in outcome.changes {
        let label = format!("Set {} of {}", change.label, describe(world, entity));
        let edit = Edit::Set {
            entity: RuntimeId::of(world, entity),
            component: kind.type_id(),
            path: change.path,
            value: change.value.into(),
        };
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
