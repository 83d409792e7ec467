//! The editor's colours, metrics and fonts, named by their role.

use std::sync::Arc;

use egui::{
    Color32, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Margin, Shadow, Stroke,
    TextStyle, style::ScrollStyle, vec2,
};

/// The colours of a theme.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Colors {
    /// Behind the panels, and the bars around them.
    pub chrome: Color32,
    /// The bars while there is a checkpoint.
    pub chrome_playing: Color32,
    /// A panel's body.
    pub panel: Color32,
    /// Headers, menus, dialogs and hovered rows.
    pub raised: Color32,
    /// Buttons and fields.
    pub control: Color32,
    /// A control under the pointer, and outlines.
    pub control_hovered: Color32,
    /// Titles and what is selected.
    pub text_strong: Color32,
    /// Most text.
    pub text: Color32,
    /// Hints, and what is switched off.
    pub text_dim: Color32,
    /// Focus, the active tool and drop targets.
    pub accent: Color32,
    /// Behind what is selected.
    pub selected: Color32,
    /// The selection in the Scene view.
    pub outline: Color32,
    /// What comes from a prefab, and what overrides one.
    pub prefab: Color32,
    /// A collider in the Scene view.
    pub collider: Color32,
    /// A collider that things pass through.
    pub sensor: Color32,
    /// Something that worked only in part.
    pub warning: Color32,
    /// Something that failed.
    pub error: Color32,
    /// X, Y and Z, in handles and in fields alike.
    pub axes: [Color32; 3],
}

const DARK: Colors = Colors {
    chrome: Color32::from_rgb(0x15, 0x16, 0x1A),
    chrome_playing: Color32::from_rgb(0x15, 0x27, 0x42),
    panel: Color32::from_rgb(0x20, 0x21, 0x27),
    raised: Color32::from_rgb(0x2A, 0x2C, 0x33),
    control: Color32::from_rgb(0x33, 0x36, 0x3F),
    control_hovered: Color32::from_rgb(0x41, 0x45, 0x50),
    text_strong: Color32::from_rgb(0xF0, 0xF1, 0xF4),
    text: Color32::from_rgb(0xC8, 0xCB, 0xD4),
    text_dim: Color32::from_rgb(0x9B, 0xA0, 0xAD),
    accent: Color32::from_rgb(0x5B, 0x9B, 0xFF),
    selected: Color32::from_rgb(0x27, 0x55, 0xAD),
    outline: Color32::from_rgb(0xFF, 0x9F, 0x2E),
    prefab: Color32::from_rgb(0x8F, 0xC1, 0xFF),
    collider: Color32::from_rgb(0x7D, 0xF5, 0xC0),
    sensor: Color32::from_rgb(0xD9, 0xA6, 0xFF),
    warning: Color32::from_rgb(0xF2, 0xC1, 0x4E),
    error: Color32::from_rgb(0xFF, 0x7B, 0x72),
    axes: [
        Color32::from_rgb(0xF7, 0x6B, 0x75),
        Color32::from_rgb(0x86, 0xD0, 0x4F),
        Color32::from_rgb(0x5A, 0xA7, 0xFF),
    ],
};

/// The colours of the theme that is in use.
pub fn colors() -> &'static Colors {
    &DARK
}

/// The height of a row in a list, in logical pixels like all that follow.
pub const ROW: f32 = 22.0;
/// The height of a field.
pub const FIELD: f32 = 20.0;
/// The height of a bar.
pub const BAR: f32 = 28.0;
/// Between neighbours.
pub const GAP: f32 = 8.0;
/// Inside a dialog or an empty panel.
pub const PADDING: i8 = 12;
/// Per level of a tree.
pub const INDENT: f32 = 14.0;
/// The radius of corners.
pub const CORNER: u8 = 4;

const TEXT_SIZE: f32 = 12.5;

/// The font of most text.
pub fn body_font() -> FontId {
    FontId::proportional(TEXT_SIZE)
}

/// The font of titles.
pub fn strong_font() -> FontId {
    FontId::new(TEXT_SIZE, FontFamily::Name("strong".into()))
}

/// A colour of the theme, for Bevy's renderer.
pub fn to_bevy(color: Color32) -> bevy::color::Color {
    let [red, green, blue, alpha] = color.to_srgba_unmultiplied();
    bevy::color::Color::srgba_u8(red, green, blue, alpha)
}

