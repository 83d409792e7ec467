use std::time::Duration;

use backstage_scene::{
    ComponentAdapter, ComponentType, SceneFileInstance, SceneText, spawn_scene, write_component,
};
use bevy::{mesh::MeshPlugin, prelude::*, scene::ScenePlugin, time::TimeUpdateStrategy};
use bevy_rapier3d::prelude::*;

use super::{ColliderPart, ColliderShape, ImpulseJointDescription, MeshCollider};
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
            .contains("made from a mesh")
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

#[test]
fn every_kind_of_joint_survives_a_file() {
    let (mut app, root, mut text) = level();
    let ty = ComponentType::by_name(app.world(), "ImpulseJoint").unwrap();
    let joints: [TypedJoint; 6] = [
        FixedJointBuilder::new()
            .local_basis1(Quat::from_rotation_x(1.0))
            .into(),
        RevoluteJointBuilder::new(Vec3::new(0.6, 0.0, -0.8))
            .local_anchor1(Vec3::X)
            .limits([-1.0, 2.0])
            .motor_velocity(3.0, 0.5)
            .into(),
        PrismaticJointBuilder::new(Vec3::NEG_Z)
            .motor_position(1.0, 2.0, 3.0)
            .motor_max_force(9.0)
            .into(),
        SphericalJointBuilder::new()
            .limits(JointAxis::AngY, [0.0, 1.0])
            .into(),
        RopeJointBuilder::new(2.0).local_anchor2(Vec3::Y).into(),
        SpringJointBuilder::new(1.0, 50.0, 2.0)
            .contacts_enabled(false)
            .into(),
    ];
    for data in joints {
        let joint = ImpulseJoint::new(entity(&app, root, "floor"), data);
        let description = ImpulseJointDescription::describe(&joint).unwrap();
        write_component(app.world_mut(), root, &mut text, "ball", &ty, &description).unwrap();
        let reopened = SceneText::from_bytes(&text.to_bytes()).unwrap();
        assert_eq!(spawn_scene(app.world_mut(), root, &reopened), []);
        let loaded: &ImpulseJoint = app.world().get(entity(&app, root, "ball")).unwrap();
        assert_eq!(
            loaded,
            &ImpulseJoint::new(entity(&app, root, "floor"), data)
        );
    }
}

#[test]
fn version_1_joints_and_hulls_load() {
    let (mut app, root, _) = level();
    let text = r#"(version: 1, entities: [
        (id: "a", components: {"Collider": ConvexHull(points: [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)])}),
        (id: "b", components: {"MeshCollider": ConvexDecomposition, "MultibodyJoint": (
            other_body: Entity("a"), anchor: (1, 0, 0), other_anchor: (0, 2, 0), contacts_enabled: false,
            kind: Prismatic(axis: (0, 0, 2), other_axis: (0, 0, 1), limits: (min: 0, max: 3), motor: (
                target_velocity: 1, damping: 2, target_position: 3, stiffness: 4, max_force: 5, ignores_mass: false,
            )),
        )}),
    ])"#;
    assert_eq!(
        spawn_scene(app.world_mut(), root, &SceneText::parse(text).unwrap()),
        []
    );
    let mut slider = PrismaticJointBuilder::new(Vec3::Z)
        .local_anchor1(Vec3::Y * 2.0)
        .local_anchor2(Vec3::X)
        .limits([0.0, 3.0])
        .set_motor(3.0, 1.0, 4.0, 2.0)
        .motor_max_force(5.0)
        .motor_model(MotorModel::ForceBased)
        .build();
    slider.set_contacts_enabled(false);
    let expected = MultibodyJoint::new(entity(&app, root, "a"), slider.into());
    assert_eq!(app.world().get(entity(&app, root, "b")), Some(&expected));
}

