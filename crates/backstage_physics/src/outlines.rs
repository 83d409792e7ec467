//! Draws colliders in the Scene view, and finds the one under the pointer.

use std::sync::Arc;

use backstage_core::{
    entities::{ancestors, topmost, tree},
    marks::Mark,
    selection::Selection,
};
use backstage_ui::{theme, widgets};
use backstage_undo::{Documents, Origin};
use backstage_viewport::{SceneView, Sight};
use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};
use bevy_rapier3d::parry::{query::Ray, shape::SharedShape};
use egui::{Painter, Pos2, Rect, Stroke};

use crate::{
    edges::{self, Edge},
    solid::Solid,
};

/// The lines that one frame draws in full. Colliders beyond that are drawn as their boxes.
const MOST_EDGES: usize = 40_000;
/// How near to a line counts as on it.
const TOLERANCE_PX: f32 = 4.0;

/// The lines of the colliders that were last drawn, which are slow to find for a mesh.
#[derive(Resource, Default)]
pub(crate) struct Outlines(EntityHashMap<(SharedShape, Vec<Edge>)>);

pub(crate) fn shows_only_colliders(world: &World) -> bool {
    !world.resource::<SceneView>().shows_world()
}

pub(crate) fn show(
    ui: &mut egui::Ui,
    world: &mut World,
    sight: &Sight,
    _: &egui::Response,
) -> bool {
    let selection: Vec<_> = Selection::entities(world).collect();
    let selected: EntityHashSet = (topmost(world, &selection).into_iter())
        .flat_map(|it| tree(world, it))
        .collect();
    let mut solids = if shows_only_colliders(world) {
        Solid::all(world)
    } else {
        selected
            .iter()
            .filter_map(|it| Solid::of(world, *it))
            .collect()
    };
    solids.retain(|it| is_shown(world, it) && may_be_seen(sight, it));
    // The selection and what is near get the budget first.
    let distance = |it: &Solid| {
        it.pose
            .translation
            .distance_squared(sight.eye().translation)
    };
    solids.sort_by_cached_key(|it| {
        (
            !selected.contains(&it.entity),
            distance(it).to_bits(),
            it.entity,
        )
    });

    let mut known = std::mem::take(&mut world.resource_mut::<Outlines>().0);
    let mut outlines = EntityHashMap::default();
    let (mut budget, mut drawings) = (MOST_EDGES, Vec::new());
    for solid in &solids {
        let edges = (known.remove(&solid.entity))
            .filter(|(shape, _)| Arc::ptr_eq(&shape.0, &solid.shape.0))
            .map_or_else(|| edges::of(&*solid.shape), |(_, edges)| edges);
        let lines = match budget.checked_sub(edges.len()) {
            Some(left) => {
                budget = left;
                project(sight, solid, &edges)
            }
            None => project(sight, solid, &edges::bounds(&*solid.shape)),
        };
        drawings.push((solid, lines));
        outlines.insert(solid.entity, (solid.shape.clone(), edges));
    }
    for (solid, lines) in drawings.iter().rev() {
        let color = if solid.is_hard(world) {
            theme::scene_colors().collider
        } else {
            theme::scene_colors().sensor
        };
        if selected.contains(&solid.entity) {
            // A dark rim, so that green shows on grass.
            paint(
                ui.painter(),
                lines,
                Stroke::new(3.0, theme::scene_colors().chrome.gamma_multiply(0.45)),
            );
            paint(ui.painter(), lines, Stroke::new(1.5, color));
        } else {
            paint(
                ui.painter(),
                lines,
                Stroke::new(1.0, color.gamma_multiply(0.6)),
            );
        }
        if drawings.len() <= MOST_NAMED {
            name(ui, world, solid.entity, lines);
        }
    }
    world.resource_mut::<Outlines>().0 = outlines;
    false
}

/// More outlines than this are of no use to a screen reader.
const MOST_NAMED: usize = 32;

fn name(ui: &egui::Ui, world: &World, entity: Entity, lines: &[[Pos2; 2]]) {
    if lines.is_empty() {
        return;
    }
    let rect = Rect::from_points(lines.as_flattened());
    let response = ui.interact(
        rect,
        ui.id().with(("outline", entity)),
        egui::Sense::hover(),
    );
    let name = backstage_core::entities::describe(world, entity);
    widgets::label_for_tools(&response, &format!("Collider of {name}"));
}

fn is_shown(world: &World, solid: &Solid) -> bool {
    Documents::is_in_sight(world, solid.entity) && !Mark::Hidden.covers(world, solid.entity)
}

fn may_be_seen(sight: &Sight, solid: &Solid) -> bool {
    let ball = solid.shape.compute_bounding_sphere(&solid.pose);
    let depth = (ball.center - sight.eye().translation).dot(*sight.eye().forward());
    if !sight.is_orthographic() && depth <= 2.0 * ball.radius {
        return depth > -ball.radius;
    }
    // Twice the radius, since perspective stretches what is at the edge.
    let reach_px = 2.0 * ball.radius / sight.units_per_px(ball.center);
    sight
        .project(ball.center)
        .is_none_or(|it| sight.rect().distance_to_pos(it) <= reach_px)
}

fn project(sight: &Sight, solid: &Solid, edges: &[Edge]) -> Vec<[Pos2; 2]> {
    (edges.iter())
        .filter_map(|[from, to]| sight.project_line(solid.pose * *from, solid.pose * *to))
        .filter(|[from, to]| Rect::from_two_pos(*from, *to).intersects(sight.rect()))
        .collect()
}

fn paint(painter: &Painter, lines: &[[Pos2; 2]], stroke: Stroke) {
    painter.extend(
        lines
            .iter()
            .map(|it| egui::Shape::line_segment(*it, stroke)),
    );
}

/// In the colliders-only view: the nearest collider under the pointer, or else one whose outline is.
/// The lines are how a segment is picked, and a collider that the camera is inside.
pub(crate) fn pick(world: &mut World, sight: &Sight, pointer: Pos2) -> Option<Entity> {
    shows_only_colliders(world).then_some(())?;
    let mut solids = Solid::all(world);
    solids.retain(|it| is_shown(world, it) && !Mark::Locked.covers(world, it.entity));
    let ray = sight.ray(pointer);
    let ray = Ray::new(ray.origin, *ray.direction);
    let hits = solids.iter().filter_map(|it| {
        let distance = it.shape.cast_ray(&it.pose, &ray, f32::MAX, true)?;
        (distance > 0.0).then_some((it, distance))
    });
    let outlines = &world.resource::<Outlines>().0;
    let is_on_outline = |solid: &&Solid| {
        let lines = outlines
            .get(&solid.entity)
            .map(|(_, edges)| project(sight, solid, edges));
        lines
            .into_iter()
            .flatten()
            .any(|it| distance_to_line(pointer, it) <= TOLERANCE_PX)
    };
    let nearest = hits
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(solid, _)| solid);
    let entity = nearest
        .or_else(|| solids.iter().find(is_on_outline))?
        .entity;
    // As with meshes, a part of a model stands for the model, which can be saved.
    let is_part = Origin::of(world, entity) == Origin::Model;
    let model =
        ancestors(world, entity).find(|it| is_part && world.get::<SceneRoot>(*it).is_some());
    Some(model.unwrap_or(entity))
}

fn distance_to_line(point: Pos2, [from, to]: [Pos2; 2]) -> f32 {
    let along = (point - from).dot(to - from) / from.distance_sq(to).max(f32::EPSILON);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}
