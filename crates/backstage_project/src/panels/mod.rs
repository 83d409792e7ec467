//! The three panels.

mod build;
mod problems;
mod project;
mod tree;

use backstage_ui::{DockSlot, Panel, ToolbarButton, UiAppExt, icons};
use bevy::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    let (mut project, mut build, mut list) = (
        project::ProjectPanel::default(),
        build::BuildPanel::default(),
        default(),
    );
    let panels = [
        Panel::new(
            "project",
            "Project",
            icons::TREE_VIEW,
            DockSlot::Left,
            move |ui, world| project.show(ui, world),
        ),
        Panel::new(
            "build",
            "Build",
            icons::HAMMER,
            DockSlot::Bottom,
            move |ui, world| build.show(ui, world),
        ),
        Panel::new(
            "problems",
            "Problems",
            icons::WARNING_DIAMOND,
            DockSlot::Bottom,
            move |ui, world| problems::show(ui, world, &mut list),
        ),
    ];
    for panel in panels {
        app.add_panel(panel.closed_at_first());
    }
    app.add_toolbar_button(ToolbarButton::custom(build::show_in_toolbar))
        .add_menu_rows("Project", 300, |ui, world| {
            for id in ["panel.project", "panel.build", "panel.problems"] {
                backstage_ui::action_menu_item(ui, world, id);
            }
        });
}
