//! What a drag does to an entity's `Transform`, under any parent.

use bevy::{math::Affine3A, prelude::*};

/// A drag so far, in the world's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Motion {
    Move(Vec3),
    /// Around the pivot.
    Rotate(Quat),
    /// Along the pivot's axes.
    Scale(Vec3),
}

/// An entity as it was when the drag began.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start {
    pub local: Transform,
    pub world_from_parent: Affine3A,
}

impl Start {
    /// The entity's new `Transform`. None under a parent of zero scale, where nothing can move.
    pub fn after(&self, motion: Motion, pivot: Isometry3d) -> Option<Transform> {
        let parent_from_world = self.world_from_parent.inverse();
        let position = self
            .world_from_parent
            .transform_point3(self.local.translation);
        let arm = position - Vec3::from(pivot.translation);
        let mut local = self.local;
        let shift = match motion {
            Motion::Move(shift) => shift,
            Motion::Rotate(turn) => {
                local.rotation = (self.in_parent(turn) * local.rotation).normalize();
                turn * arm - arm
            }
            Motion::Scale(factor) => {
                local.scale *= factor;
                pivot.rotation * (factor * (pivot.rotation.inverse() * arm)) - arm
            }
        };
        local.translation += parent_from_world.transform_vector3(shift);
        local.is_finite().then_some(local)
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
            let start = Start {
                local,
                world_from_parent,
            };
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
        let start = Start {
            local: Transform::IDENTITY,
            world_from_parent,
        };
        assert_eq!(
            start.after(Motion::Move(Vec3::X), Isometry3d::IDENTITY),
            None
        );
    }
}
