//! Moving and repeating the selection with keys: nudges, tiles and rows.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, Effect},
    entities::world_from_local,
    selection::{Selection, Targets},
};
use backstage_ui::focused_panel;
use backstage_undo::{Edit, duplicate_entities, previous_sibling};
use backstage_viewport::{SceneView, world_bounds};
use bevy::prelude::*;

use crate::{
    arrange::shift_all,
    motion::{Motion, Start},
    snapping::Snapping,
    subject::movable,
};

/// The axis of the world that an arrow on the screen comes nearest to, within the grid's plane.
fn direction(world: &World, arrow: Vec2) -> Vec3 {
    let Some(sight) = world.get_resource::<SceneView>().and_then(SceneView::sight) else {
        return arrow.extend(0.0);
    };
    let nearest = |wanted: Vec3| {
        let axis = wanted.abs().max_position();
        Vec3::AXES[axis] * wanted[axis].signum()
    };
    let (eye, normal) = (sight.eye(), *sight.grid_normal());
    let right = nearest(eye.right().reject_from(normal));
    let across = normal.cross(right);
    let ahead = (*eye.up() + *eye.forward()).dot(across);
    right * arrow.x + across * ahead.signum() * arrow.y
}

fn nudge(world: &mut World, targets: Targets, arrow: Vec2) -> Result<(), ActionError> {
    backstage_undo::Diversion::look_as_shown(world);
    let entities = movable(world, targets.find(world)?);
    let sight = world.get_resource::<SceneView>().and_then(SceneView::sight);
    let (snapping, is_2d) = (Snapping::of(world), sight.is_some_and(|it| it.is_2d()));
    let step = match snapping.snap_to_steps {
        false if is_2d => 1.0,
        false => 0.1,
        true => snapping.cell(is_2d),
    };
    let shifts = vec![direction(world, arrow) * step; entities.len()];
    shift_all(world, "Nudge", &entities, shifts)
}

/// Duplicates entities and moves the copies through the world, as one step.
fn repeat(world: &mut World, entities: &[Entity], shift: Vec3) -> Result<(), ActionError> {
    let place = |world: &World, original, copy| {
        let start = Start::of(world, original)?;
        let to = start.after(Motion::Move(shift), Isometry3d::IDENTITY)?;
        Some(Edit::transform(copy, start.local, to))
    };
    duplicate_entities(world, entities, |world, original, copy| {
        place(world, original, copy).unwrap_or_default()
    })
    .map(drop)
}

fn movable_targets(world: &World, targets: Targets) -> Result<Vec<Entity>, ActionError> {
    Some(movable(world, targets.find(world)?))
        .filter(|it| !it.is_empty())
        .ok_or_else(|| ActionError::failed("none of these has a `Transform` and is not locked"))
}

/// How far entities have to go in a direction to touch where they were. Those that draw nothing go by a cell.
fn breadth(world: &World, entities: &[Entity], direction: Vec3) -> Vec3 {
    let size = world_bounds(world, entities).map_or(0.0, |it| it.size().dot(direction.abs()));
    let sight = world.get_resource::<SceneView>().and_then(SceneView::sight);
    let cell = Snapping::of(world).cell(sight.is_some_and(|it| it.is_2d()));
    // The box has the rounding errors of its corners, which a long row would add up.
    let size = (size * 1e3).round() / 1e3;
    direction * if size > 0.0 { size } else { cell }
}

fn tile(world: &mut World, targets: Targets, arrow: Vec2) -> Result<(), ActionError> {
    let entities = movable_targets(world, targets)?;
    let shift = breadth(world, &entities, direction(world, arrow));
    repeat(world, &entities, shift)
}

fn continue_row(world: &mut World, targets: Targets) -> Result<(), ActionError> {
    let entities = movable_targets(world, targets)?;
    let position = |it| world_from_local(world, it).translation();
    // A duplicate comes right after its original.
    let stride = |it: &Entity| {
        let before = previous_sibling(world, *it).filter(|it| !entities.contains(it))?;
        world
            .get::<Transform>(before)
            .map(|_| position(*it) - position(before))
    };
    let shift = (entities.last().and_then(stride))
        .filter(|it| it.is_finite() && *it != Vec3::ZERO)
        .unwrap_or_else(|| breadth(world, &entities, direction(world, Vec2::X)));
    repeat(world, &entities, shift)
}

/// The hierarchy and the asset browser have their own use for the arrows.
fn has_arrows(world: &World) -> Availability {
    Selection::is_not_empty(world)?;
    let shows_world = (world.get_resource::<SceneView>()).is_some_and(|it| !it.is_ui());
    (shows_world && focused_panel(world) == Some("scene"))
        .then_some(())
        .ok_or("click in the Scene view first")
}

pub(crate) fn plugin(app: &mut App) {
    for (name, key, arrow) in [
        ("left", "Left", Vec2::NEG_X),
        ("right", "Right", Vec2::X),
        ("up", "Up", Vec2::Y),
        ("down", "Down", Vec2::NEG_Y),
    ] {
        let nudge = move |world: &mut World, targets| nudge(world, targets, arrow);
        let tile = move |world: &mut World, targets| tile(world, targets, arrow);
        app.add_action(
            Action::new(
                format!("arrange.nudge_{name}"),
                format!("Nudge {name}"),
                nudge,
            )
            .effect(Effect::Edits)
            .description(format!(
                "Moves entities a small step {name} along the grid, or a cell while snapping"
            ))
            .shortcut(key)
            .repeating()
            .offered_if(has_arrows),
        )
        .add_action(
            Action::new(format!("arrange.tile_{name}"), format!("Tile {name}"), tile)
                .effect(Effect::Edits)
                .description(format!(
                    "Duplicates entities, and moves the copies {name} until they only touch them"
                ))
                .shortcut(format!("Shift+{key}"))
                .offered_if(has_arrows),
        );
    }
    app.add_action(
        Action::new("arrange.continue_row", "Continue the row", continue_row)
            .effect(Effect::Edits)
            .description("Duplicates entities, and moves the copies as far as they are from their previous siblings")
            .shortcut("Shift+D")
            .menu("Arrange", 105)
            .offered_if(Selection::is_not_empty),
    );
}
