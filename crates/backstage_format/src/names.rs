//! The names of types and files, as files spell them.

use disqualified::ShortName;

/// Bevy's own crates. The `bevy_` prefix alone says nothing: libraries and games use it too.
const CRATES: &[&str] = &[
    "bevy_a11y",
    "bevy_animation",
    "bevy_anti_alias",
    "bevy_asset",
    "bevy_audio",
    "bevy_camera",
    "bevy_color",
    "bevy_core_pipeline",
    "bevy_ecs",
    "bevy_gizmos",
    "bevy_gltf",
    "bevy_image",
    "bevy_input",
    "bevy_input_focus",
    "bevy_light",
    "bevy_math",
    "bevy_mesh",
    "bevy_pbr",
    "bevy_picking",
    "bevy_post_process",
    "bevy_render",
    "bevy_scene",
    "bevy_sprite",
    "bevy_sprite_render",
    "bevy_state",
    "bevy_text",
    "bevy_time",
    "bevy_transform",
    "bevy_ui",
    "bevy_ui_render",
    "bevy_ui_widgets",
    "bevy_window",
];

/// `"; did you mean `Health`?"`, or nothing if no name is close.
pub fn suggestion<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    // Comparing costs the product of the lengths, and a file can hold a name of any length.
    let wrong: String = wrong
        .chars()
        .take(100)
        .flat_map(char::to_lowercase)
        .collect();
    let limit = (wrong.chars().count() / 3).max(1);
    (names.into_iter())
        .map(|name| (strsim::osa_distance(&wrong, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= limit)
        .min()
        .map_or_else(String::new, |(_, name)| format!("; did you mean `{name}`?"))
}

/// A type's name without modules, also in its parameters.
pub fn shorten(name: &str) -> String {
    ShortName(name).to_string()
}

/// The crate that a type's full name begins with.
pub fn crate_of(path: &str) -> &str {
    path.split_once("::").map_or(path, |(name, _)| name)
}

/// Whether the type with this full name is Bevy's own.
pub fn is_engine_type(path: &str) -> bool {
    CRATES.contains(&crate_of(path))
}

/// An asset path without `.`, `..` or empty parts.
pub fn normal_path(path: &str) -> String {
    let (source, file) = path.split_at(path.find("://").map_or(0, |it| it + 3));
    let mut parts = Vec::new();
    for part in file.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    format!("{source}{}", parts.join("/"))
}
