//! The Hierarchy panel: the world's entities as a tree, grouped by the scene that they are in.

mod actions;
mod model;
mod panel;

use backstage_ui::{DockSlot, Panel, UiAppExt, icons};
use bevy::prelude::*;

const PANEL: &str = "hierarchy";

/// The Hierarchy panel.
#[derive(Debug, Default)]
pub struct HierarchyPlugin;

impl Plugin for HierarchyPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<panel::Hierarchy>()
            .add_panel(Panel::new(
                PANEL,
                "Hierarchy",
                icons::TREE_VIEW,
                DockSlot::Left,
                panel::show,
            ))
            .add_plugins(actions::plugin);
    }
}
