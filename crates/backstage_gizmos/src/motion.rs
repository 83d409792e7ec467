//! What a drag does to an entity's `Transform`, under any parent.

use backstage_core::entities::{parent, world_from_local};
use bevy::{math::Affine3A, prelude::*};

/// A drag so far, in the world's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Motion {
    Move(Vec3),
    /// Around the pivot.
    Rotate(Quat),
    /// Along the pivot's axes.
    Scale(Vec3),
    /// A turn around the pivot, and then a move.
    Land(Quat, Vec3),
}

/// An entity as it was when the drag began.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start {
    pub local: Transform,
    world_from_parent: Affine3A,
    parent_from_world: Mat3A,
}

impl Start {
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let above = parent(world, entity).map(|it| world_from_local(world, it));
        Some(Self::new(
            *world.get(entity)?,
            above.unwrap_or_default().affine(),
        ))
    }

    fn new(local: Transform, world_from_parent: Affine3A) -> Self {
        Self {
            local,
            world_from_parent,
            parent_from_world: world_from_parent.matrix3.inverse(),
        }
    }

    /// The entity's new `Transform`. None under a parent of zero scale, where nothing can move.
    pub fn after(&self, motion: Motion, pivot: Isometry3d) -> Option<Transform> {
        let position = self
            .world_from_parent
            .transform_point3(self.local.translation);
        let arm = position - Vec3::from(pivot.translation);
        let mut local = self.local;
        let shift = match motion {
            Motion::Move(shift) => shift,
            Motion::Land(turn, shift) if turn == Quat::IDENTITY => shift,
            Motion::Rotate(turn) => return self.after(Motion::Land(turn, Vec3::ZERO), pivot),
            Motion::Land(turn, shift) => {
                local.rotation = (self.in_parent(turn) * local.rotation).normalize();
                turn * arm - arm + shift
            }
            Motion::Scale(factor) => {
                local.scale *= self.stretch(factor, pivot.rotation);
                pivot.rotation * (factor * (pivot.rotation.inverse() * arm)) - arm
            }
        };
        local.translation += self.parent_from_world * shift;
        local.is_finite().then_some(local)
    }

    /// How much a scaling along the pivot's axes stretches each of the entity's own. A `Transform`
    /// cannot shear, so one that stands at a slant keeps its angles.
    fn stretch(&self, factor: Vec3, pivot: Quat) -> Vec3 {
        Vec3::from_array(Vec3::AXES.map(|own| {
            let axis = self
                .world_from_parent
                .transform_vector3(self.local.rotation * own);
            let axis = (pivot.inverse() * axis).normalize_or(own);
            let nearest = axis.abs().max_position();
            if axis[nearest].abs() > 1.0 - 1e-5 {
                return factor[nearest];
            }
            (factor * axis).length().copysign((factor * axis).dot(axis))
        }))
    }

    /// A turn in the world as the parent sees it. In a mirror it goes the other way round.
    fn in_parent(&self, turn: Quat) -> Quat {
        let (axis, angle) = turn.to_axis_angle();
        let basis = self.world_from_parent.matrix3;
        let along = |column: Vec3A| column.normalize_or_zero().dot(axis.into());
        let axis = Vec3::new(
            along(basis.x_axis),
            along(basis.y_axis),
            along(basis.z_axis),
        );
        Quat::from_axis_angle(
            axis.normalize_or(Vec3::Y),
            angle * basis.determinant().signum(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_world_sees_the_dragged_motion_under_turned_scaled_and_mirrored_parents() {
        let turned = Transform::from_xyz(5.0, 0.0, 5.0).with_rotation(Quat::from_rotation_y(1.2));
        let local = Transform::from_xyz(1.0, 2.0, 0.0).with_rotation(Quat::from_rotation_x(0.4));
        for scale in [Vec3::splat(2.0), Vec3::new(-2.0, 2.0, 2.0)] {
            let world_from_parent = turned.with_scale(scale).compute_affine();
            let start = Start::new(local, world_from_parent);
            let in_world = |it: Transform| world_from_parent * it.compute_affine();
            let centre = Vec3::new(4.0, 1.0, 3.0);
            let around =
                |it| Affine3A::from_translation(centre) * it * Affine3A::from_translation(-centre);
            let turn = Quat::from_rotation_z(0.7);
            for (motion, expected) in [
                (Motion::Move(Vec3::X), Affine3A::from_translation(Vec3::X)),
                (Motion::Rotate(turn), around(Affine3A::from_quat(turn))),
                (
                    Motion::Scale(Vec3::splat(3.0)),
                    around(Affine3A::from_scale(Vec3::splat(3.0))),
                ),
            ] {
                let after = start
                    .after(motion, Isometry3d::from_translation(centre))
                    .unwrap();
                assert!(
                    in_world(after).abs_diff_eq(expected * in_world(local), 1e-4),
                    "{motion:?} under {scale}"
                );
            }
        }
    }

    #[test]
    fn nothing_moves_under_a_parent_of_zero_scale() {
        let world_from_parent = Affine3A::from_scale(Vec3::ZERO);
        let start = Start::new(Transform::IDENTITY, world_from_parent);
        assert_eq!(
            start.after(Motion::Move(Vec3::X), Isometry3d::IDENTITY),
            None
        );
    }
}
