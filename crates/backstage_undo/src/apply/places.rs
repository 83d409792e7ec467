//! The spaces that a `Transform` is in: that of the live parent, and that of the record's.

use std::any::TypeId;

use backstage_core::entities::{self, world_from_local};
use backstage_format::SceneText;
use backstage_scene::{ComponentType, Provenance, SceneFileInstance, read_component};
use bevy::prelude::*;

use super::{
    Applied,
    records::{Home, record_of, text},
    structure::{home_for_child_of, live_parent, parent_at_top},
};
use crate::{documents::Documents, edit::without_rounding, values};

/// More than a scene spawns, and it ends a loop of parents.
const MAX_ANCESTORS: usize = 1024;

/// A `Transform` that puts an entity under `new` where `local` put it under `old`. None if it needs
/// no change, or if there is no such place, as under a parent of zero scale.
pub(super) fn rebased(
    local: Transform,
    old: GlobalTransform,
    new: GlobalTransform,
) -> Option<Transform> {
    // A matrix does not tell which axis is mirrored, and one with a flat axis has no rotation.
    let flat = local.scale.cmpeq(Vec3::ZERO);
    let solid = local.with_scale(Vec3::select(flat, Vec3::ONE, local.scale.abs()));
    let mut moved = (old * solid).reparented_to(&new);
    moved.scale = Vec3::select(flat, Vec3::ZERO, moved.scale * local.scale.signum());
    // That of a sheared one is no unit quaternion, on which `Transform::forward` panics.
    if !moved.rotation.is_normalized() {
        moved.rotation = moved.rotation.normalize();
    }
    let moved = without_rounding(local, moved);
    (old != new && moved != local && moved.is_finite()).then_some(moved)
}

pub(super) fn live_frame(world: &World, entity: Entity) -> GlobalTransform {
    entities::parent(world, entity).map_or(default(), |it| world_from_local(world, it))
}

/// Where the node of a model is in that model. Its record knows nothing of the nodes above it.
fn node_in_model(world: &World, home: Home, text: &SceneText, id: &str) -> Option<Transform> {
    let model = Provenance::of(world, text, id)
        .filter(|it| it.node.is_some())?
        .parent?;
    let scene = world.get::<SceneFileInstance>(home.root)?;
    let (node, model) = (scene.entity_meant(world, text, id)?, scene.entity(&model)?);
    Some(world_from_local(world, node).reparented_to(&world_from_local(world, model)))
}

/// A record's own `Transform`, and the space that its authored parents give it.
pub(super) fn authored_place(
    world: &mut World,
    home: Home,
    id: &str,
) -> Option<(Transform, GlobalTransform)> {
    let kind = ComponentType::by_id(world, TypeId::of::<Transform>())?;
    Documents::lend_text(world, home.document, |world, text| {
        let line = std::iter::successors(Some(id.to_owned()), |it| {
            Provenance::of(world, text, it)?.parent
        });
        // As in the live world, a place is not passed on through an ancestor that has none.
        let scene = world.get::<SceneFileInstance>(home.root);
        let has_place = |it: &String| {
            let entity = scene.and_then(|scene| scene.entity(it));
            it == id || entity.is_none_or(|it| world.get::<Transform>(it).is_some())
        };
        let line: Vec<_> = line.take(MAX_ANCESTORS).take_while(has_place).collect();
        let mut transforms = line.iter().map(|it| {
            node_in_model(world, home, text, it).unwrap_or_else(|| {
                let authored = read_component(world, home.root, text, it, &kind)
                    .ok()
                    .flatten();
                authored
                    .and_then(|it| it.take::<Transform>().ok())
                    .unwrap_or_default()
            })
        });
        let own = transforms.next()?;
        Some((
            own,
            transforms.fold(GlobalTransform::IDENTITY, |below, above| above * below),
        ))
    })
}

/// A point of the world, in the space of an entity that is created without a parent.
pub(crate) fn at_top_level(world: &mut World, point: Vec3) -> Vec3 {
    let home = home_for_child_of(world, None);
    let frame = live_parent(world, home, None).map(|it| world_from_local(world, it));
    let local = frame.map(|it| it.affine().inverse().transform_point3(point));
    local.filter(|it| it.is_finite()).unwrap_or(point)
}

/// The space of an entity's live parent and that of its record's, if they are different ones.
pub(super) fn parted_frames(world: &World, entity: Entity) -> Option<[GlobalTransform; 2]> {
    let (home, id) = record_of(world, entity)?;
    let record = Provenance::of(world, text(world, home), &id).filter(|it| it.node.is_none())?;
    let parent = match &record.parent {
        Some(id) => Some(world.get::<SceneFileInstance>(home.root)?.entity(id)?),
        None => parent_at_top(world, home.root),
    };
    let frame = || parent.map_or(default(), |it| world_from_local(world, it));
    (parent != entities::parent(world, entity)).then(|| [live_frame(world, entity), frame()])
}

/// The `authored` place after an edit at `path` from `old` to `new`, for an entity with [`parted_frames`].
///
/// None if the numbers are meant for the live parent, as those of a sword are that the game hangs
/// on a hand. That shows in the `old` live value having kept the authored numbers.
pub(super) fn for_record(
    [live, recorded]: [GlobalTransform; 2],
    authored: Transform,
    [old, new]: [Transform; 2],
    path: &str,
) -> Option<Transform> {
    let [from, to] = [old, new].map(|it| rebased(it, live, recorded).unwrap_or(it));
    let distance = |it: Transform| {
        it.translation.distance(authored.translation)
            + it.rotation.angle_between(authored.rotation)
            + it.scale.distance(authored.scale)
    };
    let is_kept = values::equal(
        old.reflect_path(path).ok()?,
        authored.reflect_path(path).ok()?,
    );
    if is_kept && distance(old) < distance(from) {
        return None;
    }
    // Only what the edit has moved, so that what gameplay did to the rest is not saved.
    let to = without_rounding(from, to);
    let is_all = |it: &str| path.is_empty() || path == it;
    let pick = |name, from: Vec3, to: Vec3, own| {
        Vec3::select(from.cmpne(to) | BVec3::splat(is_all(name)), to, own)
    };
    Some(Transform {
        translation: pick(
            "translation",
            from.translation,
            to.translation,
            authored.translation,
        ),
        rotation: match from.rotation != to.rotation || is_all("rotation") {
            true => to.rotation,
            false => authored.rotation,
        },
        scale: pick("scale", from.scale, to.scale, authored.scale),
    })
}

impl Applied {
    /// Has the new record of an entity whose parent is in no file stand where the entity does.
    pub(super) fn record_place(&mut self, world: &mut World, entity: Entity) -> Option<()> {
        let [live, recorded] = parted_frames(world, entity)?;
        let place = rebased(*world.get(entity)?, live, recorded)?;
        self.write_place(world, entity, place)
    }

    /// Gives the record of an entity that has a `Transform` this one.
    pub(super) fn write_place(
        &mut self,
        world: &mut World,
        entity: Entity,
        place: Transform,
    ) -> Option<()> {
        let kind = ComponentType::by_id(world, TypeId::of::<Transform>())
            .filter(|it| it.contains(world, entity))?;
        self.record_whole(world, entity, &kind, &place);
        Some(())
    }
}
