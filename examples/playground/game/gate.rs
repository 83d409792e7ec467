//! A gate that opens for the player.

use backstage_runtime::prelude::*;
use bevy::prelude::*;

use super::player::Player;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, swing_gates);
}

/// Plays its entity's clip forwards while the player is near, and backwards otherwise.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Gate {
    /// How near that is.
    pub reach: f32,
}

fn swing_gates(
    mut gates: Query<(&mut Animator, &Gate, &GlobalTransform)>,
    player: Single<&GlobalTransform, With<Player>>,
) {
    for (mut animator, gate, place) in &mut gates {
        let is_near = place.translation().distance(player.translation()) < gate.reach;
        animator.speed = if is_near { 1.0 } else { -1.0 };
    }
}
