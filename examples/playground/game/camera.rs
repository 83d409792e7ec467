//! A camera that trails the player.

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, follow_target);
}

/// Keeps an entity at a fixed offset from another, without turning it.
#[derive(Component, Reflect)]
#[reflect(Component)]
pub struct Follow {
    /// What to follow.
    #[entities]
    pub target: Entity,
    /// Where to be, relative to the target.
    pub offset: Vec3,
    /// How quickly it catches up. Higher is tighter.
    pub stiffness: f32,
}

fn follow_target(
    mut followers: Query<(&mut Transform, &Follow)>,
    targets: Query<&Transform, Without<Follow>>,
    time: Res<Time>,
) {
    for (mut transform, follow) in &mut followers {
        if let Ok(target) = targets.get(follow.target) {
            let wanted = target.translation + follow.offset;
            transform
                .translation
                .smooth_nudge(&wanted, follow.stiffness, time.delta_secs());
        }
    }
}
