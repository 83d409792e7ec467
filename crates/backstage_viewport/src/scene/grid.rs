//! The grid. Its spacing is a power of ten that suits the zoom, and the finer lines fade away.

use backstage_core::{
    guest::{despawn_editor_only, set_on_editor_only, spawn_editor_only},
    schedule::{EditorFrame, EditorSystems},
};
use backstage_ui::theme;
use bevy::{camera::visibility::RenderLayers, prelude::*};
use egui::{Color32, Stroke};

use super::{SceneView, Sight, camera::EDITOR_LAYER};

const LINE_OPACITY: f32 = 0.45;
/// Lighter than a dark background, and darker than a sky.
const LINE_COLOR: Color32 = Color32::from_gray(125);
const AXIS_OPACITY: f32 = 0.7;

/// The spacing of the finest lines that are at least `least` apart, and how strongly they show.
fn spacing_for(least: f32) -> (f32, f32) {
    let exponent = least.max(1e-6).log10();
    (10_f32.powf(exponent.ceil()), exponent.ceil() - exponent)
}

/// Every multiple of `spacing` in a range, and the opacity of its line. None is for the axis.
fn lines(from: f32, to: f32, spacing: f32, fine: f32) -> impl Iterator<Item = (f32, Option<f32>)> {
    let indices = (from / spacing).ceil() as i64..=(to / spacing).floor() as i64;
    indices.take(400).map(move |index| {
        let strength = if index % 10 == 0 { 1.0 } else { fine };
        (
            index as f32 * spacing,
            (index != 0).then_some(strength * LINE_OPACITY),
        )
    })
}

fn color(opacity: Option<f32>, axis: usize) -> Color32 {
    match opacity {
        Some(opacity) => LINE_COLOR.gamma_multiply(opacity),
        None => theme::colors().axes[axis].gamma_multiply(AXIS_OPACITY),
    }
}

pub(super) fn paint_flat(painter: &egui::Painter, sight: &Sight) {
    let rect = sight.rect();
    let (min, max) = (
        sight.ray(rect.left_bottom()).origin,
        sight.ray(rect.right_top()).origin,
    );
    let (spacing, fine) = spacing_for(10.0 * sight.units_per_px(Vec3::ZERO));
    let stroke = |opacity, axis| Stroke::new(1.0, color(opacity, axis));
    for (x, opacity) in lines(min.x, max.x, spacing, fine * 0.7) {
        if let Some(at) = sight.project(Vec3::X * x) {
            painter.vline(at.x, rect.y_range(), stroke(opacity, 1));
        }
    }
    for (y, opacity) in lines(min.y, max.y, spacing, fine * 0.7) {
        if let Some(at) = sight.project(Vec3::Y * y) {
            painter.hline(rect.x_range(), at.y, stroke(opacity, 0));
        }
    }
}

/// Through Bevy's gizmos and not egui, so that things stand in front of it.
fn ground_grid(sight: &Sight) -> GizmoAsset {
    let mut gizmos = GizmoAsset::new();
    let reach = 2.5 * sight.distance.max(sight.eye.translation.y.abs());
    let centre = (sight.eye.translation + sight.eye.forward() * sight.distance).xz();
    let (spacing, fine) = spacing_for(reach / 100.0);
    for (across, axis) in [(0, 2), (1, 0)] {
        for (at, opacity) in lines(
            centre[across] - reach,
            centre[across] + reach,
            spacing,
            fine.sqrt(),
        ) {
            let color = theme::to_bevy(color(opacity, axis));
            let offset = at - centre[across];
            let half_length = (reach * reach - offset * offset).max(0.0).sqrt();
            gizmos.linestrip_gradient((-3..=3).map(|step| {
                let along = half_length * step as f32 / 3.0;
                let place = centre
                    + if across == 0 {
                        Vec2::new(offset, along)
                    } else {
                        Vec2::new(along, offset)
                    };
                let fade = (1.0 - place.distance(centre) / reach).max(0.0);
                (
                    Vec3::new(place.x, 0.0, place.y),
                    color.with_alpha(color.alpha() * fade),
                )
            }));
        }
    }
    gizmos
}

/// Keeps an entity with the ground grid for as long as that is shown, and redraws it when the view
/// moves. A group of immediate gizmos would cost a closed editor six systems in every frame.
fn update_ground_grid(world: &mut World, mut shown: Local<Option<(Entity, Sight)>>) {
    let view = world.resource::<SceneView>();
    let wanted = view
        .sight()
        .filter(|_| view.is_drawn && view.shows_grid && !view.is_2d);
    if wanted == shown.map(|(_, sight)| sight) {
        return;
    }
    let entity = shown.take().map(|(entity, _)| entity);
    let (Some(sight), Some(mut assets)) = (wanted, world.get_resource_mut::<Assets<GizmoAsset>>())
    else {
        return entity
            .into_iter()
            .for_each(|it| despawn_editor_only(world, it));
    };
    let gizmo = Gizmo {
        handle: assets.add(ground_grid(&sight)),
        line_config: GizmoLineConfig {
            width: 1.0,
            ..default()
        },
        // Just in front of a floor at the same height.
        depth_bias: -0.001,
    };
    let entity =
        entity.unwrap_or_else(|| spawn_editor_only(world, RenderLayers::layer(EDITOR_LAYER)));
    set_on_editor_only(world, entity, Some(gizmo));
    *shown = Some((entity, sight));
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(EditorFrame, update_ground_grid.in_set(EditorSystems::Apply));
}
