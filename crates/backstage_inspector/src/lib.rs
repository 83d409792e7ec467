//! The Inspector panel: the components of the selected entity, as a grid of properties.

mod add_component;
mod grid;
mod origin;
mod overrides;
mod panel;
mod scene_settings;
mod section_bar;
mod sections;
mod states;

use backstage_ui::{DockSlot, Panel, UiAppExt, icons, widgets::words};
use bevy::prelude::*;
use bevy_inspector_egui::DefaultInspectorConfigPlugin;

/// The Inspector panel.
#[derive(Debug, Default)]
pub struct InspectorPlugin;

impl Plugin for InspectorPlugin {
    fn build(&self, app: &mut App) {
        app.add_panel(Panel::new(
            "inspector",
            "Inspector",
            icons::SLIDERS_HORIZONTAL,
            DockSlot::Right,
            panel::show,
        ));
    }

    /// Late, and without claiming the plugin's name, so that the game can still add it itself.
    fn finish(&self, app: &mut App) {
        DefaultInspectorConfigPlugin.build(app);
    }
}
