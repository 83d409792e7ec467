//! The widgets for the values of ports and of parameters. Each fills the width that is left.

use backstage_core::asset_folder::AssetFolder;
use backstage_ui::{AssetKinds, payloads::DraggedAsset, widgets};
use bevy::prelude::*;
use egui::{Popup, PopupCloseBehavior, Ui};

const HEIGHT: f32 = 18.0;

/// Each returns whether the user has changed the value.
pub(crate) fn numbers(ui: &mut Ui, label: &str, values: &mut [f32]) -> bool {
    let (count, mut is_changed) = (values.len(), false);
    let width = ((ui.available_width() + 2.0) / count as f32 - 2.0).max(1.0);
    let spacing = ui.spacing_mut();
    (spacing.item_spacing.x, spacing.button_padding) = (2.0, egui::vec2(1.0, 0.0));
    spacing.interact_size = egui::vec2(width, HEIGHT);
    for (value, axis) in values.iter_mut().zip(["X", "Y", "Z", "W"]) {
        let (response, is_new) =
            widgets::number_field(ui, value, 0.01, if count == 1 { 3 } else { 2 }, "");
        match count {
            1 => widgets::label_for_tools(&response, label),
            _ => widgets::label_for_tools(&response, &format!("{label} {axis}")),
        }
        is_changed |= is_new;
    }
    is_changed
}

pub(crate) fn text(ui: &mut Ui, label: &str, value: &mut String) -> bool {
    let field = egui::TextEdit::singleline(value)
        .margin(egui::Margin::symmetric(4, 1))
        .char_limit(64);
    let response = ui.add_sized([ui.available_width().max(1.0), HEIGHT], field);
    widgets::label_for_tools(&response, label);
    response.changed()
}

/// A button that lists the images of the asset folder, and takes one that is dropped on it.
pub(crate) fn image(
    ui: &mut Ui,
    world: &World,
    label: &str,
    value: &mut Option<Handle<Image>>,
) -> bool {
    let path = value
        .as_ref()
        .map(|it| it.path().map_or("Made by code".into(), ToString::to_string));
    let name = path
        .as_deref()
        .and_then(|it| it.rsplit('/').next())
        .unwrap_or("None");
    let response = ui.add_sized(
        [ui.available_width().max(1.0), HEIGHT],
        egui::Button::new(name).small().truncate(),
    );
    widgets::label_for_tools(&response, label);
    let is_image = |path: &String| {
        world
            .resource::<AssetKinds>()
            .of(path)
            .is_some_and(|it| it.label() == "Image")
    };
    let dropped = response
        .dnd_release_payload::<DraggedAsset>()
        .map(|it| it.0.clone());
    let mut chosen = dropped.filter(is_image).map(Some);
    let id = response.id.with("images");
    if response.clicked() {
        let files = world
            .resource::<AssetFolder>()
            .files()
            .into_iter()
            .filter(is_image);
        ui.data_mut(|it| it.insert_temp(id, std::sync::Arc::<[String]>::from_iter(files)));
    }
    Popup::menu(&response)
        .close_behavior(PopupCloseBehavior::CloseOnClick)
        .show(|ui| {
            let files: std::sync::Arc<[String]> = ui.data(|it| it.get_temp(id)).unwrap_or_default();
            ui.spacing_mut().item_spacing.y = 0.0;
            widgets::menu_scroll(ui, |ui| {
                for path in [None].into_iter().chain(files.iter().map(Some)) {
                    if ui
                        .add(widgets::menu_button(path.map_or("None", |it| it)))
                        .clicked()
                    {
                        chosen = Some(path.cloned());
                    }
                }
            });
        });
    let load = |path: String| world.resource::<AssetServer>().load(path);
    chosen.map(|path| *value = path.map(load)).is_some()
}
