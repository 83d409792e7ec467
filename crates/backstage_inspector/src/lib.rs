//! The panels that show values as a grid of properties: Inspector, Resources and Preferences.

mod add_component;
mod assets;
mod baked;
mod clipboard;
mod component;
mod editor;
mod grid;
mod heading;
mod model;
mod origin;
mod overrides;
mod panel;
mod picker;
mod preferences;
mod resources;
mod scene_settings;
mod section_bar;
mod shape;
mod states;
mod tags;

use backstage_core::{
    action::{Action, ActionAppExt, NoParams},
    schedule::{EditorFrame, EditorSystems},
    selection::Selection,
};
use backstage_ui::{DockSlot, Overlay, Panel, UiAppExt, icons, widgets::words};
use bevy::prelude::*;
use bevy_inspector_egui::DefaultInspectorConfigPlugin;

use model::{subject::Watch, target::Held};

/// The Inspector, Resources and Preferences panels.
#[derive(Debug, Default)]
pub struct InspectorPlugin;

impl Plugin for InspectorPlugin {
    fn build(&self, app: &mut App) {
        let pin = |world: &mut World, _: NoParams| {
            Watch::toggle_pin(world);
            Ok(())
        };
        app.init_resource::<Watch>()
            .insert_resource(backstage_ui::AssetGrid(assets::show_grid))
            .add_drawer(|ui, _, curve| backstage_ui::widgets::curve_field(ui, curve))
            .add_drawer(|ui, _, gradient| backstage_ui::widgets::gradient_field(ui, gradient))
            .add_panel(Panel::new("inspector", "Inspector", icons::SLIDERS_HORIZONTAL, DockSlot::Right, panel::show))
            .add_panel(Panel::new("resources", "Resources", icons::DATABASE, DockSlot::Right, resources::show))
            .add_plugins((add_component::plugin, clipboard::plugin, preferences::plugin, tags::plugin))
            .add_action(
                Action::new("inspector.pin", "Pin the inspector", pin)
                    .description("Has the inspector keep showing the selected entities while others are selected, or follow the selection again")
                    .checked_if(Watch::is_pinned)
                    .available_if(|world| if Watch::is_pinned(world) { Ok(()) } else { Selection::is_not_empty(world) }),
            )
            .add_systems(
                EditorFrame,
                release_held.run_if(resource_exists::<Held>).after(EditorSystems::Ui).before(EditorSystems::Apply),
            );
    }

    /// Late, and without claiming the plugin's name, so that the game can still add it itself.
    fn finish(&self, app: &mut App) {
        DefaultInspectorConfigPlugin.build(app);
        preferences::remember_defaults(app.world_mut());
    }
}

/// A game's own widget, or one that has vanished, does not say when its drag ends.
fn release_held(world: &mut World) {
    let context = world.get_resource::<Overlay>().map(Overlay::context);
    if !context
        .is_some_and(|it| it.input(|input| input.pointer.any_down()) || it.wants_keyboard_input())
    {
        Held::release(world);
    }
}
