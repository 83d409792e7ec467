use std::time::Duration;

use backstage_scene::{
    ComponentAdapter, ComponentType, SceneFileInstance, SceneText, spawn_scene, write_component,
};
use bevy::{mesh::MeshPlugin, prelude::*, scene::ScenePlugin, time::TimeUpdateStrategy};
use bevy_rapier3d::prelude::*;

use super::{ColliderPart, ColliderShape};
use crate::RuntimePlugins;

const LEVEL: &str = r#"(version: 1, entities: [
    (id: "floor", components: {
        "Transform": (scale: (10, 1, 10)),
        "Collider": Cuboid(half_extents: (0.5, 0.5, 0.5)),
        "Friction": (coefficient: 0.9),
    }),
    (id: "ball", components: {
        "Transform": (translation: (3, 2, 0)),
        "RigidBody": Dynamic,
        "Collider": Ball(radius: 0.5),
        "Velocity": (linear: (0, -1, 0)),
        "Restitution": (coefficient: 0),
        "Damping": (linear_damping: 0.1),
        "LockedAxes": (56),
        "ActiveEvents": (1),
        "ColliderScale": Relative((1, 1, 1)),
    }),
    (id: "trigger", components: {"Transform": (), "Collider": (), "Sensor": ()}),
])"#;

fn level() -> (App, Entity, SceneText) {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        AssetPlugin::default(),
        TransformPlugin,
        MeshPlugin,
        ScenePlugin,
    ))
    // Twice, as in a game that also adds the editor.
    .add_plugins(RuntimePlugins)
    .add_plugins((RuntimePlugins, RapierPhysicsPlugin::<NoUserData>::default()))
    .insert_resource(TimeUpdateStrategy::ManualDuration(
        Duration::from_secs(1) / 60,
    ));
    app.finish();
    app.update();
    let (root, text) = (
        app.world_mut().spawn_empty().id(),
        SceneText::parse(LEVEL).unwrap(),
    );
    assert_eq!(spawn_scene(app.world_mut(), root, &text), []);
    (app, root, text)
}

fn entity(app: &App, root: Entity, id: &str) -> Entity {
    app.world()
        .get::<SceneFileInstance>(root)
        .unwrap()
        .entity(id)
        .unwrap()
}

#[test]
fn a_body_from_a_file_lands_on_a_scaled_floor() {
    let (mut app, root, _) = level();
    (0..120).for_each(|_| app.update());
    let ball = app.world().entity(entity(&app, root, "ball"));
    assert!((ball.get::<Transform>().unwrap().translation.y - 1.0).abs() < 0.02);
    assert_eq!(ball.get(), Some(&LockedAxes::ROTATION_LOCKED));

    let collider = ComponentType::by_name(app.world(), "Collider").unwrap();
    let floor = collider
        .get(app.world(), entity(&app, root, "floor"))
        .unwrap();
    assert_eq!(
        floor.downcast_ref(),
        Some(&ColliderShape::default()),
        "the scale is not part of the shape"
    );
    assert!(
        ComponentType::by_name(app.world(), "RapierContextEntityLink")
            .unwrap()
            .is_derived()
    );
}

#[test]
fn every_shape_survives_a_file() {
    let (mut app, root, mut text) = level();
    let ty = ComponentType::by_name(app.world(), "Collider").unwrap();
    for collider in [
        Collider::cuboid(1.0, 2.0, 3.0),
        Collider::ball(0.25),
        Collider::capsule_x(1.0, 0.5),
        Collider::cylinder(1.0, 2.0),
        Collider::cone(1.0, 2.0),
        Collider::round_cuboid(1.0, 2.0, 3.0, 0.1),
        Collider::round_cylinder(1.0, 2.0, 0.1),
        Collider::round_cone(1.0, 2.0, 0.1),
        Collider::segment(Vec3::X, Vec3::Y),
        Collider::triangle(Vec3::X, Vec3::Y, Vec3::Z),
        Collider::halfspace(Vec3::Y).unwrap(),
        Collider::compound(vec![(
            Vec3::X,
            Quat::from_rotation_y(1.0),
            Collider::ball(1.0),
        )]),
    ] {
        let shape = ColliderShape::describe(&collider).unwrap();
        write_component(app.world_mut(), root, &mut text, "floor", &ty, &shape).unwrap();
        let reopened = SceneText::from_bytes(&text.to_bytes()).unwrap();
        assert_eq!(spawn_scene(app.world_mut(), root, &reopened), []);
        let loaded = app.world().get(entity(&app, root, "floor")).unwrap();
        assert_eq!(ColliderShape::describe(loaded), Ok(shape));
    }
}

#[test]
fn a_collider_without_a_description_is_reported_and_kept() {
    let (mut app, ..) = level();
    let world = app.world_mut();
    let mesh = Collider::trimesh(vec![Vec3::X, Vec3::Y, Vec3::Z], vec![[0, 1, 2]]).unwrap();
    let (entity, ty) = (
        world.spawn(mesh).id(),
        ComponentType::by_name(world, "Collider").unwrap(),
    );

    assert!(ty.contains(world, entity));
    assert!(
        ty.try_get(world, entity)
            .unwrap_err()
            .message()
            .contains("only primitive shapes")
    );
    assert!(
        ty.insert(world, entity, Box::new(ColliderShape::default()))
            .is_err()
    );
    assert!(
        world
            .get::<Collider>(entity)
            .unwrap()
            .as_trimesh()
            .is_some()
    );
}

#[test]
fn shapes_that_rapier_would_panic_on_are_refused() {
    let compound = |shape| ColliderShape::Compound {
        parts: vec![ColliderPart { shape, ..default() }],
    };
    for shape in [
        ColliderShape::Cylinder {
            half_height: -1.0,
            radius: 1.0,
        },
        ColliderShape::Ball { radius: f32::NAN },
        ColliderShape::HalfSpace { normal: Vec3::ZERO },
        ColliderShape::Compound { parts: Vec::new() },
        compound(compound(default())),
    ] {
        assert!(shape.build().is_err(), "{shape:?}");
    }
}
