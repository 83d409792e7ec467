//! The whole set-up is one line. Run it, and press F1.

use bevy::prelude::*;
use bevy_backstage::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, EditorPlugins))
        .add_systems(Startup, setup)
        .run()
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    let cube = Mesh3d(assets.add(Cuboid::default().into()));
    let paint = MeshMaterial3d::<StandardMaterial>(assets.add(Color::srgb(0.9, 0.5, 0.2).into()));
    let view = Transform::from_xyz(3.0, 2.5, 4.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((Name::new("Cube"), cube, paint));
    commands.spawn((PointLight::default(), Transform::from_xyz(2.0, 4.0, 3.0)));
    commands.spawn((Camera3d::default(), view));
}
