//! The editor's face: the overlay on the game's window, with its dock, menus, theme and widgets.
//!
//! Feature crates add a [`Panel`] or a [`ToolbarButton`] through [`UiAppExt`]. A panel reads the
//! world, and changes it only through actions and edits.

mod appearance;
mod asset_kinds;
mod bars;
mod clipboard;
mod commands;
mod context_menu;
mod copy_as_rust;
mod dialogs;
mod dock;
mod drawers;
mod guarded;
mod history_panel;
mod image_file;
mod input;
pub mod kinds;
mod notices;
mod overlay;
mod palette;
pub mod payloads;
mod renderer;
mod shortcuts;
pub mod theme;
pub mod widgets;

use std::{any::TypeId, sync::Arc};

use bevy::prelude::*;

pub use appearance::GeneralPreferences;
pub use asset_kinds::{AssetGrid, AssetKind, AssetKinds, AssetPreviews, AssetSelection};
pub use bars::{ToolbarButton, menu_items};
pub use clipboard::{clipboard_text, set_clipboard_text};
pub use commands::{action_button, action_menu_item, invoke};
pub use context_menu::context_menu_items;
pub use dialogs::{
    close_document, is_open as is_dialog_open, open_scene, play_edit_count, revert_document,
};
pub use dock::{DockSlot, Panel, focused_panel, maximised_panel, reveal_panel, toggle_maximised};
pub use drawers::{ComponentInspector, Drawer, Drawers, Footer, ForEach, GridHost, Inspected};
pub use egui_phosphor::regular as icons;
pub use image_file::ImageFile;
pub use input::{GameInput, InputFrame, SyntheticInput, SyntheticInputSystems};
pub use overlay::{Overlay, copy_text};
pub use palette::{PaletteItem, PaletteItems, PaletteSource};
pub use shortcuts::{CommandKey, shortcut_hint, toggle_key};

/// The overlay: dock, menu bar, toolbar, status bar, dialogs, shortcuts, and the gate that shares
/// input between editor and game.
#[derive(Debug, Default)]
pub struct OverlayPlugin;

impl Plugin for OverlayPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<guarded::Broken>().add_plugins((
            asset_kinds::plugin,
            overlay::plugin,
            renderer::plugin,
            input::plugin,
            appearance::plugin,
            palette::plugin,
            dock::plugin,
            history_panel::plugin,
            notices::plugin,
            shortcuts::plugin,
            bars::plugin,
            dialogs::plugin,
            copy_as_rust::plugin,
            clipboard::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        renderer::add_if_absent(app);
    }
}

/// Adds to the editor's user interface.
pub trait UiAppExt {
    /// Teaches the asset browser a kind of file: its icon, how one is created, and what opens it.
    fn add_asset_kind(&mut self, kind: AssetKind) -> &mut Self;

    /// Adds a panel to the dock, and an action `panel.<id>` that shows it.
    fn add_panel(&mut self, panel: Panel) -> &mut Self;

    /// Adds a button to the tools on the left of the toolbar.
    fn add_toolbar_button(&mut self, button: ToolbarButton) -> &mut Self;

    /// Has a closure draw rows into a menu, for items that are only known when it opens. `menu` and
    /// `order` are as for [an action](backstage_core::action::MenuPlace).
    fn add_menu_rows(
        &mut self,
        menu: impl Into<String>,
        order: u32,
        draw: impl FnMut(&mut egui::Ui, &mut World) + Send + 'static,
    ) -> &mut Self;

    /// Has the command palette find another kind of thing.
    fn add_palette_source(&mut self, source: impl PaletteSource) -> &mut Self;

    /// Has the inspector show every `T` in one row with this widget, which edits a copy and returns
    /// whether it has changed it. With several entities selected, each gets the parts that changed.
    fn add_drawer<T: Reflect>(
        &mut self,
        draw: impl Fn(&mut egui::Ui, &World, &mut T) -> bool + Send + Sync + 'static,
    ) -> &mut Self;

