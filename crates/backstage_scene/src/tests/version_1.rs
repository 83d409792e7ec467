use bevy::{asset::uuid_handle, camera::primitives::MeshAabb, prelude::*};

use super::{Game, Health, Switch};

#[test]
fn the_version_1_sample_means_what_it_always_did() {
    let mut game = Game::new();
    assert_eq!(game.open_text(include_str!("version_1.scene.ron")), [""; 0]);

    assert_eq!(game.get::<Transform>("cuboid").forward(), Dir3::Z);
    assert_eq!(
        game.get::<Health>("cuboid"),
        &Health {
            current: 80.0,
            max: 90.0
        }
    );
    assert_eq!(
        game.get::<Switch>("cuboid"),
        &Switch {
            door: game.entity("sphere"),
            others: vec![Entity::PLACEHOLDER]
        }
    );
    assert_eq!(game.get::<Sprite>("blank").image, Handle::default());
    let constant: Handle<Image> = uuid_handle!("00000000-0000-0000-0000-000000000007");
    assert_eq!(game.get::<Sprite>("constant").image, constant);

    let meshes = game.app.world().resource::<Assets<Mesh>>();
    for (id, size) in [
        ("capsule", [1.0, 2.0, 1.0]),
        ("circle", [1.0, 1.0, 0.0]),
        ("cone", [1.0, 2.0, 1.0]),
        ("cuboid", [1.0, 2.0, 3.0]),
        ("cylinder", [1.0, 2.0, 1.0]),
        ("plane", [1.0, 0.0, 2.0]),
        ("rectangle", [1.0, 2.0, 0.0]),
        ("sphere", [1.0, 1.0, 1.0]),
        ("torus", [3.0, 1.0, 3.0]),
        ("vertices", [1.0, 2.0, 3.0]),
    ] {
        let bounds = meshes
            .get(game.get::<Mesh3d>(id))
            .unwrap()
            .compute_aabb()
            .unwrap();
        assert!(
            (bounds.half_extents * 2.0).abs_diff_eq(size.into(), 0.01),
            "{id}: {bounds:?}"
        );
    }
}
