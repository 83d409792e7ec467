//! What this crate knows about Bevy's types by name, so that it needs no rendering features.

use backstage_format::names::crate_of;
pub(crate) use backstage_format::names::is_engine_type as owns;
use bevy::reflect::{TypeInfo, TypePathTable};

/// The components that are computed from others, by crate and name.
pub(crate) const DERIVED: &[(&str, &[&str])] = &[
    (
        "backstage_scene",
        &[
            "BakedComponents",
            "BakedEntity",
            "BakedFrom",
            "PrefabInstance",
            "PrefabRoot",
            "RecordLink",
            "SceneFileInstance",
            "Tweaked",
            "TypedScene",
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