    /// Has the inspector show every `C` with this in place of its grid. It edits a copy, and the
    /// fields that it changes become edits of all selected entities.
    ///
    /// ```
    /// # use backstage_ui::UiAppExt;
    /// # use bevy::prelude::*;
    /// #[derive(Component, Reflect)]
    /// struct Health {
    ///     current: f32,
    ///     most: f32,
    /// }
    ///
    /// App::new().add_inspector::<Health>(|ui, health| {
    ///     health.default_grid(ui);
    ///     if ui.button("Heal").clicked() {
    ///         health.current = health.most;
    ///     }
    /// });
    /// ```
    fn add_inspector<C: Component + Reflect>(
        &mut self,
        inspect: impl Fn(&mut egui::Ui, &mut Inspected<C>) + Send + Sync + 'static,
    ) -> &mut Self;

    /// The same for every asset of the type `A`, such as a material.
    fn add_asset_inspector<A: Asset + Reflect>(
        &mut self,
        inspect: impl Fn(&mut egui::Ui, &mut Inspected<A>) + Send + Sync + 'static,
    ) -> &mut Self;

    /// Has the inspector draw more under the fields of every `C`, such as buttons for actions.
    fn add_footer<C: Component>(&mut self, footer: Footer) -> &mut Self;
}

impl UiAppExt for App {
    fn add_asset_kind(&mut self, kind: AssetKind) -> &mut Self {
        self.world_mut()
            .get_resource_or_init::<AssetKinds>()
            .add(kind);
        self
    }

    fn add_panel(&mut self, panel: Panel) -> &mut Self {
        dock::add(self, panel);
        self
    }

    fn add_toolbar_button(&mut self, button: ToolbarButton) -> &mut Self {
        let mut tools = self.world_mut().get_resource_or_init::<bars::Tools>();
        tools.0.push(button);
        self
    }

    fn add_inspector<C: Component + Reflect>(
        &mut self,
        inspect: impl Fn(&mut egui::Ui, &mut Inspected<C>) + Send + Sync + 'static,
    ) -> &mut Self {
        let mut all = self.world_mut().get_resource_or_init::<Drawers>();
        all.add_inspector(inspect);
        self
    }

    fn add_asset_inspector<A: Asset + Reflect>(
        &mut self,
        inspect: impl Fn(&mut egui::Ui, &mut Inspected<A>) + Send + Sync + 'static,
    ) -> &mut Self {
        self.world_mut()
            .get_resource_or_init::<Drawers>()
            .add_inspector(inspect);
        self
    }

    fn add_menu_rows(
        &mut self,
        menu: impl Into<String>,
        order: u32,
        draw: impl FnMut(&mut egui::Ui, &mut World) + Send + 'static,
    ) -> &mut Self {
        let mut rows = self.world_mut().get_resource_or_init::<bars::MenuRows>();
        rows.0.push((menu.into(), order, guarded::Draw::new(draw)));
        self
    }

    fn add_palette_source(&mut self, source: impl PaletteSource) -> &mut Self {
        let mut sources = self.world_mut().get_resource_or_init::<palette::Sources>();
        sources.0.push(Arc::new(source));
        self
    }

    fn add_drawer<T: Reflect>(
        &mut self,
        draw: impl Fn(&mut egui::Ui, &World, &mut T) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        let drawer: Drawer = Arc::new(move |ui, world, value| {
            value
                .try_downcast_mut()
                .is_some_and(|it| draw(ui, world, it))
        });
        let mut all = self.world_mut().get_resource_or_init::<Drawers>();
        all.drawers.insert(TypeId::of::<T>(), drawer);
        self
    }

    fn add_footer<C: Component>(&mut self, footer: Footer) -> &mut Self {
        let mut all = self.world_mut().get_resource_or_init::<Drawers>();
        all.footers.insert(TypeId::of::<C>(), footer);
        self
    }
}
