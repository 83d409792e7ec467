//! What the Scene view draws over the world: the selection's boxes, and icons for what is invisible.

use backstage_core::{entities::world_from_local, selection::Selection};
use backstage_ui::{kinds, theme};
use backstage_undo::Documents;
use bevy::prelude::*;
use egui::{Align2, FontId, Painter, Pos2, Stroke};

use super::Sight;
use crate::bounds::local_bounds;

const ICON_RADIUS: f32 = 12.0;
/// More of either would hide the scene, and slow the frame down.
const MOST_MARKERS: usize = 256;

/// The icons that were drawn, and where.
pub(super) struct Markers(Vec<(Entity, Pos2)>);

impl Markers {
    pub fn at(&self, pointer: Pos2) -> Option<Entity> {
        let hit = self
            .0
            .iter()
            .rfind(|(_, at)| at.distance(pointer) <= ICON_RADIUS);
        hit.map(|(entity, _)| *entity)
    }
}

pub(super) fn paint(painter: &Painter, world: &mut World, sight: &Sight) -> Markers {
    for entity in Selection::entities(world).rev().take(MOST_MARKERS) {
        paint_box(painter, world, sight, entity);
    }
    if sight.is_2d() {
        return Markers(Vec::new());
    }
    type Invisible = Or<(
        With<Camera3d>,
        With<DirectionalLight>,
        With<PointLight>,
        With<SpotLight>,
    )>;
    let mut invisible = world.query_filtered::<Entity, Invisible>();
    let placed = invisible
        .iter(world)
        .filter(|it| Documents::is_in_sight(world, *it))
        .filter_map(|entity| {
            let place = world_from_local(world, entity).translation();
            // The camera that the view started from would sit right in the eye.
            let at = sight
                .project(place)
                .filter(|_| place.distance(sight.eye.translation) > 0.3)?;
            sight.rect().contains(at).then_some((entity, at))
        });
    let markers: Vec<_> = placed.take(MOST_MARKERS).collect();
    for (entity, at) in &markers {
        let color = if Selection::contains(world, *entity) {
            theme::colors().outline
        } else {
            theme::colors().text_strong
        };
        painter.circle_filled(
            *at,
            ICON_RADIUS,
            theme::colors().chrome.gamma_multiply(0.65),
        );
        let icon = kinds::kind(world, *entity).icon;
        painter.text(
            *at,
            Align2::CENTER_CENTER,
            icon,
            FontId::proportional(15.0),
            color,
        );
    }
    Markers(markers)
}

fn paint_box(painter: &Painter, world: &World, sight: &Sight, entity: Entity) {
    let Some(bounds) = local_bounds(world, entity) else {
        return;
    };
    let place = world_from_local(world, entity);
    let corners = bounds.corners().map(|it| place.transform_point(it));
    for (from, bit) in (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, bit))) {
        if from & bit == 0
            && let Some(ends) = sight.project_line(corners[from], corners[from | bit])
        {
            painter.line_segment(ends, Stroke::new(1.5, theme::colors().outline));
        }
    }
}
