//! The widget for each import setting.

use backstage_format::{Value, ValueKind};
use backstage_ui::widgets::{self, words::sentence};
use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
};
use egui::Ui;

use super::sampler::{SamplerChange, sampler_in};
use crate::previews::row;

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

/// What the user has made of a setting.
pub(super) enum Choice {
    Text(String),
    Sampler(SamplerChange),
}

pub(super) fn show_setting(ui: &mut Ui, name: &str, value: &str) -> Option<Choice> {
    match name == "default_sampler"
        || name == "sampler" && ron::from_str::<ImageSampler>(value).is_ok()
    {
        true => show_sampler(ui, sampler_in(value)).map(Choice::Sampler),
        false => show_value(ui, name, value).map(Choice::Text),
    }
}

/// Returns the text of a new value.
fn show_value(ui: &mut Ui, name: &str, value: &str) -> Option<String> {
    let (label, help) = words_for(name);
    let parsed = Value::parse(value).ok()?;
    let usage = ron::from_str::<RenderAssetUsages>(value).ok();
    match (name, usage) {
        // With a wrong one of these, the renderer panics on whatever uses the image.
        ("format" | "array_layout", _) if matches!(value, "FromExtension" | "None") => None,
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
    let names = Vec::from_iter(choices.iter().map(|it| it.0));
    let now = choices.iter().position(|it| it.1 == *now);
    choose_name(ui, label, help, &names, now).map(|it| choices[it].1.clone())
}

/// Returns the index of the name that was clicked.
fn choose_name(
    ui: &mut Ui,
    label: &str,
    help: &str,
    names: &[&str],
    now: Option<usize>,
) -> Option<usize> {
    row(ui, label, help, |ui| {
        let list = widgets::combo_box(ui, label, now.map_or("Other", |it| names[it]));
        let list = list.show_ui(ui, |ui| {
            let is_clicked =
                |it: &usize| ui.selectable_label(now == Some(*it), names[*it]).clicked();
            (0..names.len())
                .filter(is_clicked)
                .fold(None, |_, it| Some(it))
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

fn show_sampler(ui: &mut Ui, now: Option<ImageSamplerDescriptor>) -> Option<SamplerChange> {
    let filters = [
        ("As the game does", None),
        ("Nearest (pixel art)", Some(ImageFilterMode::Nearest)),
        ("Linear (smooth)", Some(ImageFilterMode::Linear)),
    ];
    let (help, filter) = (
        "How pixels are blended when it is scaled",
        now.as_ref().map(|it| it.mag_filter),
    );
    if let Some(filter) = choose(ui, "Filter", help, &filters, &filter) {
        return Some(SamplerChange::Filter(filter));
    }
    let now = now?;
    let wraps = [
        ("Clamp", ImageAddressMode::ClampToEdge),
        ("Repeat", ImageAddressMode::Repeat),
        ("Mirror", ImageAddressMode::MirrorRepeat),
    ];
    let wrap = choose(
        ui,
        "Wrap",
        "What lies beyond its edges",
        &wraps,
        &now.address_mode_u,
    );
    let anisotropy = (now.mag_filter == ImageFilterMode::Linear).then(|| {
        let steps = [("Off", 1), ("2×", 2), ("4×", 4), ("8×", 8), ("16×", 16)];
        let help = "Keeps it sharp when it is seen from the side";
        choose(ui, "Anisotropy", help, &steps, &now.anisotropy_clamp)
    });
    (wrap.map(SamplerChange::Wrap)).or(anisotropy.flatten().map(SamplerChange::Anisotropy))
}
