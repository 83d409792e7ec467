//! Which handles show, where, and along which axes.

use backstage_core::action::{Action, ActionAppExt, NoParams};
use backstage_ui::{ToolbarButton, UiAppExt, icons};
use backstage_viewport::SceneView;
use bevy::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tool {
    #[default]
    Move,
    Rotate,
    Scale,
}

impl Tool {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Move => "Move",
            Self::Rotate => "Rotate",
            Self::Scale => "Scale",
        }
    }
}

#[derive(Resource, Clone, Copy, Default)]
pub(crate) struct ToolSettings {
    pub tool: Tool,
    /// Whether the handles follow the entity's own axes. Those that scale always do.
    pub is_local: bool,
    /// Whether they stand in the middle of what the selection draws, and not on the origin of the
    /// entity that was selected last.
    pub is_centred: bool,
}

fn choose(id: &str, tool: Tool, key: &str, is_chosen: fn(&World) -> bool) -> Action {
    Action::new(id, tool.verb(), move |world, _: NoParams| {
        world.resource_mut::<ToolSettings>().tool = tool;
        if let Some(mut view) = world.get_resource_mut::<SceneView>() {
            view.show_transform_handles(true);
        }
        Ok(())
    })
    .description(format!(
        "Shows handles that {} the selection. Ctrl snaps, and Escape cancels a drag",
        tool.verb().to_lowercase()
    ))
    .shortcut(key)
    .menu("Arrange", tool as u32)
    .checked_if(is_chosen)
}

fn tool(world: &World) -> Tool {
    world.resource::<ToolSettings>().tool
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<ToolSettings>()
        .add_action(choose("tool.move", Tool::Move, "W", |world| tool(world) == Tool::Move))
        .add_action(choose("tool.rotate", Tool::Rotate, "E", |world| tool(world) == Tool::Rotate))
        .add_action(choose("tool.scale", Tool::Scale, "R", |world| tool(world) == Tool::Scale))
        .add_action(
            Action::new("tool.toggle_local", "Local axes", |world, _: NoParams| {
                world.resource_mut::<ToolSettings>().is_local ^= true;
                Ok(())
            })
            .description("Turns the handles with the selection, or keeps them along the world's axes")
            .shortcut("X")
            .menu("Arrange", 100)
            .checked_if(|world| world.resource::<ToolSettings>().is_local),
        )
        .add_action(
            Action::new("tool.toggle_centre", "Handles at the centre", |world, _: NoParams| {
                world.resource_mut::<ToolSettings>().is_centred ^= true;
                Ok(())
            })
            .description("Puts the handles in the middle of the selection, or on the pivot of the entity selected last")
            .shortcut("Z")
            .menu("Arrange", 101)
            .checked_if(|world| world.resource::<ToolSettings>().is_centred),
        )
        .add_toolbar_button(ToolbarButton::new("tool.move", icons::ARROWS_OUT_CARDINAL).starting_a_group())
        .add_toolbar_button(ToolbarButton::new("tool.rotate", icons::ARROWS_CLOCKWISE))
        .add_toolbar_button(ToolbarButton::new("tool.scale", icons::RESIZE))
        .add_toolbar_button(ToolbarButton::new("tool.toggle_local", icons::CUBE_FOCUS).starting_a_group())
        .add_toolbar_button(ToolbarButton::new("tool.toggle_centre", icons::BOUNDING_BOX));
}
