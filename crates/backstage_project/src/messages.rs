//! A list of errors and warnings, as the Build and Problems panels have it.

use backstage_build::Message;
use backstage_ui::{
    icons, theme,
    widgets::{self, ListRow},
};
use bevy::prelude::*;
use egui::{RichText, Sense, Ui};

use crate::code_editor::open_at;

#[derive(Default)]
pub(crate) struct MessageList {
    selected: Option<Message>,
}

fn open(world: &mut World, message: &Message) {
    if let Some(file) = &message.file {
        open_at(world, file, message.line, message.column);
    }
}

/// "2 errors, 1 warning".
pub(crate) fn tally(messages: &[Message]) -> String {
    let errors = messages.iter().filter(|it| it.is_error).count();
    format!(
        "{}, {}",
        widgets::count(errors, "error", "errors"),
        widgets::count(messages.len() - errors, "warning", "warnings")
    )
}

impl MessageList {
    fn show_rows(&mut self, ui: &mut Ui, world: &mut World, messages: &[Message]) {
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        area.show_rows(ui, theme::ROW, messages.len(), |ui, range| {
            for (index, message) in range.clone().zip(&messages[range]) {
                let (icon, color) = match message.is_error {
                    true => (icons::X_CIRCLE, theme::colors().error),
                    false => (icons::WARNING, theme::colors().warning),
                };
                let name = message.file.as_ref().and_then(|it| it.file_name());
                let place = name
                    .map(|it| format!("{}:{}", it.display(), message.line))
                    .unwrap_or_default();
                let row = ListRow::new(icon, &message.text)
                    .tinted(Some(color))
                    .note(&place);
                let (response, _) = row.selected(self.selected.as_ref() == Some(message)).show(
                    ui,
                    ui.id().with(index),
                    Sense::click(),
                );
                if response.double_clicked() {
                    open(world, message);
                } else if response.clicked() {
                    self.selected = Some(message.clone());
                }
            }
        });
    }

    /// `buttons` adds to those above the details of the message with some index.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        messages: &[Message],
        buttons: impl FnOnce(&mut Ui, &mut World, usize),
    ) {
        let [mut list, mut details] = widgets::split(ui, 460.0, 110.0);
        self.show_rows(&mut list, world, messages);
        let index = messages
            .iter()
            .position(|it| self.selected.as_ref() == Some(it))
            .unwrap_or(0);
        let Some(message) = messages.get(index) else {
            return;
        };
        self.selected = Some(message.clone());
        widgets::details(&mut details, |ui| {
            ui.horizontal(|ui| {
                if message.file.is_some() && ui.button("Open in code editor").clicked() {
                    open(world, message);
                }
                buttons(ui, world, index);
                if ui.button("Copy").clicked() {
                    ui.ctx().copy_text(message.rendered.clone());
                }
            });
            let text = egui::Label::new(RichText::new(&message.rendered).monospace()).extend();
            egui::ScrollArea::horizontal().show(ui, |ui| ui.add(text));
        });
    }
}
