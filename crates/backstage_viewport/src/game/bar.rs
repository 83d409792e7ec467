//! The strip above the Game view.

use backstage_core::action::ActionWorldExt;
use backstage_ui::{action_button, icons, theme, widgets};
use bevy::prelude::*;
use serde_json::json;

use super::{
    GameViewPreferences,
    fit::{Fitted, LEAST_SIZE_PX, MOST_ASPECT},
    screen::{MOST_SIZE_PX, PRESETS, Screen},
    screen_size,
};

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let screen = world.resource::<GameViewPreferences>().screen;
    let size = screen_size(world).round();
    widgets::header(ui, |ui| {
        let button = egui::Button::new(screen.name())
            .right_text(icons::CARET_DOWN)
            .min_size(egui::vec2(120.0, theme::FIELD));
        let response = ui
            .add(button)
            .on_hover_text("The screen that the game is shown on");
        widgets::label_for_tools(&response, "Screen preset");
        egui::Popup::menu(&response)
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| presets(ui, world, screen, size.as_uvec2()));
        action_button(ui, world, "game.rotate_screen", icons::DEVICE_ROTATE);
        if let Some(view) = world.resource::<Fitted>().view {
            ui.weak(format!(
                "{} × {}  ·  {:.0}%",
                size.x,
                size.y,
                100.0 * view.width() / size.x
            ));
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            action_button(ui, world, "game.maximise", icons::CORNERS_OUT);
            action_button(
                ui,
                world,
                "game.toggle_maximise_on_play",
                icons::MONITOR_PLAY,
            );
        });
    });
}

fn presets(ui: &mut egui::Ui, world: &mut World, chosen: Screen, size: UVec2) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().button_padding.x = theme::GAP;
    let is_same_kind = |a: &(&str, Screen), b: &(&str, Screen)| {
        std::mem::discriminant(&a.1) == std::mem::discriminant(&b.1)
    };
    for group in PRESETS.chunk_by(is_same_kind) {
        for (name, preset) in group {
            let mut right = match preset {
                Screen::Size { width, height } => format!("{width} × {height}"),
                _ => String::new(),
            };
            if chosen.is(*preset) {
                right = format!("{}  {right}", icons::CHECK);
            }
            let response = ui.add(
                egui::Button::new(*name)
                    .shortcut_text(right.trim_end())
                    .min_size(egui::vec2(220.0, theme::ROW)),
            );
            widgets::label_for_tools(&response, name);
            if response.clicked() {
                world.run_action_or_notify("game.screen", json!({ "preset": name }));
                ui.close();
            }
        }
        ui.separator();
    }
    ui.horizontal(|ui| {
        ui.add_space(theme::GAP);
        ui.label("Custom");
        let mut custom = size.to_array();
        for (axis, label) in ["Screen width", "Screen height"].into_iter().enumerate() {
            let field = egui::DragValue::new(&mut custom[axis])
                .range(LEAST_SIZE_PX..=MOST_SIZE_PX)
                .update_while_editing(false);
            let response = ui.add(field);
            widgets::label_for_tools(&response, label);
            if response.changed() {
                // The other side gives way, so that either can be typed first.
                let own = custom[axis];
                custom[1 - axis] =
                    custom[1 - axis].clamp(own.div_ceil(MOST_ASPECT), own * MOST_ASPECT);
                world.run_action_or_notify("game.screen", json!({ "size": custom }));
            }
        }
    });
}
