//! Align, Distribute and Snap to grid.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, Effect},
    entities::world_from_local,
    ids::RuntimeId,
    selection::{Selection, Targets},
};
use backstage_undo::{Diversion, Edit, Transaction, commit, step_label};
use backstage_viewport::{SceneView, world_bounds};
use bevy::prelude::*;

use crate::{
    motion::{Motion, Start},
    snapping::{Snapping, round_to},
    subject::movable,
};

/// From where to where an entity reaches along one axis of the world.
type Span = [f32; 2];

/// How far each span has to move for the point at `share` of its length to meet that of all.
fn align(spans: &[Span], share: f32) -> Vec<f32> {
    let point = |[low, high]: Span| low * (1.0 - share) + high * share;
    let whole = spans
        .iter()
        .copied()
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let goal = whole.map_or(0.0, point);
    spans.iter().map(|it| goal - point(*it)).collect()
}

/// How far each span has to move for all gaps to be equal. The first and the last stay.
fn distribute(spans: &[Span]) -> Vec<f32> {
    let mut order: Vec<_> = (0..spans.len()).collect();
    order.sort_by(|a, b| (spans[*a][0] + spans[*a][1]).total_cmp(&(spans[*b][0] + spans[*b][1])));
    let mut shifts = vec![0.0; spans.len()];
    if let [first, between @ .., last] = &order[..] {
        let length = |index: &usize| spans[*index][1] - spans[*index][0];
        let mut end = spans[*first][1];
        let gap = (spans[*last][0] - end - between.iter().map(length).sum::<f32>())
            / (between.len() + 1) as f32;
        for index in between {
            shifts[*index] = end + gap - spans[*index][0];
            end += gap + length(index);
        }
    }
    shifts
}

/// Moves entities through the world, as one step.
pub(crate) fn shift_all(
    world: &mut World,
    verb: &str,
    entities: &[Entity],
    shifts: Vec<Vec3>,
) -> Result<(), ActionError> {
    let label = step_label(world, verb, entities);
    let edits = entities.iter().zip(shifts).filter_map(|(entity, shift)| {
        let start = Start::of(world, *entity)?;
        let to = start.after(Motion::Move(shift), Isometry3d::IDENTITY)?;
        Some(Edit::transform(
            RuntimeId::of(world, *entity),
            start.local,
            to,
        ))
    });
    let transaction = Transaction::new(label, edits.flatten());
    Ok(commit(world, transaction)?)
}

fn along(
    axis: usize,
    verb: &'static str,
    least: usize,
    plan: impl Fn(&[Span]) -> Vec<f32>,
) -> impl Fn(&mut World, Targets) -> Result<(), ActionError> {
    move |world, targets| {
        Diversion::look_as_shown(world);
        let placed = movable(world, targets.find(world)?).into_iter();
        let span = |it| {
            world_bounds(world, &[it]).map(|bounds| (it, [bounds.min[axis], bounds.max[axis]]))
        };
        let (entities, spans): (Vec<_>, Vec<_>) = placed.filter_map(span).unzip();
        if entities.len() < least {
            return Err(ActionError::failed(format!(
                "{verb} needs at least {least} entities that have a `Transform`, are not locked, and are not below one another"
            )));
        }
        let shifts = plan(&spans).into_iter().map(|it| Vec3::AXES[axis] * it);
        shift_all(world, verb, &entities, shifts.collect())
    }
}

fn snap_to_grid(world: &mut World, targets: Targets) -> Result<(), ActionError> {
    Diversion::look_as_shown(world);
    let entities = movable(world, targets.find(world)?);
    let sight = world.get_resource::<SceneView>().and_then(SceneView::sight);
    let is_2d = sight.is_some_and(|it| it.is_2d());
    let cell = Snapping::of(world).cell(is_2d);
    let shift = |entity: &Entity| {
        let position = world_from_local(world, *entity).translation();
        let shift = position.map(|it| round_to(it, cell)) - position;
        if is_2d { shift.with_z(0.0) } else { shift }
    };
    let shifts = entities.iter().map(shift).collect();
    shift_all(world, "Snap", &entities, shifts)
}

fn has_selected<const LEAST: usize>(world: &World) -> Availability {
    let reason = if LEAST == 2 {
        "select two entities or more"
    } else {
        "select three entities or more"
    };
    Selection::entities(world)
        .nth(LEAST - 1)
        .map(drop)
        .ok_or(reason)
}

pub(crate) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("arrange.snap_to_grid", "Move onto the grid", snap_to_grid)
            .effect(Effect::Edits)
            .description("Moves each entity to the nearest point of the snapping grid")
            .shortcut("Ctrl+Backslash")
            .menu("Arrange", 104)
            .offered_if(Selection::is_not_empty),
    );
    let axes = [
        ("x", "X", ["left", "right"]),
        ("y", "Y", ["bottom", "top"]),
        ("z", "Z", ["back", "front"]),
    ];
    for (axis, (name, letter, [low, high])) in axes.into_iter().enumerate() {
        let order = 200 + 100 * axis as u32;
        for (index, (edge, side)) in [("min", low), ("centre", "centre"), ("max", high)]
            .into_iter()
            .enumerate()
        {
            let (share, what) = (index as f32 / 2.0, ["lowest", "middle", "highest"][index]);
            let handler = along(axis, "Align", 2, move |spans| align(spans, share));
            app.add_action(
                Action::new(format!("arrange.align_{name}_{edge}"), format!("Align {letter} {side}"), handler)
                    .effect(Effect::Edits)
                    .description(format!("Moves entities along {letter} until the {what} points of what they draw are level"))
                    .menu("Arrange", order + index as u32)
                    .offered_if(has_selected::<2>),
            );
        }
        app.add_action(
            Action::new(
                format!("arrange.distribute_{name}"),
                format!("Distribute along {letter}"),
                along(axis, "Distribute", 3, distribute),
            )
            .effect(Effect::Edits)
            .description(format!(
                "Makes the gaps between entities equal along {letter}. The outer two stay"
            ))
            .menu("Arrange", order + 3)
            .offered_if(has_selected::<3>),
        );
    }
}
