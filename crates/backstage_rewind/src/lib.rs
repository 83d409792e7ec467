//! The panels that look back over a Play: Rewind and Watches.
//!
//! What they show is recorded by `backstage_play`, whose actions work without them.

mod panel;
mod timeline;
mod watches;

use backstage_ui::{DockSlot, Panel, UiAppExt, icons};
use bevy::prelude::*;

/// The Rewind panel.
#[derive(Debug, Default)]
pub struct RewindPanelPlugin;

impl Plugin for RewindPanelPlugin {
    fn build(&self, app: &mut App) {
        let mut view = panel::View::default();
        let show = move |ui: &mut egui::Ui, world: &mut World| view.show(ui, world);
        app.add_panel(Panel::new(
            "rewind",
            "Rewind",
            icons::REWIND,
            DockSlot::Bottom,
            show,
        ));
    }
}

/// The Watches panel.
#[derive(Debug, Default)]
pub struct WatchesPanelPlugin;

impl Plugin for WatchesPanelPlugin {
    fn build(&self, app: &mut App) {
        let panel = Panel::new(
            "watches",
            "Watches",
            icons::EYE,
            DockSlot::Bottom,
            watches::show,
        );
        app.add_panel(panel.closed_at_first());
    }
}
