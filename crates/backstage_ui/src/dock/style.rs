//! The theme, as egui_dock wants it.

use egui::{Color32, CornerRadius, Margin, Stroke};
use egui_dock::{Style, TabInteractionStyle};

use crate::theme;

pub(super) fn dock_style(egui: &egui::Style, chrome: Color32) -> Style {
    let mut style = Style::from_egui(egui);
    style.main_surface_border_stroke = Stroke::NONE;

    style.separator.width = 2.0;
    style.separator.extra = 64.0;
    style.separator.extra_interact_width = 4.0;
    style.separator.color_idle = chrome;
    style.separator.color_hovered = theme::colors().accent;
    style.separator.color_dragged = theme::colors().accent;

    style.tab_bar.height = theme::BAR - 2.0;
    style.tab_bar.bg_fill = chrome;
    style.tab_bar.hline_color = chrome;
    style.tab_bar.corner_radius = CornerRadius::ZERO;

    let tab = |fill, text_color| TabInteractionStyle {
        outline_color: Color32::TRANSPARENT,
        corner_radius: CornerRadius {
            nw: theme::CORNER,
            ne: theme::CORNER,
            ..CornerRadius::ZERO
        },
        bg_fill: fill,
        text_color,
    };
    style.tab.active = tab(theme::colors().panel, theme::colors().text_strong);
    style.tab.focused = tab(theme::colors().panel, theme::colors().text_strong);
    style.tab.active_with_kb_focus = tab(theme::colors().raised, theme::colors().text_strong);
    style.tab.focused_with_kb_focus = tab(theme::colors().raised, theme::colors().text_strong);
    style.tab.inactive = tab(chrome, theme::colors().text_dim);
    style.tab.inactive_with_kb_focus = tab(chrome, theme::colors().text);
    style.tab.hovered = tab(chrome, theme::colors().text_strong);
    style.tab.minimum_width = Some(84.0);

    style.tab.tab_body.bg_fill = theme::colors().panel;
    style.tab.tab_body.stroke = Stroke::NONE;
    style.tab.tab_body.inner_margin = Margin::ZERO;
    style.tab.tab_body.corner_radius = CornerRadius::ZERO;

    style.overlay.selection_color = theme::colors().accent.gamma_multiply(0.3);
    style
}
