//! Reflected descriptions of Rapier's joints, which have no reflection of their own.

use backstage_scene::ComponentAdapter;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

use super::{
    checks::point,
    joint_kind::{JointKind, NOT_EXPRESSIBLE},
};

/// Rapier's two joint components hold the same data. Each needs a description of its own, and a
/// wrapper around a shared one would show in files and in the inspector.
macro_rules! joint_description {
    ($(#[$docs:meta])* $name:ident, $joint:ident, $check:expr) => {
        $(#[$docs])*
        #[derive(Clone, Debug, PartialEq, Reflect)]
        #[reflect(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            /// The other body. The joint does nothing until that has a `RigidBody`.
            pub other_body: Entity,
            /// The motion that the joint allows.
            pub kind: JointKind,
            /// Where it holds this body, in the body's own space and unscaled.
            pub anchor: Vec3,
            /// Where it holds the other body, in that body's space and unscaled.
            pub other_anchor: Vec3,
            /// Whether the two bodies collide with each other.
            pub contacts_enabled: bool,
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    other_body: Entity::PLACEHOLDER,
                    kind: JointKind::default(),
                    anchor: Vec3::ZERO,
                    other_anchor: Vec3::ZERO,
                    contacts_enabled: true,
                }
            }
        }

        impl ComponentAdapter for $name {
            type Component = $joint;

            const COMPONENT_PATH: &'static str =
                concat!("bevy_rapier3d::dynamics::", stringify!($joint));

            fn describe(joint: &$joint) -> Result<Self, String> {
                let data = joint.data.as_ref();
                let description = Self {
                    other_body: joint.parent,
                    kind: JointKind::of(&joint.data)?,
                    anchor: data.local_anchor2(),
                    other_anchor: data.local_anchor1(),
                    contacts_enabled: data.contacts_enabled(),
                };
                is_same(*description.build()?.data.as_ref(), data)
                    .then_some(description)
                    .ok_or_else(|| NOT_EXPRESSIBLE.to_owned())
            }

            fn build(&self) -> Result<$joint, String> {
                $check(&self.kind)?;
                let mut data = self.kind.build()?;
                data.as_mut()
                    .set_local_anchor1(point(self.other_anchor)?)
                    .set_local_anchor2(point(self.anchor)?)
                    .set_contacts_enabled(self.contacts_enabled);
                Ok($joint::new(self.other_body, data))
            }
        }
    };
}

joint_description!(
    /// An [`ImpulseJoint`]. Files store it as `"ImpulseJoint"`.
    ImpulseJointDescription,
    ImpulseJoint,
    |_| Ok::<(), String>(())
);

joint_description!(
    /// A [`MultibodyJoint`]. Files store it as `"MultibodyJoint"`.
    MultibodyJointDescription,
    MultibodyJoint,
    |kind: &JointKind| match kind {
        JointKind::Rope { .. } | JointKind::Spring { .. } => {
            Err("a rope or a spring needs an `ImpulseJoint`".to_owned())
        }
        _ => Ok(()),
    }
);

/// Rapier panics on a multibody that is jointed to itself, and a description cannot know whose it is.
pub(super) fn undo_self_joints(
    mut joints: Query<(NameOrEntity, &mut MultibodyJoint), Changed<MultibodyJoint>>,
) {
    for (name, mut joint) in &mut joints {
        if joint.parent == name.entity {
            warn!("the `MultibodyJoint` of {name} leads to itself; give it another body");
            joint.parent = Entity::PLACEHOLDER;
        }
    }
}

/// Whether a description has lost nothing but the rounding of its axes.
fn is_same(mut rebuilt: GenericJoint, original: &GenericJoint) -> bool {
    let is_near = |a: Quat, b: Quat| a.abs_diff_eq(b, 1e-4) || a.abs_diff_eq(-b, 1e-4);
    let is_aligned = is_near(rebuilt.local_basis1(), original.local_basis1())
        && is_near(rebuilt.local_basis2(), original.local_basis2());
    rebuilt
        .set_local_basis1(original.local_basis1())
        .set_local_basis2(original.local_basis2());
    is_aligned && rebuilt == *original
}
