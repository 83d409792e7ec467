//! The import settings of the selected files, in the inspector.

use std::time::Duration;

use backstage_core::action::ActionWorldExt;
use backstage_format::{Value, ValueKind};
use backstage_ui::{
    theme,
    widgets::{self, words::sentence},
};
use bevy::{
    asset::{AssetMetaCheck, RenderAssetUsages},
    image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
};
use egui::Ui;
use serde_json::json;

use super::meta::{Meta, sampler_in};
use crate::previews::{margin, row, section};

const READING: Duration = Duration::from_millis(500);
const MOST_AT_ONCE: usize = 256;

/// The settings of some files with one loader: each with the last file's value, and whether others differ.
struct Form {
    settings: Vec<(String, String, bool)>,
    is_stored: bool,
}

/// What was read of which files, and when. With no form, they have no settings in common.
#[derive(Resource)]
struct Read(Vec<String>, Duration, Result<Option<Form>, String>);

/// The game's `AssetPlugin` is set to read no `.meta`.
#[derive(Resource)]
struct AreIgnored;

pub(super) fn forget(world: &mut World) {
    world.remove_resource::<Read>();
}

fn read(world: &World, paths: &[String]) -> Result<Option<Form>, String> {
    if paths.len() > MOST_AT_ONCE || paths.iter().any(|it| it.contains('#')) {
        return Ok(None);
    }
    let all: Option<Vec<_>> = paths
        .iter()
        .map(|it| Meta::read(world, it))
        .collect::<Result<_, _>>()?;
    let all = all.unwrap_or_default();
    let Some(last) = all.last().filter(|last| {
        all.iter()
            .all(|it| it.loader.type_path() == last.loader.type_path())
    }) else {
        return Ok(None);
    };
    let others = Vec::from_iter(all.iter().map(Meta::settings));
    let with_mark = |it: (String, String)| {
        let is_mixed = others.iter().any(|other| !other.contains(&it));
        (it.0, it.1, is_mixed)
    };
    let settings = Vec::from_iter(last.settings().into_iter().map(with_mark));
    Ok((!settings.is_empty()).then(|| Form {
        settings,
        is_stored: all.iter().any(|it| it.is_stored),
    }))
}

pub(crate) fn show(ui: &mut Ui, world: &mut World, paths: &[String]) {
    let now = world.resource::<Time<Real>>().elapsed();
    if world
        .get_resource::<Read>()
        .is_none_or(|it| it.0 != paths || now > it.1 + READING)
    {
        world.insert_resource(Read(paths.to_vec(), now, read(world, paths)));
    }
    let (mut changed, warning) = (None, theme::colors().warning);
    let can_reset = match &world.resource::<Read>().2 {
        Ok(None) => return,
        Err(why) => {
            section(ui, "Import settings");
            margin(ui, |ui| {
                ui.colored_label(warning, widgets::shorten(why, 400))
            });
            true
        }
        Ok(Some(form)) => {
            section(ui, "Import settings");
            if world.contains_resource::<AreIgnored>() {
                margin(ui, |ui| {
                    ui.colored_label(
                        warning,
                        "The game ignores these: its `meta_check` is `Never`",
                    )
                });
            }
            for (name, value, is_mixed) in &form.settings {
                let top = ui.cursor().top();
                let new = ui.push_id(name, |ui| show_setting(ui, name, value)).inner;
                changed = changed.or(new.map(|it| json!({ name: it })));
                if *is_mixed {
                    let rows = top + 3.0..=ui.cursor().top().max(top + 8.0) - 5.0;
                    ui.painter()
                        .vline(ui.max_rect().left() + 3.0, rows, (3.0, warning));
                }
            }
            form.is_stored
        }
    };
    if let Some(settings) = changed {
        world.run_action_or_notify(
            "asset.set_import_settings",
            json!({ "paths": paths, "settings": settings }),
        );
    }
    margin(ui, |ui| {
        ui.horizontal(|ui| {
            if ui
                .button("Reimport")
                .on_hover_text("Has the game load it again")
                .clicked()
            {
                world.run_action_or_notify("asset.reimport", json!({ "paths": paths }));
            }
            let reset = ui.add_enabled(can_reset, egui::Button::new("Reset to defaults"));
            if reset
                .on_hover_text("Removes the .meta file. Undo brings it back")
                .clicked()
            {
                world
                    .run_action_or_notify("asset.reset_import_settings", json!({ "paths": paths }));
            }
        })
    });
}

