//! A button that is only an icon.

use egui::{Align2, FontId, Response, Sense, Ui, Vec2, Widget, WidgetInfo, WidgetType};

use crate::theme;

/// A square button with an icon, flat until the pointer is over it.
#[derive(Clone, Copy, Debug)]
pub struct IconButton<'a> {
    icon: &'a str,
    label: &'a str,
    is_lit: bool,
    size: f32,
}

impl<'a> IconButton<'a> {
    /// The label is for screen readers and tests.
    pub fn new(icon: &'a str, label: &'a str) -> Self {
        Self {
            icon,
            label,
            is_lit: false,
            size: theme::BAR - 2.0,
        }
    }

    /// Shows it as switched on.
    #[must_use]
    pub fn lit(mut self, is_lit: bool) -> Self {
        self.is_lit = is_lit;
        self
    }

    /// Makes it fit into a row.
    #[must_use]
    pub fn small(mut self) -> Self {
        self.size = theme::FIELD;
        self
    }
}

impl Widget for IconButton<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let (rect, response) = ui.allocate_exact_size(Vec2::splat(self.size), Sense::click());
        response.widget_info(|| {
            WidgetInfo::selected(WidgetType::Button, ui.is_enabled(), self.is_lit, self.label)
        });
        let is_hovered = response.hovered() || response.has_focus();
        if self.is_lit || is_hovered {
            let fill = if self.is_lit {
                theme::colors().selected
            } else {
                theme::colors().control_hovered
            };
            ui.painter().rect_filled(rect, theme::CORNER, fill);
        }
        let color = if self.is_lit || is_hovered {
            theme::colors().text_strong
        } else {
            theme::colors().text
        };
        let font = FontId::proportional((self.size * 0.62).round());
        ui.painter()
            .text(rect.center(), Align2::CENTER_CENTER, self.icon, font, color);
        response
    }
}
