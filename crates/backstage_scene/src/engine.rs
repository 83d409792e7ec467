//! What this crate knows about Bevy's types by name, so that it needs no rendering features.

use bevy::reflect::{TypeInfo, TypePathTable};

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

/// The components that are computed from others, by crate and name.
pub(crate) const DERIVED: &[(&str, &[&str])] = &[
    (
        "backstage_scene",
        &[
            "PrefabInstance",
            "RecordLink",
            "SceneFileInstance",
            "Tweaked",
        ],
    ),
    (
        "bevy_camera",
        &[
            "Aabb",
            "CameraMainTextureUsages",
            "CascadesFrusta",
            "CascadesVisibleEntities",
            "CubemapFrusta",
            "CubemapVisibleEntities",
            "Frustum",
            "InheritedVisibility",
            "ViewVisibility",
            "VisibilityClass",
            "VisibleEntities",
            "VisibleMeshEntities",
        ],
    ),
    ("bevy_ecs", &["ChildOf", "Children", "ObservedBy"]),
    ("bevy_light", &["Cascades"]),
    ("bevy_picking", &["PickingInteraction"]),
    (
        "bevy_render",
        &[
            "CameraRenderGraph",
            "MainEntity",
            "RenderEntity",
            "SyncToRenderWorld",
        ],
    ),
    ("bevy_text", &["ComputedTextBlock", "TextLayoutInfo"]),
    (
        "bevy_transform",
        &["GlobalTransform", "TransformTreeChanged"],
    ),
    (
        "bevy_ui",
        &[
            "CalculatedClip",
            "ComputedNode",
            "ComputedUiRenderTargetInfo",
            "ComputedUiTargetCamera",
            "ContentSize",
            "ImageNodeSize",
            "TextNodeFlags",
            "UiGlobalTransform",
        ],
    ),
];

/// Whether Bevy works out a field of a struct from the size of the window.
pub(crate) fn computes(owner: &TypeInfo, field: &str) -> bool {
    matches!(
        (owner.type_path(), field),
        (
            "bevy_camera::projection::PerspectiveProjection",
            "aspect_ratio"
        ) | ("bevy_camera::projection::OrthographicProjection", "area")
    )
}

fn crate_of(path: &str) -> &str {
    path.split_once("::").map_or(path, |(name, _)| name)
}

/// Whether the type with this full name is Bevy's own.
pub(crate) fn owns(path: &str) -> bool {
    CRATES.contains(&crate_of(path))
}

/// Whether fields that have their default are left out of the file. A game's types are written in
/// full, so that changing a `Default` does not change its levels. So are colours and geometry,
/// which nobody could read with a channel missing.
pub(crate) fn omits_defaults(path: &str) -> bool {
    owns(path) && !matches!(crate_of(path), "bevy_color" | "bevy_math")
}

pub(crate) fn is_derived(names: &TypePathTable) -> bool {
    DERIVED.iter().any(|(owner, types)| {
        names.crate_name() == Some(owner) && types.contains(&names.short_path())
    })
}
