//! Asks what a layout is to be called.

use backstage_core::action::ActionWorldExt;
use bevy::prelude::*;
use serde_json::json;

use super::buttons;
use crate::{dock::Layouts, theme, widgets};

#[derive(Default)]
pub(super) struct LayoutNameDialog {
    typed: String,
    error: Option<String>,
}

impl LayoutNameDialog {
    /// Returns whether it has been answered.
    pub fn show(&mut self, ui: &mut egui::Ui, world: &mut World) -> bool {
        ui.heading("Save layout");
        let field = egui::TextEdit::singleline(&mut self.typed).hint_text("Name");
        let response = ui.add(field.desired_width(f32::INFINITY).margin(4));
        widgets::label_for_tools(&response, "Layout name");
        response.request_focus();
        self.error.take_if(|_| response.changed());
        let exists = (world.resource::<Layouts>().names()).any(|it| it == self.typed.trim());
        match &self.error {
            Some(error) => ui.colored_label(theme::colors().error, error),
            None if exists => ui.colored_label(
                theme::colors().warning,
                "A layout has this name, and would be replaced.",
            ),
            None => ui.weak("The Window menu and the command palette bring it back."),
        };
        let choice = buttons(ui, &[if exists { "Replace" } else { "Save layout" }]);
        let is_confirmed = ui.input(|input| input.key_pressed(egui::Key::Enter));
        if choice == Some("Cancel") || (choice.is_none() && !is_confirmed) {
            return choice.is_some();
        }
        let saved = world.run_action("layout.save", json!({ "name": self.typed }));
        self.error = saved.err().map(|it| it.to_string());
        self.error.is_none()
    }
}