/// What Bevy's own settings are called here, and what they do.
fn words_for(name: &str) -> (String, &'static str) {
    let (label, help) = match name {
        "is_srgb" => (
            "Is sRGB",
            "On for colours. Off for data, such as a normal map",
        ),
        "asset_usage" => (
            "Kept",
            "Without a copy on the CPU it takes less memory, but code cannot read it",
        ),
        "load_meshes" => ("Meshes", "Picking and colliders need a copy on the CPU"),
        "load_materials" => (
            "Materials",
            "Where its materials and their textures are kept",
        ),
        "load_cameras" => ("Cameras", "Whether its cameras are spawned"),
        "load_lights" => ("Lights", "Whether its lights are spawned"),
        "load_animations" => ("Clips", "Whether its animations are loaded"),
        "include_source" => (
            "Keep source",
            "Whether `Gltf::source` holds the parsed file",
        ),
        "override_sampler" => (
            "Always use filter",
            "Whether the filter above also replaces those that the file sets",
        ),
        "convert_coordinates" => (
            "Turn to face -Z",
            "A glTF faces +Z, and Bevy's forward is -Z",
        ),
        _ => return (sentence(name), ""),
    };
    (label.to_owned(), help)
}

fn ron_of(value: &impl serde::Serialize) -> String {
    ron::to_string(value).unwrap_or_default()
}

/// Returns the text of a new value.
fn show_setting(ui: &mut Ui, name: &str, value: &str) -> Option<String> {
    let (label, help) = words_for(name);
    let parsed = Value::parse(value).ok()?;
    let usage = ron::from_str::<RenderAssetUsages>(value).ok();
    match (name, usage) {
        // With a wrong one of these, the renderer panics on whatever uses the image.
        ("format" | "array_layout", _) if matches!(value, "FromExtension" | "None") => None,
        ("sampler", _) if ron::from_str::<ImageSampler>(value).is_ok() => {
            show_sampler(ui, sampler_in(value))
                .map(|it| ron_of(&it.map_or(ImageSampler::Default, ImageSampler::Descriptor)))
        }
        ("default_sampler", _) => show_sampler(ui, sampler_in(value)).map(|it| ron_of(&it)),
        ("asset_usage" | "load_meshes" | "load_materials", Some(usage)) => {
            let choices = [
                ("On the CPU and the GPU", RenderAssetUsages::all()),
                ("On the GPU only", RenderAssetUsages::RENDER_WORLD),
                ("On the CPU only", RenderAssetUsages::MAIN_WORLD),
                ("Left out", RenderAssetUsages::empty()),
            ];
            choose(
                ui,
                &label,
                help,
                &choices[..if name == "asset_usage" { 3 } else { 4 }],
                &usage,
            )
            .map(|it| ron_of(&it))
        }
        ("convert_coordinates", _) => {
            let own = |scene, meshes| {
                format!("Some((rotate_scene_entity:{scene},rotate_meshes:{meshes}))")
            };
            let choices = [
                ("As the game does", "None".to_owned()),
                ("Nothing", own(false, false)),
                ("Scenes", own(true, false)),
                ("Meshes", own(false, true)),
                ("Scenes and meshes", own(true, true)),
            ];
            let now: String = value.split_whitespace().collect();
            choose(ui, &label, help, &choices, &now.replace(",)", ")"))
        }
        _ => row(ui, &label, help, |ui| {
            match (value.parse::<bool>(), parsed.kind()) {
                (Ok(mut is_on), _) => {
                    let check = widgets::checkbox(ui, &mut is_on, "");
                    widgets::label_for_tools(&check, &format!("Import: {label}"));
                    check.changed().then(|| is_on.to_string())
                }
                (_, ValueKind::String) => {
                    type_in(ui, &label, &parsed.as_str()?).map(|it| backstage_format::quote(&it))
                }
                _ => type_in(ui, &label, value),
            }
        }),
    }
}

