//! The picker for collision layers in the inspector.

use backstage_runtime::rapier::CollisionLayerNames;
use backstage_ui::{ForEach, icons, theme, widgets};
use bevy::prelude::*;
use bevy_rapier3d::prelude::Group;
use egui::{PopupCloseBehavior, Ui};

fn layer(index: usize) -> Group {
    Group::from_bits_retain(1 << index)
}

/// Counted from one, like `Group::GROUP_1`.
fn name(names: &CollisionLayerNames, index: usize) -> String {
    names
        .name(index)
        .map_or_else(|| format!("Group {}", index + 1), String::from)
}

fn summary(names: &CollisionLayerNames, group: Group) -> String {
    let list = |group: Group| {
        let members = (0..32).filter(|it| group.contains(layer(*it)));
        members
            .map(|it| name(names, it))
            .collect::<Vec<_>>()
            .join(", ")
    };
    match group.bits().count_ones() {
        0 => "None".to_owned(),
        32 => "All".to_owned(),
        17.. => format!("All but {}", list(!group)),
        _ => list(group),
    }
}

pub(crate) fn draw(ui: &mut Ui, world: &World, group: &mut Group) -> bool {
    let unnamed = CollisionLayerNames::default();
    let names = world.get_resource().unwrap_or(&unnamed);
    let (before, text) = (*group, summary(names, *group));
    let button = egui::Button::new(&text)
        .right_text(egui::RichText::new(icons::CARET_DOWN).color(theme::colors().text_dim))
        .truncate()
        .min_size(egui::vec2(ui.available_width(), theme::FIELD));
    let response = ui.add(button).on_hover_text(&text);
    widgets::label_for_tools(&response, &text);
    let popup = egui::Popup::menu(&response)
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .width(response.rect.width());
    popup.show(|ui| {
        ui.horizontal(|ui| {
            for (label, all) in [("Select all", Group::ALL), ("Select none", Group::NONE)] {
                if ui.button(label).clicked() {
                    ForEach::change(ui, group, move |it| *it = all);
                }
            }
        });
        ui.separator();
        let mut order: Vec<usize> = (0..32).collect();
        order.sort_by_key(|it| names.name(*it).is_none());
        let area = egui::ScrollArea::vertical()
            .max_height(220.0)
            .auto_shrink([false, true]);
        area.show(ui, |ui| {
            for index in order {
                let mut is_member = group.contains(layer(index));
                if widgets::checkbox(ui, &mut is_member, name(names, index)).changed() {
                    ForEach::change(ui, group, move |it| it.set(layer(index), is_member));
                }
            }
        });
    });
    *group != before
}
