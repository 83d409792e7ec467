//! The motion that a joint allows, with its limits and motors.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

use super::checks::{finite, point, size, unit_rotation};

pub(super) const NOT_EXPRESSIBLE: &str =
    "this joint has settings that only code can make, so it cannot be edited or saved";

/// The motion that a joint allows. An axis need not be of unit length, and zero stands for Y.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum JointKind {
    /// None: the bodies move as one.
    Fixed {
        /// How the joint is turned in this body.
        rotation: Quat,
        /// How it is turned in the other body.
        other_rotation: Quat,
    },
    /// A hinge.
    Revolute {
        /// The axis in this body.
        axis: Vec3,
        /// The axis in the other body.
        other_axis: Vec3,
        /// How far it turns, in radians.
        limits: Option<JointRange>,
        /// What turns it.
        motor: Option<JointDrive>,
    },
    /// A slider.
    Prismatic {
        /// The axis in this body.
        axis: Vec3,
        /// The axis in the other body.
        other_axis: Vec3,
        /// How far it slides.
        limits: Option<JointRange>,
        /// What pushes it.
        motor: Option<JointDrive>,
    },
    /// A ball in a socket.
    Spherical {
        /// Its turn around X.
        x: JointTurn,
        /// Its turn around Y.
        y: JointTurn,
        /// Its turn around Z.
        z: JointTurn,
    },
    /// Any, while the anchors stay near enough to each other.
    Rope {
        /// The length of the rope.
        max_distance: f32,
        /// A winch, which drives the distance.
        motor: Option<JointDrive>,
    },
    /// Any, against a force that draws the anchors to a distance.
    Spring {
        /// The distance at which there is no force.
        rest_length: f32,
        /// The pull for each unit of stretch.
        stiffness: f32,
        /// The resistance to motion.
        damping: f32,
        /// Whether it acts alike on light and heavy bodies.
        ignores_mass: bool,
    },
}

/// How a spherical joint turns around one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
pub struct JointTurn {
    /// How far it turns, in radians.
    pub limits: Option<JointRange>,
    /// What turns it.
    pub motor: Option<JointDrive>,
}

/// The limits of a joint along or around one axis.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
pub struct JointRange {
    /// The lower limit.
    pub min: f32,
    /// The upper limit.
    pub max: f32,
}

/// The motor of a joint along or around one axis.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JointDrive {
    /// The speed that it aims for.
    pub target_velocity: f32,
    /// How hard it aims for that speed.
    pub damping: f32,
    /// The position that it aims for.
    pub target_position: f32,
    /// How hard it aims for that position.
    pub stiffness: f32,
    /// The most force that it has, if there is a limit.
    pub max_force: Option<f32>,
    /// Whether it acts alike on light and heavy bodies.
    pub ignores_mass: bool,
}

impl Default for JointKind {
    fn default() -> Self {
        Self::Fixed {
            rotation: Quat::IDENTITY,
            other_rotation: Quat::IDENTITY,
        }
    }
}

impl Default for JointRange {
    fn default() -> Self {
        Self {
            min: -1.0,
            max: 1.0,
        }
    }
}

impl Default for JointDrive {
    fn default() -> Self {
        Self {
            target_velocity: 0.0,
            damping: 10.0,
            target_position: 0.0,
            stiffness: 0.0,
            max_force: None,
            ignores_mass: true,
        }
    }
}

const TURNS: [JointAxis; 3] = [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ];

impl JointKind {
    /// The nearest description. The caller checks that it leaves nothing out.
    pub(super) fn of(joint: &TypedJoint) -> Result<Self, String> {
        let data = joint.as_ref();
        let limits = |axis| {
            (data.limits(axis)).map(|it| JointRange {
                min: it.min,
                max: it.max,
            })
        };
        let motor = |axis| JointDrive::of(data, axis);
        // Not `local_axis1`, to which Rapier adds the anchor.
        let (axis, other_axis) = (axis_of(data.local_basis2()), axis_of(data.local_basis1()));
        Ok(match joint {
            TypedJoint::FixedJoint(_) => Self::Fixed {
                rotation: data.local_basis2(),
                other_rotation: data.local_basis1(),
            },
            TypedJoint::RevoluteJoint(_) => Self::Revolute {
                axis,
                other_axis,
                limits: limits(JointAxis::AngX),
                motor: motor(JointAxis::AngX),
            },
            TypedJoint::PrismaticJoint(_) => Self::Prismatic {
                axis,
                other_axis,
                limits: limits(JointAxis::LinX),
                motor: motor(JointAxis::LinX),
            },
            TypedJoint::SphericalJoint(_) => {
                let [x, y, z] = TURNS.map(|axis| JointTurn {
                    limits: limits(axis),
                    motor: motor(axis),
                });
                Self::Spherical { x, y, z }
            }
            TypedJoint::RopeJoint(rope) => Self::Rope {
                max_distance: rope.max_distance(),
                motor: motor(JointAxis::LinX),
            },
            TypedJoint::SpringJoint(_) => {
                let spring = motor(JointAxis::LinX).ok_or(NOT_EXPRESSIBLE)?;
                Self::Spring {
                    rest_length: spring.target_position,
                    stiffness: spring.stiffness,
                    damping: spring.damping,
                    ignores_mass: spring.ignores_mass,
                }
            }
            TypedJoint::GenericJoint(_) => return Err(NOT_EXPRESSIBLE.to_owned()),
        })
    }

