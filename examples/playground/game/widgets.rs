//! The colours and pieces that the menu and the HUD share.

use bevy::prelude::*;

pub const TEXT: Color = Color::WHITE;
pub const GOLD: Color = Color::srgb(1.0, 0.8, 0.25);
pub const PANEL: Color = Color::srgba(0.07, 0.13, 0.22, 0.88);
pub const BUTTON: Color = Color::srgb(0.13, 0.45, 0.58);
pub const BUTTON_HOVERED: Color = Color::srgb(0.18, 0.58, 0.72);

pub fn label(text: impl Into<String>, size_px: f32, color: Color) -> impl Bundle {
    (
        Text::new(text),
        TextFont::from_font_size(size_px),
        TextColor(color),
    )
}

/// A rounded row on a dark background.
pub fn pill() -> impl Bundle {
    (
        Node {
            padding: UiRect::axes(px(16), px(8)),
            column_gap: px(10),
            align_items: AlignItems::Center,
            border_radius: BorderRadius::MAX,
            ..default()
        },
        BackgroundColor(PANEL),
    )
}