fn choose<T: Clone + PartialEq>(
    ui: &mut Ui,
    label: &str,
    help: &str,
    choices: &[(&str, T)],
    now: &T,
) -> Option<T> {
    row(ui, label, help, |ui| {
        let shown = choices
            .iter()
            .find(|it| it.1 == *now)
            .map_or("Other", |it| it.0);
        let list = widgets::combo_box(ui, label, shown);
        let list = list.show_ui(ui, |ui| {
            let clicked = choices
                .iter()
                .filter(|(name, it)| ui.selectable_label(it == now, *name).clicked());
            clicked.fold(None, |_, it| Some(it.1.clone()))
        });
        widgets::label_for_tools(&list.response, &format!("Import: {label}"));
        list.inner.flatten()
    })
}

/// Returns what was typed, once the field is left.
fn type_in(ui: &mut Ui, label: &str, value: &str) -> Option<String> {
    let id = ui.id().with(label);
    let mut typed = ui
        .data(|it| it.get_temp(id))
        .unwrap_or_else(|| value.to_owned());
    let field = ui.add(
        egui::TextEdit::singleline(&mut typed)
            .id(id)
            .desired_width(f32::INFINITY),
    );
    widgets::label_for_tools(&field, &format!("Import: {label}"));
    match field.has_focus() {
        true => ui.data_mut(|it| it.insert_temp(id, typed.clone())),
        false => ui.data_mut(|it| it.remove::<String>(id)),
    }
    let is_cancelled = ui.input(|it| it.key_pressed(egui::Key::Escape));
    (field.lost_focus() && !is_cancelled && typed != value).then_some(typed)
}

/// Returns a new sampler, which is none for the game's default.
fn show_sampler(
    ui: &mut Ui,
    now: Option<ImageSamplerDescriptor>,
) -> Option<Option<ImageSamplerDescriptor>> {
    let filters = [
        ("As the game does", None),
        ("Nearest (pixel art)", Some(ImageFilterMode::Nearest)),
        ("Linear (smooth)", Some(ImageFilterMode::Linear)),
    ];
    let filter = choose(
        ui,
        "Filter",
        "How pixels are blended when it is scaled",
        &filters,
        &now.as_ref().map(|it| it.mag_filter),
    );
    let mut new = now.clone().unwrap_or_default();
    if let Some(filter) = filter {
        return Some(filter.map(|it| {
            (
                new.mag_filter,
                new.min_filter,
                new.mipmap_filter,
                new.anisotropy_clamp,
            ) = (it, it, it, 1);
            new
        }));
    }
    let now = now?;
    let wraps = [
        ("Clamp", ImageAddressMode::ClampToEdge),
        ("Repeat", ImageAddressMode::Repeat),
        ("Mirror", ImageAddressMode::MirrorRepeat),
    ];
    if let Some(wrap) = choose(
        ui,
        "Wrap",
        "What lies beyond its edges",
        &wraps,
        &now.address_mode_u,
    ) {
        (new.address_mode_u, new.address_mode_v, new.address_mode_w) = (wrap, wrap, wrap);
    }
    if now.mag_filter == ImageFilterMode::Linear {
        let (steps, help) = (
            [("Off", 1), ("2×", 2), ("4×", 4), ("8×", 8), ("16×", 16)],
            "Keeps it sharp when it is seen from the side",
        );
        if let Some(step) = choose(ui, "Anisotropy", help, &steps, &now.anisotropy_clamp) {
            (new.anisotropy_clamp, new.min_filter, new.mipmap_filter) =
                (step, now.mag_filter, now.mag_filter);
        }
    }
    (new != now).then_some(Some(new))
}

pub(super) fn plugin(app: &mut App) {
    let plugins = app.get_added_plugins::<AssetPlugin>();
    if plugins
        .first()
        .is_some_and(|it| matches!(it.meta_check, AssetMetaCheck::Never))
    {
        app.insert_resource(AreIgnored);
    }
}