    pub(super) fn build(&self) -> Result<TypedJoint, String> {
        let direction = |axis| point(axis).map(|it| it.normalize_or(Vec3::Y));
        Ok(match *self {
            Self::Fixed {
                rotation,
                other_rotation,
            } => FixedJointBuilder::new()
                .local_basis1(unit_rotation(other_rotation)?)
                .local_basis2(unit_rotation(rotation)?)
                .into(),
            Self::Revolute {
                axis,
                other_axis,
                limits,
                motor,
            } => {
                let mut joint = RevoluteJoint::new(direction(axis)?);
                joint.data.set_local_axis1(direction(other_axis)?);
                restrain(&mut joint.data, JointAxis::AngX, limits, motor)?;
                joint.into()
            }
            Self::Prismatic {
                axis,
                other_axis,
                limits,
                motor,
            } => {
                let mut joint = PrismaticJoint::new(direction(axis)?);
                joint.data.set_local_axis1(direction(other_axis)?);
                restrain(&mut joint.data, JointAxis::LinX, limits, motor)?;
                joint.into()
            }
            Self::Spherical { x, y, z } => {
                let mut joint = SphericalJoint::new();
                for (axis, turn) in TURNS.into_iter().zip([x, y, z]) {
                    restrain(&mut joint.data, axis, turn.limits, turn.motor)?;
                }
                joint.into()
            }
            Self::Rope {
                max_distance,
                motor,
            } => {
                let mut joint = RopeJoint::new(size(max_distance)?);
                restrain(&mut joint.data, JointAxis::LinX, None, motor)?;
                joint.into()
            }
            Self::Spring {
                rest_length,
                stiffness,
                damping,
                ignores_mass,
            } => SpringJointBuilder::new(size(rest_length)?, size(stiffness)?, size(damping)?)
                .spring_model(model(ignores_mass))
                .into(),
        })
    }
}

impl JointDrive {
    fn of(joint: &GenericJoint, axis: JointAxis) -> Option<Self> {
        joint.motor(axis).map(|motor| Self {
            target_velocity: motor.target_vel,
            damping: motor.damping,
            target_position: motor.target_pos,
            stiffness: motor.stiffness,
            max_force: Some(motor.max_force).filter(|it| *it != f32::MAX),
            ignores_mass: motor.model == MotorModel::AccelerationBased,
        })
    }
}

/// Rounded, so that the axis that was written comes back from the rotation that Rapier keeps.
fn axis_of(basis: Quat) -> Vec3 {
    (basis * Vec3::X * 1e5).round() / 1e5 + Vec3::ZERO
}

fn model(ignores_mass: bool) -> MotorModel {
    if ignores_mass {
        MotorModel::AccelerationBased
    } else {
        MotorModel::ForceBased
    }
}

fn restrain(
    joint: &mut GenericJoint,
    axis: JointAxis,
    limits: Option<JointRange>,
    motor: Option<JointDrive>,
) -> Result<(), String> {
    if let Some(JointRange { min, max }) = limits {
        if finite(min)? > finite(max)? {
            return Err(format!(
                "the lower limit, {min}, is above the upper one, {max}"
            ));
        }
        joint.set_limits(axis, [min, max]);
    }
    if let Some(motor) = motor {
        let (position, velocity) = (
            finite(motor.target_position)?,
            finite(motor.target_velocity)?,
        );
        joint
            .set_motor(
                axis,
                position,
                velocity,
                size(motor.stiffness)?,
                size(motor.damping)?,
            )
            .set_motor_max_force(axis, motor.max_force.map_or(Ok(f32::MAX), size)?)
            .set_motor_model(axis, model(motor.ignores_mass));
    }
    Ok(())
}
