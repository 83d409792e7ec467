use std::{collections::BTreeMap, time::Duration};

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::Game;
use crate::{ComponentType, read_component, write_component};

#[derive(Reflect, Clone, Debug, PartialEq)]
enum Order {
    Wait,
    Go(Vec2, u8),
    Guard { radius: f64, alert: Option<bool> },
}

#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
struct Everything {
    text: String,
    letter: char,
    big: u64,
    small: i8,
    float: f32,
    pair: (u8, String),
    grid: [[i16; 2]; 2],
    orders: Vec<Order>,
    stock: HashMap<String, u32>,
    ranks: BTreeMap<u8, Vec3>,
    seen: HashSet<u16>,
    wait: Duration,
    matrix: Mat3,
    colour: Color,
    maybe: Option<Option<u8>>,
    #[reflect(skip_serializing)]
    cache: u32,
}

fn random(rng: &mut fastrand::Rng) -> Everything {
    let finite = |rng: &mut fastrand::Rng| {
        Some(f32::from_bits(rng.u32(..)))
            .filter(|float| float.is_finite())
            .unwrap_or(0.0)
    };
    let text = |rng: &mut fastrand::Rng| {
        (0..rng.usize(..6))
            .map(|_| rng.char(..'\u{180}'))
            .collect::<String>()
    };
    let order = |rng: &mut fastrand::Rng| match rng.u8(..3) {
        0 => Order::Wait,
        1 => Order::Go(Vec2::splat(finite(rng)), rng.u8(..)),
        _ => Order::Guard {
            radius: rng.f64(),
            alert: rng.bool().then_some(true),
        },
    };
    Everything {
        text: text(rng),
        letter: rng.char(..'\u{180}'),
        big: rng.u64(..),
        small: rng.i8(..),
        float: finite(rng),
        pair: (rng.u8(..), text(rng)),
        grid: [[rng.i16(..), 0], [1, rng.i16(..)]],
        orders: (0..rng.usize(..4)).map(|_| order(rng)).collect(),
        stock: (0..rng.usize(..4))
            .map(|_| (text(rng), rng.u32(..)))
            .collect(),
        ranks: (0..rng.usize(..4))
            .map(|_| (rng.u8(..4), Vec3::splat(rng.f32())))
            .collect(),
        seen: (0..rng.usize(..4)).map(|_| rng.u16(..9)).collect(),
        wait: Duration::from_nanos(rng.u64(..)),
        matrix: Mat3::from_rotation_x(rng.f32()),
        colour: if rng.bool() {
            Color::WHITE
        } else {
            Color::hsl(rng.f32(), 0.5, 0.5)
        },
        maybe: [None, Some(None), Some(Some(1))][rng.usize(..3)],
        cache: 0,
    }
}

#[test]
fn any_value_reads_back_exactly_as_valid_ron() {
    let (mut game, mut rng) = (Game::new(), fastrand::Rng::with_seed(1));
    for _ in 0..200 {
        let value = random(&mut rng);
        game.write(
            "a",
            Everything {
                cache: 7,
                ..value.clone()
            },
        )
        .unwrap();
        assert_eq!(game.read("a"), Some(value), "from {}", game.text);
    }
    ron::from_str::<ron::Value>(&game.text.to_string()).unwrap();
}

#[test]
fn damaged_values_never_panic() {
    let (mut game, mut rng) = (Game::new(), fastrand::Rng::with_seed(2));
    let ty = game.ty::<Everything>();
    let mut refused = 0;
    for _ in 0..1000 {
        game.write("a", random(&mut rng)).unwrap();
        let mut source = game.source("a", "Everything").to_owned();
        let start = source.floor_char_boundary(rng.usize(..source.len()));
        let end = source.floor_char_boundary(start + rng.usize(..6));
        source.replace_range(
            start..end,
            rng.choice([
                "", "()", "[]", "{}", "-1", "1e99", "None", "\"é\"", ", 1", "Go",
            ])
            .unwrap(),
        );
        let mut record = game.text.get("a").unwrap().clone();
        if record.set_component("Everything", &source).is_ok() {
            let mut text = game.text.clone();
            text.replace(record);
            refused += usize::from(
                read_component(game.app.world_mut(), game.root, &text, "a", &ty).is_err(),
            );
        }
    }
    assert!(
        refused > 50,
        "only {refused} of the damaged values reached the decoder"
    );
}

