//! For a game that adds to the editor. `examples/extend.rs` shows most parts.
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_backstage::extend::*;
//!
//! fn lift(world: &mut World, targets: Targets) -> Result<(), ActionError> {
//!     let mut edits = Vec::new();
//!     for entity in targets.find(world)? {
//!         let id = RuntimeId::of(world, entity);
//!         edits.push(Edit::set::<Transform>(id, "translation.y", 10.0_f32));
//!     }
//!     Ok(commit(world, Transaction::new("Lift", edits))?)
//! }
//!
//! App::new().add_action(Action::new("game.lift", "Lift", lift).menu("Game", 0).shortcut("L"));
//! ```
//!
//! An extension reads the world, and changes it only by [`commit`]ting edits or running actions.
//! That gives it undo, saving, the crash journal and prefab overrides.

pub use backstage_core::{
    action::{Action, ActionError, ActionWorldExt, Availability, Effect, NoParams},
    entities::EntityRef as EntityName,
    ids::RuntimeId,
    notices::Notices,
    selection::{Selection, Targets},
};
pub use backstage_runtime::graph::{GraphNode, InputSource, NodeGraph, NodeKind, Port, PortField};
#[cfg(feature = "shader")]
pub use backstage_shader::{NodeCanvas, NodeCatalog};
pub use backstage_ui::{
    AssetKind, AssetSelection, DockSlot, ForEach, Inspected, PaletteItem, PaletteItems,
    PaletteSource, Panel, ToolbarButton, action_menu_item, icons, theme, widgets,
};
pub use backstage_undo::{
    AssetFile, Edit, EditError, Transaction, cancel_gesture, commit, finish_gesture, preview,
    spawn_selected,
};
pub use backstage_viewport::{Sight, landing_point, surface_under};
pub use egui;

use backstage_core::{action::ActionAppExt, preferences::PreferencesAppExt};
use backstage_ui::UiAppExt;
use backstage_viewport::SceneViewAppExt;
use bevy::{prelude::*, reflect::GetTypeRegistration};

/// Adds to the editor, before or after [`EditorPlugins`](crate::EditorPlugins) is added.
pub trait EditorAppExt {
    /// Adds a command. It is in the palette and can be given keys. It is also in a menu, or in the
    /// context menu of entities, if it [says](Action::menu) [so](Action::in_context_menu).
    fn add_action(&mut self, action: Action) -> &mut Self;

    /// Adds a panel to the dock.
    fn add_panel(&mut self, panel: Panel) -> &mut Self;

    /// Adds a button for an action to the toolbar.
    fn add_toolbar_button(&mut self, button: ToolbarButton) -> &mut Self;

    /// Draws rows into a menu, for items that are known only when it opens.
    fn add_menu_rows(
        &mut self,
        menu: impl Into<String>,
        order: u32,
        draw: impl FnMut(&mut egui::Ui, &mut World) + Send + 'static,
    ) -> &mut Self;

    /// Has the command palette find another kind of thing.
    fn add_palette_source(&mut self, source: impl PaletteSource) -> &mut Self;

    /// Adds a tool that draws into the Scene view and reads its input. It returns whether it is
    /// using the pointer, which then selects nothing.
    fn add_scene_tool(
        &mut self,
        tool: impl FnMut(&mut egui::Ui, &mut World, &Sight, &egui::Response) -> bool + Send + 'static,
    ) -> &mut Self;

    /// Shows every `T` with this widget, which edits a copy and returns whether it has changed it.
    fn add_drawer<T: Reflect>(
        &mut self,
        draw: impl Fn(&mut egui::Ui, &World, &mut T) -> bool + Send + Sync + 'static,
    ) -> &mut Self;

    /// Shows every `C` with this in place of its grid. It edits a copy, and the fields that it
    /// changes become edits of all selected entities.
    fn add_inspector<C: Component + Reflect>(
        &mut self,
        inspect: impl Fn(&mut egui::Ui, &mut Inspected<C>) + Send + Sync + 'static,
    ) -> &mut Self;

    /// Teaches the asset browser a kind of file: its icon, how one is created, and what opens it.
    fn add_asset_kind(&mut self, kind: AssetKind) -> &mut Self;

    /// Adds the resource `R`, shows it in the Preferences panel, and keeps it between launches.
    fn add_preferences<R>(&mut self, title: &'static str) -> &mut Self
    where
        R: Resource + FromReflect + TypePath + GetTypeRegistration + Default;

    /// The same for the Project settings panel. Its values are in `backstage.project.ron`, for git.
    fn add_project_settings<R>(&mut self, title: &'static str) -> &mut Self
    where
        R: Resource + FromReflect + TypePath + GetTypeRegistration + Default;
}

impl EditorAppExt for App {
    fn add_action(&mut self, action: Action) -> &mut Self {
        ActionAppExt::add_action(self, action)
    }

    fn add_panel(&mut self, panel: Panel) -> &mut Self {
        UiAppExt::add_panel(self, panel)
    }

    fn add_toolbar_button(&mut self, button: ToolbarButton) -> &mut Self {
        UiAppExt::add_toolbar_button(self, button)
    }

    fn add_menu_rows(
        &mut self,
        menu: impl Into<String>,
        order: u32,
        draw: impl FnMut(&mut egui::Ui, &mut World) + Send + 'static,
    ) -> &mut Self {
        UiAppExt::add_menu_rows(self, menu, order, draw)
    }

    fn add_palette_source(&mut self, source: impl PaletteSource) -> &mut Self {
        UiAppExt::add_palette_source(self, source)
    }

    fn add_scene_tool(
        &mut self,
        tool: impl FnMut(&mut egui::Ui, &mut World, &Sight, &egui::Response) -> bool + Send + 'static,
    ) -> &mut Self {
        SceneViewAppExt::add_scene_tool(self, tool)
    }

    fn add_drawer<T: Reflect>(
        &mut self,
        draw: impl Fn(&mut egui::Ui, &World, &mut T) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        UiAppExt::add_drawer(self, draw)
    }

    fn add_inspector<C: Component + Reflect>(
        &mut self,
        inspect: impl Fn(&mut egui::Ui, &mut Inspected<C>) + Send + Sync + 'static,
    ) -> &mut Self {
        UiAppExt::add_inspector(self, inspect)
    }

    fn add_asset_kind(&mut self, kind: AssetKind) -> &mut Self {
        UiAppExt::add_asset_kind(self, kind)
    }

    fn add_preferences<R>(&mut self, title: &'static str) -> &mut Self
    where
        R: Resource + FromReflect + TypePath + GetTypeRegistration + Default,
    {
        PreferencesAppExt::add_preferences::<R>(self, title)
    }

    fn add_project_settings<R>(&mut self, title: &'static str) -> &mut Self
    where
        R: Resource + FromReflect + TypePath + GetTypeRegistration + Default,
    {
        PreferencesAppExt::add_project_settings::<R>(self, title)
    }
}
