//! The Inspector panel: the heading, and a section for each component.

use backstage_core::entities::is_present;
use backstage_ui::{icons, theme, widgets};
use backstage_undo::drifted_components;
use bevy::prelude::*;
use egui::Ui;

use crate::{
    add_component, assets, component, editor,
    grid::{self, Look},
    heading,
    model::{
        subject::{Subject, Watch},
        target::Target,
    },
    overrides::Overrides,
    scene_settings,
    section_bar::{Bar, show_bar},
    shape, states,
    words::sentence,
};

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    let Some(subject) = Watch::subject(world) else {
        return show_without_selection(ui, world);
    };
    let search = heading::show(ui, world, &subject);
    // Any button may have replaced or deleted the entity.
    let is_there = |world: &World| is_present(world, subject.primary);
    if !is_there(world) {
        return;
    }
    editor::scrolling(ui, "entity", |ui| {
        let (overrides, drifted) = match subject.is_single() {
            true => (
                Overrides::of(ui, world, subject.primary),
                drifted_components(world, subject.primary),
            ),
            false => default(),
        };
        if search.is_empty() {
            overrides.show_list(ui, world);
        }
        let mut found = 0;
        for kind in &subject.sections.editable {
            // It is shown under what it was baked from, or with the computed ones.
            if backstage_scene::is_baked_component(world, subject.primary, kind.type_id()) {
                continue;
            }
            let has_drifted = drifted.contains(&kind.type_id());
            let section = component::Section {
                subject: &subject,
                kind,
                overrides: &overrides,
                has_drifted,
            };
            found += usize::from(is_there(world) && section.show(ui, world, &search));
        }
        found += usize::from(
            is_there(world) && shape::show(ui, world, &subject.entities, &search).is_some(),
        );
        found += usize::from(
            is_there(world) && assets::show_materials(ui, world, &subject.entities, &search),
        );
        if found == 0 && !search.is_empty() {
            grid::note(ui, "No property has that name");
        }
        if is_there(world) {
            ui.add_space(theme::GAP);
            add_component::show(ui, world, &subject);
            ui.add_space(theme::GAP);
        }
        if is_there(world) && subject.is_single() && search.is_empty() {
            show_the_rest(ui, world, &subject);
        }
    });
}

/// The components that cannot be edited, folded away.
fn show_the_rest(ui: &mut Ui, world: &mut World, subject: &Subject) {
    let sections = &subject.sections;
    let derived_here = (sections.editable.iter())
        .filter(|it| backstage_scene::is_derived_on(world, subject.primary, it.type_id()));
    let derived = Vec::from_iter(derived_here.chain(&sections.derived));
    let opaque = &sections.opaque;
    if !opaque.is_empty() && show_bar(ui, &Bar::folded("Without Reflect", opaque.len())).1 {
        for name in opaque {
            grid::note(ui, name).on_hover_text(
                "Add #[derive(Reflect)] and #[reflect(Component)] to see its fields",
            );
        }
    }
    if !derived.is_empty() && show_bar(ui, &Bar::folded("Computed by the engine", derived.len())).1
    {
        for kind in derived {
            let title = sentence(kind.short_name());
            let look = Look {
                is_row: true,
                is_read_only: true,
                ..Look::new(("computed", kind.type_id()), &title)
            };
            editor::show(
                ui,
                world,
                &Target::Component(kind.clone(), subject.entities.clone()),
                look,
            );
        }
    }
}

fn show_without_selection(ui: &mut Ui, world: &mut World) {
    if assets::show_selected_files(ui, world) {
        return;
    }
    editor::scrolling(ui, "scene", |ui| {
        states::show(ui, world, "inspector", "");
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
