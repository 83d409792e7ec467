//! Running, jumping, and being fished out of the sea.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

/// How far below its centre the ground may be for the player to jump off it.
const LEG_REACH: f32 = 0.85;
/// A player below this height has gone under.
const DROWNING_HEIGHT: f32 = -3.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (run, jump, respawn).chain());
}

/// The body that the keyboard controls. It needs a `Collider`.
#[derive(Component, Reflect)]
#[reflect(Component, Default)]
#[require(RigidBody::Dynamic, Velocity, LockedAxes::ROTATION_LOCKED)]
pub struct Player {
    /// In metres a second.
    pub move_speed: f32,
    /// The upward speed at the start of a jump, in metres a second.
    pub jump_speed: f32,
    /// Where it returns after falling into the sea.
    pub respawn_point: Vec3,
}

impl Default for Player {
    fn default() -> Self {
        Self {
            move_speed: 6.0,
            jump_speed: 9.0,
            respawn_point: Vec3::Y * 2.0,
        }
    }
}

fn run(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    mut players: Query<(&Player, &mut Velocity, &mut Transform)>,
) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let direction = Vec3::new(
        axis(KeyCode::KeyA, KeyCode::KeyD),
        0.0,
        axis(KeyCode::KeyW, KeyCode::KeyS),
    )
    .normalize_or_zero();

    for (player, mut velocity, mut transform) in &mut players {
        let wanted = (direction * player.move_speed).with_y(velocity.linear.y);
        velocity
            .linear
            .smooth_nudge(&wanted, 12.0, time.delta_secs());
        if direction != Vec3::ZERO {
            let facing = Transform::IDENTITY.looking_to(direction, Vec3::Y).rotation;
            transform
                .rotation
                .smooth_nudge(&facing, 14.0, time.delta_secs());
        }
    }
}

fn jump(
    keys: Res<ButtonInput<KeyCode>>,
    physics: ReadRapierContext,
    mut players: Query<(Entity, &Player, &GlobalTransform, &mut Velocity)>,
) -> Result {
    if !keys.just_pressed(KeyCode::Space) {
        return Ok(());
    }
    let physics = physics.single()?;
    for (entity, player, transform, mut velocity) in &mut players {
        let ground = QueryFilter::default()
            .exclude_sensors()
            .exclude_rigid_body(entity);
        // A ray at each side too, so that standing on an edge counts.
        let grounded = [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
            .iter()
            .any(|side| {
                let origin = transform.translation() + side * 0.3;
                physics
                    .cast_ray(origin, Vec3::NEG_Y, LEG_REACH, true, ground)
                    .is_some()
            });
        if grounded {
            velocity.linear.y = player.jump_speed;
        }
    }
    Ok(())
}

fn respawn(mut players: Query<(&Player, &mut Transform, &mut Velocity)>) {
    for (player, mut transform, mut velocity) in &mut players {
        if transform.translation.y < DROWNING_HEIGHT {
            transform.translation = player.respawn_point;
            *velocity = Velocity::zero();
        }
    }
}
