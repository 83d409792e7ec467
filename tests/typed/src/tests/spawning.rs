use backstage_core::entities::tree;
use backstage_runtime::{
    prelude::*,
    scene::{Recorder, ResourceType, Template},
};
use backstage_testing::Harness;
use bevy::prelude::*;

use super::game;
use crate::{prefabs, samples::*, scenes};

/// All that is stored of some entities and those below them, in their order, with assets in place of their ids.
fn outline(world: &mut World, tops: &[Entity]) -> Vec<String> {
    let entities: Vec<_> = tops.iter().flat_map(|it| tree(world, *it)).collect();
    let mut recorder = Recorder::new(
        entities
            .iter()
            .enumerate()
            .map(|(index, it)| (*it, index.to_string())),
    )
    .exhaustive();
    let (records, _) = recorder.records(world, &entities, &|_, _, _| true);
    let (text, mut lines) = (recorder.into_text(), Vec::new());
    for record in records {
        lines.push(format!(
            "{} below {:?} is {:?}",
            record.id(),
            record.parent(),
            record.name()
        ));
        for (name, value) in record.components() {
            let value = text.assets().fold(value.to_owned(), |value, it| {
                value.replace(it.id(), it.value())
            });
            lines.push(format!("{} {name}: {value}", record.id()));
        }
    }
    lines
}

#[track_caller]
fn assert_same(generated: &[String], loaded: &[String], path: &str) {
    let differences: Vec<_> = generated
        .iter()
        .zip(loaded)
        .filter(|it| it.0 != it.1)
        .take(3)
        .collect();
    assert!(
        differences.is_empty() && generated.len() == loaded.len(),
        "{path}: {differences:#?}"
    );
    assert!(loaded.len() > 1, "{path}");
}

fn settle(game: &mut Harness) {
    let mut quiet = 0;
    game.wait_for("the assets", |world| {
        quiet = if backstage_play::is_loading(world.resource()) {
            0
        } else {
            quiet + 1
        };
        quiet > 4
    });
}

fn spawn(game: &mut Harness, with: impl FnOnce(&mut Commands) -> Entity) -> Entity {
    let root = with(&mut game.world_mut().commands());
    game.world_mut().flush();
    settle(game);
    root
}

fn file(game: &Harness, path: &'static str) -> Handle<SceneDocument> {
    game.world().resource::<AssetServer>().load(path)
}

fn resources(world: &World) -> Vec<String> {
    let names = ["ClearColor", "GlobalAmbientLight", "FixedTimestep", "Rules"];
    names
        .map(|it| {
            format!(
                "{:?}",
                ResourceType::by_name(world, it)
                    .unwrap()
                    .get(world)
                    .map(|it| it.to_dynamic())
            )
        })
        .into()
}

#[test]
fn every_scene_is_the_same_from_generated_code_as_from_its_file() {
    let mut games = [game(), game()];
    assert_eq!(scenes::ALL.len(), 9);
    for &scene in scenes::ALL {
        let handle = file(&games[1], scene.path());
        let roots = [
            spawn(&mut games[0], |it| {
                scene.spawn(it).insert(Transform::IDENTITY).id()
            }),
            spawn(&mut games[1], |it| {
                it.spawn((SceneFile(handle), Transform::IDENTITY)).id()
            }),
        ];
        let [generated, loaded] = [0, 1].map(|index| {
            let (world, root) = (games[index].world_mut(), roots[index]);
            assert_eq!(world.get::<SceneFileInstance>(root).unwrap().problems(), []);
            let tops = world.get::<Children>(root).unwrap().to_vec();
            let mut lines = [outline(world, &tops), resources(world)].concat();
            world.despawn(root);
            world.flush();
            lines.extend(resources(world));
            lines
        });
        assert_same(&generated, &loaded, scene.path());
    }
}

#[test]
fn every_prefab_is_the_same_generated_and_loaded_as_in_a_scene() {
    let mut game = game();
    assert_eq!(prefabs::ALL.len(), 15);
    for &prefab in prefabs::ALL {
        let text = format!(
            "(version: 1, entities: [(id: \"it\", prefab: {:?})])",
            prefab.path()
        );
        let scene = game.world_mut().add_asset(SceneDocument::new(
            backstage_runtime::scene::SceneText::parse(&text).unwrap(),
        ));
        let holder = spawn(&mut game, |it| it.spawn(SceneFile(scene)).id());
        let in_scene = game
            .world()
            .get::<SceneFileInstance>(holder)
            .unwrap()
            .entity("it")
            .unwrap();
        let expected = outline(game.world_mut(), &[in_scene]);
        // Twice, since the second instance gets what the first has left.
        for _ in 0..2 {
            let handle = file(&game, prefab.path());
            let roots = [
                spawn(&mut game, |it| prefab.spawn(it).id()),
                spawn(&mut game, |it| it.spawn(PrefabRoot::new(handle)).id()),
            ];
            for root in roots {
                assert_same(
                    &outline(game.world_mut(), &[root]),
                    &expected,
                    prefab.path(),
                );
            }
        }
    }
}

