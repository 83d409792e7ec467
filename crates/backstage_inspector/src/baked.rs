//! What an authoring component has been baked to, under its fields.

use backstage_core::{entities::tree, selection::Selection};
use backstage_scene::{BakeError, BakeResult, ComponentType};
use backstage_ui::{icons, kinds, theme, widgets};
use bevy::prelude::*;
use egui::{RichText, Ui};

use crate::{editor, grid::Look, model::target::Target, words::sentence};

const MOST_CHILDREN: usize = 3;

fn summary(world: &World, result: &BakeResult) -> String {
    let entities = result
        .children
        .iter()
        .map(|it| tree(world, *it).len())
        .sum();
    let parts = [
        (result.components.len(), "component", "components"),
        (entities, "entity", "entities"),
        (result.changed_below, "change below", "changes below"),
    ];
    let parts: Vec<_> = parts
        .iter()
        .filter(|it| it.0 > 0)
        .map(|it| widgets::count(it.0, it.1, it.2))
        .collect();
    if parts.is_empty() {
        "Bakes to nothing".to_owned()
    } else {
        format!("Bakes to {}", parts.join(", "))
    }
}

fn indented(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let margin = egui::Margin {
        left: 22,
        right: 8,
        top: 2,
        bottom: 0,
    };
    egui::Frame::NONE.inner_margin(margin).show(ui, contents);
}

pub(crate) fn show(ui: &mut Ui, world: &mut World, entity: Entity, authoring: &ComponentType) {
    let Some(result) = BakeResult::of(world, entity, authoring.type_id()) else {
        return;
    };
    let colors = theme::colors();
    indented(ui, |ui| match &result.error {
        Some(BakeError::Failed(why)) => {
            _ = ui.label(RichText::new(format!("Not baked: {why}")).color(colors.error))
        }
        Some(_) => {
            _ = widgets::icon_label(
                ui,
                icons::HOURGLASS,
                "Waiting for its assets",
                colors.text_dim,
            )
        }
        None => {
            let label =
                widgets::icon_label(ui, icons::OVEN, &summary(world, &result), colors.prefab);
            label.on_hover_text("Made when the scene spawns, and never saved");
            ui.horizontal_wrapped(|ui| {
                for child in result.children.iter().take(MOST_CHILDREN) {
                    if ui
                        .small_button(kinds::label(world, *child))
                        .on_hover_text("Select it")
                        .clicked()
                    {
                        Selection::set(world, [*child]);
                    }
                }
                if result.children.len() > MOST_CHILDREN {
                    ui.weak(format!(
                        "and {} more",
                        result.children.len() - MOST_CHILDREN
                    ));
                }
            });
        }
    });
    for id in result.components {
        let Some(info) = world.components().get_info(id) else {
            continue;
        };
        let Some(kind) = info
            .type_id()
            .and_then(|it| ComponentType::by_id(world, it))
        else {
            indented(ui, |ui| {
                _ = ui.weak(sentence(&info.name().shortname().to_string()))
            });
            continue;
        };
        let title = sentence(kind.short_name());
        let look = Look {
            is_row: true,
            is_read_only: true,
            ..Look::new(("baked", kind.type_id()), &title)
        };
        editor::show(
            ui,
            world,
            &Target::Component(kind.clone(), [entity].into()),
            look,
        );
    }
}
