//! The editor's colours, metrics and fonts, named by their role.

mod colors;

use std::sync::Arc;

use egui::{
    Color32, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Margin, Shadow, Stroke,
    TextStyle, style::ScrollStyle, vec2,
};

pub(crate) use colors::adopt;
pub use colors::{Colors, Theme, colors, scene_colors};

/// The height of a row in a list, in points like all that follow. Without zoom a point is a logical pixel.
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

/// The font of numbers and logs.
pub fn mono_font() -> FontId {
    FontId::monospace(11.5)
}

/// A colour of the theme, for Bevy's renderer.
pub fn to_bevy(color: Color32) -> bevy::color::Color {
    let [red, green, blue, alpha] = color.to_srgba_unmultiplied();
    bevy::color::Color::srgba_u8(red, green, blue, alpha)
}

pub(crate) fn install(context: &egui::Context) {
    context.set_fonts(fonts());
    context.all_styles_mut(|style| {
        style.text_styles = [
            (TextStyle::Body, body_font()),
            (TextStyle::Button, body_font()),
            (TextStyle::Small, FontId::proportional(11.0)),
            (TextStyle::Monospace, mono_font()),
            (TextStyle::Heading, FontId::new(15.0, strong_font().family)),
        ]
        .into();
        style.drag_value_text_style = TextStyle::Monospace;
        style.interaction.selectable_labels = false;
        set_spacing(&mut style.spacing);
    });
    context.style_mut_of(egui::Theme::Dark, |it| {
        set_visuals(&mut it.visuals, Theme::Dark)
    });
    context.style_mut_of(egui::Theme::Light, |it| {
        set_visuals(&mut it.visuals, Theme::Light)
    });
    context.options_mut(|options| {
        options.zoom_with_keyboard = false;
        // A field then confirms its text before the click selects something else.
        options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses;
        // A heavy scene can take most of a second over the frames of one click.
        options.input_options.max_click_duration = 3.0;
    });
}

pub(crate) fn switch_to(context: &egui::Context, theme: Theme) {
    context.set_theme(match theme {
        Theme::Dark => egui::Theme::Dark,
        Theme::Light => egui::Theme::Light,
    });
}

fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    let icons = egui_phosphor::Variant::Regular.font_data();
    fonts.font_data.insert("icons".into(), Arc::new(icons));
    let regular: &[u8] = include_bytes!("../../fonts/Inter-Regular.otf");
    let semi_bold: &[u8] = include_bytes!("../../fonts/Inter-SemiBold.otf");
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

fn set_visuals(visuals: &mut egui::Visuals, theme: Theme) {
    let (colors, is_dark) = (theme.colors(), theme == Theme::Dark);
    let shadow = Shadow {
        offset: [0, 4],
        blur: 16,
        spread: 0,
        color: Color32::from_black_alpha(if is_dark { 110 } else { 48 }),
    };
    visuals.panel_fill = colors.panel;
    visuals.window_fill = colors.raised;
    visuals.window_stroke = Stroke::new(1.0, colors.control_hovered);
    visuals.window_shadow = shadow;
    visuals.popup_shadow = shadow;
    visuals.extreme_bg_color = if is_dark {
        colors.chrome
    } else {
        Color32::WHITE
    };
    visuals.faint_bg_color = colors.raised;
    visuals.weak_text_color = Some(colors.text_dim);
    visuals.warn_fg_color = colors.warning;
    visuals.error_fg_color = colors.error;
    visuals.hyperlink_color = colors.accent;
    visuals.selection.bg_fill = colors.selected;
    visuals.selection.stroke = Stroke::new(1.0, colors.text_strong);
    visuals.text_cursor.stroke = Stroke::new(1.5, colors.accent);
    visuals.indent_has_left_vline = false;
    // Bevy blends in linear light, in which egui's own choice leaves dark text thin.
    visuals.text_alpha_from_coverage = egui::epaint::AlphaFromCoverage::TwoCoverageMinusCoverageSq;

    let widgets = &mut visuals.widgets;
    for (widget, fill, text, outline) in [
        (
            &mut widgets.noninteractive,
            colors.panel,
            colors.text,
            Some(colors.control),
        ),
        (&mut widgets.inactive, colors.control, colors.text, None),
        (
            &mut widgets.hovered,
            colors.control_hovered,
            colors.text_strong,
            None,
        ),
        (
            &mut widgets.open,
            colors.control_hovered,
            colors.text_strong,
            None,
        ),
        (
            &mut widgets.active,
            colors.control_hovered,
            colors.text_strong,
            Some(colors.accent),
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
