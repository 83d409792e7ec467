//! Which entities the handles move, and where they stand.

use backstage_core::{
    entities::{ancestors, topmost, world_from_local},
    marks::Mark,
    selection::Selection,
};
use backstage_viewport::world_bounds;
use bevy::prelude::*;

use crate::tools::{Tool, ToolSettings};

fn is_movable(world: &World, entity: Entity) -> bool {
    world.get::<Transform>(entity).is_some() && !Mark::Locked.covers(world, entity)
}

/// Those of `entities` that are moved themselves. A child of one of them moves with it.
pub(crate) fn movable(world: &World, entities: impl IntoIterator<Item = Entity>) -> Vec<Entity> {
    let entities = entities.into_iter().filter(|it| is_movable(world, *it));
    topmost(world, &entities.collect::<Vec<_>>())
}

/// The last selected entity that moves, or the one that it moves with. This looks at no more of a
/// vast selection than it must.
fn leader(world: &World) -> Option<Entity> {
    let last = Selection::entities(world).rfind(|it| is_movable(world, *it))?;
    let above = ancestors(world, last)
        .filter(|it| Selection::contains(world, *it) && is_movable(world, *it));
    Some(above.last().unwrap_or(last))
}

/// Where the handles stand, and which way their axes point.
pub(crate) fn pivot(world: &World, settings: ToolSettings) -> Option<Isometry3d> {
    let leader = world_from_local(world, leader(world)?).affine();
    let position = match settings.is_centred {
        true => world_bounds(world, &movable(world, Selection::entities(world)))
            .map(|it| it.min.midpoint(it.max))?,
        false => leader.translation.into(),
    };
    let is_turned = (settings.is_local || settings.tool == Tool::Scale)
        && leader.matrix3.determinant().is_normal();
    let rotation = match is_turned {
        true => leader.to_scale_rotation_translation().1.normalize(),
        false => Quat::IDENTITY,
    };
    (position.is_finite() && rotation.is_finite()).then(|| Isometry3d::new(position, rotation))
}

/// Which way is up for the selection.
pub(crate) fn up(world: &World) -> Vec3 {
    let own = leader(world).map(|it| world_from_local(world, it).affine().matrix3.y_axis);
    own.map_or(Vec3::Y, |it| Vec3::from(it).normalize_or(Vec3::Y))
}
