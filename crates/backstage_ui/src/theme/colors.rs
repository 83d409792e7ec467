//! The dark colours and the light ones.

use std::cell::Cell;

use bevy::prelude::*;
use egui::Color32;

use crate::GeneralPreferences;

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

const LIGHT: Colors = Colors {
    chrome: Color32::from_rgb(0xE1, 0xE3, 0xE8),
    chrome_playing: Color32::from_rgb(0xC2, 0xD8, 0xF7),
    panel: Color32::from_rgb(0xF5, 0xF6, 0xF8),
    raised: Color32::from_rgb(0xE9, 0xEB, 0xEF),
    control: Color32::from_rgb(0xD4, 0xD7, 0xDF),
    control_hovered: Color32::from_rgb(0xC0, 0xC4, 0xCF),
    text_strong: Color32::from_rgb(0x11, 0x13, 0x18),
    text: Color32::from_rgb(0x22, 0x24, 0x2B),
    text_dim: Color32::from_rgb(0x52, 0x57, 0x64),
    accent: Color32::from_rgb(0x12, 0x52, 0xBA),
    selected: Color32::from_rgb(0xA9, 0xC9, 0xFA),
    outline: DARK.outline,
    prefab: Color32::from_rgb(0x17, 0x54, 0x9E),
    collider: DARK.collider,
    sensor: DARK.sensor,
    warning: Color32::from_rgb(0x7D, 0x50, 0x00),
    error: Color32::from_rgb(0xB3, 0x20, 0x1A),
    axes: [
        Color32::from_rgb(0xBC, 0x1F, 0x30),
        Color32::from_rgb(0x27, 0x6E, 0x0B),
        Color32::from_rgb(0x12, 0x5C, 0xC9),
    ],
};

/// A set of colours that the user can choose.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default)]
#[non_exhaustive]
pub enum Theme {
    /// Light text on dark greys.
    #[default]
    Dark,
    /// Dark text on light greys.
    Light,
}

impl Theme {
    /// The theme that the user of this app has chosen.
    pub fn of(world: &World) -> Self {
        world
            .get_resource::<GeneralPreferences>()
            .map_or_else(Self::default, |it| it.theme)
    }

    /// Its colours.
    pub fn colors(self) -> &'static Colors {
        match self {
            Self::Dark => &DARK,
            Self::Light => &LIGHT,
        }
    }
}

thread_local! {
    // Not one for the process, which can run several apps.
    static CURRENT: Cell<Theme> = const { Cell::new(Theme::Dark) };
}

/// Has [`colors`] answer for this app, until another app runs a frame on this thread.
pub(crate) fn adopt(world: &mut World) {
    CURRENT.set(Theme::of(world));
}

/// The colours of the theme that is in use, for panels, tools and the editor's own schedules.
///
/// A system of the game's schedules may run on another thread, and asks [`Theme::of`].
pub fn colors() -> &'static Colors {
    CURRENT.get().colors()
}

/// The colours for handles, outlines and icons that are drawn over the game's world. That looks the
/// same in every theme, and so do they.
pub fn scene_colors() -> &'static Colors {
    &DARK
}
