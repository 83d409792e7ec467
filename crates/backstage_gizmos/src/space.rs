//! Between the Scene view and the space that transform-gizmo works in.
//!
//! That space has the pivot at its origin and the camera at a fixed distance, which keeps the
//! gizmo's maths in the range that it was made for, at any zoom and anywhere in the world.

use backstage_ui::theme;
use backstage_viewport::Sight;
use bevy::{
    math::{DMat4, DVec3},
    prelude::*,
};
use transform_gizmo::{
    self as gizmo, EnumSet, GizmoConfig, GizmoMode, GizmoOrientation, GizmoVisuals, enum_set,
};

use crate::{snapping::Snapping, tools::Tool};

pub(crate) const SIZE_PX: f32 = 80.0;

/// Half the height of the view at the pivot, in the gizmo's units.
const HALF_HEIGHT: f32 = 4.0;

/// The gizmo takes Bevy's orthographic matrix for left-handed, so it gets a perspective this narrow.
const ALMOST_ORTHOGRAPHIC: f64 = 1e-4;

/// World units in one of the gizmo's, for a pivot in front of the camera.
pub(crate) fn unit_at(sight: &Sight, pivot: Vec3) -> Option<f32> {
    let height = sight.units_per_px(pivot) * sight.rect().height();
    sight.project(pivot).map(|_| height / 2.0 / HALF_HEIGHT)
}

pub(crate) fn proxy_at(pivot: Isometry3d) -> gizmo::math::Transform {
    gizmo::math::Transform::from_scale_rotation_translation(
        DVec3::ONE,
        pivot.rotation.as_dquat(),
        DVec3::ZERO,
    )
}

fn modes(tool: Tool, is_2d: bool) -> EnumSet<GizmoMode> {
    use GizmoMode::*;
    match (tool, is_2d) {
        (Tool::Move, false) => GizmoMode::all_translate(),
        (Tool::Move, true) => enum_set!(TranslateX | TranslateY | TranslateView),
        (Tool::Rotate, false) => GizmoMode::all_rotate(),
        (Tool::Rotate, true) => enum_set!(RotateZ),
        (Tool::Scale, false) => enum_set!(ScaleX | ScaleY | ScaleZ | ScaleUniform),
        (Tool::Scale, true) => enum_set!(ScaleX | ScaleY | ScaleUniform),
    }
}

pub(crate) fn config(
    sight: &Sight,
    pivot: Vec3,
    unit: f32,
    tool: Tool,
    snapping: Snapping,
) -> GizmoConfig {
    let (rect, turn) = (sight.rect(), sight.eye().rotation.as_dquat());
    let mut seen = turn.inverse() * ((sight.eye().translation - pivot) / unit).as_dvec3();
    let mut field_of_view = f64::from(sight.field_of_view());
    if sight.is_orthographic() {
        field_of_view = ALMOST_ORTHOGRAPHIC;
        seen.z = f64::from(HALF_HEIGHT) / (field_of_view / 2.0).tan();
    }
    let view = DMat4::from_rotation_translation(turn, turn * seen).inverse();
    let near = seen.z.abs().max(1.0) / 100.0;
    let projection =
        DMat4::perspective_infinite_reverse_rh(field_of_view, rect.aspect_ratio().into(), near);
    let [x_color, y_color, z_color] = theme::scene_colors().axes;
    GizmoConfig {
        view_matrix: view.into(),
        projection_matrix: projection.into(),
        viewport: rect,
        modes: modes(tool, sight.is_2d()),
        orientation: GizmoOrientation::Local,
        // The gizmo would snap a move to steps from where it began, and not to the grid.
        snapping: snapping.snap_to_steps && tool != Tool::Move,
        snap_angle: snapping.angle.to_radians(),
        snap_scale: snapping.scale,
        visuals: GizmoVisuals {
            x_color,
            y_color,
            z_color,
            inactive_alpha: 1.0,
            highlight_color: Some(egui::Color32::from_rgb(0xFF, 0xE2, 0x7A)),
            stroke_width: 3.0,
            gizmo_size: SIZE_PX,
            ..default()
        },
        ..default()
    }
}
