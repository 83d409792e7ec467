//! Spawning a prefab from generated code beside hand-written calls, and from its file beside Bevy's `SceneSpawner`.
//!
//! `cargo bench --bench prefabs`. The ways take turns in one world. Each is timed from its first
//! command until its entities exist.

use std::time::{Duration, Instant};

use backstage_runtime::prelude::*;
use backstage_testing::Harness;
use backstage_typed_tests::{
    ASSETS, prefabs,
    samples::{Health, Walker},
};
use bevy::prelude::*;

const INSTANCES: usize = 10_000;
const ROUNDS: usize = 21;

type Look = (Mesh3d, MeshMaterial3d<StandardMaterial>);

fn by_hand(commands: &mut Commands, look: &Look, place: Transform) -> Entity {
    let health = |current, max, regenerates| Health {
        current,
        max,
        regenerates,
    };
    let root = commands
        .spawn((
            Name::new("Enemy"),
            place,
            Visibility::Inherited,
            health(80.0, 100.0, true),
            Walker,
        ))
        .id();
    let tall = Transform::from_scale(Vec3::new(1.0, 2.0, 1.0));
    commands.spawn((Name::new("Body"), tall, look.clone(), ChildOf(root)));
    commands.spawn((
        Name::new("Hand"),
        Transform::from_xyz(0.5, 0.0, 0.0),
        health(5.0, 5.0, false),
        ChildOf(root),
    ));
    root
}

/// The enemy as each of Bevy's two kinds of scene, with only the components that the prefab has.
fn peers(world: &mut World, look: &Look) -> (Handle<DynamicScene>, Handle<Scene>) {
    let mut source = World::new();
    source.insert_resource(world.resource::<AppTypeRegistry>().clone());
    let root = by_hand(&mut source.commands(), look, Transform::IDENTITY);
    source.flush();
    let entities = [root]
        .into_iter()
        .chain(source.get::<Children>(root).unwrap().iter());
    let dynamic = DynamicSceneBuilder::from_world(&source)
        .deny_component::<GlobalTransform>()
        .deny_component::<TransformTreeChanged>()
        .deny_component::<InheritedVisibility>()
        .deny_component::<ViewVisibility>()
        .extract_entities(entities)
        .build();
    source.remove_resource::<AppTypeRegistry>();
    (
        world.add_asset(dynamic),
        world.add_asset(Scene::new(source)),
    )
}

fn time(game: &mut Harness, spawn: &dyn Fn(&mut Commands, Transform) -> Entity) -> Duration {
    let (world, start) = (game.world_mut(), Instant::now());
    let mut commands = world.commands();
    let roots: Vec<_> = (0..INSTANCES)
        .map(|it| spawn(&mut commands, Transform::from_xyz(it as f32, 1.0, 0.0)))
        .collect();
    world.flush();
    world.run_schedule(SpawnScene);
    let spent = start.elapsed();
    assert_eq!(world.query::<&Health>().iter(world).count(), 2 * INSTANCES);
    roots.into_iter().for_each(|it| _ = world.despawn(it));
    game.frames(2);
    spent
}

fn main() {
    let mut game = Harness::builder()
        .assets_from(ASSETS)
        .start_without_editor(|app| _ = app.add_plugins(RuntimePlugins));
    let world = game.world_mut();
    let look = (
        Mesh3d(world.add_asset(Capsule3d::new(0.5, 1.0))),
        MeshMaterial3d(world.add_asset(Color::WHITE)),
    );
    let ((dynamic, scene), file) = (peers(world, &look), world.load_asset("enemy.prefab.ron"));
    game.wait_for("the prefab", |world| {
        world.resource::<AssetServer>().is_loaded(&file)
    });
    game.frames(5);
    let ways: [(_, &dyn Fn(&mut Commands, Transform) -> Entity); 6] = [
        ("hand-written", &|it, place| by_hand(it, &look, place)),
        ("generated", &|it, place| {
            prefabs::enemy().with(place).spawn(it).id()
        }),
        ("SceneSpawner, Scene", &|it, place| {
            it.spawn((SceneRoot(scene.clone()), place)).id()
        }),
        ("SceneSpawner, DynamicScene", &|it, place| {
            it.spawn((DynamicSceneRoot(dynamic.clone()), place)).id()
        }),
        ("PrefabRoot", &|it, place| {
            it.spawn((PrefabRoot::new(file.clone()), place)).id()
        }),
        ("SceneFile", &|it, place| {
            it.spawn((SceneFile(file.clone()), place)).id()
        }),
    ];
    let (mut samples, mut order): ([Vec<_>; 6], _) = (default(), [0, 1, 2, 3, 4, 5]);
    for _ in 0..ROUNDS {
        fastrand::shuffle(&mut order);
        order
            .iter()
            .for_each(|it| samples[*it].push(time(&mut game, ways[*it].1)));
    }
    let ms = samples.map(|mut it| it.select_nth_unstable(ROUNDS / 2).1.as_secs_f64() * 1e3);
    println!("{INSTANCES} instances of a prefab of 3 entities");
    ways.iter()
        .zip(ms)
        .for_each(|((name, _), ms)| println!("  {name:28} {ms:8.2} ms"));
    println!(
        "Generated code: {:.2} times hand-written (at most 1.2)",
        ms[1] / ms[0]
    );
    println!(
        "A loaded prefab: {:.2} times the faster SceneSpawner (at most 1)",
        ms[4] / ms[2].min(ms[3])
    );
}
