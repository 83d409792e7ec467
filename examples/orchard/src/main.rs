//! A whole project, as `backstage new` lays one out. Its level and prefabs are generated code, and
//! its trees, stones, fence and walls are baked.
//!
//! `cargo run --bin orchard`. Apples fall by themselves, A and D turn the view, and F1 opens the editor.

mod parts;

use backstage_runtime::prelude::*;
use bevy::{prelude::*, time::common_conditions::on_timer};
use bevy_rapier3d::prelude::*;

use parts::{Apple, Fence, Tree};

include!(concat!(env!("OUT_DIR"), "/backstage.rs"));

fn main() -> AppExit {
    let mut app = App::new();
    app.add_plugins((
        DefaultPlugins,
        RuntimePlugins,
        RapierPhysicsPlugin::<NoUserData>::default(),
    ))
    .register_baker::<Fence>()
    .add_systems(Startup, |mut commands: Commands| {
        _ = scenes::orchard(&mut commands)
    })
    .add_systems(
        Update,
        (
            turn_view,
            rot,
            drop_apple.run_if(on_timer(std::time::Duration::from_millis(600))),
        ),
    );
    #[cfg(feature = "dev")]
    app.add_plugins(bevy_backstage::EditorPlugins);
    app.run()
}

fn drop_apple(
    mut commands: Commands,
    trees: Query<&GlobalTransform, With<Tree>>,
    mut dropped: Local<usize>,
) {
    *dropped += 1;
    if let Some(tree) = trees.iter().cycle().nth(*dropped) {
        prefabs::apple()
            .with(Transform::from_translation(
                tree.transform_point(Vec3::new(0.0, 2.0, -0.9)),
            ))
            .with(Velocity::linear(tree.forward() * 1.5))
            .spawn(&mut commands);
    }
}

fn rot(mut commands: Commands, time: Res<Time>, mut apples: Query<(Entity, &mut Apple)>) {
    for (entity, mut apple) in &mut apples {
        apple.seconds_left -= time.delta_secs();
        if apple.seconds_left < 0.0 {
            commands.entity(entity).despawn();
        }
    }
}

fn turn_view(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    mut camera: Single<&mut Transform, With<Camera>>,
) {
    let direction = f32::from(keys.pressed(KeyCode::KeyD)) - f32::from(keys.pressed(KeyCode::KeyA));
    if direction != 0.0 {
        camera.rotate_around(
            Vec3::ZERO,
            Quat::from_rotation_y(direction * time.delta_secs()),
        );
    }
}