#[test]
fn a_joint_that_would_lose_a_setting_is_reported_and_kept() {
    let (mut app, ..) = level();
    let world = app.world_mut();
    let ty = ComponentType::by_name(world, "ImpulseJoint").unwrap();
    let mut twisted = RevoluteJoint::new(Vec3::X);
    twisted.data.set_local_basis1(Quat::from_rotation_x(1.0));
    let mut tagged = FixedJoint::new();
    tagged.data.raw.user_data = 7;
    let generic = TypedJoint::GenericJoint(GenericJoint::new(JointAxesMask::LIN_X));
    for data in [twisted.into(), tagged.into(), generic] {
        let joint = ImpulseJoint::new(Entity::PLACEHOLDER, data);
        let entity = world.spawn(joint).id();
        let other = Box::new(ImpulseJointDescription::default());
        assert!(
            ty.insert(world, entity, other)
                .unwrap_err()
                .message()
                .contains("only code")
        );
        assert_eq!(world.get(entity), Some(&joint));
    }
}

#[test]
fn a_hull_keeps_its_points_and_one_without_volume_is_refused() {
    let hull = |points: &[Vec3]| ColliderShape::ConvexHull {
        points: points.to_vec(),
    };
    let with_inner_and_equal = hull(&[
        Vec3::splat(0.1),
        Vec3::Z,
        Vec3::Y,
        Vec3::Y,
        Vec3::X,
        Vec3::ZERO,
    ]);
    let collider = with_inner_and_equal.build().unwrap();
    assert_eq!(ColliderShape::describe(&collider), Ok(with_inner_and_equal));
    assert!((collider.raw.mass_properties(6.0).mass() - 1.0).abs() < 1e-4);
    for flat in [
        &[Vec3::X][..],
        &[Vec3::X; 4],
        &[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + Vec3::Y],
    ] {
        assert!(hull(flat).build().is_err());
    }
}

#[test]
fn mesh_colliders_share_their_geometry_and_follow_the_mesh() {
    let (mut app, ..) = level();
    let ring = Torus::new(0.75, 1.25)
        .mesh()
        .major_resolution(8)
        .minor_resolution(4);
    let mesh = app.world_mut().add_asset::<Mesh>(ring);
    let recipe = (Mesh3d(mesh.clone()), MeshCollider::ConvexDecomposition);
    let [a, b] = [(); 2].map(|()| app.world_mut().spawn(recipe.clone()).id());
    app.update();
    let collider = |app: &App, entity| app.world().get::<Collider>(entity).cloned();
    let shape = collider(&app, a).unwrap().raw;
    assert!(std::sync::Arc::ptr_eq(
        &shape.0,
        &collider(&app, b).unwrap().raw.0
    ));
    assert!(
        shape.contains_local_point(Vec3::new(0.95, 0.0, 0.05))
            && !shape.contains_local_point(Vec3::ZERO)
    );

    let flat = Plane3d::default().into();
    app.world_mut()
        .resource_mut::<Assets<Mesh>>()
        .insert(&mesh, flat)
        .unwrap();
    app.world_mut()
        .entity_mut(b)
        .insert(MeshCollider::TriangleMesh);
    (0..3).for_each(|_| app.update());
    assert!(collider(&app, a).is_none(), "a plane has no convex parts");
    assert_eq!(
        collider(&app, b)
            .unwrap()
            .as_trimesh()
            .unwrap()
            .num_triangles(),
        2
    );
}

/// Snapped handles make many points that share a plane or a line, which is hard on hull code.
#[test]
fn any_points_on_a_grid_make_a_hull_that_holds_them_or_are_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut built = 0;
    for _ in 0..3000 {
        let height = [1.0, 0.01, 5e-4, 1e-4][random.usize(..4)];
        let count = random.usize(1..14);
        let mut step = || f32::from(random.i8(-2..=2)) * 0.3;
        let points: Vec<_> = (0..count)
            .map(|_| Vec3::new(step(), step() * height, step()))
            .collect();
        if let Ok(hull) = (ColliderShape::ConvexHull {
            points: points.clone(),
        })
        .build()
        {
            built += 1;
            assert!(
                hull.raw.mass_properties(1.0).local_com.is_finite(),
                "{points:?}"
            );
            let is_held = |it: &Vec3| hull.raw.distance_to_local_point(*it, true) < 0.01;
            assert!(points.iter().all(is_held), "{points:?}");
        }
    }
    assert!(built > 1000, "only {built} were built");
}
