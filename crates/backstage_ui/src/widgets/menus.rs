//! The parts of a menu.

use egui::{Button, Ui, containers::menu::SubMenuButton};

use crate::{icons, theme};

/// A row of a menu.
pub fn menu_button<'a>(label: impl Into<egui::WidgetText>) -> Button<'a> {
    Button::new(label.into())
        .wrap_mode(egui::TextWrapMode::Extend)
        .min_size(egui::vec2(200.0, theme::ROW))
}

/// A row of a menu that opens another.
pub fn submenu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    show_submenu(ui, title, Box::new(contents));
}

/// Not generic, since egui's popups are much code to compile for each caller.
fn show_submenu(ui: &mut Ui, title: &str, contents: Box<dyn FnOnce(&mut Ui) + '_>) {
    let button = menu_button(title).right_text(icons::CARET_RIGHT);
    let (response, _) = SubMenuButton::from_button(button).ui(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().button_padding.x = theme::GAP;
        menu_scroll(ui, contents);
    });
    super::label_for_tools(&response, title);
}

/// Lets a menu scroll where the window is too low for it, as at a large zoom.
pub fn menu_scroll(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let room = (ui.ctx().content_rect().height() - theme::BAR - 2.0 * theme::GAP).max(theme::ROW);
    // A popup offers only the height that it had before.
    let area = egui::ScrollArea::vertical().max_height(room);
    area.min_scrolled_height(room).show(ui, contents);
}
