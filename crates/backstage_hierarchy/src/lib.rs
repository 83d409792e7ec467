//! The Hierarchy panel: the world's entities as a tree, grouped by the scene that they are in.

mod dropping;
mod panel;
mod scenes;
mod tree;

use backstage_core::{
    action::{Action, ActionAppExt, NoParams},
    selection::Selection,
};
use backstage_ui::{DockSlot, Panel, UiAppExt, icons, reveal_panel};
use bevy::prelude::*;

/// The Hierarchy panel.
#[derive(Debug, Default)]
pub struct HierarchyPlugin;

/// Asks the panel to start renaming the selected entity.
#[derive(Resource)]
struct RenameRequest;

impl Plugin for HierarchyPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<panel::Hierarchy>()
            .add_panel(Panel::new(
                "hierarchy",
                "Hierarchy",
                icons::TREE_VIEW,
                DockSlot::Left,
                panel::show,
            ))
            .add_action(
                Action::new("hierarchy.rename", "Rename", |world, _: NoParams| {
                    world.insert_resource(RenameRequest);
                    reveal_panel(world, "hierarchy");
                    Ok(())
                })
                .description("Edits the name of the selected entity in the hierarchy")
                .shortcut("F2")
                .menu("Edit", 201)
                .available_if(Selection::is_not_empty),
            );
    }
}
