use bevy::prelude::*;

use super::{Game, Health, scene};
use crate::{RecordLink, SceneFile, SceneFileInstance, SceneFileReady, SceneText, UnsavedScenes};

const MODEL: &str =
    r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Trunk"}]}"#;

fn hero(health: u32) -> String {
    scene(&format!(
        r#"(id: "hero", components: {{"Health": (current: {health})}})"#
    ))
}

fn load(game: &mut Game, path: &'static str) {
    let file = SceneFile(game.world().resource::<AssetServer>().load(path));
    let root = game.world().spawn(file).id();
    game.root = root;
    game.update_until(|world| world.entity(root).contains::<SceneFileInstance>());
}

#[test]
fn a_file_spawns_once_and_says_when() {
    #[derive(Resource, Default)]
    struct Ready(Vec<Entity>);

    let mut game = Game::new();
    game.app.init_resource::<Ready>().add_observer(
        |ready: On<SceneFileReady>, mut seen: ResMut<Ready>| seen.0.push(ready.entity),
    );
    game.save_file("one.scene.ron", hero(1));
    load(&mut game, "one.scene.ron");
    game.app.update();
    assert_eq!(game.get::<Health>("hero").current, 1.0);
    assert_eq!(game.app.world().resource::<Ready>().0, [game.root]);
}

#[test]
fn another_file_replaces_the_first() {
    let mut game = Game::new();
    game.save_file("one.scene.ron", hero(1));
    game.save_file("two.scene.ron", hero(2));
    load(&mut game, "one.scene.ron");
    let (root, first) = (game.root, game.entity("hero"));
    let two = SceneFile(game.world().resource::<AssetServer>().load("two.scene.ron"));
    game.world().entity_mut(root).insert(two);
    game.update_until(|world| world.get_entity(first).is_err());
    assert_eq!(game.get::<Health>("hero").current, 2.0);
}

#[test]
fn unsaved_records_spawn_in_place_of_the_file() {
    let mut game = Game::new();
    game.save_file("one.scene.ron", hero(1));
    game.app.insert_resource(UnsavedScenes(|_, path| {
        (path.to_string() == "one.scene.ron").then(|| SceneText::parse(&hero(7)).unwrap())
    }));
    load(&mut game, "one.scene.ron");
    assert_eq!(game.get::<Health>("hero").current, 7.0);
}

#[test]
fn a_broken_file_is_reported_and_spawns_once_mended() {
    let mut game = Game::new();
    load(&mut game, "missing.scene.ron");
    assert!(game.instance(game.root).failed());

    game.save_file("one.scene.ron", "(\n<<<<<<< HEAD\n");
    load(&mut game, "one.scene.ron");
    let problem = game.instance(game.root).problems()[0].to_string();
    assert!(
        problem.starts_with("one.scene.ron:2:1: the file has an unresolved merge conflict"),
        "{problem}"
    );

    game.save_file("one.scene.ron", hero(1));
    game.world()
        .resource::<AssetServer>()
        .reload("one.scene.ron");
    let root = game.root;
    game.update_until(|world| !world.get::<SceneFileInstance>(root).unwrap().failed());
    assert_eq!(game.get::<Health>("hero").current, 1.0);
}

#[test]
fn named_assets_load_with_the_document() {
    let mut game = Game::new();
    game.save_file("tree.gltf", MODEL);
    game.save_file("font.ttf", bevy::text::DEFAULT_FONT_DATA);
    let records = r#"(id: "a", components: {"SceneRoot": ("tree.gltf#Scene0"), "TextFont": (font: "font.ttf")})"#;
    game.save_file("one.scene.ron", scene(records));

    let server = game.world().resource::<AssetServer>().clone();
    let document = server.load::<crate::SceneDocument>("one.scene.ron");
    game.update_until(|_| server.is_loaded_with_dependencies(&document));
    assert_eq!(game.world().resource::<Assets<Scene>>().len(), 1);

    load(&mut game, "one.scene.ron");
    assert_eq!(game.instance(game.root).problems(), []);
    assert!(server.is_loaded(&game.get::<TextFont>("a").font));
    assert_eq!(
        game.get::<Children>("a").len(),
        1,
        "the model is there in the same frame"
    );
}

#[test]
fn an_asset_of_any_type_loads_without_a_document() {
    let mut game = Game::new();
    game.save_file("font.ttf", bevy::text::DEFAULT_FONT_DATA);
    assert_eq!(
        game.open(r#"(id: "a", components: {"TextFont": (font: "font.ttf")})"#),
        [""; 0]
    );
    let font = game.get::<TextFont>("a").clone();
    game.update_until(|world| world.resource::<Assets<Font>>().contains(&font.font));
    game.write("a", font.with_font_size(9.0)).unwrap();
    assert_eq!(
        game.source("a", "TextFont"),
        r#"(font: "font.ttf", font_size: 9.0)"#
    );
}

#[test]
fn scenes_that_contain_each_other_stop() {
    let mut game = Game::new();
    let holding = |other| {
        scene(&format!(
            r#"(id: "inner", components: {{"SceneFile": ("{other}.scene.ron")}})"#
        ))
    };
    game.save_file("a.scene.ron", holding("b"));
    game.save_file("b.scene.ron", holding("a"));
    load(&mut game, "a.scene.ron");
    let first_problem = |world: &World| {
        let mut instances = world.try_query::<&SceneFileInstance>()?;
        instances
            .iter(world)
            .find_map(|instance| instance.problems().first().cloned())
    };
    game.update_until(|world| first_problem(world).is_some());
    assert_eq!(
        first_problem(game.world()).unwrap().message(),
        "the scene contains itself: a.scene.ron -> b.scene.ron -> a.scene.ron"
    );
    game.app.update();
    assert_eq!(
        game.world()
            .query::<&RecordLink>()
            .iter(game.app.world())
            .count(),
        2
    );
}

#[test]
fn missing_assets_do_not_hold_a_scene_back() {
    let mut game = Game::new();
    let records =
        r#"(id: "a", components: {"Sprite": (image: "gone.png"), "TextFont": (font: "gone.ttf")})"#;
    game.save_file("one.scene.ron", scene(records));
    load(&mut game, "one.scene.ron");
    assert!(game.get::<Sprite>("a").image.path().is_some());
    let problems = game.instance(game.root).problems();
    assert!(
        matches!(problems, [only] if only.message().contains("`gone.ttf` cannot be loaded")),
        "{problems:?}"
    );
}

#[test]
fn records_can_be_edited_before_and_after_their_root() {
    let mut game = Game::new();
    game.save_file("one.scene.ron", hero(1));
    let file = SceneFile(game.world().resource::<AssetServer>().load("one.scene.ron"));
    let root = game.world().spawn(file).id();
    game.root = root;
    game.write("a", Health::default()).unwrap();
    game.update_until(|world| {
        world
            .get::<SceneFileInstance>(root)
            .is_some_and(|scene| scene.entity("hero").is_some())
    });
    game.world().despawn(root);
    assert_eq!(game.read("a"), Some(Health::default()));
}
