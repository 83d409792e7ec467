//! Text fields.

use backstage_ui::{theme, widgets};
use egui::{Key, KeyboardShortcut, Modifiers, Rect, Response, TextEdit, Ui};

use super::{Grid, MIXED, Place, layout};
use crate::model::{change::Intent, target::Ending};

/// A longer text scrolls.
const TALLEST: f32 = 160.0;

impl Grid<'_> {
    pub(super) fn text(&mut self, ui: &mut Ui, rect: Rect, place: &Place, value: &mut String) {
        let (id, is_mixed) = (place.id, self.is_mixed(place));
        let typed: Option<(String, bool)> = layout::recall(ui, id);
        let (mut text, mut is_changed) = typed.unwrap_or_else(|| {
            (
                if is_mixed {
                    String::new()
                } else {
                    value.clone()
                },
                false,
            )
        });
        // Any text can get more lines, but without the attribute Enter confirms it.
        let is_tall = place.hints.is_multiline;
        let new_line = KeyboardShortcut::new(
            if is_tall {
                Modifiers::NONE
            } else {
                Modifiers::SHIFT
            },
            Key::Enter,
        );
        let field = TextEdit::multiline(&mut text)
            .id(id)
            .return_key(new_line)
            .hint_text(if is_mixed { MIXED } else { "" })
            .desired_rows(if is_tall { 3 } else { 1 })
            .desired_width(f32::INFINITY)
            .background_color(theme::colors().control);
        let mut room = ui.new_child(
            egui::UiBuilder::new()
                .id(id.with("room"))
                .max_rect(rect.with_max_y(rect.top() + TALLEST)),
        );
        let response = egui::ScrollArea::vertical()
            .min_scrolled_height(0.0)
            .show(&mut room, |ui| ui.add(field))
            .inner;
        ui.expand_to_include_y(room.min_rect().bottom());
        widgets::label_for_tools(&response, &place.full_label);

        let confirms = |input: &egui::InputState| {
            input.key_pressed(Key::Enter) && !input.modifiers.shift && !is_tall
        };
        if response.has_focus() && ui.input(confirms) {
            response.surrender_focus();
        }
        is_changed |= response.changed();
        let has_focus = ui.memory(|it| it.has_focus(id));
        let ending = (!has_focus && is_changed).then(|| self.end(ui));
        if response.changed() || ending == Some(Ending::Confirmed) {
            value.clone_from(&text);
            self.change(place, Intent::Set);
        }
        if has_focus {
            layout::keep(ui, id, (text, is_changed));
        }
    }
}

/// A text field that takes effect only once it is confirmed. Returns the text then, if it is new.
pub(super) fn confirmed_text(
    ui: &mut Ui,
    rect: Rect,
    place: &Place,
    shown: &str,
    hint: &str,
) -> (Response, Option<String>) {
    let id = place.id.with("typed");
    let typed: Option<String> = layout::recall(ui, id);
    let was_typing = typed.is_some();
    let mut text = typed.unwrap_or_else(|| shown.to_owned());
    let field = TextEdit::singleline(&mut text)
        .hint_text(hint)
        .desired_width(f32::INFINITY)
        .background_color(theme::colors().control);
    let response = layout::cell(ui, rect, id).add(field);
    widgets::label_for_tools(&response, &place.full_label);
    if response.has_focus() {
        // Until something is typed the field follows the value.
        if was_typing || response.changed() {
            layout::keep(ui, id, text);
        }
        return (response, None);
    }
    let is_cancelled = ui.input(|input| input.key_pressed(Key::Escape));
    let is_new = (was_typing || response.changed()) && !is_cancelled && text.trim() != shown;
    (response, is_new.then(|| text.trim().to_owned()))
}