#[test]
fn only_private_types_and_the_nodes_of_models_are_left_to_the_running_game() {
    let warnings = include_str!(concat!(env!("OUT_DIR"), "/warnings.txt"));
    let expected = [
        "castle.scene.ron: the file is loaded while the game runs: it changes the nodes of a model",
        "private.prefab.ron:4:59: `Secret` is read through reflection: `Secret` is private; make it `pub(crate)`, with the modules around it",
        "private.prefab.ron:5:77: `HalfOpen` is read through reflection: the field `closed` of `HalfOpen` is private; make it `pub(crate)`",
        "statue.prefab.ron: the file is loaded while the game runs: it changes the nodes of a model",
    ];
    assert_eq!(Vec::from_iter(warnings.lines()), expected);
}

#[test]
fn generated_code_needs_none_of_its_files() {
    let mut game =
        Harness::builder().start_without_editor(|app| _ = app.add_plugins(RuntimePlugins));
    let root = scenes::overrides(&mut game.world_mut().commands()).id();
    game.world_mut().flush();
    game.frames(1);
    let boss = game
        .world()
        .get::<SceneFileInstance>(root)
        .unwrap()
        .entity("boss")
        .unwrap();
    assert_eq!(game.world().get::<Health>(boss).unwrap().current, 90.0);
    assert!(game.world().get::<ChildOf>(boss).is_none());
    assert_eq!(game.world().resource::<Rules>().lives, 3);
}

#[test]
fn a_given_component_is_the_only_one_that_hooks_see() {
    #[derive(Resource, Default)]
    struct Seen(Vec<f32>);
    let mut game = game();
    game.init_resource::<Seen>().add_observer(
        |event: On<Insert, Health>, all: Query<&Health, With<Walker>>, mut seen: ResMut<Seen>| {
            seen.0.extend(all.get(event.entity).map(|it| it.current));
        },
    );
    let health = |current| Health {
        current,
        ..default()
    };
    let enemy = prefabs::enemy()
        .with(health(1.0))
        .with(Tags::from_iter(["new"]))
        .with(health(2.0));
    let first = spawn(&mut game, |it| enemy.spawn(it).id());
    let second = spawn(&mut game, |it| {
        prefabs::by_name("enemy.prefab.ron").unwrap().spawn(it).id()
    });
    assert_eq!(game.world().resource::<Seen>().0, [2.0, 80.0]);
    assert!(game.world().get::<Tags>(first).unwrap().contains("new"));
    let mesh = |root| {
        game.world()
            .get::<Mesh3d>(tree(game.world(), root)[1])
            .unwrap()
    };
    assert_eq!(mesh(first), mesh(second));

    // Also where the prefab has to be loaded.
    let statue = spawn(&mut game, |it| {
        prefabs::statue().with(health(7.0)).spawn(it).id()
    });
    assert_eq!(game.world().get(statue), Some(&health(7.0)));
    assert!(prefabs::by_name("type_").is_some() && scenes::by_name("enemy").is_none());
}

#[test]
fn a_loaded_prefab_leaves_its_root_what_that_has_and_a_missing_one_spawns_nothing() {
    let mut game = game();
    let (enemy, missing) = (
        file(&game, "enemy.prefab.ron"),
        file(&game, "gone.prefab.ron"),
    );
    assert!(Template::of(game.world_mut(), &missing).is_err());
    let place = Transform::from_xyz(9.0, 0.0, 0.0);
    let roots =
        [enemy, missing].map(|it| game.world_mut().spawn((PrefabRoot::new(it), place)).id());
    game.frames(3);
    assert_eq!(roots.map(|it| tree(game.world(), it).len()), [3, 1]);
    assert_eq!(game.world().get(roots[0]), Some(&place));
}

#[test]
fn with_the_editor_a_generated_scene_is_its_file_and_can_be_edited() {
    let mut editor = Harness::builder().assets_from(crate::ASSETS).start(|_| {});
    spawn(&mut editor, |it| scenes::overrides(it).id());
    editor.press(KeyCode::F1);
    editor.act("entity.set", bevy_backstage::json!({ "entity": "boss", "component": "Health", "path": "current", "value": 12.5 }));
    editor.ctrl(KeyCode::KeyS);
    assert!(
        std::fs::read_to_string(editor.assets().join("overrides.scene.ron"))
            .unwrap()
            .contains("12.5")
    );
}

#[test]
fn an_observer_finds_every_name_and_the_components_that_stand_before_its_own() {
    #[derive(Resource, Default)]
    struct Found(Vec<[bool; 2]>);

    let mut game = game();
    game.init_resource::<Found>().add_observer(
        |added: On<Add, Walker>, mut world: bevy::ecs::world::DeferredWorld| {
            let mut components = world.inspect_entity(added.entity).unwrap();
            let has_secret = components.any(|it| it.name().ends_with("Secret"));
            drop(components);
            let mut names = world.try_query::<&Name>().unwrap();
            let has_leaf = names.iter(&world).any(|it| it.as_str() == "Leaf");
            world.resource_mut::<Found>().0.push([has_secret, has_leaf]);
        },
    );
    spawn(&mut game, |it| prefabs::private().spawn(it).id());
    assert_eq!(game.world().resource::<Found>().0, [[true, true]]);
}