pub(crate) fn install(context: &egui::Context) {
    context.set_fonts(fonts());
    context.set_theme(egui::Theme::Dark);
    context.style_mut(|style| {
        style.text_styles = [
            (TextStyle::Body, body_font()),
            (TextStyle::Button, body_font()),
            (TextStyle::Small, FontId::proportional(11.0)),
            (TextStyle::Monospace, FontId::monospace(11.5)),
            (TextStyle::Heading, FontId::new(15.0, strong_font().family)),
        ]
        .into();
        style.drag_value_text_style = TextStyle::Monospace;
        style.interaction.selectable_labels = false;
        set_spacing(&mut style.spacing);
        set_visuals(&mut style.visuals);
    });
    context.options_mut(|options| {
        options.zoom_with_keyboard = false;
        // A field then confirms its text before the click selects something else.
        options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses;
        // A heavy scene can take most of a second over the frames of one click.
        options.input_options.max_click_duration = 3.0;
    });
}

fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    let icons = egui_phosphor::Variant::Regular.font_data();
    fonts.font_data.insert("icons".into(), Arc::new(icons));
    let regular: &[u8] = include_bytes!("../fonts/Inter-Regular.otf");
    let semi_bold: &[u8] = include_bytes!("../fonts/Inter-SemiBold.otf");
    for (name, bytes, family) in [
        ("regular", regular, FontFamily::Proportional),
        ("strong", semi_bold, strong_font().family),
    ] {
        fonts
            .font_data
            .insert(name.into(), Arc::new(FontData::from_static(bytes)));
        let own = [name.to_owned(), "icons".to_owned()];
        fonts
            .families
            .insert(family, own.into_iter().chain(fallbacks.clone()).collect());
    }
    fonts
}

fn set_spacing(spacing: &mut egui::Spacing) {
    spacing.item_spacing = vec2(GAP, 4.0);
    spacing.button_padding = vec2(GAP, 2.0);
    spacing.interact_size = vec2(FIELD, FIELD);
    spacing.indent = INDENT;
    spacing.menu_margin = Margin::same(4);
    spacing.window_margin = Margin::same(PADDING);
    spacing.combo_height = 320.0;
    spacing.scroll = ScrollStyle {
        bar_width: 6.0,
        floating_width: 4.0,
        floating_allocated_width: 0.0,
        dormant_handle_opacity: 0.35,
        active_handle_opacity: 0.5,
        dormant_background_opacity: 0.0,
        active_background_opacity: 0.0,
        ..ScrollStyle::floating()
    };
}

fn set_visuals(visuals: &mut egui::Visuals) {
    let shadow = Shadow {
        offset: [0, 4],
        blur: 16,
        spread: 0,
        color: Color32::from_black_alpha(110),
    };
    visuals.panel_fill = colors().panel;
    visuals.window_fill = colors().raised;
    visuals.window_stroke = Stroke::new(1.0, colors().control_hovered);
    visuals.window_shadow = shadow;
    visuals.popup_shadow = shadow;
    visuals.extreme_bg_color = colors().chrome;
    visuals.faint_bg_color = colors().raised;
    visuals.weak_text_color = Some(colors().text_dim);
    visuals.warn_fg_color = colors().warning;
    visuals.error_fg_color = colors().error;
    visuals.hyperlink_color = colors().accent;
    visuals.selection.bg_fill = colors().selected;
    visuals.selection.stroke = Stroke::new(1.0, colors().text_strong);
    visuals.text_cursor.stroke = Stroke::new(1.5, colors().accent);
    visuals.indent_has_left_vline = false;

    let widgets = &mut visuals.widgets;
    for (widget, fill, text, outline) in [
        (
            &mut widgets.noninteractive,
            colors().panel,
            colors().text,
            Some(colors().control),
        ),
        (&mut widgets.inactive, colors().control, colors().text, None),
        (
            &mut widgets.hovered,
            colors().control_hovered,
            colors().text_strong,
            None,
        ),
        (
            &mut widgets.open,
            colors().control_hovered,
            colors().text_strong,
            None,
        ),
        (
            &mut widgets.active,
            colors().control_hovered,
            colors().text_strong,
            Some(colors().accent),
        ),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.fg_stroke = Stroke::new(1.0, text);
        widget.bg_stroke = outline.map_or(Stroke::NONE, |color| Stroke::new(1.0, color));
        widget.corner_radius = CornerRadius::same(CORNER);
        widget.expansion = 0.0;
    }
}

#[cfg(test)]
mod tests {
    use bevy::color::Luminance;

    use super::*;

    #[test]
    fn the_dimmest_text_is_legible_on_every_surface() {
        let luminance = |color| to_bevy(color).to_linear().luminance() + 0.05;
        for surface in [
            colors().chrome,
            colors().chrome_playing,
            colors().panel,
            colors().raised,
            colors().control,
        ] {
            assert!(
                luminance(colors().text_dim) / luminance(surface) >= 4.5,
                "{surface:?}"
            );
        }
    }
}
