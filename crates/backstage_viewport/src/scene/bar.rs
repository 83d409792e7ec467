//! The strip above the Scene view.

use backstage_ui::{action_button, action_menu_item, icons, invoke, theme, widgets};
use bevy::prelude::*;

use super::{SceneView, navigation::Side};

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let view = world.resource::<SceneView>();
    let modes = [
        (
            "3D",
            "view.toggle_2d",
            view.is_3d(),
            "Meshes, lights and 3D cameras",
        ),
        (
            "2D",
            "view.toggle_2d",
            view.is_2d && !view.is_ui,
            "Sprites, 2D meshes and text",
        ),
        ("UI", "view.toggle_ui", view.is_ui, "The nodes of bevy_ui"),
    ];
    let (is_2d, is_ui) = (view.is_2d, view.is_ui);
    widgets::header(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (name, toggle, is_on, help) in modes {
            let button =
                egui::Button::selectable(is_on, name).min_size(egui::vec2(30.0, theme::ROW));
            let response = ui.add(button).on_hover_text(help);
            widgets::label_for_tools(&response, &format!("{name} mode"));
            if response.clicked() && !is_on {
                let is_underneath = is_ui && is_2d == (name == "2D");
                invoke(
                    world,
                    if is_underneath {
                        "view.toggle_ui"
                    } else {
                        toggle
                    },
                );
            }
        }
        separator(ui);
        views_menu(ui, world);
        action_button(ui, world, "view.frame", icons::CROSSHAIR);
        if !is_ui {
            separator(ui);
            action_button(ui, world, "view.toggle_grid", icons::GRID_FOUR);
            action_button(ui, world, "view.toggle_outline", icons::SELECTION);
            action_button(ui, world, "view.toggle_icons", icons::LIGHTBULB);
            action_button(ui, world, "view.toggle_game_gizmos", icons::LINE_SEGMENTS);
        }
    });
}

fn separator(ui: &mut egui::Ui) {
    ui.add(egui::Separator::default().spacing(12.0).shrink(7.0));
}

fn views_menu(ui: &mut egui::Ui, world: &mut World) {
    let button = widgets::IconButton::new(icons::VIDEO_CAMERA, "Views");
    let response = ui
        .add(button)
        .on_hover_text("Look along an axis, or through a camera");
    egui::Popup::menu(&response).show(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().button_padding.x = theme::GAP;
        for index in [2, 3, 4, 5, 0, 1] {
            action_menu_item(ui, world, Side::ALL[index].action);
        }
        ui.separator();
        action_menu_item(ui, world, "view.toggle_orthographic");
        ui.separator();
        action_menu_item(ui, world, "view.align_to_camera");
        action_menu_item(ui, world, "view.align_camera");
    });
}
