//! The general page of the preferences: theme, zoom and the history's memory.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, NoParams},
    preferences::PreferencesAppExt,
    schedule::{EditorFrame, EditorSystems},
};
use backstage_undo::History;
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::theme::{self, Theme};

/// What Zoom in and Zoom out step through.
const ZOOMS: [f32; 13] = [
    0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0,
];
const LEAST_ZOOM: f32 = ZOOMS[0];
const MOST_ZOOM: f32 = ZOOMS[ZOOMS.len() - 1];

/// The General page of the preferences.
#[derive(Resource, Reflect, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GeneralPreferences {
    /// The colours of the editor.
    pub theme: Theme,
    /// The size of the editor's text and widgets, from 0.5 to 3. The game is not scaled.
    #[reflect(@LEAST_ZOOM..=MOST_ZOOM)]
    pub zoom: f32,
    /// The mebibytes that the undo history may take before its oldest steps are dropped.
    #[reflect(@1_u32..=65_536)]
    pub history_memory: u32,
}

impl Default for GeneralPreferences {
    fn default() -> Self {
        Self {
            theme: Theme::Dark,
            zoom: 1.0,
            history_memory: (History::DEFAULT_LIMIT_BYTES >> 20) as u32,
        }
    }
}

impl GeneralPreferences {
    /// The zoom, whatever a file or a program has made of the field.
    pub(crate) fn usable_zoom(&self) -> f32 {
        match self.zoom.is_nan() {
            true => 1.0,
            false => self.zoom.clamp(LEAST_ZOOM, MOST_ZOOM),
        }
    }
}

/// Called between the user's drags: dragging the number down and up again should lose no steps.
pub(crate) fn limit_history(world: &mut World) {
    let mebibytes = world.resource::<GeneralPreferences>().history_memory.max(1);
    let bytes = (mebibytes as usize).saturating_mul(1 << 20);
    if world.resource::<History>().limit_bytes() != bytes {
        History::set_limit(world, bytes);
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ZoomParams {
    /// The factor. Left out, 1.
    #[schemars(range(min = LEAST_ZOOM, max = MOST_ZOOM))]
    zoom: Option<f32>,
}

fn set_zoom(world: &mut World, params: ZoomParams) -> Result<(), ActionError> {
    let zoom = params.zoom.unwrap_or(1.0);
    if !(LEAST_ZOOM..=MOST_ZOOM).contains(&zoom) {
        return Err(ActionError::failed(format!(
            "`zoom` must be from {LEAST_ZOOM} to {MOST_ZOOM}, not {zoom}"
        )));
    }
    world.resource_mut::<GeneralPreferences>().zoom = zoom;
    Ok(())
}

fn step_zoom(world: &mut World, next: fn(f32) -> Option<f32>) -> Result<(), ActionError> {
    let mut preferences = world.resource_mut::<GeneralPreferences>();
    let zoom = preferences.usable_zoom();
    preferences.zoom = next(zoom).unwrap_or(zoom);
    Ok(())
}

fn toggle_theme(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    let theme = &mut world
        .resource_mut::<GeneralPreferences>()
        .into_inner()
        .theme;
    *theme = match theme {
        Theme::Dark => Theme::Light,
        Theme::Light => Theme::Dark,
    };
    Ok(())
}

pub(crate) fn plugin(app: &mut App) {
    let zoom_in = |world: &mut World, _: NoParams| {
        step_zoom(world, |now| ZOOMS.into_iter().find(|it| *it > now))
    };
    let zoom_out = |world: &mut World, _: NoParams| {
        step_zoom(world, |now| ZOOMS.into_iter().rfind(|it| *it < now))
    };
    app.add_preferences::<GeneralPreferences>("General")
        .add_systems(Startup, limit_history)
        .add_systems(EditorFrame, theme::adopt.in_set(EditorSystems::Withdraw));
    for action in [
        Action::new("interface.zoom_in", "Zoom interface in", zoom_in)
            .description("Makes the editor's text and widgets larger")
            .shortcut("Ctrl+Equals")
            .shortcut("Ctrl+Plus")
            .shortcut("Ctrl+Shift+Plus")
            .menu("Window", 300),
        Action::new("interface.zoom_out", "Zoom interface out", zoom_out)
            .description("Makes the editor's text and widgets smaller")
            .shortcut("Ctrl+Minus")
            .menu("Window", 301),
        Action::new("interface.zoom", "Reset interface zoom", set_zoom)
            .description(
                "Gives the editor's text and widgets their usual size, or `zoom` times that",
            )
            .shortcut("Ctrl+0")
            .menu("Window", 302),
        Action::new("interface.toggle_theme", "Light theme", toggle_theme)
            .description("Switches between the dark and the light colours")
            .menu("Window", 303)
            .checked_if(|world| world.resource::<GeneralPreferences>().theme == Theme::Light),
    ] {
        app.add_action(action);
    }
}
