//! Move, rotate and scale handles in the Scene view.

mod handles;
mod motion;

use backstage_core::action::{Action, ActionAppExt, NoParams};
use backstage_ui::{ToolbarButton, UiAppExt, icons};
use backstage_viewport::{SceneView, SceneViewAppExt};
use bevy::prelude::*;

/// The transform handles, and the W, E and R keys that choose between them.
#[derive(Debug, Default)]
pub struct GizmosPlugin;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Tool {
    #[default]
    Move,
    Rotate,
    Scale,
}

impl Tool {
    fn verb(self) -> &'static str {
        match self {
            Self::Move => "Move",
            Self::Rotate => "Rotate",
            Self::Scale => "Scale",
        }
    }
}

#[derive(Resource, Clone, Copy, Default)]
struct ToolSettings {
    tool: Tool,
    /// Whether the handles follow the entity's own axes. Those that scale always do.
    is_local: bool,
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
    .menu("Edit", 400 + tool as u32)
    .checked_if(is_chosen)
}

fn tool(world: &World) -> Tool {
    world.resource::<ToolSettings>().tool
}

impl Plugin for GizmosPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<ToolSettings>()
            .init_resource::<handles::Handles>()
            .add_scene_tool(handles::show)
            .add_action(choose("tool.move", Tool::Move, "W", |world| {
                tool(world) == Tool::Move
            }))
            .add_action(choose("tool.rotate", Tool::Rotate, "E", |world| {
                tool(world) == Tool::Rotate
            }))
            .add_action(choose("tool.scale", Tool::Scale, "R", |world| {
                tool(world) == Tool::Scale
            }))
            .add_action(
                Action::new("tool.toggle_local", "Local axes", |world, _: NoParams| {
                    world.resource_mut::<ToolSettings>().is_local ^= true;
                    Ok(())
                })
                .description(
                    "Turns the handles with the selection, or keeps them along the world's axes",
                )
                .shortcut("X")
                .menu("Edit", 410)
                .checked_if(|world| world.resource::<ToolSettings>().is_local),
            )
            .add_toolbar_button(
                ToolbarButton::new("tool.move", icons::ARROWS_OUT_CARDINAL).starting_a_group(),
            )
            .add_toolbar_button(ToolbarButton::new("tool.rotate", icons::ARROWS_CLOCKWISE))
            .add_toolbar_button(ToolbarButton::new("tool.scale", icons::RESIZE))
            .add_toolbar_button(ToolbarButton::new("tool.toggle_local", icons::CUBE_FOCUS));
    }
}
