//! The bars around the dock.

mod menu_bar;
mod status_bar;
mod toolbar;

use backstage_core::state::Mode;
use bevy::prelude::*;
use egui::{
    Color32, Margin, TopBottomPanel,
    panel::TopBottomSide::{Bottom, Top},
};

pub(crate) use menu_bar::MenuRows;
pub use menu_bar::menu_items;
pub(crate) use menu_bar::menu_items_with;
pub use toolbar::ToolbarButton;
pub(crate) use toolbar::Tools;

use crate::{guarded, theme};

/// Tinted while Stop would take changes back.
pub(crate) fn chrome_color(world: &World) -> Color32 {
    if Mode::of(world).has_checkpoint {
        theme::colors().chrome_playing
    } else {
        theme::colors().chrome
    }
}

pub(crate) fn show(context: &egui::Context, world: &mut World) {
    let frame = egui::Frame::NONE
        .fill(chrome_color(world))
        .inner_margin(Margin::symmetric(8, 0));
    let mut bar = |name: &'static str, side, height, contents: fn(&mut egui::Ui, &mut World)| {
        let panel = TopBottomPanel::new(side, name)
            .exact_height(height)
            .frame(frame)
            .show_separator_line(false);
        panel.show(context, |ui| {
            ui.horizontal_centered(|ui| guarded::strip(ui, world, (name.into(), name), contents))
        });
    };
    bar("The menu bar", Top, theme::BAR, menu_bar::show);
    bar("The toolbar", Top, theme::BAR + 4.0, toolbar::show);
    bar("The status bar", Bottom, theme::ROW + 2.0, status_bar::show);
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Tools>()
        .init_resource::<MenuRows>()
        .init_resource::<status_bar::Readings>();
}