#[test]
fn the_ways_people_type_values_are_understood() {
    let mut game = Game::new();
    let problems = game.open(
        r#"(id: "a", components: {
            "Transform": Transform(translation: [1, +2., .5], scale: Vec3(x: 2, y: 2, z: 2)),
            "Everything": (big: 0xff, small: 3.0, float: 1_000, maybe: 4, colour: Srgba(red: 0.5), orders: [Guard(radius: 1)]),
            "Text": "Hello",
            "Visibility": (),
            "Camera2d": Camera2d,
        })"#,
    );
    assert_eq!(problems, [""; 0]);
    assert_eq!(
        game.get::<Transform>("a"),
        &Transform::from_xyz(1.0, 2.0, 0.5).with_scale(Vec3::splat(2.0))
    );
    assert_eq!(game.get::<Text>("a").0, "Hello");
    let expected = Everything {
        big: 255,
        small: 3,
        float: 1000.0,
        maybe: Some(Some(4)),
        colour: Color::srgb(0.5, 1.0, 1.0),
        orders: vec![Order::Guard {
            radius: 1.0,
            alert: None,
        }],
        ..default()
    };
    assert_eq!(game.get::<Everything>("a"), &expected);
}

#[test]
fn a_guessed_field_of_an_engine_type_is_reported() {
    let mut game = Game::new();
    let problems =
        game.open(r#"(id: "a", components: {"DistanceFog": (falloff: Linear(start: 5))})"#);
    assert!(
        matches!(&problems[..], [only] if only.contains("`end` is left out")),
        "{problems:?}"
    );
    assert!(matches!(
        game.get::<DistanceFog>("a").falloff,
        FogFalloff::Linear { start: 5.0, .. }
    ));
}

/// Whatever Bevy puts on these entities is either derived or comes back the same.
#[test]
fn bevys_usual_entities_round_trip_whole() {
    let mut game = Game::new();
    let server = game.world().resource::<AssetServer>().clone();
    let world = game.world();
    let mesh = world
        .resource_mut::<Assets<Mesh>>()
        .add(Rectangle::default());
    let flat = world.resource_mut::<Assets<Mesh>>().add(Circle::default());
    let paint = world
        .resource_mut::<Assets<ColorMaterial>>()
        .add(Color::BLACK);
    let metal = world
        .resource_mut::<Assets<StandardMaterial>>()
        .add(Color::BLACK);
    let entities = [
        world
            .spawn((
                Camera3d::default(),
                Camera {
                    order: 3,
                    ..default()
                },
                DistanceFog::default(),
            ))
            .id(),
        world.spawn(Camera2d).id(),
        world
            .spawn(PointLight {
                range: 3.0,
                ..default()
            })
            .id(),
        world
            .spawn(SpotLight {
                outer_angle: 0.3,
                ..default()
            })
            .id(),
        world
            .spawn(DirectionalLight {
                shadows_enabled: true,
                ..default()
            })
            .id(),
        world
            .spawn(Sprite {
                flip_x: true,
                ..Sprite::from_image(server.load("hero.png"))
            })
            .id(),
        world
            .spawn((
                Text::new("Score"),
                Node {
                    width: percent(50),
                    ..default()
                },
            ))
            .id(),
        world.spawn((Button, ImageNode::default())).id(),
        world.spawn(Text2d::new("Hi")).id(),
        world.spawn(SceneRoot(server.load("tree.glb#Scene0"))).id(),
        world.spawn((Mesh2d(flat), MeshMaterial2d(paint))).id(),
        world.spawn((Mesh3d(mesh), MeshMaterial3d(metal))).id(),
    ];
    game.app.update();
    // What Bevy has worked out from the window is not stored.
    let world = game.app.world_mut();
    for mut projection in world.query::<&mut Projection>().iter_mut(world) {
        match &mut *projection {
            Projection::Perspective(it) => it.aspect_ratio = 1.0,
            Projection::Orthographic(it) => it.area = Rect::default(),
            Projection::Custom(_) => {}
        }
    }

    let mut types = ComponentType::all(game.world());
    types.retain(|ty| !ty.is_derived());
    for entity in entities {
        game.text.replace(crate::Record::new("a"));
        let world = game.app.world_mut();
        let values: Vec<_> = types
            .iter()
            .filter_map(|ty| Some((ty, ty.try_get(world, entity).unwrap()?)))
            .collect();
        for (ty, value) in values {
            write_component(world, game.root, &mut game.text, "a", ty, &*value).unwrap();
            let read = read_component(world, game.root, &game.text, "a", ty)
                .unwrap()
                .unwrap();
            assert_ne!(
                read.reflect_partial_eq(value.as_partial_reflect()),
                Some(false),
                "{read:?} for {value:?}"
            );
        }
        assert_eq!(game.open_text(&game.text.to_string()), [""; 0]);
    }
}

#[test]
fn the_default_of_every_engine_component_is_stored_or_refused() {
    let mut game = Game::new();
    let world = game.app.world_mut();
    let mut stored = 0;
    for ty in ComponentType::all(world) {
        if let Some(value) = ty.default_value(world)
            && write_component(world, game.root, &mut game.text, "a", &ty, &*value).is_ok()
        {
            let read = read_component(world, game.root, &game.text, "a", &ty)
                .unwrap()
                .unwrap();
            assert_ne!(
                read.reflect_partial_eq(value.as_partial_reflect()),
                Some(false),
                "{ty:?}"
            );
            stored += 1;
        }
    }
    assert!(stored > 100, "{stored}");
}
